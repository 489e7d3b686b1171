"""Writes the audit log out as JSON Lines or CSV, a few entries at a time."""

import csv
import io
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Literal

import sqlalchemy as sa

from treecall.runtime.log import audit
from treecall.runtime.log.audit_entries import AuditEntry
from treecall.runtime.log.moments import as_iso
from treecall.runtime.log.store import Store

Layout = Literal["jsonl", "csv"]

_AT_ONCE = 200
_FORMULA_SIGNS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_OF_THE_REQUEST = ("source", "method", "url", "body")
_COLUMNS = (*(name for name in AuditEntry.model_fields if name != "request"), *_OF_THE_REQUEST)


async def exported(
    store: Store, where: sa.ColumnElement[bool], layout: Layout, limit: int | None = None, offset: int = 0
) -> AsyncIterator[str]:
    """Yields the matching entries as text, newest first.

    Entries that are added meanwhile neither shift the others nor repeat them.
    """
    heading, cursor, done = _as_csv([_COLUMNS]) if layout == "csv" else "", None, 0
    while True:
        size = _AT_ONCE if limit is None else min(_AT_ONCE, limit - done)
        read = partial(audit.page, where=where, limit=size, offset=offset, after=cursor)
        entries, cursor = await store.transact(read)
        if layout == "csv":
            yield heading + _as_csv(map(_cells, entries))
        else:
            yield "".join(f"{entry.model_dump_json(ensure_ascii=True)}\n" for entry in entries)
        if len(entries) < _AT_ONCE:
            return
        heading, offset, done = "", 0, done + len(entries)


def for_spreadsheet(text: str) -> str:
    """Puts an apostrophe before a text that a spreadsheet would run as a formula."""
    if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{text}"
    return text


def _cells(entry: AuditEntry) -> list[object]:
    values = dict(entry) | {name: getattr(entry.request, name, None) for name in _OF_THE_REQUEST}
    values["at"] = as_iso(entry.at)
    return [for_spreadsheet(one) if isinstance(one, str) else one for one in map(values.get, _COLUMNS)]


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
