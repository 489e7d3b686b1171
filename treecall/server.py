"""Wires the parts together, for the service and for the command line."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

from fastapi import FastAPI

from treecall.api import build_app
from treecall.api.telemetry.tracing import Tracing
from treecall.config import Config
from treecall.isolation import Workers
from treecall.models.model import Model
from treecall.planners import make_planner
from treecall.retriever.meanings import Meanings
from treecall.runtime.accounts.accounts import Accounts
from treecall.runtime.calls.observer import Observer
from treecall.runtime.log.store import Store
from treecall.runtime.programs.sandbox import Sandbox
from treecall.runtime.prompting.examples import Examples
from treecall.runtime.runner import Runner
from treecall.runtime.service import Runtime
from treecall.runtime.serving.housekeeping import every_second, keep_house
from treecall.runtime.serving.reloading import Reloader, load_tools
from treecall.runtime.serving.schedules import Scheduler
from treecall.runtime.serving.webhooks import deliver
from treecall.tools.catalog import Wrap
from treecall.tools.sources.functions import Functions

__all__ = ["create_app"]


@asynccontextmanager
async def open_runtime(
    config: Config,
    wrap: Wrap | None = None,
    *,
    functions: Functions | None = None,
    store: Store | None = None,
) -> AsyncIterator[Runtime]:
    """Reads the documents and opens the store. The model and the index load when first needed."""
    checked_planner = partial(make_planner, checks=config.answer_checks)
    checked_planner(config.planner)
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(aclosing(store or await Store.of(config)))
        model = await stack.enter_async_context(aclosing(Model(config.model)))
        examples = await Examples.load(config.retrieval, store, config.data_dir)
        workers, meanings = await stack.enter_async_context(aclosing(Workers())), Meanings(config.retrieval)
        observer = Observer(model.engine, config.compression, workers, meanings, may_read=config.read_reply)
        runner = Runner(
            model,
            *await load_tools(config, wrap, functions),
            examples,
            observer,
            config.retrieval.search_tool,
            checked_planner,
            await stack.enter_async_context(aclosing(Sandbox())),
            config.programs,
            config.sql,
            Accounts(config, store),
            meanings,
            matches_saved=config.saved.match,
            instructions=config.instructions,
            keeps_facts=config.facts,
        )
        yield await stack.enter_async_context(aclosing(Runtime(config, runner, store)))


def create_app(config: Config, *, reread: Callable[[], Config] | None = None) -> FastAPI:
    """Builds the service. A reload takes the sources and keys from `reread`, or else the same again."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            runtime = await stack.enter_async_context(open_runtime(config))
            runtime.owned.crashes.open()
            stack.callback(runtime.owned.crashes.close)
            reloader = await stack.enter_async_context(
                aclosing(Reloader(runtime, reread or (lambda: config)))
            )
            tracing = await asyncio.to_thread(Tracing, runtime)
            stack.push_async_callback(asyncio.to_thread, tracing.close)
            app.state.runtime, app.state.reloader = runtime, reloader
            app.state.metrics.follow(runtime)
            runtime.owned.watchers.append(tracing.trace)
            if url := config.store.url:
                from treecall.runtime.serving.jobs import Jobs

                jobs = Jobs(runtime, url.get_secret_value())
                runtime.enqueue = jobs.enqueue
                reloader.in_background(jobs.work())
            await runtime.recover()
            reloader.in_background(keep_house(runtime))
            scheduler = Scheduler(runtime, lambda: reloader.identities)
            reloader.in_background(every_second(scheduler.round, "Scheduling"))
            reloader.in_background(every_second(partial(deliver, runtime), "Telling webhooks"))
            # A model server often starts after us, so its absence is reported and is not fatal.
            reloader.in_background(runtime.model.start())
            reloader.in_background(runtime.retriever.build())
            try:
                yield
            finally:
                await runtime.stop_runs()  # Runs stop before the tools that they use are closed.

    return build_app(lifespan, config)
