"""Says how likely each table is to be the one that a task is about."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from treecall.compression.focus import Likeness
from treecall.retriever.text import title
from treecall.runtime.grounding.facets import Facet
from treecall.runtime.grounding.mentions import Mention
from treecall.runtime.grounding.phrases import Said, Span, is_filler, roots_in
from treecall.runtime.grounding.views import View
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.words import split_words

WEIGHTS = {
    "noun": 1.0,
    "likeness": 8.3,
    "columns": 0.5,
    "words": 2.9,
    "names": 2.3,
    "retrieved": 1.5,
    "importance": 0.3,
    "empty": -2.8,
    "unnamed_one": -1.5,
    "unlisted": -2.0,
}
"""The weights were fitted on the development services.

`python -m benchmarks.real.choosing` proposes a new fit.
"""

_MOST_WORDS = 40
_AT_ONE_REMOVE = 0.5
"""A name counts this much against a table that has it only through a record in one of its columns."""
_OF_TIME, _LIKE_A_TIME = ("yesterday", "today", "this week", "last month", "year", "overdue"), 0.5


class Wording:
    """Holds what a task says beside its names, and measures how like that another text is."""

    def __init__(self, said: Said, mentions: Sequence[Mention], likeness: Likeness) -> None:
        self.said = said
        self.marked = sorted({one.span for one in mentions if one.is_marked})
        """These are the places of the names that some record has."""
        self._likeness = likeness
        self._known: dict[str, float] = {}

    @cached_property
    def words(self) -> list[str]:
        said = self.said
        identifiers = [one for one in said.literals if one in said.quoted or " " not in said.at(one)]
        unlike_words = [one for one in identifiers if not said.at(one).isalpha()]
        return [word for word in said.without([*self.marked, *unlike_words]) if not word.isdecimal()]

    @cached_property
    def roots(self) -> frozenset[str]:
        return roots_in(" ".join(self.words))

    @cached_property
    def is_about_time(self) -> bool:
        """Says whether the task may give a day by words such as `yesterday`."""
        return max(self.likeness(_OF_TIME)) > _LIKE_A_TIME

    def share(self, name: str) -> float:
        """Gives the share of a name's words that the task has."""
        own = roots_in(name)
        return len(own & self.roots) / max(len(own), 1)

    def likeness(self, texts: Sequence[str]) -> list[float]:
        """Says how like the task each text is, which is 0 without an encoder. It blocks."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            telling = [word for word in self.words if not is_filler(word.lower())][-_MOST_WORDS:]
            question = [" ".join(self.words) or self.said.text, *dict.fromkeys(telling)]
            self._known |= zip(new, self._likeness(question, new) or [0.0] * len(new), strict=True)
        return [self._known[text] for text in texts]

    def fit(
        self, facets: Mapping[str, Facet], resource: Resource, values: Iterable[Span]
    ) -> dict[str, float]:
        """Says how well each facet's name suits the task.

        The table's own noun says nothing about which of its columns is meant, and nor do the task's `values`.
        """
        spent = roots_in(resource.noun).union(*map(self.span_roots, values))
        alike = self.likeness([label_of(one) for one in facets.values()])
        words = {name: roots_in(name.rpartition(".")[2]) for name in facets}
        counts = Counter(word for own in words.values() for word in own)
        fit = {}
        for (name, own), likeness in zip(words.items(), alike, strict=True):
            shared = (own - spent) & self.roots
            # A word that many of the columns have says little about any one of them.
            rarity = max((1 / counts[word] for word in shared), default=0)
            discount = 1 if shared else 0.5 if own & spent else 0.8 if facets[name].is_part else 1
            fit[name] = 0.3 * len(shared) / max(len(own - spent), 1) + 0.3 * rarity + discount * likeness
        return fit

    def span_roots(self, span: Span) -> frozenset[str]:
        return roots_in(self.said.at(span))


def label_of(facet: Facet) -> str:
    """Gives the words by which a facet is compared with a task.

    A field of a record in a column goes by its own name, so that the column lends it no likeness.
    """
    is_inner = facet.via is not None or (facet.is_part and facet.column.kind == "name")
    return split_words(facet.name.rpartition(".")[2] if is_inner else facet.name).lower()


def descriptions_of(resource: Resource, *, is_change: bool) -> list[str]:
    """Gives what the document says of a table's list or, for a change, of each of its writes."""
    name = split_words(resource.name)
    tools = [tool for _, tool in resource.operations if tool.is_write == is_change]
    if is_change:
        return [f"{name}: {title(tool)}" for tool in tools] or [name]
    return [name, *(f"{name}: {title(tool)}" for tool in tools[:1])]


def features(view: View, wording: Wording, retrieved: float, *, is_change: bool) -> dict[str, float]:
    """Gives the measures of a table that `WEIGHTS` turns into its score.

    `retrieved` is 1 if the best tool for the task is one of the table's, and falls to 0 from there.
    """
    resource, sample = view.resource, view.sample
    used = {link.mention.span for link in view.links}
    direct = {link.mention.span for link in view.links if link.facet.via is None}
    explained = set(roots_in(" ".join(one.noun for one in resource.lineage) + f" {resource.name}"))
    explained.update(*map(wording.span_roots, used))
    explained.update(*(roots_in(name) for name in view.facets if wording.share(name) >= 0.5))
    explained.update(*map(roots_in, resource.actions if is_change else ()))
    about = [fit for name, fit in view.fit.items() if not view.facets[name].is_parent]
    is_own_named = any(link.is_record and link.facet.identifies for link in view.links)
    return {
        "noun": wording.share(resource.noun.rpartition("_")[2]),
        "likeness": max(wording.likeness(descriptions_of(resource, is_change=is_change))),
        "columns": max(about, default=0),
        "words": len(explained & wording.roots) / math.sqrt(max(len(wording.roots), 1)),
        "names": -len(set(wording.marked) - used) - _AT_ONE_REMOVE * len(used - direct),
        "retrieved": retrieved,
        "importance": math.log1p(len(resource.operations) + len(resource.children)) * resource.owns_records,
        "empty": sample.has_failed or (sample.is_whole and not sample.size),
        "unnamed_one": resource.is_single and resource.parent is not None and not view.is_addressed,
        "unlisted": any(map(_is_unlisted, resource.lineage)) and not is_own_named,
    }


def score(values: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in values.items())


def _is_unlisted(resource: Resource) -> bool:
    """Says whether reading a table needs a key or another value that nothing lists."""
    has_free_scope = len(resource.scope) > len(resource.parent_slots)
    return has_free_scope or (resource.listing is None and not (resource.nested_in or resource.is_single))
