"""Defines all that can happen in a run. Events are stored, so a new meaning needs a new format version."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from treecall.config import Budget, PlannerConfig
from treecall.models.dialects.dialect import Call, Demonstration, Turn
from treecall.models.dialects.programs import RUN_SQL
from treecall.models.engines.engine import Message, Tokens
from treecall.runtime.access import OPEN, Access
from treecall.runtime.tree import Result, StopReason
from treecall.tools import Request, Tool
from treecall.tools.files import File
from treecall.tools.resources.people import is_about_the_caller

Status = Literal[
    "running",
    "waiting_approval",
    "waiting_client",
    "waiting_sign_in",
    "completed",
    "incomplete",
    "failed",
    "cancelled",
]
UNENDED = ("running", "waiting_approval", "waiting_client", "waiting_sign_in")
Rating = Literal["good", "bad"]


@dataclass(frozen=True, slots=True)
class ClientTool:
    """Describes a tool that the client calls on the run's behalf."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Recalled:
    """Holds the calls that an earlier run of the conversation made, and their results."""

    back: int
    """This many of the user's messages have come since the one that the calls were for."""
    text: str


@dataclass(frozen=True, slots=True)
class LastStep:
    """Holds the statement with which an earlier run of the conversation ended."""

    table: str
    statement: str
    question: str = ""
    """This is that run's task, if it ended by asking which record was meant."""


@dataclass(frozen=True, slots=True)
class SelfAsked:
    """The run ends by asking who the person is at a source, which its task depends on."""

    source: str
    task: str
    type: Literal["self_asked"] = "self_asked"


@dataclass(frozen=True, slots=True)
class Alias:
    """Holds a phrase that a fact or an instruction gives as another name for something."""

    phrase: str
    meant: str


@dataclass(frozen=True, slots=True)
class Asker:
    """Says what a task's words mean for the person who is asking. Their other facts are never logged."""

    task: str = ""
    """This is the earlier task, if the last message only says who they are."""
    aliases: tuple[Alias, ...] = ()
    places: tuple[tuple[int, int], ...] = ()
    """The task has a word for the person between each of these pairs of offsets."""
    names: dict[str, str] = field(default_factory=dict)
    """By source, this is what its records call the person."""
    records: dict[str, dict[str, str | int]] = field(default_factory=dict)
    """By source, these are the key and the names of the person's record."""
    shared: tuple[str, ...] = ()
    """The task speaks of the person, and these sources are called with somebody else's account."""
    remark: str = ""
    """This text is added to the answer, to say what the run has remembered or forgotten."""

    def is_misled_by(self, tool: Tool) -> bool:
        """Says whether a tool would answer for a shared account in place of the person."""
        return tool.source in self.shared and is_about_the_caller(tool)


@dataclass(frozen=True, slots=True)
class SavedCall:
    """Holds a saved task as one run carries it out, whatever becomes of that task afterwards."""

    id: str
    name: str
    calls: tuple[Call, ...]
    """These are the task's statements and programs, with the values of their arguments in them."""
    tools: tuple[str, ...]
    """These are the operations that the task's programs call."""
    arguments: dict[str, Any]
    always_asks: bool
    """The task's writes wait for a decision even where their policy allows them."""
    shared_by: str = ""
    """This is the saved task's author, if a new task has matched somebody else's."""


