"""Draws statements over a table's real rows, of the kinds that people's tasks come to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from treecall.runtime.grounding.facets import Facet, Scalar
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.simple import Setting, Simple, Term, Test, Verb
from treecall.runtime.guide.writing import as_written

T = TypeVar("T")

_MOST_CHARS = 60
_TRIES_FOR_EACH = 8
_WORDS_OF_A_TEXT = 4


@dataclass(frozen=True, slots=True)
class Drawn:
    kind: str
    sql: str
    tools: tuple[str, ...]
    """The statement's values may have come from the replies of these operations."""


class _Unfit(Exception):
    """The table has no column of the sort that this kind of statement needs."""


def draw(view: View, scene: Scene, count: int, random: Random) -> list[Drawn]:
    """Gives at most `count` different statements. Some row meets the conditions of each."""
    found: dict[str, Drawn] = {}
    kinds: list[str] = []
    for _ in range(count * _TRIES_FOR_EACH if view.sample.size else 0):
        kinds = kinds or random.sample(list(_KINDS), len(_KINDS))
        try:
            simple = _KINDS[kind := kinds.pop()](_Row(view, scene, random))
        except _Unfit:
            continue
        found.setdefault(sql := as_written(simple), Drawn(kind, sql, _readers_behind(simple, view)))
        if len(found) == count:
            break
    return list(found.values())


def _readers_behind(simple: Simple, view: View) -> tuple[str, ...]:
    """Names the operations that read a statement's table, the records that it names, and their parents."""
    used = [*(one.facet for one in simple.tests), *(view.facets[one.name] for one in simple.settings)]
    resources = [view.resource, *(one.target for one in used if one.target)]
    return tuple(sorted({above.reader.name for one in resources for above in one.lineage if above.reader}))


