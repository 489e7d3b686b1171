"""Carries out a saved task's steps as the nodes of a run. No model has a part in it."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from treecall.models.dialects.dialect import Turn
from treecall.models.dialects.programs import RUN_PROGRAM
from treecall.runtime.calls.caller import Caller
from treecall.runtime.endings import ending_of
from treecall.runtime.log.events import (
    Entry,
    NodeAdded,
    ResultTable,
    RunFinished,
    RunStarted,
    SavedCall,
    SavedTaskMatched,
    ToolsOffered,
)
from treecall.runtime.log.journal import Journal
from treecall.runtime.programs.statement_calls import as_markdown, table_of
from treecall.runtime.saved.records import note_run
from treecall.runtime.tree import Answer, Node, Result
from treecall.tools import Catalog

_NO_LONGER_THERE = (400, 404, 405, 410, 422)


def saved_call_in(entries: Sequence[Entry]) -> SavedCall | None:
    """Gives the saved task that a run was started with, or that its task has matched."""
    for entry in entries:
        if isinstance(entry.event, RunStarted) and entry.event.task.saved:
            return entry.event.task.saved
        if isinstance(entry.event, SavedTaskMatched):
            return entry.event.call
    return None


async def run_saved(
    saved: SavedCall, journal: Journal, caller: Caller, catalog: Catalog, *, has_programs: bool
) -> RunFinished:
    if not journal.recall(ToolsOffered):
        await journal.store.transact(lambda db: note_run(db, saved.id, journal.run, journal.task.access))
        if obstacle := _obstacle(saved, journal, catalog, has_programs):
            return _failed(saved, journal, obstacle)
        journal.record(ToolsOffered((*saved.tools, *dict.fromkeys(call.name for call in saved.calls))))
    nodes = journal.state.nodes
    while len(nodes) <= len(saved.calls) and all(result.ok for result in nodes[-1].results):
        journal.record(
            NodeAdded(len(nodes), len(nodes) - 1, Turn("call", calls=(saved.calls[len(nodes) - 1],)))
        )
        await caller.finish_turn()
    last = nodes[-1].results[0]
    if (
        not last.ok
        and not (last.is_refusal and last.cause.is_write)
        and not (last.is_statement and last.reply)
    ):
        repair = f" {_repair(saved)}" if _may_be_a_change(last) else ""
        return _failed(saved, journal, f"Step {nodes[-1].id}: {last.observation}{repair}")
    parts = [await _shown(node, journal) for node in nodes[1:]]
    texts = [text for text, _ in parts if text]
    if left := len(saved.calls) - len(parts):
        texts.append(f"Its last {left} step(s) were not run.")
    if journal.recall(SavedTaskMatched):
        whose = f", which {saved.shared_by} has shared" if saved.shared_by else ""
        texts.append(f"This answer is from the saved task `{saved.name}`{whose}, and no model was asked.")
    answer = Answer("\n\n".join(texts) or "Done.", nodes[-1], "answered" if last.ok else "gave_up")
    return replace(await ending_of(answer, journal), result=parts[-1][1])


def _obstacle(saved: SavedCall, journal: Journal, catalog: Catalog, has_programs: bool) -> str:
    """Finds what would stop a later step, before an earlier one has written."""
    for name in saved.tools:
        if name not in catalog.tools:
            return f"The API no longer has the operation {name}. {_repair(saved)}"
        if not journal.task.access.allows(catalog.tools[name]):
            return f"It needs the operation {name}, which you may not use."
    for call in saved.calls:
        if call.name in catalog.tools:
            return f"An API has an operation named {call.name}, which hides treecall's own. Rename it."
        if call.name == RUN_PROGRAM.name and not has_programs:
            return "It has a program, and the config says `programs: false`."
    return ""


def _may_be_a_change(result: Result) -> bool:
    """Says whether a failure may come from a changed API.

    No other steps would mend an outage or a refusal.
    """
    failed = [one for _, one in result.calls if one.origin == "api" and not one.ok]
    return not failed or failed[-1].status in _NO_LONGER_THERE


def _repair(saved: SavedCall) -> str:
    return (
        f"If the API has changed, `treecall saved repair {saved.name}` or POST /v1/saved/{saved.name}/repair "
        "proposes new steps for review."
    )


def _failed(saved: SavedCall, journal: Journal, cause: str) -> RunFinished:
    again = " Ask again, and the model will take the task." if journal.recall(SavedTaskMatched) else ""
    return RunFinished("failed", "error", error=f"The saved task `{saved.name}` failed. {cause}{again}")


async def _shown(node: Node, journal: Journal) -> tuple[str, ResultTable | None]:
    """Gives a step's part of the answer, and its table if it has one."""
    (result,) = node.results
    table = await table_of(result, journal)
    if not result.is_statement:
        kept = await journal.kept(result.reply) if result.reply else None
        output = kept.reply.body.decode().rstrip() if kept else ""
        if (table := _as_table(output)) is None:
            return "\n\n".join(filter(None, [_fenced(output), result.observation])), None
    return as_markdown(table) if table else result.observation, table


def _as_table(output: str) -> ResultTable | None:
    """Reads a program's output as a table, if it is one JSON list of records."""
    try:
        rows = json.loads(output) if output.startswith("[") else None
    except (ValueError, RecursionError):
        return None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return None
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return ResultTable(columns, [[row.get(name) for name in columns] for row in rows])


def _fenced(output: str) -> str:
    """Puts output in a code fence, so that an API's text stays text in a client that renders Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", output))])
    return f"{fence}\n{output}\n{fence}" if output else ""
