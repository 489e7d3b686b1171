"""Which writes a person has been shown, and what they decided."""

from collections.abc import Iterator
from dataclasses import replace

from treecall.runtime.log.events import (
    ApprovalDecided,
    Event,
    NodeAdded,
    PlannedWrite,
    WriteIntended,
    WritesPlanned,
)
from treecall.tools import Request


class Approvals:
    def __init__(self) -> None:
        self.decisions: dict[str, ApprovalDecided] = {}
        self.plan: WritesPlanned | None = None
        """The open turn's latest."""
        self._unreached: dict[str, PlannedWrite] = {}
        self._requests: dict[str, Request] = {}
        self._refused: set[str] = set()

    def apply(self, event: Event) -> None:
        match event:
            case NodeAdded():
                # An approval is for a write in its place. A later turn has to ask for itself.
                self.plan, self._unreached = None, {}
            case WritesPlanned(writes=writes):
                decided = {key: one for key, one in self._unreached.items() if key in self.decisions}
                self.plan, self._unreached = event, decided | {one.id: one for one in writes}
                self._requests |= {one.id: one.request for one in writes}
            case WriteIntended(id=write, request=request):
                self._unreached.pop(write, None)
                self._requests[write] = request
            case ApprovalDecided():
                refusal = replace(event, approved=False)
                decided_now = dict.fromkeys((event.id, *event.others), event)
                for write, decision in (decided_now | dict.fromkeys(event.left_out, refusal)).items():
                    self.decisions[write] = decision
                    if not decision.approved:
                        self._refused.add(self._requests[write].identity)

    def planned(self, index: int, request: Request) -> Iterator[PlannedWrite]:
        """The open turn's planned writes that are this very request, and that it has not come to yet."""
        return (one for one in self._unreached.values() if one.index == index and one.request == request)

    @property
    def undecided(self) -> list[PlannedWrite]:
        return [one for one in self._unreached.values() if one.id not in self.decisions]

    def was_refused(self, request: Request) -> bool:
        return request.identity in self._refused
