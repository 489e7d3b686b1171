"""Judges whether a query's result bears an answer out. An empty one does so only with evidence."""

from collections.abc import Sequence

from treecall.runtime.grounding.facets import Facet, Sample
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide import answers
from treecall.runtime.guide.signals import DeadEnd, Impossible, Missing
from treecall.runtime.guide.simple import Simple, Term, Test
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.writing import in_words
from treecall.runtime.log.events import ResultTable
from treecall.tools.resources.words import split_words

_PLAINLY_MEANT = 0.6


class ResultJudge:
    """Weighs the evidence for one statement's answer. Its methods raise `DeadEnd`."""

    def __init__(self, simple: Simple, view: View, scene: Scene, sources: Sources) -> None:
        self._simple = simple
        self._view = view
        self._scene = scene
        self._sources = sources

    def answer(self, table: ResultTable, asked: Sequence[Term], *, is_doubted: bool) -> str:
        simple = self._simple
        if answers.is_empty(table, simple):
            self.check_there()
            self._check_real(is_doubted=is_doubted)
            return answers.of_none(simple)
        places = [at for at, term in enumerate(simple.terms) if term in asked]
        values = [row[at] for row in table.rows for at in places]
        names = " or ".join(table.columns[at] for at in places)
        if all(map(answers.is_hidden, values)):
            raise Impossible(f"I cannot read the {names} of {in_words(simple)}: the API does not show it.")
        if not all(map(answers.is_blank, values)):
            return answers.of_rows(table, simple)
        if all(one.facet and self._is_plainly_meant(one.facet) for one in asked):
            return f"{answers.NONE} is no {names} for {in_words(simple)}."
        raise DeadEnd(f"No row of {simple.table} has a value in {names}.", table.columns[places[0]])

    def check_there(self) -> None:
        """Raises `Missing` for a name that no record has."""
        simple, facets = self._simple, self._view.facets
        named = [one for one in simple.equalities if one.facet.identifies or one.facet.is_parent]
        for setting in simple.settings:
            if (facet := facets.get(setting.name)) and facet.target and isinstance(setting.value, str):
                named.append(Test(facet, "=", (setting.value,)))
        for test in (one for one in named if not self._is_met(one)):
            if (samples := self._samples(test.facet)) and all(one.has_failed for one in samples):
                raise DeadEnd(f"I could not read {split_words(samples[0].resource.name)}.")
            text = f'I could not find "{test.values[0]}"'
            others = (one for one in simple.tests if one is not test and not one.facet.is_parent)
            if not (any(one.is_whole for one in self._samples(test.facet)) or not any(others)):
                raise Missing(f"I could not find any {in_words(simple)}.")  # Another condition may be why.
            noun = split_words((test.facet.target or self._view.resource).noun)
            raise Missing(f"{text}: there is no such {noun}.")

    def _check_real(self, *, is_doubted: bool) -> None:
        """Raises `Missing` unless each condition could have been met, since only then is `None` an answer."""
        nothing = f"I could not find any {in_words(self._simple)}."
        for test in self._simple.tests:
            if not (self._is_met(test) or self._is_a_kind(test)):
                raise Missing(nothing, test.facet.name)
        # A table that nobody has seen a row of is more often the wrong one than an empty one.
        if is_doubted or not (self._view.sample.size or self._scene.views[0].resource is self._view.resource):
            raise Missing(nothing)

    def _is_a_kind(self, test: Test) -> bool:
        """Says whether the task asks for a kind of record, such as a type, that happens to have none."""
        facet = test.facet
        if facet.holds_keys and not any(one.size for one in self._samples(facet)):
            return False  # Its names could not be read.
        has_kinds = facet.target or facet.is_list or 0 < 2 * len(facet.values) <= facet.values.total()
        is_elsewhere = any(one.value in test.values and one.is_marked for one in self._scene.mentions)
        is_given = test.operator == "=" and all(map(self._sources.gives, test.values))
        return bool(has_kinds) and is_given and not is_elsewhere

    def _is_met(self, test: Test) -> bool:
        """Says whether some row, or some record that a row could refer to, is known to pass a test."""
        facet = test.facet
        if test.operator not in ("=", "LIKE") or facet.is_flag or facet.is_moment or test.is_negated:
            return True
        known: set[object] = {*facet.choices, *facet.values, *facet.other_names}
        for other in (one for sample in self._samples(facet) for one in sample.facets.values()):
            if other.identifies if facet.target else other.name == facet.name:
                known.update(other.values, other.other_names)
        if test.operator == "LIKE":
            return any(str(test.values[0]).strip("%").lower() in str(one).lower() for one in known)
        return not known.isdisjoint(test.values)

    def _samples(self, facet: Facet) -> list[Sample]:
        return self._scene.samples_of(facet.target or self._view.resource)

    def _is_plainly_meant(self, facet: Facet) -> bool:
        return bool(facet.values) and not facet.path and self._view.fit[facet.name] >= _PLAINLY_MEANT
