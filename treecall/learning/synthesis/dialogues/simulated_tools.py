"""Stands where a source's transport would, and has the teacher make each reply up. Nothing is sent."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.teacher import Discarded, Job, Teacher
from treecall.tools import Reply, Request
from treecall.tools.auth.credentials import Credentials
from treecall.tools.http.transport import Transport
from treecall.tools.schema.json_schema import closed

_REPLY = Job(
    "the tools",
    "You play a function. Make up a short, realistic result for the call.",
    (
        (
            'Book a kiln. Returns booking_id, price.\n{"studio": "Mudlark", "hours": 9}',
            {"booking_id": "KB-20714", "price": 58.5},
        ),
    ),
    120,
)


@dataclass(frozen=True, slots=True)
class SimulatedTools:
    replaced: Transport
    blueprints: Mapping[str, Blueprint]
    teacher: Callable[[], Teacher]
    """This gives the runtime's own model, which is not there yet when the sources are opened."""

    @property
    def credentials(self) -> Credentials:
        return self.replaced.credentials

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        tool = self.blueprints[request.url.rpartition("/")[2]]
        text = f"{tool.description} Returns {', '.join(tool.returns)}.\n{request.body}"
        try:
            value = await self.teacher().ask(_REPLY, text, closed(**tool.returns), text, 0.7)
        except Discarded as discarded:
            return Reply(400, str(discarded).encode(), "text/plain")
        return Reply(200, json.dumps(value, ensure_ascii=False).encode(), "application/json")

    async def aclose(self) -> None:
        await self.replaced.aclose()
