"""Which of a program's writes would repeat an earlier one. Its own loop is free to repeat itself."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from treecall.runtime.calls.results import Place
from treecall.runtime.log.fold import RunState
from treecall.runtime.tree import Result
from treecall.tools import Request

_REPLACING = ("PUT", "PATCH", "DELETE")


@dataclass(frozen=True, slots=True)
class Repeat:
    of: Result
    is_resumed: bool
    """A program is being tried again. It passes over what has been done."""


class Repeats:
    def __init__(self, state: RunState, place: Place) -> None:
        self._state = state
        self._is_repeated_turn = place.repeated_turn
        results = [*(result for node in state.nodes for result in node.results), *state.open_results]
        self._earlier = [(result, writes) for result in results if (writes := list(_writes(result)))]
        """Each call or program that wrote, with its writes."""

    def of(self, request: Request) -> Repeat | None:
        own = [result for _, result in self._state.open_program if _is_a_write(result)]
        same = [result for result in own if result.request == request]
        if same and same[-1].effect == "unknown":
            return Repeat(same[-1], is_resumed=False)
        since = [result for result in own if result.changed_the_world]
        for made_by, writes in reversed(self._earlier):
            if not (earlier := [at for at, write in enumerate(writes) if write.request == request]):
                since += writes
                continue
            last = writes[earlier[-1]]
            if last.effect == "unknown":
                return Repeat(last, is_resumed=False)
            if len(same) >= len(earlier):
                return None
            is_retraced = self._is_repeated_turn and (made_by.ok or not since)
            # On, off, on is no repeat.
            if not is_retraced and any(_undoes(one, request) for one in (*since, *writes[earlier[-1] + 1 :])):
                return None
            is_again = (self._is_repeated_turn or last is writes[-1]) and not since
            is_retry = made_by.program is not None and (is_again or not made_by.ok)
            is_alone = len(writes) == 1 and not is_retry and not self._is_repeated_turn
            if is_alone and not self._state.ledger.duplicate_of(request, repeated_turn=False):
                return None
            sent = (write for write in reversed(self._state.ledger.writes) if write.request == request)
            return Repeat(writes[earlier[len(same)]] if is_retry else next(sent), is_resumed=is_retry)
        return None


def _writes(result: Result) -> Iterator[Result]:
    made = (one for _, one in result.calls) if result.program else [result]
    return (one for one in made if one.request and _is_a_write(one) and (result.program or one.effect))


def _is_a_write(result: Result) -> bool:
    """One that was sent or, in a program, answered with the reply that it had before."""
    return result.changed_the_world or result.origin == "cache"


def _undoes(write: Result, request: Request) -> bool:
    """It sets the same fields at that address, or is a bare action beside it, as /stop is to /start."""
    other = write.request
    if other is None or other == request:
        return False
    if other.url != request.url:
        is_beside = other.url.rpartition("/")[0] == request.url.rpartition("/")[0]
        return is_beside and all(
            one.method == "POST" and one.body in (None, "", "{}") for one in (other, request)
        )
    if (
        other.method == request.method == "PATCH"
        and (ours := _fields(request))
        and (theirs := _fields(other))
    ):
        return not ours.isdisjoint(theirs)
    return other.method in _REPLACING


def _fields(request: Request) -> set[str]:
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(request.body or ""), dict):
            return set(body)
    return set()
