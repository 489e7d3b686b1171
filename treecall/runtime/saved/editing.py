"""Checks a new saved task, or a change to one, and stores it."""

import asyncio
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from pydantic import ValidationError

from treecall.config import explain
from treecall.errors import Conflict, Forbidden, RequestError
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.saved import ticks
from treecall.runtime.saved.changes import TaskChange
from treecall.runtime.saved.definition import Argument, Definition, Schedule, Step
from treecall.runtime.saved.matching import wording_of
from treecall.runtime.saved.records import Needs, Requester, SavedTask
from treecall.runtime.saved.store_tables import saved_tasks
from treecall.runtime.task_redaction import Cleaner

if TYPE_CHECKING:
    from treecall.runtime.service import Runtime

MAX_TASKS = 1000
"""Each owner may have this many saved tasks."""


class Editor:
    def __init__(self, runtime: "Runtime", requester: Requester, today: date) -> None:
        self._runtime = runtime
        self._requester = requester
        self._access = requester.access
        self._store = runtime.store
        self._today = today

    async def put(self, old: SavedTask | None, change: TaskChange) -> str:
        """Stores a new task, or the old one with the change made, and gives its id."""
        definition, needs, notes = await self._defined(old, change)
        name = (change.name or (old.name if old else "")).lower()
        if name.startswith("saved_"):
            raise RequestError("Names that begin with `saved_` are ids; choose another.", param="name")
        now, steps_key = time.time(), self._requester.key
        if old and _work(old) == (definition.steps, definition.arguments):
            steps_key = old.steps_key
        task = SavedTask(
            id=old.id if old else f"saved_{secrets.token_hex(12)}",
            owner=self._access.file_owner,
            name=name,
            version=old.version + 1 if old else 1,
            definition=definition,
            needs=needs,
            notes=notes,
            shared_with=_first_given(change.shared_with, old.shared_with if old else ()),
            author=replace(self._requester, access=replace(self._access, passed=())),
            steps_key=steps_key,
            created=old.created if old else now,
            updated=now,
        )
        if "schedule" in change.model_fields_set:
            task = task.model_copy(update={"schedule": change.schedule})
        elif old and old.schedule:
            task = _with_schedule_of(old, task)
        if task.schedule:
            task = task.model_copy(update={"schedule": self._checked(task.schedule, task)})
        since = old.approved_since if old and _approved(old) == _approved(task) else task.version
        task = task.model_copy(update={"approved_since": since})
        try:
            await self._store.transact(lambda db: self._write(db, old, task))
        except Conflict as error:
            if error.code:
                raise
            message = f"You have a saved task named {name!r} already. Change that, or choose another name."
            raise Conflict(message, param="name", code="name_taken") from None
        return task.id

    async def _defined(
        self, old: SavedTask | None, change: TaskChange
    ) -> tuple[Definition, Needs, tuple[str, ...]]:
        # The SQL parser is slow to import.
        from treecall.runtime.saved.inspection import Inspector
        from treecall.runtime.saved.recording import recorded

        catalog, values, notes = (
            self._runtime.catalog,
            dict(old.definition) if old else {},
            old.notes if old else (),
        )
        if change.run:
            run = await self._runtime.to_continue(change.run, self._access, "run")
            if run.task.access.holder not in ("", self._access.holder):
                raise Forbidden("Only the person who started a run can save it.", param="run")
            recording = await recorded(run, self._store, Inspector(catalog, self._access), change.dates)
            values |= {key: value for key, value in recording.definition if key != "description"}
            notes = recording.notes
        elif change.sql or change.steps:
            steps = change.steps or (Step(sql=change.sql),)
            if steps != values.get("steps"):
                kept = {name: one for name, one in values.get("arguments", {}).items() if _uses(steps, name)}
                values, notes = values | {"steps": steps, "arguments": kept, "match": False}, ()
        before, question = values.get("arguments", {}), values.get("question")
        if change.arguments is not None:
            values["arguments"] = ({} if change.steps else before) | change.arguments
        if values.get("arguments", {}) != before or change.question not in (None, question):
            values["match"] = False
        given = {key: getattr(change, key) for key in ("description", "question", "match")}
        values |= {key: value for key, value in given.items() if value is not None}
        try:
            definition = Definition.model_validate(self._clean(Definition(**values).model_dump()))
        except ValidationError as error:
            raise RequestError(explain(error)) from None
        if old and definition == old.definition:  # A task that no longer fits its API can still be paused.
            return definition, old.needs, notes
        if definition.match:
            _check_question(definition, before)
        if not self._runtime.config.programs and any(step.program for step in definition.steps):
            raise RequestError(
                "That takes a program, and the config says `programs: false`. Save a statement."
            )
        definition, needs = await asyncio.to_thread(Inspector(catalog, self._access).checked, definition)
        if definition.match and (needs.writes or not definition.question.strip()):
            if change.match:
                message = "Only a task that has a `question` and cannot write may answer new tasks."
                raise RequestError(message, param="match")
            definition = definition.model_copy(update={"match": False})
        return definition, needs, notes

    def _checked(self, schedule: Schedule, task: SavedTask) -> Schedule:
        from treecall.runtime.saved.binding import values_for  # The SQL parser is slow to import.

        config, personal = self._runtime.config, self._runtime.catalog.personal
        arguments = self._clean(schedule.arguments)
        values_for(task.definition, arguments, self._today)
        for source in task.needs.sources:
            if source in personal and personal[source].passed_headers:
                message = f"{source} takes credentials from each request's headers, which a schedule lacks."
                raise RequestError(f"{message} Give that source `sign_in`.", param="schedule")
        if self._access.holder:
            message = "Only passed credentials say who you are, so a new token would lose you the schedule."
            fix = "Save the task without those headers, or as a named person."
            raise RequestError(f"{message} {fix}", param="schedule")
        if schedule.approved_rows and not (self._requester.may_approve and self._access.write):
            raise Forbidden("You may not approve writes, so not in advance either.", param="schedule")
        if schedule.webhook and not config.saved.webhook_for(schedule.webhook, self._requester.key):
            message = f"You have no webhook {schedule.webhook!r}. The operator adds them in `saved.webhooks`."
            raise RequestError(message, param="schedule.webhook")
        zone = schedule.time_zone or (config.time_zone.key if config.time_zone else "UTC")
        return schedule.model_copy(update={"arguments": arguments, "time_zone": zone})

    def _write(self, db: sa.Connection, old: SavedTask | None, task: SavedTask) -> None:
        row: dict[str, Any] = {
            "owner": task.owner,
            "name": task.name,
            "version": task.version,
            "is_shared": bool(task.shared_with),
            "wording": wording_of(task.definition.question) if task.definition.match else None,
            "data": task.model_dump_json(),
        }
        others = sa.select(sa.func.count()).where(
            saved_tasks.c.owner.in_(self._access.file_owners), saved_tasks.c.id != task.id
        )
        if db.execute(others.where(saved_tasks.c.name == task.name)).scalar_one():
            raise Conflict("The name is taken.")
        if old is None or _timing(old) != _timing(task):  # Otherwise a tick that is just due stays so.
            row["next_due"] = None
            if task.schedule and _timing(task):
                most = self._runtime.config.saved.max_schedules
                if db.execute(others.where(saved_tasks.c.next_due.is_not(None))).scalar_one() >= most:
                    raise RequestError(f"You may have {most:,} schedules; pause one first.", param="schedule")
                row["next_due"] = ticks.next_due(task.schedule, ticks.now())
        if old is None:
            if db.execute(others).scalar_one() >= MAX_TASKS:
                raise RequestError(f"You may have {MAX_TASKS:,} saved tasks; delete one first.")
            db.execute(saved_tasks.insert().values(row | {"id": task.id}))
        elif not db.execute(
            saved_tasks.update().filter_by(id=old.id, version=old.version).values(row)
        ).rowcount:
            raise Conflict("Someone has just changed this saved task; fetch it again.", code="stale_change")

    def _clean(self, values: Mapping[str, Any]) -> dict[str, Any]:
        cleaned: dict[str, Any] = Cleaner(self._runtime.catalog, self._access).texts_in(values)
        return cleaned


