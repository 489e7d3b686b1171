"""Parses a program, and says what can be told from its text without running it."""

import ast
import warnings
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property


class Refused(Exception):
    """The program is not run. The message tells the model what to change."""

    def __init__(self, advice: str, line: int | None = None, *, missing: str = "") -> None:
        super().__init__(f"Line {line}: {advice}" if line else advice)
        self.missing = missing
        """This names a function that the program calls, and that does not exist."""


class Source:
    def __init__(self, text: str) -> None:
        """Parses the text. Raises `Refused` if that fails."""
        self.text = text
        self.tree = parse(text)
        self.nodes = list(ast.walk(self.tree))

    @cached_property
    def used(self) -> dict[str, int]:
        """Gives the names that the program reads, each with its first line."""
        read = (
            node.target if isinstance(node, ast.AugAssign) else node for node in self.nodes if _reads(node)
        )
        names = (node for node in read if isinstance(node, ast.Name))
        return {name.id: name.lineno for name in sorted(names, key=lambda name: -name.lineno)}

    @cached_property
    def bound(self) -> dict[str, int]:
        """Gives the names that the program assigns in any scope, each with a line."""
        return {name: getattr(node, "lineno", 1) for node in self.nodes for name in _bound_by(node)}

    @cached_property
    def calls(self) -> list[tuple[str, ast.Call]]:
        """Gives the program's calls of plain names, in the order of their lines."""
        found = [
            (n.func.id, n) for n in self.nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)
        ]
        return sorted(found, key=lambda pair: pair[1].lineno)

    def line(self, number: int) -> str:
        return "".join(self.text.split("\n")[number - 1 : number]).strip()

    def may_call_after(self, functions: Collection[str], line: int) -> bool:
        """Says whether the program might still have called one of these, had it got past this line."""
        return any(
            mentions(statement, functions)
            for statement in self.tree.body
            if (statement.end_lineno or 0) >= line and not _defined_by(statement)
        )


def with_helpers(functions: Collection[str], sources: Sequence[Source]) -> set[str]:
    """Gives these functions, and every name by which the sources can come to call one."""
    names = set(functions)
    definitions = [(name, node) for one in sources for node in one.nodes if (name := _defined_by(node))]
    while more := {name for name, node in definitions if name not in names and mentions(node, names)}:
        names |= more
    return names


def parse(text: str) -> ast.Module:
    """Parses a program without its functions' annotations, since the types that stubs name are undefined."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as for "\d", which Python accepts.
            tree = ast.parse(text)
    except SyntaxError as error:
        quotes = " Inside an f-string, use the other kind of quotes." if "f-string" in error.msg else ""
        raise Refused(f"SyntaxError: {error.msg}.{quotes}", error.lineno) from None
    except (ValueError, RecursionError, MemoryError):
        raise Refused("The program is nested too deeply, or is not plain text.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return tree


def mentions(node: ast.AST, names: Collection[str]) -> bool:
    return any(isinstance(inner, ast.Name) and inner.id in names for inner in ast.walk(node))


def _defined_by(node: ast.AST) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)], ast.Name() | ast.Lambda()):
            return name
    return None


def _reads(node: ast.AST) -> bool:
    return isinstance(node, ast.AugAssign) or isinstance(getattr(node, "ctx", None), ast.Load)


def _bound_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(module, alias):
            yield alias or module.partition(".")[0]
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
            yield name
        case ast.MatchMapping(rest=str(name)):
            yield name
