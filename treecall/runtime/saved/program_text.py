"""Finds the values in a program and turns them into arguments, which it reads as `arguments["name"]`."""

import ast
import re
from collections.abc import Collection, Mapping
from typing import Any

from treecall.runtime.programs.source import Refused, Source
from treecall.runtime.saved import sql_text
from treecall.runtime.saved.lifting import Lifter, Scalar

ARGUMENTS = "arguments"

_SETTINGS = ("limit", "per_page", "page_size", "page", "offset", "sort", "order", "order_by")


def statements_in(source: Source) -> list[ast.Constant]:
    """Gives the texts that the program passes to `sql` as they stand."""
    given = (call.args[0] for name, call in source.calls if name == "sql" and call.args)
    return [one for one in given if isinstance(one, ast.Constant) and isinstance(one.value, str)]


def builds_sql(source: Source) -> bool:
    """Says whether a program runs any statement that is not written out in it."""
    uses = sum(isinstance(node, ast.Name) and node.id == "sql" for node in source.nodes)
    return uses > len(statements_in(source))


def names_in(source: Source) -> list[str]:
    in_sql = (name for one in statements_in(source) for name in sql_text.names_in(str(one.value)))
    return [*in_sql, *names_read(source)]


def names_read(source: Source) -> list[str]:
    """Gives the arguments that the program itself gets hold of. Raises `Refused` if that cannot be told."""
    names, uses = [], 0
    for node in source.nodes:
        match node:
            case ast.Subscript(ast.Name("arguments"), ast.Constant(str(name)), ast.Load()):
                names.append(name)
            case ast.Name("arguments"):
                uses += 1
    if uses > len(names) or ARGUMENTS in source.bound:
        raise Refused('Use `arguments` only to read one by its name, as in arguments["repo"].')
    return names


def bound(text: str, values: Mapping[str, Any]) -> str:
    """Gives the program with its arguments as constants on a first line. Raises `Refused`."""
    source = Source(text)
    statements = [one for one in statements_in(source) if sql_text.names_in(str(one.value))]
    for one in statements:
        one.value = sql_text.bound(str(one.value), values)
    text = ast.unparse(source.tree) if statements else text
    if read := {name: values[name] for name in names_read(source)}:
        return f"{ARGUMENTS} = {read!r}\n{text}"
    return text


def lifted(text: str, lifter: Lifter, functions: Collection[str]) -> str:
    """Gives the program with an argument in place of each value that `lifter` makes one for."""
    source = Source(text)
    before = ast.dump(source.tree)
    tree = _Values(source, lifter, functions).visit(source.tree)
    tree = _Labels(lifter).visit(tree)
    return text if ast.dump(tree) == before else ast.unparse(ast.fix_missing_locations(tree))


def _argument(name: str) -> ast.expr:
    return ast.Subscript(ast.Name(ARGUMENTS, ast.Load()), ast.Constant(name), ast.Load())


def _name_of(node: ast.AST) -> str:
    match node:
        case ast.Subscript(slice=ast.Constant(str(name))) | ast.Name(name):
            return name
        case ast.Call(ast.Attribute(attr="get"), [ast.Constant(str(name)), *_]):
            return name
        case ast.Call(ast.Attribute(inner)) | ast.Subscript(inner):
            return _name_of(inner)
    return ""


class _Values(ast.NodeTransformer):
    """Offers the lifter each constant that stands where a value does, and not as a key or a label."""

    def __init__(self, source: Source, lifter: Lifter, functions: Collection[str]) -> None:
        self._lifter = lifter
        self._statements = statements_in(source)
        self._may_be_text = not builds_sql(source)  # The program could make SQL out of a text.
        self._hints: dict[ast.AST, str] = {}
        self._patterns = {
            part for one in source.nodes if isinstance(one, ast.MatchValue) for part in ast.walk(one)
        }
        for node in source.nodes:
            self._note_values(node, functions)

    def _note_values(self, node: ast.AST, functions: Collection[str]) -> None:
        hints = self._hints
        match node:
            case ast.Call(ast.Name(name), given, keywords) if name in functions:
                hints |= dict.fromkeys(given, "value") | {one.value: one.arg or "" for one in keywords}
            case ast.Call(ast.Attribute(inner, "startswith" | "endswith"), given):
                hints |= dict.fromkeys(given, _name_of(inner))
            case ast.Compare(left, _, others):
                sides = [left, *others]
                hints |= dict.fromkeys(sides, next(filter(None, map(_name_of, sides)), ""))
            case ast.Assign([target], value) | ast.For(target, value) | ast.comprehension(target, value):
                hints[value] = _name_of(target)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) if node in hints:
                hints |= dict.fromkeys(items, hints[node])
            case ast.Dict(keys, items) if node in hints:
                names = (str(key.value) if isinstance(key, ast.Constant) else "" for key in keys)
                hints |= dict(zip(items, names, strict=True))

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        value = node.value
        if isinstance(value, bool) or not isinstance(value, Scalar) or not value or node in self._patterns:
            return node
        if node in self._statements:
            return ast.Constant(sql_text.lifted(str(value), self._lifter))
        if isinstance(value, str) and not self._may_be_text:  # It may be a part of a statement.
            for quoted in re.findall(r"'([^']+)'", value):
                self._lifter.note_constant(quoted)
        if (hint := self._hints.get(node)) is not None:
            name = self._lifter.argument_for(
                value, hint, is_setting=hint in _SETTINGS, may_be_text=self._may_be_text
            )
        else:
            name = self._lifter.date_for(value, "day") if isinstance(value, str) else None
        return _argument(name) if name else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return _joined([self.visit(part) for part in node.values])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Reads `date(2027, 1, 4)` as the date that it is."""
        match node:
            case ast.Call(
                ast.Name("date" | "datetime") | ast.Attribute(attr="date" | "datetime"),
                [ast.Constant(int(year)), ast.Constant(int(month)), ast.Constant(int(day)), *_],
            ) if name := self._lifter.date_for(f"{year}-{month:02}-{day:02}", "day"):
                parts = (f"int({ARGUMENTS}[{name!r}][{part}])" for part in (":4", "5:7", "8:10"))
                node.args[:3] = [ast.parse(part, mode="eval").body for part in parts]
                return node
        return self.generic_visit(node)


class _Labels(ast.NodeTransformer):
    """Has a printed text name an argument's new value, where it named the old one."""

    def __init__(self, lifter: Lifter) -> None:
        given = {name: one.default for name, one in lifter.arguments.items() if one.default is not None}
        self._names = {str(value): name for name, value in given.items()}

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "print":
            node.args = list(map(self._label, node.args))
        return self.generic_visit(node)

    def _label(self, node: ast.expr) -> ast.expr:
        old = node.values if isinstance(node, ast.JoinedStr) else [node]
        new = [piece for part in old for piece in self._pieces(part)]
        return node if new == old else _joined(new)

    def _pieces(self, part: ast.expr) -> list[ast.expr]:
        if not (self._names and isinstance(part, ast.Constant) and isinstance(part.value, str)):
            return [part]
        values = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        pieces = re.split(rf"(?<!\w)({values})(?!\w)", part.value)
        if len(pieces) == 1:
            return [part]
        return [_argument(self._names[one]) if at % 2 else ast.Constant(one) for at, one in enumerate(pieces)]


def _joined(parts: list[ast.expr]) -> ast.JoinedStr:
    plain = ast.Constant | ast.FormattedValue
    return ast.JoinedStr([one if isinstance(one, plain) else ast.FormattedValue(one, -1) for one in parts])