class Task(BaseModel):
    """Holds all that a run needs in order to start, or to start again."""

    model_config = ConfigDict(frozen=True)

    conversation: tuple[Message, ...]
    planner: PlannerConfig
    budget: Budget
    sql: str | None = None
    """This statement is run with no model. It is the conversation's last message too."""
    undoes: str | None = None
    """This names the run whose writes are taken back, with no model. Every write then waits for a person."""
    saved: SavedCall | None = None
    """This saved task is run with no model."""
    repairs: str | None = None
    """The model does the job of this saved task anew. All of the run's writes wait for a person."""
    tools: tuple[str, ...] | None = None
    """The tools with these names are offered, in place of retrieved ones."""
    sampling: dict[str, Any] = {}
    answer_schema: dict[str, Any] | None = None
    background: bool = False
    access: Access = OPEN
    client_tools: tuple[ClientTool, ...] = ()
    must_call: bool = False
    """The first turn has to call one of the client's tools."""
    streams: bool = False
    """Somebody wants to read the answer as it is written."""
    fingerprint: str = ""
    """This is the fingerprint of the request, if that had an idempotency key."""
    echo: dict[str, Any] = {}
    """The route that started the run keeps here what it has to say about the run later."""
    said: tuple[str, ...] | None = None
    """These are the user's own words, where their messages also hold the results of the client's tools."""
    continues: str | None = None
    first_run: str | None = None
    """This is the id of the conversation's first run, unless this run is the first."""
    recalled: tuple[Recalled, ...] = ()
    last_step: LastStep | None = None
    self_asked: SelfAsked | None = None
    """The last message may be the reply to this question."""
    carried_tools: tuple[str, ...] = ()
    """These tools are carried over from the earlier runs, the most useful first."""
    time_zone: str | None = None
    has_local_clock: bool = False
    """Programs of runs from 0.2.0 saw `datetime.now()` in UTC, and have to see it so when they resume."""
    files: tuple[File, ...] = ()
    """These files came with the task, or with the conversation before it."""
    note_on_files: str = ""
    """The model is told this about the files."""
    service_url: str = ""
    """The client finds the service at this URL, which links to files are built on."""

    @property
    def requests(self) -> list[str]:
        """Gives the user's messages, oldest first."""
        return [message.content for message in self.conversation if message.role == "user"]

    def may_use(self, tool: Tool) -> bool:
        """Says whether a statement may use a tool.

        A task that names its tools, and not `run_sql`, keeps statements to the tools that it names.
        """
        is_named = self.tools is None or tool.name in self.tools or RUN_SQL.name in self.tools
        return is_named and self.access.allows(tool)

    @property
    def own_words(self) -> list[str]:
        return self.requests if self.said is None else list(self.said)

    @property
    def in_one_line(self) -> str:
        """Gives the last message, after the earlier task if it says which record that one meant."""
        text = " ".join("".join(self.own_words[-1:]).split())
        if self.last_step and self.last_step.question:
            return f"{self.last_step.question} ({text})"
        return text

    @property
    def with_recalled(self) -> tuple[Message, ...]:
        """Gives the conversation, with what was found for each of the user's earlier messages."""
        messages = list(self.conversation)
        users = [at for at, message in enumerate(messages) if message.role == "user"][::-1]
        for one in (one for one in self.recalled if one.back < len(users)):
            at = users[one.back]
            messages[at] = Message("user", f"{messages[at].content}\n\n{one.text}")
        return tuple(messages)


@dataclass(frozen=True, slots=True)
class RunStarted:
    task: Task
    type: Literal["run_started"] = "run_started"


@dataclass(frozen=True, slots=True)
class RunResumed:
    """A process has picked the run up: from the queue, or after a stop or a crash."""

    crashes: int = 0
    """This many processes in a row have died while they were computing for the run."""
    type: Literal["run_resumed"] = "run_resumed"


@dataclass(frozen=True, slots=True)
class PlannerReplaced:
    """The run's own planner is gone, or has changed, so another goes on from the tree."""

    planner: str
    type: Literal["planner_replaced"] = "planner_replaced"


@dataclass(frozen=True, slots=True)
class SavedTaskMatched:
    """The task is the question of a saved one, which answers it with no model."""

    call: SavedCall
    type: Literal["saved_task_matched"] = "saved_task_matched"


@dataclass(frozen=True, slots=True)
class Consulted:
    """The runtime has made a model call of its own. It is paid for, but not from the planner's budget."""

    about: Literal["tools", "write", "status", "intent", "table", "context"]
    text: str
    tokens: Tokens
    type: Literal["consulted"] = "consulted"


@dataclass(frozen=True, slots=True)
class Looked:
    """The runtime has read some records itself, to find what the task names. The reply is not kept."""

    call: Call
    status: int | None
    requests: int
    """Each page counts as one request."""
    type: Literal["looked"] = "looked"


@dataclass(frozen=True, slots=True)
class ToolsOffered:
    tools: tuple[str, ...]
    demonstrations: tuple[Demonstration, ...] = ()
    shapes: dict[str, Any] = field(default_factory=dict)
    """By tool, these are the shapes of replies in earlier runs, where the tool's document gives none."""
    tables: str = ""
    """The model is told this about the tables that suit the task."""
    brief: tuple[str, ...] = ()
    """These tools are defined in few words, because a statement does their job too."""
    records: str = ""
    """The model is told this about the records that the task names."""
    is_guided: bool = False
    """The model is first asked for a table and a statement, and gets the tools only if no table fits."""
    asker: Asker = field(default_factory=Asker)
    type: Literal["tools_offered"] = "tools_offered"


