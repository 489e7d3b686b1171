"""How often does a model, as `treecall eval --judge`, agree with the checks? It resumes.

python -m benchmarks.real.judging --runs DIR [--model YAML]

DIR is the --out of `benchmarks.real SERVICE`. Without `--model`, the embedded one judges.
"""

import argparse
import asyncio
from collections import Counter
from contextlib import aclosing
from pathlib import Path

import yaml

from treecall.config import parse_config
from treecall.evaluation.intervals import wilson
from treecall.evaluation.judge import Judge
from treecall.evaluation.lines import Lines
from treecall.evaluation.loading import load_suite
from treecall.evaluation.results import Result
from treecall.models.model import Model

VERDICTS = {1.0: "solved", 0.5: "unsure", 0.0: "unsolved", None: "unreadable"}


async def compare(runs, model):
    results = {one.task: one for one in Lines(runs / "results.jsonl", Result).found if one.error is None}
    counts = Counter()
    async with aclosing(Model(parse_config({"model": model}).model)) as referee:
        judge = Judge(referee, runs, 1)
        for task in load_suite(runs / "suite.json"):
            if result := results.get(task.id):
                checks, verdict = VERDICTS[float(result.solved)], VERDICTS[await judge.passes(task, result)]
                counts[checks, verdict] += 1
                print(f"{task.id}: {checks} by the checks, {verdict} by the judge", flush=True)
    print(f"| Checks | {' | '.join(VERDICTS.values())} |")
    for checks in ("solved", "unsolved"):
        print(f"| {checks} | {' | '.join(str(counts[checks, one]) for one in VERDICTS.values())} |")
    agreed = wilson(sum(counts[one, one] for one in VERDICTS.values()), counts.total())
    print(f"They agree on {agreed.value:.0%} ({agreed.low:.0%} to {agreed.high:.0%}).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, required=True)
    parser.add_argument("--model", type=yaml.safe_load, default={})
    asyncio.run(compare(**vars(parser.parse_args())))
