"""The one rule for repeats, for calls, programs, statements and follow-ups alike.

A write is a repeat if an earlier call of the conversation has sent the same request, and nothing since may
have undone it. One call's own loop may repeat itself, unless the outcome is unknown.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from treecall.runtime.calls.results import Place
from treecall.runtime.log.fold import RunState
from treecall.runtime.log.mending import fields_of, path_of
from treecall.runtime.log.report import Run
from treecall.runtime.tree import Result
from treecall.tools import Request


@dataclass(frozen=True, slots=True)
class Repeat:
    is_in_doubt: bool
    is_from_another_run: bool = False
    is_in_force: bool = False
    """Nothing has been changed since, so that holding the repeat back leaves nothing undone."""
    reply: Result | None = None
    """A program that is tried again passes over the write, and gets this."""

    @property
    def warning(self) -> str:
        done = "been sent, and may have succeeded" if self.is_in_doubt else "succeeded"
        return "" if self.is_from_another_run else f"This exact write has already {done}."


@dataclass(frozen=True, slots=True)
class _Sent:
    request: Request
    is_in_doubt: bool
    call: Hashable
    result: Result | None = None
    """None if another run sent it."""
    made_by: Result | None = None
    """The result of its call or program, once that has ended."""


class Repeats:
    """Judges the writes of one call."""

    def __init__(self, state: RunState, place: Place, other_runs: Sequence[Run]) -> None:
        self._state = state
        self._is_repeated_turn = place.repeated_turn
        self._history: list[_Sent] = []
        self._by_request = defaultdict[str, list[int]](list)
        for sent in _earlier(state, other_runs):
            self._add(sent)
        self._own_from = len(self._history)
        self._steps_read = 0

    def of(self, request: Request, *, is_step: bool, creates: bool) -> Repeat | None:
        self._read_own()
        history, places = self._history, self._by_request[request.identity]
        own = [at for at in places if at >= self._own_from]
        if own and history[own[-1]].is_in_doubt:
            return Repeat(is_in_doubt=True, is_in_force=own[-1] == len(history) - 1)
        calls = [
            list(same) for _, same in groupby(places[: len(places) - len(own)], lambda at: history[at].call)
        ]
        if not calls:
            return None
        last, since = history[calls[-1][-1]], history[calls[-1][-1] + 1 :]
        since = [one for one in since if one.result is None or one.result.changed_the_world]
        is_in_force = self._is_repeated_turn or not since
        if not last.is_in_doubt:
            # A model that loops over "on" and "off" undoes each too, so that excuse holds once in a run.
            is_retraced = self._is_repeated_turn and bool(last.made_by and (last.made_by.ok or not since))
            is_loop = is_retraced or sum(_was_sent_here(history[same[0]]) for same in calls) > 1
            is_undone = any(_may_undo(one.request, request, creates) for one in since)
            if len(own) >= len(calls[-1]) or (is_undone and not is_loop):
                return None
        if last.made_by is None:
            return Repeat(last.is_in_doubt, is_from_another_run=True)
        is_again = all(one.call == last.call for one in since) and is_in_force
        if is_step and last.made_by.program and not last.is_in_doubt and (is_again or not last.made_by.ok):
            return Repeat(is_in_doubt=False, reply=history[calls[-1][len(own)]].result)
        return Repeat(last.is_in_doubt, is_in_force=is_in_force)

    def _read_own(self) -> None:
        for _, result in self._state.open_program[self._steps_read :]:
            if result.request and _counts(result):
                self._add(_Sent(result.request, result.effect == "unknown", None, result))
        self._steps_read = len(self._state.open_program)

    def _add(self, sent: _Sent) -> None:
        self._by_request[sent.request.identity].append(len(self._history))
        self._history.append(sent)


def _earlier(state: RunState, other_runs: Sequence[Run]) -> Iterator[_Sent]:
    for run in other_runs:
        for one in run.effects:
            if one.request and one.effect in ("succeeded", "unknown"):
                yield _Sent(one.request, one.effect == "unknown", (run.id, one.node, one.call))
    results = (*(result for node in state.nodes for result in node.results), *state.open_results)
    for call, made_by in enumerate(results):
        steps = [one for _, one in made_by.calls] if made_by.program else [made_by] if made_by.effect else []
        for result in steps:
            if result.request and _counts(result):
                yield _Sent(result.request, result.effect == "unknown", call, result, made_by)


def _counts(result: Result) -> bool:
    """It was sent or, in a program, answered with the reply that it had before."""
    return result.changed_the_world or result.origin == "cache"


def _was_sent_here(sent: _Sent) -> bool:
    return sent.result is not None and sent.result.changed_the_world


def _may_undo(other: Request, request: Request, creates: bool) -> bool:
    """It sets the same fields, deletes or makes the record again, or is to it as /stop is to /start."""
    theirs, ours = path_of(other), path_of(request)
    if other == request:
        return False
    if theirs == ours:
        if other.method != request.method:
            return True
        mine, others = fields_of(request), fields_of(other)
        is_disjoint = bool(mine and others) and mine.keys().isdisjoint(others)
        return not creates and other.method != "DELETE" and (other.method == "PUT" or not is_disjoint)
    if "DELETE" in (other.method, request.method):
        deleted, made = (theirs, ours) if other.method == "DELETE" else (ours, theirs)
        return other.method != request.method and deleted.rpartition("/")[0] == made
    is_beside = theirs.rpartition("/")[0] == ours.rpartition("/")[0]
    is_action = other.method == request.method and request.method not in ("PUT", "PATCH") and not creates
    return is_beside and is_action and fields_of(other) == fields_of(request)
