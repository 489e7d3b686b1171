"""Runs get what a list of conversations shows and searches: a title, a person, an origin and an answer."""

import json
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic import op

from treecall.runtime.log.database import SEARCHED_IN_ANSWER, searchable, title_of

revision = "0010"
down_revision = "0009"

_AT_ONCE = 200
_COLUMNS = ("title", "name", "searched_name", "person", "via", "answer")

_runs = sa.table("runs", *map(sa.column, ("id", "input", *_COLUMNS)))
_events = sa.table("events", *map(sa.column, ("run", "seq", "data")))


def upgrade() -> None:
    for name in _COLUMNS:
        op.add_column("runs", sa.Column(name, sa.Text))
    db, after = op.get_bind(), ""
    update = _runs.update().where(_runs.c.id == sa.bindparam("run"))
    in_order = sa.select(_runs.c.id, _runs.c.input).order_by(_runs.c.id).limit(_AT_ONCE)
    is_start_or_end = (_events.c.seq == 1) | _events.c.data.contains('"run_finished"')
    while some := db.execute(in_order.where(_runs.c.id > after)).all():
        rows = {
            one.id: {"run": one.id, "title": title_of(one.input or ""), "person": None}
            | {"via": "task", "answer": None}
            for one in some
        }
        for event in db.execute(sa.select(_events).where(_events.c.run.in_(rows), is_start_or_end)):
            # One damaged run must not keep the store shut.
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                rows[event.run] |= _columns_from(json.loads(event.data))
        db.execute(update, list(rows.values()))
        after = some[-1].id


def _columns_from(event: dict[str, Any]) -> dict[str, str | None]:
    if event["type"] == "run_finished":
        return {"answer": searchable(event.get("answer") or "", SEARCHED_IN_ANSWER)}
    task = event["task"]
    access = task.get("access") or {}
    key = access.get("key") or access.get("guest_key") or (access.get("owner") or "").partition("/")[0]
    columns = {"person": title_of(access.get("person") or key) or None, "via": _via(task)}
    # A follow-up's messages are stored apart, so its title stays the text that is searched.
    said = task.get("said") or [one["content"] for one in task["conversation"] if one["role"] == "user"]
    if said and not task.get("first_run"):
        columns["title"] = title_of(said[-1])
    return columns


def _via(task: dict[str, Any]) -> str:
    if task.get("undoes"):
        return "undo"
    if task.get("saved"):
        return "schedule" if task.get("fingerprint") == "tick" else "saved_task"
    return "statement" if task.get("sql") else "task"
