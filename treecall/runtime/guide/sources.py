"""Says where a value of a statement came from, and which of a task's names a statement uses."""

import re
from functools import cached_property

from treecall.runtime.grounding.facets import Facet, Scalar
from treecall.runtime.grounding.phrases import Said, Span, key_of, roots_in
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.simple import Simple
from treecall.runtime.guide.writing import DAY
from treecall.tools.resources.words import split_words

_LIKE_A_VALUE, _LIKE_A_COLUMN = 0.3, 0.33
_ONESELF = ("me", "my", "mine", "i", "myself", "our", "us")
"""These words by which a person means themselves are never a row's value."""
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)([kK]\b)?")


class Sources:
    """Holds what a statement may draw on: the task, and the statement that it follows up."""

    def __init__(self, scene: Scene, before: str = "") -> None:
        self._scene = scene
        self.before = before
        self._before = Said(before)
        self._meant: dict[Scalar, str] = {}
        """For each record that the task describes, this has the words that describe it."""

    @cached_property
    def words(self) -> frozenset[str]:
        return self._scene.wording.roots

    @property
    def phrases(self) -> list[str]:
        return list(self._meant.values())

    def was_before(self, text: str) -> bool:
        return self._before.has(text)

    def allow(self, value: Scalar, phrase: str) -> None:
        if self.gives(phrase):
            self._meant[value] = phrase

    def gives(self, value: Scalar) -> bool:
        """Says whether the user gave a value, in its own words or by a name that it was found from."""
        said = self._scene.said
        if isinstance(value, bool):
            return False
        if value in self._meant or any(one.value == value for one in self._scene.mentions):
            return True
        if not isinstance(value, str):
            return value in _numbers_in(f"{said.text} {self._before.text}")
        if said.has(value) or self._before.has(value):
            return value.lower() not in _ONESELF
        if DAY.match(value):
            return self._gives_day(value)
        own = roots_in(value)
        return "%" in value and bool(own) and 2 * len(own & roots_in(said.text)) >= len(own)

    def means(self, value: Scalar, facet: Facet, view: View) -> bool:
        """Says whether the task may mean one of a column's few values by other words."""
        if not isinstance(value, str):
            return self.speaks_of(facet, view)
        is_said = bool(roots_in(value) & self.words)
        return is_said or self._scene.wording.likeness([split_words(value).lower()])[0] >= _LIKE_A_VALUE

    def speaks_of(self, facet: Facet, view: View) -> bool:
        return view.fit[facet.name] >= _LIKE_A_COLUMN or self._before.has(facet.name)

    def is_used(self, span: Span, simple: Simple) -> bool:
        said = self._scene.said
        values = [one for test in simple.tests for one in test.values]
        for setting in simple.settings:
            values += (
                setting.value
                if isinstance(setting.value, list)
                else ["" if setting.value is None else setting.value]
            )
        values += filter(None, [simple.limit])
        if any(one.span == span and one.value in values for one in self._scene.mentions):
            return True
        used = {word for one in values for word in key_of(f"{one} {self._meant.get(one, '')}")}
        roots = roots_in(said.at(span))
        return used.issuperset(said.key[slice(*span)]) or (bool(roots) and roots <= roots_in(" ".join(used)))

    def _gives_day(self, value: str) -> bool:
        """Says whether the task gives a date. The model reads a date's words, and works out `yesterday`."""
        numbers, year, day = _numbers_in(self._scene.said.text), int(value[:4]), int(value[8:10])
        years = {one for one in numbers if 1900 <= one <= 2200}
        if not years:
            return day in numbers or self._scene.wording.is_about_time
        has_day = day in numbers or not any(1 <= one <= 31 for one in numbers)
        return has_day and not years.isdisjoint((year - 1, year))


def _numbers_in(text: str) -> set[float]:
    """Gives every reading of a text's numbers.

    A comma may part thousands or decimals, and `80k` is 80,000.
    """
    found = set()
    for numeral, thousands in _NUMBER.findall(text):
        readings = {
            numeral.replace(",", ""),
            numeral.replace(".", "").replace(",", "."),
            *re.split("[.,]", numeral),
        }
        found |= {float(one) * (1000 if thousands else 1) for one in readings if one.count(".") < 2}
    return found | {-one for one in found}
