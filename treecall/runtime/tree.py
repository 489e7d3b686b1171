"""Defines the values that a planner works with: a run is a tree of immutable nodes."""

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
"""A program ran to its end or into an exception, or the runtime stopped it or would not start it."""

FORBIDDEN = (401, 403)
NOT_THERE = (404, 410)
NO_OUTPUT = "The program printed nothing."
PROGRAM_ERROR = "Error at line"
"""If a program raised an exception, these words follow what it printed."""
LOOP_LENGTH = 3
"""This many identical results of one call on one path are a loop."""


@dataclass(frozen=True, slots=True)
class Result:
    """A result is what came of one call. A failure is a result like any other."""

    observation: str
    """This is the text that the model sees."""
    ok: bool = False
    status: int | None = None
    request: Request | None = None
    """The request is None if the call was not valid."""
    origin: Origin = "runtime"
    """This says who answered: the API, another branch's read, the client, or the runtime alone."""
    effect: Effect | None = None
    """The effect is set only for a write that was sent."""
    digest: str = ""
    """Identical results have equal digests."""
    repeats: int = 0
    """The call has already had this result so many times in a row on this path."""
    reply: str | None = None
    """The whole reply is kept under this name, if the observation is only a part of it."""
    fault: Fault | None = None
    """This says why a call was not sent: no such tool, wrong arguments, or stopped by policy or a person."""
    adds: tuple[str, ...] = ()
    """These tools come on offer with this result."""
    is_write: bool = False
    """The call tried to change something. This is not set for a needless repeat that was held back."""
    is_left_out: bool = False
    """A person has left the write, or one that it needs, out of a plan. Its program goes on without it."""
    polls: int = 0
    """So many further requests were made while waiting for the API's work."""
    headers: tuple[tuple[str, str], ...] = ()
    """These are the reply's headers, for a write or a program's call, whose observation lacks them."""
    shortfall: str = ""
    """This says why a list is not whole, in words that follow "Not every row could be read, since"."""
    masked: tuple[str, ...] = ()
    """In these fields a program has read a mask in place of a credential."""
    program: ProgramEnd | None = None
    """This says how the call ended, if it was a program or a statement."""
    is_statement: bool = False
    """The call was SQL, and its `reply` is a table."""
    notice: str = ""
    """The reader of an answer that rests on this result is told this, such as that rows are missing."""
    calls: Annotated[tuple[tuple[Call, "Result"], ...], Field(exclude=True)] = ()
    """These are the calls that the program made, each with its result. The log has an event for each."""

    @property
    def cause(self) -> "Result":
        """Gives the result of the failed call that ended a program, or else this result itself."""
        return self.calls[-1][1] if self.calls and not self.ok and not self.calls[-1][1].ok else self

    @property
    def is_refusal(self) -> bool:
        """Says whether a person, a policy or the API's access control has said no."""
        is_own = self.fault in ("denied", "refused") or self.status in FORBIDDEN
        return is_own or (bool(self.calls) and any(result.is_refusal for _, result in self.calls))

    @property
    def is_outage(self) -> bool:
        """Says whether a read got a 5xx or no reply, which is no fault of its arguments."""
        return self.origin == "api" and not self.ok and not self.is_write and (self.status or 500) >= 500

    @property
    def is_finding(self) -> bool:
        """Says whether the result is something new that an API, or the client, said."""
        was_said = self.request is not None or self.origin == "client" or any(r.ok for _, r in self.calls)
        return self.ok and was_said and not self.repeats

    @property
    def changed_the_world(self) -> bool:
        """Says whether something may have changed. Nobody knows what a client's tool does, so it counts."""
        is_own = self.effect in ("succeeded", "unknown") or self.origin == "client"
        return is_own or (bool(self.calls) and any(result.changed_the_world for _, result in self.calls))


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """A node is one model turn with its calls' results. The root has id 0 and no turn."""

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
        """Gives the nodes from the root's child down to this one."""
        return (*self._above, self) if self.parent else ()

    @property
    def outcomes(self) -> tuple[tuple[Call, Result], ...]:
        """Pairs each call of the turn with its result."""
        return tuple(zip(self.turn.calls if self.turn else (), self.results, strict=True))

    @property
    def tool_outcomes(self) -> tuple[tuple[Call, Result], ...]:
        """Gives the `outcomes`, with the calls that a program made in place of the program."""
        return tuple(one for pair in self.outcomes for one in (pair[1].calls if pair[1].program else [pair]))

    @property
    def answered(self) -> bool:
        """Says whether the model has something to say to the user: an answer, or a question."""
        return self.turn is not None and self.turn.kind in ("answer", "question")

    @property
    def gave_up(self) -> bool:
        return self.turn is not None and self.turn.kind == "give_up"

    @property
    def wrote(self) -> bool:
        """Says whether something may have changed here, so that no search goes back above this node."""
        return any(result.changed_the_world for result in self.results)

    @property
    def looping(self) -> bool:
        """Says whether every call of this turn has now had the same result three times."""
        return bool(self.results) and all(result.repeats + 1 >= LOOP_LENGTH for result in self.results)

    @property
    def findings(self) -> int:
        """Counts the different successful results on the path to this node."""
        return sum(result.is_finding for node in self.path for result in node.results)

    def descends_from(self, ancestor: "Node") -> bool:
        """Says whether this node is `ancestor`, or lies below it."""
        return ancestor.parent is None or ancestor in self.path


@dataclass(frozen=True, slots=True)
class Proposal:
    """A proposal is a turn that the model would take at a node. Nothing has happened yet."""

    parent: Node
    turn: Turn


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    node: Node
    stop_reason: StopReason
