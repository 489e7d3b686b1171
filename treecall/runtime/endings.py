"""Works out how a run ends. The status comes from the log, so no planner or answer can talk it up."""

from dataclasses import replace

from treecall.models.dialects.dialect import Turn
from treecall.models.dialects.programs import RUN_SQL, as_statement
from treecall.runtime.calls.caller import Caller
from treecall.runtime.log.effects import effects_of, unsettled
from treecall.runtime.log.events import NodeAdded, RunFinished, Status, ToolsOffered
from treecall.runtime.log.journal import Journal
from treecall.runtime.programs.statement_calls import as_markdown, table_of
from treecall.runtime.run_files import with_links
from treecall.runtime.tree import Answer


async def ending_of(answer: Answer, journal: Journal) -> RunFinished:
    events = [*(entry.event for entry in journal.entries), RunFinished("incomplete")]  # Nothing waits now.
    results = {(node.id, index): one for node in answer.node.path for index, one in enumerate(node.results)}
    evidence = tuple(place for place, result in results.items() if result.is_finding)
    last = next(
        (one for one in reversed(results.values()) if one.is_finding or (one.is_statement and one.reply)),
        None,
    )
    text, reason = with_links(answer.text, journal), answer.stop_reason
    if last and last.notice and last.notice not in text and journal.task.answer_schema is None:
        text = f"{text}\n\n{last.notice}"
    if reason == "answered" and (unsettled(effects_of(events)) or (last and last.notice)):
        reason = "gave_up"
    status: Status = "completed" if reason == "answered" else "incomplete"
    table = await table_of(last, journal) if last else None
    return RunFinished(status, reason, text, answer.node.id, evidence=evidence, result=table)


async def run_statement(text: str, journal: Journal, caller: Caller) -> RunFinished:
    """Carries out a task that is a statement, as a tree of one call. No model has a part in it."""
    if not journal.state.nodes[1:]:
        if not journal.recall(ToolsOffered):
            journal.record(ToolsOffered((RUN_SQL.name,)))
        journal.record(NodeAdded(1, 0, Turn("call", calls=(as_statement(text),))))
        await caller.finish_turn()
    node = journal.state.nodes[1]
    ending = await ending_of(Answer("", node, "answered"), journal)
    if ending.result is None:
        return RunFinished("failed", "error", error=node.results[0].observation)
    return replace(ending, answer=as_markdown(ending.result))
