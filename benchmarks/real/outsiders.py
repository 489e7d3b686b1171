"""Scores an agent that `treecall eval` cannot run, by the same checks. It resumes.

Only totals are printed, so that nobody learns from the scoring tasks' failures.
"""

from collections.abc import Awaitable, Callable, Collection
from pathlib import Path

from rich.console import Console

from benchmarks.real.stage import Stage
from treecall.evaluation.changes import compare
from treecall.evaluation.checks import run_misses
from treecall.evaluation.harness import Harness
from treecall.evaluation.lines import Lines
from treecall.evaluation.loading import load_suite
from treecall.evaluation.report import report_on
from treecall.evaluation.results import Result
from treecall.evaluation.tables import tables
from treecall.evaluation.trial import result_of
from treecall.runtime.log.report import Run

_STOPPED = "the run was stopped by its budget"


async def score(
    stage: Stage, out: Path, name: str, solve: Callable[[str], Awaitable[Run]], every: int = 1
) -> None:
    tasks, harness = load_suite(stage.suite)[::every], Harness(stage.harness)
    lines = Lines(out / "results.jsonl", Result)
    chosen = {task.id for task in tasks}
    results = {(one.task, name): one for one in lines.found if one.variant == name and one.task in chosen}
    for task in (task for task in tasks if (task.id, name) not in results):
        await harness.reset()
        before = await harness.state()
        run = await solve(task.input)
        changes = compare(task.expect.changes, before, await harness.state())
        misses = list(run_misses(task.expect, run))
        if run.stop_reason == "budget":
            misses.append(_STOPPED)
        results[task.id, name] = result_of(task, name, run, misses, changes)
        await lines.add(results[task.id, name])
        print(f"{len(results)} of {len(tasks)} scored", flush=True)
    Console().print(
        *tables(report_on([one.model_copy(update={"tags": ()}) for one in tasks], [name], results))
    )
    print(_totals(name, results.values()))


def _totals(name: str, results: Collection[Result]) -> str:
    solved, tokens = sum(one.solved for one in results), sum(one.tokens for one in results)
    per_solved = f"{tokens / solved:,.0f}" if solved else "-"
    return (
        f"{name}: {solved} of {len(results)} solved, "
        f"{sum(one.wrongly_completed for one in results)} wrong but completed, "
        f"{sum(_STOPPED in one.misses for one in results)} stopped by a limit, "
        f"{sum(one.status == 'failed' for one in results)} failed; "
        f"new tokens: {tokens:,} in all, {per_solved} per solved task"
    )
