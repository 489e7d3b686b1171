"""Defines a dialect: a way to put tools and history into a prompt, and to read a turn out of the reply."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.tools import Tool
from treecall.tools.schema.numerals import exact_json, numerals_in, with_floats, with_numerals
from treecall.tools.schema.shapes import Shape

if TYPE_CHECKING:
    from treecall.tools.resources.tables import Tables

GIVE_UP = "give_up"
ASK_USER = "ask_user"
CUT_OFF = "Your reply was cut off before it was complete. Try again, more briefly."


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    """This is the server's own id for the call, if it gave one."""
    problem: str = ""
    """This says why the arguments could not be read."""
    handed_back: str = ""
    """The server gave this with the call, and wants it back in later prompts."""
    numerals: tuple[str, ...] = field(default=(), compare=False)
    """These are the arguments' floats as they were written, if any would not be written so again."""

    def __post_init__(self) -> None:
        if numerals := numerals_in(self.arguments):
            object.__setattr__(self, "numerals", numerals)
            object.__setattr__(self, "arguments", with_floats(self.arguments, float))

    @property
    def as_written(self) -> dict[str, Any]:
        """Gives the arguments for sending, with their numbers as they were written."""
        arguments: dict[str, Any] = with_numerals(self.arguments, self.numerals)
        return arguments

    def __str__(self) -> str:
        arguments = (f"{key}={exact_json(value)}" for key, value in self.as_written.items())
        return f"{self.name}({', '.join(arguments)})"


@dataclass(frozen=True, slots=True)
class Guided:
    """Says where a turn stands among the narrow questions that a small model is asked about tables."""

    table: str
    verb: Literal["select", "insert", "update", "delete", "call"] = "select"
    action: str = ""
    statement: str = ""
    """This is the mended statement in the model's own terms. It is empty while only the table is chosen."""
    odds: float | None = None
    """This is the probability of the least likely token that the model wrote for the statement."""
    doubt: str = ""
    """This says why the statement may not be what the task means. A write with a doubt waits for a person."""
    words: str = ""
    """These words say what a write does, for its answer."""
    blames: str = ""
    """This column has led to a dead end. Only with such a column is another statement worth a try."""
    is_whole: bool = False
    """The turn's reason for giving up is an answer in itself, such as that there is no such record."""


@dataclass(frozen=True, slots=True)
class Turn:
    """A turn is one reply of the model, whatever the dialect."""

    kind: Literal["call", "answer", "question", "give_up", "malformed"]
    thought: str = ""
    calls: tuple[Call, ...] = ()
    text: str = ""
    """This is the answer, the question for the user, the reason for giving up, or what was malformed."""
    reasoning: str = ""
    """This is what the model thought first. `thought` is what it then said beside its calls, or else this."""
    handed_back: str = ""
    """The server gave this with the turn, and wants it back in later prompts."""
    is_cut: bool = False
    """The answer ran into the token limit."""
    guided: Guided | None = None

    def __str__(self) -> str:
        return "; ".join(map(str, self.calls)) or self.kind.replace("_", " ")


@dataclass(frozen=True, slots=True)
class TranscriptStep:
    turn: Turn
    observations: tuple[str, ...]
    """There is one observation for each of the turn's calls."""
    new_tools: tuple[Tool, ...] = field(default=(), compare=False)
    """These tools came on offer with this step."""
    is_slip: bool = field(default=False, compare=False)
    """The step is a program that failed by a mistake of its own, and changed nothing."""
    rendered: dict[int, list[Message]] = field(default_factory=dict, init=False, compare=False, repr=False)
    """This keeps the step's messages by its depth, since every later prompt of its run has them again."""


@dataclass(frozen=True, slots=True)
class Example:
    """An example is one call of a demonstration, with its result."""

    call: Call
    result: str


@dataclass(frozen=True, slots=True)
class Demonstration:
    task: str
    calls: tuple[Example, ...]
    answer: str
    program_tools: tuple[str, ...] = ()
    """These are the tools that the demonstration's programs called."""

    @property
    def tools(self) -> list[str]:
        return [*(example.call.name for example in self.calls), *self.program_tools]


