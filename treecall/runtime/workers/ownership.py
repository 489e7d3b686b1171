"""Holds the runs whose logs this process owns, from taking one over until letting it go."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

from treecall.errors import Conflict
from treecall.runtime.log.events import Event, RunFinished, RunResumed, outlives_its_client
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.store import Store
from treecall.runtime.workers.crashes import CrashNotes

logger = logging.getLogger(__name__)

CURRENT_RUN: ContextVar[str | None] = ContextVar("run", default=None)
"""Log messages name this run."""

Watcher = Callable[[Journal, int], None]
"""A watcher is shown a log as it is let go, and the index of the entry by which it was taken over."""


@dataclass(slots=True)
class Owned:
    journal: Journal
    work: asyncio.Task[None]
    released: asyncio.Task[None]
    clients: int = 1
    """So many requests wait for the run. They are several if they share an Idempotency-Key."""


class Ownership:
    def __init__(self, store: Store, crashes: CrashNotes, watchers: Sequence[Watcher] = ()) -> None:
        self.crashes = crashes
        self.watchers = list(watchers)
        self._store = store
        self._owned: dict[str, Owned] = {}
        self._claiming: list[str] = []
        self._stopping = False

    def __len__(self) -> int:
        return len(self._owned) + len(self._claiming)

    def __contains__(self, run: str) -> bool:
        return run in self._owned or run in self._claiming

    def __iter__(self) -> Iterator[Owned]:
        return iter(list(self._owned.values()))

    def get(self, run: str) -> Owned | None:
        return self._owned.get(run)

    def take_over(
        self, journal: Journal, event: Event, advance: Callable[[Journal], Awaitable[None]]
    ) -> Awaitable[Owned]:
        """Stores the event that makes this process a log's owner, and runs it.

        A lost race is a `Conflict`.
        """

        async def take_over() -> Owned:
            try:
                journal.record(event)
                await journal.stored()
            finally:
                self._claiming.remove(journal.run)
            if isinstance(event, RunResumed) and event.crashes:
                self.crashes.forget(journal.run)
            CURRENT_RUN.set(journal.run)
            self.crashes.note_work_of(journal.run)
            own = Journal(journal.run, self._store, journal.entries)
            work = asyncio.ensure_future(advance(own))
            released = asyncio.create_task(self._see_out(own, work, len(journal.entries) - 1))
            owned = self._owned[journal.run] = Owned(own, work, released)
            if self._stopping:
                work.cancel()
            return owned

        self._claiming.append(journal.run)
        # Shielded, so that no run is left stored and with nobody to run it.
        return asyncio.shield(take_over())

    async def stop(self) -> None:
        """Stops every run here. Those that outlive their client stay `running`, for another process."""
        self._stopping = True
        for owned in self:
            owned.work.cancel()
        await asyncio.gather(*(owned.released for owned in self))

    async def _see_out(self, journal: Journal, work: asyncio.Task[None], start: int) -> None:
        try:
            await asyncio.wait([work])
            if not work.cancelled():
                work.result()
            elif not (self._stopping and outlives_its_client(journal.entries)):
                journal.record(RunFinished("cancelled"))
            await journal.stored()
            for watcher in self.watchers:
                watcher(journal, start)
        except Conflict:
            logger.info("Run %s was cancelled or taken over by another process", journal.run)
        except Exception as error:
            logger.error("Run %s could not be stored: %s", journal.run, error)
        finally:
            if (owned := self._owned.get(journal.run)) and owned.journal is journal:
                del self._owned[journal.run]
            journal.close()
