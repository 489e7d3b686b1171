"""Finds the calls in a text, and the known APIs that they are calls to. Nothing is run."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

MAX_CHARS = 2000
MAX_CALLS = 20

_OPENING = re.compile(r"(?<![\w.])([^\W\d][\w.]*)\(")
_IDENTIFYING = {"torch.hub.load": ("repo_or_dir", "model")}
"""These arguments say which API is meant, where the others are optional."""


@dataclass(frozen=True, slots=True)
class WrittenCall:
    function: str
    arguments: tuple[tuple[str | None, str], ...]
    """Each argument has its keyword, if there is one, and its value."""

    def is_call_to(self, api: "WrittenCall") -> bool:
        """Says whether this calls an API.

        The call may have more arguments, or longer values such as `pytorch/vision:v0.10.0`.
        """
        ours, theirs = f".{self.function}", f".{api.function}"
        if not (ours.endswith(theirs) or theirs.endswith(ours)):
            return False
        keywords = _IDENTIFYING.get(api.function)
        wanted = [value for keyword, value in api.arguments if keywords is None or keyword in keywords]
        return bool(wanted) and all(any(one in value for _, value in self.arguments) for one in wanted)


def calls_in(text: str) -> Iterator[WrittenCall]:
    text = text[:MAX_CHARS]
    for opening in islice(_OPENING.finditer(text), MAX_CALLS):
        if (arguments := _arguments(text[opening.end() :])) is not None:
            yield WrittenCall(opening[1], arguments)


def _arguments(text: str) -> tuple[tuple[str | None, str], ...] | None:
    """Parses a call's arguments one by one, since Python refuses their order in some published calls."""
    found: list[tuple[str | None, str]] = []
    start = 0
    for end in re.finditer(r"[,)]", text):
        if (call := _parsed(f"f({text[start : end.start()]})")) is not None:
            found += [(None, _value(node)) for node in call.args]
            found += [(keyword.arg, _value(keyword.value)) for keyword in call.keywords]
            if end[0] == ")":
                return tuple(found)
            start = end.end()
    return None


def _parsed(code: str) -> ast.Call | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of odd escapes in a model's strings.
            node = ast.parse(code, mode="eval").body
        ast.unparse(node)  # It cannot nest as deeply as the parser.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return node if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def _value(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ast.unparse(node)
