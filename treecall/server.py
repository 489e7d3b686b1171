"""Builds the whole service: the HTTP app, and the work that it does in the background."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

from fastapi import FastAPI

from treecall.api.app import build_app
from treecall.api.telemetry.tracing import Tracing
from treecall.config import Config
from treecall.opening import open_runtime
from treecall.runtime.serving.housekeeping import every_second, keep_house
from treecall.runtime.serving.reloading import Reloader
from treecall.runtime.serving.schedules import Scheduler
from treecall.runtime.serving.webhooks import deliver

__all__ = ["create_app"]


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
