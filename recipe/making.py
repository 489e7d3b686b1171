"""The command that makes the adapter: rows from the lessons, SFT, pairs from its mistakes, and DPO."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer
import yaml

from recipe.playing import Documents, Out, classroom_of, play
from recipe.worlds import FOLDER, World
from treecall.cli.logs import log_as
from treecall.config import EMBEDDED_MODEL
from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.learning.data.rows import Row, read_rows, write_rows
from treecall.learning.lessons.classroom import Played
from treecall.learning.lessons.exams import Exam, balanced_pairs
from treecall.learning.lessons.rows import rows_of
from treecall.learning.lessons.teaching import course_for

_HELD_OUT = ("elfsquad", "intellihr")
_PRACTICE = ("adyen-access", "adyen-stores", "docker", "hivecpq", "referoo")
"""SFT sees neither these APIs nor the held-out ones, so the mistakes on them are those of a new API."""
_ROWS_TO_SCORE = 60


def make(
    documents: Documents,
    out: Out,
    model: str = EMBEDDED_MODEL,
    rows: Annotated[int, typer.Option(min=1, help="The most to train on.")] = 510,
    dpo: bool = True,
    settings: Annotated[str, typer.Option(metavar="YAML", help="Keys of `model` for the practice.")] = "{}",
) -> None:
    """Make the adapter, into OUT/adapter. Run it again to resume."""
    from treecall.learning.model.stages import best_of, verdict

    log_as("text")
    played = {one.stem: asyncio.run(play(one, documents, out)) for one in sorted(FOLDER.glob("*.yaml"))}
    lessons = [one for some in played.values() for one in some]
    typer.echo(f"{sum(not one.problem for one in lessons):,} of {len(lessons):,} lessons are verified.")
    taught = [name for name in played if name not in (*_HELD_OUT, *_PRACTICE)]
    examples = _rows(played, taught, rows, out / "sft.jsonl")
    held_out = _rows(played, _HELD_OUT, _ROWS_TO_SCORE, out / "held-out.jsonl")
    course = course_for(model, out / "stages" / Path(model).name, held_out)
    stages = course.run(examples, [], None)
    if dpo and (taught_so_far := best_of(stages).adapter):
        pack(taught_so_far, out / "adapter")
        student = {"name": model, "table_adapter": str(out / "adapter"), **yaml.safe_load(settings)}
        exams = [
            one
            for name in _PRACTICE
            for one in asyncio.run(_practice(name, played[name], student, documents, out))
        ]
        typer.echo(
            f"After SFT, {sum(one.is_solved for one in exams)} of {len(exams)} practice tasks are solved."
        )
        if pairs := balanced_pairs(exams):
            write_rows(out / "pairs.jsonl", pairs)
            stages = course.run(examples, read_rows(out / "pairs.jsonl", "chosen"), None)
    typer.echo(verdict(stages, len(held_out)))
    if best := best_of(stages).adapter:
        pack(best, out / "adapter")


def pack(adapter: Path, to: Path) -> None:
    """Copy an adapter in half precision, with nothing but what is needed to load it."""
    from safetensors.torch import load_file, save_file

    to.mkdir(parents=True, exist_ok=True)
    weights = load_file(adapter / "adapter_model.safetensors")
    save_file(
        {name: one.half() for name, one in weights.items()},
        to / "adapter_model.safetensors",
        {"format": "pt"},
    )
    settings = json.loads((adapter / "adapter_config.json").read_bytes())
    kept = (
        "peft_type",
        "task_type",
        "base_model_name_or_path",
        "r",
        "lora_alpha",
        "target_modules",
        "exclude_modules",
    )
    settings["target_modules"].sort()
    (to / "adapter_config.json").write_text(json.dumps({key: settings[key] for key in kept}, indent=2) + "\n")


def _rows(played: Mapping[str, Sequence[Played]], worlds: Sequence[str], most: int, file: Path) -> list[Row]:
    records = [row for name in worlds for row in rows_of(played[name])]
    Random(0).shuffle(records)
    write_rows(file, records[:most])
    return read_rows(file)


async def _practice(
    name: str, played: Sequence[Played], model: Mapping[str, Any], documents: Path, out: Path
) -> list[Exam]:
    """A follow-up is left out, since it would build on whatever the model did before."""
    async with classroom_of(World.read(FOLDER / f"{name}.yaml"), documents, out, model) as classroom:
        classroom.student = CachedEngine(classroom.student, ModelCache(out / "practice.jsonl"), None)
        fit = (
            one for one in played if not (one.problem or one.lesson.follows or one.lesson.kind == "tempting")
        )
        return [Exam(one, await classroom.practise(one.lesson)) for one in fit]
