"""Reads the worked examples for the prompt, and finds those that are closest to a task."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from treecall.config import Section, explain
from treecall.errors import ConfigError, SourceError
from treecall.models.dialects.dialect import Call, Demonstration, Example
from treecall.parsing import parse_records, read_file
from treecall.retriever.lexical import LexicalIndex
from treecall.tools.resources.words import split_words
from treecall.tools.schema.numerals import exact_json
from treecall.tools.schema.written_values import WrittenValue

MAX_FILE_BYTES = 64 * 2**20


class _WrittenCall(Section):
    tool: str
    arguments: dict[str, WrittenValue] = Field(default_factory=dict)
    result: WrittenValue = "OK"


class _Written(Section):
    task: str = Field(min_length=1)
    calls: list[_WrittenCall] = Field(min_length=1)
    answer: str = Field(min_length=1)


class Demonstrations:
    """Holds demonstrations by key, so that one that came from a run can be taken back."""

    def __init__(self, known: Iterable[tuple[str, Demonstration]] = ()) -> None:
        self._known = dict(known)
        self._index: asyncio.Task[tuple[list[Demonstration], LexicalIndex]] | None = None

    def put(self, key: str, demonstration: Demonstration | None) -> None:
        """Keeps a demonstration under a key, or removes that key's if it is given None."""
        self._known.pop(key, None)
        if demonstration:
            self._known[key] = demonstration
        self._index = None

    async def closest(self, task: str, tools: Collection[str], count: int) -> tuple[Demonstration, ...]:
        """Finds related demonstrations that use only these tools.

        The closest is last, where a model heeds it most.
        """
        if not self._known or not count:
            return ()
        self._index = self._index or asyncio.create_task(asyncio.to_thread(_indexed, [*self._known.values()]))
        candidates, index = await asyncio.shield(self._index)
        scores = (await asyncio.to_thread(index.scores, [split_words(task)]))[0]
        chosen: dict[str, Demonstration] = {}
        for at in scores.argsort(kind="stable")[::-1]:  # Among equals, the newest.
            if len(chosen) == count or scores[at] <= 0:
                break
            if all(name in tools for name in candidates[at].tools):
                chosen.setdefault(candidates[at].task, candidates[at])
        return tuple(reversed(chosen.values()))


def _indexed(known: list[Demonstration]) -> tuple[list[Demonstration], LexicalIndex]:
    return known, LexicalIndex([split_words(" ".join([one.task, *one.tools])) for one in known])


def read_demonstrations(path: Path) -> list[Demonstration]:
    """Reads demonstrations from a YAML or JSON list, or from JSON Lines."""
    found = []
    for place, entry in _entries(path):
        try:
            written = _Written.model_validate(entry)
        except ValidationError as error:
            raise ConfigError(f"{place}: {explain(error)}") from None
        calls = tuple(Example(Call(call.tool, call.arguments), _text(call.result)) for call in written.calls)
        found.append(Demonstration(written.task, calls, written.answer))
    return found


def _entries(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        yield from parse_records(read_file(path, MAX_FILE_BYTES, "the demonstrations"), str(path))
    except SourceError as error:
        raise ConfigError(str(error)) from error


def _text(result: Any) -> str:
    return result if isinstance(result, str) else exact_json(result, (",", ":"))
