"""Tune SmolLM2-135M on the example API, with treecall's own commands. Run it again to resume.

python -m benchmarks.tuning [--out DIR] [--examples 480] [--searches 64] [--tasks 64]
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import mean

from tests.support import services

TEMPLATES = services.ROOT / "examples/world/templates.yaml"
HOLD_OUT = "--hold-out", "0.25"
TEMPERATURES = 1.0, 1.4


def settings(world):
    """Prompts are short, so that an hour of training sees many: the five reads, and no worked example."""
    model = {"name": services.MODEL, "prompt_template": "prompt.txt", "max_tokens": 64}
    return {
        "model": model | {"worked_example": False},
        "sources": [world.source | {"exclude": {"paths": "/trips"}}],
        "planner": "react",
        "budget": {"model_calls": 5, "depth": 5},
    }


def experiment(out, examples, searches, tasks, port):
    def treecall(*words, unless=None):
        if not (unless and (out / unless).exists()):
            print("$ treecall", shlex.join(map(str, words)), flush=True)
            subprocess.run([sys.executable, "-m", "treecall", *map(str, words)], cwd=out, check=True)

    def score(name, adapter=None):
        model = ["--model", f"{{adapter: {adapter}}}"] if adapter else []
        treecall("eval", "test.json", "--out", name, *model)
        scores[name] = figures(out / name)
        print(name, scores[name], flush=True)

    def prefer():
        # The student searches tasks of the training part, by sampling. The checks tell its paths apart.
        training = "--part", "training", "--seed", "1", "--count", searches
        treecall("data", "suite", TEMPLATES, *HOLD_OUT, *training, "--out", "train.json")
        # With a seed, every task would draw the same numbers, and go wrong at the same token or never.
        sampled = (f"{{adapter: model/sft, sampling: {{temperature: {t}}}}}" for t in TEMPERATURES)
        variants = "--planner", "adaptive", *(word for spec in sampled for word in ("--model", spec))
        treecall("eval", "train.json", "--out", "search", *variants)
        treecall("data", "pairs", "--evaluation", "search", "--out", "pairs.jsonl")
        treecall(*train, "--adapter", "model/sft", "--dpo", "pairs.jsonl", "--dpo-learning-rate", "0.00003")
        score("dpo", "model/dpo")

    scores = {}
    claim(out, {"examples": examples, "tasks": tasks})
    (out / "prompt.txt").write_text("Do the task with the tools.")
    train = "train", "model", "--model", services.MODEL, "--out", "model", "--batch", "4"
    with services.world(port) as world:
        (out / "treecall.yaml").write_text(json.dumps(settings(world)))
        made = (("templates", "sft.jsonl", examples), ("suite", "test.json", tasks))
        for command, file, count in made:
            treecall("data", command, TEMPLATES, *HOLD_OUT, "--count", count, "--out", file, unless=file)
        treecall("data", "overlap", "sft.jsonl", "--suite", "test.json")
        treecall(*train, "--sft", "sft.jsonl", "--learning-rate", "0.001")
        score("sft", "model/sft")
        if searches:
            prefer()
            score("untuned")
    return scores


def claim(out, sizes):
    file = out / "sizes.json"
    if file.exists() and json.loads(file.read_text()) != sizes:
        sys.exit(f"{out} holds an experiment with {file.read_text()}; use another --out")
    out.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(sizes))


def figures(folder):
    report = json.loads((folder / "report.json").read_text())
    results = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    groups = {"all": report["all"], **report["tags"]}
    solved = {name: "{solved} of {scored}".format(**group["variants"][0]) for name, group in groups.items()}
    steps = {result["task"]: result["usage"]["model_calls"] for result in results}  # The last try counts.
    return solved | {"steps a task": round(mean(steps.values()), 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/tuning"))
    parser.add_argument("--examples", type=int, default=480, help="tasks to train on")
    parser.add_argument(
        "--searches", type=int, default=64, help="for DPO; with 0, only SFT is run and scored"
    )
    parser.add_argument("--tasks", type=int, default=64, help="held-out tasks")
    parser.add_argument("--port", type=int, default=8945, help="for the API; results are kept by its URL")
    for model, row in experiment(**vars(parser.parse_args())).items():
        print(model, row)
