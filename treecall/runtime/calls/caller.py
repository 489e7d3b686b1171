"""Carries out a turn's calls, and sends none that is invalid, already answered, or known to fail."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Protocol

from treecall.compression import Focus
from treecall.errors import InvalidCall
from treecall.isolation import Workers
from treecall.models.dialects.dialect import Call
from treecall.models.dialects.programs import CHOOSE_TABLE, RUN_PROGRAM, RUN_SQL
from treecall.runtime.calls import polling
from treecall.runtime.calls.built_in_tools import BUILT_IN, BuiltIn
from treecall.runtime.calls.client_tools import ClientCalls
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.calls.results import MAX_CALLS_PER_TURN, Outcomes, Place, digest, digest_of
from treecall.runtime.calls.writes.gate import WriteGate
from treecall.runtime.calls.writes.review import Write
from treecall.runtime.log.events import CallFinished, WriteIntended
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.ledger import is_loop, latest_on_path
from treecall.runtime.tree import Fault, Result
from treecall.tools import Catalog, Request, Tool

_MORE_PAGES = "the API has more pages"
_UNCHANGED = "The same result as before."
_GUIDE_TOOLS = {tool.name: tool for tool in (CHOOSE_TABLE, RUN_SQL)}


class Interpreter(Protocol):
    """An interpreter runs the calls that make calls of their own: programs and statements."""

    async def run(self, place: Place, tools: Mapping[str, Tool]) -> Result: ...

    async def run_sql(self, place: Place) -> Result: ...


class Caller:
    def __init__(
        self,
        journal: Journal,
        catalog: Catalog,
        offer: Offer,
        gate: WriteGate,
        outcomes: Outcomes,
        built_in: BuiltIn,
        programs: Interpreter,
        workers: Workers,
        enter: Callable[[Call], Awaitable[Result]],
    ) -> None:
        """Sets up a run's calls. `enter` is the function that carries out `choose_table`."""
        self._enter = enter
        self._programs = programs
        self._ledger = journal.state.ledger
        self._journal = journal
        self._catalog = catalog
        self._offer = offer
        self._outcomes = outcomes
        self._gate = gate
        self._built_in = built_in
        self._client = ClientCalls(journal, offer.client, self._outcomes, workers)

    async def finish_turn(self) -> None:
        """Gives a result to each call of the log's open turn that has none.

        Reads alone go out together. Beside a write, order may matter, so calls go one by one.
        """
        state = self._journal.state
        if (added := state.open_turn) is None:
            return
        path, turn, task = state.nodes[added.parent].path, added.turn, self._journal.task.requests[-1]
        earlier = [result for ancestor in path for result in ancestor.results]
        tools = _GUIDE_TOOLS if turn.guided else self._offer.after(earlier)
        earlier += state.open_results
        # No search leaves the latest write, so that is on the path.
        repeated = state.floor.turn is not None and str(state.floor.turn) == str(turn)
        places = [
            Place(added.node, index, call, Focus(task, turn.thought, call.arguments), earlier, repeated)
            for index, call in enumerate(turn.calls)
        ]
        await self._client.check(places)
        for group in self._groups(places, tools):
            if not (todo := [place for place in group if place.index >= len(state.open_results)]):
                continue
            self._client.hand_over(group)
            if len(todo) == 1:
                results = [await self._result(todo[0], tools)]
            else:
                results = await asyncio.gather(*(self._result(place, tools) for place in todo))
            for place, result in zip(todo, results, strict=True):
                self._journal.record(CallFinished(added.node, place.index, result))
                earlier.append(result)

    def _groups(self, places: list[Place], tools: Mapping[str, Tool]) -> Iterator[list[Place]]:
        # A call that is no longer on offer may still be a stored write.
        if all(place.call.name in tools and not tools[place.call.name].is_write for place in places):
            yield places
            return
        for for_client, group in groupby(places, self._client.takes):
            together = list(group)
            yield from [together] if for_client else ([place] for place in together)

    async def _result(self, place: Place, tools: Mapping[str, Tool]) -> Result:
        try:
            intent = self._journal.recall(WriteIntended, (place.node, place.index, 0))
            result = await (self._gate.carry_out(intent, place) if intent else self._attempt(place, tools))
        except InvalidCall as error:
            fault: Fault = "arguments" if place.call.name in tools else "tool"
            result = await self._outcomes.unsent(
                str(error), same_as=digest(str(place.call)), fault=fault, is_write=self._is_write(place)
            )
        last = latest_on_path(place.earlier, result.request, result.digest)
        if last is None or last.digest != result.digest or result.changed_the_world:
            return result
        shorter = result.ok and len(result.observation) > 2 * len(_UNCHANGED)
        return replace(
            result, repeats=last.repeats + 1, observation=_UNCHANGED if shorter else result.observation
        )

    def _is_write(self, place: Place) -> bool:
        """Says whether a call that cannot be made would have changed something."""
        name, access = place.call.name, self._journal.task.access
        if name in self._offer.client or (
            name in (RUN_PROGRAM.name, RUN_SQL.name) and name not in self._catalog.tools
        ):
            return False
        if tool := self._catalog.tools.get(name):
            return tool.is_write and access.reaches(tool.source)
        # A tool that went away while its turn waited for approval is as likely a write as the others were.
        return self._offer.was_offered(name) and any(r.is_write for r in self._journal.state.open_results)

    async def _attempt(self, place: Place, tools: Mapping[str, Tool]) -> Result:
        call = place.call
        if place.index >= MAX_CALLS_PER_TURN:
            raise InvalidCall(f"Make at most {MAX_CALLS_PER_TURN} calls in one turn.")
        if call.name not in tools:
            raise InvalidCall(f"There is no tool {call.name!r}. The tools are: {', '.join(tools)}.")
        if call.problem:
            raise InvalidCall(call.problem)
        if call.name in self._offer.retired:
            reason = f"{call.name} is out of order. Use another tool."
            return await self._outcomes.unsent(reason, is_write=self._is_write(place))
        tool = tools[call.name]
        if call.name in self._offer.client:
            return await self._client.result(place)
        if tool is RUN_PROGRAM:
            return await self._programs.run(place, tools)
        if tool is CHOOSE_TABLE:
            return await self._enter(call)
        if tool is RUN_SQL:
            return await self._programs.run_sql(place)
        if call.name in BUILT_IN:
            result = await self._built_in.call(tool, call.arguments, place.focus, tools)
            return replace(result, digest=digest(f"{call} {result.observation}"))
        request = self._catalog.prepare(tool, call.as_written)
        if rejected := self._ledger.rejection(request):
            reason = f"This exact call has already failed, so change it. {rejected.observation}"
            unsent = await self._outcomes.unsent(reason, request, rejected.digest)
            return replace(unsent, status=rejected.status)
        if not tool.is_write:
            return await self._read(tool, request, place)
        write = await self._gate.as_write(request, place)
        if await self._gate.needs_plan(write) and (later := [one async for one in self._later(write, tools)]):
            await self._gate.plan([write, *later])
        return await self._gate.write(write)

    async def _later(self, first: Write, tools: Mapping[str, Tool]) -> AsyncIterator[Write]:
        """Gives the writes of the same turn that would wait for a person too."""
        place, added = first.place, self._journal.state.open_turn
        assert added is not None
        for index, call in list(enumerate(added.turn.calls))[place.index + 1 : MAX_CALLS_PER_TURN]:
            tool = tools.get(call.name)
            is_own = tool is None or tool.built_in or call.name in self._offer.client
            if tool and tool.is_write and not (is_own or call.problem or call.name in self._offer.retired):
                with suppress(InvalidCall):
                    request = self._catalog.prepare(tool, call.as_written)
                    write = await self._gate.as_write(request, replace(place, index=index, call=call))
                    if self._gate.joins(write, first) and not self._ledger.rejection(request):
                        yield write

    async def _read(self, tool: Tool, request: Request, place: Place) -> Result:
        last = latest_on_path(place.earlier, request)
        if last is not None and is_loop(last):
            return await self._outcomes.unsent(
                "This call keeps giving the same result: a loop.", request, last.digest
            )
        if last is None and (shared := self._ledger.shared_read(request)):
            return shared
        if self._journal.requests_left <= 0:
            return await self._outcomes.unsent(self._outcomes.out_of_requests, request)
        # After a 202, a model that asks the same again is waiting for the answer to change.
        is_polling = last and any(result.cause.status == polling.ACCEPTED for result in place.earlier)
        stale = last.digest if last and is_polling else None
        reply, requests = await polling.read(
            self._journal, self._catalog, request, lambda one: digest_of(one) == stale if stale else False
        )
        note = await self._outcomes.note_on_more(tool, place.call.arguments, request, reply)
        result = await self._outcomes.observed(request, reply, place, note)
        return replace(result, polls=requests - 1, shortfall=_MORE_PAGES if note else "")
