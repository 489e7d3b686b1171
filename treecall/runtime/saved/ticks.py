"""Keeps the record of each schedule's ticks. Every change is conditional, so any process may attempt it."""

import time
from typing import Any

import sqlalchemy as sa

from treecall.runtime.log.audit_entries import TICK_FINGERPRINT
from treecall.runtime.log.database import events, runs
from treecall.runtime.log.events import UNENDED
from treecall.runtime.saved import cron
from treecall.runtime.saved.definition import Occasion, Schedule
from treecall.runtime.saved.records import SavedTask
from treecall.runtime.saved.store_tables import saved_tasks, ticks

Tick = sa.Row[Any]

DUE = "due"
"""This is the outcome of a tick whose run has yet to be started."""

_AT_ONCE = 50
_KEPT_SECONDS = 90 * 86_400
_SECONDS_TO_START = 5
"""After this, a tick is taken to have lost the process that claimed it."""
_WITH_TASK = sa.select(ticks, saved_tasks.c.data, saved_tasks.c.next_due).join(saved_tasks)


def now() -> float:
    """Gives the time by which schedules are due."""
    return time.time()


def next_due(schedule: Schedule, after: float) -> float:
    return cron.next_after(schedule.cron, schedule.time_zone or "UTC", after)


def occasion_of(outcome: str) -> Occasion | None:
    if outcome in (DUE, "running", "skipped", "deleted"):
        return None
    if outcome in UNENDED:
        return "approval"
    return "result" if outcome == "completed" else "failure"


def due_tasks(db: sa.Connection, moment: float) -> list[SavedTask]:
    query = sa.select(saved_tasks).where(saved_tasks.c.next_due <= moment).order_by(saved_tasks.c.next_due)
    return list(map(SavedTask.of, db.execute(query.limit(_AT_ONCE))))


def claim(db: sa.Connection, task: SavedTask, moment: float, late_seconds: float) -> Tick | None:
    """Moves a schedule on and records its ticks up to now. Gives the one to run, if this process won it."""
    schedule, first = task.schedule, task.next_due
    assert schedule is not None and first is not None
    if not db.execute(_unchanged(task).values(next_due=next_due(schedule, moment))).rowcount:
        return None
    own = ticks.c.task == task.id
    if db.scalar(sa.select(ticks.c.due).where(own, ticks.c.due >= first).limit(1)) is not None:
        return None  # The machine's clock has been set back.
    db.execute(ticks.delete().where(own, ticks.c.due < moment - _KEPT_SECONDS, ~ticks.c.is_open))
    since = max(first, moment - late_seconds)
    latest = cron.latest_between(schedule.cron, schedule.time_zone or "UTC", since, moment)
    if latest != first:
        _record(db, task, first, "missed", "No server was running in time.", until=latest or moment)
    if latest is None:
        return None
    is_busy = (ticks.c.outcome == DUE) | runs.c.status.in_(UNENDED)
    unended = sa.select(ticks.c.due).outerjoin(runs, runs.c.id == ticks.c.run)
    if db.scalar(unended.where(own, ticks.c.is_open, is_busy).limit(1)) is not None:
        _record(db, task, latest, "skipped", "The run of an earlier tick had not ended.")
        return None
    _record(db, task, latest, DUE)
    return db.execute(_WITH_TASK.where(own, ticks.c.due == latest)).one()


def stop(db: sa.Connection, task: SavedTask, reason: str) -> bool:
    """Stops a schedule until its owner sets it again. Gives False if the task has changed meanwhile."""
    stopped = task.model_copy(update={"stopped": reason, "version": task.version + 1})
    values = {"next_due": None, "version": stopped.version, "data": stopped.model_dump_json()}
    if not db.execute(_unchanged(task).values(values)).rowcount:
        return False
    last = db.scalar(sa.select(sa.func.max(ticks.c.due)).where(ticks.c.task == task.id)) or 0
    _record(db, task, max(min(task.next_due or now(), now()), last + 0.001), "stopped", reason)
    return True


def stop_all_of(db: sa.Connection, who: str) -> int:
    """Stops the schedules of a person or a key, and gives their number."""
    stopped: set[str] = set()
    running = sa.select(saved_tasks).where(saved_tasks.c.next_due.is_not(None))
    while True:  # A task that has just ticked is read again.
        tasks = map(SavedTask.of, db.execute(running).all())
        if not (own := [one for one in tasks if who in (one.author.access.person, one.author.key)]):
            return len(stopped)
        stopped.update(one.id for one in own if stop(db, one, "The operator has stopped it."))


