"""Reads a sentence such as "the app is acme/billing" as another name for a record."""

import re
from collections.abc import Iterable

from treecall.runtime.grounding.phrases import Said, key_of
from treecall.runtime.log.events import Alias

_DEFINITION = re.compile(
    r"(?:[-*] )?(?:(?:by|when (?:I|we) say) )?(?P<phrase>[^,:=]{2,60}?),? "
    r"(?P<verb>is|are|means?|(?:I|we) mean|refers to|stands for|=) (?P<meant>.{1,120}?)\.?",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.;])\s+|\n")
_QUOTES = "\"'`“”"
_ARTICLES = ("the", "our", "my")
_MOST_OTHER_WORDS = 2
"""A definition may have so many words beside its name, as in "the acme/billing repository"."""


def definition_in(sentence: str) -> Alias | None:
    """Gives the definition in a sentence that says a phrase stands for one name, or else None."""
    if (found := _DEFINITION.fullmatch(sentence.strip())) is None:
        return None
    phrase, meant = found["phrase"].strip(_QUOTES), Said(f"is {found['meant']}")
    is_quoted = phrase != found["phrase"]
    is_description = key_of(phrase)[:1] in map(key_of, _ARTICLES) and not Said(phrase).numbers
    # "Bo is Admin" says something about Bo, and gives no other name for anything.
    if found["verb"].lower() in ("is", "are") and not (is_quoted or is_description):
        return None
    if len(meant.literals) == 1 and len(meant.without(meant.literals)) <= 1 + _MOST_OTHER_WORDS:
        return None if meant.has_exception() else Alias(phrase, meant.at(meant.literals[0]))
    if len(meant.words) == 2 and found["verb"].lower() not in ("is", "are"):
        return Alias(phrase, found["meant"])
    return None


def aliases_in(task: str, texts: Iterable[str]) -> tuple[Alias, ...]:
    """Gives the definitions whose phrase the task has. Of two for one phrase, the later counts."""
    sentences = (sentence for text in texts for sentence in _SENTENCE_END.split(text))
    known = {key_of(one.phrase): one for one in map(definition_in, sentences) if one}
    said = Said(task)
    return tuple(one for one in known.values() if said.has(one.phrase))
