"""Scores another checkout of treecall, as it ships, on the scoring service.

python -m benchmarks.real.release PATH/TO/ITS/bin/treecall --out DIR

Its own `treecall eval` may know nothing of `changes`, so it is driven over HTTP and checked by today's code.
Only totals are printed, so that nobody learns from the scoring tasks' failures. It resumes.
"""

import argparse
import asyncio
import json
import subprocess
from pathlib import Path

import httpx
from rich.console import Console

from benchmarks.real.stage import Stage, staged
from tests.support.servers import free_port
from tests.support.services import HOST, running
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

VARIANT = "release"


async def score(stage: Stage, url: str, out: Path) -> None:
    tasks, harness, lines = (
        load_suite(stage.suite),
        Harness(stage.harness),
        Lines(out / "results.jsonl", Result),
    )
    results = {(result.task, VARIANT): result for result in lines.found}
    async with httpx.AsyncClient(base_url=url, timeout=None, trust_env=False) as client:
        for task in (task for task in tasks if (task.id, VARIANT) not in results):
            await harness.reset()
            before = await harness.state()
            reply = await client.post("/v1/runs", json={"input": task.input})
            run = Run.model_validate(reply.raise_for_status().json())
            changes = compare(task.expect.changes, before, await harness.state())
            result = result_of(task, VARIANT, run, list(run_misses(task.expect, run)), changes)
            await lines.add(result)
            results[task.id, VARIANT] = result
            print(f"{len(results)} of {len(tasks)} scored", flush=True)
    Console().print(
        *tables(report_on([one.model_copy(update={"tags": ()}) for one in tasks], [VARIANT], results))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, help="A run's time limit, for a machine that is shared.")
    options = parser.parse_args()
    out, port = options.out.absolute(), free_port()
    with staged("scoring", out) as stage:
        config = {
            "sources": [stage.source],
            "budget": {"seconds": options.seconds} if options.seconds else {},
        }
        (out / "treecall.yaml").write_text(json.dumps(config))
        program, url = options.program.absolute(), f"http://{HOST}:{port}"
        # A search builds the index, which a server would only begin to do as the first task came.
        subprocess.run([program, "tools", "search", "warm up"], cwd=out, check=True, capture_output=True)
        with running([program, "serve", "--port", port], out, f"{url}/readyz", seconds=1800):
            asyncio.run(score(stage, url, out))


if __name__ == "__main__":
    main()
