"""Describes the writes that wait for a person, as that person is shown them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Self
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field

from treecall.runtime.log.approvals import Approvals
from treecall.runtime.log.events import Brief, Change, Named, PlannedWrite, WriteIntended
from treecall.tools import Request

LOST = "(lost)"
"""This stands for the new value of a field that a PUT leaves out."""
UNKNOWN = "(unknown)"
"""This stands for the old value of a field that the record does not show."""


class WaitingWrite(BaseModel):
    id: str
    tool: str
    request: Request
    warning: str | None = None
    summary: str = Field("", description="What the operation does, in its document's words.")
    why: str = Field("", description="Why the policy `requested` did not let it through.")
    names: list[Named] = Field(default_factory=list, description="The names behind its ids.")
    changes: list[Change] = Field(default_factory=list, description="What it changes in its record.")
    body: str | None = Field(None, description="The request's, laid out for reading.")

    @property
    def text(self) -> str:
        """Describes the write without `warning` and `why`, the runtime's own words, which are shown apart."""
        request = self.request
        head = [
            *([self.summary] if self.summary else []),
            f"{request.method} {request.url}",
            *(f"{name}: {text}" for name, text in request.headers.items()),
            *(f"(credentials: {place})" for place in request.credentials),
        ]
        notes = [
            *(f"{one.argument} {one.id} is {_quoted(one.name)}" for one in self.names),
            *map(_in_words, self.changes),
        ]
        return "\n\n".join(filter(None, ["\n".join(head), self.body, "\n".join(notes)]))

    @property
    def remarks(self) -> str:
        return " ".join(filter(None, [self.why, self.warning]))


class Pending(WaitingWrite):
    batch: list[WaitingWrite] = Field(default_factory=list, description="All that wait, this one first.")
    may_ask_again: bool = Field(False, description="The program may go on to writes that are not known yet.")
    notes: list[str] = Field(default_factory=list, description="What to know of the plan as a whole.")

    @classmethod
    def of(cls, first: WriteIntended, approvals: Approvals) -> Self:
        undecided, plan = approvals.undecided, approvals.plan
        rows = {write: row for row, write in enumerate((first.id, *(one.id for one in undecided)), 1)}
        batch = [_waiting(first), *(_waiting(_renumbered(one, rows)) for one in undecided)]
        return cls(**dict(batch[0]), batch=batch, may_ask_again=plan is not None and not plan.is_whole)


def _renumbered(write: PlannedWrite, rows: Mapping[str, int]) -> PlannedWrite:
    """Renumbers a write's placeholders, since decided rows are no longer shown and the others move up."""
    now = {one.row: rows.get(one.write) for one in write.needs}
    if all(row == new for row, new in now.items()):
        return write

    def moved(text: str) -> str:
        def name(found: re.Match[str]) -> str:
            row = now.get(int(found[1]), int(found[1]))
            return f"{{write {row}" if row else "{a write that was decided"

        return re.sub(r"\{write (\d+)(?=[:}])", name, text)

    request = write.request
    headers = {name: moved(value) for name, value in request.headers.items()}
    shown = {"url": moved(request.url), "headers": headers, "body": request.body and moved(request.body)}
    return replace(write, request=request.model_copy(update=shown))


def _waiting(write: WriteIntended | PlannedWrite) -> WaitingWrite:
    brief = write.brief or Brief()
    return WaitingWrite(
        id=write.id,
        tool=write.tool,
        request=write.request,
        warning=f"{write.warning} {brief.elsewhere}".strip() or None,
        summary=brief.summary,
        why=brief.why,
        names=list(brief.names),
        changes=list(brief.changes),
        body=_laid_out(write.request),
    )


def _in_words(change: Change) -> str:
    if change.after == LOST:
        return f"{change.field} is left out, so it loses its value {change.before}"
    return f"{change.field} changes from {change.before} to {change.after}"


def _laid_out(request: Request) -> str | None:
    """Lays out a request's body for reading, but only if the new layout says exactly the same."""
    if not (body := request.body):
        return body
    with suppress(ValueError, RecursionError):
        if any(value.startswith("application/x-www-form-urlencoded") for value in request.headers.values()):
            pairs = parse_qsl(body, keep_blank_values=True, strict_parsing=True, errors="strict")
            return "\n".join(f"{_quoted(name)[1:-1]} = {_quoted(value)}" for name, value in pairs)
        value = json.loads(body)
        if body in (json.dumps(value, ensure_ascii=False, separators=s) for s in ((",", ":"), (", ", ": "))):
            return json.dumps(value, ensure_ascii=False, indent=2)
    return body


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
