"""Decides whether a run can be undone at all, before a new run is started for it."""

from treecall.config import Budget, Config
from treecall.errors import Conflict, Forbidden
from treecall.runtime.access import Access
from treecall.runtime.log.events import UNENDED
from treecall.runtime.log.report import Run

_REQUESTS_PER_WRITE = 5
_MOST_REQUESTS = 20_000
"""No budget can allow more requests than this."""


def check_undoable(run: Run, access: Access) -> None:
    """Raises `Forbidden` if the caller may not undo a run, and `Conflict` if nobody can."""
    if access.owner is not None and not access.is_owner_of(run.task.access):
        raise Forbidden("Only the person who started a run can undo it.")
    if not access.write:
        raise Forbidden("This key may not write, so it cannot undo a run.")
    if run.status in UNENDED:
        message = "That run has not ended. Wait for it or cancel it, and then undo it."
        raise Conflict(message, code="run_not_ended")
    if not any(one.effect in ("succeeded", "unknown") for one in run.effects):
        raise Conflict("That run changed nothing, so there is nothing to undo.", code="nothing_to_undo")


def budget_to_undo(run: Run, asked: Budget | None, config: Config) -> Budget | None:
    """Gives an undo's budget. It reads more than its run did, so by default it gets enough requests."""
    needed = min(
        _REQUESTS_PER_WRITE * len(run.effects), config.server.max_budget.tool_calls or _MOST_REQUESTS
    )
    if needed <= config.budget.tool_calls:
        return asked
    return Budget(**{"tool_calls": needed} | (asked.model_dump(exclude_unset=True) if asked else {}))
