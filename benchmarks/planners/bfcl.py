"""Our step against the model card's prompt, on seeded BFCL cases.

python -m benchmarks.planners.bfcl --data DIR [--set dev]
"""

import argparse
import asyncio
import random
from contextlib import aclosing
from pathlib import Path

from benchmarks.planners.card import Card
from benchmarks.planners.replies import BLANK, Remembering
from benchmarks.planners.summary import as_scored, print_summary
from treecall.config import parse_config
from treecall.evaluation.bfcl import first_turn
from treecall.evaluation.loading import load_suite
from treecall.models.model import Model

CATEGORIES = ("simple_python", "multiple", "parallel", "live_simple", "irrelevance")
SETS = {"dev": slice(0, 20), "test": slice(120, 140)}


class CardModel(Model):
    async def start(self):
        return Card()


def draw(data, part):
    """The categories take turns, so that an unfinished scoring is balanced."""
    columns = []
    for category in CATEGORIES:
        cases = load_suite(data / "bfcl" / f"BFCL_v4_{category}.json")
        columns.append(random.Random(0).sample(cases, len(cases))[SETS[part]])
    return [case for row in zip(*columns, strict=True) for case in row]


async def score(cases, steps, out):
    # By default the embedded model makes one call a turn, and a parallel case needs up to eight.
    config = parse_config({"model": {"parallel_calls": 8, "max_tokens": 512}}).model
    results = {}
    async with aclosing(Remembering(config, out / "replies.sqlite")) as engine:
        for step in steps:
            model = {"card": CardModel, "treecall": Model}[step](config)
            model.engine = engine
            blank = (await model.start()).next_turn(BLANK, ())
            for case in cases:
                engine.begin_run(blank)
                result = results[case.id, step] = as_scored(await first_turn(case, step, model))
                print(f"{step} {case.id}: {'; '.join(result.misses) or 'right'} {result.steps}", flush=True)
    print_summary(cases, steps, results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--set", choices=SETS, default="test")
    parser.add_argument("--steps", nargs="+", choices=["card", "treecall"], default=["card", "treecall"])
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/planners"))
    options = parser.parse_args()
    asyncio.run(score(draw(options.data, options.set), options.steps, options.out))


if __name__ == "__main__":
    main()
