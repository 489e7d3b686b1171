"""Decides whether a write is a repeat, by one rule for calls, programs, statements and follow-ups.

A write is a repeat if an earlier call of the conversation has sent the same request, and nothing since may
have undone it. One call's own loop may repeat itself, unless the outcome is unknown.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal
from urllib.parse import unquote

from treecall.runtime.calls.results import Place
from treecall.runtime.log.fold import RunState
from treecall.runtime.log.mending import fields_of, ids_differ, path_of
from treecall.runtime.log.report import Run
from treecall.runtime.tree import Result
from treecall.tools import Request, Tool

Kind = Literal["create", "update", "other"]


@dataclass(frozen=True, slots=True)
class Repeat:
    is_in_doubt: bool
    is_from_another_run: bool = False
    is_in_force: bool = False
    """Nothing has been changed since, so that holding the repeat back leaves nothing undone."""
    reply: Result | None = None
    """A program that is tried again passes over the write, and gets this earlier result."""

    @property
    def warning(self) -> str:
        done = "been sent, and may have succeeded" if self.is_in_doubt else "succeeded"
        return "" if self.is_from_another_run else f"This exact write has already {done}."


@dataclass(frozen=True)
class _Sent:
    request: Request
    is_in_doubt: bool
    turn: Hashable
    call: Hashable
    """This identifies the call that sent the write, and is None for the call that is under way."""
    result: Result | None = None
    """This is the write's own result, or None if another run sent it."""
    made_by: Result | None = None
    """This is the result of the write's call or program, once that has ended."""
    observation: str = ""
    """This is what the model saw of the reply, for a write that another run sent."""

    @cached_property
    def path(self) -> str:
        return path_of(self.request)

    def made(self, path: str) -> bool:
        """Says whether the write created the record at this path, whose key is then in its body or reply."""
        collection, _, key = path.rpartition("/")
        if collection != self.path:
            return False
        reply = (
            f"{self.result.observation} {dict(self.result.headers).get('location')}" if self.result else ""
        )
        said = f"{self.request.body} {reply} {self.observation}"
        return bool(re.search(rf"[\"/:=] ?{re.escape(unquote(key))}(?![\w.-]| \w)", said))


class Repeats:
    """Judges whether the writes of one call repeat earlier ones."""

    def __init__(self, state: RunState, place: Place, other_runs: Sequence[Run]) -> None:
        self._state = state
        self._is_repeated_turn = place.repeated_turn
        self._history: list[_Sent] = []
        self._changes: list[_Sent] = []
        """This is the history without the writes that a program has passed over."""
        self._changes_up_to: list[int] = []
        self._by_request = defaultdict[str, list[int]](list)
        for sent in _earlier(state, other_runs):
            self._add(sent)
        self._own_from = len(self._history)
        self._steps_read = 0

    def of(self, request: Request, tool: Tool, kind: Kind, *, is_step: bool) -> Repeat | None:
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
        last, since = history[calls[-1][-1]], self._changes[self._changes_up_to[calls[-1][-1]] :]
        is_in_force = self._is_repeated_turn or not since
        if not last.is_in_doubt:
            # A model that loops over "on" and "off" undoes each too, so that excuse holds once in a run.
            is_retraced = self._is_repeated_turn and bool(last.made_by and (last.made_by.ok or not since))
            is_loop = is_retraced or sum(_was_sent_here(history[same[0]]) for same in calls) > 1
            if len(own) >= len(calls[-1]) or (not is_loop and _is_undone(last, since, tool, kind)):
                return None
        if last.made_by is None:
            return Repeat(last.is_in_doubt, is_from_another_run=True)
        is_again = is_in_force and (not since or since[-1].call == last.call)
        if is_step and last.made_by.program and not last.is_in_doubt and (is_again or not last.made_by.ok):
            return Repeat(is_in_doubt=False, reply=history[calls[-1][len(own)]].result)
        return Repeat(last.is_in_doubt, is_in_force=is_in_force)

    def _read_own(self) -> None:
        for _, result in self._state.open_program[self._steps_read :]:
            if result.request and _counts(result):
                self._add(_Sent(result.request, result.effect == "unknown", None, None, result))
        self._steps_read = len(self._state.open_program)

    def _add(self, sent: _Sent) -> None:
        self._by_request[sent.request.identity].append(len(self._history))
        self._history.append(sent)
        if sent.result is None or sent.result.changed_the_world:
            self._changes.append(sent)
        self._changes_up_to.append(len(self._changes))


def _earlier(state: RunState, other_runs: Sequence[Run]) -> Iterator[_Sent]:
    for run in other_runs:
        for node in run.nodes:
            for index, one in ((at, one) for at, made in enumerate(node.calls) for one in made.tool_calls):
                if one.request and one.effect in ("succeeded", "unknown"):
                    place, seen = (run.id, node.id), one.observation or ""
                    yield _Sent(one.request, one.effect == "unknown", place, (place, index), observation=seen)
    turns = [*(node.results for node in state.nodes), state.open_results]
    for call, (turn, made_by) in enumerate((at, one) for at, made in enumerate(turns) for one in made):
        steps = [one for _, one in made_by.calls] if made_by.program else [made_by] if made_by.effect else []
        for result in steps:
            if result.request and _counts(result):
                yield _Sent(result.request, result.effect == "unknown", turn, call, result, made_by)


def _counts(result: Result) -> bool:
    """Says whether a write was sent or, in a program, answered with the reply that it had before."""
    return result.changed_the_world or result.origin == "cache"


def _was_sent_here(sent: _Sent) -> bool:
    return sent.result is not None and sent.result.changed_the_world


def _is_undone(first: _Sent, since: Sequence[_Sent], tool: Tool, kind: Kind) -> bool:
    """Says whether a later write sets the same fields, deletes or makes the record again, or is its opposite.

    The writes of one turn or program are usually each a job of their own, such as three mails, or a charge
    and its receipt. Among them, only an update or a switch counts as setting the same fields.
    """
    request, ours = first.request, first.path
    parent, method = ours.rpartition("/")[0], request.method
    is_action = kind == "other" and method != "DELETE" and not tool.path.rstrip("/").endswith("}")
    for one in since:
        other = one.request
        is_apart = one.call is not None and one.turn != first.turn
        if other.method != method:
            if one.path == ours:
                is_undone = not ids_differ(other, request, in_body="{" not in tool.path)
            elif other.method == "DELETE":
                is_undone = first.made(one.path)
            else:
                is_undone = method == "DELETE" and one.made(ours)
        elif one.path != ours:  # As /stop is to /start.
            is_beside = is_action and is_apart and one.path.rpartition("/")[0] == parent
            is_undone = is_beside and fields_of(other) == fields_of(request)
        elif kind == "create" or method == "DELETE":
            is_undone = False
        else:
            is_undone = _sets_otherwise(other, request, tool, only_switches=kind == "other" and not is_apart)
        if is_undone:
            return True
    return False


def _sets_otherwise(other: Request, request: Request, tool: Tool, *, only_switches: bool) -> bool:
    ours, theirs = fields_of(request), fields_of(other)
    if only_switches and any(
        theirs.get(name) != value and not isinstance(value, bool) for name, value in ours.items()
    ):
        return False
    if other == request or ids_differ(other, request, in_body="{" not in tool.path):
        return False
    return other.method == "PUT" or not (ours and theirs and ours.keys().isdisjoint(theirs))
