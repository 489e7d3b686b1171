"""Works out how a run ends. The status comes from the log, so no planner or answer can talk it up."""

from collections.abc import Sequence
from dataclasses import replace

from treecall.models.dialects.dialect import Turn
from treecall.models.dialects.programs import RUN_SQL, as_statement
from treecall.runtime.calls.caller import Caller
from treecall.runtime.grounds import Grounds
from treecall.runtime.log.effects import effects_of, unsettled
from treecall.runtime.log.events import NodeAdded, RunFinished, Status, ToolsOffered
from treecall.runtime.log.journal import Journal
from treecall.runtime.notices import Notice, notices_on
from treecall.runtime.programs.statement_calls import as_markdown, table_of
from treecall.runtime.run_files import with_links
from treecall.runtime.tree import Answer

_MOST_NOTICES = 10


async def ending_of(answer: Answer, journal: Journal, grounds: Grounds | None = None) -> RunFinished:
    """Gives the end of a run that has its answer. A statement that a person wrote needs no `grounds`."""
    # Nothing waits now.
    effects = effects_of([*(entry.event for entry in journal.entries), RunFinished("incomplete")])
    notices = notices_on(answer.node.path)
    reason, caveats = answer.stop_reason, list[str]()
    if reason == "answered":
        if grounds:
            caveats = await grounds.lacking(answer, has_effects=bool(effects))
        if caveats or unsettled(effects) or await _is_spoiled(notices, grounds):
            reason = "gave_up"

    text = with_links(answer.text, journal)
    untold = [one for one in dict.fromkeys(notice.text for notice in notices) if one not in text]
    if journal.task.answer_schema is None:
        offered = journal.recall(ToolsOffered)
        remarks = [offered.asker.remark] if offered and offered.asker.remark else []
        text = "\n\n".join([text, *untold[:_MOST_NOTICES], *remarks])
    else:
        caveats += untold[:_MOST_NOTICES]

    results = {(node.id, index): one for node in answer.node.path for index, one in enumerate(node.results)}
    evidence = tuple(place for place, result in results.items() if result.is_finding)
    last = next(
        (one for one in reversed(results.values()) if one.is_finding or (one.is_statement and one.reply)),
        None,
    )
    table = await table_of(last, journal) if last else None
    status: Status = "completed" if reason == "answered" else "incomplete"
    return RunFinished(
        status, reason, text, answer.node.id, evidence=evidence, result=table, caveat="\n".join(caveats)
    )


async def _is_spoiled(notices: Sequence[Notice], grounds: Grounds | None) -> bool:
    spoiled = {notice.spoils for notice in notices}
    if "any answer" in spoiled:
        return True
    return "a list" in spoiled and grounds is not None and (await grounds.wish()).wants_list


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
