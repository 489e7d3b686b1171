"""Reads XML as JSON values, and HTML as the text that a reader would see."""

from collections.abc import Sequence
from typing import Any

from lxml import etree

from treecall.tools.formats.json_values import Value

_HIDDEN = ("script", "style", "svg", "template")
_BLOCKS = (
    "p div br hr li ul ol dl dt dd tr table h1 h2 h3 h4 h5 h6 title section article header footer nav pre "
    "blockquote option form main aside caption"
)
_BREAK = "\ue000"
"""This private-use character marks a break, since a line break in the source is only a space."""


def parse_xml(text: str) -> Value:
    """Parses XML, or raises `ValueError`. An attribute becomes `@name`, and a repeated element a list."""
    root = _root(text)
    return {_name(root): _value(root)}


def joined_xml(pages: Sequence[tuple[str, Sequence[int] | None]], path: Sequence[str]) -> str:
    """Gives the last document that has elements at the path, with those of all documents in their place.

    Each document comes with the places of the elements to keep, or with None to keep them all.
    """
    whole, own = _root(pages[-1][0]), []
    rows: list[Any] = []
    for text, kept in pages:
        root = _root(text)
        found = [root]
        for name in path[1:]:
            found = [child for one in found for child in one if _name(child) == name]
        if found and path[1:]:
            whole, own = root, found
            rows += found if kept is None else (found[at] for at in kept)
    if own:
        parent = own[0].getparent()
        start = parent.index(own[0])
        for element in own:
            parent.remove(element)
        parent[start:start] = rows
    return str(etree.tostring(whole, encoding="unicode"))


def _root(text: str) -> Any:
    if "<!ENTITY" in text:
        raise ValueError("entities are never expanded")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(error) from None


def _name(element: Any) -> str:
    if not isinstance(tag := element.tag, str):
        raise ValueError("entities are never expanded")
    name = tag.rpartition("}")[2]
    return f"{element.prefix}:{name}" if name != tag and element.prefix else name


def _value(element: Any) -> Value:
    fields: dict[str, Value] = {f"@{key.rpartition('}')[2]}": text for key, text in element.items()}
    texts: list[Any] = [element.text]
    for child in element:
        name, value = _name(child), _value(child)
        texts.append(child.tail)
        if name not in fields:
            fields[name] = value
        elif isinstance(earlier := fields[name], list):
            earlier.append(value)
        else:
            fields[name] = [earlier, value]
    if fields and (own := [text for text in texts if text and not text.isspace()]):
        fields["#text"] = own if own[1:] else own[0]
    return fields or element.text or ""


def html_text(page: str) -> str:
    """Writes a page as text, with a line for each block or row, and a link's address after its text."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    if (root := etree.fromstring(page.encode(), parser)) is None:
        return ""
    etree.strip_elements(root, *_HIDDEN, with_tail=False)
    blocks, parts = frozenset(_BLOCKS.split()), []
    for event, element in etree.iterwalk(root, ("start", "end")):
        parts.append(_BREAK if (tag := element.tag) in blocks else "")
        if event == "start":
            is_next_cell = tag in ("td", "th") and element.getprevious() is not None
            parts += [" | " if is_next_cell else "", element.text or ""]
        else:
            link = element.get("href", "#") if tag == "a" else "#"
            parts += ["" if link.startswith("#") else f" ({link})", element.tail or ""]
    return "\n".join(" ".join(words) for line in "".join(parts).split(_BREAK) if (words := line.split()))
