"""Finds what the other undo runs of a conversation have already taken back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from treecall.runtime.log.events import Reversal, StatementPlanned, UndoPlanned, WriteIntended
from treecall.runtime.log.report import CallReport, Run

_MADE = ("succeeded", "unknown")


class EarlierUndos:
    def __init__(self, runs: Iterable[Run]) -> None:
        self._undoing = defaultdict[str, list[tuple[Run, Reversal, list[CallReport]]]](list)
        """These are the reversals that were planned for each write, by its id, with their calls so far."""
        self._ids: dict[tuple[str, int], str] = {}
        """This has the id of the write that each row of a run's plan became."""
        for run in (one for one in runs if one.task.undoes):
            first = 0
            for event in (entry.event for entry in run.entries):
                if isinstance(event, StatementPlanned):
                    first = event.first_step
                elif isinstance(event, WriteIntended):
                    self._ids[run.id, event.step - first] = event.id
            for reversal, calls in reversals_of(run):
                for write in reversal.writes if reversal.rows else ():
                    self._undoing[write].append((run, reversal, calls))

    def overrule(self, planned: Reversal) -> Reversal | None:
        """Gives what holds in place of a reversal, if another run has made it or may be making it."""
        nothing = Reversal(planned.record, planned.writes)
        for run, theirs, calls in self._undoing[planned.writes[0]] if planned.writes else ():
            effects = [one.effect for one in calls]
            is_whole = effects.count("succeeded") == len(theirs.rows)
            if redone_by := self._undone_by(run, theirs):
                if theirs.kind == "delete" and not planned.rows:
                    said = f"{run.id} deleted it, and {redone_by} created it again. Undo that run instead."
                    return replace(nothing, obstacles=(said,))
            elif is_whole and (theirs.kind != "restore" or not theirs.obstacles):
                if theirs.kind != "restore" or run.status == "completed":
                    said = f"{run.id} has already taken it back."
                    return replace(nothing, action=said, obstacles=theirs.obstacles)
            elif theirs.kind == "create" and "unknown" in effects:
                return replace(nothing, obstacles=(f"{run.id} may have created it again already.",))
            elif planned.rows and run.status == "running" and not is_whole:
                return replace(nothing, obstacles=(f"{run.id} is taking it back at this moment.",))
        return None

    def _undone_by(self, run: Run, reversal: Reversal) -> str:
        """Names the run that has taken a reversal back in its turn, unless that too has been taken back."""
        for write in filter(None, (self._ids.get((run.id, row)) for row in reversal.rows)):
            for later, theirs, calls in self._undoing[write]:
                if any(one.effect in _MADE for one in calls) and not self._undone_by(later, theirs):
                    return later.id
        return ""


def reversals_of(run: Run) -> list[tuple[Reversal, list[CallReport]]]:
    """Gives the plan of an undo run, with the calls that each part of it has come to."""
    events = [entry.event for entry in run.entries]
    plan = next((one for one in reversed(events) if isinstance(one, UndoPlanned)), None)
    rows = next((one for one in events if isinstance(one, StatementPlanned)), None)
    if plan is None or rows is None:
        return []
    calls: Sequence[CallReport] = run.nodes[0].calls[0].calls[rows.first_step - 1 :]
    return [(one, [calls[row] for row in one.rows if row < len(calls)]) for one in plan.reversals]
