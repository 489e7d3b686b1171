"""Tunes SmolLM2-135M a little on the example API, with treecall's own commands."""

import json
import subprocess
import sys

from tests.support import services

TEMPLATES = services.ROOT / "examples/world/templates.yaml"


def settings(world):
    model = {"name": services.MODEL, "prompt_template": "prompt.txt", "max_tokens": 64}
    return {
        "model": model | {"worked_example": False},
        "sources": [world.source | {"exclude": {"paths": "/trips"}}],
        "planner": "react",
        "budget": {"model_calls": 5, "depth": 5},
    }


def experiment(out):
    """Leaves an adapter in `out/model/sft`, and gives the report of its evaluation."""

    def treecall(*words):
        subprocess.run([sys.executable, "-m", "treecall", *map(str, words)], cwd=out, check=True)

    (out / "prompt.txt").write_text("Do the task with the tools.")
    with services.world() as world:
        (out / "treecall.yaml").write_text(json.dumps(settings(world)))
        for command, file, count in (("templates", "sft.jsonl", 4), ("suite", "test.json", 1)):
            treecall("data", command, TEMPLATES, "--hold-out", 0.25, "--count", count, "--out", file)
        treecall("data", "overlap", "sft.jsonl", "--suite", "test.json")
        train = "train", "model", "--model", services.MODEL, "--out", "model", "--batch", 4
        treecall(*train, "--sft", "sft.jsonl", "--learning-rate", 0.001)
        treecall("eval", "test.json", "--out", "sft", "--model", "{adapter: model/sft}")
    return json.loads((out / "sft/report.json").read_text())
