"""Folds a run's events into its state. No planner has a part in that."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from treecall.models.dialects.dialect import Call
from treecall.runtime.log.approvals import Approvals
from treecall.runtime.log.events import (
    AlternativesFound,
    Asked,
    CallFinished,
    CookiesKept,
    Event,
    FileAdded,
    Looked,
    NodeAdded,
    PreviewRead,
    ProgramCalled,
    Proposed,
    RunStarted,
    ToolRetired,
    WritesPlanned,
)
from treecall.runtime.log.ledger import Ledger
from treecall.runtime.tree import Node, Result
from treecall.tools.files import File

ToolChange = ToolRetired | AlternativesFound


class RunState:
    def __init__(self) -> None:
        self.nodes = [Node()]
        """Nodes are in the order of their ids. A turn joins them once all of its calls have a result."""
        self.floor = self.nodes[0]
        self.open_turn: NodeAdded | None = None
        """This turn's calls are under way, or were when the run stopped."""
        self.open_results: list[Result] = []
        self.open_program: list[tuple[Call, Result]] = []
        """The program that is under way has made these calls so far."""
        self.model_calls = 0
        self.requests = 0
        self.has_findings = False
        self.tool_changes: list[ToolChange] = []
        self.files: dict[str, File] = {}
        self.ledger = Ledger()
        self.approvals = Approvals()

    @classmethod
    def of(cls, events: Iterable[Event]) -> Self:
        state = cls()
        for event in events:
            state.apply(event)
        return state

    def apply(self, event: Event) -> None:
        self.approvals.apply(event)
        match event:
            case Proposed(number=number) | Asked(number=number):
                self.model_calls = number
            case RunStarted(task):
                self.files.update((file.id, file) for file in task.files)
            case FileAdded(file):
                self.files[file.id] = file
            case CookiesKept():
                self.ledger.note_new_session()
            case ToolRetired() | AlternativesFound():
                self.tool_changes.append(event)
            case NodeAdded():
                self.open_turn, self.open_results = event, []
            case WritesPlanned(requests=requests) | PreviewRead(requests) | Looked(requests=requests):
                self.requests += requests
            case ProgramCalled(call=call, result=result, requests=requests):
                self.open_program.append((call, result))
                self.requests += requests
                # The model has not seen what a program read, so no other call can be answered with it.
                if result.changed_the_world:
                    self.ledger.note(result)
            case CallFinished(result=result):
                if self.open_program:
                    result, self.open_program = replace(result, calls=tuple(self.open_program)), []
                self.requests += 1 + result.polls if result.origin == "api" else 0
                self.open_results.append(result)
                self.has_findings |= result.is_finding
                self.ledger.note(result)
        if (added := self.open_turn) and len(self.open_results) == len(added.turn.calls):
            parent = self.nodes[added.parent]
            node = Node(added.node, parent, added.turn, tuple(self.open_results), parent.depth + 1)
            self.nodes.append(node)
            self.floor = node if node.wrote else self.floor
            self.open_turn, self.open_results = None, []
