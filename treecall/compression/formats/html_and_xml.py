"""XML as JSON values, and HTML as the text that a reader would see."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.parsers import expat

from treecall.compression.formats.json_values import Value

_MOST_LEVELS = 200
_CHUNK_CHARS = 100_000

# No pattern scans a stretch twice: each stops at the next `<`, or at the next tag of its own kind.
_ATTRIBUTE = r"""(?>"[^"<]*+"|[^<>])"""
_REST = r"""(?:[^<>"]++|"[^"<]*+"|")*+>"""
_BLOCKS = (
    "p|div|br|hr|li|[uod]l|d[td]|tr|table|h[1-6]|title|section|article|header|footer|nav|pre|blockquote"
    "|option|form|main|aside|caption"
)
_HIDDEN = re.compile(r"<(?:!--|(script|style|svg|template)\b(?![^<>]*+(?<=/)>))", re.IGNORECASE)
_LINK = re.compile(
    rf"""<a(?>{_ATTRIBUTE}*?(?<=\s)href=(?=["']?([^"'\s<>#][^"'\s<>]*+))){_REST}((?:[^<]++|<(?!/?a\b))*+)</a>""",
    re.IGNORECASE,
)
_NEXT_CELL = re.compile(rf"</t[dh]>\s*+<t[dh]\b{_REST}", re.IGNORECASE)
_BLOCK = re.compile(rf"</?(?:{_BLOCKS})\b{_REST}", re.IGNORECASE)
_TAG = re.compile(rf"<[/!?]?[a-zA-Z]{_REST}")


def parse_xml(text: str) -> Value:
    """Attributes are `@name`, and a repeated element is a list. Raises `ValueError`."""
    root: dict[str, Value] = {}
    texts: list[str] = []
    open_elements = [(root, 0)]  # The fields of each, and where its own text begins.

    def start(_name: str, fields: dict[str, Any]) -> None:
        if fields:
            fields = {f"@{key}": value for key, value in fields.items()}
        open_elements.append((fields, len(texts)))

    def end(name: str) -> None:
        if len(open_elements) > _MOST_LEVELS:
            raise ValueError("nested too deeply")
        fields, first = open_elements.pop()
        value: Value = fields
        if not fields:
            value = texts.pop() if len(texts) == first + 1 else "".join(texts[first:])
        elif len(texts) > first and (own := [text for text in texts[first:] if not text.isspace()]):
            fields["#text"] = own[0] if len(own) == 1 else [*own]
        del texts[first:]
        siblings = open_elements[-1][0]
        if name not in siblings:
            siblings[name] = value
        elif isinstance(earlier := siblings[name], list):
            earlier.append(value)
        else:
            siblings[name] = [earlier, value]

    def refuse(*_: object) -> None:
        raise ValueError("entities are never expanded")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.buffer_size = min(len(text) * 4 + 1, 1 << 24)
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = texts.append
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise ValueError(error) from None
    return root


def html_text(page: str) -> str:
    """A line for each block or row, with a link's address after its text."""
    visible = "".join(_visible(page))
    lines: list[str] = []
    at = 0
    while at < len(visible):  # In chunks, since other threads wait while a pattern runs.
        block = _BLOCK.search(visible, at + _CHUNK_CHARS, at + 10 * _CHUNK_CHARS)
        end = block.start() if block else _next_tag(visible, at + 10 * _CHUNK_CHARS)
        text = _LINK.sub(lambda link: f"{link[2]} ({link[1]})", visible[at:end].replace("\n", " "))
        text = _TAG.sub("", _BLOCK.sub("\n", _NEXT_CELL.sub(" | ", text)))
        with suppress(ValueError):  # A character reference with thousands of digits.
            text = html.unescape(text)
        lines += [" ".join(words) for line in text.split("\n") if (words := line.split())]
        at = end
    return "\n".join(lines)


def _visible(page: str) -> Iterator[str]:
    """The stretches between scripts, styles and comments."""
    at = 0
    while at < len(page):
        end = _next_tag(page, at + _CHUNK_CHARS)
        while at < end and (hidden := _HIDDEN.search(page, at, end)):
            yield page[at : hidden.start()]
            closing = re.compile(rf"</{hidden[1]}\s*>" if hidden[1] else "-->", re.IGNORECASE)
            closed = closing.search(page, hidden.end())
            at = closed.end() if closed else len(page)
        yield page[at:end]
        at = max(at, end)


def _next_tag(page: str, start: int) -> int:
    found = page.find("<", start)
    return found if found >= 0 else len(page)
