"""Puts into a task the names that its `me` and its aliases stand for, so that they can be found."""

from collections.abc import Sequence

from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.log.events import Alias
from treecall.tools.resources.people import names_people

_POSSESSIVES = ("my", "mine")


def reworded(
    text: str, aliases: Sequence[Alias], oneself: Sequence[tuple[int, int]] = (), name: str = ""
) -> Said:
    """`oneself` has the places of the words that stand for the user `name`."""
    said, edits = Said(text), dict[tuple[int, int], tuple[str, str]]()

    def edit(start: int, end: int, meant: str, ending: str = "") -> None:
        if not any(start < other_end and other_start < end for other_start, other_end in edits):
            edits[start, end] = meant, ending

    for alias in sorted(aliases, key=lambda one: -len(one.phrase)):
        span = said.find(alias.phrase)
        if span is None or span not in said.phrases or any(one.holds(span) for one in said.quoted):
            continue
        # "The owner of the garage" is not the one whom a fact calls the owner.
        if said.key[span.end : span.end + 1] != ("of",):
            edit(said.words[span.start].start, said.words[span.end - 1].end, alias.meant)
    for start, end in oneself:
        edit(start, end, name, "'s" if said.text[start:end].lower() in _POSSESSIVES else "")
    text = said.text
    for (start, end), (meant, ending) in sorted(edits.items(), reverse=True):
        text = f"{text[:start]}{meant}{ending}{text[end:]}"
    return Said(text, names=[meant for meant, _ in edits.values()])


def is_found(name: str, scene: Scene) -> bool:
    """Says whether some row has this very name. A sentence that only looks like a definition gives none."""
    span = scene.said.find(name)
    return span is not None and any(one.how == "exact" and span.holds(one.span) for one in scene.mentions)


def is_about_people(view: View) -> bool:
    """Says whether a table's rows are users, or have one in some column."""
    targets = (one.target.noun for one in view.facets.values() if one.target)
    return any(map(names_people, [view.resource.noun, *targets, *view.facets]))
