"""Checks that what a task names has a part in the statement."""

import re

from treecall.runtime.grounding.phrases import WEEKDAYS, Said, Span, plain, roots_in
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import Link, View
from treecall.runtime.guide.options import likeliest
from treecall.runtime.guide.signals import DeadEnd
from treecall.runtime.guide.simple import Simple
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.writing import DAY


def check_names(simple: Simple, view: View, scene: Scene, sources: Sources) -> list[str]:
    """Raises `DeadEnd` if a statement leaves out a named record. Gives a doubt for anything else left out."""
    said, own_words = scene.said, roots_in(" ".join([view.resource.name, simple.action, *view.facets]))

    def is_left_out(span: Span, words: frozenset[str] = own_words) -> bool:
        return not (sources.is_used(span, simple) or roots_in(said.at(span)) <= words)

    elsewhere = {link.mention.span for other in likeliest(scene) for link in other.links}
    elsewhere |= {one.span for one in scene.mentions if one.names_record and one.span in said.identifiers}
    for span in filter(is_left_out, scene.wording.marked):
        if links := view.links_at(span):
            if any(_is_searched_for(link, simple) for link in links):
                continue
            raise DeadEnd(f"The statement does not use {said.at(span)}.")
        if span in elsewhere:
            raise DeadEnd(f"{simple.table} has nothing to do with {said.at(span)}.")

    touched = {simple.group, *(one.facet for one in simple.tests)}
    values = (one.mention.span for one in view.best_links if one.is_telling and one.facet not in touched)
    unused = [span for span in values if is_left_out(span, roots_in(f"{view.resource.name} {simple.action}"))]
    days = DAY.findall(str([*(one.value for one in simple.settings), *(one.values for one in simple.tests)]))
    unused += _outside_dates([span for span in said.numbers if not sources.is_used(span, simple)], days, said)
    doubts = [f"The statement does not use {said.at(span)}." for span in dict.fromkeys(unused)]
    for span in filter(is_left_out, scene.unknown):
        text = said.at(span)
        if plain(text) in WEEKDAYS and simple.verb == "select" and _is_chatter(span, view, said):
            continue
        is_word = span not in said.quoted and re.sub("[ -]", "", text).isalpha()
        # Only in English does a capital make a name, and even there it may be a month or a product.
        if not is_word or (said.is_english and text.istitle() and not (simple.pinned or days)):
            doubts.append(f"I could not find {text}.")
    return doubts


def _outside_dates(numbers: list[Span], days: list[str], said: Said) -> list[Span]:
    """Gives the task's numbers that no date uses, as one of its parts or as what it was worked out from."""
    parts = {int(part) + beside for day in days for part in day.split("-") for beside in (-1, 0, 1)}
    others = [span for span in numbers if int(said.at(span)) not in parts]
    is_worked_out = days and len(numbers) == 1 and not DAY.search(said.text)
    return [] if is_worked_out else others


def _is_chatter(span: Span, view: View, said: Said) -> bool:
    """Says whether a word is in a sentence that asks nothing, and names neither the table nor a value."""
    sentence = said.sentence_at(span)
    named = (said.at(one.mention.span) for one in view.best_links)
    is_about_rows = roots_in(view.resource.noun) & roots_in(sentence) or any(one in sentence for one in named)
    return not (is_about_rows or sentence.endswith("?") or sentence == said.text.strip())


def _is_searched_for(link: Link, simple: Simple) -> bool:
    """Says whether a query searches for a part of the value, which no other value has."""
    searches = (one for one in simple.tests if one.facet is link.facet and one.operator == "LIKE")
    parts = (plain(str(one.values[0]).strip("%")) for one in searches if not one.is_negated)
    found = ([one for one in link.facet.values if part in plain(str(one))] for part in parts)
    return simple.verb == "select" and [link.value] in found
