"""Serves /v1/suggestions, the questions that a caller's tables can answer.

They come from the tables' structure, never from records.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, zip_longest
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from treecall.api.access import TheClient
from treecall.api.inputs import TheRuntime
from treecall.tools.resources.columns import choices_in
from treecall.tools.resources.descriptions import needed_columns
from treecall.tools.resources.records import at
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import snake

router = APIRouter(prefix="/v1/suggestions")


class Suggestion(BaseModel):
    question: str
    source: str
    table: str


class Suggestions(BaseModel):
    data: list[Suggestion]


@router.get("")
async def suggest(
    runtime: TheRuntime, client: TheClient, limit: Annotated[int, Query(ge=1, le=20)] = 4
) -> Suggestions:
    tables = runtime.catalog.tables(client.access.allows, client.access.scope)
    return Suggestions(data=await asyncio.to_thread(_suggestions, tables, limit))


def _suggestions(tables: Tables, limit: int) -> list[Suggestion]:
    """Suggests questions about the most central tables.

    Each table gets another kind of question first, and a second one only if there are too few tables.
    """
    asked = []
    for table, turn in zip(_most_central(tables)[:limit], cycle(range(3))):
        questions = list(_questions(table))
        first = turn % len(questions)
        source, name = table.resource.source, table.name
        in_turn = questions[first:] + questions[:first]
        asked.append([Suggestion(question=text, source=source, table=name) for text in in_turn])
    return [one for several in zip_longest(*asked) for one in several if one][:limit]


def _most_central(tables: Tables) -> list[Table]:
    """Gives one list for each kind of record that can be read with no value, the best connected first."""
    every = list(tables)
    pointed_to = Counter(
        target
        for table in every
        for target in {one.reference.resource for one in table.columns.values() if one.reference}
    )
    lists = [
        one
        for one in every
        if one.resource.listing and not (one.resource.is_single or one.resource.scope or needed_columns(one))
    ]

    def rank(table: Table) -> tuple[int, int]:
        resource = table.resource
        return -(pointed_to[resource] + len(resource.children) + len(resource.operations)), len(table.name)

    by_kind: dict[tuple[str, str], Table] = {}
    for table in sorted(lists, key=rank):
        by_kind.setdefault((table.resource.source, table.resource.noun), table)
    return list(by_kind.values())


def _questions(table: Table) -> Iterator[str]:
    things = _in_words(table.name)
    if column := _column_to_group_by(table):
        yield f"How many {things} are there for each {_in_words(column)}?"
    if table.names:
        yield f"List all {things} by {_in_words(table.names[0])}."
    yield f"How many {things} are there?"


def _column_to_group_by(table: Table) -> str | None:
    """Picks a column with few values: one that has documented choices, or that names another record.

    A short name such as `state` or `owner` is likelier to matter than one such as `object_format_name`.
    """
    own = [one for one in table.columns.values() if one.field and one.field[0] not in table.details]
    choices = (one for one in own if one.field and choices_in(at(table.fields, one.field)))
    references = (one for one in own if one.kind == "name" and one.reference)
    names = (one.name for one in (*choices, *references) if one.type != "list")
    return min(names, key=lambda name: len(_in_words(name).split()), default=None)


def _in_words(name: str) -> str:
    return snake(name).replace("_", " ")
