"""Tells by rules, with no model call, whether the results bear an answer out."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from treecall.retriever.actions import VERBS, Action, is_question
from treecall.retriever.literals import with_handles
from treecall.retriever.text import singular, summary, words
from treecall.runtime import Node
from treecall.tools import Tool

_COURTESY = re.compile(r"\b(sorry|apologi[sz]e|unfortunately)\b", re.IGNORECASE)
_INABILITY = re.compile(
    r"\b(no information|(I|we)('m| am| was| are| were) (unable|not able)"
    r"|(I|we) (can|could|do|did)( ?not|n?['\u2019]t) "
    r"(find|get|retrieve|access|determine|provide|complete|have (access|enough|the information))"
    r"|could not be (found|retrieved|determined))\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(no|not|none|nothing|never|cannot|unable|unavailable|fail\w*|error)\b|n['\u2019]t\b"
)
_VERDICT = re.compile(r"\d|\b(yes|true|false|one|two|three|four|five|six|seven|eight|nine|ten|zero|empty)\b")
_LARGER_NUMBER = re.compile(
    r"(teen|(twen|thir|for|fif|six|seven|eigh|nine)ty)\b|\b(eleven|twelve|dozen|hundred|thousand|million|single|both)"
)
_ASKS_FOR_A_VALUE = re.compile(r"\b(what|which|who|whose|how many|how much)\b")
_PROPER_NOUN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}")
_ITEM_OF = re.compile(r"/(\w+)/\{[^/]*\}$")
_ORDER = re.compile(r"(?:^|[.!?]\s|\b(?:please|then|and|(?:can|could|would) you),?\s)\s*(?=([a-z]{3,}))")
_DONE = r"done|success\w*|placed|made|sent|set|put|written|paid|bought"
_STEM = 5
_SHORTEST_TELLING_WORD = 4


def apologises(node: Node, evidence: list[str]) -> bool:
    """A "sorry" is mere manners unless a step failed, and words that the answer only quotes do not count."""
    text = _text(node)
    failed = any(not result.ok for step in node.path[-2:] for result in step.results)
    phrases = [*_INABILITY.finditer(text), *(_COURTESY.finditer(text) if failed else ())]
    return any(all(phrase[0] not in quoted for quoted in evidence) for phrase in phrases)


def admits_failure(node: Node) -> bool:
    """It says no, or quotes the status of a call that failed."""
    statuses = {str(result.status) for step in node.path for result in step.results if not result.ok}
    return bool(_NEGATION.search(_text(node).lower())) or not statuses.isdisjoint(words(_text(node)))


def says_nothing(node: Node, task: str, observations: Iterable[str]) -> bool:
    """Asked how many, it gives no number. Asked for a value, it hands the question back."""
    text = _text(node).lower()
    counts = _VERDICT.search(text) or _LARGER_NUMBER.search(text) or _NEGATION.search(text)
    if "how many" in task.lower() and text.isascii() and not counts:
        return True
    if not (is_question(task) and _ASKS_FOR_A_VALUE.search(task.lower())) or _NEGATION.search(text):
        return False
    new = set(words(text)) - set(words(task))
    return (
        text.isascii()
        and 2 * len(new) < len(words(text))
        and not _VERDICT.search(" ".join(new))
        and all(new.isdisjoint(words(observation)) for observation in observations)
    )


def not_looked_up(node: Node, task: str, seen: str, unused: Collection[Tool]) -> str | None:
    """What the task is about, although no call and no result has named it."""
    text, stems = _text(node), cache(lambda: _stems(seen))
    named = sorted(set(_PROPER_NOUN.findall(task)) & set(re.findall(r"\w+", text)), key=text.index)
    # Only its subject: an answer about a city may well name the country too.
    for name in named[:1]:
        if _stems(name) not in stems():
            return str(name)
    things = {singular(thing.lower()) for tool in unused for thing in _ITEM_OF.findall(tool.path)}
    for thing, handle in with_handles(task):
        if singular(thing) in things and handle in words(text) and _stems(handle) not in stems():
            return f"the {thing} {handle}"
    fields = {path.rpartition(".")[2].lower() for tool in unused for path in tool.outputs}
    asked = (word for word in words(task) if len(word) > _STEM and word in fields)
    return next((f"the {word}" for word in asked if _stems(word) not in stems()), None)


def write_ordered(task: str, writes: Collection[Tool]) -> str | None:
    """The verb with which the task orders something that one of these tools could do."""
    if is_question(task) or not concerns(task, writes):
        return None
    named = {word for tool in writes for word in _nouns(tool.name)}
    for verb in _ORDER.findall(task.lower()):
        if VERBS[verb] is not Action.READ if verb in VERBS else verb in named:
            return str(verb)
    return None


def claims_to_have(node: Node, verb: str) -> bool:
    text = _text(node).lower()
    past = rf"\b({verb[:-1]}\w{{0,2}}ed|{_DONE})\b"
    return re.search(past, text) is not None and "already" not in text and not admits_failure(node)


def quotes_a_result(node: Node, said_before: Iterable[str], observations: Iterable[str]) -> bool:
    new = _new_words(node, said_before)
    return any(not new.isdisjoint(words(observation)) for observation in observations)


def has_a_new_number(node: Node, seen: Iterable[str]) -> bool:
    return any(map(str.isdigit, _new_words(node, seen)))


def concerns(task: str, tools: Iterable[Tool]) -> bool:
    """Whether a tool says, in the task's own words, that it knows of such things."""
    said = {word for word in _nouns(task) if len(word) >= _SHORTEST_TELLING_WORD}
    return any(not said.isdisjoint(_nouns(f"{tool.name} {summary(tool)}")) for tool in tools)


def _text(node: Node) -> str:
    return node.turn.text if node.turn else ""


def _new_words(node: Node, texts: Iterable[str]) -> set[str]:
    return set(words(_text(node))).difference(*map(words, texts))


def _nouns(text: str) -> Iterator[str]:
    return map(singular, words(text))


def _stems(text: str) -> str:
    """So that Slovenia stands for Slovenian, and Gdańsk for Gdansk."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "".join(f" {word[:_STEM]} " for word in words(plain))
