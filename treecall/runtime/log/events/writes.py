"""Defines the events by which writes are planned, shown to a person, decided, sent and taken back."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from treecall.models.dialects.dialect import Call
from treecall.tools import Request


@dataclass(frozen=True, slots=True)
class Named:
    argument: str
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class Change:
    """Shows a field's value before and after a write, as JSON text."""

    field: str
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Basis:
    """Holds the state of a record that a write was worked out from, or shown with."""

    digests: dict[str, str]
    """By field, these are the digests of the record's values."""
    is_whole: bool
    """The record was fetched alone. A list may show a field in another way."""


class Preview(NamedTuple):
    """Names the records that a write is about, and says how their fields would change."""

    names: tuple[Named, ...] = ()
    changes: tuple[Change, ...] = ()
    basis: Basis | None = None


@dataclass(frozen=True, slots=True)
class Brief:
    """Holds what a person is told of a write, beside its request."""

    summary: str = ""
    why: str = ""
    """This says why the write waits, although its policy is not `ask`."""
    names: tuple[Named, ...] = ()
    changes: tuple[Change, ...] = ()
    elsewhere: str = ""
    """This warns that another run of the conversation has the same write."""
    claim: int = 0
    """Other runs of the conversation had claimed the write this often. Only one can use each number."""
    basis: Basis | None = None


@dataclass(frozen=True, slots=True)
class WriteIntended:
    node: int
    index: int
    id: str
    tool: str
    request: Request
    needs_approval: bool
    warning: str = ""
    step: int = 0
    """A program's calls are numbered from 1. The step is 0 outside a program."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """These are the arguments of a program's call, which no other event has yet."""
    brief: Brief | None = None
    """The brief is set if a person has to decide, or has decided."""
    rebased: dict[str, Any] | None = None
    """These are the request's arguments, if a change to the record has made them differ from the call's."""
    type: Literal["write_intended"] = "write_intended"


@dataclass(frozen=True, slots=True)
class RecordRead:
    """The runtime has read the record that a write is about to change. The latest for a write counts."""

    id: str
    """This is the id of the write."""
    call: Call
    """This call read the record."""
    status: int | None
    reply: str | None
    """The reply is kept under this name, if the read succeeded."""
    type: Literal["record_read"] = "record_read"


@dataclass(frozen=True, slots=True)
class Placeholder:
    """Stands in a planned write for a value that only the reply to an earlier write can give."""

    text: str
    """This is the placeholder as the call spells it."""
    write: str
    path: tuple[str | int, ...]

    @property
    def row(self) -> int:
        """Gives the number that the earlier write had in the plan."""
        return int(self.text.partition("<")[2].partition("/")[0].rstrip(">"))


@dataclass(frozen=True, slots=True)
class PlannedWrite:
    id: str
    index: int
    tool: str
    request: Request
    warning: str = ""
    brief: Brief | None = None
    needs: tuple[Placeholder, ...] = ()
    call: Call | None = None
    """The call is kept if the write has a basis or placeholders.

    With placeholders, `request` is only for people to read.
    """
    rebased: dict[str, Any] | None = None
    """These are the request's arguments, if a change to the record has made them differ from the call's."""


@dataclass(frozen=True, slots=True)
class WritesPlanned:
    """A turn means to make these writes, which a person can decide on together."""

    node: int
    writes: tuple[PlannedWrite, ...]
    is_whole: bool = True
    """This is false if a program's rehearsal could not go on to its end."""
    requests: int = 0
    """The rehearsal made this many reads."""
    type: Literal["writes_planned"] = "writes_planned"


@dataclass(frozen=True, slots=True)
class WritesRenewed:
    """The records of some approved rows have been edited since, so each has to be approved anew."""

    writes: dict[str, PlannedWrite]
    """Each write is keyed by the id of the row whose place it takes."""
    type: Literal["writes_renewed"] = "writes_renewed"


@dataclass(frozen=True, slots=True)
class PreviewRead:
    """The runtime has read records itself, to show a person what the waiting writes would change."""

    requests: int
    type: Literal["preview_read"] = "preview_read"


@dataclass(frozen=True, slots=True)
class RowWrite:
    call: Call
    preview: Preview
    record: dict[str, Any]
    """By column, these are the key and the name of the row that is written."""


@dataclass(frozen=True, slots=True)
class StatementPlanned:
    """A statement has come to these writes. They are its next calls, whatever happens meanwhile."""

    node: int
    index: int
    after_step: int
    """The statement's program had made this many calls before it."""
    first_step: int
    rows: tuple[RowWrite, ...]
    notes: tuple[str, ...] = ()
    type: Literal["statement_planned"] = "statement_planned"


@dataclass(frozen=True, slots=True)
class Reversal:
    """Says how the writes that another run made to one record are taken back."""

    record: str
    writes: tuple[str, ...]
    """These are the ids of the writes that are taken back."""
    action: str = ""
    """This says what is done, or why nothing has to be."""
    obstacles: tuple[str, ...] = ()
    """Each says what is not taken back, and why."""
    remarks: tuple[str, ...] = ()
    kind: Literal["restore", "delete", "create"] = "restore"
    rows: tuple[int, ...] = ()
    """The writes that do the reversal are at these places in the run's `StatementPlanned`."""
    wanted: dict[str, Any] = field(default_factory=dict)
    """The reply to the reversal's last write has to show these old values."""
    unset: tuple[str, ...] = ()
    """No write sets these fields of `wanted`, so only a reply can show them to be back."""


@dataclass(frozen=True, slots=True)
class UndoPlanned:
    reversals: tuple[Reversal, ...]
    unmade: tuple[str, ...] = ()
    """These describe the other run's writes that certainly changed nothing."""
    type: Literal["undo_planned"] = "undo_planned"


@dataclass(frozen=True, slots=True)
class ApprovalDecided:
    id: str
    approved: bool
    reason: str = ""
    others: tuple[str, ...] = ()
    """These further writes were decided in the same way."""
    left_out: tuple[str, ...] = ()
    """These writes are the rest of the plan, which the same decision refused."""
    by: str | None = None
    """This names who decided, if that is known."""
    type: Literal["approval_decided"] = "approval_decided"


@dataclass(frozen=True, slots=True)
class WriteSending:
    """A write is about to leave. With no result after this event, its outcome is unknown."""

    id: str
    type: Literal["write_sending"] = "write_sending"


@dataclass(frozen=True, slots=True)
class WriteWithheld:
    """The run was stopped after `WriteSending` and before the request left, so it can still be sent."""

    id: str
    type: Literal["write_withheld"] = "write_withheld"
