"""JSON or YAML 1.2 to plain JSON values, within limits."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from bs4 import UnicodeDammit

from treecall.errors import SourceError, TreecallError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of an empty file as of a damaged one.

MAX_DEPTH = 128
MAX_ALIASED_VALUES = 2_000_000
"""What a YAML document's aliases may add to it, once expanded."""

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# Digits after a leading zero stay text: in an API document they are a code, such as a month or a postcode.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,2})?")
_RADIX = re.compile(r"0x[0-9a-fA-F]{1,64}|0o[0-7]{1,64}")
_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_NO_BREAK = re.compile(r"^ *(?:- +)?(?:[\w-]+:|-)?\u00a0", re.MULTILINE)
_PIECE_BYTES = 2**24
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def read_file(path: Path, limit: int, what: str, error_type: type[TreecallError] = SourceError) -> bytes:
    """`what` names the kind of file in an error, as in "the config"."""
    try:
        with path.open("rb") as file:
            # One read would reserve the whole limit, however small the file.
            pieces = iter(lambda: file.read(min(_PIECE_BYTES, limit + 1)), b"")
            data = b"".join(islice(pieces, limit // _PIECE_BYTES + 1))
    except OSError as error:
        raise error_type(f"cannot read {what} {path}: {error.strerror}; check the path") from error
    if len(data) > limit:
        raise error_type(f"{what} {path} is over the limit of {limit:,} bytes; split it")
    return data


def decoded(data: bytes) -> str:
    """The text of a file that was saved as UTF-8, UTF-16, UTF-32 or Windows-1252."""
    return UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"]).unicode_markup or ""


def parse(data: bytes, label: str, *, strict: bool = False) -> Any:
    """With `strict`, a repeated key is an error, and a number that would not read back alike stays text."""
    text = decoded(data)
    if text.lstrip().startswith("```"):
        raise SourceError(f"{label} is inside a Markdown code block; remove the lines with ```")
    json_error = None
    if text.lstrip().startswith(("{", "[", "//", "/*")):
        try:
            return _within_depth(_json(text, strict), label)
        except json.JSONDecodeError as error:
            json_error = f"{label}, line {error.lineno} is not valid JSON: {error.msg}"
        except (RecursionError, ValueError):
            raise SourceError(
                f"{label} is nested past the limit of {MAX_DEPTH} levels, or holds too long a number"
            ) from None
    # YAML takes one for a letter, so the file might even parse, as something else.
    if strict and not json_error and (space := _NO_BREAK.search(text)):
        number = text.count("\n", 0, space.end()) + 1
        raise SourceError(f"{label}, line {number} has a no-break space; type a plain one")
    try:
        return _YamlReader(_UNPRINTABLE.sub(" ", text), strict).document()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        there = "".join(text.splitlines()[error.problem_mark.line :][:1]) if error.problem_mark else ""
        problem = "it is indented with a tab; use spaces" if re.match(r" *\t", there) else error.problem
        raise SourceError(json_error or f"{label}{line} is not valid YAML: {problem}") from error


def parse_records(data: bytes, label: str, *, lines: bool = False) -> Iterator[tuple[str, Any]]:
    """The items of a YAML or JSON list, or of JSON Lines, each with its place for an error to name."""
    text = decoded(data) if lines or label.lower().endswith((".jsonl", ".ndjson")) else None
    if text is not None and not text.lstrip().startswith(("[", "```")):
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            place = f"{label}, line {number}"
            try:
                if line.strip():
                    yield place, _within_depth(_json(line, strict=True), place)
            except (ValueError, RecursionError) as error:
                raise SourceError(
                    f"{place} is not valid JSON: {getattr(error, 'msg', 'too large')}"
                ) from None
        return
    records = parse(data, label, strict=True)
    if not isinstance(records, list):
        raise SourceError(f"{label} has to be a list, or JSON Lines in a file named *.jsonl")
    yield from ((f"{label}, item {number}", record) for number, record in enumerate(records, 1))


def _json(text: str, strict: bool) -> Any:
    # Half a surrogate pair, as when a description was cut short, could never be written as UTF-8.
    text = _ESCAPE.sub(lambda match: "\ufffd" if match[1] else match[0], text)
    decoder = json.JSONDecoder(
        strict=False, parse_constant=str, object_pairs_hook=_distinct if strict else None
    )
    try:
        return decoder.decode(text)
    except json.JSONDecodeError:
        bare = _STRING_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        return decoder.decode(bare)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise SourceError(f"the key `{key}` is given twice; keep one")
    return dict(pairs)


def _within_depth(document: Any, label: str) -> Any:
    level = [document]
    for _ in range(MAX_DEPTH):
        members = (node.values() if isinstance(node, dict) else node for node in level)
        if not (level := [child for node in members for child in node if type(child) in (dict, list)]):
            return document
    raise SourceError(f"{label} is nested past the limit of {MAX_DEPTH} levels")


class _YamlReader:
    """Builds values from libyaml's events. PyYAML's own loaders follow YAML 1.1, and set no limits."""

    def __init__(self, text: str, strict: bool) -> None:
        self._strict = strict
        self._events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0
        self._aliased = 0

    def document(self) -> Any:
        first = next((event for event in self._events if isinstance(event, yaml.NodeEvent)), None)
        value = first and self._value(first, 0)
        for event in self._events if self._strict else ():
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
                raise _problem(event, "a second document starts here; remove the `---` before it")
        return value

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _problem(event, f"the alias *{event.anchor} is undefined or contains itself")
            value, size = self._anchors[event.anchor]
            self._count += size
            self._aliased += size
            if self._aliased > MAX_ALIASED_VALUES:
                raise _problem(event, f"its aliases expand past the limit of {MAX_ALIASED_VALUES:,} values")
            return value
        start = self._count
        self._count += 1
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
            if self._strict and type(value) in (int, float) and str(value) != event.value:
                value = event.value
            self._count += len(event.value) // 64
        elif depth >= MAX_DEPTH:
            raise _problem(event, f"it is nested past the limit of {MAX_DEPTH} levels")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - start
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._members():
            key = self._value(event, depth)
            value = self._value(next(self._events), depth)
            if key == "<<":
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise _problem(event, "`<<` takes a mapping")
                    inherited = merged | inherited
                continue
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(key)
            if self._strict and key in mapping:
                raise _problem(event, f"the key `{key}` is given twice; keep one")
            mapping[key] = value
        return inherited | mapping if inherited else mapping

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if not event.implicit[0] and not (event.tag or "").endswith((":int", ":float", ":bool", ":null")):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(text) if number.lastindex else int(text)
    return int(text, 0) if _RADIX.fullmatch(text) else text


def _problem(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
