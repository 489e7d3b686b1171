"""Carries out an undo run, as a tree of one statement whose rows are worked out from another run's log."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from treecall.compression import Focus
from treecall.errors import NotFound
from treecall.models.dialects.dialect import Turn
from treecall.models.dialects.programs import RUN_SQL, as_statement
from treecall.runtime.calls.caller import Caller
from treecall.runtime.calls.results import Place
from treecall.runtime.log.events import (
    NodeAdded,
    Reversal,
    RowWrite,
    RunFinished,
    StatementPlanned,
    ToolsOffered,
    UndoPlanned,
)
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.programs.hosts import Live
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.statements import StatementReads
from treecall.runtime.tables.masks import MasksRead
from treecall.runtime.undo.earlier import EarlierUndos
from treecall.runtime.undo.finding import Finder
from treecall.runtime.undo.planning import PlanPart, plan
from treecall.runtime.undo.reporting import ending_of_undo, notes_on
from treecall.runtime.undo.sent import sent_by


async def run_undo(original: str, requests: Requests, caller: Caller) -> RunFinished:
    """Plans and carries out an undo. The plan is logged once, so a resumed run works nothing out again."""
    journal = requests.journal
    call = as_statement(f"-- The writes that take back {original}.")
    if not journal.recall(ToolsOffered):
        journal.record(ToolsOffered((RUN_SQL.name,)))
    if not journal.recall(NodeAdded, 1):
        journal.record(NodeAdded(1, 0, Turn("call", calls=(call,))))
    if not journal.recall(StatementPlanned, (1, 0, 0)):
        place = Place(1, 0, call, Focus(journal.task.requests[-1]), (), repeated_turn=False)
        host = Live(requests, {}, place, journal.entries[0].at, {}, lambda *_: None)
        run = Run.of(original, await journal.store.read(original))
        writes = await sent_by(run, journal.store, requests.catalog)
        reads = StatementReads.as_steps(
            host, requests, place, MasksRead(requests.tables, requests.catalog.resources)
        )
        parts = await plan(writes, Finder(requests.tables, reads))
        # After the reads, during which another undo may have been approved.
        reversals, rows = _in_one_plan(parts, EarlierUndos(await _other_runs(journal)))
        if (needed := len(rows)) > journal.requests_left:
            error = (
                f"Undoing it takes {needed:,} more requests, and the run has {journal.requests_left:,} left."
            )
            return RunFinished("failed", "error", error=f"{error} Raise budget.tool_calls.")
        unmade = tuple(str(one) for one in run.effects if one.effect not in ("succeeded", "unknown"))
        journal.record(UndoPlanned(tuple(reversals), unmade))
        first = len(journal.state.open_program) + 1
        journal.record(StatementPlanned(1, 0, 0, first, tuple(rows), notes_on(reversals)))
    await caller.finish_turn()
    return await ending_of_undo(journal, requests.catalog)


def _in_one_plan(parts: Sequence[PlanPart], earlier: EarlierUndos) -> tuple[list[Reversal], list[RowWrite]]:
    reversals, rows = list[Reversal](), list[RowWrite]()
    for part in parts:
        planned = replace(part.reversal, rows=tuple(range(len(rows), len(rows) + len(part.rows))))
        overruled = earlier.overrule(planned)
        reversals.append(overruled or planned)
        rows += () if overruled else part.rows
    return reversals, rows


async def _other_runs(journal: Journal) -> list[Run]:
    runs = []
    for run in (await journal.store.page(conversation=journal.task.first_run or journal.run))[0]:
        with suppress(NotFound):  # It has just been deleted.
            runs += [Run.of(run, await journal.store.read(run))] if run != journal.run else []
    return runs
