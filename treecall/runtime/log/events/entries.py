"""Joins the events into one type, places them in a log, and says what they mean for a run's status."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from treecall.runtime.log.events.lifecycle import (
    UNENDED,
    PlannerReplaced,
    RunFinished,
    RunRated,
    RunResumed,
    RunStarted,
    SavedTaskMatched,
    SignedIn,
    SignInAsked,
    Status,
)
from treecall.runtime.log.events.tasks import SelfAsked
from treecall.runtime.log.events.turns import (
    AlternativesFound,
    Asked,
    CallFinished,
    ClientCalled,
    ClientReplied,
    Consulted,
    ContextShrunk,
    CookiesKept,
    Decided,
    FileAdded,
    Looked,
    NodeAdded,
    ProgramCalled,
    Proposed,
    ToolRetired,
    ToolsOffered,
)
from treecall.runtime.log.events.writes import (
    ApprovalDecided,
    PreviewRead,
    RecordRead,
    StatementPlanned,
    UndoPlanned,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WritesRenewed,
    WriteWithheld,
)

Event = (
    RunStarted
    | RunResumed
    | PlannerReplaced
    | SavedTaskMatched
    | SelfAsked
    | Consulted
    | Looked
    | ToolsOffered
    | ToolRetired
    | AlternativesFound
    | Proposed
    | Decided
    | Asked
    | ContextShrunk
    | NodeAdded
    | PreviewRead
    | WritesPlanned
    | WritesRenewed
    | StatementPlanned
    | UndoPlanned
    | WriteIntended
    | RecordRead
    | ApprovalDecided
    | WriteSending
    | WriteWithheld
    | SignInAsked
    | SignedIn
    | ClientCalled
    | ClientReplied
    | ProgramCalled
    | FileAdded
    | CookiesKept
    | CallFinished
    | RunFinished
    | RunRated
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


@dataclass(frozen=True, slots=True)
class Entry:
    """Holds an event in its place in the log."""

    seq: int
    """Entries are numbered from 1, without gaps."""
    at: float
    """The event happened at this Unix time."""
    elapsed: float
    """The run had spent this many seconds of its budget by then."""
    event: Event


def lookup_key(event: Event) -> Hashable:
    """Gives what tells an event from others of its type, where the runtime has to find it again."""
    match event:
        case WriteIntended():
            return event.node, event.index, event.step
        case StatementPlanned():
            return event.node, event.index, event.after_step
        case ClientReplied():
            return event.node, min(event.results)
        case NodeAdded():
            return event.node
        case RecordRead():
            return event.id
        case CookiesKept():
            return event.source
    return None


def status_after(event: Event) -> Status:
    if isinstance(event, RunFinished | RunRated):
        return event.status
    if isinstance(event, ClientCalled):
        return "waiting_client"
    if isinstance(event, SignInAsked):
        return "waiting_sign_in"
    return "waiting_approval" if isinstance(event, WriteIntended) and event.needs_approval else "running"


def outlives_its_client(entries: Sequence[Entry]) -> bool:
    """Says whether a run goes on after its client has left.

    A run in the background does, and so does one that a person has set going again.
    """
    first = entries[0].event
    is_background = isinstance(first, RunStarted) and first.task.background
    return is_background or any(isinstance(entry.event, ApprovalDecided | SignedIn) for entry in entries)


def has_ended(last: Event) -> bool:
    return status_after(last) not in UNENDED