@dataclass(frozen=True, slots=True)
class Transcript:
    """A transcript is the stable part of a prompt. One more step only adds to the text that it renders to."""

    conversation: tuple[Message, ...]
    tools: tuple[Tool, ...]
    steps: tuple[TranscriptStep, ...] = ()
    demonstrations: tuple[Demonstration, ...] = ()
    late_tools: tuple[Tool, ...] = ()
    """These tools came on offer during the run, and are in no step of the history."""
    withheld: frozenset[str] = frozenset()
    """These tools are not to be called in the next turn."""
    must_call: tuple[str, ...] = ()
    """The next turn has to call one of these."""
    shapes: Mapping[str, Shape] = field(default_factory=dict, compare=False)
    """These are the shapes of replies in earlier runs, for each tool whose document gives none."""
    tables: str = ""
    """This describes the tables that suit the task, where `run_sql` is on offer."""
    brief: frozenset[str] = frozenset()
    """These tools are defined in few words, since a statement does their job too."""
    today: str = ""
    """This sentence gives the date and the time zone. It has no time of day, which would spoil a prefix."""
    rendered: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """A dialect keeps here what it has worked out. The transcripts of one run share it."""
    resources: "Tables | None" = field(default=None, compare=False, repr=False)
    """These tables say what the records in replies are called, and which fields are keys and names."""

    @property
    def task(self) -> str:
        return next((one.content for one in reversed(self.conversation) if one.role == "user"), "")

    @property
    def all_tools(self) -> tuple[Tool, ...]:
        added = [tool for step in self.steps if step.new_tools for tool in step.new_tools]
        return tuple(dict.fromkeys((*self.tools, *added, *self.late_tools)))

    def opening(self, instructions: str) -> list[Message]:
        """Gives the conversation under one leading system message, since some templates reject a second."""
        system = [instructions, *(m.content for m in self.conversation if m.role == "system")]
        text = "\n\n".join(filter(None, system))
        rest = [m for m in self.conversation if m.role != "system"]
        return [Message("system", text), *rest] if text else rest


Programs = Literal["never", "beside_calls", "only"]
"""This says whether a dialect's turn can be a program."""


class Dialect(Protocol):
    tools_in_history: bool
    """A tool can come on offer mid-run without changing the start of the prompt."""
    programs: Programs

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        """Gives the prompt for the next turn. Hints go in its tail, which no later prompt repeats."""

    def parse(self, completion: Completion, transcript: Transcript) -> Turn: ...

    def write(self, turn: Turn, depth: int) -> Message:
        """Gives the reply that parses as this turn after so many steps, which a model is trained to say."""

    def draft(self, text: str, prompt: Prompt) -> str:
        """Gives as much of the answer as an unfinished reply shows."""

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        """Gives a prompt that asks about the history and shares its prefix. The reply parses as an answer."""


def with_tail(messages: Sequence[Message], tail: Sequence[str]) -> tuple[Message, ...]:
    """Adds the user's words at the end, joining any before: some templates reject two in a row."""
    if not tail:
        return tuple(messages)
    if messages[-1].role == "user":
        return (*messages[:-1], Message("user", "\n\n".join([messages[-1].content, *tail])))
    return (*messages, Message("user", "\n\n".join(tail)))


def as_step(turn: Turn) -> TranscriptStep:
    """Gives a turn that is no answer as a step of calls. It is the reverse of `turn_of`."""
    calls = {
        "question": (Call(ASK_USER, {"question": turn.text}),),
        "give_up": (Call(GIVE_UP, {"reason": turn.text}),),
    }.get(turn.kind, turn.calls)
    return TranscriptStep(replace(turn, kind="call", calls=calls, text=""), ("",) * len(calls))


def turn_of(calls: Sequence[Call], thought: str) -> Turn:
    """Makes a turn of calls. Giving up, or asking the user, counts only when the model calls nothing else."""
    if real := tuple(call for call in calls if call.name not in (GIVE_UP, ASK_USER)):
        return Turn("call", thought, real)
    if calls[0].name == ASK_USER and (question := calls[0].arguments.get("question")):
        return Turn("question", thought, text=str(question))
    return Turn("give_up", thought, text=str(calls[0].arguments.get("reason") or ""))
