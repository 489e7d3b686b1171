"""Plays the worlds' lessons, and keeps what came of each, so that only new ones are played again."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from recipe.stand_in import StandIn
from recipe.worlds import World
from treecall.config import parse_config
from treecall.evaluation.lines import Lines, digest
from treecall.learning.lessons.classroom import Classroom, Played
from treecall.runtime.log.store import Store
from treecall.server import open_runtime


class Kept(BaseModel):
    key: str
    played: Played


@asynccontextmanager
async def classroom_of(world: World, documents: Path, out: Path) -> AsyncIterator[Classroom]:
    source = {
        "name": "api",
        "openapi": str(documents / world.document),
        "base_url": "http://stand-in.invalid",
        "paging": {"*": {"style": "none"}},
    }
    config = parse_config(
        {"sources": [source], "data_dir": str(out / "data" / digest(world.document)), "retrieval": {"ask_model": False}}
    )
    stand_in = StandIn(world)
    with TemporaryDirectory() as folder:
        async with open_runtime(config, stand_in.wrap, store=await Store.open(Path(folder, "runs"))) as runtime:
            stand_in.fill(runtime.catalog)
            yield Classroom(runtime)


async def play(path: Path, documents: Path, out: Path) -> list[Played]:
    world = World.read(path)
    (folder := out / "played").mkdir(parents=True, exist_ok=True)
    lines = Lines(folder / f"{path.stem}.jsonl", Kept)
    known = {one.key: one.played for one in lines.found}
    tables = digest(world.model_dump(exclude={"lessons"}))
    talks = [[]]  # type: ignore[var-annotated]
    for lesson in world.lessons:
        if not lesson.follows:
            talks.append([])
        talks[-1].append(lesson)
    keys = [[digest(tables, [one.model_dump() for one in talk[: at + 1]]) for at in range(len(talk))] for talk in talks]
    if new := [(talk, own) for talk, own in zip(talks, keys, strict=True) if not known.keys() >= set(own)]:
        async with classroom_of(world, documents, out) as classroom:
            for talk, own in new:
                for lesson, key in zip(talk, own, strict=True):
                    known[key] = await classroom.play(lesson)
                    await lines.add(Kept(key=key, played=known[key]))
    return [known[key] for own in keys for key in own]
