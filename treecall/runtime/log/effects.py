"""Works out what came of each write that a run attempted. It trusts the log, not the model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from treecall.models.dialects.dialect import Call
from treecall.runtime.log.events import (
    ApprovalDecided,
    Brief,
    CallFinished,
    Change,
    Event,
    Named,
    NodeAdded,
    ProgramCalled,
    RunFinished,
    StatementPlanned,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WritesRenewed,
    WriteWithheld,
)
from treecall.runtime.log.mending import does_the_job, fields_of, is_readdressed, path_of
from treecall.runtime.tree import Result
from treecall.tools import Request

Outcome = Literal["succeeded", "failed", "unknown", "refused", "denied", "unsent"]
_Place = tuple[int, int, int | str]
"""A place is a node, one of its calls, and the step of a program or the id of a planned write."""

_MAX_URL_CHARS = 300
_MAX_CAUSE_CHARS = 500
_MAX_LISTED = 20
_MOST_CANDIDATES = 25
_IN_WORDS: dict[Outcome, str] = {
    "succeeded": "succeeded",
    "failed": "failed",
    "unknown": "unknown, it may have been carried out",
    "refused": "refused by a person, and not sent",
    "denied": "denied by policy, and not sent",
    "unsent": "not sent",
}


class WriteEffect(BaseModel):
    tool: str
    request: Request | None = Field(description="Null if the call, or a program, failed before it had one.")
    effect: Outcome
    node: int
    call: int = Field(description="An index into that node's calls.")
    status: int | None = Field(None, description="Of the API's reply.")
    decided_by: str | None = Field(None, description="Who approved or refused it, if anybody did.")
    left_out: bool = Field(False, description="A person has left it out of a plan that they approved.")
    cause: str = Field("", description="Why it did not succeed: the API's words, ours, or a person's reason.")
    summary: str = Field("", description="What the operation does, if a person was asked.")
    names: list[Named] = Field(default_factory=list, description="The names behind its ids, where known.")
    changes: list[Change] = Field(default_factory=list, description="Its fields before and after, if known.")
    decision: SkipJsonSchema[ApprovalDecided | None] = Field(None, exclude=True, repr=False)
    plan: SkipJsonSchema[int] = Field(0, exclude=True, repr=False)
    """This number rises with each turn, and with each plan that a turn makes."""
    is_retry: SkipJsonSchema[bool] = Field(False, exclude=True, repr=False)
    """The write has taken the place of the same row in an earlier plan, which was not sent."""
    complaint: SkipJsonSchema[str] = Field("", exclude=True, repr=False)

    def take(self, decision: ApprovalDecided | None) -> None:
        self.decision, self.decided_by = decision, decision.by if decision else None
        if decision and not decision.approved:
            self.cause, self.left_out = decision.reason[:_MAX_CAUSE_CHARS], bool(decision.left_out)

    def describe(self, brief: Brief | None) -> None:
        if brief:
            self.summary, self.names, self.changes = brief.summary, list(brief.names), list(brief.changes)

    def __str__(self) -> str:
        target = f" ({self.request.method} {self.request.url[:_MAX_URL_CHARS]})" if self.request else ""
        return f"{self.tool}{target}: {_IN_WORDS[self.effect]}"


class Effects:
    """Folds a run's events into the outcomes of its writes.

    A write that still waits, for a person or for its turn, is listed only if the run ends so.
    """

    def __init__(self) -> None:
        self._writes: dict[_Place, WriteEffect] = {}
        self._places: dict[str, _Place] = {}
        self._waiting: set[_Place] = set()
        self._planned: dict[str, WriteEffect] = {}
        """By id, these are the planned writes that their turn has not reached yet."""
        self._decided: dict[str, ApprovalDecided] = {}
        self._refusals: dict[str, ApprovalDecided] = {}
        """By request, these are the refusals. A write that was refused is refused again without asking."""
        self._news: dict[_Place, WriteEffect] = {}
        self._broken_off: dict[_Place, str | None] = {}
        """These programs failed before their writes were done. One that had written maps to its text."""
        self._resumed = defaultdict[tuple[int, int], set[str]](set)
        """By program, these are the tools of the writes that it skipped because they had been made."""
        self._rows: dict[_Place, Brief] = {}
        """These are a statement's previews of its rows. A write that nobody is asked about has no other."""
        self._turn: NodeAdded | None = None
        self._plans = 0

    @property
    def listed(self) -> list[WriteEffect]:
        return _each_once([write for place, write in self._writes.items() if place not in self._waiting])

    def take_news(self) -> dict[_Place, WriteEffect]:
        """Gives the writes that have left or have had an outcome since this was last called."""
        news, self._news = self._news, {}
        return news

    def apply(self, event: Event) -> None:
        match event:
            case NodeAdded():
                self._turn, self._plans = event, self._plans + 1
            case StatementPlanned(node, index, first_step=first_step, rows=rows):
                for step, row in enumerate(rows, first_step):
                    self._rows[node, index, step] = Brief(
                        names=row.preview.names, changes=row.preview.changes
                    )
            case WritesPlanned(node, writes):
                self._plans += 1
                decided = {key: one for key, one in self._planned.items() if key in self._decided}
                planned = {w.id: self._new((node, w.index, w.id), w.tool, w.request) for w in writes}
                self._planned = planned | decided
                for one in writes:
                    planned[one.id].take(self._decided.get(one.id))
                    planned[one.id].describe(one.brief)
            case WritesRenewed(renewed):
                for old, new in renewed.items():
                    self._planned[new.id] = self._planned.pop(old)
                    self._planned[new.id].request = new.request
                    self._planned[new.id].take(None)
                    self._planned[new.id].describe(new.brief)
            case ApprovalDecided(first, approved=False):
                # A plan that is refused as a whole has no rows that count as left out.
                for write in (first, *event.others, *event.left_out):
                    self._decide(write, replace(event, left_out=()))
            case ApprovalDecided(first, others=others, left_out=left_out):
                for write in (first, *others):
                    self._decide(write, event)
                for write in left_out:
                    self._decide(write, replace(event, approved=False))
            case WriteIntended(node, index, write, tool, request, step=step):
                place = self._places[write] = node, index, step
                known = self._planned.pop(write, None) or self._writes.get(place)
                self._writes[place] = self._new(place, tool, request)
                self._writes[place].plan = known.plan if known else self._plans
                self._writes[place].take(self._decided.get(write))
                self._writes[place].describe(event.brief)
                self._waiting.add(place)
            case WriteSending(write):
                self._writes[self._places[write]].effect = "unknown"
                self._waiting.discard(self._places[write])
                self._tell(self._places[write])
            case WriteWithheld(write):
                self._writes[self._places[write]].effect = "unsent"
                self._waiting.add(self._places[write])
                self._tell(self._places[write])
            case ProgramCalled(node, index, step, call, result) if result.is_write:
                self._finish((node, index, step), call.name, result)
            case ProgramCalled(node, index, call=call, result=result) if result.origin == "cache":
                self._resumed[node, index].add(call.name)
            case CallFinished(node, index, result) if self._turn:
                self._end_call((node, index, 0), self._turn.turn.calls[index], result)
            case RunFinished():
                self._tell(*(place for place in self._writes if place in self._waiting))
                self._list_planned(self._planned)
                self._waiting.clear()

    def _decide(self, write: str, decision: ApprovalDecided) -> None:
        self._decided[write] = decision
        if write in self._planned and not decision.approved:
            self._planned[write].effect = "refused"
        if one := self._writes[self._places[write]] if write in self._places else self._planned.get(write):
            one.take(decision)
            if one.request and not decision.approved:
                self._refusals[one.request.identity] = decision

    def _tell(self, *places: _Place) -> None:
        self._news |= {place: self._writes[place] for place in places}

    def _new(self, place: _Place, tool: str, request: Request | None) -> WriteEffect:
        write = WriteEffect(
            tool=tool, request=request, effect="unsent", node=place[0], call=place[1], plan=self._plans
        )
        write.describe(self._rows.get(place))
        return write

    def _finish(self, place: _Place, tool: str, result: Result) -> None:
        # An open breaker, say, fails a write that is still waiting to leave.
        never_left = place in self._waiting and result.effect == "failed"
        write = self._writes.setdefault(place, self._new(place, tool, None))
        write.request, write.effect = result.request, "unsent" if never_left else _outcome(result)
        write.status, write.complaint = result.status, "" if result.ok else result.observation
        if write.effect != "refused":
            write.cause, write.left_out = write.complaint[:_MAX_CAUSE_CHARS], result.is_left_out
        elif write.decision is None and write.request:
            write.take(self._refusals.get(write.request.identity))
        self._waiting.discard(place)
        self._tell(place)

    def _end_call(self, place: _Place, call: Call, result: Result) -> None:
        left = {key: one for key, one in self._planned.items() if one.call == place[1]}
        self._planned = {key: one for key, one in self._planned.items() if key not in left}
        if result.is_write and not result.program:
            self._finish(place, call.name, result)
        else:
            self._list_planned(
                {key: one for key, one in left.items() if key in self._decided or not result.ok}
            )
        own = (one for at, one in self._writes.items() if at[:2] == place[:2] and one.effect == "succeeded")
        tools = {one.tool for one in own} | self._resumed[place[:2]]
        if result.ok and tools:
            self._take_over(tools, is_program=bool(result.program))
        elif result.program not in (None, "refused") and result.is_write and not result.ok:
            self._writes[place] = self._new(place, call.name, None)
            self._writes[place].effect = "failed"
            self._writes[place].cause = result.observation[-_MAX_CAUSE_CHARS:]
            self._broken_off[place] = str(call.arguments) if tools else None

    def _take_over(self, tools: set[str], *, is_program: bool) -> None:
        """Forgets the broken-off programs whose job a later, successful call has taken over.

        Nobody knows how much a program that had begun to write had left to do, so only another program with
        the same writes can finish it.
        """
        for place, text in list(self._broken_off.items()):
            if text is None or (is_program and ("sql(" in text or any(tool in text for tool in tools))):
                del self._broken_off[place], self._writes[place]

    def _list_planned(self, planned: Mapping[str, WriteEffect]) -> None:
        listed: dict[_Place, WriteEffect] = {(one.node, one.call, key): one for key, one in planned.items()}
        self._writes |= listed
        self._tell(*listed)