@dataclass(frozen=True, slots=True)
class ToolRetired:
    tool: str
    alternatives: tuple[str, ...]
    type: Literal["tool_retired"] = "tool_retired"


@dataclass(frozen=True, slots=True)
class AlternativesFound:
    tool: str
    """This is the tool that failed, or empty if none did."""
    alternatives: tuple[str, ...]
    """These tools, best first, are on offer from now on."""
    type: Literal["alternatives_found"] = "alternatives_found"


@dataclass(frozen=True, slots=True)
class Proposed:
    number: int
    """The run's model calls are numbered from 1."""
    node: int
    turn: Turn
    tokens: Tokens
    others: tuple[Turn, ...] = ()
    """These sibling turns came from the same model call."""
    type: Literal["proposed"] = "proposed"


@dataclass(frozen=True, slots=True)
class Decided:
    """The runtime has proposed a turn itself, with no model call."""

    node: int
    turn: Turn
    type: Literal["decided"] = "decided"


@dataclass(frozen=True, slots=True)
class Asked:
    """The model has answered a side question, or the request to write the answer."""

    number: int
    node: int
    question: str
    text: str
    tokens: Tokens
    type: Literal["asked"] = "asked"


@dataclass(frozen=True, slots=True)
class ContextShrunk:
    node: int
    type: Literal["context_shrunk"] = "context_shrunk"


@dataclass(frozen=True, slots=True)
class NodeAdded:
    node: int
    parent: int
    turn: Turn
    type: Literal["node_added"] = "node_added"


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
class ResultTable:
    columns: list[str]
    rows: list[list[Any]]
    complete: bool = True
    """This is false if rows may be missing, and then `notes` says why."""
    notes: tuple[str, ...] = ()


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


@dataclass(frozen=True, slots=True)
class SignInAsked:
    source: str
    type: Literal["sign_in_asked"] = "sign_in_asked"


@dataclass(frozen=True, slots=True)
class SignedIn:
    source: str
    type: Literal["signed_in"] = "signed_in"


@dataclass(frozen=True, slots=True)
class ClientCalled:
    node: int
    calls: dict[int, Call]
    """The calls are keyed by their index in the turn."""
    type: Literal["client_called"] = "client_called"


@dataclass(frozen=True, slots=True)
class ClientReplied:
    node: int
    results: dict[int, str]
    type: Literal["client_replied"] = "client_replied"


@dataclass(frozen=True, slots=True)
class ProgramCalled:
    """A program has made a call. The reply is kept, so that the program can run again over it."""

    node: int
    index: int
    step: int
    call: Call
    result: Result
    requests: int
    """Each page counts as one request."""
    type: Literal["program_called"] = "program_called"


@dataclass(frozen=True, slots=True)
class FileAdded:
    file: File
    is_for_user: bool
    """The file was downloaded, or made by a program, and is not just one field of some record."""
    type: Literal["file_added"] = "file_added"


@dataclass(frozen=True, slots=True)
class CookiesKept:
    source: str
    sealed: str
    """This is the run's whole cookie jar for the source, encrypted."""
    type: Literal["cookies_kept"] = "cookies_kept"


@dataclass(frozen=True, slots=True)
class CallFinished:
    node: int
    index: int
    result: Result
    type: Literal["call_finished"] = "call_finished"


@dataclass(frozen=True, slots=True)
class RunFinished:
    status: Status
    stop_reason: StopReason | None = None
    answer: str | None = None
    node: int | None = None
    """The answer was given at this node."""
    error: str | None = None
    evidence: tuple[tuple[int, int], ...] = ()
    """The answer rests on these calls, each given by its node and index."""
    result: ResultTable | None = None
    caveat: str = ""
    """The reader has to be told this beside the answer: that nothing was changed, for example."""
    is_model_error: bool = False
    """The run failed because the model could not be reached or loaded, or refused a request."""
    type: Literal["run_finished"] = "run_finished"


@dataclass(frozen=True, slots=True)
class RunRated:
    """A person has rated a run that has ended. No other event follows the end."""

    rating: Rating | None
    status: Status
    type: Literal["run_rated"] = "run_rated"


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
