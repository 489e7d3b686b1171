"""Lets callers save, find, change, share, run, export and delete saved tasks."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any, Unpack
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from treecall.errors import Conflict, Forbidden, NotFound, RequestError
from treecall.models.engines.engine import Message
from treecall.runtime.log.events import SavedCall
from treecall.runtime.log.report import Run
from treecall.runtime.saved import records, ticks, views
from treecall.runtime.saved.changes import TaskChange, as_change
from treecall.runtime.saved.editing import Editor
from treecall.runtime.saved.records import Requester, SavedTask
from treecall.runtime.saved.store_tables import saved_tasks
from treecall.runtime.saved.views import Saved, TickReport
from treecall.runtime.task_redaction import Cleaner

if TYPE_CHECKING:
    from treecall.runtime.follow_ups import Earlier
    from treecall.runtime.service import Idempotency, Runtime
    from treecall.runtime.tasks import Options


class Library:
    """A library has the saved tasks of one requester. Another's private task is as good as missing."""

    def __init__(self, runtime: "Runtime", requester: Requester) -> None:
        self.runtime = runtime
        self.access = requester.access
        self._requester = requester
        self._store = runtime.store

    async def find(self, name: str) -> SavedTask:
        found = await self._store.transact(lambda db: records.named(db, self.access, name))
        if not found:
            raise NotFound(f"There is no saved task {name[:80]!r}.", code="saved_task_not_found")
        if found[1:]:
            ids = ", ".join(one.id for one in found[:10])
            message = f"Several shared tasks are named {name!r}. Use the id of the one that you mean: {ids}."
            raise Conflict(message, code="ambiguous_name")
        return found[0]

    async def get(self, name: str) -> Saved:
        task = await self.find(name)
        return await self._store.transact(lambda db: Saved.of(db, task, self.access))

    async def page(self, limit: int | None = None, offset: int = 0) -> tuple[list[Saved], int]:
        def read(db: sa.Connection) -> tuple[list[Saved], int]:
            tasks = records.visible(db, self.access)
            return [Saved.of(db, one, self.access) for one in tasks[offset:][:limit]], len(tasks)

        return await self._store.transact(read)

    async def save(self, change: TaskChange) -> Saved:
        if change.name is None or not (change.run or change.sql or change.steps):
            raise RequestError("Give a `name`, and either the id of a `run` or a statement as `sql`.")
        return await self._put(None, change)

    async def change(self, name: str, change: TaskChange) -> Saved:
        return await self._put(await self.own(name), change)

    async def load(self, text: str, name: str | None = None) -> Saved:
        """Saves what a file has, in place of the caller's task of that name if there is one."""
        file = await asyncio.to_thread(views.read_file, text)
        if not (name := name or file.name):
            raise RequestError("The file has no `name`; add one.", param="name")
        found = await self._store.transact(lambda db: records.named(db, self.access, name))
        old = next((one for one in found if one.is_own(self.access)), None)
        values = dict(file) | {"name": old.name if old else name}
        if old and old.schedule and file.schedule == old.schedule.model_copy(update={"approved_rows": 0}):
            del values["schedule"]  # Importing the same file again changes nothing.
        return await self._put(old, as_change(values))

    async def export(self, name: str) -> str:
        return views.exported(await self.find(name), self.access)

    async def delete(self, name: str) -> str:
        """Deletes a task with its schedule and the record of its ticks, and gives its id. Its runs stay."""
        self._check_may_edit()
        task = await self.own(name)
        await self._store.transact(lambda db: db.execute(saved_tasks.delete().filter_by(id=task.id)))
        return task.id

    async def runs(self, name: str, limit: int) -> list[Run]:
        task = await self.find(name)
        rows = await self._store.transact(lambda db: records.runs_of(db, task.id, self.access, limit))
        found = []
        for row in rows:
            with suppress(NotFound):  # It has just been deleted.
                found.append(await self.runtime.get(row.id, self.access))
        return found

    async def ticks(self, name: str, limit: int, offset: int = 0) -> list[TickReport]:
        task = await self.own(name)
        rows = await self._store.transact(lambda db: ticks.latest_of(db, task.id, limit, offset))
        return [TickReport.of(row, task) for row in rows]

    async def start(
        self,
        task: SavedTask,
        arguments: Mapping[str, Any],
        *,
        due: float | None = None,
        conversation: Sequence[Message] = (),
        once: "Idempotency | None" = None,
        earlier: "Earlier | None" = None,
        **options: "Unpack[Options]",
    ) -> str:
        """Starts a run with the requester's rights, and gives its id. `due` is the time of its tick."""
        from treecall.runtime.saved import binding  # The SQL parser is slow to import.

        today = self.today() if due is None else _day_of_tick(task, due)
        values = binding.values_for(
            task.definition, Cleaner(self.runtime.catalog, self.access).texts_in(arguments), today
        )
        calls = await asyncio.to_thread(binding.calls_for, task.definition, values)
        # Whoever wrote the steps can change them, so nobody else's policy lets their writes through.
        is_trusted = due is None and task.is_own(self.access) and task.steps_key == self._requester.key
        options["saved"] = SavedCall(task.id, task.name, calls, task.needs.tools, values, not is_trusted)
        options["access"] = self.access
        given = "".join(f" {name}={json.dumps(one, ensure_ascii=False)}" for name, one in values.items())
        messages = conversation or [Message("user", f"run {task.name}{given}")]
        return await self.runtime.start(messages, once=once, earlier=earlier, **options)

    async def own(self, name: str) -> SavedTask:
        if not (task := await self.find(name)).is_own(self.access):
            message = "Only its owner can do that. For a copy of your own, export it and import the file."
            raise Forbidden(message, code="not_the_owner")
        return task

    def today(self) -> date:
        return datetime.now(UTC).astimezone(self.runtime.config.time_zone).date()

    def _check_may_edit(self) -> None:
        """Refuses a key with `runs_of`: its tasks would count as the owner's, who may have more rights."""
        if self.access.is_guest:
            message = "A key with `runs_of` cannot save, change or delete tasks. Use the key that it names."
            raise Forbidden(message, code="not_the_owner")

    async def _put(self, old: SavedTask | None, change: TaskChange) -> Saved:
        self._check_may_edit()
        return await self.get(await Editor(self.runtime, self._requester, self.today()).put(old, change))


def _day_of_tick(task: SavedTask, due: float) -> date:
    return datetime.fromtimestamp(due, ZoneInfo((task.schedule and task.schedule.time_zone) or "UTC")).date()