def _with_schedule_of(old: SavedTask, task: SavedTask) -> SavedTask:
    """Gives a changed task its old schedule.

    An approval in advance stays only with the same author, steps and arguments, since it was for those.
    """
    assert old.schedule is not None
    schedule = old.schedule
    is_same = _work(old) == _work(task) and old.author.key == task.author.key
    if schedule.approved_rows and not (is_same and task.author.may_approve):
        schedule = schedule.model_copy(update={"approved_rows": 0})
    return task.model_copy(update={"schedule": schedule, "stopped": old.stopped})


def _check_question(definition: Definition, before: Mapping[str, Argument]) -> None:
    """Refuses a question that still names a default which has been replaced."""
    said = Said(definition.question)
    for name, argument in definition.arguments.items():
        old = before.get(name, argument).default
        if old is not None and said.has(str(old)) and not said.has(str(argument.default)):
            message = f"The question names the old default of `{name}`. Change it too, or turn `match` off."
            raise RequestError(message, param="match")


def _work(task: SavedTask) -> object:
    """Gives all that decides what a task does."""
    return task.definition.steps, task.definition.arguments


def _approved(task: SavedTask) -> object:
    """Gives all that an approval in advance is about."""
    return task.schedule and (task.schedule.approved_rows, task.schedule.arguments, _work(task))


def _timing(task: SavedTask) -> tuple[str, str | None] | None:
    schedule = task.running_schedule
    return (schedule.cron, schedule.time_zone) if schedule else None


def _uses(steps: Sequence[Step], name: str) -> bool:
    return any(re.search(rf""":{name}\b|\[['"]{name}['"]\]""", step.text) for step in steps)


def _first_given(names: Sequence[str] | None, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    return otherwise if names is None else tuple(dict.fromkeys(names))