class _Row:
    """Makes statements that are about one row, or about others like it."""

    def __init__(self, view: View, scene: Scene, random: Random) -> None:
        self._view = view
        self._scene = scene
        self._random = random
        self._at = random.randrange(view.sample.size)
        facets = filter(_is_asked_about, view.facets.values())
        self._own = [
            one for one in facets if not (one.is_parent or one.identifies) and self._value(one) is not None
        ]
        self._varied = [one for one in self._own if len(one.values) > 1 or not all(one.cells)]

    def look_up(self) -> Simple:
        return self._statement("select", self._itself(), terms=[Term(self._any(self._own))])

    def count(self) -> Simple:
        return self._statement("select", self._its_like(), terms=[Term(None, "COUNT")])

    def count_by_two(self) -> Simple:
        first = self._its_like()
        return self._statement("select", first, self._its_like(but=first.facet), terms=[Term(None, "COUNT")])

    def names(self) -> Simple:
        return self._statement("select", self._its_like(), terms=[Term(self._name())])

    def lacking(self) -> Simple:
        facet = self._any([one for one in self._own if not all(one.cells)])
        return self._statement("select", Test(facet, "IS NULL"), terms=[Term(self._name())])

    def extreme(self) -> Simple:
        order = Term(self._any([one for one in self._varied if one.is_moment or _is_amount(one)]))
        is_descending = self._random.random() < 0.7
        return self._statement(
            "select", terms=[Term(self._name())], order=order, is_descending=is_descending, limit=1
        )

    def commonest(self) -> Simple:
        group = self._any([one for one in self._varied if _is_a_kind(one) and not one.is_flag])
        count = Term(None, "COUNT")
        return self._statement(
            "select", terms=[Term(group), count], group=group, order=count, is_descending=True, limit=1
        )

    def total(self) -> Simple:
        term = Term(self._any(list(filter(_is_amount, self._varied))), self._any(["SUM", "AVG"]))
        return self._statement("select", self._its_like(), terms=[term])

    def search(self) -> Simple:
        texts = [one for one in self._varied if len(str(self._value(one)).split()) >= _WORDS_OF_A_TEXT]
        word = max(str(self._value(facet := self._any(texts))).split(), key=len).strip(".,:;!?")
        return self._statement("select", Test(facet, "LIKE", (f"%{word}%",)), terms=[Term(self._name())])

    def update(self) -> Simple:
        return self._statement("update", self._itself(), settings=[self._change()])

    def update_many(self) -> Simple:
        test = self._its_like()
        return self._statement("update", test, settings=[self._change(but=test.facet)])

    def delete(self) -> Simple:
        return self._statement("delete", self._itself())

    def _statement(self, verb: Verb, *tests: Test, **parts: object) -> Simple:
        resource, tables = self._view.resource, self._scene.looks.tables
        tool = {"update": resource.update, "delete": resource.delete}.get(verb, resource.reader)
        if tool is None or not tables.allows(tool):
            raise _Unfit
        parents = [one for one in self._view.facets.values() if one.is_parent and one.target]
        above = [Test(one, "=", (value,)) for one in parents[-2:] if (value := self._value(one)) is not None]
        conditions = [[one] for one in (*above, *tests)]
        return Simple(verb, tables.name_of(resource), conditions, **parts)  # type: ignore[arg-type]

    def _name(self) -> Facet:
        return self._any([one for one in [self._view.sample.name] if one])

    def _itself(self) -> Test:
        name = self._name()
        if (value := self._value(name)) is None or name.is_opaque or name.values[value] != 1:
            raise _Unfit
        return Test(name, "=", (value,))

    def _its_like(self, but: Facet | None = None) -> Test:
        facet = self._any([one for one in self._varied if _is_a_kind(one) and one is not but])
        return Test(facet, "=", (self._any([one for one in [self._value(facet)] if one is not None]),))

    def _change(self, but: Facet | None = None) -> Setting:
        table, update = self._scene.looks.tables.of(self._view.resource), self._view.resource.update
        kinds = (one for one in self._own if _is_a_kind(one) and one is not but and not one.path)
        facet = self._any([one for one in kinds if update and table.input_for(one.name, update)])
        own = facet.cells[self._at]
        if facet.is_flag:
            return Setting(facet.name, not own[0])
        if facet.is_list and self._random.random() < 0.5:
            return Setting(facet.name, self._value(facet), "remove")
        others = (self._shown(facet, one) for one in (*facet.values, *facet.choices) if one not in own)
        return Setting(
            facet.name,
            self._any([one for one in others if one is not None]),
            "add" if facet.is_list else "set",
        )

    def _value(self, facet: Facet) -> Scalar | None:
        return next((self._shown(facet, one) for one in facet.cells[self._at] if one != ""), None)

    def _shown(self, facet: Facet, value: Scalar) -> Scalar | None:
        """Gives a value as people would say it, or None if they would not.

        People know another record by its name, and nobody types a long text.
        """
        for other in self._scene.samples_of(facet.target) if facet.target and facet.holds_keys else ():
            if other.key and other.name and (value,) in other.key.cells:
                return next(iter(other.name.cells[other.key.cells.index((value,))]), None)
        is_unknown = facet.holds_keys and isinstance(value, str)
        return None if is_unknown or (facet.is_name and len(str(value)) > _MOST_CHARS) else value

    def _any(self, some: Sequence[T]) -> T:
        if not some:
            raise _Unfit
        return self._random.choice(some)


def _is_asked_about(facet: Facet) -> bool:
    """Says whether people ask about a facet. They seldom want links, digests or another record's details."""
    is_anothers = facet.via is not None or (facet.is_part and facet.column.kind == "name")
    return not (is_anothers or facet.is_link or (facet.is_opaque and not facet.holds_keys))


def _is_a_kind(facet: Facet) -> bool:
    """Says whether people sort records by a facet, as they do by a state, an owner or a tag."""
    is_short = all(len(str(one)) <= _MOST_CHARS for one in facet.values)
    return is_short and bool(
        facet.is_flag or facet.target or facet.is_list or (facet.choices and not facet.is_number)
    )


def _is_amount(facet: Facet) -> bool:
    return facet.is_number and facet.target is None and not facet.name.lower().endswith("id")


_KINDS: dict[str, Callable[[_Row], Simple]] = {
    "look-up": _Row.look_up,
    "count": _Row.count,
    "count by two": _Row.count_by_two,
    "list": _Row.names,
    "empty": _Row.lacking,
    "extreme": _Row.extreme,
    "commonest": _Row.commonest,
    "total": _Row.total,
    "search": _Row.search,
    "update": _Row.update,
    "update many": _Row.update_many,
    "delete": _Row.delete,
}
