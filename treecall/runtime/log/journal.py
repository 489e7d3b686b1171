"""Holds a run's log for its owner: appends events, stores them behind, folds them and feeds followers."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

from treecall.errors import StoreError
from treecall.runtime.log.audit_entries import RunAudit
from treecall.runtime.log.effects import effects_of
from treecall.runtime.log.events import Entry, Event, RunStarted, Task, WriteSending, lookup_key
from treecall.runtime.log.file_rows import FileUse
from treecall.runtime.log.fold import RunState
from treecall.runtime.log.store import Accounting, Enqueue, Kept, Store
from treecall.runtime.log.unrecorded import UnrecordedWrites

E = TypeVar("E", bound=Event)

_TIME_KEPT_TO_ANSWER = 0.1


class Paused(BaseException):
    """Unwinds the planner, which cannot catch it by accident, to wait for a person or the client."""


class Journal:
    def __init__(self, run: str, store: Store, entries: Sequence[Entry] = ()) -> None:
        self.run = run
        self.entries = list(entries)
        self.store = store
        self._stored = len(entries)
        self.state = RunState.of(entry.event for entry in entries)
        self._by_key: dict[tuple[type, Hashable], Event] = {
            (type(e.event), lookup_key(e.event)): e.event for e in entries
        }
        # The clock goes on from the last event, so waiting for approval spends none of the budget.
        self._started = time.monotonic() - (entries[-1].elapsed if entries else 0)
        self.requests_left = self.task.budget.tool_calls - self.state.requests if entries else 0
        """This count falls as each request sets out, which is before the log has that request."""
        self._storing: asyncio.Task[None] | None = None
        self._failure: Exception | None = None
        self._changed = asyncio.Event()
        self._closed = False
        self._unstored_replies: list[Kept] = []
        self._unstored_files: list[FileUse] = []
        self._audit: RunAudit | None = None
        self._draft = ""
        self.enqueue: Enqueue | None = None
        """This is set when what is recorded hands the run to the job engine."""
        self.passed: str | None = None
        """These are the caller's credentials, encrypted, to be stored with the first event."""

    @property
    def task(self) -> Task:
        return cast(RunStarted, self.entries[0].event).task

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        """Gives the seconds left for the search. The rest of the budget is kept back, to answer with."""
        return self.task.budget.seconds * (1 - _TIME_KEPT_TO_ANSWER) - self.elapsed

    def local_time(self, at: float) -> datetime:
        zone = self.task.time_zone
        return datetime.fromtimestamp(at, UTC).astimezone(ZoneInfo(zone) if zone else None)

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        elapsed = self.elapsed
        try:
            yield
        finally:
            self._started = time.monotonic() - elapsed

    def recall(self, kind: type[E], key: Hashable = None) -> E | None:
        """Gives the latest event of a kind with this `lookup_key`."""
        return cast(E | None, self._by_key.get((kind, key)))

    def record(self, event: E) -> E:
        """Appends an event. It is stored in the background; `stored` waits for that."""
        if self._failure is not None:
            raise self._failure
        self.entries.append(Entry(len(self.entries) + 1, time.time(), self.elapsed, event))
        self._by_key[type(event), lookup_key(event)] = event
        self.state.apply(event)
        if self._storing is None or self._storing.done():
            self._storing = asyncio.create_task(self._store_new())
        return event

    def keep(self, kept: Kept) -> None:
        """Has a whole reply stored with the next event, after which it is not held in memory."""
        self._unstored_replies.append(kept)

    def keep_file(self, use: FileUse) -> None:
        """Has a file stored with the next event."""
        self._unstored_files.append(use)

    async def kept(self, handle: str) -> Kept | None:
        await self.stored()
        return await self.store.kept(self.run, handle)

    async def stored(self) -> None:
        if self._storing is not None:
            await asyncio.shield(self._storing)
        if self._failure is not None:
            raise self._failure

    def draft(self, answer: str) -> None:
        """Shows the answer so far to those who follow the run. The draft is not stored."""
        if answer != self._draft:
            self._draft = answer
            self._wake_followers()

    async def follow(self, after: int = 0) -> AsyncIterator[Entry | str]:
        """Yields entries as they are stored, and drafts, until the owner lets go.

        No reader sees an entry that a crash could undo.
        """
        told = ""
        while True:
            if after < self._stored:
                yield self.entries[after]
                after += 1
            elif self._closed:
                return
            elif told != self._draft and after >= len(self.entries):
                yield (told := self._draft)
            else:
                await self._changed.wait()

    def close(self) -> None:
        self._closed = True
        self._wake_followers()

    async def _store_new(self) -> None:
        try:
            while batch := self.entries[self._stored :]:
                kept, self._unstored_replies = self._unstored_replies, []
                files, self._unstored_files = self._unstored_files, []
                self._audit = self._audit or RunAudit(self.run, self.entries[: self._stored])
                accounting = Accounting(self.task, self._audit.news(batch))
                await self.store.append(self.run, batch, kept, self.enqueue, self.passed, files, accounting)
                self._stored += len(batch)
                self._wake_followers()
        except StoreError as error:
            # A write leaves only once its `WriteSending` is stored.
            real = (
                e.event for e in self.entries if e.seq <= self._stored or type(e.event) is not WriteSending
            )
            sent = [one for one in effects_of(real) if one.effect in ("succeeded", "unknown")]
            self._failure = UnrecordedWrites(error, self.run, sent) if sent else error
        except Exception as error:
            self._failure = error

    def _wake_followers(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
