"""Takes a program from its text to its result: check, restore its variables, run, and pause for approval.

To resume, it runs again from its first line over the calls in the log. No state of the sandbox is stored.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from treecall.models.dialects.dialect import Call
from treecall.models.dialects.programs import RUN_PROGRAM, RUN_SQL, functions_among
from treecall.retriever import Retriever
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.results import Place, digest
from treecall.runtime.log.effects import effects_of, unsettled
from treecall.runtime.log.events import NodeAdded, RunFinished, WriteIntended
from treecall.runtime.log.store import Kept
from treecall.runtime.programs import output
from treecall.runtime.programs.checking import check
from treecall.runtime.programs.hosts import Live, Replaying, log_call
from treecall.runtime.programs.learned_shapes import LearnedShapes
from treecall.runtime.programs.placeholders import without_held
from treecall.runtime.programs.reply_keys import wrong_keys
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.rewriting import rewritten
from treecall.runtime.programs.sandbox import Ending, Sandbox, SandboxSession, Stopped
from treecall.runtime.programs.source import Refused, Source, with_helpers
from treecall.runtime.programs.statement_calls import is_for_a_model
from treecall.runtime.tree import Result
from treecall.tools import Reply, Tool
from treecall.tools.resources.identities import UNKNOWN, identity_of_rows
from treecall.tools.schema.arguments import checked
from treecall.tools.schema.numerals import long_decimals

_FOUND_AT_ONCE = 3


@dataclass(frozen=True, slots=True)
class _Earlier:
    """Holds a program that ran further up the branch."""

    node: int
    index: int
    source: Source
    result: Result

    @property
    def has_variables(self) -> bool:
        return self.result.program in ("finished", "raised")


class Programs:
    def __init__(
        self,
        requests: Requests,
        retriever: Retriever,
        observer: Observer,
        sandbox: Sandbox,
        shapes: LearnedShapes,
    ) -> None:
        self._requests = requests
        self._journal = requests.journal
        self._retriever = retriever
        self._observer = observer
        self._sandbox = sandbox
        self._shapes = shapes
        self._tables = requests.tables
        self._owner = requests.journal.task.access.scope

    async def run(self, place: Place, tools: Mapping[str, Tool]) -> Result:
        """Carries out a call to `run_program`.

        Raises `InvalidCall`, and `Paused` when the run has to wait.
        """
        code, functions = checked(RUN_PROGRAM, place.call.arguments)["code"], functions_among(tools.values())
        writes = [name for name, tool in functions.items() if tool.is_write]
        await self._finish_write(place)
        earlier = list(self._earlier())
        is_write = any(f"{name}(" in code for name in writes)  # All there is to go by, if it does not parse.
        try:
            source = Source(code)
            needed = _needed(source, [one for one in earlier if one.has_variables])
            writers = with_helpers(writes, [*(one.source for one in needed), source])
            is_write = source.may_call_after(writers, 0)
            rewritten(source, writers)
            if not self._journal.state.open_program:
                await self._check(source, functions, earlier, needed, is_write=is_write)
        except Refused as refusal:
            return await self._refused(refusal, place, tools, is_write=is_write)
        ran = await self._run(source, place, functions, needed) or await self._run(
            source, place, functions, []
        )
        assert ran is not None
        return await self._result(*ran, source, place, functions, needed, writers)

    async def run_sql(self, place: Place) -> Result:
        """Carries out `run_sql` like a program that needs no sandbox. Raises `InvalidCall` and `Paused`."""
        text = checked(RUN_SQL, place.call.arguments)["sql"]
        await self._finish_write(place)
        host = Live(self._requests, {}, place, self._began(place.node), {}, lambda *_: None)
        try:
            table = await host.statement(text, place.call)
        except Stopped:  # The rehearsal has come to a write that it cannot plan.
            await self._ask(host, is_whole=False)
            raise
        await self._ask(host, is_whole=True)
        assert table is not None
        result = await host.statement_result(table, place)
        calls = tuple(self._journal.state.open_program)
        return replace(result, program="finished" if result.ok else "raised", calls=calls)

    async def _ask(self, host: Live, *, is_whole: bool) -> None:
        """Shows a person any writes that were held back, which pauses the run."""
        if rehearsal := host.rehearsal:
            await self._requests.gate.plan(rehearsal.writes, is_whole=is_whole, requests=rehearsal.reads)
            await self._requests.gate.write(rehearsal.writes[0])

    async def _finish_write(self, place: Place) -> None:
        """Finishes the write that was under way or waiting when the run stopped. That needs no sandbox."""
        step = len(self._journal.state.open_program) + 1
        if intent := self._journal.recall(WriteIntended, (place.node, place.index, step)):
            place = replace(place, call=Call(intent.tool, intent.arguments), step=step)
            result = await self._requests.gate.carry_out(intent, place)
            log_call(self._journal, place, result, int(result.origin == "api"))

    async def _check(
        self,
        source: Source,
        functions: Mapping[str, Tool],
        earlier: Sequence[_Earlier],
        needed: Sequence[_Earlier],
        *,
        is_write: bool,
    ) -> None:
        variables = {name for one in needed for name in one.source.bound}
        failed = (one.source for one in earlier if one.result.fault == "tool")
        missed = {name for one in failed for name, _ in one.calls if name not in one.bound} - variables
        check(source, functions, variables, missed)
        # A program that only reads loses nothing by running into its mistake, and documents can be wrong.
        if is_write:
            sources = [*(one.source for one in needed), source]
            used = (name for one in sources for name in one.used.keys() & functions.keys())
            shapes = {name: self._shapes.of(self._owner, functions[name]) for name in used}
            async for refusal, is_certain in wrong_keys(self._sandbox, sources, shapes):
                if is_certain or not any(str(refusal) in one.result.observation for one in earlier):
                    raise refusal

    async def _run(
        self, source: Source, place: Place, functions: Mapping[str, Tool], needed: Sequence[_Earlier]
    ) -> tuple[Ending, list[str]] | None:
        """Runs a program after the earlier ones that it needs, and gives its ending and the host's remarks.

        It gives None if the earlier programs no longer run as they did.
        """
        learn = partial(self._shapes.learn, self._owner)
        decimals = long_decimals("\n".join([*(one.source.text for one in needed), source.text]))
        origins = self._origins(place)
        origin = origins[place.node, place.index]
        host = Live(self._requests, functions, place, self._began(origin[0]), decimals, learn)
        async with self._sandbox.session(host.zone) as session:
            for one in needed:
                node, index = origins[one.node, one.index]
                past = Replaying(self._requests, functions, one.result.calls, self._began(node), decimals)
                ending = await self._feed(session, one.source, node, index, functions, past)
                if ending.kind != one.result.program or past.step != len(one.result.calls):
                    return None
            ending = await self._feed(session, source, *origin, functions, host)
        await self._ask(host, is_whole=ending.kind == "finished")
        return ending, list(host.remarks.values())

    async def _feed(
        self,
        session: SandboxSession,
        source: Source,
        node: int,
        index: int,
        functions: Mapping[str, Tool],
        host: Replaying,
    ) -> Ending:
        used = {name: not tool.is_write for name, tool in functions.items() if name in source.used}
        return await session.run(rewritten(source), used, f"{self._journal.run} {node} {index}", host)

    async def _result(
        self,
        ending: Ending,
        remarks: Sequence[str],
        source: Source,
        place: Place,
        functions: Mapping[str, Tool],
        needed: Sequence[_Earlier],
        writers: Collection[str],
    ) -> Result:
        calls, task = self._journal.state.open_program, self._journal.task
        last = calls[-1][1] if calls and ending.kind != "finished" else None
        failed = last if last and not (last.ok or last.is_left_out) else None
        names = [] if failed else [n for one in (*(e.source for e in needed), source) for n, _ in one.calls]
        reads = [name for name in names if name in functions and not functions[name].is_write][-2:]
        shapes = {name: (functions[name], self._shapes.of(self._owner, functions[name])) for name in reads}
        written = output.writes_of(calls)
        called = (name for name in reversed(names) if name in functions)
        replies = {name: self._shapes.latest(self._owner, functions[name]) for name in called}
        failure = output.failure_of(
            ending, source, shapes, replies, task.requests[-1], functions, self._tables
        )
        notes = [*remarks, written, self._unreached(place), failure]
        identity = identity_of_rows(self._tables, functions[reads[-1]]) if reads else UNKNOWN
        focus = replace(place.focus, arguments={}, identity=identity)
        printed, limit = without_held(ending.output, "(left out)"), task.budget.observation_tokens
        if is_for_a_model(self._journal):
            text, is_whole = await output.fitted(printed, notes, self._observer, limit, focus)
        else:  # The remarks are advice for a model.
            text, is_whole = "\n".join(filter(None, notes[len(remarks) :])), False
        if not is_whole:
            self._journal.keep(Kept(place.handle, Reply(200, printed.encode(), "text/plain"), ()))
        return Result(
            text,
            ok=ending.kind == "finished" and not (ending.gave_up and written),
            digest=digest(f"{source.text} {ending} {notes}"),
            reply=None if is_whole else place.handle,
            adds=tuple(name for _, result in calls for name in result.adds),
            # A write that failed speaks for itself.
            is_write=source.may_call_after(writers, ending.line)
            and not (failed and failed.request and failed.is_write),
            program=ending.kind,
            calls=tuple(calls),
        )

    async def _refused(
        self, refusal: Refused, place: Place, tools: Collection[str], *, is_write: bool
    ) -> Result:
        task, found = self._journal.task, list[str]()
        if refusal.missing and task.tools is None:
            query = refusal.missing.replace("_", " ")
            hits = await self._retriever.search(query, _FOUND_AT_ONCE, task.access.limit)
            exact = self._requests.catalog.tools.get(refusal.missing)
            nearest = [*([exact] if exact and task.access.allows(exact) else []), *(hit.tool for hit in hits)]
            found = list(dict.fromkeys(tool.name for tool in nearest if tool.name not in tools))
        more = f" You can now also call: {', '.join(found)}." if found else ""
        return Result(
            await self._requests.outcomes.fitted(f"Not run. {refusal}{more}"),
            digest=digest(str(place.call)),
            fault="tool" if refusal.missing else "arguments",
            adds=tuple(found),
            is_write=is_write,
            program="refused",
        )

    def _earlier(self) -> Iterator[_Earlier]:
        state = self._journal.state
        assert state.open_turn is not None
        turns = [(node.id, node.outcomes) for node in state.nodes[state.open_turn.parent].path]
        turns.append(
            (state.open_turn.node, tuple(zip(state.open_turn.turn.calls, state.open_results, strict=False)))
        )
        for node, outcomes in turns:
            for index, (call, result) in enumerate(outcomes):
                if result.program and not result.is_statement:
                    with suppress(Refused):
                        yield _Earlier(node, index, Source(str(call.arguments["code"])), result)

    def _origins(self, place: Place) -> dict[tuple[int, int], tuple[int, int]]:
        """Gives, for each program, the one whose clock and random numbers it has.

        After one that failed between its writes, they stay as they were, so that a new try makes the same
        requests and can pass over those that were sent.
        """
        origins, unfinished = {}, None
        for one in self._earlier():
            origins[one.node, one.index] = unfinished or (one.node, one.index)
            if any(result.changed_the_world or result.origin == "cache" for _, result in one.result.calls):
                unfinished = None if one.result.ok else origins[one.node, one.index]
        return origins | {(place.node, place.index): unfinished or (place.node, place.index)}

    def _unreached(self, place: Place) -> str:
        """Tells the model of the approved writes that the program has not come to."""
        if not any(self._journal.state.approvals.approved_to_come):
            return ""
        effects = effects_of([*(entry.event for entry in self._journal.entries), RunFinished("incomplete")])
        own = (one for one in unsettled(effects) if (one.node, one.call) == (place.node, place.index))
        unsent = [one for one in own if one.effect == "unsent" and one.request]
        return (
            f"[{len(unsent):,} of the approved writes were not sent, the first being {unsent[0]}.]"
            if unsent
            else ""
        )

    def _began(self, node: int) -> float:
        added = self._journal.recall(NodeAdded, node)
        return next(entry.at for entry in self._journal.entries if entry.event is added)


def _needed(source: Source, earlier: list[_Earlier]) -> list[_Earlier]:
    """Gives the earlier programs that have to run again: all, or none if their names are not used."""
    return earlier if any(one.source.bound.keys() & source.used.keys() for one in earlier) else []
