"""A run that waits, for a person or for the client's tools, answers several requests."""

from collections.abc import Sequence
from dataclasses import dataclass

from treecall.api.access import Client
from treecall.runtime.log.events import ApprovalDecided, ClientReplied, RunStarted, SignedIn
from treecall.runtime.log.report import Run


@dataclass(frozen=True, slots=True)
class Leg:
    """The part of a run that answers one request: up to its end, or until it next waits."""

    run: str
    start: int
    """The number of its first event."""
    client: Client
    notice: str = ""
    """Why a command had no effect."""
    rows: Sequence[int] = ()
    """A command has asked to see these rows of the plan."""


def starts(run: Run) -> list[int]:
    return [
        e.seq
        for e in run.entries
        if isinstance(e.event, RunStarted | ClientReplied | ApprovalDecided | SignedIn)
    ]


def latest_start(run: Run) -> int:
    return starts(run)[-1]
