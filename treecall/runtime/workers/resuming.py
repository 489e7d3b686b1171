"""Picks up runs that have lost their process, and sets aside one that keeps bringing its process down."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from treecall.errors import Conflict, NotFound, StoreError
from treecall.runtime.log.events import Entry, RunFinished, RunResumed, status_after
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.store import Store
from treecall.runtime.workers.ownership import Ownership

logger = logging.getLogger(__name__)

_MOST_CRASHES_IN_PLACE = 4
_MOST_CRASHES = 8
_MOST_RESUMES_IN_PLACE = 100
"""This limit is for crashes that cannot be traced, as when each restart gets a new `data_dir`."""
_SECONDS_BETWEEN_SUSPECTS = 2


class Resumer:
    def __init__(self, store: Store, owned: Ownership, advance: Callable[[Journal], Awaitable[None]]) -> None:
        self._store = store
        self._owned = owned
        self._advance = advance
        self._suspects: dict[str, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    async def resume(self, run: str) -> None:
        """Takes over a run that has lost its process. Raises `Conflict` if another process is quicker."""
        if run in self._suspects:
            return
        journal = Journal(run, self._store, await self._store.read(run))
        if run in self._owned or status_after(journal.entries[-1].event) != "running":
            return
        crashes = _crashes_before(journal.entries) + 1 if self._owned.crashes.was_at_work(run) else 0
        if why := _why_set_aside(journal.entries, crashes):
            logger.error("Run %s is set aside: %s", run, why)
            journal.record(RunFinished("failed", "error", error=f"{why}; see the server's log"))
            await journal.stored()
        elif crashes:
            self._suspects[run] = asyncio.create_task(self._try_again(journal, crashes))
        else:
            await self._owned.take_over(journal, RunResumed(), self._advance)

    async def stop(self) -> None:
        for waiting in self._suspects.values():
            waiting.cancel()
        await asyncio.gather(*self._suspects.values(), return_exceptions=True)

    async def _try_again(self, journal: Journal, crashes: int) -> None:
        """Resumes a run that may have caused a crash.

        Such suspects go last and singly, so that other runs get on, and start-up's work is not taken for
        theirs.
        """
        try:
            async with self._turn:
                await asyncio.sleep(_SECONDS_BETWEEN_SUSPECTS)
                with suppress(Conflict, NotFound, StoreError):  # If it still runs, it will come up again.
                    await self._owned.take_over(journal, RunResumed(crashes), self._advance)
        finally:
            del self._suspects[journal.run]


def _crashes_before(entries: Sequence[Entry]) -> int:
    return next((e.event.crashes for e in reversed(entries) if isinstance(e.event, RunResumed)), 0)


def _why_set_aside(entries: Sequence[Entry], crashes: int) -> str | None:
    """Says why to give a run up, if it keeps crashing or gets no further.

    A kill can hit any run by chance, but hardly the same one each time, and at the same step.
    """
    in_place = len(list(takewhile(lambda entry: isinstance(entry.event, RunResumed), reversed(entries))))
    if crashes >= _MOST_CRASHES or min(crashes, in_place + 1) >= _MOST_CRASHES_IN_PLACE:
        return f"its process died {crashes} times in a row while working on it"
    if in_place >= _MOST_RESUMES_IN_PLACE:
        return f"it was picked up {in_place} times and got no further"
    return None
