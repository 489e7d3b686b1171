"""Tune SmolLM2-360M on synthesized data alone, and score it on BFCL. Run it again to resume.

python -m benchmarks.toolace --data DIR [--out DIR] [--tools 90] [--dialogues 600] [--minutes 240]

It uses treecall's own commands. The test cases decide nothing but which rows are left out as too like them,
and which of the untuned model's prompts counts as its best.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
from pathlib import Path

from treecall.evaluation.intervals import paired_difference, wilson

TEACHER, STUDENT = "HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-360M-Instruct"
DOCUMENTS = "openapi/powerplatform"
CATEGORIES = "simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance"
KINDS = "single", "no-tool", "parallel", "single", "parallel", "single", "no-tool", "parallel"
FINISH = 0.1
"""A first turn costs half as much as a whole dialogue."""
MODEL = {"name": STUDENT, "dialect": "json", "worked_example": False, "parallel_calls": 8, "max_tokens": 384}
UNTUNED = {"untuned": "{worked_example: false}", "untuned-with-examples": "{worked_example: true}"}
TUNED = "verified", "unverified"


def experiment(data, out, teacher, tools, dialogues, minutes, cases, epochs, seed):
    def treecall(*words, unless=None):
        if not (unless and (out / unless).exists()):
            print("$ treecall", shlex.join(words := list(map(str, words))), flush=True)
            command = [sys.executable, "-m", "treecall", *words]
            said = subprocess.run(command, cwd=out, check=True, stdout=subprocess.PIPE, text=True).stdout
            print(said, flush=True)
            if unless:
                (out / unless).with_suffix(".txt").write_text(said)

    def score(name, model):
        for category, suite in suites.items():
            sample = "--sample", cases // len(suites), "--seed", seed
            treecall("eval", suite, *sample, "--model", model, "--out", f"scores/{name}/{category}")
        solved[name] = {category: outcomes(out / "scores" / name / category) for category in suites}
        print(table(solved), flush=True)

    data, solved = data.absolute(), {}
    suites = {category: data / "bfcl" / f"BFCL_v4_{category}.json" for category in CATEGORIES}
    for needed in (data / DOCUMENTS, *suites.values()):
        if not needed.exists():
            sys.exit(f"there is no {needed}; docs/synthesis.md says what --data has to hold")
    sizes = {"tools": tools, "dialogues": dialogues, "cases": cases, "epochs": epochs}
    claim(out, sizes | {"teacher": teacher, "seed": seed})
    (out / "treecall.yaml").write_text(json.dumps({"model": MODEL}))

    taught = "--teacher", teacher, "--seed", seed
    start = "--openapi", data / DOCUMENTS, "--count", tools
    treecall("data", "tools", *start, *taught, "--out", "tools.json", unless="tools.json")
    plan = *repeated("--kind", KINDS), "--count", dialogues, "--finish", FINISH, "--minutes", minutes
    files = "--out", "verified.jsonl", "--unverified", "unverified.jsonl", "--pairs", "pairs.jsonl"
    guided = "--student", STUDENT
    treecall("data", "dialogues", "tools.json", *plan, *taught, *guided, *files, unless="verified.jsonl")
    for name in TUNED:
        tests, clean = repeated("--suite", suites.values()), f"{name}-clean.jsonl"
        treecall("data", "report", f"{name}.jsonl", *tests, "--out", clean, unless=clean)
    print(f"Each model is tuned on {same_size(out, seed)} rows.", flush=True)

    for name, model in UNTUNED.items():
        score(name, model)
    for name in TUNED:
        recipe = "--epochs", epochs, "--batch", 4, "--learning-rate", 0.0005, "--seed", seed
        treecall("train", "model", "--model", STUDENT, "--sft", f"{name}-sft.jsonl", *recipe, "--out", name)
        score(name, f"{{adapter: {name}/sft}}")
    (out / "summary.md").write_text(table(solved) + "\n")


def repeated(flag, values):
    return [word for value in values for word in (flag, value)]


def claim(out, sizes):
    file = out / "sizes.json"
    if file.exists() and json.loads(file.read_text()) != sizes:
        sys.exit(f"{out} holds an experiment with {file.read_text()}; use another --out")
    out.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(sizes))


def same_size(out, seed):
    rows = {name: (out / f"{name}-clean.jsonl").read_text().splitlines(keepends=True) for name in TUNED}
    size = min(map(len, rows.values()))
    for name, lines in rows.items():
        (out / f"{name}-sft.jsonl").write_text("".join(random.Random(seed).sample(lines, size)))
    return size


def outcomes(folder):
    """Whether each case was solved. The last try counts."""
    results = map(json.loads, (folder / "results.jsonl").read_text().splitlines())
    return {one["task"]: one["error"] is None and not one["misses"] for one in results}


def table(solved):
    whole = {name: {k: v for one in parts.values() for k, v in one.items()} for name, parts in solved.items()}
    best = max((name for name in UNTUNED if name in whole), key=lambda name: sum(whole[name].values()))
    lines = [f"| Model | {' | '.join(CATEGORIES)} | All, % | Points over {best} |"]
    lines.append("|---" * (len(CATEGORIES) + 3) + "|")
    for name, own in whole.items():
        cells = [f"{sum(one.values())} of {len(one)}" for one in solved[name].values()]
        gain = paired_difference([(own[case], whole[best][case]) for case in own])
        cells += [percent(wilson(sum(own.values()), len(own))), "" if name == best else percent(gain)]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def percent(estimate):
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.0f} to {100 * estimate.high:.0f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"has bfcl/ and {DOCUMENTS}/")
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/toolace"))
    parser.add_argument("--teacher", default=TEACHER, help="a name, or '{url: URL}'")
    parser.add_argument("--tools", type=int, default=90)
    parser.add_argument("--dialogues", type=int, default=600, help="the most that are tried")
    parser.add_argument("--minutes", type=float, default=240, help="for the dialogues, from each start")
    parser.add_argument("--cases", type=int, default=200, help="of BFCL, equally many of each category")
    parser.add_argument("--epochs", type=float, default=2)
    parser.add_argument("--seed", type=int, default=0)
    experiment(**vars(parser.parse_args()))
