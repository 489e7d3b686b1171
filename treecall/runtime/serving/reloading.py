"""Loads the sources, and loads them again while the service runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from treecall.config import Config
from treecall.errors import TreecallError
from treecall.retriever import Retriever
from treecall.runtime.service import Runtime
from treecall.tools import Catalog
from treecall.tools.catalog import Wrap
from treecall.tools.sources.functions import Functions

logger = logging.getLogger(__name__)


async def load_tools(
    config: Config, wrap: Wrap | None = None, functions: Functions | None = None
) -> tuple[Catalog, Retriever]:
    catalog = await Catalog.load(
        config.sources,
        config.data_dir / "catalog",
        secrets=[config.model, config.retrieval],
        wrap=wrap,
        functions=functions,
    )
    return catalog, Retriever(list(catalog.tools.values()), config.retrieval, config.data_dir / "index")


async def reporting(work: Awaitable[object]) -> None:
    """For work that nobody waits for, and whose failure the service outlives."""
    try:
        await work
    except TreecallError as error:
        logger.error("%s", error)


class Reloader:
    def __init__(self, runtime: Runtime, reread: Callable[[], Config]) -> None:
        self._runtime = runtime
        self._reread = reread
        self._one_at_a_time = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    async def reload(self) -> Catalog:
        """Only the sources are taken from the new configuration. If any fails, the old ones all stay."""
        async with self._one_at_a_time:
            sources = (await asyncio.to_thread(self._reread)).sources
            catalog, retriever = await load_tools(
                self._runtime.config.model_copy(update={"sources": sources})
            )
            old = self._runtime.catalog
            self.in_background(_retire(old, self._runtime.use_tools(catalog, retriever)))
            self.in_background(retriever.build())
        logger.info("Reloaded %d tools", len(catalog.tools))
        return catalog

    def in_background(self, work: Awaitable[object]) -> None:
        task = asyncio.create_task(reporting(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _retire(catalog: Catalog, last_runs: Awaitable[object]) -> None:
    try:
        await last_runs
    finally:
        await catalog.aclose()
