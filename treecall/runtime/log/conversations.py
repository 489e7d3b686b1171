"""Finds what the other runs of a conversation have done with a write, and decides which may send it."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from typing import Self

import sqlalchemy as sa

from treecall.errors import Conflict, NotFound
from treecall.runtime.log.database import claims
from treecall.runtime.log.events import Task
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Store
from treecall.tools import Request

_MOST_RUNS = 100
_SENT_ELSEWHERE = "Another run of this conversation has sent the same write."


class OtherRuns:
    def __init__(self, runs: list[Run], claimed: dict[str, int]) -> None:
        self.runs = runs
        """The runs are in order, oldest first."""
        self.waiting_tools = {one.tool for run in runs if run.pending for one in run.pending.batch}
        self._claimed = claimed
        self._warnings = defaultdict[str, str](str)
        for run in runs:
            for one in run.pending.batch if run.pending else ():
                self._warnings[one.request.identity] = (
                    f"The same write waits in {run.id}; only one will be sent."
                )
        for run in runs:
            for made in run.effects:
                if made.request and made.effect in ("succeeded", "unknown", "refused"):
                    done = "refused" if made.effect == "refused" else "already sent"
                    self._warnings[made.request.identity] = f"The same write was {done} in {run.id}."

    @classmethod
    async def of(cls, journal: Journal) -> Self:
        store, first = journal.store, _conversation(journal)
        query = (
            sa.select(claims.c.request, sa.func.max(claims.c.number) + 1)
            .where(claims.c.conversation == first, claims.c.run != journal.run)
            .group_by(claims.c.request)
        )
        # Claims are read before logs, so a write sent in between is warned of or loses its claim.
        claimed = await store.transact(lambda db: {row[0]: row[1] for row in db.execute(query)})
        runs = []
        for run in reversed((await store.page(conversation=first, limit=_MOST_RUNS))[0]):
            if run != journal.run:
                with suppress(NotFound):
                    runs.append(Run.of(run, await store.read(run)))
        return cls(_open_to(journal.task, runs), claimed)

    def warning(self, request: Request) -> str:
        return self._warnings[request.identity] or (_SENT_ELSEWHERE if self.next_claim(request) else "")

    def next_claim(self, request: Request) -> int:
        return self._claimed.get(_digest(request), 0)


class Claim:
    """A claim is the right to send a write. Only one run of a conversation gets each number."""

    def __init__(self, journal: Journal, request: Request, number: int) -> None:
        self._store, self._run = journal.store, journal.run
        self._key = {"conversation": _conversation(journal), "request": _digest(request), "number": number}
        self._is_new = False

    async def take(self) -> bool:
        with suppress(Conflict):
            await self._store.transact(
                lambda db: db.execute(claims.insert(), {**self._key, "run": self._run})
            )
            self._is_new = True
            return True
        holder = sa.select(claims.c.run).filter_by(**self._key)
        return await self._store.transact(lambda db: bool(db.scalar(holder) == self._run))

    async def give_back(self) -> None:
        """Releases a newly taken claim, after a write that certainly had no effect."""
        if self._is_new:
            await self._store.transact(lambda db: db.execute(claims.delete().filter_by(**self._key)))


async def warn_of_twins(run: Run, store: Store) -> None:
    """Puts a warning on each waiting write that another run has sent since this one paused."""
    if run.pending:
        query = sa.select(claims.c.request).where(
            claims.c.conversation == run.conversation, claims.c.run != run.id
        )
        taken = await store.transact(lambda db: set(db.scalars(query)))
        for write in (run.pending, *run.pending.batch):
            if _digest(write.request) in taken and not write.warning:
                write.warning = _SENT_ELSEWHERE


def _open_to(task: Task, runs: list[Run]) -> list[Run]:
    """Leaves out the runs of callers with other credentials, who have followed up the same open run."""
    continued, own = task.continues, []
    for run in reversed(runs):
        # A run that it goes on from may know the same credentials by an earlier secret's digest.
        if run.id == continued or task.access.has_credentials_of(run.task.access):
            own.append(run)
        if run.id == continued:
            continued = run.continues
    return own[::-1]


def _conversation(journal: Journal) -> str:
    return journal.task.first_run or journal.run


def _digest(request: Request) -> str:
    return hashlib.sha256(request.identity.encode(errors="replace")).hexdigest()
