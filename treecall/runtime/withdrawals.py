"""Withdraws a plan that still waits, once the same one is approved in another run of its conversation."""

import re
from contextlib import suppress
from urllib.parse import unquote

from treecall.errors import Conflict, NotFound
from treecall.runtime.log.events import RunFinished
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Store

_MOST_RUNS = 100
_WORD_OR_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*|[^\s\d.,;:!?'\"-]+")


async def withdraw_twins(approved: Run, store: Store) -> None:
    """Cancels each other run that waits for nothing but writes which `approved` showed to its approver."""
    names, _ = await store.page(
        conversation=approved.conversation, status="waiting_approval", limit=_MOST_RUNS
    )
    others = [name for name in names if name != approved.id]
    shown = _waiting_writes(approved) if others else set()
    for name in others:
        # The log itself refuses the withdrawal of a run that has just been decided.
        with suppress(Conflict, NotFound):
            journal = Journal(name, store, await store.read(name))
            waiting = _waiting_writes(Run.of(name, journal.entries))
            is_own = approved.task.access.has_credentials_of(journal.task.access)
            if is_own and waiting and waiting <= shown:
                why = f"This plan was withdrawn, because the same one was approved in {approved.id}."
                journal.record(RunFinished("cancelled", answer=why))
                await journal.stored()


def _waiting_writes(run: Run) -> set[tuple[str, ...]]:
    """Gives the writes without their bodies' case and punctuation, which a model seldom repeats exactly."""
    writes = set()
    for write in run.pending.batch if run.pending else ():
        request = write.request
        words = _WORD_OR_NUMBER.findall(unquote(request.body or "").casefold())
        writes.add((request.source, request.method, request.url, *words))
    return writes
