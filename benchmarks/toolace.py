"""Tune SmolLM2-360M on synthesized data alone, and score it on BFCL and API-Bank. Run it again to resume.

python -m benchmarks.toolace --data DIR [--runs DIR] [--out DIR] [--recorded] [--parts PART ...]

It uses treecall's own commands. The test cases decide nothing but which rows are left out as too like them,
and which of the untuned model's prompts counts as its best. Different parts can run at once in one --out.
"""

import argparse
import json
import random
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real import branches
from treecall.evaluation.intervals import paired_difference, wilson

TEACHER, STUDENT = "HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-360M-Instruct"
DOCUMENTS = "openapi/powerplatform"
RECORDED = Path(__file__).with_name("synthesized")
"""With the defaults: the teacher's tools, its replies in the dialogues, and the student's losses."""
CATEGORIES = "simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance"
BANK = "api_bank"
KINDS = "single", "parallel", "no-tool", "single", "parallel", "single"
FINISH = 0.05
"""A first turn costs half as much as a whole dialogue."""
MODEL = {
    "name": STUDENT,
    "dialect": "json",
    "worked_example": False,
    "parallel_calls": 8,
    "max_tokens": 384,
    "date": False,
}
UNTUNED = {
    "untuned-with-examples": {"worked_example": True},
    "untuned": {"worked_example": False},
    "untuned-with-examples-one-call": {"worked_example": True, "parallel_calls": 1},
}
TUNED = "verified", "unverified"
PARTS = "synthesis", "untuned", *TUNED, "dpo"


@dataclass(frozen=True)
class Experiment:
    data: Path
    out: Path
    runs: Path | None
    recorded: bool
    teacher: str
    tools: int
    dialogues: int
    cases: int
    bank_cases: int
    epochs: float
    seed: int

    @property
    def suites(self):
        return {one: self.data / "bfcl" / f"BFCL_v4_{one}.json" for one in CATEGORIES} | {
            BANK: self.data / BANK
        }

    def run(self, parts):
        for needed in (self.data / DOCUMENTS, *self.suites.values()):
            if not needed.exists():
                sys.exit(f"there is no {needed}; docs/benchmarks.md says what --data has to hold")
        self.out.mkdir(parents=True, exist_ok=True)
        (self.out / "treecall.yaml").write_text(json.dumps({"model": MODEL}))
        for part in parts:
            self.supervised(part) if part in TUNED else getattr(self, part)()
        print(table(self.out / "scores"))

    def synthesis(self):
        if self.recorded and not (self.out / "tools.json").exists():
            (kept := self.out / ".treecall/synthesis").mkdir(parents=True, exist_ok=True)
            for name, folder in ("replies.jsonl", kept), ("losses.jsonl", kept), ("tools.json", self.out):
                shutil.copy(RECORDED / name, folder)
        start = "--openapi", self.data / DOCUMENTS, "--count", self.tools, "--teacher", self.teacher
        self.treecall(
            "data", "tools", *start, "--seed", self.seed, "--out", "tools.json", unless="tools.json"
        )
        rows = "--out", "verified.jsonl", "--unverified", "unverified.jsonl"
        self.play(*rows, "--remix", 7, unless="verified.jsonl")
        for name in TUNED:
            tests, clean = repeated("--suite", self.suites.values()), f"{name}-clean.jsonl"
            self.treecall("data", "report", f"{name}.jsonl", *tests, "--out", clean, unless=clean)
        print(f"Each model is tuned on {same_size(self.out, self.seed)} rows.", flush=True)

    def untuned(self):
        for name, model in UNTUNED.items():
            self.score(name, model)

    def supervised(self, name):
        recipe = "--epochs", self.epochs, "--batch", 8, "--learning-rate", 0.0006
        self.train(name, "--sft", f"{name}-sft.jsonl", *recipe)
        self.score(name, {"adapter": f"{name}/sft", "slots": 8})

    def dpo(self):
        """From the model that was tuned on the verified rows, and on its own mistakes."""
        student = MODEL | {"adapter": str(self.out / "verified/sft")}
        (self.out / "student.yaml").write_text(json.dumps({"model": student | {"slots": 8}}))
        files = [self.out / "made-up-pairs.jsonl"]
        tries = "--config", "student.yaml", "--mistakes", 1, "--remix", 1, "--pairs", files[0]
        self.play("--out", "replayed.jsonl", *tries, unless=files[0])
        if self.runs:
            files.append(self.out / "real-pairs.jsonl")
            if not files[1].exists():
                branches.write_pairs("airflow", self.runs, student, self.out / "branches", files[1])
        (self.out / "pairs.jsonl").write_text("".join(file.read_text() for file in files))
        tests, clean = repeated("--suite", self.suites.values()), "pairs-clean.jsonl"
        self.treecall("data", "report", "pairs.jsonl", *tests, "--out", clean, unless=clean)
        recipe = "--adapter", "verified/sft", "--batch", 4, "--dpo-learning-rate", 0.00005
        self.train("preferred", "--dpo", clean, *recipe)
        self.score("verified-dpo", {"adapter": "preferred/dpo", "slots": 8})

    def play(self, *files, unless):
        plan = *repeated("--kind", KINDS), "--count", self.dialogues, "--finish", FINISH, "--seed", self.seed
        cast = "--teacher", self.teacher, "--student", STUDENT, "--easy", 0.25
        self.treecall("data", "dialogues", "tools.json", *plan, *cast, *files, unless=unless)

    def train(self, name, *recipe):
        self.treecall("train", "model", "--model", STUDENT, *recipe, "--seed", self.seed, "--out", name)

    def score(self, name, model):
        for category, suite in self.suites.items():
            size, own = self.cases // len(CATEGORIES), model
            if category == BANK:  # It scores one call a turn.
                size, own = self.bank_cases, model | {"parallel_calls": 1}
            sample, out = ("--sample", size, "--seed", self.seed), f"scores/{name}/{category}"
            self.treecall("eval", suite, *sample, "--model", json.dumps(own), "--out", out)

    def treecall(self, *words, unless=None):
        if not (unless and (self.out / unless).exists()):
            print("$ treecall", shlex.join(words := list(map(str, words))), flush=True)
            command = [sys.executable, "-m", "treecall", *words]
            said = subprocess.run(command, cwd=self.out, check=True, stdout=subprocess.PIPE, text=True).stdout
            print(said, flush=True)
            if unless:
                (self.out / unless).with_suffix(".txt").write_text(said)


