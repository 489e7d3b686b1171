"""What a dialect is: a way to put tools and history into a prompt, and to read a turn out of the reply."""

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
    """The server's own id for the call, if it gave one."""
    problem: str = ""
    """Why the arguments could not be read."""
    handed_back: str = ""
    """What the server gave with it to get back."""
    numerals: tuple[str, ...] = field(default=(), compare=False)
    """Its floats as they were written, if any would not be written so again."""

    def __post_init__(self) -> None:
        if numerals := numerals_in(self.arguments):
            object.__setattr__(self, "numerals", numerals)
            object.__setattr__(self, "arguments", with_floats(self.arguments, float))

    @property
    def as_written(self) -> dict[str, Any]:
        """The arguments, for sending."""
        arguments: dict[str, Any] = with_numerals(self.arguments, self.numerals)
        return arguments

    def __str__(self) -> str:
        arguments = (f"{key}={exact_json(value)}" for key, value in self.as_written.items())
        return f"{self.name}({', '.join(arguments)})"


@dataclass(frozen=True, slots=True)
class Guided:
    """Where a turn stands among the narrow questions that a small model is asked about tables."""

    table: str
    verb: Literal["select", "insert", "update", "delete", "call"] = "select"
    action: str = ""
    statement: str = ""
    """In the model's own terms, as it was mended. It is empty while only the table has been chosen."""
    odds: float | None = None
    """The probability of the least likely token that the model wrote for it."""
    doubt: str = ""
    """Why it may not be what the task means. A write with a doubt waits for a person."""
    words: str = ""
    """What a write does, for its answer."""
    blames: str = ""
    """The column that has led to a dead end. Only with one is another statement worth a try."""
    is_whole: bool = False
    """Its reason for giving up is an answer in itself, such as that there is no such record."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One reply of the model, whatever the dialect."""

    kind: Literal["call", "answer", "question", "give_up", "malformed"]
    thought: str = ""
    calls: tuple[Call, ...] = ()
    text: str = ""
    """The answer, the question for the user, the reason for giving up, or what was malformed."""
    reasoning: str = ""
    """What the model thought first. `thought` is what it then said beside its calls, or else this."""
    handed_back: str = ""
    """What the server gave with it to get back."""
    is_cut: bool = False
    """The answer ran into the token limit."""
    guided: Guided | None = None

    def __str__(self) -> str:
        return "; ".join(map(str, self.calls)) or self.kind.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Step:
    turn: Turn
    observations: tuple[str, ...]
    """One for each of the turn's calls."""
    new_tools: tuple[Tool, ...] = field(default=(), compare=False)
    """Those that came on offer with this step."""
    is_slip: bool = field(default=False, compare=False)
    """A program that failed by a mistake of its own, and changed nothing."""
    rendered: dict[int, list[Message]] = field(default_factory=dict, init=False, compare=False, repr=False)
    """By its depth. Every later prompt of its run has it again."""


@dataclass(frozen=True, slots=True)
class Example:
    """One call of a demonstration."""

    call: Call
    result: str


@dataclass(frozen=True, slots=True)
class Demonstration:
    task: str
    calls: tuple[Example, ...]
    answer: str
    program_tools: tuple[str, ...] = ()
    """Those that its programs called."""

    @property
    def tools(self) -> list[str]:
        return [*(example.call.name for example in self.calls), *self.program_tools]


@dataclass(frozen=True, slots=True)
class Transcript:
    """The stable part of a prompt. With one more step, it renders to the same text and then some."""

    conversation: tuple[Message, ...]
    tools: tuple[Tool, ...]
    steps: tuple[Step, ...] = ()
    demonstrations: tuple[Demonstration, ...] = ()
    late_tools: tuple[Tool, ...] = ()
    """On offer since some time in the run, and in no step of the history."""
    withheld: frozenset[str] = frozenset()
    """Not to be called in the next turn."""
    must_call: tuple[str, ...] = ()
    """The next turn has to call one of these."""
    shapes: Mapping[str, Shape] = field(default_factory=dict, compare=False)
    """Of replies in earlier runs, by tool, where its document gives none."""
    tables: str = ""
    """Describes those that suit the task, where `run_sql` is on offer."""
    brief: frozenset[str] = frozenset()
    """The tools whose job a statement does too, which are defined in few words."""
    today: str = ""
    """A sentence with the date and the time zone. It has no time of day, which would spoil a prefix."""
    rendered: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """For a dialect to keep what it has worked out. The transcripts of one run share it."""
    resources: "Tables | None" = field(default=None, compare=False, repr=False)
    """They say what the records in the tools' replies are called, and which fields are keys and names."""

    @property
    def task(self) -> str:
        return next((one.content for one in reversed(self.conversation) if one.role == "user"), "")

    @property
    def all_tools(self) -> tuple[Tool, ...]:
        added = [tool for step in self.steps if step.new_tools for tool in step.new_tools]
        return tuple(dict.fromkeys((*self.tools, *added, *self.late_tools)))

    def opening(self, instructions: str) -> list[Message]:
        """The conversation under one leading system message, since some templates reject a second."""
        system = [instructions, *(m.content for m in self.conversation if m.role == "system")]
        text = "\n\n".join(filter(None, system))
        rest = [m for m in self.conversation if m.role != "system"]
        return [Message("system", text), *rest] if text else rest


Programs = Literal["never", "beside_calls", "only"]
"""Whether a turn can be a program."""


class Dialect(Protocol):
    tools_in_history: bool
    """A tool can come on offer mid-run without changing the start of the prompt."""
    programs: Programs

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        """Hints go in the prompt's tail, which no later prompt repeats."""

    def parse(self, completion: Completion, transcript: Transcript) -> Turn: ...

    def write(self, turn: Turn, depth: int) -> Message:
        """The reply that parses as this turn, after so many steps: what a model is trained to say."""

    def draft(self, text: str, prompt: Prompt) -> str:
        """As much of the answer as an unfinished reply shows."""

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        """Ask about the history, sharing its prefix. The reply parses as an answer."""


def with_tail(messages: Sequence[Message], tail: Sequence[str]) -> tuple[Message, ...]:
    """Add the user's words at the end. Some templates reject two user messages in a row."""
    if not tail:
        return tuple(messages)
    if messages[-1].role == "user":
        return (*messages[:-1], Message("user", "\n\n".join([messages[-1].content, *tail])))
    return (*messages, Message("user", "\n\n".join(tail)))


def as_step(turn: Turn) -> Step:
    """A turn that is no answer, as calls: the reverse of `turn_of`."""
    calls = {
        "question": (Call(ASK_USER, {"question": turn.text}),),
        "give_up": (Call(GIVE_UP, {"reason": turn.text}),),
    }.get(turn.kind, turn.calls)
    return Step(replace(turn, kind="call", calls=calls, text=""), ("",) * len(calls))


def turn_of(calls: Sequence[Call], thought: str) -> Turn:
    """A turn of calls. Giving up, or asking the user, counts only when the model calls nothing else."""
    if real := tuple(call for call in calls if call.name not in (GIVE_UP, ASK_USER)):
        return Turn("call", thought, real)
    if calls[0].name == ASK_USER and (question := calls[0].arguments.get("question")):
        return Turn("question", thought, text=str(question))
    return Turn("give_up", thought, text=str(calls[0].arguments.get("reason") or ""))
