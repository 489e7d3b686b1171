"""Divides a run into legs, since one that waits for a person or the client answers several requests."""

from collections.abc import Sequence
from dataclasses import dataclass

from treecall.api.access import Client
from treecall.runtime.log.events import ApprovalDecided, ClientReplied, RunStarted, SignedIn
from treecall.runtime.log.report import Run


@dataclass(frozen=True, slots=True)
class Leg:
    """A leg is the part of a run that answers one request: up to its end, or until it next waits."""

    run: str
    start: int
    """This is the number of the leg's first event."""
    client: Client
    notice: str = ""
    """This says why a command had no effect."""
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
