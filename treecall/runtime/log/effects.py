"""What came of each write that a run attempted. It is read from the log, whatever the model claims."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from treecall.runtime.log.events import (
    ApprovalDecided,
    CallFinished,
    Event,
    NodeAdded,
    ProgramCalled,
    RunFinished,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WriteWithheld,
)
from treecall.runtime.tree import FORBIDDEN, Result
from treecall.tools import Request

Outcome = Literal["succeeded", "failed", "unknown", "refused", "denied", "unsent"]
_Place = tuple[int, int, int | str]
"""A node, one of its calls, and the step of a program or the id of a planned write."""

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
    request: Request | None = Field(description="Null if the call, or a program, failed before it had one.")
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
        self._writes: dict[_Place, WriteEffect] = {}
        self._places: dict[str, _Place] = {}
        self._waiting: set[_Place] = set()
        self._planned: dict[str, WriteEffect] = {}
        """Those that their turn has not come to."""
        self._broken_off: list[_Place] = []
        self._resumed: set[tuple[int, int]] = set()
        """The programs that passed over a write which had been made."""
        self._turn: NodeAdded | None = None

    @property
    def listed(self) -> list[WriteEffect]:
        return [write for place, write in self._writes.items() if place not in self._waiting]

    def apply(self, event: Event) -> None:
        match event:
            case NodeAdded():
                self._turn = event
            case WritesPlanned(node, writes):
                refused = {key: one for key, one in self._planned.items() if one.effect == "refused"}
                planned = {w.id: _effect((node, w.index, w.id), w.tool, w.request, "unsent") for w in writes}
                self._planned = planned | refused
            case ApprovalDecided(first, approved=False, others=others):
                for write in self._planned.keys() & {first, *others}:
                    self._planned[write].effect = "refused"
            case WriteIntended(node, index, write, tool, request, step=step):
                place = self._places[write] = node, index, step
                self._writes[place] = _effect(place, tool, request, "unsent")
                self._waiting.add(place)
                self._planned.pop(write, None)
            case WriteSending(write):
                self._writes[self._places[write]].effect = "unknown"
                self._waiting.discard(self._places[write])
            case WriteWithheld(write):
                self._writes[self._places[write]].effect = "unsent"
                self._waiting.add(self._places[write])
            case ProgramCalled(node, index, step, call, result) if result.is_write:
                self._finish((node, index, step), call.name, result)
            case ProgramCalled(node, index, result=result) if result.origin == "cache":
                self._resumed.add((node, index))
            case CallFinished(node, index, result) if self._turn:
                tool = self._turn.turn.calls[index].name
                if result.program:
                    self._end_program((node, index, 0), tool, result)
                elif result.is_write:
                    self._finish((node, index, 0), tool, result)
                self._planned = {key: one for key, one in self._planned.items() if one.call != index}
            case RunFinished():
                self._list_planned(self._planned)
                self._waiting.clear()

    def _finish(self, place: _Place, tool: str, result: Result) -> None:
        # An open breaker, say, fails a write that is still waiting to leave.
        never_left = place in self._waiting and result.effect == "failed"
        self._writes[place] = _effect(
            place, tool, result.request, "unsent" if never_left else _outcome(result)
        )
        self._writes[place].status = result.status
        self._waiting.discard(place)

    def _end_program(self, place: _Place, tool: str, result: Result) -> None:
        """One that broke off before its writes were done counts as a failed write, until another finishes."""
        own = [write.effect for at, write in self._writes.items() if at[:2] == place[:2]]
        left = {key: one for key, one in self._planned.items() if one.call == place[1]}
        left = {key: one for key, one in left.items() if not result.ok or one.effect == "refused"}
        self._list_planned(left)
        if own == ["failed"]:
            # A plan whose first write the API turned down may be wrong throughout, so another can replace it.
            self._broken_off += ((*place[:2], key) for key, one in left.items() if one.effect == "unsent")
        if result.ok and (own or place[:2] in self._resumed):
            while self._broken_off:
                del self._writes[self._broken_off.pop()]
        elif result.is_write and not result.ok:
            self._writes[place] = _effect(place, tool, None, "failed")
            self._broken_off.append(place)

    def _list_planned(self, planned: Mapping[str, WriteEffect]) -> None:
        self._writes |= {(one.node, one.call, key): one for key, one in planned.items()}


def _effect(place: _Place, tool: str, request: Request | None, effect: Outcome) -> WriteEffect:
    return WriteEffect(tool=tool, request=request, effect=effect, node=place[0], call=place[1])


def effects_of(events: Iterable[Event]) -> list[WriteEffect]:
    effects = Effects()
    for event in events:
        effects.apply(event)
    return effects.listed


def unsettled(effects: Sequence[WriteEffect]) -> list[WriteEffect]:
    """Those that keep a run from being `completed`.

    Only a later turn can make up for a failure, since the model has seen no result of the turn that it is in.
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
