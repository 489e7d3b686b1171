"""Counts each caller's runs and tokens by the day, and holds callers to their daily limits."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa
from pydantic import BaseModel, Field

from treecall.config import Section
from treecall.config.service import DailyLimit
from treecall.errors import Busy
from treecall.runtime.access import Access
from treecall.runtime.log.audit import Name
from treecall.runtime.log.database import insert_into, metadata, searchable
from treecall.runtime.log.events import Asked, Consulted, Entry, Proposed, RunStarted, Task
from treecall.runtime.log.moments import day_of
from treecall.runtime.log.visibility import starter_columns, visible_to

LIMIT_REACHED = "daily_limit_reached"
"""This is the code of the error that a caller gets at a daily limit."""

_DAY = 86_400
_ADMITTING = 0x7573_6167
"""Replicas that start runs for one key take turns under this advisory lock."""
_COUNTS = ("runs", "model_calls", "prompt_tokens", "completion_tokens")
_PLACE = ("day", "key", "owner", "holder")

usage = sa.Table(
    "usage",
    metadata,
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("owner", sa.String(128), primary_key=True, index=True),
    sa.Column("holder", sa.String(32), primary_key=True),
    sa.Column("account", sa.String(128), nullable=False),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("searched_person", sa.Text, nullable=False),
    *(sa.Column(name, sa.BigInteger, nullable=False) for name in _COUNTS),
)


class DayOfUse(BaseModel):
    day: date = Field(description="Days begin at 00:00 UTC.")
    key: str | None
    person: str | None = Field(description="Null where the key names no person, or in the sum for a key.")
    caller: str | None = Field(description="It tells apart two people of the same name.")
    runs: int
    model_calls: int
    prompt_tokens: int
    completion_tokens: int


class UsageFilter(Section):
    person: Name = None
    key: Name = None
    since: date | None = None
    until: date | None = Field(None, description="This day and later ones are left out.")


def charge(db: sa.Connection, logs: Iterable[tuple[Task, Iterable[Entry]]]) -> None:
    """Counts what these new entries have used. Raises `Busy` if they start a run beyond a limit.

    It comes last in its transaction, and takes its locks in order, so that replicas cannot deadlock.
    """
    counts = defaultdict[tuple[date, str, str, str], Counter[str]](Counter)
    callers: dict[tuple[date, str, str, str], Access] = {}
    limited: list[tuple[Task, float]] = []
    for task, entries in logs:
        access = task.access
        for entry in entries:
            if not (used := _used_by(entry)):
                continue
            place = day_of(entry.at), access.key_name or "", access.owner or "", access.holder
            counts[place].update(used)
            callers[place] = access
            # No limit may keep somebody from taking a mistake back.
            if "runs" in used and (access.daily_limit or access.daily_key_limit) and not task.undoes:
                limited.append((task, entry.at))
    if db.dialect.name != "sqlite":  # In SQLite, the first write has locked the whole store.
        for number in sorted({zlib.crc32(task.access.key.encode()) >> 1 for task, _ in limited}):
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADMITTING, number)))
    _add(db, [_row(place, callers[place], counts[place]) for place in sorted(counts)])
    for task, at in limited:
        _check(db, task, at)


def page(
    db: sa.Connection,
    wanted: UsageFilter,
    reader: Access,
    *,
    is_auditor: bool = False,
    by_key: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[list[DayOfUse], int]:
    """Gives the newest days first, and how many rows there are. A sum covers only what the reader sees."""
    group = [usage.c.day, usage.c.key] if by_key else [usage.c.day, usage.c.key, usage.c.owner]
    sums = (sa.func.sum(usage.c[name]).label(name) for name in _COUNTS)
    query = sa.select(*group, sa.func.max(usage.c.person).label("person"), *sums).group_by(*group)
    if not is_auditor:
        query = query.where(visible_to(usage, reader))
    if wanted.person is not None:
        query = query.where(usage.c.searched_person == searchable(wanted.person))
    if wanted.key is not None:
        query = query.where(sa.func.lower(usage.c.key) == searchable(wanted.key))
    if wanted.since:
        query = query.where(usage.c.day >= wanted.since)
    if wanted.until:
        query = query.where(usage.c.day < wanted.until)
    total = db.execute(sa.select(sa.func.count()).select_from(query.subquery())).scalar_one()
    days = []
    for row in db.execute(query.order_by(usage.c.day.desc(), *group[1:]).limit(limit).offset(offset)):
        person, caller = (None, None) if by_key else (row.person or None, row.owner or None)
        counts = {name: int(getattr(row, name)) for name in _COUNTS}
        days.append(DayOfUse(day=row.day, key=row.key or None, person=person, caller=caller, **counts))
    return days, total


def expire(db: sa.Connection, before: float) -> int:
    """Deletes only the days that had ended by then, so today's limits hold."""
    return db.execute(usage.delete().where(usage.c.day < day_of(max(before, 0)))).rowcount


def _used_by(entry: Entry) -> dict[str, int]:
    match entry.event:
        case RunStarted():
            return {"runs": 1}
        case Proposed(tokens=tokens) | Asked(tokens=tokens) | Consulted(tokens=tokens):
            return {"model_calls": 1, "prompt_tokens": tokens.prompt, "completion_tokens": tokens.completion}
    return {}


def _row(place: tuple[object, ...], access: Access, counts: Counter[str]) -> dict[str, object]:
    person = (access.person or "").replace("\0", " ")
    return {
        **dict(zip(_PLACE, place, strict=True)),
        **starter_columns(access),
        **{name: counts[name] for name in _COUNTS},
        "person": person,
        "searched_person": searchable(person),
    }


def _add(db: sa.Connection, rows: list[dict[str, object]]) -> None:
    if rows:
        insert = insert_into(db, usage)
        sums = {name: usage.c[name] + insert.excluded[name] for name in _COUNTS}
        db.execute(insert.on_conflict_do_update(index_elements=list(_PLACE), set_=sums), rows)


def _check(db: sa.Connection, task: Task, at: float) -> None:
    """Raises `Busy` if a new run, which has been counted already, is beyond a daily limit.

    Passing other credentials gives a caller no new allowance.
    """
    access = task.access
    tokens = sa.func.sum(usage.c.prompt_tokens + usage.c.completion_tokens)
    of_key = sa.select(sa.func.sum(usage.c.runs), tokens).where(
        usage.c.day == day_of(at), usage.c.key == access.key
    )
    for limit, query, who, setting in (
        (access.daily_limit, of_key.where(usage.c.owner == access.owner), "You have", "daily_limit"),
        (access.daily_key_limit, of_key, f"The users of `{access.key}` have", "daily_key_limit"),
    ):
        if limit and (reached := _reached(limit, task, *db.execute(query).one())):
            message = (
                f"{who} reached the daily limit of {reached}. It begins anew at 00:00 UTC, "
                f"or an operator can raise `{setting}` for `{access.key}`."
            )
            raise Busy(message, code=LIMIT_REACHED, seconds=_DAY - at % _DAY)


def _reached(limit: DailyLimit, task: Task, runs: int, tokens: int) -> str:
    if limit.runs is not None and runs > limit.runs:
        return f"{limit.runs:,} run(s)"
    needs_model = task.sql is None and task.saved is None
    if needs_model and limit.tokens is not None and tokens >= limit.tokens:
        return f"{limit.tokens:,} tokens"
    return ""
