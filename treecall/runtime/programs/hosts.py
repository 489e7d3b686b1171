"""Answers a program's calls: from the log as far as that goes, and from there on for real."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Any

from treecall.compression.formats.files import file_with
from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.models.dialects.programs import as_statement
from treecall.runtime.calls.results import Place, digest
from treecall.runtime.calls.writes.gate import GONE
from treecall.runtime.calls.writes.review import Write
from treecall.runtime.log.events import PlannedWrite, ProgramCalled, ResultTable
from treecall.runtime.log.journal import Journal
from treecall.runtime.programs import placeholders
from treecall.runtime.programs.output import remark_on_rows
from treecall.runtime.programs.rehearsal import Rehearsal
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.sandbox import HELD, Arguments, CallFailed, Held, Stopped
from treecall.runtime.programs.statement_calls import result_of, table_of
from treecall.runtime.programs.values import Decimals, call_of, value_of
from treecall.runtime.tree import Result
from treecall.tools import Request, Tool

Outcomes = Sequence[tuple[Call, Result]]

_READS_AT_ONCE = 16
_SPARE_CALLS = 20
_LARGE_BYTES = 64 * 1024
_DEPENDS = "It needs the result of a write that the user has left out."
_DIVERGED = "It could not be resumed, since it no longer makes the calls that it made before."


class Replaying:
    """Answers a program's calls from the log.

    Its clock stands still but for sleeping, so that a program sees the same times on every run.
    """

    def __init__(
        self,
        requests: Requests,
        functions: Mapping[str, Tool],
        logged: Outcomes,
        began: float,
        decimals: Decimals,
    ) -> None:
        self._time = began
        self._decimals = decimals
        self.is_rehearsing = False
        self.step = 0
        self._requests = requests
        self._journal = requests.journal
        self._functions = functions
        self._logged = logged
        self._replies: dict[int, Any] = {}
        """This is what the program got for each write, by step. For a statement's write, that is its rows."""

    @property
    def now(self) -> datetime:
        return self._journal.local_time(self._time)

    @property
    def zone(self) -> tzinfo:
        if self._journal.task.has_local_clock:
            return self.now.tzinfo or UTC
        return UTC

    async def call(self, function: str, calls: Sequence[Arguments]) -> list[Any]:
        tool = self._functions[function]
        return await self._from_log(
            function, [call_of(tool, arguments, self._decimals) for arguments in calls]
        )

    async def sql(self, text: str) -> Any:
        """Gives a statement's rows from the log, where its requests precede one call with its table."""
        calls = [call for call, _ in self._logged[self.step :]]
        if (closing := as_statement(text)) not in calls:
            raise Stopped(_DIVERGED)
        start, self.step = self.step, self.step + calls.index(closing) + 1
        *steps, result = (one for _, one in self._logged[start : self.step])
        writes = [one for one in steps if one.is_write]
        if len(writes) == 1 and writes[0].is_left_out:
            return HELD
        if not result.ok or result.notice or (table := await table_of(result, self._journal)) is None:
            raise CallFailed(f"sql: {result.notice or result.observation}")
        if writes:
            self._replies[self.step - 1] = _rows(table)
        return _rows(table)

    async def sleep(self, seconds: float) -> None:
        self._time += seconds

    def reply_headers(self) -> dict[str, str]:
        return dict(self._logged[self.step - 1][1].headers) if self.step else {}

    async def read_file(self, file: str) -> str:
        try:
            return await self._requests.outcomes.files.text(file, self._requests.observer.workers)
        except InvalidCall as error:
            raise CallFailed(str(error)) from None

    async def new_file(self, name: str, text: str) -> str:
        contents = await asyncio.to_thread(lambda: file_with(text.encode(), name))
        if not self._requests.outcomes.files.add(contents, is_for_user=True):
            raise CallFailed("The run has no room for another file.")
        return contents.file.id

    async def _from_log(self, function: str, calls: Sequence[Call]) -> list[Any]:
        logged = self._logged[self.step : self.step + len(calls)]
        if [call for call, _ in logged] != calls:
            raise Stopped(_DIVERGED)
        self.step += len(calls)
        for _, result in logged:
            if not (result.ok or result.is_left_out):
                raise CallFailed(f"{function}: {result.observation}")
        return [await self._value(result) for _, result in logged]

    async def _value(self, result: Result) -> Any:
        if result.is_left_out:
            return HELD
        if result.request is None:  # The runtime answered it itself.
            return result.observation
        if (kept := await self._journal.kept(result.reply) if result.reply else None) is None:
            return None
        if len(kept.reply.body) > _LARGE_BYTES:
            return await asyncio.to_thread(value_of, kept.reply, kept.drop, self._decimals)
        return value_of(kept.reply, kept.drop, self._decimals)


