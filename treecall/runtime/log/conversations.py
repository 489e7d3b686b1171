"""What the other runs of a conversation have done with a write, and which of them may send it."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from typing import Self

import sqlalchemy as sa

from treecall.errors import Conflict, NotFound
from treecall.runtime.log.database import claims
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.tools import Request

_MOST_RUNS = 100


class OtherRuns:
    def __init__(self, runs: list[Run], claimed: dict[str, int]) -> None:
        self.runs = runs
        """The oldest first."""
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
        # Before the logs: a write that is sent between the two must either be warned of or lose its claim.
        claimed = await store.transact(lambda db: {row[0]: row[1] for row in db.execute(query)})
        runs = []
        for run in reversed((await store.page(conversation=first, limit=_MOST_RUNS))[0]):
            if run != journal.run:
                with suppress(NotFound):
                    runs.append(Run.of(run, await store.read(run)))
        return cls(runs, claimed)

    def warning(self, request: Request) -> str:
        was_let = "The same write was approved in another run of this conversation."
        return self._warnings[request.identity] or (was_let if self.next_claim(request) else "")

    def next_claim(self, request: Request) -> int:
        return self._claimed.get(_digest(request), 0)


async def claim(journal: Journal, request: Request, number: int) -> bool:
    """False if another run of the conversation has been let send it since the person was asked."""
    key = {"conversation": _conversation(journal), "request": _digest(request), "number": number}
    holder = sa.select(claims.c.run).filter_by(**key)
    with suppress(Conflict):
        await journal.store.transact(lambda db: db.execute(claims.insert(), {**key, "run": journal.run}))
        return True
    return await journal.store.transact(lambda db: bool(db.scalar(holder) == journal.run))


def _conversation(journal: Journal) -> str:
    return journal.task.first_run or journal.run


def _digest(request: Request) -> str:
    return hashlib.sha256(request.identity.encode(errors="replace")).hexdigest()
