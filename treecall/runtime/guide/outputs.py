"""Mends what a query selects, so that a reader sees what record a value belongs to, and how it was ranked."""

from dataclasses import replace

from treecall.runtime.grounding.facets import Facet
from treecall.runtime.grounding.phrases import roots_in
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.cards import by_worth, shown_facets
from treecall.runtime.guide.signals import DeadEnd
from treecall.runtime.guide.simple import Simple, Term

_TELLING_COLUMNS = 3
_FAR_BETTER = 0.65


class Outputs:
    def __init__(self, simple: Simple, view: View) -> None:
        self._simple = simple
        self._view = view
        self.asked: list[Term] = []
        """These columns answer the task, as against those that are added for the reader."""

    def mend(self) -> list[str]:
        """Mends what the query selects, and gives the doubts about it. Raises `DeadEnd`."""
        simple = self._simple
        if Term(None) in simple.terms:
            simple.terms = [Term(one) for one in shown_facets(self._view)]
        self._name_the_keys()
        doubts = self._find_asked() + self._doubt_asked()
        plain = [one for one in simple.terms if not one.function]
        if (
            plain
            and not simple.group
            and any(one.function in ("COUNT", "SUM", "AVG") for one in simple.terms)
        ):
            simple.group = plain[0].facet
        if (group := simple.group) and not group.identifies:
            others = (one.facet for one in plain if one.facet and one.facet.column is not group.column)
            doubts += [
                f"A group may have more than one {one.name}." for one in others if one.via is not group
            ][:1]
        order = simple.order
        if simple.is_summary and order and not order.function and order.facet is not simple.group:
            raise DeadEnd("The statement counts the rows, and also picks one of them.")
        ranked = [order] if order and simple.limit and not simple.is_distinct else []
        simple.terms = list(dict.fromkeys([*map(Term, self._headings()), *simple.terms, *ranked]))
        return doubts

    def _name_the_keys(self) -> None:
        """Selects a stand-in name for each column that would show the keys of a table without names."""
        simple = self._simple
        named = {one.via: one for one in self._view.facets.values() if one.via and one.stands_in}
        simple.terms = [
            replace(one, facet=named[one.facet]) if one.facet in named else one for one in simple.terms
        ]
        simple.group = named.get(simple.group, simple.group) if simple.group else None

    def _find_asked(self) -> list[str]:
        """Finds the columns that answer the task, and gives any doubt.

        A model that selects only what the task has said means the records themselves.
        """
        simple, name = self._simple, self._view.sample.name
        fixed = {one.facet for one in simple.equalities if not (one.facet.is_list or one.facet.is_moment)}
        self.asked = [term for term in simple.terms if term.function or term.facet not in fixed]
        if self.asked:
            return []
        others = [Term(one) for one in by_worth(self._view) if one not in fixed and not one.is_parent]
        if not others:
            raise DeadEnd("The statement selects only what the task has said.")
        has_names = name is not None and name.is_name and name not in fixed
        self.asked = simple.terms = others[: 1 if has_names else _TELLING_COLUMNS]
        return ["The model selected only what the task has said."] if simple.pinned else []

    def _doubt_asked(self) -> list[str]:
        """Gives a doubt if the task names one column exactly, and the model has selected an unlike one."""
        simple, fit = self._simple, self._view.fit
        asked = [one.facet for one in self.asked if one.facet and not one.facet.is_name]
        if len(asked) < len(self.asked):
            return []
        used = {simple.group, *(one.facet for one in (*simple.terms, *simple.tests, simple.order) if one)}
        spent = roots_in(" ".join(one.name for one in used if one))
        least = max(fit[one.name] for one in asked) + _FAR_BETTER
        unused = (
            one for one in shown_facets(self._view) if one not in used and not roots_in(one.name) & spent
        )
        return [f"The task may ask for {one.name}." for one in unused if fit[one.name] > least][:1]

    def _headings(self) -> list[Facet]:
        simple, sample = self._simple, self._view.sample
        if simple.group:
            return [simple.group]
        is_named = any(one.facet and one.facet.is_name for one in simple.terms)
        is_clear = simple.is_summary or simple.is_distinct or simple.pinned or sample.resource.is_single
        return [] if is_named or is_clear or sample.name is None else [sample.name]
