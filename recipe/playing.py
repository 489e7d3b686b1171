"""Plays the worlds' lessons, and keeps what came of each, so that only new ones are played again."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from recipe.stand_in import StandIn
from recipe.worlds import World
from treecall.cli.learning import open_classroom
from treecall.config import parse_config
from treecall.evaluation.lines import Lines, digest
from treecall.learning.lessons.classroom import Classroom, Played

Documents = Annotated[Path, typer.Option("--documents", metavar="DIR", help="The folder of API documents.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="For all that is made. Reuse it to resume.")]


class _Kept(BaseModel):
    key: str
    played: Played


@asynccontextmanager
async def classroom_of(
    world: World, documents: Path, out: Path, model: Mapping[str, Any] | None = None
) -> AsyncIterator[Classroom]:
    source = {
        "name": "api",
        "openapi": str(documents / world.document),
        "base_url": "http://stand-in.invalid",
        "paging": {"*": {"style": "none"}},
    }
    data_dir = str(out / "data" / digest(world.document))
    settings = {
        "sources": [source],
        "data_dir": data_dir,
        "retrieval": {"ask_model": False},
        "model": model or {},
    }
    stand_in = StandIn(world)
    async with open_classroom(parse_config(settings), stand_in.wrap) as classroom:
        stand_in.fill(classroom.runtime.catalog)
        yield classroom


async def play(path: Path, documents: Path, out: Path) -> list[Played]:
    world = World.read(path)
    (folder := out / "played").mkdir(parents=True, exist_ok=True)
    lines = Lines(folder / f"{path.stem}.jsonl", _Kept)
    known = {one.key: one.played for one in lines.found}
    tables = digest(world.model_dump(exclude={"lessons"}))
    talks = [
        {
            digest(tables, [one.model_dump() for one in talk[: at + 1]]): lesson
            for at, lesson in enumerate(talk)
        }
        for talk in world.talks
    ]
    if new := [talk for talk in talks if not known.keys() >= talk.keys()]:
        async with classroom_of(world, documents, out) as classroom:
            for key, lesson in (pair for talk in new for pair in talk.items()):
                known[key] = await classroom.play(lesson)
                await lines.add(_Kept(key=key, played=known[key]))
    return [known[key] for talk in talks for key in talk]
