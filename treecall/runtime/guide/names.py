"""Checks that what a task names has a part in the statement."""

import re

from treecall.runtime.grounding.phrases import WEEKDAYS, Span, plain, roots_in
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import Link, View
from treecall.runtime.guide.options import likeliest
from treecall.runtime.guide.signals import DeadEnd
from treecall.runtime.guide.simple import Simple
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.writing import DAY


def check_names(simple: Simple, view: View, scene: Scene, sources: Sources) -> list[str]:
    """Raises `DeadEnd` for a record that is left out. Gives a doubt for any other name or value that is."""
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
    has_day = DAY.search(
        str([*(one.value for one in simple.settings), *(one.values for one in simple.tests)])
    )
    unused += () if has_day else (span for span in said.numbers if not sources.is_used(span, simple))
    doubts = [f"The statement does not use {said.at(span)}." for span in dict.fromkeys(unused)]
    for span in filter(is_left_out, scene.unknown):
        text = said.at(span)
        if plain(text) in WEEKDAYS and simple.verb == "select" and simple.tests:
            continue
        is_word = span not in said.quoted and re.sub("[ -]", "", text).isalpha()
        # Only in English does a capital make a name, and even there it may be a month or a product.
        if not is_word or (said.is_english and text.istitle() and not (simple.pinned or has_day)):
            doubts.append(f"I could not find {text}.")
    return doubts


def _is_searched_for(link: Link, simple: Simple) -> bool:
    """Says whether a query searches for a part of the value."""
    searches = (one for one in simple.tests if one.facet is link.facet and one.operator == "LIKE")
    parts = (plain(str(one.values[0]).strip("%")) for one in searches)
    return simple.verb == "select" and any(part in plain(str(link.value)) for part in parts)
