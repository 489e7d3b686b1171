"""The kind of action that a task asks for, and that a tool performs.

The operations on one resource share nearly all their words, so neither index tells them apart.
"""

import re
from collections.abc import Sequence
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.text import is_plural, singular, summary, words
from treecall.tools import Tool


class Action(IntFlag):
    READ = 1
    CREATE = 2
    UPDATE = 4
    DELETE = 8
    WRITE = CREATE | UPDATE
    ANY = READ | WRITE | DELETE


VERBS = {
    verb: action
    for action, verbs in {
        Action.READ: "browse check count describe display fetch find get give list look provide query read "
        "recommend retrieve search see show suggest tell view",
        Action.CREATE: "create insert register submit",
        Action.UPDATE: "change edit modify patch rename replace update",
        Action.WRITE: "add append assign close enable make mark move post put save send set start "
        "upload write",
        Action.DELETE: "clear delete destroy discard drop erase forget purge remove revoke rid unfollow "
        "unsubscribe wipe",
        Action.DELETE | Action.WRITE: "archive cancel disable stop",
    }.items()
    for verb in verbs.split()
}
_QUESTION = re.compile(
    r"\W*(?:(?:wh(?:at|ich|o|ose|en|ere|y)|how (?!(?:do|can|to)\b)|is|are|was|were|do|does|did|has)\b"
    r"|(?:in|on|at|from|for|of|among|according)\b[^.?!]{0,200}\b(?:what|which|who|how many)\b[^.?!]*\?)",
    re.IGNORECASE,
)
_DETERMINERS = frozenset(
    {"a", "an", "the", "my", "our", "your", "their", "this", "that", "each", "its", "latest", "last"}
)
_REQUESTING = frozenset({"to", "i", "you", "please"})
_METHODS = {"DELETE": Action.DELETE, "PUT": Action.WRITE, "PATCH": Action.UPDATE}
_ITEM = re.compile(r"/\{[^/]*\}$")


def is_question(intent: str) -> bool:
    return _QUESTION.match(intent) is not None


def asked(intent: str) -> Action:
    """The kinds of tool that can serve an intent. Nothing is deleted unless a verb says so."""
    said = words(intent)
    question = is_question(intent)
    action = Action.READ if question else Action(0)
    for before, word in zip(["", *said], said, strict=False):
        # "The list" is a noun, and "who may delete it?" deletes nothing, unlike "is it OK to delete it?"
        if word in VERBS and (before in _REQUESTING if question else before not in _DETERMINERS):
            action |= VERBS[word]
    return action or Action.READ | Action.WRITE


class Actions:
    """What each tool of a catalog does, and whether to one thing or to many."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        readable = {_resource(tool) for tool in tools if tool.method == "GET"}
        self.kinds = np.array([_performed(tool, _resource(tool) in readable) for tool in tools], np.uint8)
        with_items = {_collection(tool) for tool in tools if _ITEM.search(tool.path)}
        self._nouns: dict[str, int] = {}
        self._noun = np.zeros(len(tools), np.intp)
        self._many = np.zeros(len(tools), bool)
        for at, tool in enumerate(tools):
            if _collection(tool) in with_items and (path := words(_collection(tool)[-1])):
                self._noun[at] = self._nouns.setdefault(singular(path[-1]), len(self._nouns) + 1)
                # A POST to a collection makes one thing.
                self._many[at] = tool.method != "POST" and not _ITEM.search(tool.path)

    def other_kind(self, action: Action, positions: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.asarray(self.kinds[positions] & np.uint8(action) == 0)

    def other_number(self, intent: str, positions: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Tools for one bucket when the intent speaks only of buckets, and the reverse."""
        said = np.zeros((len(self._nouns) + 1, 2), bool)
        for word in words(intent):
            if noun := self._nouns.get(singular(word)):
                said[noun, int(is_plural(word))] = True
        nouns, many = self._noun[positions], self._many[positions].astype(np.intp)
        return np.asarray(said[nouns, 1 - many] & ~said[nouns, many])


def same_resource(one: Tool, other: Tool) -> bool:
    """As /orders and /orders/{id} are."""
    return _collection(one) == _collection(other)


def _resource(tool: Tool) -> tuple[str, str, str]:
    return tool.source, tool.document, tool.path.rstrip("/")


def _collection(tool: Tool) -> tuple[str, str, str]:
    return tool.source, tool.document, _ITEM.sub("", tool.path.rstrip("/"))


def _performed(tool: Tool, has_get: bool) -> Action:
    if not tool.is_write:
        # Some APIs do everything by GET.
        return Action.READ | VERBS.get(next(iter(words(tool.name)), ""), Action.READ)
    if tool.method in _METHODS:
        return _METHODS[tool.method]
    # A POST may do anything, so its name has the say.
    for word in (*words(tool.name), *words(summary(tool))[:1]):
        if word in VERBS and word != "post":
            return VERBS[word]
    if has_get:
        return Action.UPDATE if _ITEM.search(tool.path) else Action.WRITE
    return Action.READ | Action.WRITE
