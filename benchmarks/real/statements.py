"""Scores the statements that a capable model has written for a service's possible tasks. No model runs here.

python -m benchmarks.real.statements SERVICE --out DIR [--harness URL] [--tasks]

A service's `statements.yaml` has, by task, the statements that were written from `treecall resources` alone
(`blind`) and, where they differ, those written after looking at the data with SELECTs (`revised`). They run
in order, and the last one's rows are the answer. Of a scoring service, only counts are printed.
With --tasks, it prints what the writer is given of each task. With --harness, it uses a service that
`benchmarks.real --serve` keeps up in DIR.
"""

import argparse
import asyncio
import json
import tempfile
from contextlib import nullcontext
from pathlib import Path

import yaml

from benchmarks.real.stage import SERVICES, Stage, staged
from treecall import Agent
from treecall.evaluation.changes import compare
from treecall.evaluation.checks import run_misses
from treecall.evaluation.harness import Harness
from treecall.evaluation.loading import load_suite


async def attempt(task, statements, agent, harness):
    """Gives what the statements missed, and how many requests they made."""
    before, runs = await harness.state(), []
    for statement in statements:
        runs.append(run := await agent.sql(statement))
        if run.status != "completed":
            break
    after = await harness.state()
    if after != before:
        await harness.reset()
    if not runs:
        return ["no statement was written"], 0
    misses, rows = list(compare(task.expect.changes, before, after).misses()), run.result and run.result.rows
    if run.status != "completed":
        misses.append(run.error or run.answer)
    elif "none" in task.tags:  # Its labels are the words that a model would answer with.
        misses += ["it has rows"] if rows not in ([], [[0]]) else []
    else:
        values = (
            one if isinstance(one, str) else json.dumps(one, ensure_ascii=False)
            for row in rows
            for one in row
        )
        misses += run_misses(task.expect, run.model_copy(update={"answer": "\n".join(values)}))
    return misses, sum(run.usage.tool_calls for run in runs)


async def score(name, stage, tasks):
    written = yaml.safe_load(stage.suite.with_name("statements.yaml").read_text())
    harness, solved, requests = Harness(stage.harness), {"blind": 0, "revised": 0}, []
    await harness.reset()
    with tempfile.TemporaryDirectory() as folder:
        async with Agent({"sources": [stage.source], "data_dir": folder}) as agent:
            for task in tasks:
                misses, made = ["no statement was written"], 0
                for version in solved:
                    if statements := written.get(task.id, {}).get(version):
                        misses, made = await attempt(task, statements, agent, harness)
                        if misses and SERVICES[name].parent.name == "development":
                            print(f"{task.id} ({version}): {' '.join(misses)[:400]}")
                    solved[version] += not misses
                requests.append(made)
    median = sorted(requests)[len(requests) // 2]
    print(f"{name}: of {len(tasks)} possible tasks, solved {solved}; the median task made {median} requests")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=SERVICES)
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/statements"))
    parser.add_argument("--harness")
    parser.add_argument("--tasks", action="store_true")
    options = parser.parse_args()
    suite = SERVICES[options.service] / "tasks.yaml"
    tasks = [task for task in load_suite(suite) if "impossible" not in task.tags]
    if options.tasks:
        print(yaml.safe_dump({task.id: task.input for task in tasks}, allow_unicode=True, sort_keys=False))
        return
    if options.harness:
        [source] = json.loads((options.out / "treecall.yaml").read_text())["sources"]
        staging = nullcontext(Stage(source, options.harness, suite))
    else:
        staging = staged(options.service, options.out.absolute())
    with staging as stage:
        asyncio.run(score(options.service, stage, tasks))


if __name__ == "__main__":
    main()
