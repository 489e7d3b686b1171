"""Defines the task that a run starts from, with all that it carries from the conversation before it."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from treecall.config import Budget, PlannerConfig
from treecall.models.dialects.dialect import Call
from treecall.models.dialects.programs import RUN_SQL
from treecall.models.engines.engine import Message
from treecall.runtime.access import OPEN, Access
from treecall.tools import Tool
from treecall.tools.files import File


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
    """This tells whether a repeated request is the same one. A schedule's runs have `TICK_FINGERPRINT`."""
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
