"""Writes the pages of a list as one reply, in the format and the shape that the API gave them."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from treecall.parsing.sheets import delimiter_of
from treecall.tools.formats.decoding import media_type, reply_text
from treecall.tools.formats.html_and_xml import joined_xml
from treecall.tools.formats.json_values import encoded
from treecall.tools.http.messages import Reply
from treecall.tools.http.paging import layout
from treecall.tools.http.paging.page import Page
from treecall.tools.http.paging.scheme import NEXT, plain_name
from treecall.tools.resources.conventions import Path
from treecall.tools.schema.numerals import exact_json


def joined(pages: Sequence[Page]) -> Reply:
    first, path = pages[0], pages[-1].path
    rows = [row for page in pages for row in page.rows]
    media = media_type(first.reply.content_type)
    if first.format == "csv":
        return Reply(200, _as_csv(rows, _text(first)).encode(), "text/csv; charset=utf-8")
    if first.format == "xml":
        text = joined_xml([(_text(page), page.kept) for page in pages], path or ())
        return Reply(200, text.encode(), "application/xml; charset=utf-8")
    if first.format == "ndjson":
        return Reply(200, b"".join(_as_json(row) + b"\n" for row in rows), media)
    whole = _merged([page.value for page in pages], (), path)
    if path is not None:
        entries = dict(entry for page in pages for entry in page.entries or ())
        is_keyed = bool(entries) and len(entries) == len(rows)
        whole = layout.replaced(whole, path, entries if is_keyed else rows)
    return Reply(200, _as_json(whole), "application/json")


def _merged(parts: list[Any], path: Path, rows: Path | None) -> Any:
    """Gives the last page's envelope. Lists and maps beside the rows are joined, if they change."""
    last = parts[-1]
    if path == rows:
        return None
    if lists := [one for one in parts if isinstance(one, list)]:
        if all(one == lists[0] for one in lists):
            return lists[0]
        return [row for one in lists for row in one]
    if not isinstance(last, dict) or len(path) > layout.DEPTH:
        return last
    maps = [one for one in parts if isinstance(one, dict)]
    whole = {}
    for key in dict.fromkeys(key for one in maps for key in one):
        values, name = [one[key] for one in maps if key in one], plain_name(key)
        # An earlier page's cursor must not outlive it.
        is_about_pages = NEXT.fullmatch(name) or layout.ABOUT_PAGES.fullmatch(name)
        if is_about_pages and key in last:
            whole[key] = last[key]
        elif key in last or (isinstance(values[-1], list | dict) and not is_about_pages):
            whole[key] = _merged(values, (*path, key), rows)
    return whole


def _text(page: Page) -> str:
    return reply_text(page.reply.body, page.reply.content_type)


def _as_json(value: Any) -> bytes:
    try:
        return encoded(value)
    except UnicodeEncodeError:  # A text has half of a surrogate pair.
        return exact_json(value, (",", ":")).encode(errors="backslashreplace")


def _as_csv(rows: list[dict[str, str]], like: str) -> str:
    if not rows:
        return like
    out, ending = io.StringIO(), "\r\n" if "\r\n" in like else "\n"
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter_of(like), lineterminator=ending)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()
