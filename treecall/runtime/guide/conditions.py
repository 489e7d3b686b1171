"""Checks a statement's conditions against the task and the real values, and mends clerical mistakes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from treecall.parsing import as_boolean
from treecall.runtime.grounding.describing import described, singles_out
from treecall.runtime.grounding.facets import Facet, Scalar
from treecall.runtime.grounding.phrases import is_filler, is_same_name, key_of, plain, root_of, roots_in
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import Link, View
from treecall.runtime.guide.signals import MOST_TO_CHOOSE_FROM, DeadEnd, Several
from treecall.runtime.guide.simple import Simple, Test
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.writing import literal
from treecall.tools.resources.words import split_words

_MOST_WORDS_OF_A_SEARCH = 4
_NUMERAL = re.compile(r"-?\d{1,18}(\.\d+)?")


class Conditions:
    """Checks and mends one statement's conditions. Its methods raise `DeadEnd` and `Several`."""

    def __init__(self, scene: Scene, view: View, sources: Sources, *, is_taught: bool) -> None:
        self._is_taught = is_taught
        self._scene = scene
        self._view = view
        self._sources = sources
        self.is_loosened = False
        """A value that the task does not give has been left out, and nothing else names the record."""
        self.slips: list[str] = []
        """Each slip says which name a misspelt one was taken for."""
        self.guesses: list[str] = []
        """Each guess says how the rows may differ from those that the task means. Any makes a write wait."""

    async def mend(self, simple: Simple) -> None:
        mended = []
        for some in simple.conditions:
            tests = [await self._tests_for(test, is_alone=not some[1:]) for test in some]
            mended += [[one] for one in tests[0]] if not some[1:] else [[one[0] for one in tests]]
        simple.conditions = [list(one) for one in dict.fromkeys(map(tuple, mended))]
        self._add_names(simple)
        self._drop_inventions(simple)

    async def _tests_for(self, test: Test, *, is_alone: bool) -> list[Test]:
        """Gives the tests that a row has to pass in place of this one."""
        if test.operator == "LIKE":
            pattern = str(test.values[0])
            core, is_inside = pattern.strip("%"), pattern.startswith("%") and pattern.endswith("%")
            is_name = any(one.is_record and one.facet is test.facet for one in self._links_of(core))
            if "%" in pattern and not (is_inside and is_name and self._is_marked(core)):
                return (
                    await self._search(test, core, is_alone=is_alone)
                    if is_inside
                    else [self._where_met(test)]
                )
            test = replace(test, operator="=", values=(core,))
        if test.operator == "=" and not test.values[1:]:
            return [await self._equality(test)]
        values = (self._known(test.facet, one) or _typed(test.facet, one) for one in test.values)
        return [replace(test, values=tuple(values))]

    async def _equality(self, test: Test) -> Test:
        facet, (value,) = test.facet, test.values
        links = self._links_of(value)
        if own := next((one for one in links if one.facet is facet), None):
            return self._linked(test, own)
        if (known := self._known(facet, value)) is not None:
            return replace(test, values=(known,))
        # The model has the right value, and has put it into a column that cannot hold it.
        other = next((one for one in links if one.mention.is_marked or one.value in one.facet.choices), None)
        if other and (isinstance(value, str) or not facet.is_number or facet.name == "id"):
            if facet.identifies and not other.facet.identifies:
                self.guesses.append(
                    f"The task may be about {value} itself, and not about the rows that have it."
                )
            return self._linked(test, other)
        typed = _typed(facet, value)
        if isinstance(typed, str) and (facet.is_name or facet.target):
            return await self._record(replace(test, values=(typed,)), typed) or test
        return replace(test, values=(typed,))

    def _where_met(self, test: Test) -> Test:
        """Moves `starts with` from a column in which no row meets it to the names, if some of those do."""
        name, pattern = self._view.sample.name, str(test.values[0]).lower().replace("%", "*")

        def is_met(facet: Facet) -> bool:
            return any(fnmatchcase(str(one).lower(), pattern) for one in facet.values)

        if name is None or is_met(test.facet) or not is_met(name):
            return test
        self.guesses.append(f"The task may mean {test.facet.name}, and not {name.name}.")
        return replace(test, facet=name)

    def _linked(self, test: Test, link: Link) -> Test:
        mention, written = link.mention, self._scene.said.at(link.mention.span)
        same = (
            one
            for one in self._scene.mentions
            if (one.span, one.resource) == (mention.span, mention.resource)
        )
        rivals = {
            one.value for one in same if one.facet and mention.facet and one.facet.name == mention.facet.name
        }
        if mention.how in ("slip", "part") and len(rivals) > 1:
            raise Several(_which(split_words(mention.resource.noun), sorted(map(str, rivals))))
        if mention.how == "slip":
            self.slips.append(f'I took "{written}" to mean {link.value}.')
        is_other_word = (
            link.facet.is_name and mention.how == "exact" and not is_same_name(written, str(link.value))
        )
        if (
            mention.how == "slip"
            or (mention.how == "part" and not mention.is_marked)
            or (is_other_word and link.facet is mention.facet and not link.facet.other_names)
        ):
            self.guesses.append(f'"{written}" may not mean {link.value}.')
        return replace(test, facet=link.facet, operator="=", values=(link.value,))

    async def _search(self, test: Test, phrase: str, *, is_alone: bool) -> list[Test]:
        """Loosens a search for a phrase, since people seldom give a text's very words in their very order."""
        facet = test.facet
        is_there = any(plain(phrase) in plain(str(one)) for one in facet.values)
        if test.is_negated or not is_alone or (is_there and not facet.target):
            return [test]
        if record := await self._record(test, phrase):
            return [record]
        words = [word for word in re.findall(r"[^\W_]+", phrase) if not is_filler(word.lower())]
        stems = [
            _shared_start(word.lower(), root_of(plain(word))) for word in words[:_MOST_WORDS_OF_A_SEARCH]
        ]
        return [replace(test, values=(f"%{one}%",)) for one in stems] if " " in phrase and stems else [test]

    async def _record(self, test: Test, phrase: str) -> Test | None:
        """Gives a test for the one record that a phrase describes, if there is one."""
        facet, view = test.facet, self._view
        resource = facet.target or (facet.via.target if facet.via else view.resource)
        sample = await self._scene.whole(resource, phrase) if resource else None
        if sample is None or sample.name is None or (facet.via and not facet.target):
            return None
        if any(key_of(phrase) in one.by_key for one in sample.facets.values() if one.is_name):
            return None
        rows = described(sample, roots_in(phrase), None if facet.target else sample.facets.get(facet.name))
        shown = sample.name if facet.column.kind != "value" or not facet.target else sample.key or sample.name
        names = list(dict.fromkeys(name for row in rows for name in shown.cells[row][:1]))
        if names[1:] and (facet.target or test.operator == "=") and not names[MOST_TO_CHOOSE_FROM:]:
            raise Several(_which(split_words(sample.resource.noun), list(map(str, names))))
        if len(rows) != 1 or not names:
            return None
        self._sources.allow(names[0], phrase)
        own = facet if facet.target else view.facets.get(shown.name)
        return Test(own, "=", (names[0],), test.is_negated) if own else None

    def _known(self, facet: Facet, value: Scalar) -> Scalar | None:
        """Gives a text as the rows spell it, or the key of the record that it names."""
        if not isinstance(value, str):
            return None
        if (spelt := facet.spelling_of(value)) is not None:
            return spelt
        if (held := self._scene.as_held(facet, value)) is not None:
            self._sources.allow(held, value)
        return held

    def _links_of(self, value: Scalar) -> list[Link]:
        """Gives the links of the name in the task that a value spells, the likeliest first."""
        said, key = self._scene.said, key_of(str(value))
        for link in self._view.links:
            if key in (said.key[slice(*link.mention.span)], key_of(str(link.value))):
                return self._view.links_at(link.mention.span)
        return []

    def _is_marked(self, value: Scalar) -> bool:
        return any(one.mention.is_marked for one in self._links_of(value))

    def _add_names(self, simple: Simple) -> None:
        """Puts back a record that the task names and the model dropped, which can only narrow the rows."""
        for link in self._view.best_links:
            is_sure = link.mention.is_marked or (link.is_record and link.facet.is_parent)
            span = link.mention.span
            if not is_sure or self._sources.is_used(span, simple) or self._scene.said.has_exception(span):
                continue
            is_place = link.facet.is_parent or link.facet.identifies
            is_taken = link.facet is simple.group or any(one.facet is link.facet for one in simple.tests)
            # In `move it from A to B`, the record has to be in A.
            is_old = any((one.name, one.edit) == (link.facet.name, "set") for one in simple.settings)
            is_place |= is_old and bool(simple.pinned)
            if simple.verb != "insert" and not is_taken and (is_place or simple.verb != "update"):
                if link.facet.identifies and not all(one.facet.is_parent for one in simple.tests):
                    self.guesses.append(f"The task may not mean {link.value} alone.")
                simple.conditions.insert(0, [self._linked(Test(link.facet, "="), link)])

    def _drop_inventions(self, simple: Simple) -> None:
        """Drops the conditions that the task does not give.

        Beside a record that it names, they can only hide it.
        """
        invented = [test for test in simple.tests if not self._is_asked_for(test)]
        # A taught model knows that `contractors` may be a flag, and seldom makes a state up.
        if self._is_taught and not simple.pinned:
            read_in = [
                test for test in invented if _is_a_state(test) and not (test.values and test.facet.target)
            ]
            invented = [test for test in invented if test not in read_in]
            self.guesses += (f"The task may have no condition on {one.facet.name}." for one in read_in[:1])
        asked = [some for some in simple.conditions if not set(some) & set(invented)]
        is_pinned = bool(replace(simple, conditions=asked).pinned)
        for test in invented:
            if not is_pinned and simple.verb != "select":
                value = literal(test.values[0]) if test.values else "NULL"
                raise DeadEnd(f"The task does not say that {test.facet.name} is {value}.", test.facet.name)
            is_set = any(one.name == test.facet.name for one in simple.settings)
            if not is_set and (
                test.operator not in ("=", "IS NULL") or self._sources.speaks_of(test.facet, self._view)
            ):
                self.guesses.append(
                    f"The task may have a condition on {test.facet.name}, which was left out."
                )
            is_narrow = _is_a_state(test) and any(not some[0].facet.is_parent for some in asked)
            # Whether one record is counted depends on nothing but the condition that is left out.
            self.is_loosened |= simple.is_summary if is_pinned else not is_narrow
        simple.conditions = asked

    def _is_asked_for(self, test: Test) -> bool:
        facet, sources = test.facet, self._sources
        if test.operator == "IS NULL" or facet.is_flag or (test.operator != "=" and test.values[0] in (0, 1)):
            return sources.speaks_of(facet, self._view)
        return all(
            sources.gives(value)
            or (value in (*facet.choices, 0) and sources.means(value, facet, self._view))
            or (isinstance(value, str) and value in facet.values and singles_out(sources.words, facet, value))
            for value in test.values
        )


def _is_a_state(test: Test) -> bool:
    return test.facet.is_flag or test.operator == "IS NULL" or test.values[0] in test.facet.choices


def _typed(facet: Facet, value: Scalar) -> Scalar:
    if facet.is_flag:
        if (flag := as_boolean(value) if isinstance(value, str) else bool(value)) is None:
            raise DeadEnd(f"{facet.name} is true or false, and never {literal(value)}.", facet.name)
        return flag
    is_numeral = isinstance(value, str) and _NUMERAL.fullmatch(value)
    if facet.is_number and isinstance(value, str):
        if not is_numeral:
            raise DeadEnd(f"{facet.name} is a number, and never {literal(value)}.", facet.name)
        return float(value) if "." in value else int(value)
    is_text = bool(facet.values) and all(isinstance(one, str) for one in facet.values) and not facet.target
    return str(value).lower() if is_text and isinstance(value, bool) else value


def _shared_start(word: str, root: str) -> str:
    return root if word.startswith(root) else word


def _which(what: str, names: Sequence[str]) -> str:
    return f"Which {what} do you mean: {', '.join(names[:-1])} or {names[-1]}?"
