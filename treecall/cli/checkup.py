"""What `treecall doctor` checks. It sends no write, and at most three reads to each source."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from typing import Literal

from treecall.cli.drawing import tally
from treecall.config import Config, SourceConfig
from treecall.config.auth import AuthConfig
from treecall.errors import InvalidCall, TreecallError
from treecall.models.dialects.dialect import Transcript
from treecall.models.dialects.programs import RUN_PROGRAM
from treecall.models.engines.engine import Message
from treecall.models.model import Model
from treecall.planners import make_planner
from treecall.runtime.log.store import SQLITE_FILE, Store
from treecall.tools import Catalog, Tool

Finding = tuple[Literal["ok", "warn", "FAIL"], str, str]

_PROBES = 3
_PROBE_SECONDS = 10
_PROBE_TOOL = Tool(
    name="get_weather",
    source="doctor",
    method="GET",
    path="/weather",
    description="Get the weather in a city now",
    schema={"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)


async def findings(config: Config) -> AsyncIterator[Finding]:
    """One check's failure does not keep the others from being made."""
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
            return
        dialect = await model.start()
        yield "ok", "model", f"{model.name} at {config.model.url}"
        tools = (_PROBE_TOOL, RUN_PROGRAM) if dialect.programs == "only" else (_PROBE_TOOL,)
        transcript = Transcript((Message("user", "What is the weather in Oslo now?"),), tools)
        fix = "serve it with `treecall model serve`, which sets the tool parser, or try another model.dialect"
        try:
            turn = dialect.parse(await model.engine.complete(dialect.next_turn(transcript, ())), transcript)
        except TreecallError as error:
            yield "FAIL", "dialect", f"`{model.dialect_name}` does not work: {error}; {fix}"
            return
        if len(turn.calls) == 1 and f"{_PROBE_TOOL.name}(" in str(turn):
            yield "ok", "dialect", f"the model made a test call in `{model.dialect_name}`"
        else:
            yield "warn", "dialect", f"the model made no test call in `{model.dialect_name}` ({turn}); {fix}"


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
    simple = (
        tool for tool in catalog.tools.values() if not tool.is_write and not tool.schema.get("required")
    )
    # An API's root and its health checks are often open to all.
    for tool in sorted(simple, key=lambda tool: not tool.path.rstrip("/").endswith("s"))[:_PROBES]:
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
    statuses = {reply.status for _, reply in answered}
    if any(reply.ok for _, reply in answered) and 403 not in statuses:
        return "ok", subject, told
    if answered:
        return (
            "FAIL" if statuses == {403} else "warn",
            subject,
            f"{told}; check `base_url`, `auth` and its rights",
        )
    return "warn", subject, "not checked, since every read needs arguments; try `treecall tools call`"