def abandoned(db: sa.Connection) -> list[Tick]:
    """Gives the ticks that were claimed some time ago, and have no run yet."""
    is_left = (ticks.c.outcome == DUE) & (ticks.c.claimed < time.time() - _SECONDS_TO_START)
    return list(db.execute(_WITH_TASK.where(ticks.c.is_open, is_left).order_by(ticks.c.due)))


def with_news(db: sa.Connection) -> list[Tick]:
    """Gives the ticks whose runs have ended, paused or been deleted since they were last looked at."""
    last = sa.select(sa.func.max(events.c.seq)).where(events.c.run == ticks.c.run).scalar_subquery()
    has_news = runs.c.id.is_(None) | ((runs.c.status != "running") & (last != ticks.c.seq))
    query = _WITH_TASK.outerjoin(runs, runs.c.id == ticks.c.run)
    return list(db.execute(query.where(ticks.c.is_open, ticks.c.run.is_not(None), has_news)))


def note_start(db: sa.Connection, tick: Tick, run: str) -> None:
    """Notes a tick's run, even if another process has given the tick up, since the run is there."""
    values = {"run": run, "outcome": "running", "note": "", "is_open": True}
    db.execute(ticks.update().where(_this(tick), ticks.c.run.is_(None)).values(values))


def note_outcome(db: sa.Connection, tick: Tick, outcome: str, note: str = "", seq: int = 0) -> None:
    values = _outcome(SavedTask.of(tick), outcome, note) | {"seq": seq}
    is_as_seen = (ticks.c.seq == tick.seq) & ticks.c.run.is_not_distinct_from(tick.run) & ticks.c.is_open
    db.execute(ticks.update().where(_this(tick), is_as_seen).values(values))


def take_deliveries(db: sa.Connection, lease_seconds: float) -> list[Tick]:
    """Gives the ticks that a webhook is to be told of now, and keeps other processes off them."""
    moment = time.time()
    query = _WITH_TASK.where(ticks.c.deliver_at <= moment).order_by(ticks.c.task, ticks.c.due)
    taken = []
    for tick in db.execute(query.limit(_AT_ONCE)).all():
        lease = ticks.update().where(_this(tick), ticks.c.deliver_at == tick.deliver_at)
        if db.execute(lease.values(deliver_at=moment + lease_seconds)).rowcount:
            taken.append(tick)
    return taken


def note_delivery(db: sa.Connection, tick: Tick, delivery: str, retry_at: float | None) -> None:
    is_same_news = (ticks.c.seq == tick.seq) & (ticks.c.outcome == tick.outcome)
    values = {"delivery": delivery, "deliver_at": retry_at, "tries": tick.tries + 1}
    db.execute(ticks.update().where(_this(tick), is_same_news).values(values))


def latest_of(db: sa.Connection, task: str, limit: int, offset: int) -> list[Tick]:
    query = sa.select(ticks).where(ticks.c.task == task).order_by(ticks.c.due.desc())
    return list(db.execute(query.limit(limit).offset(offset)))


def has_run_since(db: sa.Connection, task: SavedTask, since: float) -> bool:
    """Says whether a task's author has started any run themselves since then."""
    # A scheduled run is known by its own log, since its tick may have been deleted with another task.
    first = sa.and_(events.c.run == runs.c.id, events.c.seq == 1)
    is_scheduled = events.c.data.contains(f'"fingerprint":"{TICK_FINGERPRINT}"')
    query = sa.select(runs.c.created).join(events, first)
    query = query.where(runs.c.owner == task.author.access.owner, runs.c.created > since, ~is_scheduled)
    return db.scalar(query.limit(1)) is not None


def _this(tick: Tick) -> sa.ColumnElement[bool]:
    return sa.and_(ticks.c.task == tick.task, ticks.c.due == tick.due)


def _unchanged(task: SavedTask) -> sa.Update:
    same = saved_tasks.c.version == task.version, saved_tasks.c.next_due == task.next_due
    return saved_tasks.update().where(saved_tasks.c.id == task.id, *same)


def _record(
    db: sa.Connection, task: SavedTask, due: float, outcome: str, note: str = "", until: float | None = None
) -> None:
    row = {"task": task.id, "due": due, "until": until, "version": task.version, "claimed": time.time()}
    db.execute(ticks.insert().values(row | _outcome(task, outcome, note) | {"seq": 0}))


def _outcome(task: SavedTask, outcome: str, note: str) -> dict[str, Any]:
    schedule = task.schedule
    is_told = bool(schedule and schedule.webhook and occasion_of(outcome) in schedule.notify)
    return {
        "outcome": outcome,
        "note": note.replace("\0", ""),
        "is_open": outcome == DUE or outcome in UNENDED,
        "deliver_at": time.time() if is_told else None,
        "tries": 0,
        "delivery": "pending" if is_told else "",
    }
