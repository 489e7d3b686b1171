"""The planners and a plain tool loop on a suite over real services. Run it again to resume.

python -m benchmarks.planners.tasks [--set dev] [--variants react adaptive] [--only ID ...] [--first N]
"""

import argparse
import asyncio
import random
from pathlib import Path

import yaml

from benchmarks.planners import loop
from benchmarks.planners.replies import BLANK, Remembering
from benchmarks.planners.stage import FAULTS, open_stage
from benchmarks.planners.summary import as_scored, print_summary
from treecall.config import PlannerConfig, parse_config
from treecall.evaluation import trial
from treecall.evaluation.suite import Task
from treecall.evaluation.variants import Variant
from treecall.server import open_runtime

SEED = 0
BUDGET = {"model_calls": 12, "observation_tokens": 256, "seconds": 86_400}
PLANNERS = {
    "react": {"name": "react"},
    "react@3": {"name": "react", "attempts": 3},
    "dfsdt": {"name": "dfsdt"},
    "adaptive": {"name": "adaptive"},
}


def load(part):
    """Each task, with the route that is broken for it and how, if it has two."""
    for fields in yaml.safe_load(Path(__file__).with_name(f"{part}.yaml").read_text())["tasks"]:
        draw, routes = random.Random(f"{SEED} {fields['id']}"), fields.pop("routes", None)
        task = Task.model_validate(fields | {"tags": "faulted" if routes else "clean"})
        yield task, routes and (draw.choice(routes), draw.choice(FAULTS))


async def score(suite, variants, options):
    results = {}
    async with open_stage(options.port, options.set) as stage:
        data_dir = options.out / f"data-{options.port}"
        config = parse_config({"sources": stage.sources, "budget": BUDGET, "data_dir": data_dir})
        async with open_runtime(config) as runtime:
            engine = runtime.model.engine = Remembering(config.model, options.out / "replies.sqlite")
            dialect = await runtime.model.start()
            await runtime.retriever.build()
            for task, broken in suite:
                trial.check_tools(task, runtime.catalog)
                offered = ", ".join(tool.name for tool in await runtime.retriever.select([task.input]))
                print(f"\n{task.id}: {task.input}\n  broken: {broken}; offered: {offered}", flush=True)
                for name in variants:
                    await stage.reset(broken)
                    engine.begin_run((loop.dialect() if name == "plain" else dialect).next_turn(BLANK, ()))
                    if name == "plain":
                        result = await loop.attempt(task, runtime)
                    else:
                        variant = Variant(name, config, PlannerConfig(**PLANNERS[name]))
                        result = await trial.attempt(task, variant, runtime)
                    counted = {"duplicated_writes": stage.duplicated_writes}  # By the services themselves.
                    results[task.id, name] = as_scored(result).model_copy(update=counted)
                    _tell(results[task.id, name])
    print_summary([task for task, _ in suite], variants, results)


def _tell(result):
    verdict = "solved" if result.solved else f"MISSED ({'; '.join(result.misses)[:200]})"
    print(f"  {result.variant}: {verdict}, {result.usage.model_calls} model calls, {result.tokens} tokens")
    for line in (*result.steps, f"{result.status}: {result.answer}"):
        print(f"      {' '.join(line.split())[:300]}", flush=True)


def main():
    variants = ["plain", *PLANNERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["dev", "test"], default="test")
    parser.add_argument("--variants", nargs="+", choices=variants, default=variants)
    parser.add_argument("--only", nargs="+", help="the ids of some tasks")
    parser.add_argument("--first", type=int, help="only this many tasks")
    parser.add_argument("--port", type=int, default=8940, help="for the proxy")
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/planners"))
    options = parser.parse_args()
    suite = [one for one in load(options.set) if not options.only or one[0].id in options.only]
    asyncio.run(score(suite[: options.first], options.variants, options))


if __name__ == "__main__":
    main()