def repeated(flag, values):
    return [word for value in values for word in (flag, value)]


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


def table(scores):
    """Of the models that have been scored on every suite."""
    solved = {
        folder.name: {one: outcomes(folder / one) for one in (*CATEGORIES, BANK)}
        for folder in sorted(scores.glob("*"))
        if (folder / BANK / "report.json").exists()
    }
    whole = {name: {k: v for one in CATEGORIES for k, v in own[one].items()} for name, own in solved.items()}
    best = max(whole.keys() & UNTUNED.keys(), key=lambda name: sum(whole[name].values()), default=None)
    lines = [f"| Model | {' | '.join(CATEGORIES)} | BFCL, % | Points over {best} | API-Bank, % |"]
    lines.append("|---" * (len(CATEGORIES) + 4) + "|")
    for name, own in whole.items():
        cells = [f"{sum(solved[name][one].values())} of {len(solved[name][one])}" for one in CATEGORIES]
        gain = best and percent(paired_difference([(own[case], whole[best][case]) for case in own]))
        cells += [share(own), gain if best not in (name, None) else "", share(solved[name][BANK])]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def share(solved):
    return percent(wilson(sum(solved.values()), len(solved)))


def percent(estimate):
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.0f} to {100 * estimate.high:.0f})"


if __name__ == "__main__":

    def folder(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=folder, required=True, help=f"has bfcl/, {BANK}/ and {DOCUMENTS}/")
    parser.add_argument(
        "--out", type=folder, default="benchmarks/out/toolace", help="a new one for other sizes"
    )
    parser.add_argument("--runs", type=folder, help="for DPO: the teacher's on Airflow, in json")
    parser.add_argument("--recorded", action="store_true", help="reuse the replies in benchmarks/synthesized")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--teacher",
        default=f"{{name: {TEACHER}, slots: 8, context_tokens: 2048}}",
        help="a name, or '{url: URL}'",
    )
    parser.add_argument("--tools", type=int, default=80)
    parser.add_argument("--dialogues", type=int, default=192, help="that are tried")
    parser.add_argument("--cases", type=int, default=200, help="of BFCL, equally many of each category")
    parser.add_argument("--bank-cases", type=int, default=60, help="of API-Bank")
    parser.add_argument("--epochs", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    parts = options.pop("parts")
    Experiment(**options).run(parts)
