"""Keeps a serving process in step with its store, which others may share and which may have been away."""

import asyncio
import logging
import time
from contextlib import suppress

from treecall.errors import Conflict, NotFound, StoreError
from treecall.runtime.events import RunFinished
from treecall.runtime.journal import Journal
from treecall.runtime.service import Runtime

logger = logging.getLogger(__name__)

ROUND_SECONDS = 1.0
_ROUNDS_BETWEEN_CHORES = 10
_DAY = 86_400


async def keep_house(runtime: Runtime) -> None:
    """Until it is cancelled."""
    complaint, rounds = "", 0
    while True:
        try:
            await reconcile(runtime)
            if rounds % _ROUNDS_BETWEEN_CHORES == 0:
                await _chores(runtime)
        except StoreError as error:
            if str(error) != complaint:
                logger.error("%s", complaint := str(error))
        except Exception:
            logger.exception("Housekeeping failed")
        else:
            complaint = ""
        rounds += 1
        await asyncio.sleep(ROUND_SECONDS)


async def reconcile(runtime: Runtime) -> None:
    """Stop the runs that were ended elsewhere, and see to those that have lost their process."""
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


async def _recover(runtime: Runtime, run: str, *, dropped: bool) -> None:
    found = await runtime.get(run)
    if found.status != "running" or run in runtime.owned:
        return
    if not found.task.background:  # Nobody is waiting for it any more.
        failure = RunFinished("failed", "error", error="the store failed while the run was under way")
        journal = Journal(run, runtime.store, found.entries)
        journal.record(failure if dropped else RunFinished("cancelled"))
        await journal.stored()
    elif runtime.enqueue is None:  # Otherwise its job is still there.
        await runtime.resume(run)


async def _chores(runtime: Runtime) -> None:
    if days := runtime.config.store.retention_days:
        await runtime.store.expire(time.time() - days * _DAY)
    await runtime.examples.catch_up(runtime.store)
