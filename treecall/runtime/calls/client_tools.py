"""Hands calls over to a client's own tools: the run pauses, and goes on with the client's results."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from treecall.errors import InvalidCall, RequestError
from treecall.isolation import TooHeavy, Workers
from treecall.models.dialects.dialect import ASK_USER, GIVE_UP, Call
from treecall.runtime.calls.built_in_tools import BUILT_IN
from treecall.runtime.calls.client_schemas import check_usable, try_out, validating
from treecall.runtime.calls.results import MAX_CALLS_PER_TURN, Outcomes, Place
from treecall.runtime.log.events import ClientCalled, ClientReplied, ClientTool
from treecall.runtime.log.journal import Journal, Paused
from treecall.runtime.tree import Result
from treecall.tools import Reply, Tool, slim_schema
from treecall.tools.schema.arguments import checked

_RESERVED = frozenset({ASK_USER, GIVE_UP, "Finish", *BUILT_IN})
_MOST_SHOWN_CHARS = 200_000


def as_tool(tool: ClientTool) -> Tool:
    schema = {"properties": {}, **tool.parameters, "type": "object"}
    return Tool(
        name=tool.name, source="client", method="POST", path="", description=tool.description, schema=schema
    )


async def check_client_tools(tools: Sequence[ClientTool], workers: Workers) -> None:
    for tool in tools:
        if tool.name in _RESERVED or sum(other.name == tool.name for other in tools) > 1:
            raise RequestError(f"The name {tool.name!r} is taken; give that tool another.", param="tools")
        try:
            await check_usable(_try_parameters, as_tool(tool).schema, workers)
        except ValueError as error:
            raise RequestError(
                f"The parameters of {tool.name} cannot be used: {error}", param="tools"
            ) from error


def _try_parameters(schema: Mapping[str, Any]) -> None:
    try_out(schema)
    try:
        shown = slim_schema(as_tool(ClientTool("", "", dict(schema))))
    except (AttributeError, TypeError, RecursionError):
        raise ValueError("no model can be shown this schema; write it as JSON Schema 2020-12") from None
    if len(json.dumps(shown, ensure_ascii=False)) > _MOST_SHOWN_CHARS:
        raise ValueError(f"written out for the model, it is over {_MOST_SHOWN_CHARS:,} characters")


class ClientCalls:
    def __init__(
        self, journal: Journal, tools: Mapping[str, Tool], outcomes: Outcomes, workers: Workers
    ) -> None:
        self._journal = journal
        self._tools = tools
        self._outcomes = outcomes
        self._workers = workers
        self._results: dict[tuple[int, int], str] = {}
        self._checked: dict[int, Call | InvalidCall] = {}

    async def check(self, places: Sequence[Place]) -> None:
        """Validates a turn's calls, before anything else is asked about them."""
        self._checked = {
            place.index: await self._verdict(place.call)
            for place in places[:MAX_CALLS_PER_TURN]
            if place.call.name in self._tools and not place.call.problem
        }

    def takes(self, place: Place) -> bool:
        """Says whether a call goes to the client.

        An invalid one does not: the model is told, and can mend it.
        """
        return isinstance(self._checked.get(place.index), Call)

    def hand_over(self, places: Sequence[Place]) -> None:
        """Pauses the run if these calls are the client's, and it has not answered them yet."""
        if not places or not self.takes(places[0]):
            return
        node = places[0].node
        if (reply := self._journal.recall(ClientReplied, (node, places[0].index))) is None:
            self._journal.record(ClientCalled(node, {one.index: self._valid(one) for one in places}))
            raise Paused
        self._results |= {(node, index): text for index, text in reply.results.items()}

    async def result(self, place: Place) -> Result:
        """Gives the client's reply to a call as its result. Raises `InvalidCall` if the call was invalid."""
        self._valid(place)
        return await self._outcomes.observed(
            None, Reply(200, self._results[place.node, place.index].encode()), place
        )

    def _valid(self, place: Place) -> Call:
        if isinstance(verdict := self._checked[place.index], InvalidCall):
            raise verdict
        return verdict

    async def _verdict(self, call: Call) -> Call | InvalidCall:
        tool = self._tools[call.name]
        work = partial(checked, tool, call.arguments)
        try:
            return Call(call.name, await validating(work, tool.schema, len(str(call)), self._workers))
        except InvalidCall as error:
            return error
        except TooHeavy:
            return InvalidCall("These arguments take too long to check. Make them shorter, or less nested.")
