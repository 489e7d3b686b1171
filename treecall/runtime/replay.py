"""Brings a planner that starts afresh to where its run stands, by answering its moves from the log.

This only restores what the planner keeps to itself. The run's own state never depends on it.
"""

from collections import deque
from collections.abc import Iterable
from typing import TypeVar

from treecall.runtime.log.events import (
    AlternativesFound,
    Asked,
    Decided,
    Event,
    NodeAdded,
    Proposed,
    ToolRetired,
)

Move = Proposed | Decided | Asked | NodeAdded | ToolRetired | AlternativesFound
M = TypeVar("M", bound=Move)


class Diverged(BaseException):
    """The planner no longer makes the moves in the log. It cannot catch this by accident."""


class Replay:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._moves = deque(event for event in events if isinstance(event, Move))

    @property
    def is_over(self) -> bool:
        return not self._moves

    def take_turn(self, node: int) -> Proposed | Decided | None:
        is_decided = bool(self._moves) and isinstance(self._moves[0], Decided)
        return self.take(Decided, node=node) if is_decided else self.take(Proposed, node=node)

    def take(self, kind: type[M], **fields: object) -> M | None:
        """Takes the log's next move, which must have this kind and these fields, or None at the end."""
        if self.is_over:
            return None
        move = self._moves[0]
        if not isinstance(move, kind) or any(getattr(move, name) != value for name, value in fields.items()):
            raise Diverged
        self._moves.popleft()
        return move
