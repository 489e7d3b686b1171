"""Tells a body's format, and reads it as a value or as text."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

from treecall.parsing.sheets import delimiter_of
from treecall.tools.formats.decoding import media_type
from treecall.tools.formats.html_and_xml import html_text, parse_xml
from treecall.tools.formats.json_values import Value, parse
from treecall.tools.formats.paths import dotted, without

_HTML = re.compile(r"<!doctype html|<html[\s>]", re.IGNORECASE)
_SAMPLE_CHARS = 1000
_HEADING_CHARS = 100_000
_LONGEST_NAME = 1000
"""A column's name may have at most this many characters, since in JSON every row repeats it."""
_SAMPLE_ROWS = 20
_HEADING = re.compile(r"[^\W\d][^:=]{0,39}")


@dataclass(frozen=True, slots=True)
class Document:
    format: Literal["json", "ndjson", "xml", "csv", "html", "text"]
    value: Value
    """The value of HTML or of plain text is a string."""


def read_document(text: str, content_type: str) -> Document:
    """Reads a body in the format that its text shows, as types are often wrong. A malformed one is text."""
    with suppress(ValueError, RecursionError):
        values = parse(text)
        return Document("json", values[0]) if len(values) == 1 else Document("ndjson", values)
    media, start = media_type(content_type), text[:_SAMPLE_CHARS].lstrip()
    if start.startswith("<"):
        is_page = _HTML.search(start) and not start.startswith(("<rss", "<feed"))
        if "html" in media or (is_page and "xml" not in media):
            return Document("html", html_text(text) or text)
        with suppress(ValueError, RecursionError):
            return Document("xml", parse_xml(text))
    with suppress(ValueError, csv.Error):
        return Document("csv", _parse_csv(text, declared=media.endswith(("csv", "separated-values"))))
    return Document("text", text)


def shown_value(document: Document, drop: Sequence[str]) -> Value:
    """Gives a document's value without the paths in `drop`.

    Text that names a dropped field is withheld whole.
    """
    if isinstance(document.value, str) and names_any(document.value, drop):
        return "(withheld: this body may hold a hidden field, and has no structure to take it out of)"
    return without(document.value, [dotted(path) for path in drop])


def names_any(text: str, paths: Sequence[str]) -> bool:
    """Says whether the text has the last key of one of the paths, as a word."""
    names = [re.escape(dotted(path).rstrip(".*").rpartition(".")[2]) for path in paths]
    return bool(names and re.search(rf"(?<!\w)({'|'.join(names)})(?!\w)", text))


def _parse_csv(text: str, *, declared: bool) -> Value:
    if "\n" not in text[:_HEADING_CHARS]:
        raise ValueError("not a table")
    delimiter = delimiter_of(text)
    rows = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    names = next(rows, [])
    sample = list(islice(rows, _SAMPLE_ROWS))
    plausible = len(names) > 1 and len(sample) > 2 and all(_HEADING.fullmatch(name) for name in names)
    if not sample or len(set(names)) < len(names) or not (declared or plausible):
        raise ValueError("not a table")
    if max(map(len, names)) > _LONGEST_NAME:
        raise ValueError("not a heading")
    return [dict(zip(names, row, strict=True)) for row in chain(sample, rows)]
