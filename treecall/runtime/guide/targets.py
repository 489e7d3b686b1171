"""Judges whether the rows of a write are the records that the task names, before any is sent."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property

from treecall.errors import InvalidCall
from treecall.runtime.grounding.facets import Facet
from treecall.runtime.grounding.phrases import plain, roots_in
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.signals import MOST_TO_CHOOSE_FROM, DeadEnd, Missing, Several
from treecall.runtime.guide.simple import Simple, Test, read
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.writing import in_words
from treecall.runtime.tables.statements import Writes

Rehearse = Callable[[str], Awaitable[Writes]]
"""Works out a statement's writes, and sends none. Raises `InvalidCall`."""

_MOSTLY_UNIQUE = 0.75
_ALL = re.compile(r"\b(?:all|every|each|both)((?: [\w'-]+){1,4})", re.IGNORECASE)
_THEM = frozenset(("them", "those", "these", "ones"))
_REFERRING_BACK = _THEM | {"it", "they", "one", "both"}


class Targets:
    """Judges the rows that one write would reach.

    Its methods give doubts, and raise `DeadEnd` and `Several`.
    """

    def __init__(self, simple: Simple, view: View, scene: Scene, sources: Sources) -> None:
        self._simple = simple
        self._view = view
        self._said = scene.said
        self._sources = sources
        self._is_follow_up = False

    def drop_echoes(self) -> None:
        """Drops a condition on the value to be set, which a small model adds though no row has it."""
        simple = self._simple
        given = {one.value for one in simple.settings if one.edit == "set" and isinstance(one.value, str)}
        repeated = (one for one in simple.equalities if one.values[0] in (*given, *self._sources.phrases))
        names = {one.name for one in simple.settings}
        echoes = [
            [one]
            for one in repeated
            if (one.facet.via or one.facet).name in names or one.values[0] not in one.facet.values
        ]
        simple.conditions = [some for some in simple.conditions if some not in echoes]
        if echoes and not simple.pinned:
            raise DeadEnd("The statement chooses its rows by the value that it is to set.")

    def follow_up(self) -> list[str]:
        """Gives a follow-up such as `Now close them` the rows of the statement before, or else a doubt."""
        simple, before = self._simple, self._sources.before
        says_them = not simple.pinned and any(one.plain in _THEM for one in self._said.words)
        stands_alone = simple.tests and not (says_them or any(map(self._is_inherited, simple.tests)))
        if not before or simple.verb == "insert" or stands_alone:
            return []
        with suppress(InvalidCall):
            earlier = read(before, simple.table, self._view.facets)
            is_same_table = re.search(rf"\b(?:FROM|UPDATE|ON) {re.escape(simple.table)}\b", before)
            if is_same_table and (earlier.tests or earlier.limit) and not earlier.group:
                refers_back = simple.tests or any(one.plain in _REFERRING_BACK for one in self._said.words)
                if self._inherit(earlier) and refers_back:
                    self._is_follow_up = True
                    return []
        return ["It is not clear which records of the earlier answer are meant."]

    def _inherit(self, earlier: Simple) -> bool:
        """Narrows the statement to the earlier one's rows. Says whether one statement can express that."""
        simple = self._simple
        ranking = earlier.order, earlier.is_descending, earlier.limit
        is_narrower = any(some not in earlier.conditions for some in simple.conditions)
        is_ranked_anew = bool(simple.limit) and (simple.order, simple.is_descending, simple.limit) != ranking
        simple.conditions += [some for some in earlier.conditions if some not in simple.conditions]
        if earlier.limit and not is_ranked_anew:
            simple.order, simple.is_descending, simple.limit = ranking
        return not (earlier.limit and (is_narrower or is_ranked_anew))

    def judge(self, writes: Writes) -> list[str]:
        simple, doubts = self._simple, []
        if simple.verb == "insert":
            return []
        if not writes.matched:
            raise Missing(f"I could not find any {in_words(simple)}, so nothing was changed.")
        personal = [one.facet for one in simple.equalities if self._means_one(one)]
        for named in [*simple.pinned, *personal][:1] if 1 < writes.matched <= MOST_TO_CHOOSE_FROM else ():
            if len(named.values) >= _MOSTLY_UNIQUE * named.values.total():
                records = dict.fromkeys(" ".join(map(str, row.record.values())) for row in writes.rows)
                raise Several(
                    f"{writes.matched} {in_words(simple)} fit. Which do you mean: {'; '.join(records)}?"
                )
        if simple.verb == "delete" and simple.pinned and any(one.facet.is_list for one in simple.tests):
            doubts.append("The task may mean to take something off the record's list, and not to delete it.")
        doubts += (
            f"The task may mean to spare {one.values[0]}."
            for one in filter(self._is_excepted, simple.equalities)
        )
        is_one = writes.matched == 1 and (simple.tests or self._view.resource.is_single)
        is_chosen = self._is_follow_up or any(map(self._chooses_many, simple.tests))
        if not (is_one or is_chosen) or any(self._reaches_too_far(one, writes) for one in simple.tests):
            doubts.append(
                f"The task does not clearly name the records, of which there are {writes.matched:,}."
            )
        return doubts

    def _is_excepted(self, test: Test) -> bool:
        """Says whether a value that chooses the rows follows a word such as `except` or `not`."""
        span = self._said.find(test.values[0]) if isinstance(test.values[0], str) else None
        is_for_many = self._is_for_all or not self._simple.pinned
        return span is not None and is_for_many and self._said.has_exception(span)

    def _is_inherited(self, test: Test) -> bool:
        """Says whether a test is in the statement before, and not in the task."""
        texts = [test.facet.name, *map(str, test.values)]
        is_new = bool(test.values) and all(map(self._said.has, texts[1:]))
        return not is_new and all(map(self._sources.was_before, texts))

    def _reaches_too_far(self, test: Test, writes: Writes) -> bool:
        """Says whether a test takes in records that the task does not speak of, as `!=` or `LIKE` may."""
        if self._is_follow_up and self._is_inherited(test):
            return False
        if test.is_negated and test.operator in ("=", "LIKE") and not test.facet.is_flag:
            return not self._said.has_exception()
        if test.operator in ("=", "IS NULL") or writes.matched == 1:
            return False
        text = str(test.values[0]).strip("%")
        named = (one for one in self._view.links if one.is_record and one.mention.is_marked)
        is_a_record = test.facet.identifies and any(str(one.value) == text for one in named)
        return is_a_record or (test.operator == "LIKE" and plain(text) not in plain(self._said.text))

    def _chooses_many(self, test: Test) -> bool:
        """Says whether a condition is one with which people choose several records at once."""
        value = str(test.values[0]) if test.values else ""
        if test.operator == "LIKE" and value.startswith("%") and value.endswith("%"):
            return self._said.find(value) in self._said.literals
        return not (test.facet.is_parent or test.facet in self._simple.pinned or self._means_one(test))

    def _means_one(self, test: Test) -> bool:
        """Says whether a test means one record, as a surname does unless the task asks for all."""
        return test in self._simple.equalities and _is_a_records_own(test.facet) and not self._is_for_all

    @cached_property
    def _is_for_all(self) -> bool:
        """Says whether the task has a phrase such as `all old vans`."""
        text, nouns = self._said.text, roots_in(self._view.resource.noun)
        return any(nouns & roots_in(found[1]) for found in _ALL.finditer(text))


def _is_a_records_own(facet: Facet) -> bool:
    """Says whether a facet has plain texts that few records share."""
    is_plain = facet.is_text and not (
        facet.target or facet.via or facet.is_list or facet.is_moment or facet.choices
    )
    return is_plain and len(facet.values) >= _MOSTLY_UNIQUE * facet.values.total() > 0
