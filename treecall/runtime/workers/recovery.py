"""Brings a process into step with its store, which others may share and which may have been away."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from treecall.errors import Conflict, NotFound
from treecall.runtime.log.events import RunFinished, outlives_its_client
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Census, Store
from treecall.runtime.workers.ownership import Owned, Ownership


class Recovery:
    """Stops the runs that were ended elsewhere, and resumes or ends those that have lost their process."""

    def __init__(
        self,
        store: Store,
        owned: Ownership,
        resume: Callable[[str], Awaitable[None]],
        draining: Callable[[], bool],
    ) -> None:
        self._store = store
        self._owned = owned
        self._resume = resume
        self._draining = draining

    async def reconcile(self, census: Census, before: Sequence[Owned], *, has_jobs: bool) -> None:
        """Acts on the store's census of running runs.

        `before` are the runs that this process owned before the census was taken, which may lack a newer one.
        With `has_jobs`, a job engine hands out the background runs.
        """
        for owned in before:
            if owned.journal.run not in census.own:
                owned.work.cancel()
        # A run of our own is dropped when the store fails under it.
        dropped = census.own - {owned.journal.run for owned in before}
        for run in (*census.orphans, *dropped):
            if run not in self._owned and not self._draining():
                with suppress(Conflict, NotFound):  # Another process was quicker.
                    await self._recover(run, dropped=run in dropped, has_jobs=has_jobs)

    async def _recover(self, run: str, *, dropped: bool, has_jobs: bool) -> None:
        found = Run.of(run, await self._store.read(run))
        if found.status != "running" or run in self._owned:
            return
        if not outlives_its_client(found.entries):  # Nobody is waiting for it any more.
            failure = RunFinished("failed", "error", error="the store failed while the run was under way")
            journal = Journal(run, self._store, found.entries)
            journal.record(failure if dropped else RunFinished("cancelled"))
            await journal.stored()
        elif not has_jobs or not found.task.background:  # Otherwise its job is still there.
            await self._resume(run)
