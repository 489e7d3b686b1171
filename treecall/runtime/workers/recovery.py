"""Brings a process into step with its store, which others may share and which may have been away."""

from contextlib import suppress
from typing import TYPE_CHECKING

from treecall.errors import Conflict, NotFound
from treecall.runtime.log.events import RunFinished, outlives_its_client
from treecall.runtime.log.journal import Journal

if TYPE_CHECKING:
    from treecall.runtime.service import Runtime


async def reconcile(runtime: "Runtime") -> None:
    before = list(runtime.owned)
    census = await runtime.store.census()
    runtime.queued = census.queued
    for owned in before:
        if owned.journal.run not in census.own:
            owned.work.cancel()
    # A run of our own is dropped when the store fails under it.
    dropped = census.own - {owned.journal.run for owned in before}
    for run in (*census.orphans, *dropped):
        if run not in runtime.owned and not runtime.draining:
            with suppress(Conflict, NotFound):  # Another process was quicker.
                await _recover(runtime, run, dropped=run in dropped)


async def _recover(runtime: "Runtime", run: str, *, dropped: bool) -> None:
    found = await runtime.get(run)
    if found.status != "running" or run in runtime.owned:
        return
    if not outlives_its_client(found.entries):  # Nobody is waiting for it any more.
        failure = RunFinished("failed", "error", error="the store failed while the run was under way")
        journal = Journal(run, runtime.store, found.entries)
        journal.record(failure if dropped else RunFinished("cancelled"))
        await journal.stored()
    elif runtime.enqueue is None or not found.task.background:  # Otherwise its job is still there.
        await runtime.resume(run)
