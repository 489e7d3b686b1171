"""Turns a run into a saved task's steps, or says why those would not do the same job without a model."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from treecall.compression import READ_REPLY
from treecall.config import explain
from treecall.errors import RequestError
from treecall.models.dialects.programs import CHOOSE_TABLE, RUN_PROGRAM, RUN_SQL
from treecall.runtime.calls.built_in_tools import SEARCH_TOOLS
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.log.report import CallReport, NodeReport, Run
from treecall.runtime.log.store import Store
from treecall.runtime.saved import plain_calls
from treecall.runtime.saved.definition import MAX_QUESTION, Argument, Definition, Step
from treecall.runtime.saved.inspection import Inspector
from treecall.runtime.saved.lifting import Lifter, Scalar
from treecall.runtime.saved.running import saved_call_in
from treecall.runtime.tables.syntax import parse

_NO_PART = {tool.name for tool in (CHOOSE_TABLE, SEARCH_TOOLS, READ_REPLY)}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_IN_ONE_STEP = "Ask for it again as one statement or program, or save a statement."


@dataclass(frozen=True, slots=True)
class RecordedTask:
    definition: Definition
    notes: tuple[str, ...]


@dataclass(slots=True)
class _Part:
    step: Step
    node: int
    writes: bool
    seen: str
    """This is what the model was shown of the step's result."""
    reply: plain_calls.EarlierReply | None = None
    """The reply is set only for a plain call."""


async def recorded(
    run: Run,
    store: Store,
    inspector: Inspector,
    dates: Mapping[str, str],
    known: Mapping[str, tuple[Any, Argument]] | None = None,
    words: str | None = None,
) -> RecordedTask:
    """Turns a run into a definition. Raises `RequestError` with the reason if it cannot be saved.

    `words` stand in for the run's task.
    """
    made = _calls_of(run)
    replies = []
    for _, call in made:
        kept = await store.kept(run.id, call.reply) if call.reply and call.request else None
        replies.append(kept.reply.body if kept else call.observation or "")
    zone = ZoneInfo(run.task.time_zone) if run.task.time_zone else None
    today = datetime.fromtimestamp(run.created, UTC).astimezone(zone).date()
    said = "\n".join(run.task.own_words)[-MAX_QUESTION:] if words is None else words
    recorder = _Recorder(run, inspector, Lifter(said, today, dates, known))
    try:
        return await asyncio.to_thread(recorder.record, made, replies)
    except ValidationError as error:
        raise _refusal(f"it is too large ({explain(error)})", _IN_ONE_STEP) from None


def _calls_of(run: Run) -> list[tuple[int, CallReport]]:
    """Gives the calls on the way to the answer, or to the statement or program that waits for approval."""
    if run.undoes:
        raise _refusal("it is an undo, which applies to one run only", "Save the run that made the change.")
    if saved := saved_call_in(run.entries):
        raise _refusal(
            f"it ran the saved task `{saved.name}`", "Export that, and import it under a new name."
        )
    if run.task.files or run.task.client_tools:
        raise _refusal("it had files or tools of its client's, which a later run lacks", "Ask without them.")
    is_planned = bool(run.pending) and all(
        one.name in (RUN_SQL.name, RUN_PROGRAM.name) for one in run.nodes[-1].calls
    )
    if run.status != "completed" and not is_planned:
        raise _refusal(f"its status is `{run.status}`", "Save a run that has completed.")
    path: list[NodeReport] = []
    at = run.nodes[-1].id if is_planned else run.answer_node
    while at:
        path.insert(0, run.nodes[at - 1])
        at = path[0].parent
    return [(node.id, call) for node in path for call in node.calls if call.name not in _NO_PART]


