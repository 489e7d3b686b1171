"""Reports a run to an MCP client's model, in no more text than a prompt has room for."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, takewhile

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from treecall.api.plan_text import MOST_IN_FULL, PlanText
from treecall.runtime.log.effects import WriteEffect
from treecall.runtime.log.events import ResultTable
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending

_MOST_ROW_CHARS = 40_000
_MOST_EFFECTS = 100


def report_on(run: Run, context: Context) -> str:
    if run.error:
        raise ToolError(run.with_writes(f"Run {run.id} failed: {run.error}"))
    told: dict[str, object] = {"run_id": run.id, "status": run.status, "answer": run.answer}
    is_one_step = run.task.saved is not None and len(run.task.saved.calls) == 1
    if run.result and (run.task.sql is not None or run.undoes or is_one_step):
        told["result"] = _rows(run.result)
        del told["answer"]
    if run.caveat:
        told["caveat"] = run.caveat
    if run.effects:
        told["effects"] = _effects(run.effects)
    if run.pending:  # There is no tool to approve it: the model that asked for the write must not be the one.
        told |= _plan(run.pending)
        request = context.request_context.request
        console = f"{request.base_url}#/runs/{run.id}" if request else "the console of `treecall serve`"
        told["next"] = f"Ask the user to approve it at {console}, and then use get_run."
    if run.sign_in:
        told["next"] = (
            f"Ask the user to sign in at {run.sign_in.url or run.sign_in.source}, and then use get_run."
        )
    return json.dumps(told, ensure_ascii=False)


def _plan(pending: Pending) -> dict[str, object]:
    plan = PlanText(pending)
    rows = map(plan.in_full, range(1, min(len(pending.batch), MOST_IN_FULL) + 1))
    first, *later = (f"{heading}:\n{text}" for heading, text, _ in rows)
    told: dict[str, object] = {"pending_write": first}
    if pending.notes:
        told["notes"] = pending.notes
    if later:
        told["more_pending_writes"] = later
    if plan.is_long:
        shown = f"These are the first {MOST_IN_FULL} of {len(pending.batch):,} writes. The console has all."
        told["whole_plan"] = f"{shown}\n{plan.overview().text}"
    return told


def _effects(effects: Sequence[WriteEffect]) -> list[str]:
    """Describes the writes. Of very many, it lists first those that did not succeed, and counts the rest."""
    if len(effects) <= _MOST_EFFECTS:
        return list(map(str, effects))
    ranked = sorted(effects, key=lambda one: one.effect == "succeeded")
    rest = Counter(one.effect for one in ranked[_MOST_EFFECTS:])
    return [
        *map(str, ranked[:_MOST_EFFECTS]),
        *(f"and {count:,} more: {name}" for name, count in rest.items()),
    ]


def _rows(table: ResultTable) -> dict[str, object]:
    sizes = accumulate(len(json.dumps(row, ensure_ascii=False)) for row in table.rows)
    rows = table.rows[: sum(1 for _ in takewhile(lambda size: size <= _MOST_ROW_CHARS, sizes))]
    is_cut = len(rows) < len(table.rows)
    cut = f"These are {len(rows):,} of {len(table.rows):,} rows. Select less, or use LIMIT and OFFSET."
    result = {"columns": table.columns, "rows": rows, "complete": table.complete and not is_cut}
    return result | {"notes": [*table.notes, *([cut] if is_cut else [])]}
