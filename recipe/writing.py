"""The commands for whoever writes a world."""

import asyncio
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from recipe.playing import Documents, Out, classroom_of, play
from recipe.worlds import World
from treecall.learning.lessons.sampling import draw
from treecall.runtime.grounding.samples import is_proved
from treecall.tools.resources.table import Table
from treecall.tools.schema.shapes import Shape


def tables(
    document: str, documents: Documents, out: Out, names: Annotated[list[str] | None, typer.Argument()] = None
) -> None:
    """List a document's tables, or show the named ones in full."""

    async def show() -> None:
        async with classroom_of(World(document=document), documents, out) as classroom:
            for table in classroom.runtime.catalog.tables():
                resource = table.resource
                if table.name in (names or ()):
                    typer.echo(f"{_heading(table)}\n  fields: {_shape(table.fields)}")
                    for role, tool in resource.operations:
                        takes = [
                            one.name + "*" * one.is_required for one in table.inputs(tool) if one.in_body
                        ]
                        if takes and tool.is_write:
                            typer.echo(f"  {role} {tool.path} takes: {', '.join(takes)}")
                elif (
                    not names
                    and resource.record
                    and not resource.nested_in
                    and (is_proved(resource) or resource.is_single)
                ):
                    typer.echo(_heading(table))

    asyncio.run(show())


def sample(world: Path, documents: Documents, out: Out, count: int = 6) -> None:
    """Draw statements over each of a world's tables, to be put into words."""

    async def show(read: World) -> None:
        async with classroom_of(read, documents, out) as classroom:
            for name in read.tables:
                scene = await classroom.scene()
                view = await scene.enter(scene.looks.tables.named(name)[0].resource)
                columns = (one.name for one in view.facets.values() if one.values)
                typer.echo(f"{name}, {view.sample.size} rows: {' '.join(columns)}")
                for drawn in draw(view, scene, count, Random(name)):
                    typer.echo(f"  {drawn.sql}")

    asyncio.run(show(World.read(world)))


def check(worlds: list[Path], documents: Documents, out: Out, answers: bool = False) -> None:
    """Run the worlds' lessons, and show those that fail or are doubted."""
    for path in worlds:
        played = asyncio.run(play(path, documents, out))
        for one in played:
            is_mended = one.statement.lower() != one.lesson.reply.lower()
            if one.problem or one.doubt or answers:
                typer.echo(f"- {one.lesson.task}\n  {one.problem or one.doubt or 'verified'}")
                typer.echo(
                    f"  ran: {one.statement}\n" * is_mended + f"  gave: {(one.answer or one.outcome)[:200]!r}"
                )
            if one.problem and one.questions:
                asked = one.questions[-1].prompt.messages[-1].content
                typer.echo(f"  asked: {asked.replace(one.lesson.task, '...')!r}")
        typer.echo(f"{path.stem}: {sum(not one.problem for one in played)} of {len(played)} verified")


def _heading(table: Table) -> str:
    resource = table.resource
    writes = [role for role in ("create", "update", "delete") if getattr(resource, role)]
    under = f" under {resource.parent.name if resource.parent else ''}({', '.join(resource.scope)})" * bool(
        resource.scope
    )
    key = "one record" if resource.is_single else f"key {', '.join(table.key_columns)}"
    return f"{table.name}{under}; {key}; {len(table.fields)} fields; {' '.join([*writes, *resource.actions])}"


def _shape(shape: Shape, depth: int = 2) -> str:
    if isinstance(shape, list):
        return f"[{_shape(shape[0], depth)}]"
    if isinstance(shape, str):
        return shape.replace('"', "")
    fields = (
        f"{name}:{_shape(one, depth - 1)}".removesuffix(":str")
        for name, one in list(shape.items())[: 6 if depth < 2 else None]
    )
    return f"{{{' '.join(fields)}}}" if depth else "{}"