def _each_once(writes: list[WriteEffect]) -> list[WriteEffect]:
    """Drops each row that was not sent if a later plan has the same row."""
    open_ones = defaultdict[str, list[WriteEffect]](list)
    for one in writes:
        if one.effect in ("unsent", "refused") and one.request:
            open_ones[one.request.identity].append(one)
    replaced = set()
    for later in writes if open_ones else ():
        same = open_ones.get(later.request.identity, []) if later.request else []
        if same and same[0].plan < later.plan and (same[0].effect == "unsent" or later.effect == "refused"):
            replaced.add(id(same.pop(0)))
            later.is_retry = True
    return [one for one in writes if id(one) not in replaced]


def effects_of(events: Iterable[Event]) -> list[WriteEffect]:
    effects = Effects()
    for event in events:
        effects.apply(event)
    return effects.listed


def unsettled(effects: Sequence[WriteEffect]) -> list[WriteEffect]:
    """Gives the writes that keep a run from being `completed`.

    A write is mended only by one of a later plan that does the same job, and that one mends at most one write
    of each plan.
    """
    open_ones = [one for one in effects if one.effect != "succeeded"]
    near = defaultdict[str, list[WriteEffect]](list)
    for one in effects if open_ones else ():
        if one.effect == "succeeded" and one.request:
            for key in (one.request.identity, path_of(one.request).rpartition("/")[0], *_traits(one)):
                near[key].append(one)
    used: set[tuple[int, int]] = set()

    def is_mended(write: WriteEffect, *, exactly: bool) -> bool:
        if write.effect not in ("failed", "unsent"):
            return False
        keys = [write.request.identity if write.request else ""] if exactly else _traits(write)
        # Those that share its rarest trait come first, so a long plan is not compared with all of another.
        groups = sorted((near.get(key, []) for key in keys), key=len)
        alike = chain.from_iterable(groups)
        free = (one for one in alike if one.plan > write.plan and (id(one), write.plan) not in used)
        # A retry already stands for an earlier row, so it mends only the very same request.
        for later in islice((one for one in free if exactly or not one.is_retry), _MOST_CANDIDATES):
            if exactly or _mends(later, write):
                used.add((id(later), write.plan))
                return True
        return False

    open_ones = [one for one in open_ones if not is_mended(one, exactly=True)]
    return [one for one in open_ones if not is_mended(one, exactly=False)]


def _traits(write: WriteEffect) -> list[str]:
    if write.request is None:
        return [write.tool]
    return [write.tool, path_of(write.request), *map(repr, fields_of(write.request).values())]


def _mends(later: WriteEffect, write: WriteEffect) -> bool:
    if write.request is None or later.request is None:
        return later.tool == write.tool
    is_moved = later.tool == write.tool and is_readdressed(later.request, write.request, write.status)
    return is_moved or does_the_job(later.request, write.request, write.status, write.complaint)


def as_lines(effects: Sequence[WriteEffect]) -> str:
    more = [f"- and {len(effects) - _MAX_LISTED} more"] if effects[_MAX_LISTED:] else []
    return "\n".join([*(f"- {one}" for one in effects[:_MAX_LISTED]), *more])


def _outcome(result: Result) -> Outcome:
    if result.fault == "denied" or result.fault == "refused":
        return result.fault
    return result.effect or ("failed" if result.fault else "unsent")