class _Recorder:
    def __init__(self, run: Run, inspector: Inspector, lifter: Lifter) -> None:
        self._run = run
        self._inspector = inspector
        self._lifter = lifter
        self._parts: list[_Part] = []
        self._notes: list[str] = []
        self._made: set[str] = set()
        task = run.task
        self._seen = [(0, one.text) for one in task.recalled]
        self._seen += [(0, one.content) for one in task.conversation if one.role == "assistant"]
        """This is what the model had read, each text with the node that showed it."""

    def record(self, made: Sequence[tuple[int, CallReport]], replies: Sequence[str | bytes]) -> RecordedTask:
        for (node, call), reply in zip(made, replies, strict=True):
            if call.ok is False:
                self._pass_over(call)
            elif not call.repeats and (part := self._part(node, call, reply, [one for _, one in made])):
                self._add(part)
            if call.ok or call.calls:
                self._seen.append((node, call.observation or ""))
        if not self._parts:
            raise _refusal("its answer rests on no call to an API", "There is nothing to run again.")
        self._check_decisions()
        run, parts = self._run, self._parts
        is_asked = run.task.sql is None and len(run.task.own_words) == 1 and len(run.input) <= MAX_QUESTION
        is_answer = len(parts) == 1 and not parts[0].reply and self._is_the_answer(parts[0])
        if run.task.sql is None and not is_answer and not any(one.writes for one in parts):
            self._notes.append("It answers with what its steps give, without the model's words about that.")
        self._notes += [
            f"`{name}` moves with the calendar, as `{one.relative}`."
            for name, one in self._lifter.arguments.items()
            if one.relative
        ]
        definition = Definition(
            question=run.input if is_asked else "",
            match=is_asked and is_answer and not parts[0].writes,
            arguments=self._lifter.arguments,
            steps=self._steps(),
        )
        return RecordedTask(definition, tuple(self._notes))

    def _pass_over(self, call: CallReport) -> None:
        if any(one.effect in ("succeeded", "unknown") for one in call.tool_calls):
            raise _refusal("one of its steps failed after it had changed something", _IN_ONE_STEP)

    def _part(self, node: int, call: CallReport, reply: str | bytes, every: list[CallReport]) -> _Part | None:
        tool, earlier = self._inspector.catalog.tools.get(call.name), None
        if call.name == RUN_SQL.name and not call.request:
            statement = parse(call.arguments["sql"])
            if statement.verb in ("describe", "show") or statement.is_explained:
                return None
            step = Step(sql=call.arguments["sql"])
        elif call.name == RUN_PROGRAM.name and not call.request:
            step = Step(program=call.arguments["code"])
        elif function := next((name for name, one in self._inspector.functions.items() if one is tool), None):
            assert tool is not None
            arguments = call.arguments
            whole = plain_calls.without_paging(tool, arguments)
            pages = [one for one in every if one.ok and one.name == call.name]
            if sum(plain_calls.without_paging(tool, one.arguments) == whole for one in pages) > 1:
                if not tool.is_write and f"{function}{whole}" in self._made:
                    return None
                self._made.add(f"{function}{whole}")
                arguments = whole
            earlier = plain_calls.EarlierReply(f"reply_{len(self._parts) + 1}", plain_calls.as_data(reply))
            before = [one.reply for one in self._parts if one.reply and one.node < node]
            step = Step(
                program=plain_calls.as_program(function, arguments, earlier.variable, before, self._lifter)
            )
        else:
            raise _refusal(f"it called {call.name}, which you cannot call now", "Ask for it again.")
        return _Part(step, node, self._inspector.writes(step), call.observation or "", earlier)

    def _add(self, part: _Part) -> None:
        """Adds a step with its values as arguments. A statement that a person wrote is kept as it is."""
        if self._run.task.sql is None:
            known = len(self._lifter.constants)
            part.step = self._inspector.lifted(part.step, self._lifter)
            for value in self._lifter.constants[known:]:
                self._check_origin(value, part)
        self._parts.append(part)

    def _check_origin(self, value: Scalar, part: _Part) -> None:
        """Refuses a value that the model has taken from a reply, since the next reply may have another."""
        seen = [text for node, text in self._seen if node < part.node]
        if (
            not seen
            or self._inspector.is_documented(value)
            or (self._run.is_guided and not self._run.continues)
        ):
            return
        if any(Said(text).has(str(value)) for text in seen):
            cause = (
                f"the model took {str(value)[:80]!r} from an earlier reply, and it may be another next time"
            )
            raise _refusal(cause, _IN_ONE_STEP)
        if part.writes and isinstance(value, str) and " " in value:
            raise _refusal(f"the model wrote {value[:80]!r} itself, after reading a reply", _IN_ONE_STEP)

    def _check_decisions(self) -> None:
        """Refuses, or notes, a write that the model may have made only because of what it had read.

        A write that chooses its own rows gets the note.
        """
        for part in (one for one in self._parts if one.writes):
            reads = [one for one in self._parts if one.node < part.node and not one.writes]
            if not (unused := [one for one in reads if not (one.reply and one.reply.is_used)]):
                continue
            if part.reply or part.step.text.lstrip().upper().startswith("INSERT"):
                raise _refusal("the model decided on a write after reading a reply", _IN_ONE_STEP)
            note = f"Its writes are made whatever the {len(unused)} reading step(s) before them find."
            self._notes = list(dict.fromkeys([*self._notes, note]))

    def _steps(self) -> tuple[Step, ...]:
        """Joins the parts into steps.

        A reply that only served to find an id is not shown, and the writes of a turn stay one plan.
        """
        steps: list[Step] = []
        for at, part in enumerate(self._parts):
            if part.reply is None:
                steps.append(part.step)
                continue
            lines, before = [part.step.text], self._parts[at - 1]
            if not (part.writes or part.reply.is_used):
                lines.append(plain_calls.printing(part.reply.variable))
            is_one_plan = before.writes and part.writes
            if at and before.reply and (before.reply.is_used or is_one_plan):
                lines.insert(0, steps.pop().text)
            steps.append(Step(program="\n".join(lines)))
        return tuple(steps)

    def _is_the_answer(self, part: _Part) -> bool:
        """Says whether the model only put the result into words, and neither picked from it nor added."""
        run = self._run
        if run.is_guided:
            return True
        answer = re.sub(r"(?<=\d),(?=\d{3})", "", run.answer or "")
        if part.step.sql:
            found = [str(cell) for row in (run.result.rows if run.result else ()) for cell in row]
        else:
            found = [line.split()[-1] for line in part.seen.splitlines() if line.strip()]
        numbers = {*_NUMBER.findall(part.seen), *_NUMBER.findall(run.input)}
        said = Said(answer[:MAX_QUESTION])
        return bool(found) and all(map(said.has, found)) and set(_NUMBER.findall(answer)) <= numbers


def _refusal(cause: str, fix: str) -> RequestError:
    message = f"This run cannot be run again without a model: {cause}. {fix}"
    return RequestError(message, param="run", code="run_not_savable")
