"""Answers "What did you change today?" from the ledgers of the caller's own runs."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from treecall.compression.focus import Likeness
from treecall.errors import NotFound
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.log.database import events, runs
from treecall.runtime.log.events import ResultTable, RunFinished, WriteIntended, WriteSending
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.mending import fields_of
from treecall.runtime.log.report import Run
from treecall.runtime.programs.statement_calls import as_markdown

MOST_RUNS, MOST_ROWS = 200, 5000

_COLUMNS = ["time", "task", "operation", "request", "values", "effect", "run"]
_CHARS_OF_A_CELL = 200
_LIKE_A_PERIOD = 0.55
_USUAL_DAYS = 7
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SOME_DAYS = re.compile(r"\b([1-9]\d{0,3}) days\b(?! ago)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Period:
    first: date
    last: date

    def __str__(self) -> str:
        return f"on {self.first}" if self.first == self.last else f"from {self.first} to {self.last}"


async def changes_answer(said: str, journal: Journal, likeness: Likeness) -> RunFinished:
    now = journal.local_time(journal.entries[0].at)
    period = await asyncio.to_thread(_period_in, said, now.date(), likeness)
    zone = now.tzinfo if journal.task.time_zone else None
    start, end = (
        datetime.combine(day, time(), zone).timestamp() for day in (period.first, period.last + timedelta(1))
    )
    access = journal.task.access
    # A write counts when it was sent, which may be days after its run began.
    has_sent = sa.exists().where(
        events.c.run == runs.c.id, events.c.at.between(start, end), events.c.data.contains('"write_sending"')
    )
    is_own = (runs.c.owner == (access.owner or "")) & (runs.c.account == access.account)
    query = sa.select(runs.c.id).where(is_own, has_sent).order_by(runs.c.position.desc()).limit(MOST_RUNS + 1)
    ids = await journal.store.transact(lambda db: db.scalars(query).all())
    rows: list[list[Any]] = []
    for run in ids[:MOST_RUNS]:
        with suppress(NotFound):  # It has just been deleted.
            entries = await journal.store.read(run)
            found = await asyncio.to_thread(Run.of, run, entries)
            if access.has_credentials_of(found.task.access):
                rows += _rows_of(found, start, end, journal)
        if len(rows) > MOST_ROWS:
            break
    is_whole = len(ids) <= MOST_RUNS and len(rows) <= MOST_ROWS
    rows = sorted(rows[:MOST_ROWS], key=lambda row: row[0], reverse=True)
    notes = () if is_whole else ("There were more changes than these. Ask about a shorter time.",)
    table = ResultTable(_COLUMNS, rows, is_whole, notes)
    text = f"These are the changes that I made for you {period}:\n\n{as_markdown(table)}"
    if is_whole and not rows:
        text = f"I changed nothing for you {period}, going by the runs that are still stored."
    return RunFinished("completed", "answered", text, result=table)


def _rows_of(run: Run, start: float, end: float, journal: Journal) -> Iterator[list[Any]]:
    """Gives the writes that were sent in this time, and that succeeded or may have."""
    intended: dict[str, WriteIntended] = {}
    sent: dict[tuple[int, int, str], float] = {}
    for entry in run.entries:
        if isinstance(entry.event, WriteIntended):
            intended[entry.event.id] = entry.event
        elif isinstance(entry.event, WriteSending):
            write = intended[entry.event.id]
            sent[write.node, write.index, write.request.identity] = sent[write.node, write.index, ""] = (
                entry.at
            )
    for one in run.effects:
        if one.request is None or one.effect not in ("succeeded", "unknown"):
            continue
        at = sent.get((one.node, one.call, one.request.identity)) or sent.get((one.node, one.call, ""), 0)
        if start <= at < end:
            values = fields_of(one.request)
            yield [
                f"{journal.local_time(at):%Y-%m-%d %H:%M:%S}",
                _cut(run.task.own_words[-1]),
                one.tool,
                _cut(f"{one.request.method} {one.request.url}"),
                _cut(json.dumps(values, ensure_ascii=False, default=str)) if values else None,
                one.effect,
                run.id,
            ]


def _cut(text: str) -> str:
    return text if len(text) <= _CHARS_OF_A_CELL else f"{text[:_CHARS_OF_A_CELL]}..."


def _period_in(text: str, today: date, likeness: Likeness) -> _Period:
    """Reads the days that a question is about, which are the last seven if it names none. It blocks."""
    said = Said(text)
    if found := _SOME_DAYS.search(text):
        return _Period(today - timedelta(int(found[1]) - 1), today)
    days = []
    for day in (*said.days, *_DAY.findall(text)):
        with suppress(ValueError):
            days.append(max(min(date.fromisoformat(day), today), date(1971, 1, 1)))
    period = _Period(min(days), max(days)) if days else _named_period(said, today, likeness)
    return _Period(period.first, today) if said.has("since") else period


def _named_period(said: Said, today: date, likeness: Likeness) -> _Period:
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    last_seven = [today - timedelta(back) for back in range(_USUAL_DAYS)]
    periods = {
        **dict.fromkeys(("today", "this morning", "this afternoon"), _Period(today, today)),
        "yesterday": _Period(last_seven[1], last_seven[1]),
        "this week": _Period(monday, today),
        "last week": _Period(monday - timedelta(7), monday - timedelta(1)),
        "this month": _Period(first, today),
        "last month": _Period((first - timedelta(1)).replace(day=1), first - timedelta(1)),
        "this year": _Period(today.replace(month=1, day=1), today),
        **{f"{day:%A}": _Period(day, day) for day in last_seven},
    }
    if named := [period for name, period in periods.items() if said.has(name)]:
        return _Period(min(one.first for one in named), max(one.last for one in named))
    if not said.is_english:
        words = said.without([])
        alike = likeness([said.text, *words, *map(" ".join, pairwise(words))], list(periods))
        if alike and max(alike) >= _LIKE_A_PERIOD:
            return list(periods.values())[alike.index(max(alike))]
    return _Period(last_seven[-1], today)
