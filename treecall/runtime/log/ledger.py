"""Tracks what backtracking cannot undo: a run's writes, and what it has read since the last one."""

from collections.abc import Sequence
from dataclasses import replace

from treecall.runtime.tree import FORBIDDEN, LOOP_LENGTH, Result
from treecall.tools import Request

_PASSING_4XX = frozenset({408, 425, 429})


class Ledger:
    def __init__(self) -> None:
        self.writes: list[Result] = []
        """These writes succeeded or may have. They are in order."""
        self._reads: dict[str, Result] = {}
        self._rejected: dict[str, Result] = {}

    def note(self, result: Result) -> None:
        if result.origin == "client":
            self._reads.clear()
            self._rejected.clear()
        if result.request is None or result.origin != "api":
            return
        identity = result.request.identity
        if result.changed_the_world:
            self.writes.append(result)
            self._reads.clear()
            self._rejected.clear()
        elif result.ok:
            # The text of a repeat only points at an earlier result, which another branch has not seen.
            if not result.repeats:
                self._reads[identity] = result
        elif result.status is not None and 400 <= result.status < 500 and result.status not in _PASSING_4XX:
            self._rejected[identity] = result

    def note_new_session(self) -> None:
        """Forgets what was forbidden, since a new cookie may allow it."""
        self._rejected = {key: one for key, one in self._rejected.items() if one.status not in FORBIDDEN}

    def rejection(self, request: Request) -> Result | None:
        """Gives the lasting 4xx that this very request has had since the last write."""
        return self._rejected.get(request.identity)

    def shared_read(self, request: Request) -> Result | None:
        result = self._reads.get(request.identity)
        return result and replace(result, origin="cache")


def latest_on_path(results: Sequence[Result], request: Request | None, digest: str = "") -> Result | None:
    """Gives a call's last result among a path's results, unless a write has come since.

    A call that was not valid has no request, and is known by its digest.
    """
    url = request and request.url
    same = [
        at
        for at, one in enumerate(results)
        if (one.request and one.request.url) == url
        and one.request == request
        and (request or one.digest == digest)
    ]
    if not same or any(one.changed_the_world for one in results[same[-1] + 1 :]):
        return None
    return results[same[-1]]


def is_loop(result: Result | None) -> bool:
    return result is not None and result.repeats + 1 >= LOOP_LENGTH
