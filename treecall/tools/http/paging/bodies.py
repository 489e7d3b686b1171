"""Parses the body of a page, and tells one that is damaged from one that is merely not data."""

import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from treecall.isolation import yielding
from treecall.tools.formats.decoding import decode, media_type
from treecall.tools.formats.documents import read_document
from treecall.tools.http.messages import Reply
from treecall.tools.schema.numerals import read_float

Format = Literal["json", "ndjson", "xml", "csv"]
Unparsed = Literal["blank", "cut", "malformed", "html", "other"]

_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*([{\["]|$))')
_JSON_LINES = ("ndjson", "jsonl", "jsonlines")
_CSV = ("csv", "separated-values")
_MOST_BYTES_AT_ONCE = 2**20


class ParsedBody(NamedTuple):
    format: Format
    value: Any


def read_body(reply: Reply, expected: Format | None = None) -> ParsedBody | Unparsed:
    """Gives the body's value, or why it has none. `expected` is the format of the pages before it."""
    if not reply.body or reply.body.isspace():
        return "blank"
    if (text := decode(reply.body, reply.content_type)) is None:
        return "other"
    media = media_type(reply.content_type)
    is_like_json = _JSON_START.match(text) is not None
    if is_like_json and len(text) > _MOST_BYTES_AT_ONCE and not media.endswith(_JSON_LINES):
        # The fast parser would keep every other thread waiting until it is done.
        with suppress(ValueError, RecursionError):
            return ParsedBody("json", json.loads(text, parse_float=read_float, object_hook=yielding))
    if "html" in media and text.lstrip().startswith("<"):
        return "html"
    if expected == "csv":
        media = "text/csv"
    document = read_document(text, media)
    if document.format == "html":
        return "html"
    if document.format == "json" and media.endswith(_JSON_LINES):
        return ParsedBody("ndjson", [document.value])
    is_cut = is_like_json and document.format in ("csv", "text") and _is_left_open(text)
    if is_cut:
        return "cut"
    if document.format != "text":
        return ParsedBody(document.format, document.value)
    if media.endswith(_CSV) and "\n" not in text.strip():  # It has only its heading.
        return ParsedBody("csv", [])
    if media.endswith(("json", "xml", *_JSON_LINES, *_CSV)):
        return "malformed"
    return "other"


def _is_left_open(text: str) -> bool:
    return text.count("{") + text.count("[") > text.count("}") + text.count("]")
