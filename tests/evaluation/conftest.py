import json

import pytest

from treecall.config import parse_config
from treecall.evaluation.command import Flags, evaluate
from treecall.opening import open_runtime


class Evaluator:
    """Evaluates in this process, with the rig's model and shop, and one task at a time unless told."""

    def __init__(self, rig):
        self.rig = rig
        self.out = rig.folder / "out"

    async def __call__(self, *tasks, suite=None, source=None, **flags):
        if suite is None:
            suite = self.rig.folder / "suite.json"
            numbered = [{"id": f"t{n}", "input": f"Task {n}.", **task} for n, task in enumerate(tasks)]
            suite.write_text(json.dumps({"tasks": numbered}))
        settings = self.rig.settings(**source or {})

        def configure(keys):
            return parse_config(settings | {"model": settings["model"] | keys})

        return await evaluate(Flags(suite, self.out, **{"concurrency": 1} | flags), configure, open_runtime)

    @property
    def lines(self):
        return [json.loads(line) for line in (self.out / "results.jsonl").read_text().splitlines()]


@pytest.fixture
def run(rig):
    return Evaluator(rig)
