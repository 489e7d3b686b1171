"""Treats a statement as one call, to `run_sql` or a program's `sql`, and keeps its table as the reply."""

import asyncio
import json
import re
from dataclasses import replace
from typing import Any

from treecall.compression import READ_REPLY
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.results import Place, digest
from treecall.runtime.log.events import ResultTable, SavedTaskMatched
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.store import Kept
from treecall.runtime.tree import Result
from treecall.tools import Reply

_MOST_ROWS_AS_TEXT = 200
_MARKUP = re.compile(r"[\\|<`\[]")


def is_for_a_model(journal: Journal) -> bool:
    """Says whether a model reads the run's results. Otherwise they are its answer, and are kept whole."""
    task = journal.task
    return task.sql is None and task.saved is None and not journal.recall(SavedTaskMatched)


async def result_of(table: ResultTable, place: Place, journal: Journal, observer: Observer) -> Result:
    """Keeps the table, and gives what the model is shown of it, within its budget."""
    reply = Reply(200, await asyncio.to_thread(_encoded, table), "application/json")
    journal.keep(Kept(place.handle, reply, ()))
    limit, notes = journal.task.budget.observation_tokens, " ".join(table.notes)
    count = f"{len(table.rows):,} row{'' if len(table.rows) == 1 else 's'}"
    tail = f"[{count}{'' if table.complete else ', which are not all'}. {notes}".strip() + "]"
    is_cut = len(table.rows) > _MOST_ROWS_AS_TEXT
    text = (
        "" if is_cut else "\n".join([*map(_line, [table.columns, *table.rows] if table.rows else []), tail])
    )
    needs_text = not place.step and is_for_a_model(journal)
    if not needs_text:
        text, is_cut = await observer.fit(tail, limit=limit), False
    elif is_cut or (len(text.encode()) > limit and await observer.count(text[: 16 * limit]) > limit):
        tail, is_cut = await observer.fit(tail, limit=limit // 2), True
        handle, room = place.handle if observer.may_read else None, limit - await observer.count(tail) - 1
        seen = await observer.observe(
            reply, limit=room, focus=replace(place.focus, arguments={}), handle=handle
        )
        text = f"{seen.text}\n{tail}"
    return Result(
        text,
        ok=True,
        digest=digest(str(place.call), reply.body),
        reply=place.handle,
        adds=(READ_REPLY.name,) if is_cut and observer.may_read else (),
        is_statement=True,
        notice="" if table.complete else notes,
    )


async def table_of(result: Result, journal: Journal) -> ResultTable | None:
    kept = await journal.kept(result.reply) if result.is_statement and result.reply else None
    return await asyncio.to_thread(_decoded, kept.reply.body) if kept else None


def as_markdown(table: ResultTable) -> str:
    """Gives a table as the text of an answer. One value stands alone."""
    rows, notes = table.rows[:_MOST_ROWS_AS_TEXT], list(table.notes)
    if more := len(table.rows) - len(rows):
        notes.append(f"The run's `result` has {more:,} more rows.")
    if len(rows) == len(table.columns) == 1:
        return "\n\n".join([_text(rows[0][0]), *notes])
    lines = [table.columns, ["---"] * len(table.columns), *rows]
    text = "\n".join("| " + " | ".join(map(_in_markdown, line)) + " |" for line in lines)
    return "\n\n".join([text if rows else "No rows.", *notes])


def _in_markdown(value: Any) -> str:
    return "" if value is None else _MARKUP.sub(r"\\\g<0>", " ".join(_text(value).split()))


def _line(values: list[Any]) -> str:
    """Writes a row as one line.

    A text is quoted if it is empty, or could be taken for more than one value.
    """
    return " | ".join(
        one
        if isinstance(one, str) and one.isprintable() and "|" not in one and one
        else json.dumps(one, ensure_ascii=False)
        for one in values
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _encoded(table: ResultTable) -> bytes:
    """Encodes a table as JSON, with rows as records, since compression and `read_reply` expect those."""
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    whole = {"rows": rows, "columns": table.columns, "complete": table.complete, "notes": table.notes}
    return json.dumps(whole, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _decoded(data: bytes) -> ResultTable:
    whole = json.loads(data)
    rows = [list(row.values()) for row in whole["rows"]]
    return ResultTable(whole["columns"], rows, whole["complete"], tuple(whole["notes"]))
