"""Finds the places where a task names a record, or gives a value that some row has."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from treecall.runtime.grounding.facets import Facet, Sample, Scalar
from treecall.runtime.grounding.phrases import Said, Span, is_filler, is_slip, root_of, roots_in
from treecall.tools.resources.conventions import is_id, is_plural
from treecall.tools.resources.resource import Resource

_ALIKE_NOUNS = 0.75
_REACH, _TELLING_WORDS, _MOST_RIVALS = 5, 3, 8


@dataclass(frozen=True, slots=True)
class Mention:
    span: Span
    resource: Resource
    facet: Facet | None
    """The facet is None for a number, which is taken for a key without a look."""
    value: Scalar
    how: Literal["exact", "slip", "part", "number"] = "exact"
    is_marked: bool = False
    """The phrase looks like a name, and so is no everyday word that some row happens to have."""
    key: Scalar | None = None
    """This is the key of the record that the phrase names, if it names just one."""

    @property
    def names_record(self) -> bool:
        """Says whether the phrase is the name or the key of one of its resource's own records."""
        return self.facet is None or (self.facet.is_name and not self.facet.stands_in)


def mentions_in(said: Said, samples: Iterable[Sample], numbered: Mapping[Resource, str]) -> list[Mention]:
    """Finds the phrases of a task that match the samples.

    Of two that overlap, the longer counts. `numbered` has each key that is a number.
    """
    samples = list(samples)
    found = [*(one for sample in samples for one in _exact(said, sample)), *_numbers(said, numbered)]
    unknown = [span for span in _may_have_slips(said) if not any(one.span.holds(span) for one in found)]
    found += (one for sample in samples for one in _slips(said, unknown, sample))
    whole = [one.span for one in found]
    taken = {
        at
        for span in (*(one.span for one in found if one.is_marked), *said.identifiers)
        for at in range(*span)
    }
    parts = [one for sample in samples for one in _parts(said, taken, sample)]
    found += (one for one in parts if not any(span.holds(one.span) for span in whole))
    spans = {one.span for one in found}
    # Of `acme/gifts`, the `acme` says nothing unless the rest is known too.
    met = {at for span in spans for at in range(*span)}
    spans |= {span for span in said.identifiers if not met.issuperset(range(*span))}
    return [one for one in found if not any(span != one.span and span.holds(one.span) for span in spans)]


def _exact(said: Said, sample: Sample) -> Iterator[Mention]:
    phrases = {said.key[span.start : span.end]: span for span in reversed(said.phrases)}
    for facet in sample.facets.values():
        for key in phrases.keys() & facet.by_key.keys():
            span = phrases[key]
            is_marked = _is_marked(said, span)
            is_plain = all(is_filler(word) or word.isdecimal() or not word[1:] for word in key)
            if is_marked or not is_plain:
                value = facet.spelling_of(said.at(span)) or ""
                yield Mention(
                    span, sample.resource, facet, value, "exact", is_marked, sample.key_of(facet, value)
                )


def _is_marked(said: Said, span: Span) -> bool:
    """Says whether a phrase looks like a name. A part of one, as `Crypto` of `Crypto Payments`, does not."""
    if any(span.holds(one) for one in said.literals):
        return True
    return sum(not is_filler(word.plain) for word in said.words[span.start : span.end]) > 1


def _may_have_slips(said: Said) -> list[Span]:
    """Gives the phrases in which to look for a misspelt name: those in and around what looks like a name."""
    near = (span for span in said.phrases if any(span.meets(one) for one in said.literals))
    ends = ((span, said.words[span.start].plain, said.words[span.end - 1].plain) for span in near)
    return [span for span, *words in ends if span in said.literals or not any(map(is_filler, words))]


def _slips(said: Said, spans: list[Span], sample: Sample) -> Iterator[Mention]:
    for facet in sample.facets.values() if spans else ():
        if facet.is_name or facet.column.kind in ("name", "list"):
            names = {" ".join(key): next(iter(some.values())) for key, some in facet.by_key.items()}
            for span in spans:
                text = " ".join(said.key[span.start : span.end])
                near = process.extract(text, list(names), scorer=OSA.distance, score_cutoff=2, limit=3)
                for name in (name for name, _, _ in near if is_slip(text, name)):
                    key = sample.key_of(facet, names[name])
                    yield Mention(span, sample.resource, facet, names[name], "slip", is_marked=True, key=key)


def _parts(said: Said, taken: set[int], sample: Sample) -> Iterator[Mention]:
    """Finds some words of one record's name, as in `the churn model` or `the issue about Swiss francs`."""
    if (facet := sample.name) is None or not facet.is_name:
        return
    roots = {at: root_of(word.plain) for at, word in enumerate(said.words) if not is_filler(word.plain)}
    nouns = [at for at in roots if _is_noun(said.words[at].plain, sample.resource)]
    own = roots_in(" ".join([sample.resource.name, *sample.facets]))
    free = {at: root for at, root in roots.items() if at not in taken and not root.isdecimal()}
    runs = dict[Scalar, list[int]]()
    for value in facet.values:
        has = {at: free.get(at) in roots_in(str(value)) for at in roots}
        groups = (list(some) for is_met, some in groupby(roots, has.get) if is_met)
        runs[value] = max((run for run in groups if {roots[at] for at in run} - own), key=len, default=[])
    longest = max(runs.values(), key=len, default=[])
    best = [value for value, run in runs.items() if len(run) == len(longest)]
    if not longest or len(best) > _MOST_RIVALS or any(runs[value] != longest for value in best):
        return
    span = Span(longest[0], longest[-1] + 1)
    is_beside = span.end in nouns or (
        len(longest) > 1 and any(0 <= span.start - at <= _REACH for at in nouns)
    )
    # In `Crypto payments`, the first word shows that another record is meant.
    around = (one for one in said.literals if one.meets(Span(span.start - 1, span.end + 1)))
    is_cut = any(not span.holds(one) and one.start not in (*taken, *nouns) for one in around)
    # `The Leeds garage` is one of those in Leeds, and the user has to say which.
    is_one_of = span in said.literals and span.end in nouns and not is_plural(said.words[span.end].plain)
    if (is_beside or len(longest) >= _TELLING_WORDS) and not is_cut and (is_one_of or not best[1:]):
        for value in best:
            is_marked = len(longest) > 1 or bool(best[1:])
            yield Mention(span, sample.resource, facet, value, "part", is_marked, sample.key_of(facet, value))


def _numbers(said: Said, numbered: Mapping[Resource, str]) -> Iterator[Mention]:
    """Finds records that are named by number, as in `issue 44`, `task no. 612` and `Projekt 4`."""
    for span in said.numbers:
        before = [word.plain for word in said.words[max(span.start - 2, 0) : span.start]][::-1]
        if before[1:] and before[0] not in ("id", "no", "nr", "number", "request"):
            del before[1:]
        for resource, key in numbered.items():
            is_tagged = said.text[: said.words[span.start].start].endswith("#") and not is_id(key)
            if is_tagged or any(_is_noun(word, resource) for word in before):
                yield Mention(
                    span, resource, None, int(said.words[span.start].plain), "number", is_marked=True
                )


def _is_noun(word: str, resource: Resource) -> bool:
    noun = resource.noun.rpartition("_")[2]
    return root_of(word) == root_of(noun) or OSA.normalized_similarity(word, noun) > _ALIKE_NOUNS
