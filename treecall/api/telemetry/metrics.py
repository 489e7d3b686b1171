"""Serves /metrics, for Prometheus. Runs are counted from their logs, each time one ends or pauses."""

import logging
import time

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treecall.runtime.log.events import (
    Asked,
    CallFinished,
    Consulted,
    ProgramCalled,
    Proposed,
    RunFinished,
    status_after,
)
from treecall.runtime.log.journal import Journal
from treecall.runtime.service import Runtime

logger = logging.getLogger(__name__)
router = APIRouter()

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = self._histogram(
            "http_request_seconds", "Until the headers are sent", "route", "status"
        )
        self._runs = self._counter("runs", "Runs that ended or paused", "planner", "status")
        self._run_seconds = self._histogram("run_seconds", "Runs that ended", "planner")
        self._model_seconds = self._histogram("model_call_seconds", "Model calls")
        self._tokens = self._counter("tokens", "Cached ones are a part of the prompt's", "kind")
        self._calls = self._counter("tool_calls", "Calls that the model made", "origin", "outcome")
        self._writes = self._counter("writes", "Writes that were sent", "effect")

    def follow(self, runtime: Runtime) -> None:
        runtime.owned.watchers.append(self._count)
        for name, about, value in (
            ("runs_active", "Runs under way in this process", lambda: len(runtime.owned)),
            ("runs_queued", "Background runs that no replica has taken yet", lambda: runtime.queued),
            ("tools", "In the catalog", lambda: len(runtime.catalog.tools)),
        ):
            Gauge(name, about, namespace="treecall", registry=self.registry).set_function(value)

    def _count(self, journal: Journal, start: int) -> None:
        entries, planner = journal.entries, journal.task.planner.name
        for before, entry in zip(entries[start:], entries[start + 1 :], strict=False):
            match entry.event:
                case Proposed(tokens=tokens) | Asked(tokens=tokens) | Consulted(tokens=tokens):
                    self._model_seconds.observe(entry.at - before.at)
                    for kind in ("prompt", "cached", "completion"):
                        self._tokens.labels(kind).inc(getattr(tokens, kind))
                case CallFinished(result=result) | ProgramCalled(result=result):
                    self._calls.labels(result.origin, "ok" if result.ok else result.fault or "failed").inc()
                    if result.effect:
                        self._writes.labels(result.effect).inc()
                case RunFinished():
                    self._run_seconds.labels(planner).observe(entry.elapsed)
        last = entries[-1].event
        if (status := status_after(last)) != "running":
            self._runs.labels(planner, status).inc()
            why = f": {last.error}" if isinstance(last, RunFinished) and last.error else ""
            logger.info("Run %s is %s after %.1f s%s", journal.run, status, entries[-1].elapsed, why)

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(name, about, labels, namespace="treecall", registry=self.registry)

    def _histogram(self, name: str, about: str, *labels: str) -> Histogram:
        return Histogram(name, about, labels, namespace="treecall", registry=self.registry, buckets=_SECONDS)


class CountRequests:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                # The label is the route's pattern, since each made-up path would be a new series.
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.requests.labels(route, message["status"]).observe(time.monotonic() - started)
            await send(message)

        await self._app(scope, receive, counted)


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
