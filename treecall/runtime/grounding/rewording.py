"""Puts into a task the names that its `me` and its aliases stand for, so that they can be found."""

import re
from collections.abc import Sequence

from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.log.events import Alias
from treecall.tools.resources.people import names_people

_MARKS_BEFORE_A_WORD = 3
_POSSESSIVES = ("my", "mine")
_QUOTED_WITH_APOSTROPHES = re.compile(r"(?<!\w)['\u2018].+?['\u2019](?!\w)")
_BEFORE_A_TEXT = re.compile(
    r"\b(?:saying|titled|entitled)\b"
    r"|\b(?:create|add|open|file|make|new)\b.*?(?:\b(?:called|named|title)\b|:\s)"
    r"|\b(?:comment|reply|note|message|post|write)\b(?:.*?:\s|(?:.*?\d.*?)? that\b)"
    r"|\b(?:title|retitle|name|rename|description|summary|subject|body|text)\b.*?\bto\b(?! me\b)",
    re.IGNORECASE,
)
"""In a change, what follows these words is a text that is to be written."""


def reworded(
    text: str,
    aliases: Sequence[Alias],
    oneself: Sequence[tuple[int, int]] = (),
    name: str = "",
    *,
    is_change: bool,
) -> Said:
    """Gives a task with real names in place of its aliases and its `me`.

    `oneself` has the places of the words that stand for the user `name`.
    """
    said, edits = Said(text), dict[tuple[int, int], tuple[str, str]]()
    verbatim = _verbatim(said, is_change=is_change)

    def edit(start: int, end: int, meant: str, ending: str = "") -> None:
        if not any(start < other_end and other_start < end for other_start, other_end in (*edits, *verbatim)):
            edits[start, end] = meant, ending

    for alias in sorted(aliases, key=lambda one: -len(one.phrase)):
        span = said.find(alias.phrase)
        if span is None or span not in said.phrases:
            continue
        # "The owner of the garage" is not the one whom a fact calls the owner.
        if said.key[span.end : span.end + 1] != ("of",):
            edit(said.words[span.start].start, said.words[span.end - 1].end, alias.meant)
    for start, end in oneself:
        word, before = said.text[start:end], said.text[:start].rstrip()
        # A capital inside a sentence makes a name, as in "My Project".
        is_a_name = word != "I" and word[0].isupper() and before[-1:].isalnum() and not said.text.isupper()
        if not is_a_name:
            edit(start, end, name, "'s" if word.lower() in _POSSESSIVES else "")
    text = said.text
    for (start, end), (meant, ending) in sorted(edits.items(), reverse=True):
        text = f"{text[:start]}{meant}{ending}{text[end:]}"
    return Said(text, names=[meant for meant, _ in edits.values()])


def _verbatim(said: Said, *, is_change: bool) -> list[tuple[int, int]]:
    """Gives the places of what has to stay as it was typed: quotations, and a text to be written."""
    places = [(said.words[one.start].start, said.words[one.end - 1].end) for one in said.quoted]
    places += (one.span() for one in _QUOTED_WITH_APOSTROPHES.finditer(said.text))
    if is_change and (found := _BEFORE_A_TEXT.search(said.text)):
        # A text in quotation marks ends with them, and the task goes on.
        is_quoted = any(0 <= start - found.end() <= _MARKS_BEFORE_A_WORD for start, _ in places)
        places += [] if is_quoted else [(found.end(), len(said.text))]
    return places


def is_found(name: str, scene: Scene) -> bool:
    """Says whether some row has this very name. A sentence that only looks like a definition gives none."""
    span = scene.said.find(name)
    return span is not None and any(one.how == "exact" and span.holds(one.span) for one in scene.mentions)


def is_about_people(view: View) -> bool:
    """Says whether a table's rows are users, or have one in some column."""
    targets = (one.target.noun for one in view.facets.values() if one.target)
    return any(map(names_people, [view.resource.noun, *targets, *view.facets]))
