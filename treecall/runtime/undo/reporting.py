"""Says what an undo will not take back, before it is approved, and what came of it afterwards."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from treecall.runtime.log.events import ResultTable, Reversal, RunFinished, UndoPlanned
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import CallReport, Run
from treecall.runtime.programs.statement_calls import as_markdown
from treecall.runtime.undo.earlier import reversals_of
from treecall.runtime.undo.opposites import listed
from treecall.runtime.undo.sameness import holds_loosely
from treecall.runtime.undo.sent import record_of
from treecall.tools import Catalog

_COLUMNS = ["record", "undo", "effect", "note"]
_UNDONE, _NEEDLESS, _IN_PART, _LEFT = "succeeded", "not needed", "in part", "not undone"
_MOST_RECORDS = 5
_MOST_NOTES = 30
_MOST_CHARS = 300


def notes_on(reversals: Sequence[Reversal]) -> tuple[str, ...]:
    """Gives each obstacle, and then each remark, once, with the records that it is about."""
    records = defaultdict[tuple[str, str], list[str]](list)
    for one in reversals:
        for text in one.obstacles:
            records["Undone only in part for" if one.rows else "Not undone for", text].append(one.record)
    for one in reversals:
        for text in one.remarks:
            records["For", text].append(one.record)
    notes = [f"{lead} {_some_of(names)}: {text}" for (lead, text), names in records.items()]
    more = [f"There are {len(notes) - _MOST_NOTES:,} more such notes."] if notes[_MOST_NOTES:] else []
    return (*notes[:_MOST_NOTES], *more)


async def ending_of_undo(journal: Journal, catalog: Catalog) -> RunFinished:
    """Gives the end of an undo, which is `completed` only if everything has been taken back."""
    plan, rows = journal.recall(UndoPlanned), list[list[Any]]()
    assert plan is not None
    for reversal, calls in reversals_of(Run.of(journal.run, journal.entries)):
        effect, notes = await _outcome(reversal, calls, journal, catalog)
        action = reversal.action if reversal.rows else None
        note = " ".join([*([] if reversal.rows else [reversal.action]), *notes, *reversal.remarks]).strip()
        rows += ([reversal.record, action, effect, note or None] for _ in reversal.writes)
    counts = Counter(row[2] for row in rows) + Counter({_NEEDLESS: len(plan.unmade)})
    rows += ([one, None, _NEEDLESS, "It changed nothing."] for one in plan.unmade[:_MOST_RECORDS])
    table = ResultTable(_COLUMNS, rows, notes=("; ".join(f"{n:,} {one}" for one, n in counts.items()) + ".",))
    answer = as_markdown(table).replace("\\`", '"')
    if counts.keys() <= {_UNDONE, _NEEDLESS}:
        return RunFinished("completed", "answered", answer, 1, result=table)
    return RunFinished("incomplete", "gave_up", answer, 1, result=table)


async def _outcome(
    reversal: Reversal, calls: Sequence[CallReport], journal: Journal, catalog: Catalog
) -> tuple[str, list[str]]:
    notes = list(reversal.obstacles)
    if not reversal.rows:
        return _LEFT if notes else _NEEDLESS, notes
    if len(calls) < len(reversal.rows):
        return "unsent", notes
    if unmade := [one for one in calls if one.effect != "succeeded"]:
        first = unmade[0]
        effect = first.effect or (first.fault if first.fault in ("denied", "refused") else "unsent")
        said = " ".join((first.observation or "").split())[:_MOST_CHARS]
        return _IN_PART if len(unmade) < len(calls) else effect, [said, *notes]
    if missed := await _missed(reversal, calls[-1], journal, catalog):
        notes.append(f"The API's reply does not show the old value of {listed(missed)}.")
    return _IN_PART if notes else _UNDONE, notes


async def _missed(reversal: Reversal, call: CallReport, journal: Journal, catalog: Catalog) -> list[str]:
    """Names the fields that a write did not restore, since an API may accept it and ignore, say, a null."""
    tool = catalog.tools.get(call.name)
    use = catalog.resources.use_of(tool) if tool else None
    kept = await journal.kept(call.reply) if call.reply and reversal.wanted else None
    record = record_of(kept, use.resource) if use else {}
    shown = {name for name, old in reversal.wanted.items() if holds_loosely(record.get(name), old)}
    return [
        name for name in reversal.wanted if name not in shown and (name in record or name in reversal.unset)
    ]


def _some_of(records: Sequence[str]) -> str:
    more = f" and {len(records) - _MOST_RECORDS:,} more" if records[_MOST_RECORDS:] else ""
    return ", ".join(records[:_MOST_RECORDS]) + more
