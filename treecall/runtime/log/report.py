"""Works out from a run's log the report that clients see."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, PrivateAttr

from treecall.config import Budget
from treecall.models.dialects.dialect import Guided
from treecall.models.engines.engine import Tokens
from treecall.runtime.log.approvals import Approvals
from treecall.runtime.log.audit_entries import Via, via_of
from treecall.runtime.log.effects import Effects, WriteEffect, as_lines, unsettled
from treecall.runtime.log.events import (
    AlternativesFound,
    Asked,
    CallFinished,
    Consulted,
    CookiesKept,
    Entry,
    FileAdded,
    Looked,
    NodeAdded,
    PreviewRead,
    ProgramCalled,
    Proposed,
    Rating,
    RecordRead,
    ResultTable,
    RunFinished,
    RunRated,
    RunStarted,
    SavedTaskMatched,
    SignInAsked,
    StatementPlanned,
    Status,
    Task,
    ToolRetired,
    ToolsOffered,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WriteWithheld,
    status_after,
)
from treecall.runtime.log.waiting import Pending
from treecall.runtime.tree import Effect, Fault, Origin, ProgramEnd, Result, StopReason
from treecall.tools import Request
from treecall.tools.files import File


class CallReport(BaseModel):
    name: str
    arguments: dict[str, Any]
    request: Request | None = None
    ok: bool | None = Field(None, description="Null until the call has a result.")
    status: int | None = None
    observation: str | None = None
    origin: Origin | None = None
    effect: Effect | None = Field(None, description="Set for a write that was sent.")
    reply: str | None = Field(None, description="Names the whole reply, if the observation is a part of it.")
    fault: Fault | None = Field(None, description="Why the call was not sent, if it was wrong or refused.")
    is_write: bool = Field(False, description="It tried to change something.")
    repeats: int = Field(0, description="How often in a row it had already had this result.")
    seconds: float = 0
    program: ProgramEnd | None = Field(None, description="How it ended, if it is a program.")
    calls: list["CallReport"] = Field(default_factory=list, description="Those that the program made.")

    @property
    def tool_calls(self) -> list["CallReport"]:
        """Gives this call or, if it is a program, the calls that it made."""
        return self.calls if self.calls or self.program else [self]

    def take(self, result: Result) -> None:
        self.request, self.ok, self.status = result.request, result.ok, result.status
        self.observation, self.origin, self.effect = result.observation, result.origin, result.effect
        self.reply, self.fault, self.repeats = result.reply, result.fault, result.repeats
        self.program = result.program
        self.is_write |= result.is_write


class Evidence(BaseModel):
    node: int
    call: int = Field(description="An index into that node's calls.")
    name: str


class NodeReport(BaseModel):
    id: int
    parent: int | None = Field(description="Null for a first step.")
    kind: Literal["call", "answer", "question", "give_up", "malformed"]
    thought: str
    calls: list[CallReport]
    text: str = Field("", description="The answer, the question, the reason for giving up, or the complaint.")
    tokens: Tokens = Field(Tokens(), description="Of the model call that proposed it.")
    model_seconds: float = 0


class FileReport(BaseModel):
    id: str
    name: str
    media_type: str
    bytes: int
    charset: str | None = Field(None, description="A text file's text is read in this charset.")
    origin: Literal["task", "run"]
    url: str = Field(description="Its owner can fetch it there, with their key.")

    @classmethod
    def of(cls, file: File, origin: Literal["task", "run"], task: Task) -> "FileReport":
        url = f"{task.service_url}/v1/files/{file.id}/content"
        return cls(
            id=file.id,
            name=file.name,
            media_type=file.media_type,
            bytes=file.bytes,
            charset=file.charset,
            origin=origin,
            url=url,
        )


class SignIn(BaseModel):
    source: str
    url: str | None = Field(None, description="For the person's browser. Only the run's own caller gets it.")


class Usage(BaseModel):
    model_calls: int = 0
    tool_calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0


class Run(BaseModel):
    id: str
    status: Status = "running"
    input: str = ""
    person: str | None = Field(None, description="Who asked: a person, or else the name of the API key.")
    via: Via = Field("task", description="How it was started.")
    saved: str | None = Field(None, description="The name of the saved task that it carries out.")
    continues: str | None = Field(None, description="The run that it follows up.")
    undoes: str | None = Field(None, description="The run whose writes it takes back.")
    conversation: str = Field("", description="The id of the conversation's first run.")
    planner: str = ""
    budget: Budget = Budget()
    answer: str | None = None
    caveat: str | None = Field(
        None, description="To be shown beside the answer, such as that nothing was changed."
    )
    result: ResultTable | None = Field(None, description="The table that it answered with.")
    answer_node: int | None = None
    evidence: list[Evidence] = Field(default_factory=list, description="The calls that the answer rests on.")
    effects: list[WriteEffect] = Field(default_factory=list, description="Each write that was attempted.")
    files: list[FileReport] = Field(default_factory=list)
    stop_reason: StopReason | None = None
    error: str | None = None
    is_model_error: bool = Field(False, description="It failed because the model could not be used.")
    tools: list[str] = Field(default_factory=list)
    nodes: list[NodeReport] = Field(default_factory=list)
    pending: Pending | None = None
    sign_in: SignIn | None = None
    usage: Usage = Field(default_factory=Usage)
    rating: Rating | None = None
    created: float = 0
    seconds: float = 0

    _writes: dict[str, CallReport] = PrivateAttr(default_factory=dict)
    _effects: Effects = PrivateAttr(default_factory=Effects)
    _approvals: Approvals = PrivateAttr(default_factory=Approvals)
    _proposals: list[tuple[Proposed, float]] = PrivateAttr(default_factory=list)
    _entries: Sequence[Entry] = PrivateAttr(())
    _task: Task = PrivateAttr()
    _notes: dict[tuple[int, int], tuple[str, ...]] = PrivateAttr(default_factory=dict)

    @classmethod
    def of(cls, run: str, entries: Sequence[Entry]) -> "Run":
        report = cls(id=run)
        report._entries = tuple(entries)
        for entry in entries:
            report._fold(entry)
        report.effects = report._effects.listed
        return report

    @property
    def entries(self) -> Sequence[Entry]:
        """Gives the log that the report was made from."""
        return self._entries

    @property
    def task(self) -> Task:
        return self._task

    @property
    def is_guided(self) -> bool:
        """Says whether the run's model answered narrow questions about tables, and so wrote no calls."""
        return any(isinstance(one.event, NodeAdded) and one.event.turn.guided for one in self._entries)

    @property
    def last_step(self) -> Guided | None:
        """Gives the statement that a guided run has answered with, or waits at."""
        added = [entry.event for entry in self._entries if isinstance(entry.event, NodeAdded)]
        last = added[self.answer_node - 1] if self.answer_node else next(reversed(added), None)
        step = last.turn.guided if last and last.turn.kind != "give_up" else None
        return step if step and step.statement else None

    @property
    def warning(self) -> str:
        """Says what keeps the run from being `completed`, to be shown beside whatever the model says."""
        said = [self.caveat] if self.caveat and self.status != "completed" else []
        if open_ones := unsettled(self.effects):
            said.append(f"Not every change is known to have been made:\n{as_lines(open_ones)}")
        return "\n".join(said)

    def with_writes(self, error: str) -> str:
        """Adds the run's writes to an error, since whoever gets that may send the task again."""
        return f"{error}\nIts writes:\n{as_lines(self.effects)}" if self.effects else error

    def calls_to_answer(self) -> list[CallReport]:
        """Gives the model's calls on the way to the answer, in order. A program counts as one call."""
        path, node = [], self.answer_node
        while node is not None:
            path.append(self.nodes[node - 1])
            node = path[-1].parent
        return [call for step in reversed(path) for call in step.calls]

    def useful_calls(self) -> list[CallReport]:
        """Gives the successful calls to APIs on the way to the answer, in order and without repeats."""
        calls: dict[str, CallReport] = {}
        for call in (call for made in self.calls_to_answer() for call in made.tool_calls):
            if call.ok and call.request:
                calls.setdefault(call.request.identity, call)
        return list(calls.values())

    def apply(self, entry: Entry) -> None:
        self._fold(entry)
        self.effects = self._effects.listed

    def _fold(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, RunRated):
            self.rating = event.rating
            return
        if isinstance(event, FileAdded):
            self.files.append(FileReport.of(event.file, "run", self.task))
        if isinstance(event, FileAdded | CookiesKept):  # Their time belongs to the call that is under way.
            return
        spent = max(round(entry.elapsed - self.seconds, 3), 0)
        self.seconds = round(entry.elapsed, 3)
        if (status := status_after(event)) != "running" or self.status != "running":
            self.status, self.pending = status, None
            self.sign_in = SignIn(source=event.source) if isinstance(event, SignInAsked) else None
        self._effects.apply(event)
        self._approvals.apply(event)
        match event:
            case RunStarted(task):
                self.input, self.planner, self.created = task.requests[-1], task.planner.name, entry.at
                self.budget, self.continues, self.undoes = task.budget, task.continues, task.undoes
                self.conversation, self._task = task.first_run or self.id, task
                self.files = [FileReport.of(file, "task", task) for file in task.files]
                self.person, self.saved = task.access.name, task.saved.name if task.saved else None
                self.via = via_of(task)
            case SavedTaskMatched(saved):
                self.saved = saved.name
            case (
                ToolsOffered(tools) | ToolRetired(alternatives=tools) | AlternativesFound(alternatives=tools)
            ):
                self.tools = list(dict.fromkeys((*self.tools, *tools)))
            case Proposed(tokens=tokens) | Asked(tokens=tokens) | Consulted(tokens=tokens):
                self.usage.model_calls += 1
                self.usage.prompt_tokens += tokens.prompt
                self.usage.cached_tokens += tokens.cached
                self.usage.completion_tokens += tokens.completion
                if isinstance(event, Proposed):
                    self._proposals.append((event, spent))
            case NodeAdded(node, parent, turn):
                calls = [CallReport(name=call.name, arguments=call.arguments) for call in turn.calls]
                added = NodeReport(
                    id=node,
                    parent=parent or None,
                    kind=turn.kind,
                    thought=turn.thought,
                    calls=calls,
                    text=turn.text,
                )
                self.nodes.append(added)
                for proposal, seconds in reversed(self._proposals):
                    if proposal.node == parent and turn in (proposal.turn, *proposal.others):
                        added.tokens, added.model_seconds = proposal.tokens, seconds
                        break
            case WritesPlanned(requests=requests) | PreviewRead(requests) | Looked(requests=requests):
                self.usage.tool_calls += requests
            case RecordRead():
                self.usage.tool_calls += 1
            case WriteIntended(node, index, write, tool, request, step=step):
                call = self._writes[write] = self._call(node, index, step, tool, event.arguments)
                call.request, call.is_write = request, True
                self.nodes[node - 1].calls[index].is_write = True
                self.pending = Pending.of(event, self._approvals) if event.needs_approval else None
                if self.pending:
                    self.pending.notes = list(self._notes.get((node, index), ()))
            case StatementPlanned(node, index, notes=notes):
                self._notes[node, index] = notes
            case WriteSending(write):
                self._writes[write].effect = "unknown"
            case WriteWithheld(write):
                self._writes[write].effect = None
            case ProgramCalled(node, index, step, made, result, requests):
                call = self._call(node, index, step, made.name, made.arguments)
                call.take(result)
                call.seconds = spent
                self.usage.tool_calls += requests
            case CallFinished(node, index, result):
                call = self.nodes[node - 1].calls[index]
                call.take(result)
                # Reads that went out together are logged together, and share the time of the slowest.
                together = self.nodes[node - 1].calls[index - 1].seconds if index and not spent else 0
                call.seconds = round(spent + sum(one.seconds for one in call.calls), 3) or together
                self.usage.tool_calls += 1 + result.polls if result.origin in ("api", "client") else 0
            case RunFinished():
                self.answer, self.answer_node = event.answer, event.node or None
                self.stop_reason, self.error, self.result = event.stop_reason, event.error, event.result
                self.caveat, self.is_model_error = event.caveat or None, event.is_model_error
                self.evidence = [
                    Evidence(node=node, call=index, name=self.nodes[node - 1].calls[index].name)
                    for node, index in event.evidence
                ]

    def _call(self, node: int, index: int, step: int, name: str, arguments: dict[str, Any]) -> CallReport:
        call = self.nodes[node - 1].calls[index]
        if step > len(call.calls):
            call.calls.append(CallReport(name=name, arguments=arguments))
        return call.calls[step - 1] if step else call
