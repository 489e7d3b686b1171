"""The records in a run's results: what they are called, and which of their values a text quotes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treecall.models.dialects.call_markup import json_values
from treecall.retriever.text import singular, words
from treecall.runtime import Node
from treecall.tools import Tool

_NAMING = ("name", "title", "id", "key", "slug", "login", "username", "path")
_GROUPED = re.compile(r"(?<=\d)[,\u00a0\u202f](?=\d{3}(?!\d))")
_TERM = re.compile(r"\d+(?:\.\d+)?(?![^\W_])|[^\W_]+")
_MOST_LEVELS = 4
_SHORTEST_TELLING_VALUE = 3
_LONG_NUMBER = 10**6


@dataclass(frozen=True, eq=False)
class Record:
    fields: dict[str, Any]
    kind: str
    among: object
    """The list that it is a row of, if any."""

    @cached_property
    def names(self) -> dict[str, str]:
        """Each of its names, with the terms of that."""
        texts = (text for key in _NAMING if isinstance(text := self.fields.get(key), str))
        return {text: terms for text in texts if len((terms := terms_of(text)).strip()) > 1}

    def named_in(self, text: str) -> str | None:
        return next((name for name, terms in self.names.items() if terms in text), None)


def entry(name: str, row: Mapping[str, Any]) -> str:
    return f"The entry of {name} is {json.dumps(row, ensure_ascii=False, separators=(',', ':'))}"


def rows_of(observation: str) -> list[dict[str, Any]]:
    return [record.fields for record in _records_in(observation, "") if record.among]


def is_row_of(item: str, row: Mapping[str, Any], key: str) -> bool:
    """`key` is what the API's paths call an item's name."""
    return any(name in row and str(row[name]) == item for name in (key, *_NAMING))


def has_its_own(subject: Record, field: str, tools: Mapping[str, Tool]) -> bool:
    """By the API's document, a record of the subject's kind has such a field."""
    alike = (tool for tool in tools.values() if kind_of(tool) == subject.kind)
    return any(field in outputs_of(tool) for tool in alike)


def outputs_of(tool: Tool) -> set[str]:
    return {path.rpartition(".")[2] for path in tool.outputs}


def quoted_fields(record: Record, said: str, asked: str) -> Iterator[str]:
    for field, value in record.fields.items():
        for one in value if isinstance(value, list) else [value]:
            # Of "account:ana", an answer may well give only the name.
            terms = terms_of(str(one).rpartition(":")[2]) if type(one) in (str, int, float) else ""
            if not terms.strip() or terms in asked or not (terms in said or _loses_a_digit(one, said)):
                continue
            # A count or a "no" is all too likely to be some record's value as well.
            if len(terms.strip()) >= _SHORTEST_TELLING_VALUE or terms_of(field) in asked:
                yield field
                break


def _loses_a_digit(value: object, said: str) -> bool:
    """Putting in commas, a small model often drops the last digit of a long number."""
    return type(value) is int and value >= _LONG_NUMBER and f" {value // 10} " in said


def records_on(path: Sequence[Node], tools: Mapping[str, Tool]) -> Iterator[Record]:
    for step in path:
        for call, result in step.outcomes:
            if result.is_finding and call.name in tools:
                yield from _records_in(result.observation, kind_of(tools[call.name]))


def _records_in(observation: str, kind: str) -> Iterator[Record]:
    def walk(value: object, among: object, levels: int) -> Iterator[Record]:
        if isinstance(value, list) and levels:
            for row in value:
                yield from walk(row, value, levels - 1)
        elif isinstance(value, dict) and levels:
            yield Record(value, kind, among)
            for inner in value.values():
                yield from walk(inner, None, levels - 1)

    return walk(next(json_values(observation), None), None, _MOST_LEVELS)


def kind_of(tool: Tool) -> str:
    """The last fixed word of its path."""
    fixed = words(re.sub(r"\{[^}]*\}", "", tool.path))
    return singular(fixed[-1]) if fixed else ""


def terms_of(text: str) -> str:
    """Its words and numbers with a space on each side, so that `in` finds only whole ones."""
    return f" {' '.join(_TERM.findall(_GROUPED.sub('', text).casefold()))} "
