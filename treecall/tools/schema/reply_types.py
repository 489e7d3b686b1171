"""Reply shapes as short Python-like types for a prompt, each record cut to the fields that suit a task."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from treecall.tools.schema.shapes import ANY, OPEN, Shape
from treecall.tools.schema.signatures import words_in
from treecall.tools.tool import Tool

Record = dict[str, Shape]

_MAIN_FIELDS, _ASKED_FIELDS, _INLINE_FIELDS, _ENVELOPE_FIELDS = 12, 4, 3, 8
_MOST_NAME_CHARS = _MOST_CHOICES_CHARS = 60
_STEM = 4


class ReplyTypes:
    """A record with many fields gets a name, so that the tools which share it pay for it once."""

    def __init__(self, task: str, tools: Iterable[Tool]) -> None:
        self._asked = _stems(task[-2000:])
        schemas = [tool.schema for tool in tools]
        self._required = {"id", *(name for schema in schemas for name in schema.get("required", ()))}
        self._arguments = {name for schema in schemas for name in schema.get("properties", ())}
        self._names: dict[frozenset[str], str] = {}
        self._main: list[str] = []
        self._for_task: list[str] = []

    @property
    def records(self) -> list[str]:
        """The names that have been used, as in `Book = {title: str, ...}`.

        What depends on the task comes last, so that a prefix cache can keep the rest.
        """
        return [*self._main, *self._for_task]

    def of(self, tool: Tool, shape: Shape) -> str:
        """Empty if nothing is known. What a write returns is seldom read, and gets no record of its own."""
        if shape in (ANY, "dict"):
            return ""
        noun = next(filter(None, reversed(re.sub(r"\{.*?\}", "", tool.path).split("/"))), tool.name)
        return self._type(shape, noun, levels=0 if tool.is_write else 2)

    def _type(self, shape: Shape, noun: str, levels: int) -> str:
        """A record is named while there are `levels` left. Then it is brief, and then only a `dict`."""
        if isinstance(shape, str):
            return shape if len(shape) <= _MOST_CHOICES_CHARS else "str"
        if isinstance(shape, list):
            return f"[{self._type(shape[0], noun, levels)}]"
        fields = frozenset(shape.keys() - {OPEN})
        if fields in self._names or levels < 0:
            return self._names.get(fields, "dict")
        ranked = self._ranked(shape)
        if len(fields) <= _INLINE_FIELDS + 1:
            return self._record(shape, ranked, levels - 1)
        if not levels:
            return self._record(shape, ranked[:_INLINE_FIELDS], levels - 1)
        rows = [name for name in ranked if isinstance(one := shape[name], list) and isinstance(one[0], dict)]
        if rows and levels == 2 and len(fields) <= _ENVELOPE_FIELDS and fields.isdisjoint(self._required):
            return self._record(shape, rows, levels - 1)
        name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z]+", noun))[:30] or "Record"
        name = re.sub(r"(?<![su])s$", "", re.sub(r"ies$", "y", name))
        name = self._names[fields] = name + (str(len(self._names)) if name in self._names.values() else "")
        self._main.append(f"{name} = {self._record(shape, ranked[:_MAIN_FIELDS], 0)}")
        if asked := self._asked_for(ranked[_MAIN_FIELDS:], name):
            self._for_task.append(f"{name} also has {self._record(shape, asked, 0)}")
        return name

    def _record(self, record: Record, chosen: list[str], levels: int) -> str:
        fields = [
            f"{_key(key)}: {self._type(one, key, levels)}" for key, one in record.items() if key in chosen
        ]
        return (
            "{" + ", ".join([*fields, "..."] if len(chosen) < len(record.keys() - {OPEN}) else fields) + "}"
        )

    def _ranked(self, record: Record) -> list[str]:
        """First what another call needs. Among the rest, the main fields have short names and come early."""
        names = [name for name in record if name != OPEN and len(name) <= _MOST_NAME_CHARS]
        worth = {
            name: 2 * (name in self._required)
            + (name in self._arguments) / 4
            + 2 / max(len(_stems(name)), 1)
            - at / 40
            for at, name in enumerate(names)
        }
        return sorted(names, key=lambda name: -worth[name])

    def _asked_for(self, names: list[str], record: str) -> list[str]:
        """Those that share at least half of their words with the task, other than the record's own name."""
        asked = self._asked - _stems(record)
        shares = {name: len(_stems(name) & asked) / max(len(_stems(name)), 1) for name in names}
        return sorted((name for name in names if shares[name] >= 0.5), key=lambda n: -shares[n])[
            :_ASKED_FIELDS
        ]


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in words_in(text))


def _key(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
