"""Makes the checks of `treecall doctor`. They send no write, and at most three reads to each source."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path

from treecall.cli.drawing import tally
from treecall.cli.model_checkup import Finding, exchange
from treecall.config import Config, SourceConfig
from treecall.config.auth import AuthConfig
from treecall.errors import InvalidCall, TreecallError
from treecall.models.engines.embedded.llamacpp.compiling import would_gain
from treecall.models.model import Model
from treecall.planners import make_planner
from treecall.runtime.log.store import SQLITE_FILE, Store
from treecall.tools import Catalog, Tool
from treecall.tools.resources.conventions import is_plural
from treecall.tools.resources.paths import parse

_PROBES = 3
_PROBE_SECONDS = 10
_OWN_ACCOUNT = re.compile(r"/(me|user|self|whoami|current[-_]?user)/?$", re.IGNORECASE)
_FOR_ADMINS = re.compile(r"admin|sudo|superuser|internal", re.IGNORECASE)


async def findings(config: Config) -> AsyncIterator[Finding]:
    """Yields the findings of every check. One check's failure does not keep the others from being made."""
    checks = {"model": _model(config), "planner": _planner(config), "store": _store(config)}
    checks |= {f"source {source.name}": _source(source, config) for source in config.sources}
    for subject, check in checks.items():
        try:
            async for finding in check:
                yield finding
        except TreecallError as error:
            yield "FAIL", subject, str(error)
    if not config.sources:
        yield "warn", "sources", "there are none, so there are no tools; `treecall init` writes one"


async def _model(config: Config) -> AsyncIterator[Finding]:
    async with aclosing(Model(config.model.model_copy(update={"retries": 0}))) as model:
        if model.engine.capabilities.loads_weights:
            await model.engine.token_counter()
            if (adapter := config.model.adapter) and not adapter.lower().endswith(".gguf"):
                from treecall.models.engines.embedded.files import adapter_config

                await asyncio.to_thread(adapter_config, Path(adapter))
            yield (
                "ok",
                "model",
                f"{model.name} is embedded, and loads at first use; for long tasks, set model.url",
            )
            if config.model.engine != "transformers" and would_gain():
                yield "ok", "engine", "`treecall model compile` would make it faster on this processor"
            return
        await model.start()
        yield "ok", "model", f"{model.name} at {config.model.url}"
        async for finding in exchange(model):
            yield finding


async def _planner(config: Config) -> AsyncIterator[Finding]:
    make_planner(config.planner, config.answer_checks)
    yield "ok", "planner", config.planner.name


async def _store(config: Config) -> AsyncIterator[Finding]:
    async with aclosing(await Store.of(config)) as store:
        place = "PostgreSQL" if config.store.url else config.data_dir / SQLITE_FILE
        yield "ok", "store", f"{place}, with {(await store.page(limit=1))[1]:,} runs"


async def _source(source: SourceConfig, config: Config) -> AsyncIterator[Finding]:
    subject, once = f"source {source.name}", source.model_copy(update={"retries": 0})
    async with aclosing(await Catalog.load([once], config.data_dir / "catalog")) as catalog:
        tools = list(catalog.tools.values())
        if not tools:
            yield (
                "FAIL",
                subject,
                "it has no tools; check its `include` and `exclude`, and `treecall tools check`",
            )
            return
        yield "ok", subject, tally(tools)
        if catalog.skipped:
            yield "warn", subject, f"{len(catalog.skipped):,} were skipped; `treecall tools check` says why"
        for warning in catalog.warnings:
            yield "warn", subject, warning.partition(": ")[2]
        yield await _credentials(source, catalog)


async def _credentials(source: SourceConfig, catalog: Catalog) -> Finding:
    subject, answered = f"credentials for {source.name}", []
    if source.is_personal:
        return "ok", subject, "each caller brings their own, so they are not checked here"
    for tool in _probes(catalog):
        try:
            reply = await catalog.send(catalog.prepare(tool, {}), write=False, seconds=_PROBE_SECONDS)
        except InvalidCall as error:
            return "FAIL", subject, f"{tool.name} cannot be called: {error}"
        if reply.status is None:
            return (
                "FAIL",
                subject,
                f"{tool.name} got no reply: {reply.error} Check `base_url`, and that it is up.",
            )
        if reply.status == 401:
            fix = "set `auth` on the source" if source.auth == AuthConfig() else "check the source's `auth`"
            return "FAIL", subject, f"{tool.name} was refused with 401; {fix}"
        answered.append((tool.name, reply))
    told = ", ".join(f"{name} answered {reply.status}" for name, reply in answered)
    if any(reply.ok for _, reply in answered):
        limited = any(reply.status == 403 for _, reply in answered)
        return "ok", subject, told + ("; 403 means that they lack the right to that read" if limited else "")
    if answered:
        # A good token may have the right to none of three reads, and some APIs answer a bad one so too.
        is_bare = source.auth == AuthConfig() and all(reply.status == 403 for _, reply in answered)
        fix = "set `auth` on the source" if is_bare else "check `base_url`, `auth` and its rights"
        return "FAIL" if is_bare else "warn", subject, f"{told}; {fix}"
    return "warn", subject, "not checked, since every read needs arguments; try `treecall tools call`"


def _probes(catalog: Catalog) -> list[Tool]:
    """Reads that any good credential is likely to be allowed, from different parts of the API."""

    def rank(tool: Tool) -> tuple[bool, bool, bool, int]:
        about = " ".join([tool.path, *tool.tags, tool.description.partition("\n")[0]])
        # An API's root and its health checks are often open to all, and so prove less than a list.
        is_list = any(map(is_plural, parse(tool.path).route[-1:]))
        is_own = bool(_OWN_ACCOUNT.search(tool.path))
        return bool(_FOR_ADMINS.search(about)), not is_own, not is_list, tool.path.count("/")

    simple = (
        tool for tool in catalog.tools.values() if not tool.is_write and not tool.schema.get("required")
    )
    seen: Counter[str] = Counter()
    ranks = {}
    for tool in sorted(simple, key=rank):
        part = tool.tags[0] if tool.tags else tool.path.rstrip("/").rpartition("/")[0] or tool.path
        for_admins, *rest = rank(tool)
        ranks[tool] = (for_admins, seen[part], *rest)
        seen[part] += 1
    return sorted(ranks, key=ranks.__getitem__)[:_PROBES]
