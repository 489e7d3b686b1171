"""Calls to a client's own tools: the run pauses, and goes on with the results that the client sends."""

from collections.abc import Mapping, Sequence

from treecall.errors import InvalidCall, RequestError
from treecall.models.dialects.dialect import ASK_USER, GIVE_UP, Call
from treecall.runtime.calls.built_in_tools import BUILT_IN
from treecall.runtime.calls.results import MAX_CALLS_PER_TURN, Outcomes, Place
from treecall.runtime.log.events import ClientCalled, ClientReplied, ClientTool
from treecall.runtime.log.journal import Journal, Paused
from treecall.runtime.tree import Result
from treecall.tools import Reply, Tool
from treecall.tools.schema.arguments import checked
from treecall.tools.schema.validators import local_validator

_RESERVED = frozenset({ASK_USER, GIVE_UP, "Finish", *BUILT_IN})


def as_tool(tool: ClientTool) -> Tool:
    schema = {"properties": {}, **tool.parameters, "type": "object"}
    return Tool(
        name=tool.name, source="client", method="POST", path="", description=tool.description, schema=schema
    )


def check_client_tools(tools: Sequence[ClientTool]) -> None:
    for tool in tools:
        if tool.name in _RESERVED or sum(other.name == tool.name for other in tools) > 1:
            raise RequestError(f"The name {tool.name!r} is taken; give that tool another.", param="tools")
        try:
            local_validator(as_tool(tool).schema)
        except ValueError as error:
            raise RequestError(
                f"The parameters of {tool.name} cannot be used: {error}", param="tools"
            ) from error


class ClientCalls:
    def __init__(self, journal: Journal, tools: Mapping[str, Tool], outcomes: Outcomes) -> None:
        self._journal = journal
        self._tools = tools
        self._outcomes = outcomes
        self._results: dict[tuple[int, int], str] = {}

    def takes(self, place: Place) -> bool:
        """The client gets no call that is invalid. The model is told, and can mend it."""
        if place.call.name not in self._tools or place.call.problem or place.index >= MAX_CALLS_PER_TURN:
            return False
        try:
            self._checked(place.call)
        except InvalidCall:
            return False
        return True

    def hand_over(self, places: Sequence[Place]) -> None:
        """Pauses the run, unless these are none of the client's or it has already answered them."""
        if not places or not self.takes(places[0]):
            return
        node = places[0].node
        if (reply := self._journal.recall(ClientReplied, (node, places[0].index))) is None:
            self._journal.record(ClientCalled(node, {one.index: self._checked(one.call) for one in places}))
            raise Paused
        self._results |= {(node, index): text for index, text in reply.results.items()}

    async def result(self, place: Place) -> Result:
        """Raises `InvalidCall`."""
        self._checked(place.call)
        return await self._outcomes.observed(
            None, Reply(200, self._results[place.node, place.index].encode()), place
        )

    def _checked(self, call: Call) -> Call:
        return Call(call.name, checked(self._tools[call.name], call.arguments))
