"""Recognises a request that a client has sent again by itself, with no idempotency key, as OpenAI's SDKs do.

The first run is found in the store, so the second request may come to any replica.
"""

import asyncio
import time
from contextlib import suppress

from treecall.errors import NotFound
from treecall.runtime.log.events import Task
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Store
from treecall.runtime.workers.ownership import Owned

MARK = "resendable:"
"""This begins the fingerprint of a request that has no key, and that its client may send again."""
GRACE_SECONDS = 10.0
"""OpenAI's SDKs pause for at most 8 s before they send a request again."""
_CANDIDATES = 50


async def run_to_join(task: Task, seconds: float, store: Store) -> str | None:
    """Finds the caller's latest run of the same request, unless that stopped before it changed anything.

    A run that has been at rest for more than `seconds` belongs to an earlier request.
    """
    if not seconds:
        return None
    names, _ = await store.page(owner=task.access.owner or "", input=task.requests[-1], limit=_CANDIDATES)
    for name in names:
        with suppress(NotFound):
            run = Run.of(name, await store.read(name))
            if (run.task.fingerprint, run.task.access.holder) != (task.fingerprint, task.access.holder):
                continue
            if run.status != "running" and time.time() - run.entries[-1].at > seconds:
                return None
            if run.status in ("cancelled", "failed") and not _has_written(run):
                return None
            return name
    return None


def stop_unless_awaited(owned: Owned, *, has_replicas: bool) -> None:
    """Stops a run whose last client has left, unless a repeat of its request may still want the answer."""
    task = owned.journal.task
    if not task.fingerprint.startswith(MARK):
        # A request with the same Idempotency-Key may be waiting on another replica.
        if not (task.fingerprint and has_replicas):
            owned.work.cancel()
    elif task.streams or not _has_written(Run.of(owned.journal.run, owned.journal.entries)):
        owned.work.cancel()  # A stream is not sent again once it has begun, and reads can be made anew.
    elif not has_replicas:
        asyncio.get_running_loop().call_later(GRACE_SECONDS, _stop_if_alone, owned)


def _stop_if_alone(owned: Owned) -> None:
    if owned.clients <= 0:
        owned.work.cancel()


def _has_written(run: Run) -> bool:
    return any(one.effect in ("succeeded", "unknown") for one in run.effects)
