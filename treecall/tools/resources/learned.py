"""Remembers what replies have shown of a resource's structure. It never holds a record or a record's name."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path as File
from typing import Any

from treecall.tools.resources.conventions import Path
from treecall.tools.resources.records import Fields, Record
from treecall.tools.resources.resource import Resource
from treecall.tools.schema.shapes import ANY, Shape, shape_of_example, widened
from treecall.tools.sources.loading import cache

MOST_FIELDS = 500
_SAMPLES = 8
_MOST_REMEMBERED = 20_000


@dataclass(frozen=True, slots=True)
class Facts:
    record: Fields = field(default_factory=dict)
    """These are the fields of listed records."""
    details: Fields = field(default_factory=dict)
    """These are the fields of records that were fetched alone."""
    words: frozenset[str] = frozenset()
    """The texts in these fields are words, and so are no ids."""
    key: tuple[Path, ...] = ()
    """These fields fetched a record that then proved to be the same one."""
    exact_filters: frozenset[str] = frozenset()
    """These arguments of the list have let through rows that meet their condition."""
    needed_filter: str = ""
    """The list refuses to go without this column, although its document says otherwise."""

    def after(self, records: Sequence[Record], *, are_details: bool) -> "Facts":
        """Gives these facts with the fields of more records."""
        known, words = dict(self.details if are_details else self.record), set(self.words)
        spread = records[1 :: max(len(records) // _SAMPLES, 1)]
        for name in islice(dict.fromkeys(chain.from_iterable(records)), MOST_FIELDS):
            samples = [*islice(_values(records, name), 1), *_values(spread, name)]
            is_new = known.get(name, ANY) == ANY
            if name in known or len(known) < MOST_FIELDS:
                known[name] = _shape(samples, known.get(name, ANY))
            texts = [text for one in samples for text in (one if isinstance(one, list) else [one])]
            if texts and all(isinstance(text, str) for text in texts):
                is_id = any(" " not in text and any(map(str.isdigit, text)) for text in texts)
                words = words - {name} if is_id else words | ({name} if is_new else set())
        if are_details:
            return replace(self, details=known, words=frozenset(words))
        return replace(self, record=known, words=frozenset(words))


class LearnedFacts:
    """Keeps facts on disk, except those from one person's own account, whose fields may be private."""

    def __init__(self, folder: File | None = None) -> None:
        self._folder = folder
        self._facts: OrderedDict[tuple[str, str], Facts] = OrderedDict()

    def of(self, resource: Resource, person: str = "") -> Facts:
        key = person, resource.identity
        if key not in self._facts:
            stored = cache.load(self._file(key[1]), b"1", _is_fact) if self._folder and not person else None
            self._remember(key, stored if isinstance(stored, Facts) else Facts())
        return self._facts[key]

    def keep(self, resource: Resource, facts: Facts, person: str = "") -> None:
        key = person, resource.identity
        self._remember(key, facts)
        if self._folder and not person:
            cache.save(self._file(key[1]), b"1", facts)

    def _remember(self, key: tuple[str, str], facts: Facts) -> None:
        self._facts[key] = facts
        if len(self._facts) > _MOST_REMEMBERED:
            self._facts.popitem(last=False)

    def _file(self, identity: str) -> File:
        assert self._folder is not None
        return self._folder / identity


def _values(records: Iterable[Record], name: str) -> Iterable[Any]:
    return (value for record in records if (value := record.get(name)) is not None and value != [])


def _shape(samples: Sequence[Any], known: Shape) -> Shape:
    for sample in samples:
        seen = shape_of_example(sample, depth=2)
        known = "float" if known == "int" and seen == "float" else widened(known, seen)
    return known


def _is_fact(module: str, _: str, found: object) -> bool:
    return found is Facts
