"""Starts the runs of schedules that are due, and sees each tick to its end. Every replica does this."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from treecall.config import Config
from treecall.config.service import ApiKey
from treecall.errors import Busy, Conflict, NotFound, RequestError, StoreError
from treecall.runtime.access import Access
from treecall.runtime.log.audit_entries import TICK_FINGERPRINT
from treecall.runtime.log.events import ApprovalDecided
from treecall.runtime.log.report import Run
from treecall.runtime.log.usage import LIMIT_REACHED
from treecall.runtime.saved import ticks
from treecall.runtime.saved.library import Library
from treecall.runtime.saved.records import Requester, SavedTask
from treecall.runtime.saved.ticks import Tick
from treecall.runtime.service import Idempotency, Runtime

logger = logging.getLogger(__name__)

_DAY = 86_400
_IN_ADVANCE = "Approved in advance, for the schedule."


class NoAccess(Exception):
    """A schedule's author may no longer do what it does. The message says why."""


class Scheduler:
    def __init__(self, runtime: Runtime, identities: Callable[[], Config]) -> None:
        """Sets up the scheduler. `identities` gives the configuration whose keys are in force."""
        self._runtime = runtime
        self._store = runtime.store
        self._identities = identities
        self._late_seconds = runtime.config.saved.catch_up_hours * 3600

    async def round(self) -> None:
        for tick in await self._store.transact(ticks.with_news):
            await _alone(self._follow(tick))
        for tick in await self._store.transact(ticks.abandoned):
            await _alone(self._start(tick))
        seen: set[str] = set()
        while not self._runtime.draining:
            due = await self._store.transact(partial(ticks.due_tasks, moment=ticks.now()))
            if not (new := [task for task in due if task.id not in seen]):
                return
            seen.update(task.id for task in new)
            await asyncio.gather(*(_alone(self._claim(task)) for task in new))

    async def _claim(self, task: SavedTask) -> None:
        try:
            await self._author_now(task)
        except NoAccess as reason:
            if await self._store.transact(partial(ticks.stop, task=task, reason=str(reason))):
                logger.warning("The schedule of %s has stopped: %s", task.id, reason)
            return
        claim = partial(ticks.claim, task=task, moment=ticks.now(), late_seconds=self._late_seconds)
        if tick := await self._store.transact(claim):
            await self._start(tick)

    async def _start(self, tick: Tick) -> None:
        """Starts a tick's run.

        The tick decides the run's id, so the store refuses a second, whoever tries.
        """
        task = SavedTask.of(tick)
        once = Idempotency(f"{task.id} {tick.due}", TICK_FINGERPRINT)
        if (schedule := task.running_schedule) is None:
            await self._note(tick, "skipped", "The schedule was paused, stopped or taken away.")
            return
        try:
            library = Library(self._runtime, await self._author_now(task))
            run = await library.start(task, schedule.arguments, due=tick.due, once=once, background=True)
        except Busy as error:  # A full service is tried again until it is too late.
            if error.code == LIMIT_REACHED:
                await self._note(tick, "failed", str(error))
            elif ticks.now() > tick.due + self._late_seconds:
                await self._note(tick, "missed", str(error))
        except (RequestError, NoAccess) as error:
            await self._note(tick, "failed", str(error))
        else:
            await self._store.transact(partial(ticks.note_start, tick=tick, run=run))

    async def _follow(self, tick: Tick) -> None:
        try:
            run = await self._runtime.get(tick.run)
        except NotFound:
            await self._note(tick, "deleted")
            return
        if run.status == "running":
            return
        if run.pending and (author := await self._approver(tick, run)):
            with suppress(Conflict, Busy):  # Another process, or a person, was quicker.
                writes = [one.id for one in run.pending.batch]
                await self._runtime.decide(run.id, *writes, approve=True, reason=_IN_ADVANCE, access=author)
            return
        await self._note(tick, run.status, seq=run.entries[-1].seq)

    async def _approver(self, tick: Tick, run: Run) -> Access | None:
        """Gives the author, if what they approved in advance covers all the writes that wait."""
        task = SavedTask.of(tick)
        assert run.pending is not None
        batch, schedule = run.pending.batch, task.running_schedule
        if schedule is None or tick.version < task.approved_since or any(one.warning for one in batch):
            return None
        decisions = [one.event for one in run.entries if isinstance(one.event, ApprovalDecided)]
        if any(one.reason != _IN_ADVANCE or one.left_out or not one.approved for one in decisions):
            return None  # A person has taken the run over.
        # A write that was approved and has not been sent yet is not among the effects.
        earlier = max(len(run.effects), sum(1 + len(one.others) for one in decisions))
        if earlier + len(batch) > schedule.approved_rows:
            return None
        try:
            author = await self._author_now(task)
        except NoAccess:
            return None
        tools = (self._runtime.catalog.tools.get(one.tool) for one in batch)
        may_write = all(tool and author.access.allows(tool) for tool in tools)
        return author.access if author.may_approve and may_write else None

    async def _author_now(self, task: SavedTask) -> Requester:
        """Gives the task's author with the rights that they have today. Raises `NoAccess`."""
        author, config = task.author, self._identities()
        if author.key is None:
            if config.knows_its_callers and not author.is_local:
                raise NoAccess("It was set without a key, and the service now needs one.")
            return author
        known = (one for one in (*config.api_keys, config.oidc) if one and one.name == author.key)
        if (rights := next(known, None)) is None:
            raise NoAccess(f"The key or provider `{author.key}` is no longer in the config.")
        access, is_person = author.access, author.access.person is not None
        names_people = not isinstance(rights, ApiKey) or rights.user_header is not None
        if Access.of(rights).owner != (access.owner or "").partition("/")[0] or names_people != is_person:
            raise NoAccess(f"`{author.key}` now stands for somebody else.")
        access = access.with_rights(rights)
        for source in task.needs.sources:
            if not access.reaches(source):
                raise NoAccess(f"Its owner may no longer use {source}.")
        if task.author.access.write and task.needs.writes and not access.write:
            raise NoAccess("Its owner may no longer write.")
        days = self._runtime.config.saved.absence_days
        since = time.time() - days * _DAY
        is_recent = not is_person or task.updated > since
        if not is_recent and not await self._store.transact(
            partial(ticks.has_run_since, task=task, since=since)
        ):
            raise NoAccess(f"Its owner has not used the service for {days:g} days.")
        return replace(author, access=access, may_approve=rights.approve)

    async def _note(self, tick: Tick, outcome: str, note: str = "", seq: int = 0) -> None:
        await self._store.transact(lambda db: ticks.note_outcome(db, tick, outcome, note, seq))


async def _alone(work: Awaitable[None]) -> None:
    """Does one schedule's work and logs its failure, which must not hold up the others."""
    try:
        await work
    except StoreError:
        raise
    except Exception:
        logger.exception("A schedule's tick failed")