class Live(Replaying):
    """Makes a program's new calls for real.

    Each goes into the log first and is answered from there, just as it will be after a restart.
    """

    def __init__(
        self,
        requests: Requests,
        functions: Mapping[str, Tool],
        place: Place,
        began: float,
        decimals: Decimals,
        learn: Callable[[Tool, Any], None],
    ) -> None:
        super().__init__(requests, functions, requests.journal.state.open_program, began, decimals)
        self.rehearsal: Rehearsal | None = None
        self.remarks: dict[str, str] = {}
        """These tell the model what to know of each function's replies, whatever the program prints."""
        self._place = place
        self._learn = learn
        self._turns = asyncio.Semaphore(_READS_AT_ONCE)
        self._latest = began + requests.journal.task.budget.seconds

    async def call(self, function: str, calls: Sequence[Arguments]) -> list[Any]:
        tool = self._functions[function]
        # Calls that are never sent cost no request, and a loop may go on catching their errors.
        if self.step + len(calls) > self._journal.task.budget.tool_calls + _SPARE_CALLS:
            raise Stopped(f"A run can make at most {self._journal.task.budget.tool_calls:,} calls.")
        made = [call_of(tool, arguments, self._decimals) for arguments in calls]
        places = [replace(self._place, call=call, step=at) for at, call in enumerate(made, self.step + 1)]
        if self.rehearsal:
            return [await self.rehearsal.call(tool, place) for place in places]
        new = places[len(self._logged) - self.step :]
        if [call for call, _ in self._logged[self.step :][: len(made)]] != made[: len(made) - len(new)]:
            raise Stopped(_DIVERGED)
        if new and tool.is_write:
            if not await self.write(new[0]):
                return [Held(1)]
        elif new:
            outcomes = await asyncio.gather(*(self._read(tool, place) for place in new))
            for place, (result, requests) in zip(new, outcomes, strict=True):
                log_call(self._journal, place, result, requests)
        values = await self._from_log(function, made)
        for _, one in self._logged[self.step - len(made) : self.step]:
            if one.shortfall:
                remark = f"[Not every row of {function} could be read, since {one.shortfall}.]"
                self.remarks[f"rows of {function}"] = remark
        for value in values[:1] if values[:1] != [HELD] else ():
            self._learn(tool, value)
            if self.remarks.get(function) != "":  # Once a call was in order, the others were no guess.
                task = self._journal.task.requests[-1]
                self.remarks[function] = remark_on_rows(function, tool, made[0].arguments, value, task)
        declared = self._requests.catalog.declared_headers(tool.source)
        if shown := {name: value for name, value in self.reply_headers().items() if name in declared}:
            self.remarks[""] = f"[After {function}, reply_headers() gave {shown}.]"
        return values

    async def sql(self, text: str) -> Any:
        closing = as_statement(text)
        if self.rehearsal or closing not in (call for call, _ in self._logged[self.step :]):
            if self.step > self._journal.task.budget.tool_calls + _SPARE_CALLS:
                raise Stopped(f"A run can make at most {self._journal.task.budget.tool_calls:,} calls.")
            planned = len(self.rehearsal.writes) if self.rehearsal else 0
            table = await self.statement(text, closing)
            if self.rehearsal:
                if isinstance(table, Result):
                    raise Stopped
                if table:
                    return _rows(table)
                # A placeholder names one row of the plan.
                return Held(planned + 1) if len(self.rehearsal.writes) == planned + 1 else HELD
            assert table is not None
            if isinstance(table, ResultTable) and table.notes:
                self.remarks["notes of sql"] = f"[{' '.join(table.notes)}]"
            place = replace(self._place, call=closing, step=len(self._logged) + 1)
            self.log(place, await self.statement_result(table, place), 0)
        return await super().sql(text)

    async def statement(self, text: str, call: Call) -> ResultTable | Result | None:
        """Runs a statement.

        Gives its table, the result of its failure, or None if its writes are held back.
        """
        from treecall.runtime.programs.statements import run_statement  # The SQL parser is slow to import.

        try:
            if placeholders.is_held(call):
                raise Stopped(_DEPENDS)
            return await run_statement(text, self, self._requests, replace(self._place, call=call))
        except InvalidCall as error:
            said = await self._requests.outcomes.fitted(str(error))
            return Result(said, digest=digest(f"{call} {said}"), fault="arguments", is_statement=True)

    async def statement_result(self, table: ResultTable | Result, place: Place) -> Result:
        """Makes a statement's result from its table. The statement has failed if one of its writes has."""
        if isinstance(table, Result):
            return table
        result = await result_of(table, place, self._journal, self._requests.observer)
        writes = (one for _, one in self._logged[self.step :] if one.is_write)
        return replace(result, ok=all(one.ok or one.is_left_out for one in writes))

    async def write(self, place: Place) -> bool:
        """Makes a write and logs it. Gives False if it is held back for approval."""
        tool = self._requests.catalog.tools.get(place.call.name)
        if tool and self.rehearsal:
            await self.rehearsal.call(tool, place)
            return False
        if tool is None:
            result: Result | None = await self._requests.outcomes.unsent(GONE, fault="denied", is_write=True)
        else:
            result = await self._write(tool, place)
        if result:
            self.log(place, result, int(result.origin == "api"))
        return result is not None

    def log(self, place: Place, result: Result, requests: int) -> None:
        log_call(self._journal, place, result, requests)

    def reply_headers(self) -> dict[str, str]:
        if self.rehearsal and self.rehearsal.headers is None:
            raise Stopped
        return dict(self.rehearsal.headers or ()) if self.rehearsal else super().reply_headers()

    async def sleep(self, seconds: float) -> None:
        is_real = self.step == len(self._logged) and not self.rehearsal
        if self._time + seconds > self._latest or (is_real and seconds > self._journal.seconds_left):
            raise Stopped(f"The run has no time left to sleep for {seconds:g} seconds.")
        self._time += seconds
        if is_real:
            await asyncio.sleep(seconds)

    async def _read(self, tool: Tool, place: Place) -> tuple[Result, int]:
        if placeholders.is_held(place.call):
            return await self._without_its_input(), 0
        async with self._turns:
            return await self._requests.read(tool, place)

    async def _write(self, tool: Tool, place: Place) -> Result | None:
        """Gives a write's result, or None if it is held back and the rest is only rehearsed."""
        if placeholders.is_held(place.call):
            return await self._without_its_input()
        try:
            write = await self._as_write(self._requests.prepare(tool, place), place)
        except InvalidCall as error:
            return await self._requests.invalid(tool, error)
        if write.repeat and write.repeat.reply:
            return replace(write.repeat.reply, origin="cache", effect=None, is_write=False)
        if not await self._requests.gate.needs_plan(write):
            return await self._requests.gate.write(write)
        self.rehearsal = Rehearsal(write, self._requests, self._decimals, self._as_write, self._value)
        self.is_rehearsing = True
        return None

    async def _without_its_input(self) -> Result:
        return replace(await self._requests.outcomes.unsent(_DEPENDS), is_left_out=True)

    async def _as_write(self, request: Request, place: Place) -> Write:
        write = await self._requests.gate.as_write(request, place)
        for row in self._journal.state.approvals.ready(place.index, place.call.name):
            with suppress(LookupError, InvalidCall):
                if await self._fills_in(write, row):
                    return replace(write, planned=row)
        return write

    async def _fills_in(self, write: Write, row: PlannedWrite) -> bool:
        """Says whether a write is the row, with the real replies' values for its placeholders."""
        values = {
            need.text: placeholders.value_at(await self._reply_to(need.write), need.path)
            for need in row.needs
        }
        assert row.call is not None
        return placeholders.is_filled_in(row.call.arguments, write.place.call.arguments, values)

    async def _reply_to(self, write: str) -> Any:
        """Gives the reply to a planned write. Raises `LookupError` if the write has not succeeded."""
        step = self._journal.state.approvals.steps[write]
        if not (result := self._logged[step - 1][1]).ok:
            raise LookupError(write)
        if step not in self._replies:
            self._replies[step] = await self._value(result)
        return self._replies[step]


def _rows(table: ResultTable) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def log_call(journal: Journal, place: Place, result: Result, requests: int) -> None:
    journal.record(ProgramCalled(place.node, place.index, place.step, place.call, result, requests))
