"""Scores an agent that `treecall eval` cannot run, by the same checks. It resumes.

Only totals are printed, so that nobody learns from the scoring tasks' failures.
"""

from collections.abc import Awaitable, Callable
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


async def score(
    stage: Stage, out: Path, name: str, solve: Callable[[str], Awaitable[Run]], first: int | None = None
) -> None:
    tasks, harness = load_suite(stage.suite)[:first], Harness(stage.harness)
    lines = Lines(out / "results.jsonl", Result)
    results = {(result.task, name): result for result in lines.found}
    for task in (task for task in tasks if (task.id, name) not in results):
        await harness.reset()
        before = await harness.state()
        run = await solve(task.input)
        changes = compare(task.expect.changes, before, await harness.state())
        results[task.id, name] = result_of(task, name, run, list(run_misses(task.expect, run)), changes)
        await lines.add(results[task.id, name])
        print(f"{len(results)} of {len(tasks)} scored", flush=True)
    Console().print(
        *tables(report_on([one.model_copy(update={"tags": ()}) for one in tasks], [name], results))
    )
