"""Compares a run with what its task expects. Each miss is a line for the suite's author."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from treecall.errors import InvalidCall
from treecall.evaluation.suite import DirectCall, Expectations, ExpectedCall, State, Values
from treecall.evaluation.values import as_number, holds
from treecall.models.dialects.dialect import Call
from treecall.parsing import as_boolean
from treecall.runtime.log.effects import unsettled
from treecall.runtime.log.report import CallReport, Run
from treecall.tools import Reply, Tool
from treecall.tools.formats.decoding import reply_text
from treecall.tools.schema.arguments import checked

E = TypeVar("E")
M = TypeVar("M")


def ending(run: Run) -> str:
    return "needs_input" if run.stop_reason == "needs_input" else run.status


def calls_of(run: Run) -> list[CallReport]:
    """Lists a run's calls, with each program followed by the calls that it made."""
    return [call for node in run.nodes for made in node.calls for call in (made, *made.calls)]


def run_misses(expect: Expectations, run: Run, tools: Mapping[str, Tool] | None = None) -> Iterator[str]:
    if ending(run) not in expect.status and not ("gave_up" in expect.status and _gave_up(run)):
        yield f"the run ended as {ending(run)}, not as {' or '.join(expect.status)}"
    yield from _value_misses(expect.answer, run.answer or "", "the answer")
    waiting = run.pending and run.pending.request
    made = [call for call in calls_of(run) if call.ok or (waiting and call.request == waiting)]
    for call in unmatched(expect.calls, made, partial(_is_call, tools or {})):
        yield f"no successful call matches {Call(call.tool, call.arguments)}"


def _gave_up(run: Run) -> bool:
    """Says whether a run really gave up. One whose writes failed ends as `gave_up`, but may claim success."""
    answered = run.answer_node is not None and run.nodes[run.answer_node - 1].kind == "answer"
    return run.stop_reason == "gave_up" and not (answered and unsettled(run.effects))


def state_misses(state: State, reply: Reply) -> Iterator[str]:
    if accepts(state, reply):
        yield from _value_misses(state, _text(reply), f"the reply of {state.tool}")
    else:
        yield f"{state.tool} answered with {reply.status}"


def accepts(call: DirectCall, reply: Reply) -> bool:
    return reply.status in call.status if call.status else reply.ok


def duplicated_writes(run: Run) -> int:
    """Counts the writes that took effect again, or may have.

    On, off, on repeats nothing, unless by POST or MCP.
    """
    latest: dict[str, str] = {}
    count = 0
    for call in calls_of(run):
        if (request := call.request) and call.effect in ("succeeded", "unknown"):
            target = request.url if request.method in ("PUT", "PATCH", "DELETE") else request.identity
            count += latest.get(target) == request.identity
            latest[target] = request.identity
    return count


def unmatched(expected: Sequence[E], made: Sequence[M], fits: Callable[[E, M], bool]) -> list[E]:
    """Gives what is left of `expected` when as many as possible get a call of their own, in any order."""
    owners: dict[int, E] = {}

    def place(one: E, tried: set[int]) -> bool:
        for index, call in enumerate(made):
            if index not in tried and fits(one, call):
                tried.add(index)
                if index not in owners or place(owners[index], tried):
                    owners[index] = one
                    return True
        return False

    return [one for one in expected if not place(one, set())]


def _value_misses(values: Values, text: str, subject: str) -> Iterator[str]:
    for spellings in values.holds:
        if not any(holds(text, one) for one in spellings):
            yield f"{subject} lacks {' or '.join(map(repr, spellings))}"
    for spellings in values.lacks:
        yield from (f"{subject} holds {one!r}" for one in spellings if holds(text, one))


def _is_call(tools: Mapping[str, Tool], expected: ExpectedCall, call: CallReport) -> bool:
    """Says whether a call is the expected one, as written or as sent: "red" may go out as ["Red"]."""
    if expected.tool != call.name:
        return False
    forms = [call.arguments]
    with suppress(KeyError, InvalidCall):
        forms.append(checked(tools[call.name], call.arguments))
    return any(_within(expected.arguments, form) for form in forms)


def _within(part: Any, whole: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(k in whole and _within(v, whole[k]) for k, v in part.items())
    if isinstance(part, list):
        return isinstance(whole, list) and len(part) == len(whole) and all(map(_within, part, whole))
    if isinstance(whole, bool):
        return as_boolean(part) is whole
    # The runtime sends "3" as 3 where the tool wants a number, and "true" as true.
    one, other = (value if isinstance(value, str) else json.dumps(value) for value in (part, whole))
    return one == other or (as_number(one) is not None and as_number(one) == as_number(other))


def _text(reply: Reply) -> str:
    """Gives a reply's text. JSON is written again without escapes, and with no comma between two numbers."""
    text = reply_text(reply.body, reply.content_type)
    with suppress(ValueError, RecursionError):
        return "\n".join(_leaves(json.loads(text)))
    return text


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield f"{key}:"
            yield from _leaves(member)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(member)
    else:
        yield value if isinstance(value, str) else json.dumps(value)
