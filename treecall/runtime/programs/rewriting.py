"""Rewrites a program so that the sandbox makes the calls that CPython would. `prelude` has the helpers.

The sandbox evaluates generator expressions, `enumerate` and the like at once, cannot call a tool from within
`key=` or `map`, and has its own idea of a few common functions.
"""

import ast
import builtins
from collections.abc import Collection
from dataclasses import dataclass
from inspect import ismethoddescriptor
from typing import Literal

from treecall.runtime.programs.source import Refused, Source, mentions, parse

Use = Literal["whole", "each", "first", "later"]
"""A generator is made a list, folded item by item, read up to its first hit, or kept for later."""

_USES: dict[Use, str] = {
    "whole": "list tuple sorted join extend parallel",
    "each": "sum min max set frozenset dict Counter update mean median fmean",
    "first": "any all next",
}
_USE_BY_CONSUMER: dict[str, Use] = {name: use for use, names in _USES.items() for name in names.split()}
_ITEM, _ITEMS, _FOUND, _FUNCTION = "_tc_item", "_tc_items", "_tc_found", "_tc_function"
OWN_MODULES = (
    "calendar",
    "difflib",
    "heapq",
    "html",
    "io",
    "operator",
    "re",
    "string",
    "textwrap",
    "urllib.parse",
)
"""`prelude_library` has these modules, in place of the sandbox."""
_ADDITIONS = {"datetime": "UTC", "collections": "OrderedDict", "itertools": "groupby", "time": "strptime"}
_METHODS = """
ctime decode encode format_map fromisocalendar fromisoformat isocalendar maketrans timetuple today translate
utcfromtimestamp utcnow utctimetuple
"""
_MENDED = frozenset([*_METHODS.split(), *_ADDITIONS.values()])
"""`prelude_library` looks these attributes up, since the sandbox lacks them or differs in them."""
_SCALING: dict[type, str] = {ast.Mult: "_tc_times", ast.Div: "_tc_divided"}
_ADVICE = "Use a for loop, or a list comprehension in square brackets."


@dataclass(frozen=True, slots=True)
class Rewritten:
    text: str
    lines: dict[int, int]
    """This maps the line of each rewritten statement to its line in the original program."""


def rewritten(source: Source, writes: Collection[str] = ()) -> Rewritten:
    """Rewrites a program for the sandbox.

    Raises `Refused` for what cannot be mended, which is more if the program can call one of the `writes`.
    """
    try:
        tree = _AsGenerators(source.bound).visit(parse(source.text))
        tree = _Mender(source.bound, writes if mentions(source.tree, writes) else ()).visit(tree)
        tree = _Library(source).visit(tree)
        text = ast.unparse(ast.fix_missing_locations(tree))
    except (ValueError, RecursionError):
        raise Refused("The program is nested too deeply. Use shorter expressions and f-strings.") from None
    old, new = ([n for n in ast.walk(one) if isinstance(n, ast.stmt)] for one in (tree, parse(text)))
    return Rewritten(text, {here.lineno: own.lineno for here, own in zip(new, old, strict=True)})


class _AsGenerators(ast.NodeTransformer):
    """Rewrites `map` and `filter` as the generator expressions that they amount to."""

    def __init__(self, rebound: Collection[str]) -> None:
        self._rebound = rebound

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("map" | "filter" as kind), [function, items], []) if (
                kind not in self._rebound
                and (_is_plain(function) or isinstance(function, ast.Attribute))
                and not isinstance(items, ast.Starred)
            ):
                item, clauses = ast.Name(_ITEM), []
                if not _is_plain(function):  # Such as `re.compile("a").search`, which is evaluated once.
                    clauses.append(ast.comprehension(ast.Name(_FUNCTION), ast.List([function]), [], 0))
                    function = ast.Name(_FUNCTION)
                made = item if isinstance(function, ast.Constant) else ast.Call(function, [item], [])
                clauses.append(ast.comprehension(item, items, [made] if kind == "filter" else [], 0))
                return ast.copy_location(ast.GeneratorExp(item if kind == "filter" else made, clauses), node)
        return node


