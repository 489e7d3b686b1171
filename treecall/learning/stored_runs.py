"""Reads the stored runs that there is something to learn from."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from treecall.config import Config
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Store

MAX_RUNS = 100_000


async def stored_runs(config: Config) -> AsyncIterator[Run]:
    """Gives the completed runs that a model made, newest first."""
    async with aclosing(await Store.existing(config)) as store:
        for run in (await store.page(status="completed", limit=MAX_RUNS))[0]:
            found = Run.of(run, await store.read(run))
            if found.task.sql is None and found.saved is None:
                yield found
