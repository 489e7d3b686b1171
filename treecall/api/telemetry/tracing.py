"""Makes OpenTelemetry spans from a run's log, by the GenAI conventions. They hold none of its text."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from opentelemetry import context, propagate, trace
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.util.types import AttributeValue
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from treecall.runtime.log.events import (
    Asked,
    CallFinished,
    Consulted,
    Entry,
    NodeAdded,
    ProgramCalled,
    Proposed,
    RunFinished,
    status_after,
)
from treecall.runtime.log.journal import Journal
from treecall.runtime.service import Runtime
from treecall.runtime.tree import Result

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

_OPERATION = "gen_ai.operation.name"


class TraceContext:
    """Makes a client's `traceparent` the parent of the runs that its request sets going."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "traceparent" not in (headers := Headers(scope=scope)):
            await self._app(scope, receive, send)
            return
        token = context.attach(propagate.extract(headers))
        try:
            await self._app(scope, receive, send)
        finally:
            context.detach(token)


class Tracing:
    """Exports by OTLP if the standard variables name an endpoint, and else to the process's own provider."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        exports = any(os.environ.get(f"OTEL_EXPORTER_OTLP_{kind}ENDPOINT") for kind in ("", "TRACES_"))
        self._provider = _exporting() if exports else None
        self._tracer = trace.get_tracer("treecall", tracer_provider=self._provider)

    def close(self) -> None:
        if self._provider:
            self._provider.shutdown()

    def trace(self, journal: Journal, start: int) -> None:
        entries, planner = journal.entries, journal.task.planner.name
        attributes = {
            _OPERATION: "invoke_agent",
            "gen_ai.provider.name": "treecall",
            "gen_ai.agent.name": planner,
            "gen_ai.conversation.id": journal.run,
            "treecall.run.status": status_after(entries[-1].event),
        }
        root = self._tracer.start_span(
            f"invoke_agent {planner}", attributes=attributes, start_time=_at(entries[start])
        )
        if root.is_recording():
            self._steps(journal, start, trace.set_span_in_context(root))
            if isinstance(last := entries[-1].event, RunFinished) and last.error:
                root.set_attribute("error.type", "run_failed")
                root.set_status(StatusCode.ERROR, last.error)
        root.end(_at(entries[-1]))

    def _steps(self, journal: Journal, start: int, parent: context.Context) -> None:
        def span(
            name: str, kind: SpanKind, since: Entry, until: Entry, about: Mapping[str, AttributeValue]
        ) -> None:
            made = self._tracer.start_span(name, parent, kind, about, start_time=_at(since))
            if "error.type" in about:
                made.set_status(StatusCode.ERROR)
            made.end(_at(until))

        model = self._runtime.model.name
        turns = {
            entry.event.node: entry.event.turn
            for entry in journal.entries
            if isinstance(entry.event, NodeAdded)
        }
        before = began = turn_began = journal.entries[start]
        for entry in journal.entries[start + 1 :]:
            match entry.event:
                case Proposed(tokens=tokens) | Asked(tokens=tokens) | Consulted(tokens=tokens):
                    about: dict[str, AttributeValue] = {
                        _OPERATION: "chat",
                        "gen_ai.provider.name": "treecall"
                        if self._runtime.model.engine.capabilities.loads_weights
                        else "openai",
                        "gen_ai.request.model": model,
                        "gen_ai.usage.input_tokens": tokens.prompt,
                        "gen_ai.usage.cache_read.input_tokens": tokens.cached,
                        "gen_ai.usage.output_tokens": tokens.completion,
                    }
                    span(f"chat {model}", SpanKind.CLIENT, before, entry, about)
                case CallFinished(node, index, result):
                    name = (
                        turns[node].calls[index].name
                        if result.fault != "tool" or result.program
                        else "unknown"
                    )
                    about = _about_call(name, f"{node}.{index}", result)
                    since = turn_began if result.program else began
                    span(f"execute_tool {name}", SpanKind.INTERNAL, since, entry, about)
                case ProgramCalled(node, index, step, call, result):
                    about = _about_call(call.name, f"{node}.{index}.{step}", result)
                    span(f"execute_tool {call.name}", SpanKind.INTERNAL, before, entry, about)
                case NodeAdded():
                    turn_began = entry
            # Reads that go out together all begin with their node.
            before, began = entry, began if isinstance(entry.event, CallFinished) else entry


def _about_call(name: str, place: str, result: Result) -> dict[str, AttributeValue]:
    about: dict[str, AttributeValue] = {
        _OPERATION: "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": place,
    }
    if not result.ok:
        about["error.type"] = str(result.status or result.fault or result.program or "no_reply")
    return about


def _at(entry: Entry) -> int:
    return int(entry.at * 1e9)


def _exporting() -> "TracerProvider":
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(
        resource=Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "treecall")})
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider
