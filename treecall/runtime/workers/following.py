"""Follows a run's log, whether this process writes it, or another does, or it changes hands."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from treecall.errors import Conflict, StoreError
from treecall.runtime.log.events import Entry, status_after
from treecall.runtime.log.store import Store
from treecall.runtime.log.unrecorded import UnrecordedWrites
from treecall.runtime.workers.ownership import Ownership

POLL_SECONDS = 0.25


async def follow(
    run: str, after: int, here: Ownership, store: Store, draining: Callable[[], bool]
) -> AsyncIterator[Entry | str]:
    """Gives a run's updates until it ends or pauses, or this process shuts down without having it."""
    seen = 0
    while True:
        if owned := here.get(run):
            async for update in owned.journal.follow(after):
                after = update.seq if isinstance(update, Entry) else after
                yield update
            with suppress(Conflict):
                await owned.journal.stored()
                if status_after(owned.journal.entries[-1].event) != "running":
                    return
        try:
            entries = await store.read(run, seen)
        except StoreError as error:
            raise UnrecordedWrites(error, run) from error
        for entry in entries:
            if (seen := entry.seq) > after:
                after = seen
                yield entry
        if entries and status_after(entries[-1].event) != "running":
            return
        if run not in here and draining():
            return
        await asyncio.sleep(POLL_SECONDS)
