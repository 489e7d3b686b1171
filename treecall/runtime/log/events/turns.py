"""Defines the events of a run's search: the tools on offer, the model's turns and their calls."""

from dataclasses import dataclass, field
from typing import Any, Literal

from treecall.models.dialects.dialect import Call, Demonstration, Turn
from treecall.models.engines.engine import Tokens
from treecall.runtime.tree import Result
from treecall.tools import Tool
from treecall.tools.files import File
from treecall.tools.resources.people import is_about_the_caller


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
