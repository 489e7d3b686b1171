"""What came of each write that a run attempted. It is read from the log, whatever the model claims."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from treecall.runtime.log.events import (
    CallFinished,
    Event,
    NodeAdded,
    RunFinished,
    WriteIntended,
    WriteSending,
    WriteWithheld,
)
from treecall.runtime.tree import FORBIDDEN, Result
from treecall.tools import Request

Outcome = Literal["succeeded", "failed", "unknown", "refused", "denied", "unsent"]

_MAX_URL_CHARS = 300
_MAX_LISTED = 20
_IN_WORDS: dict[Outcome, str] = {
    "succeeded": "succeeded",
    "failed": "failed",
    "unknown": "unknown, it may have been carried out",
    "refused": "refused by a person, and not sent",
    "denied": "denied by policy, and not sent",
    "unsent": "not sent",
}


class WriteEffect(BaseModel):
    tool: str
    request: Request | None = Field(description="Null if the call was too wrong to make a request of.")
    effect: Outcome
    node: int
    call: int = Field(description="An index into that node's calls.")
    status: int | None = Field(None, description="Of the API's reply.")

    def __str__(self) -> str:
        target = f" ({self.request.method} {self.request.url[:_MAX_URL_CHARS]})" if self.request else ""
        return f"{self.tool}{target}: {_IN_WORDS[self.effect]}"


class Effects:
    """A write that still waits, for a person or for its turn, is listed only if the run ends so."""

    def __init__(self) -> None:
        self._writes: dict[tuple[int, int], WriteEffect] = {}
        self._places: dict[str, tuple[int, int]] = {}
        self._waiting: set[tuple[int, int]] = set()
        self._turn: NodeAdded | None = None

    @property
    def listed(self) -> list[WriteEffect]:
        return [write for place, write in self._writes.items() if place not in self._waiting]

    def apply(self, event: Event) -> None:
        match event:
            case NodeAdded():
                self._turn = event
            case WriteIntended(node, index, write, tool, request):
                self._places[write] = node, index
                self._set(node, index, tool, request, "unsent")
                self._waiting.add((node, index))
            case WriteSending(write):
                self._writes[self._places[write]].effect = "unknown"
                self._waiting.discard(self._places[write])
            case WriteWithheld(write):
                self._writes[self._places[write]].effect = "unsent"
                self._waiting.add(self._places[write])
            case CallFinished(node, index, result) if result.is_write and self._turn:
                # An open breaker, say, fails a write that is still waiting to leave.
                never_left = (node, index) in self._waiting and result.effect == "failed"
                outcome = "unsent" if never_left else _outcome(result)
                self._set(node, index, self._turn.turn.calls[index].name, result.request, outcome)
                self._writes[node, index].status = result.status
                self._waiting.discard((node, index))
            case RunFinished():
                self._waiting.clear()

    def _set(self, node: int, index: int, tool: str, request: Request | None, effect: Outcome) -> None:
        self._writes[node, index] = WriteEffect(
            tool=tool, request=request, effect=effect, node=node, call=index
        )


def effects_of(events: Iterable[Event]) -> list[WriteEffect]:
    effects = Effects()
    for event in events:
        effects.apply(event)
    return effects.listed


def unsettled(effects: Sequence[WriteEffect]) -> list[WriteEffect]:
    """Those that keep a run from being `completed`.

    Only a later turn can make up for a failure, since the calls of one turn are made before any has a result.
    Only the very same request can make up for one that was not sent, or that the API did not permit.
    """
    succeeded = [one for one in effects if one.effect == "succeeded"]

    def is_made_up_for(write: WriteEffect) -> bool:
        later = [one.request for one in succeeded if one.node > write.node]
        if write.effect == "failed" and write.status not in FORBIDDEN:
            return bool(later)
        return write.effect in ("failed", "unsent") and write.request in later

    return [one for one in effects if one.effect != "succeeded" and not is_made_up_for(one)]


def as_lines(effects: Sequence[WriteEffect]) -> str:
    more = [f"- and {len(effects) - _MAX_LISTED} more"] if effects[_MAX_LISTED:] else []
    return "\n".join([*(f"- {one}" for one in effects[:_MAX_LISTED]), *more])


def _outcome(result: Result) -> Outcome:
    if result.fault == "denied" or result.fault == "refused":
        return result.fault
    return result.effect or ("failed" if result.fault else "unsent")
