"""Offers BFCL's simulated services as a source of tools, so that a run calls them as it calls any API."""

import asyncio
import json
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import BaseModel

from treecall.evaluation.benchmarks.bfcl.case_files import arguments_schema, json_schema
from treecall.evaluation.benchmarks.bfcl.simulation import LiteralCall, Scenario, literal_call
from treecall.isolation import TooHeavy, Workers
from treecall.tools import Reply, Request, Tool
from treecall.tools.http.endpoint import Body, Endpoint
from treecall.tools.schema.shapes import ANY, shape_of_schema
from treecall.tools.sources.functions import Functions

MAX_CALLS = 500
SECONDS_PER_CALL = 10

_FAILED = "Error during execution"


class ServiceFunction(BaseModel):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    response: dict[str, Any] = {}


@dataclass(slots=True)
class CaseSession:
    """A session holds the state of one attempt at a case."""

    scenario: Scenario
    functions: Collection[str]
    workers: Workers
    turns: list[list[LiteralCall]] = field(default_factory=list)
    """These are the calls that reached the services, by the user's turn."""
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def send(self, name: str, arguments: dict[str, Any]) -> Reply:
        written = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
        call = literal_call(f"{name}({written})", self.functions)
        if call is None or not all(key.isidentifier() for key in arguments):
            return Reply(400, b"Give short, plain values, under the arguments' own names.", "text/plain")
        async with self._one_at_a_time:
            calls = [*(earlier for turn in self.turns for earlier in turn), call]
            if len(calls) > MAX_CALLS:
                return Reply(400, f"A conversation may make {MAX_CALLS} calls.".encode(), "text/plain")
            try:
                text = await self.workers.run(partial(self.scenario.reply_to_last, calls), SECONDS_PER_CALL)
            except TooHeavy:
                return Reply(400, b"That takes too long to compute.", "text/plain")
            self.turns[-1].append(call)
        if text.startswith("{"):
            return Reply(200, text.encode(errors="replace"), "application/json")
        return Reply(400 if text.startswith(_FAILED) else 200, text.encode(errors="replace"), "text/plain")


session: ContextVar[CaseSession] = ContextVar("session")
"""A run inherits the session from the task that starts the run."""


class Simulated(Functions):
    def __init__(self, functions: Iterable[ServiceFunction]) -> None:
        super().__init__((), ())
        self.config = self.config.model_copy(update={"writes": "allow"})
        self.tools = [self._tool(function) for function in functions]

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        return await session.get().send(request.url.rpartition("/")[2], json.loads(request.body or "{}"))

    def _tool(self, function: ServiceFunction) -> Tool:
        """Makes a function's tool, as a write: BFCL names no reads, and a read may be cached or undone."""
        source = self.config.name
        return Tool(
            name=function.name,
            source=source,
            method="CALL",
            path=f"/{function.name}",
            # Before this, every function of a service has the same paragraph.
            description=function.description.rpartition("Tool description: ")[2],
            schema=arguments_schema(function.parameters),
            returns=shape_of_schema(json_schema(function.response), {}) if function.response else ANY,
            endpoint=Endpoint(f"{source}://{source}", body=Body("application/json", send_empty=True)),
        )