class _Mender(ast.NodeTransformer):
    def __init__(self, rebound: Collection[str], writes: Collection[str]) -> None:
        self._rebound = rebound
        self._writes = writes

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        is_function = isinstance(node.func, ast.Name)
        name = (
            ""
            if is_function and name in self._rebound and name not in ("Counter", "mean", "median")
            else name
        )
        if node.args and isinstance(node.args[0], ast.GeneratorExp):
            node.args[0] = self._generator(node.args[0], _USE_BY_CONSUMER.get(name, "later"), name)
        self.generic_visit(node)
        key = next((keyword for keyword in node.keywords if keyword.arg == "key"), None)
        if key and isinstance(key.value, ast.Attribute) and _is_plain(key.value):
            key.value = _lambda([_ITEM], ast.Call(key.value, [ast.Name(_ITEM)], []))  # Such as `counts.get`.
        match node:
            case ast.Call(ast.Name(), [items]) if key and name in ("sorted", "min", "max"):
                return ast.Call(ast.Name("_tc_keyed"), [node.func, items], node.keywords)
            case ast.Call(ast.Name(), [_, _, *_]) if key and name in ("min", "max"):
                return ast.Call(ast.Name("_tc_keyed"), [node.func, ast.List(node.args)], node.keywords)
            case ast.Call(ast.Attribute(items, "sort"), []) if key:
                return ast.Call(ast.Name("_tc_sort"), [items], node.keywords)
            case ast.Call(ast.Name()) if name == "zip" and node.keywords:
                return _call("_tc_iter", node)
            case ast.Call(ast.Name()) if name in ("zip", "enumerate", "reversed"):
                return ast.Call(ast.Name(f"_tc_{name}"), node.args, node.keywords)
            case ast.Call(ast.Name()) if name == "hasattr":
                return _call("_tc_has", *node.args)
            case ast.Call(ast.Name()) if name == "print" and any(k.arg == "file" for k in node.keywords):
                return ast.Call(ast.Name("_tc_print_to"), node.args, node.keywords)
            case ast.Call(ast.Attribute(ast.Name("sys"), "exit")):
                return ast.Call(ast.Name("_tc_exit"), node.args, [])
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Makes a lambda of a method such as `str.lower`, which the sandbox's types do not have."""
        match node:
            case ast.Attribute(ast.Name("str" | "list" | "dict" as kind), name) if kind not in self._rebound:
                if ismethoddescriptor(getattr(getattr(builtins, kind), name, None)):
                    return ast.parse(
                        f"lambda {_ITEM}, *{_ITEMS}: {_ITEM}.{name}(*{_ITEMS})", mode="eval"
                    ).body
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node:
            case ast.Assign([ast.Tuple() | ast.List()], ast.GeneratorExp() as unpacked):
                node.value = self._generator(unpacked, "whole", "")
        return self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        if isinstance(node.value, ast.GeneratorExp):
            node.value = self._generator(node.value, "whole", "")
        return self.generic_visit(node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.generic_visit(self._generator(node, "later", ""))

    def visit_Try(self, node: ast.Try) -> ast.Try:
        """Has the host hear of an exception before any handler, so that it can stop the program there."""
        self.generic_visit(node)
        told = [ast.Expr(_call("_tc_raised", ast.Name("_tc_error"))), ast.Raise()]
        node.body = [
            ast.Try(node.body, [ast.ExceptHandler(ast.Name("Exception"), "_tc_error", told)], [], [])
        ]
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Wraps each test, so that a rehearsal ends where the program would decide by a write's result."""
        super().generic_visit(node)
        match node:
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                node.test = _known(node.test)
            case ast.comprehension():
                node.ifs = list(map(_known, node.ifs))
            case ast.BoolOp():
                node.values = list(map(_known, node.values))
            case ast.UnaryOp():
                node.operand = _known(node.operand)
            case ast.Compare():
                node.left, *node.comparators = map(_known, [node.left, *node.comparators])
            case ast.Match():
                node.subject = _known(node.subject)
        return node

    def _generator(self, node: ast.GeneratorExp, use: Use, consumer: str) -> ast.expr:
        made, clauses = ast.ListComp(node.elt, node.generators), node.generators
        if use == "whole" or (use == "each" and not mentions(node, self._writes)):
            return made
        if (use != "first" and self._writes) or any(isinstance(n, ast.NamedExpr) for n in ast.walk(node)):
            raise Refused(f"A generator, map or filter would not be lazy here. {_ADVICE}", node.lineno)
        items, clauses[0].iter = clauses[0].iter, ast.Name(_ITEMS)
        if use != "first":
            return _call("_tc_eager", _lambda([_ITEMS], made), items)
        for clause in clauses:
            clause.iter = _call("_tc_Until", clause.iter, ast.Name(_FOUND))
        if consumer != "next":
            clauses[-1].ifs.append(node.elt if consumer == "any" else ast.UnaryOp(ast.Not(), node.elt))
        hit = node.elt if consumer == "next" else ast.Constant(consumer == "any")
        made.elt = ast.Call(ast.Attribute(ast.Name(_FOUND), "append"), [hit], [])
        return _call("_tc_first", _lambda([_ITEMS, _FOUND], made), items)


class _Library(ast.NodeTransformer):
    """Sends imports, attributes and arithmetic on durations to `prelude_library`."""

    def __init__(self, source: Source) -> None:
        aliases = [node for node in source.nodes if isinstance(node, ast.alias) and node.name == "timedelta"]
        self._timedeltas = {"timedelta", *(alias.asname for alias in aliases)}
        # A helper for each product would slow down the many programs that have no durations.
        self._has_durations = "timedelta" in source.text or "datetime" in source.text

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            if module in (*OWN_MODULES, "urllib"):
                statements.append(_statement(f"{alias.asname or module} = _tc_modules[{module!r}]", node))
            else:
                statements.append(ast.copy_location(ast.Import([alias]), node))
        return statements

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for alias in node.names:
            name = alias.asname or alias.name
            if node.module in (*OWN_MODULES, "urllib") and alias.name != "*":
                statements.append(_statement(f"{name} = _tc_modules[{node.module!r}].{alias.name}", node))
            elif _ADDITIONS.get(node.module or "") == alias.name:
                statements.append(_statement(f"{name} = _tc_additions[{alias.name!r}]", node))
            else:
                statements.append(ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node))
        return statements

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        self.generic_visit(node)
        statements: list[ast.stmt] = []
        for target in node.targets:
            match target:
                case ast.Subscript(owner, ast.Slice(lower, upper, step)):
                    bounds = [one or ast.Constant(None) for one in (lower, upper, step)]
                    statements.append(ast.Expr(_call("_tc_delete", owner, _call("_tc_slice", *bounds))))
                case ast.Subscript(owner, key):
                    statements.append(ast.Expr(_call("_tc_delete", owner, key)))
                case _:
                    statements.append(ast.Delete([target]))
        return [ast.copy_location(statement, node) for statement in statements]

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr in _MENDED and not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return _call("_tc_member", node.value, ast.Constant(node.attr))
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node.func:
            case ast.Name(name) | ast.Attribute(_, name) if name in self._timedeltas:
                return ast.Call(ast.Name("_tc_timedelta"), [node.func, *node.args], node.keywords)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if self._has_durations and type(node.op) in _SCALING:
            return _call(_SCALING[type(node.op)], node.left, node.right)
        return node


def _statement(text: str, place: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.parse(text).body[0], place)


def _is_plain(function: ast.expr) -> bool:
    """Says whether an expression for a function can be evaluated again for each item, to no effect."""
    if isinstance(function, ast.Attribute):
        return _is_plain(function.value)
    return isinstance(function, ast.Name | ast.Lambda | ast.Constant)


def _known(value: ast.expr) -> ast.expr:
    may_be_held = isinstance(value, ast.Name | ast.Call | ast.Subscript | ast.NamedExpr | ast.Attribute)
    return _call("_tc_known", value) if may_be_held else value


def _call(function: str, *values: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function), list(values), [])


def _lambda(names: list[str], body: ast.expr) -> ast.Lambda:
    return ast.Lambda(ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, []), body)
