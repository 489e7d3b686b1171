"""Tracks which writes a person has been shown, and what they decided."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from treecall.runtime.log.events import (
    ApprovalDecided,
    Event,
    NodeAdded,
    PlannedWrite,
    ProgramCalled,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WritesRenewed,
    WriteWithheld,
)
from treecall.tools import Request


class Approvals:
    def __init__(self) -> None:
        self.decisions: dict[str, ApprovalDecided] = {}
        self.plan: WritesPlanned | None = None
        """This is the open turn's latest plan."""
        self.unasked = 0
        """This many writes have been sent with no person's decision."""
        self.steps: dict[str, int] = {}
        """By id, this is the program step of each write that the open turn has reached."""
        self._unreached: dict[str, PlannedWrite] = {}
        self._by_request = defaultdict[str, list[str]](list)
        self._as_made: dict[str, str] = {}
        """By id, this is the request that a renewed row's call makes. Another may be sent instead."""
        self._requests: dict[str, Request] = {}
        self._refused: set[str] = set()
        self._left_out: set[str] = set()

    def apply(self, event: Event) -> None:
        match event:
            case NodeAdded():
                # An approval is for a write in its place. A later turn has to ask for itself.
                self.plan, self._unreached, self.steps = None, {}, {}
            case WritesPlanned(writes=writes):
                decided = {key: one for key, one in self._unreached.items() if key in self.decisions}
                self.plan, self._unreached = event, decided | {one.id: one for one in writes}
                self._index()
            case WritesRenewed(renewed):
                self._as_made |= {one.id: self._made_by(self._unreached[old]) for old, one in renewed.items()}
                rows = (renewed.get(key, one) for key, one in self._unreached.items())
                self._unreached = {one.id: one for one in rows}
                self._index()
            case WriteIntended(id=write, request=request, step=step):
                self._unreached.pop(write, None)
                self._requests[write], self.steps[write] = request, step
            case WriteSending(write) | WriteWithheld(write) if write not in self.decisions:
                self.unasked += 1 if isinstance(event, WriteSending) else -1
            case ProgramCalled(result=result) if result.is_left_out and result.request:
                self._left_out.add(result.request.identity)
            case ApprovalDecided():
                self._decide(event)

    def planned(self, index: int, request: Request) -> Iterator[PlannedWrite]:
        """Gives the open turn's planned writes that are this very request, and are still to come."""
        same = filter(None, map(self._unreached.get, self._by_request.get(request.identity, ())))
        return (one for one in same if one.index == index and not one.needs)

    def ready(self, index: int, tool: str) -> Iterator[PlannedWrite]:
        """Gives a call's planned writes that have placeholders, if the turn has the values for them."""
        own = (
            one for one in self._unreached.values() if one.needs and (one.index, one.tool) == (index, tool)
        )
        return (one for one in own if all(need.write in self.steps for need in one.needs))

    @property
    def undecided(self) -> list[PlannedWrite]:
        return [one for one in self._unreached.values() if one.id not in self.decisions]

    @property
    def approved_to_come(self) -> Iterator[PlannedWrite]:
        decided = (one for one in self._unreached.values() if one.id in self.decisions)
        return (one for one in decided if self.decisions[one.id].approved)

    def was_refused(self, request: Request) -> bool:
        return request.identity in self._refused

    def was_left_out(self, request: Request) -> bool:
        return request.identity in self._left_out

    def _index(self) -> None:
        self._by_request.clear()
        for one in self._unreached.values():
            self._requests[one.id] = one.request
            self._by_request[self._made_by(one)].append(one.id)

    def _made_by(self, row: PlannedWrite) -> str:
        return self._as_made.get(row.id, row.request.identity)

    def _decide(self, event: ApprovalDecided) -> None:
        named = dict.fromkeys((event.id, *event.others), event)
        for write, decision in (
            named | dict.fromkeys(event.left_out, replace(event, approved=False))
        ).items():
            self.decisions[write] = decision
            if not decision.approved:
                self._refused.add(self._requests[write].identity)
            if event.approved and not decision.approved:
                self._left_out.add(self._requests[write].identity)
