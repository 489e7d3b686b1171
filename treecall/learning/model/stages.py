"""Trains stage after stage, scores each on held-out rows, and says which is best. Everything here blocks."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from treecall.evaluation.lines import digest
from treecall.learning.data.rows import Row
from treecall.learning.model import tuning
from treecall.learning.model.scoring import Score, score
from treecall.models.engines.embedded.files import adapter_hash

LEAST_TASKS = 20
"""With fewer tasks than this, none can be spared."""
_SHARE_HELD_OUT = 0.05
_LEAST_HELD_OUT, _MOST_HELD_OUT = 4, 100
"""These bound the number of tasks that are held out."""
_SCORES = "scores.json"


@dataclass(frozen=True, slots=True)
class TrainingStage:
    name: str
    adapter: Path | None
    score: Score | None

    @property
    def merit(self) -> tuple[float, float]:
        return (self.score.exact, -self.score.loss) if self.score else (0, 0)


@dataclass(frozen=True, slots=True)
class Course:
    recipe: tuning.Recipe
    dpo_learning_rate: float
    out: Path
    held_out: Sequence[Row]

    def run(self, examples: Sequence[Row], pairs: Sequence[Row], start: Path | None) -> list[TrainingStage]:
        """Trains each stage from the best before it. The first stage that it gives is the model as it was."""
        stages = [self._scored("before", start)]
        dpo = replace(self.recipe, learning_rate=self.dpo_learning_rate)
        plan: list[tuple[tuning.Method, Sequence[Row], tuning.Recipe]] = [
            ("sft", examples, self.recipe),
            ("dpo", pairs, dpo),
        ]
        spared = {task_of(row) for row in self.held_out}
        for method, rows, recipe in plan:
            if rows:
                tuning.train(
                    method,
                    rows,
                    recipe,
                    best_of(stages).adapter,
                    self.out / method,
                    lambda row: task_of(row) in spared,
                )
                stages.append(self._scored(method, self.out / method))
        return stages

    def _scored(self, name: str, adapter: Path | None) -> TrainingStage:
        if not self.held_out:
            return TrainingStage(name, adapter, None)
        file = self.out / _SCORES
        known = json.loads(file.read_bytes()) if file.exists() else {}
        key = digest(self.recipe.model, adapter_hash(adapter), [row.record for row in self.held_out])
        if key not in known:
            known[key] = asdict(score(self.held_out, self.recipe.model, adapter))
            self.out.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(known))
        return TrainingStage(name, adapter, Score(**known[key]))


def task_of(row: Row) -> str:
    """Gives a row's task, which all the steps of a conversation share.

    So no step is scored while another of its conversation was taught.
    """
    return row.requests[0]


def spare(rows: Sequence[Row]) -> list[Row]:
    """Gives the rows to hold out, which are the same for the same data."""
    tasks = sorted(set(map(task_of, rows)), key=digest)
    count = min(max(round(_SHARE_HELD_OUT * len(tasks)), _LEAST_HELD_OUT), _MOST_HELD_OUT)
    spared = set(tasks[:count]) if len(tasks) >= LEAST_TASKS else set()
    return [row for row in rows if task_of(row) in spared]


def best_of(stages: Sequence[TrainingStage]) -> TrainingStage:
    """Gives the best stage. Among equals, and without scores, that is the last."""
    return max(reversed(stages), key=lambda one: one.merit)


def verdict(stages: Sequence[TrainingStage], rows: int) -> str:
    if not rows:
        return f"Nothing was scored. That takes a new --out, and {LEAST_TASKS} tasks or a --held-out file."
    lines = [f"On {rows:,} held-out rows:"]
    for at, stage in enumerate(stages):
        assert stage.score is not None
        harm = ", which did harm" if at and stage.merit < best_of(stages[:at]).merit else ""
        lines.append(
            f"  {stage.name:7}{stage.score.exact:4.0%} exactly right, loss {stage.score.loss:.3f}{harm}"
        )
    best = best_of(stages)
    advice = "Keep the model as it was." if best is stages[0] else f"The best is {best.name}."
    return "\n".join([*lines, advice])
