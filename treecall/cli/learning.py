"""Wires up `treecall learn`: a runtime with a store of its own, a teacher, and the training."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from treecall.config import Config
from treecall.errors import ConfigError
from treecall.evaluation.model_cache import CachedEngine
from treecall.evaluation.variants import model_settings
from treecall.learning.lessons.classroom import Classroom
from treecall.learning.lessons.command import Learned, Learning, sources_to_learn
from treecall.learning.lessons.teaching import base_to_teach, teach
from treecall.learning.synthesis.teacher import Teacher, kept_replies, start_as
from treecall.models.model import Model
from treecall.opening import open_runtime
from treecall.runtime.log.store import Store
from treecall.runtime.prompting.lessons import FOLDER
from treecall.tools.catalog import Wrap

_UNFINISHED = "unfinished"
"""The command resumes from this folder. It is deleted at the end, so the next one reads the records anew."""


@asynccontextmanager
async def open_classroom(config: Config, wrap: Wrap | None = None) -> AsyncIterator[Classroom]:
    """Opens a classroom whose runs go into a store that is deleted afterwards."""
    with TemporaryDirectory() as folder:
        async with open_runtime(config, wrap, store=await Store.open(Path(folder, "runs"))) as runtime:
            yield Classroom(runtime)


async def learn_sources(
    config: Config, teacher: Config | None, names: Sequence[str], count: int, seed: int, *, tune: bool
) -> None:
    sources, folder = sources_to_learn(config, names), _private(config.data_dir / FOLDER)
    typer.echo(
        f"All that this makes holds records of {', '.join(sources)}, and is kept in {folder}. An example is "
        f"shown only in the runs of callers who may read its records."
        + " The teacher is sent some of them."
        * bool(teacher)
    )
    learned: list[Learned] = []
    unfinished = folder / _UNFINISHED
    async with AsyncExitStack() as stack:
        classroom = await stack.enter_async_context(open_classroom(config))
        model, replies = classroom.runtime.model, kept_replies(unfinished)
        await model.engine.start()
        base = base_to_teach(model.name) if tune else ""
        wording = await stack.enter_async_context(aclosing(Model(teacher.model))) if teacher else model
        await start_as("teacher", wording)
        classroom.student = CachedEngine(model.engine, replies, model_settings(config))
        learning = Learning(classroom, Teacher(wording, teacher or config, replies), unfinished, count, seed)
        for source in sources:
            learned.append(await learning.learn(source))
            typer.echo(learned[-1].report)
    if tune:
        typer.echo(await asyncio.to_thread(_tuned, learned, config, base, folder, seed))
    await asyncio.to_thread(shutil.rmtree, unfinished)


def _tuned(learned: Sequence[Learned], config: Config, base: str, folder: Path, seed: int) -> str:
    verdict, adapter = teach(
        [one.taught for one in learned], [one.held_out for one in learned], config.model, base, folder, seed
    )
    if adapter is None:
        return verdict
    return (
        f"{verdict}\nAn adapter may repeat what it was taught to any caller, so use it only where all "
        "of them may read these sources. Put this into the config:\n"
        f"  model: {{table_adapter: {json.dumps(str(adapter), ensure_ascii=False)}}}\n"
        "For vLLM, give that folder to `treecall model serve` as --table-adapter."
    )


def _private(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise ConfigError(f"cannot make {folder}: {error.strerror}; set another data_dir") from error
    return folder.absolute()
