"""Trains a table adapter on verified lessons. Everything here blocks."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treecall.config import ModelConfig
from treecall.errors import ConfigError, ModelError
from treecall.evaluation.lines import digest
from treecall.learning.data.rows import Row
from treecall.learning.lessons.classroom import Played
from treecall.learning.lessons.rows import rows_of
from treecall.models.engines.embedded.files import adapter_hash, model_file
from treecall.models.engines.table_adapter import to_embed

if TYPE_CHECKING:
    from treecall.learning.model.stages import Course


def course_for(model: str, out: Path, held_out: Sequence[Row], seed: int = 0) -> "Course":
    """Gives the settings with which table adapters are trained."""
    from treecall.learning.model.stages import Course
    from treecall.learning.model.tuning import Recipe

    recipe = Recipe(
        model,
        epochs=1,
        learning_rate=3e-4,
        batch=6,
        rank=8,
        max_tokens=2048,
        seed=seed,
        layers=20,
        has_fixed_openings=True,
    )
    return Course(recipe, dpo_learning_rate=1e-4, out=out, held_out=held_out)


def base_to_teach(name: str) -> str:
    """Gives a model's name back, or raises before any time is spent if the model cannot be trained."""
    try:
        model_file(name, "config.json")
    except (ModelError, OSError) as error:
        raise ConfigError(
            f"--tune needs {name} as safetensors; set model.name to a folder or a Hugging Face name"
        ) from error
    return name


def teach(
    taught: Sequence[Sequence[Played]],
    held_out: Sequence[Sequence[Played]],
    config: ModelConfig,
    base: str,
    folder: Path,
    seed: int,
) -> tuple[str, Path | None]:
    """Trains an adapter on each source's lessons. Gives the verdict, and the adapter if it is better."""
    from treecall.learning.model.stages import best_of, verdict

    rows, scored = ([as_row(one) for some in part for one in rows_of(some)] for part in (taught, held_out))
    if not (rows and scored):
        raise ConfigError("there are too few verified tasks to train on and score; raise --count")
    start = to_embed(config)
    out = folder / f"adapter-{digest(base, adapter_hash(start), [row.record for row in rows])[:8]}"
    stages = course_for(base, out, scored, seed).run(rows, [], start)
    best = best_of(stages)
    return verdict(stages, len(scored)), None if best is stages[0] else best.adapter


def as_row(record: dict[str, Any]) -> Row:
    return Row.model_validate(record | {"record": record})
