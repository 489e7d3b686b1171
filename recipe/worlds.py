"""A world is a public API document, with made-up rows for some of its tables and lessons about them."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any, Self
from uuid import NAMESPACE_OID, uuid5

from pydantic import Field, JsonValue, ValidationError, model_validator

from treecall.config import Section, explain
from treecall.errors import ConfigError
from treecall.learning.lessons.lesson import Lesson
from treecall.parsing import parse
from treecall.tools.resources.columns import choices_in
from treecall.tools.resources.records import Record
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.words import words
from treecall.tools.schema.shapes import Shape

FOLDER = Path(__file__).with_name("worlds")
UNDER = "_under"
"""This column has the values that choose a row's list: those of its path's placeholders."""


class Rows(Section):
    columns: list[str]
    """A dotted name is a field of a nested object."""
    rows: list[list[JsonValue]]
    """A text such as `~ana` stands for a UUID, which is the same wherever it is written."""

    @model_validator(mode="after")
    def _is_even(self) -> Self:
        for row in self.rows:
            if len(row) != len(self.columns):
                raise ValueError(f"{json.dumps(row)} has {len(row)} values for {len(self.columns)} columns")
        return self

    def records(self, resource: Resource) -> Iterator[Record]:
        """The document's other plain fields are filled in too, since a real reply is as cluttered."""
        for at, row in enumerate(self.rows):
            record: Record = {}
            for name, value in zip(self.columns, row, strict=True):
                holder, (*steps, last) = record, name.split(".")
                for step in steps:
                    holder = holder.setdefault(step, {})
                holder[last] = _with_uuids(value)
            record = {name: _or_nothing(value) for name, value in record.items()}
            fillers = {name: _filler(name, shape, resource, at) for name, shape in resource.record.items()}
            yield {name: one for name, one in fillers.items() if one is not None or name in record} | record


class World(Section):
    document: str
    """Its path in the folder of documents."""
    tables: dict[str, Rows] = Field(default_factory=dict)
    lessons: list[Lesson] = Field(default_factory=list)

    @property
    def talks(self) -> list[list[Lesson]]:
        """Each is a lesson with its follow-ups."""
        talks: list[list[Lesson]] = []
        for lesson in self.lessons:
            talks += [] if lesson.follows and talks else [[]]
            talks[-1].append(lesson)
        return talks

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(parse(path.read_bytes(), str(path), strict=True))
        except ValidationError as error:
            raise ConfigError(f"{path}: {explain(error)}") from None


def _with_uuids(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_uuids, value))
    if isinstance(value, dict):
        return {name: _with_uuids(one) for name, one in value.items()}
    return str(uuid5(NAMESPACE_OID, value)) if isinstance(value, str) and value.startswith("~") else value


def _or_nothing(value: Any) -> Any:
    return None if isinstance(value, dict) and all(one is None for one in value.values()) else value


def _filler(name: str, shape: Shape, resource: Resource, row: int) -> Any:
    random, said = Random(f"{resource.name} {name} {row}"), set(words(name))
    is_constant = Random(f"{resource.name} {name}").random() < 0.5
    if name == "id":
        return row + 1 if shape == "int" else _with_uuids(f"~{resource.name} {row}")
    if choices := choices_in(shape):
        return choices[0] if is_constant else random.choice(choices)
    if shape == "bool":
        return not is_constant and random.random() < 0.3
    if shape in ("int", "float") and said & {"count", "total", "size", "version", "order", "position"}:
        return 0 if is_constant else random.randrange(12)
    if shape == "str" and said & {"created", "updated", "modified"} and not said & {"by", "user", "id"}:
        days = random.uniform(0, 300) + 300 * ("created" not in said)
        return f"{datetime(2024, 1, 1) + timedelta(days=days):%Y-%m-%dT%H:%M:%S}Z"
    if shape == "str" and said & {"url", "uri", "href"}:
        return f"https://api.example.com/{resource.name}/{row + 1}"
    return None
