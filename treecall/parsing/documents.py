"""Parses JSON or YAML 1.2 into plain JSON values, with limits on depth and size."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from treecall.errors import SourceError
from treecall.parsing.file_text import decoded
from treecall.parsing.slips import Slips, cause_in_json, cause_in_yaml, refuse_fenced
from treecall.parsing.yaml_reader import MAX_DEPTH, YamlReader

logger = logging.getLogger(__name__)

_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def parse(data: bytes, label: str, *, strict: bool = False) -> Any:
    """Parses a JSON or YAML document, which errors call `label`.

    `strict` is for a file that a user typed. A repeated key is then an error, what YAML may have misread is
    logged as a warning, and a number that would be written back differently stays text (see `DecimalText`).
    """
    text = decoded(data)
    json_error = None
    if text.lstrip().startswith(("{", "[", "//", "/*")):
        try:
            return _within_depth(_json(text, strict), label)
        except json.JSONDecodeError as error:
            json_error = f"{label}, line {error.lineno} is not valid JSON: {cause_in_json(error)}"
        except (RecursionError, ValueError):
            raise SourceError(
                f"{label} is nested past the limit of {MAX_DEPTH} levels, or holds too long a number"
            ) from None
    text = _UNPRINTABLE.sub(" ", text)
    slips = Slips(text) if strict else None
    try:
        document = YamlReader(text, slips).document()
    except yaml.MarkedYAMLError as error:
        refuse_fenced(text, label)
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SourceError(
            json_error or f"{label}{line} is not valid YAML: {cause_in_yaml(text, error)}"
        ) from error
    for warning in slips.warnings() if slips else ():
        logger.warning("%s, %s", label, warning)
    return document


def parse_records(data: bytes, label: str, *, lines: bool = False) -> Iterator[tuple[str, Any]]:
    """Yields the items of a YAML or JSON list, or of JSON Lines, each with its place for an error to name."""
    text = decoded(data) if lines or label.lower().endswith((".jsonl", ".ndjson")) else None
    if text is not None and not text.lstrip().startswith("["):
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            place = f"{label}, line {number}"
            try:
                if line.strip() and not line.lstrip().startswith(("//", "#")):
                    yield place, _within_depth(_json(line, strict=True), place)
            except json.JSONDecodeError as error:
                refuse_fenced(text, label)
                raise SourceError(f"{place} is not valid JSON: {cause_in_json(error)}") from None
            except (ValueError, RecursionError):
                raise SourceError(f"{place} is not valid JSON: too large") from None
        return
    records = parse(data, label, strict=True)
    if records is None:
        raise SourceError(f"{label} is empty; it has to be a list")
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
