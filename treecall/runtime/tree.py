"""The values that a planner works with: a run is a tree of immutable nodes."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from treecall.models.dialects.dialect import Call, Turn
from treecall.tools import Request

StopReason = Literal["answered", "needs_input", "gave_up", "budget", "error"]
Effect = Literal["succeeded", "failed", "unknown"]
Fault = Literal["tool", "arguments", "denied", "refused"]
Origin = Literal["api", "cache", "runtime", "client"]
ProgramEnd = Literal["finished", "raised", "stopped", "refused"]
"""It ran to its end, or into an exception; or the runtime stopped it, or would not start it."""

FORBIDDEN = (401, 403)
NOT_THERE = (404, 410)
NO_OUTPUT = "The program printed nothing."
PROGRAM_ERROR = "Error at line"
"""What a program printed is followed by this, if it raised."""
LOOP_LENGTH = 3
"""This many identical results of one call on one path are a loop."""


@dataclass(frozen=True, slots=True)
class Result:
    """What came of one call. A failure is a result like any other."""

    observation: str
    """What the model sees."""
    ok: bool = False
    status: int | None = None
    request: Request | None = None
    """None if the call was not valid."""
    origin: Origin = "runtime"
    """Who answered: the API, another branch's read, the client, or the runtime, which sent nothing."""
    effect: Effect | None = None
    """Set for a write that was sent."""
    digest: str = ""
    """Equal for identical results."""
    repeats: int = 0
    """How many times in a row this call has already had this result on this path."""
    reply: str | None = None
    """The name under which the whole reply is kept, if the observation is only a part of it."""
    fault: Fault | None = None
    """Why a call was not sent: no such tool, wrong arguments, or stopped by policy or by a person."""
    adds: tuple[str, ...] = ()
    """Tools that come on offer with this result."""
    is_write: bool = False
    """The call tried to change something. Not set for a needless repeat that was held back."""
    is_left_out: bool = False
    """A person has left it out of a plan, or one that it depends on. Its program goes on without it."""
    polls: int = 0
    """The further requests that were made while waiting for the API's work."""
    headers: tuple[tuple[str, str], ...] = ()
    """Of a write, and of a program's call, whose observation does not show them."""
    shortfall: str = ""
    """Why the list that was read is not whole, to follow "Not every row could be read, since"."""
    masked: tuple[str, ...] = ()
    """The fields in which a program has read a mask in place of a credential."""
    program: ProgramEnd | None = None
    """Set if the call was a program, or a statement."""
    is_statement: bool = False
    """The call was SQL, and its `reply` is a table."""
    notice: str = ""
    """What the reader of an answer that rests on this has to be told, such as that rows are missing."""
    calls: Annotated[tuple[tuple[Call, "Result"], ...], Field(exclude=True)] = ()
    """Those that the program made, each with its result. The log has an event for each."""

    @property
    def cause(self) -> "Result":
        """Of a program that a call's failure has ended, that call's result. Otherwise itself."""
        return self.calls[-1][1] if self.calls and not self.ok and not self.calls[-1][1].ok else self

    @property
    def is_refusal(self) -> bool:
        """A person, a policy or the API's access control has said no."""
        is_own = self.fault in ("denied", "refused") or self.status in FORBIDDEN
        return is_own or (bool(self.calls) and any(result.is_refusal for _, result in self.calls))

    @property
    def is_outage(self) -> bool:
        """A read that got a 5xx or no reply, which is no fault of its arguments."""
        return self.origin == "api" and not self.ok and not self.is_write and (self.status or 500) >= 500

    @property
    def is_finding(self) -> bool:
        """Something new that an API, or the client, said."""
        was_said = self.request is not None or self.origin == "client" or any(r.ok for _, r in self.calls)
        return self.ok and was_said and not self.repeats

    @property
    def changed_the_world(self) -> bool:
        """Nobody knows what a client's tool does, so it is taken for a write."""
        is_own = self.effect in ("succeeded", "unknown") or self.origin == "client"
        return is_own or (bool(self.calls) and any(result.changed_the_world for _, result in self.calls))


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """One model turn with its calls' results. The root has id 0 and no turn."""

    id: int = 0
    parent: "Node | None" = field(default=None, repr=False)
    turn: Turn | None = None
    results: tuple[Result, ...] = ()
    depth: int = 0
    _above: tuple["Node", ...] = field(default=(), init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_above", self.parent.path if self.parent else ())

    @property
    def path(self) -> tuple["Node", ...]:
        """The nodes from the root's child down to this one."""
        return (*self._above, self) if self.parent else ()

    @property
    def outcomes(self) -> tuple[tuple[Call, Result], ...]:
        """Each call with its result."""
        return tuple(zip(self.turn.calls if self.turn else (), self.results, strict=True))

    @property
    def tool_outcomes(self) -> tuple[tuple[Call, Result], ...]:
        """Like `outcomes`, with the calls that a program made in place of the program."""
        return tuple(one for pair in self.outcomes for one in (pair[1].calls if pair[1].program else [pair]))

    @property
    def answered(self) -> bool:
        """The model has something to say to the user: an answer, or a question."""
        return self.turn is not None and self.turn.kind in ("answer", "question")

    @property
    def gave_up(self) -> bool:
        return self.turn is not None and self.turn.kind == "give_up"

    @property
    def wrote(self) -> bool:
        """Something may have changed, so no search goes back above this node."""
        return any(result.changed_the_world for result in self.results)

    @property
    def looping(self) -> bool:
        """Every call of this turn has now had the same result three times."""
        return bool(self.results) and all(result.repeats + 1 >= LOOP_LENGTH for result in self.results)

    @property
    def findings(self) -> int:
        """How many different successful results lie on the path to this node."""
        return sum(result.is_finding for node in self.path for result in node.results)

    def descends_from(self, ancestor: "Node") -> bool:
        """True of the node itself too."""
        return ancestor.parent is None or ancestor in self.path


@dataclass(frozen=True, slots=True)
class Proposal:
    """A turn that the model would take at a node. Nothing has happened yet."""

    parent: Node
    turn: Turn


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    node: Node
    stop_reason: StopReason
