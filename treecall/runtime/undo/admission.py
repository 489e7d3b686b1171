"""Decides whether a run can be undone at all, before a new run is started for it."""

from treecall.errors import Conflict, Forbidden
from treecall.runtime.access import Access
from treecall.runtime.log.events import UNENDED
from treecall.runtime.log.report import Run


def check_undoable(run: Run, access: Access) -> None:
    """Raises `Forbidden` or `Conflict`."""
    if access.owner is not None and not access.is_owner_of(run.task.access):
        raise Forbidden("Only the person who started a run can undo it.")
    if not access.write:
        raise Forbidden("This key may not write, so it cannot undo a run.")
    if run.status in UNENDED:
        message = "That run has not ended. Wait for it or cancel it, and then undo it."
        raise Conflict(message, code="run_not_ended")
    if not any(one.effect in ("succeeded", "unknown") for one in run.effects):
        raise Conflict("That run changed nothing, so there is nothing to undo.", code="nothing_to_undo")
