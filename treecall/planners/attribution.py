"""Tells when an answer gives one record's value as another's, which is how a small model misreads."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treecall.models.markup import json_values
from treecall.retriever.text import singular, words
from treecall.runtime import Node
from treecall.tools import Tool

_NAMING = ("name", "title", "id", "key", "slug", "login", "username", "path")
_GROUPED = re.compile(r"(?<=\d)[,\u00a0\u202f](?=\d{3}(?!\d))")
_TERM = re.compile(r"\d+(?:\.\d+)?(?![^\W_])|[^\W_]+")
_ABOUT_OTHERS = re.compile(r" (than|apart|except|besides|other|others|after|before|next|previous|same) ")
_SHORTEST_TELLING_VALUE = 3
_LONG_NUMBER = 10**6
_MOST_LEVELS = 4
_MOST_SUSPECTS = 20
_QUOTED_CHARS = 200


@dataclass(frozen=True, slots=True)
class Mixup:
    hint: str
    in_hand: bool
    """A result has the right value, so no further call is needed."""


@dataclass(frozen=True, eq=False)
class _Record:
    fields: dict[str, Any]
    kind: str
    among: object
    """The list that it is a row of, if any."""

    @cached_property
    def names(self) -> dict[str, str]:
        """Each of its names, with the terms of that."""
        texts = (text for key in _NAMING if isinstance(text := self.fields.get(key), str))
        return {text: terms for text in texts if len((terms := _terms(text)).strip()) > 1}

    def named_in(self, text: str) -> str | None:
        return next((name for name, terms in self.names.items() if terms in text), None)


def mixup(node: Node, task: str, tools: Mapping[str, Tool]) -> Mixup | None:
    """The task names a row of a list, and all that the answer quotes is from other records."""
    assert node.turn is not None
    asked, said = _terms(task), _terms(node.turn.text)
    records = [record for record in _records_on(node.path, tools) if record.names]
    quoted = [(record, field) for record in records for field in _quoted(record, said, asked)]
    # An answer that brings in another record by name may be comparing, or following a link.
    if _ABOUT_OTHERS.search(asked) or any(
        one.named_in(said) and not one.named_in(asked) for one, _ in quoted
    ):
        return None
    read = {name for record, _ in quoted for name in record.names}
    subjects = [
        (row, name) for row in records if row.among and (name := row.named_in(asked)) and name not in read
    ]
    for subject, name in subjects[:_MOST_SUSPECTS]:
        known = {field for record in records if name in record.names for field in record.fields}
        for other, field in quoted[:_MOST_SUSPECTS]:
            told = (
                f"{_shown(other.fields[field])} is the {field} of {next(iter(other.names))}, not of {name}."
            )
            if other.among is subject.among and field in subject.fields and not other.named_in(asked):
                return Mixup(f"{told} The {field} of {name} is {_shown(subject.fields[field])}.", True)
            unread = field not in known and _has_its_own(subject, field, tools)
            if unread and _is_passed_off(other, field, name, said, asked):
                return Mixup(told, False)
    return None


def rows_of(observation: str) -> list[dict[str, Any]]:
    return [record.fields for record in _records_in(observation, "") if record.among]


def is_row_of(item: str, row: Mapping[str, Any], key: str) -> bool:
    """`key` is what the API's paths call an item's name."""
    return any(name in row and str(row[name]) == item for name in (key, *_NAMING))


def _has_its_own(subject: _Record, field: str, tools: Mapping[str, Tool]) -> bool:
    """By the API's document, a record of the subject's kind has such a field."""
    alike = (tool for tool in tools.values() if _kind(tool) == subject.kind)
    return any(path.rpartition(".")[2] == field for tool in alike for path in tool.outputs)


def _is_passed_off(other: _Record, field: str, name: str, said: str, asked: str) -> bool:
    """A number from another kind of record is said of the subject, and the task never speaks of that kind."""
    before, named, _ = said.partition(_terms(name))
    return (
        type(other.fields[field]) in (int, float)
        and bool(named)
        and not other.named_in(f"{before} ")
        and other.kind not in map(singular, asked.split())
    )


def _quoted(record: _Record, said: str, asked: str) -> Iterator[str]:
    for field, value in record.fields.items():
        for one in value if isinstance(value, list) else [value]:
            # Of "account:ana", an answer may well give only the name.
            terms = _terms(str(one).rpartition(":")[2]) if type(one) in (str, int, float) else ""
            if not terms.strip() or terms in asked or not (terms in said or _loses_a_digit(one, said)):
                continue
            # A count or a "no" is all too likely to be some record's value as well.
            if len(terms.strip()) >= _SHORTEST_TELLING_VALUE or _terms(field) in asked:
                yield field
                break


def _loses_a_digit(value: object, said: str) -> bool:
    """Putting in commas, a small model often drops the last digit of a long number."""
    return type(value) is int and value >= _LONG_NUMBER and f" {value // 10} " in said


def _records_on(path: Sequence[Node], tools: Mapping[str, Tool]) -> Iterator[_Record]:
    for step in path:
        for call, result in step.outcomes:
            if result.is_finding and call.name in tools:
                yield from _records_in(result.observation, _kind(tools[call.name]))


def _records_in(observation: str, kind: str) -> Iterator[_Record]:
    def walk(value: object, among: object, levels: int) -> Iterator[_Record]:
        if isinstance(value, list) and levels:
            for row in value:
                yield from walk(row, value, levels - 1)
        elif isinstance(value, dict) and levels:
            yield _Record(value, kind, among)
            for inner in value.values():
                yield from walk(inner, None, levels - 1)

    return walk(next(json_values(observation), None), None, _MOST_LEVELS)


def _kind(tool: Tool) -> str:
    """The last fixed word of its path."""
    fixed = words(re.sub(r"\{[^}]*\}", "", tool.path))
    return singular(fixed[-1]) if fixed else ""


def _terms(text: str) -> str:
    """Its words and numbers with a space on each side, so that `in` finds only whole ones."""
    return f" {' '.join(_TERM.findall(_GROUPED.sub('', text).casefold()))} "


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:_QUOTED_CHARS]
