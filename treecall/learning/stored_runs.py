"""The stored runs that there is something to learn from."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from treecall.config import Config
from treecall.errors import ConfigError
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import SQLITE_FILE, Store

MAX_RUNS = 100_000


async def stored_runs(config: Config) -> AsyncIterator[Run]:
    """Gives the completed runs that a model made, newest first."""
    file = config.data_dir / SQLITE_FILE
    if config.store.url is None and not file.exists():  # Opening the store would create it.
        raise ConfigError(f"there are no stored runs at {file}; check data_dir")
    async with aclosing(await Store.of(config)) as store:
        for run in (await store.page(status="completed", limit=MAX_RUNS))[0]:
            if (found := Run.of(run, await store.read(run))).task.sql is None:
                yield found
