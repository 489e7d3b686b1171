"""Defines the entries of the audit log, and derives them from a run's events."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from treecall.runtime.access import Access
from treecall.runtime.log.effects import Effects, Outcome, WriteEffect
from treecall.runtime.log.events import Entry, RunFinished, RunStarted, Task
from treecall.tools import Request

Via = Literal["task", "statement", "saved_task", "schedule", "undo", "direct_call"]

TICK_FINGERPRINT = "tick"
"""A run has this fingerprint if a schedule has started it."""


class AuditEntry(BaseModel):
    id: str
    at: float = Field(description="The Unix time at which the write left, or was turned down.")
    person: str | None = Field(description="Who asked: a person, or else the name of the API key.")
    key: str | None = Field(description="The name of the API key, or of the OIDC provider.")
    caller: str | None = Field(description="It tells apart two people of the same name.")
    via: Via
    run: str | None = Field(None, description="The run's id. That run may have been deleted.")
    saved: str | None = Field(None, description="The name of the saved task that the run carried out.")
    undoes: str | None = Field(None, description="The run that this write's run takes back.")
    tool: str
    request: Request | None = Field(description="Null if the call failed before it had one.")
    decision: Literal["approved", "refused"] | None = Field(None, description="Null if nobody decided.")
    decided_by: str | None = None
    reason: str = Field("", description="What was said with the decision.")
    effect: Outcome
    status: int | None = Field(None, description="The HTTP status of the API's reply.")


@dataclass(frozen=True, slots=True)
class Audited:
    """Pairs an audit entry with the access that decides who may see it."""

    entry: AuditEntry
    access: Access


def new_entry(id: str, at: float, access: Access, via: Via, tool: str) -> AuditEntry:
    """Gives the entry of a write that has not been sent."""
    return AuditEntry(
        id=f"audit_{id}",
        at=at,
        person=access.name,
        key=access.key_name,
        caller=access.owner,
        via=via,
        tool=tool,
        request=None,
        effect="unsent",
    )


class RunAudit:
    """Follows one run's log, and gives the entries that its new events begin or settle."""

    def __init__(self, run: str, stored: Sequence[Entry] = ()) -> None:
        self._run = run
        self._effects = Effects()
        self._start: tuple[float, Task] | None = None
        for entry in stored:
            self._apply(entry)
        self._effects.take_news()

    def news(self, entries: Iterable[Entry]) -> list[Audited]:
        times, writes = dict[object, float](), dict[object, WriteEffect]()
        for entry in entries:
            self._apply(entry)
            for place, write in self._effects.take_news().items():
                times.setdefault(place, entry.at)
                writes[place] = write
        return [self._audited(place, times[place], write) for place, write in writes.items()]

    def news_at_deletion(self, at: float) -> list[Audited]:
        """Gives the writes that still waited, and that now will never be sent."""
        return self.news([Entry(0, at, 0, RunFinished("cancelled"))])

    def _apply(self, entry: Entry) -> None:
        if isinstance(entry.event, RunStarted):
            self._start = entry.at, entry.event.task
        self._effects.apply(entry.event)

    def _audited(self, place: object, at: float, write: WriteEffect) -> Audited:
        assert self._start is not None
        started, task = self._start
        # An idempotency key gives a deleted run's id to a new run, which must leave the old entries alone.
        digest = hashlib.sha256(ascii((self._run, started, place)).encode()).hexdigest()[:24]
        entry = new_entry(digest, at, task.access, via_of(task), write.tool)
        entry.run, entry.undoes = self._run, task.undoes
        entry.request, entry.effect, entry.status = write.request, write.effect, write.status
        if task.saved:
            entry.saved = task.saved.name
        if decision := write.decision:
            entry.decision = "approved" if decision.approved else "refused"
            entry.decided_by, entry.reason = decision.by, decision.reason
        return Audited(entry, task.access)


def via_of(task: Task) -> Via:
    if task.undoes:
        return "undo"
    if task.saved:
        return "schedule" if task.fingerprint == TICK_FINGERPRINT else "saved_task"
    return "task" if task.sql is None else "statement"
