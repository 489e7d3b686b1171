"""Preference pairs from a development service: a teacher's solved runs against a student's failed ones."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.real.stage import staged
from treecall.evaluation.lines import Lines
from treecall.evaluation.results import Result

BUDGET = {"depth": 3, "model_calls": 3, "seconds": 3600}


def write_pairs(service: str, runs: Path, student: dict, folder: Path, pairs: Path) -> None:
    """`runs` is the --out of `benchmarks.real SERVICE` with `react`. It stays as it is."""
    if not folder.exists():
        shutil.copytree(runs, partial := folder.with_suffix(".partial"), dirs_exist_ok=True)
        partial.rename(folder)
    solved = {one.task for one in Lines(runs / "results.jsonl", Result).found if one.solved}
    tasks = [task for task in json.loads((runs / "suite.json").read_text())["tasks"] if task["id"] in solved]
    (suite := folder / "suite.json").write_text(json.dumps({"tasks": tasks}))
    with staged(service, folder) as stage:
        settings = {"sources": [stage.source], "model": student, "budget": BUDGET}
        (config := folder / "treecall.yaml").write_text(json.dumps(settings))
        search = "eval", suite, "--planner", "dfsdt", "--harness", stage.harness, "--out", folder
        for words in search, ("data", "pairs", "--evaluation", folder, "--out", pairs):
            subprocess.run([sys.executable, "-m", "treecall", *words, "--config", config], check=True)
