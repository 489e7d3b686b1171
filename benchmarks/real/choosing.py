"""Fits the weights by which tables are ranked for a task, on the development services. It needs no model.

python -m benchmarks.real.choosing --out DIR

Each service is also ranked with weights that were fitted on the other two.
"""

import argparse
import asyncio
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import yaml
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.real.stage import SERVICES, staged
from treecall.config import parse_config
from treecall.opening import open_runtime
from treecall.retriever.meanings import Meanings
from treecall.runtime.access import OPEN
from treecall.runtime.grounding.kept import Samples
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.ranking import WEIGHTS
from treecall.runtime.grounding.samples import Looks
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.programs.own_reads import OwnReads
from treecall.runtime.programs.requests import Requests

DEVELOPMENT = [name for name, folder in SERVICES.items() if folder.parent.name == "development"]
PENALTY = 0.03


async def cases_of(stage, out):
    """Gives, for each task, every table's features, and which of the tables are right."""
    config = parse_config({"sources": [stage.source], "data_dir": str(out / "data")})
    right = yaml.safe_load(stage.suite.with_name("tables.yaml").read_text())
    samples, meanings, cases = Samples(), Meanings(config.retrieval), []
    async with open_runtime(config) as runtime:
        await runtime.retriever.build()
        for task in yaml.safe_load(stage.suite.read_text())["tasks"]:
            ((kind, names),) = right[task["id"]].items()
            requests = outside_a_run(runtime)
            looks = Looks(requests.tables, lambda requests=requests: OwnReads(requests), samples, "")
            found = [hit.tool for hit in await runtime.retriever.search(task["input"], 10)]
            scene = Scene(Said(task["input"]), looks, meanings, found, is_change=kind == "change")
            await scene.explore()
            features = [[float(scene.features(view)[name]) for name in WEIGHTS] for view in scene.views]
            cases.append(
                (np.array(features), np.array([view.resource.name in names for view in scene.views]))
            )
    return cases


def outside_a_run(runtime):
    task = SimpleNamespace(may_use=OPEN.allows, access=OPEN)
    journal = SimpleNamespace(task=task, requests_left=1000, seconds_left=100, record=lambda _: None)
    return Requests(journal, runtime.catalog, SimpleNamespace(retired=()), None, None, None, runtime.observer)


def fitted(cases):
    def loss(weights):
        scores = [(features @ weights, right) for features, right in cases if right.any()]
        return (
            sum(logsumexp(one) - logsumexp(one[right]) for one, right in scores) + PENALTY * weights @ weights
        )

    return minimize(loss, np.zeros(len(WEIGHTS))).x


def among_the_first(count, cases, weights):
    return sum(right[np.argsort(-(features @ weights))[:count]].any() for features, right in cases)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    out, cases = parser.parse_args().out.absolute(), {}
    for name in DEVELOPMENT:
        with staged(name, out / name) as stage:
            cases[name] = asyncio.run(cases_of(stage, out / name))
    for name, own in cases.items():
        weights = fitted([case for other, some in cases.items() if other != name for case in some])
        first, five = (among_the_first(count, own, weights) for count in (1, 5))
        print(
            f"{name}, left out: a right table is first for {first} of {len(own)}, and among five for {five}"
        )
    weights = fitted([case for some in cases.values() for case in some])
    print(dict(zip(WEIGHTS, np.round(weights, 1).tolist(), strict=True)))


if __name__ == "__main__":
    main()
