"""Finds the run that an undo is meant for, when the person has named none."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Unpack

from treecall.errors import Conflict, NotFound
from treecall.runtime.log.effects import WriteEffect, effects_of
from treecall.runtime.log.store import Store, Wanted

_MOST_RUNS = 1000


async def latest_change(store: Store, **wanted: Unpack[Wanted]) -> str:
    """Returns the id of the latest of these runs that changed something. That may itself be an undo."""
    names, total = await store.page(limit=_MOST_RUNS, **wanted)
    for name in names:
        with suppress(NotFound):  # It has just been deleted.
            if has_changed_something(effects_of(entry.event for entry in await store.read(name))):
                return name
    message = "No run has changed anything, so there is nothing to undo."
    if total > _MOST_RUNS:
        message = f"None of the last {_MOST_RUNS:,} runs changed anything. Name the run to undo."
    raise Conflict(message, code="nothing_to_undo")


def has_changed_something(effects: Iterable[WriteEffect]) -> bool:
    return any(one.effect in ("succeeded", "unknown") for one in effects)
