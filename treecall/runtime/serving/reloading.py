"""Loads the sources, and loads them again while the service runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from treecall.config import Config
from treecall.errors import ConfigError, TreecallError
from treecall.retriever import Retriever
from treecall.runtime.service import Runtime
from treecall.tools import Catalog
from treecall.tools.catalog import Wrap
from treecall.tools.sources.functions import Functions

logger = logging.getLogger(__name__)

RELIST_SECONDS = 1.0
"""Two listings of a source are at least this far apart, however often it reports a change."""


async def load_tools(
    config: Config, wrap: Wrap | None = None, functions: Functions | None = None
) -> tuple[Catalog, Retriever]:
    catalog = await Catalog.load(
        config.sources,
        config.data_dir / "catalog",
        secrets=[config.model, config.retrieval, config.store, config.saved, *filter(None, [config.oidc])],
        wrap=wrap,
        functions=functions,
    )
    return catalog, _checked_and_indexed(catalog, config)


def _checked_and_indexed(catalog: Catalog, config: Config) -> Retriever:
    for rights in filter(None, [*config.api_keys, config.oidc]):
        for rule in rights.write_rules:
            if not any(
                catalog.own_policy(name, [rule.model_copy(update={"policy": "deny"})]) == "deny"
                for name in catalog.tools
            ):
                catalog.warnings.append(f"{rights.name}: write_rules: `{rule.match}` matches no tool")
    return Retriever(
        list(catalog.tools.values()), config.retrieval, config.data_dir / "index", catalog.resources
    )


async def reporting(work: Awaitable[object]) -> None:
    """Logs the failure of work that nobody waits for, and that the service outlives."""
    try:
        await work
    except TreecallError as error:
        logger.error("%s", error)


class Reloader:
    def __init__(self, runtime: Runtime, reread: Callable[[], Config]) -> None:
        self._runtime = runtime
        self.identities = runtime.config
        """This is the configuration whose `api_keys` and `oidc` are in force."""
        self._reread = reread
        self._one_at_a_time = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed: dict[str, bool] = {}
        """These sources are being listed again, and each has whether it has reported a change since."""
        self._is_closed = False
        runtime.catalog.watch(self._on_change)

    async def reload(self) -> Catalog:
        """Loads the sources, the keys and `oidc` anew, and nothing else.

        If a source fails, the old ones stay.

        The keys come first, so that an API which is down cannot keep a withdrawn key alive.
        """
        async with self._one_at_a_time:
            new = await asyncio.to_thread(self._reread)
            if self.identities.knows_its_callers and not new.knows_its_callers:
                raise ConfigError(
                    "without api_keys or oidc anyone could come in; for that, restart the service"
                )
            if new.server.public_url and not self._runtime.config.server.public_url:
                raise ConfigError("server.public_url is new, and takes effect only after a restart")
            self.identities, sources = new, new.sources
            catalog, retriever = await load_tools(
                self._runtime.config.model_copy(
                    update={"sources": sources, "api_keys": new.api_keys, "oidc": new.oidc}
                )
            )
            old = self._runtime.catalog
            self.in_background(_retire(old, self._runtime.use_tools(catalog, retriever)))
            self.in_background(retriever.build())
            catalog.watch(self._on_change)
        logger.info("Reloaded %d tools", len(catalog.tools))
        return catalog

    def in_background(self, work: Awaitable[object]) -> None:
        task = asyncio.create_task(reporting(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _on_change(self, source: str) -> None:
        if source not in self._changed and not self._is_closed:
            self.in_background(self._follow(source))
        self._changed[source] = True

    async def _follow(self, source: str) -> None:
        try:
            while self._changed[source]:
                self._changed[source] = False
                await reporting(self._relist(source))
                await asyncio.sleep(RELIST_SECONDS)
        finally:
            del self._changed[source]

    async def _relist(self, source: str) -> None:
        """Lists a source's tools again, over the session that reported the change.

        A new session may not have the new tools. The configuration is not read again: when that takes effect
        is not for a source to decide.
        """
        async with self._one_at_a_time:
            if catalog := await self._runtime.catalog.relisted(source):
                keys = {"api_keys": self.identities.api_keys, "oidc": self.identities.oidc}
                retriever = _checked_and_indexed(catalog, self._runtime.config.model_copy(update=keys))
                self._runtime.use_tools(catalog, retriever)
                self.in_background(retriever.build())
                logger.info("The tools of %s changed; there are now %d in all", source, len(catalog.tools))

    async def aclose(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _retire(catalog: Catalog, last_runs: Awaitable[object]) -> None:
    try:
        await last_runs
    finally:
        await catalog.aclose()
