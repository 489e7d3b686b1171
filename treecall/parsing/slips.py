"""Finds the slips that typing and pasting leave in YAML and JSON, and says how to mend them.

No message quotes the file, which may hold a secret.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from treecall.errors import SourceError

MAX_WARNINGS = 20
NO_BREAK_SPACE = "it has a no-break space; type a plain one"

_NO_BREAK = "[\u00a0\u2007\u202f]"
_SPACED_BY_NO_BREAK = re.compile(rf"\A(?:[\w$/-]+:|-)?{_NO_BREAK}")
_INDENT = re.compile(r"[ -]*")
_FENCE = re.compile(r"^(?:```|~~~)", re.MULTILINE)
_CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019"
_NEEDS_QUOTES = re.compile(r"""[^:]*: +(?:[@`%*]|[^\s"'\[{].*: |["'].*["'] *\w)|.*[\[{][^\]}#]* #""")
# People put a space after the # of a comment, and none in `#1042` or `#general`.
_HASH = re.compile(r"[ \t]+#[^\s#]| # [0-9]")
_NUMBER_WITH_COMMA = re.compile(
    r"(?<![0-9],)(?:[0-9]{1,3}(?:,[0-9]{2,3})*,[0-9]{3}|[0-9][0-9.]*,[0-9]{1,2})(?!,?[0-9])"
)
_LOOKED_BACK = 24

_CUT = "YAML takes ` #` for the start of a comment, and cuts the value there; put the value in quotes"
_SPLIT_NUMBER = (
    "YAML splits a number such as 1,500 at its comma; put it in quotes, or put a space between two values"
)
_SPLIT_TEXT = (
    "inside { }, YAML splits a value at a comma and needs a space after a colon; put the value in quotes"
)
_TAG = "YAML drops a first word that starts with `!`; put the value in quotes"
_CURLY = "curly quotes are kept as part of the value; type plain ones"


class Slips:
    """Collects the places where a file is valid YAML, but probably does not say what its author meant."""

    def __init__(self, text: str) -> None:
        self._lines = text.splitlines()
        self._found: dict[int, str] = {}

    def warnings(self) -> Iterator[str]:
        found = sorted(self._found.items())
        yield from (f"line {line + 1}: {warning}" for line, warning in found[:MAX_WARNINGS])
        if more := found[MAX_WARNINGS:]:
            yield f"line {more[0][0] + 1} and on: {len(more):,} more lines may be misread"

    def starts_line(self, event: Any) -> bool:
        start = event.start_mark
        return bool(event.value) and _INDENT.fullmatch(self._lines[start.line], 0, start.column) is not None

    def check_scalar(self, event: Any, value: Any) -> None:
        end, text = event.end_mark, event.value
        if event.tag and event.tag.startswith("!"):
            self._found.setdefault(event.start_mark.line, _TAG)
        if event.style or end.line >= len(self._lines):
            return
        line = self._lines[end.line]
        if isinstance(value, str | None) and _HASH.match(line, end.column):
            self._found.setdefault(end.line, _CUT)
        elif line.startswith(",", end.column) and (
            digits := re.search(r"[0-9][0-9.]*\Z", text[-_LOOKED_BACK:])
        ):
            if _NUMBER_WITH_COMMA.match(line, end.column - len(digits[0])):
                self._found.setdefault(end.line, _SPLIT_NUMBER)
        elif len(text) > 1 and text[0] in _CURLY_QUOTES and text[-1] in _CURLY_QUOTES:
            self._found.setdefault(end.line, _CURLY)

    def check_empty_pair(self, key: Any, value: Any) -> None:
        """Warns of a key with no colon, such as `France` in `{city: Paris, France}`."""
        end = key.end_mark
        if getattr(value, "value", None) == "" and end.line < len(self._lines):
            rest = self._lines[end.line][end.column : end.column + _LOOKED_BACK]
            if not rest.lstrip().startswith(":"):
                self._found.setdefault(end.line, _SPLIT_TEXT)


def is_spaced_by_no_break(plain: str) -> bool:
    """Says whether a no-break space stands for a plain one. YAML may misread it, taking it for a letter."""
    return not plain.isascii() and _SPACED_BY_NO_BREAK.match(plain) is not None


def refuse_fenced(text: str, label: str) -> None:
    """Raises `SourceError` if the text is inside a Markdown code block.

    Use it on a text that did not parse, or on a part in which no value could hold a fence.
    """
    if _FENCE.search(text.lstrip()):
        raise SourceError(
            f"{label} is inside a Markdown code block; remove the ``` lines and all outside them"
        )


def cause_in_yaml(text: str, error: yaml.MarkedYAMLError) -> str:
    lines = text.splitlines()
    marks = (mark for mark in (error.problem_mark, error.context_mark) if mark)
    suspects = [lines[mark.line] for mark in marks if mark.line < len(lines)]
    if any(re.match(r"[ -]*\t", line) for line in suspects):
        return "it is indented with a tab; use spaces"
    if any(is_spaced_by_no_break(line.lstrip(" -")) for line in suspects):
        return NO_BREAK_SPACE
    if any(_NEEDS_QUOTES.match(line[:1000]) for line in suspects):
        return f"{error.problem}; if a value holds `: ` or ` #`, or starts with a sign, put it all in quotes"
    return str(error.problem)


def cause_in_json(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 1]
    if re.match(_NO_BREAK, found):
        return NO_BREAK_SPACE
    if found and found in f"'{_CURLY_QUOTES}":
        return 'it has single or curly quotes; type "'
    if found and found in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "it has a comma before a closing bracket; remove the comma"
    return error.msg
