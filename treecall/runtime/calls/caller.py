"""Carries out a turn's calls, and sends none that is invalid, already answered, or known to fail."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from treecall.compression import Focus
from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Turn
from treecall.retriever import Retriever
from treecall.runtime.calls.built_in_tools import BUILT_IN, BuiltIn
from treecall.runtime.calls.client_tools import ClientCalls
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.calls.results import MAX_CALLS_PER_TURN, Outcomes, Place, digest
from treecall.runtime.calls.write_gate import Gate
from treecall.runtime.log.events import CallFinished, WriteIntended
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.ledger import Ledger, is_loop, latest_on_path
from treecall.runtime.tree import Fault, Node, Result
from treecall.tools import Catalog, Request, Tool

_UNCHANGED = "The same result as before."


class Caller:
    def __init__(
        self,
        journal: Journal,
        catalog: Catalog,
        retriever: Retriever,
        observer: Observer,
        offer: Offer,
    ) -> None:
        self.ledger = Ledger()
        self._journal = journal
        self._catalog = catalog
        self._offer = offer
        self._outcomes = Outcomes(journal, catalog, observer)
        self._gate = Gate(journal, catalog, self.ledger, self._outcomes)
        self._built_in = BuiltIn(journal, retriever, observer)
        self._client = ClientCalls(journal, offer.client, self._outcomes)

    async def call_all(self, node: int, parent: Node, turn: Turn) -> tuple[Result, ...]:
        """Reads alone go out together. Beside a write, order may matter, so calls go one by one."""
        earlier = [result for ancestor in parent.path for result in ancestor.results]
        tools, task = self._offer.after(earlier), self._journal.task.requests[-1]
        wrote = [
            step.turn for step in parent.path if any(result.changed_the_world for result in step.results)
        ]
        repeated = bool(wrote) and str(wrote[-1]) == str(turn)
        places = [
            Place(node, index, call, Focus(task, turn.thought, call.arguments), earlier, repeated)
            for index, call in enumerate(turn.calls)
        ]
        for group in self._groups(places, tools):
            self._client.hand_over(group)
            if len(group) == 1:
                results = [await self._result(group[0], tools)]
            else:
                results = await asyncio.gather(*(self._result(place, tools) for place in group))
            for place, result in zip(group, results, strict=True):
                if not self._journal.recall(CallFinished, (node, place.index)):
                    self._journal.record(CallFinished(node, place.index, result))
                self.ledger.note(result)
                earlier.append(result)
        return tuple(earlier[len(earlier) - len(places) :])

    def _groups(self, places: list[Place], tools: Mapping[str, Tool]) -> Iterator[list[Place]]:
        # A call that is no longer on offer may still be a stored write.
        if all(place.call.name in tools and not tools[place.call.name].is_write for place in places):
            yield places
            return
        for for_client, group in groupby(places, self._client.takes):
            together = list(group)
            yield from [together] if for_client else ([place] for place in together)

    async def _result(self, place: Place, tools: Mapping[str, Tool]) -> Result:
        if finished := self._journal.recall(CallFinished, (place.node, place.index)):
            return finished.result
        try:
            intent = self._journal.recall(WriteIntended, (place.node, place.index))
            result = await (self._gate.carry_out(intent, place) if intent else self._attempt(place, tools))
        except InvalidCall as error:
            fault: Fault = "arguments" if place.call.name in tools else "tool"
            result = await self._outcomes.unsent(str(error), same_as=digest(str(place.call)), fault=fault)
        last = latest_on_path(place.earlier, result.request, result.digest)
        if last is None or last.digest != result.digest or result.changed_the_world:
            return result
        shorter = result.ok and len(result.observation) > 2 * len(_UNCHANGED)
        return replace(
            result, repeats=last.repeats + 1, observation=_UNCHANGED if shorter else result.observation
        )

    async def _attempt(self, place: Place, tools: Mapping[str, Tool]) -> Result:
        call = place.call
        if place.index >= MAX_CALLS_PER_TURN:
            raise InvalidCall(f"Make at most {MAX_CALLS_PER_TURN} calls in one turn.")
        if call.name not in tools:
            raise InvalidCall(f"There is no tool {call.name!r}. The tools are: {', '.join(tools)}.")
        if call.problem:
            raise InvalidCall(call.problem)
        if call.name in self._offer.retired:
            return await self._outcomes.unsent(f"{call.name} is out of order. Use another tool.")
        tool = tools[call.name]
        if call.name in self._offer.client:
            return await self._client.result(place)
        if call.name in BUILT_IN:
            result = await self._built_in.call(tool, call.arguments, place.focus, tools)
            return replace(result, digest=digest(f"{call} {result.observation}"))
        request = self._catalog.prepare(tool, call.arguments)
        if rejected := self.ledger.rejection(request):
            reason = f"This exact call has already failed, so change it. {rejected.observation}"
            return replace(
                await self._outcomes.unsent(reason, request, rejected.digest), status=rejected.status
            )
        return await (self._gate.write(request, place) if tool.is_write else self._read(request, place))

    async def _read(self, request: Request, place: Place) -> Result:
        last = latest_on_path(place.earlier, request)
        if last is not None and is_loop(last):
            return await self._outcomes.unsent(
                "This call keeps giving the same result: a loop.", request, last.digest
            )
        if last is None and (shared := self.ledger.shared_read(request)):
            return shared
        reply = await self._catalog.send(request, write=False, seconds=self._journal.seconds_left)
        return await self._outcomes.observed(request, reply, place)
