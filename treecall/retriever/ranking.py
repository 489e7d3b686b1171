"""One ranking from all the evidence. Everything here blocks.

Each intent spreads one unit of belief over the tools, so that each thing asked for gets a tool.
A tool then passes belief on to the item that it acts on, and to the tools that find its identifiers.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.actions import Action, Actions, is_question
from treecall.retriever.dense import DenseIndex, Mask, best
from treecall.retriever.encoder import Floats
from treecall.retriever.intents import Intent, read_intents
from treecall.retriever.lexical import LexicalIndex
from treecall.retriever.literals import gives_an_id, with_handles, with_kinds_of_values
from treecall.retriever.prerequisites import api_of, find_items, find_needs
from treecall.retriever.text import describe, details, split_words
from treecall.tools import Tool

_DEPTH = 100
"""Candidates from each index, for each intent."""
_DEPENDANTS = 20
_HOPS = 2
_LEAST_PART = 0.1
_QUOTED_CHARS = 60
# Rare in documents, so BM25 would take them for the point of a question.
_ASKING = re.compile(
    r"\b(?:what|which|who|how(?: many| much)?|do|does|did|has|have|can|could)\b", re.IGNORECASE
)

# Chosen on the dev parts of benchmarks/retrieval. These are log odds, against 1 for each standard deviation
# by which a tool's meaning is closer than the catalog's.
_BEST_WORDS = 5.0
_BEST_DETAILS = 1.0
_OTHER_KIND = -3.0
_OTHER_KIND_FOR_A_QUESTION = -12.0
_OTHER_NUMBER = -1.0
# These are shares of a tool's belief.
_TO_ITEM = 0.25
_TO_SUPPLIERS = 0.7
_TO_SUPPLIERS_GIVEN_ID = 0.15
_SUPPLIER_MATCH = 0.1
"""How much a supplier's own match with the task counts in the choice among suppliers."""


@dataclass(frozen=True, slots=True)
class Hit:
    tool: Tool
    score: float
    """Higher is better: the logarithm of the belief that the task needs this tool."""
    reason: str = ""
    """Why it ranked where it did, in a few words."""
    needed_by: tuple[str, ...] = ()
    """The names of the hits for which it finds an identifier."""


@dataclass(frozen=True, slots=True)
class Limit:
    """The part of the catalog that a search may find."""

    sources: tuple[str, ...] | None
    writes: bool

    def allows(self, tool: Tool) -> bool:
        return (self.sources is None or tool.source in self.sources) and (self.writes or not tool.is_write)


class Ranker:
    """Ranks by words alone until it is given a dense index."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.texts = [describe(tool) for tool in tools]
        self.dense: DenseIndex | None = None
        self.tools = tools
        self._words = LexicalIndex(self.texts)
        self._details = LexicalIndex([details(tool) for tool in tools])
        self._actions = Actions(tools)
        self._needs = find_needs(tools, (self._actions.kinds & Action.READ.value).astype(bool).tolist())
        self._items = find_items(tools)
        services: dict[object, int] = {}
        self._services = np.array([services.setdefault((api_of(t), t.tags), len(services)) for t in tools])

    def __getstate__(self) -> dict[str, object]:
        """What it has worked out. Whoever loads it supplies the tools and the dense index."""
        return vars(self) | {"tools": (), "dense": None}

    def rank(self, messages: Sequence[str], k: int, allowed: Mask | None = None) -> list[Hit]:
        """The best `k` tools for the user's messages, oldest first. `allowed` has to hold some."""
        intents = read_intents(messages)
        pool, evidence = self._evidence(intents, max(k, _DEPTH), allowed)
        beliefs = self._beliefs(intents, pool, evidence["meaning"] + evidence["words"])
        own = np.full(len(self.tools), np.finfo(np.float64).tiny)
        own[pool] += beliefs.sum(axis=0)
        parts = pool[self._items[pool] != pool]
        np.add.at(own, self._items[parts], _TO_ITEM * own[parts])
        passed = self._passed_on(own, pool, intents[0].text)
        total = own.copy()
        for supplier, shares in passed.items():
            total[supplier] += sum(shares.values())
        found = np.unique(np.concatenate([pool, self._items[parts], np.fromiter(passed, np.intp)]))
        found = found if allowed is None else found[allowed[found]]
        top = found[np.argsort(-total[found], kind="stable")[:k]].tolist()

        def reason(at: int) -> str:
            if total[at] > 2 * own[at]:
                dependant, argument = max(passed[at], key=passed[at].__getitem__)
                return f"finds {argument} for {self.tools[dependant].name}"
            column = np.searchsorted(pool, at)
            matched = beliefs[:, column].sum() if at in pool else 0
            if own[at] > 2 * matched and len(below := parts[self._items[parts] == at]):
                return f"reads the item that {self.tools[below[own[below].argmax()]].name} acts on"
            if at not in pool:
                return "no close match"
            row = int(beliefs[:, column].argmax())
            ways = " and ".join(way for way, scores in evidence.items() if scores[row, column] > 0)
            return f"matches {_quoted(intents[row].text)} by {ways}" if ways else "no close match"

        def needed_by(at: int) -> tuple[str, ...]:
            served = (dependant for dependant, _ in passed.get(at, ()) if dependant in chosen)
            return tuple(self.tools[dependant].name for dependant in dict.fromkeys(served))

        chosen = set(top)
        return [Hit(self.tools[at], float(np.log(total[at])), reason(at), needed_by(at)) for at in top]

    def _evidence(
        self, intents: Sequence[Intent], depth: int, allowed: Mask | None
    ) -> tuple[NDArray[np.intp], dict[str, Floats]]:
        """The candidates' positions, in order, and their scores: a row for each intent."""
        dense = self.dense
        queries = [split_words(with_kinds_of_values(intent.text)) for intent in intents]
        keywords = [_ASKING.sub("", query) for query in queries]
        within = np.s_[:] if allowed is None else np.flatnonzero(allowed)
        words = np.zeros((len(intents), len(self.tools)), np.float32)
        for weight, index in ((_BEST_WORDS, self._words), (_BEST_DETAILS, self._details)):
            words[:, within] += weight * _share_of_best(index.scores(keywords)[:, within])
        pool = np.unique(np.arange(len(self.tools))[within][best(words[:, within], depth)])
        if dense is None:
            # Words alone must span the range that the two signals span together.
            return pool, {"meaning": np.zeros_like(words[:, pool]), "words": 2 * words[:, pool]}
        vectors = dense.encode(queries)
        pool = np.union1d(pool, dense.nearest(vectors, depth, allowed))
        return pool, {"meaning": dense.z_scores(vectors, pool), "words": words[:, pool]}

    def _beliefs(self, intents: Sequence[Intent], pool: NDArray[np.intp], scores: Floats) -> Floats:
        odds = scores.copy()
        _, services = np.unique(self._services[pool], return_inverse=True)
        only_asks = all(one.action == Action.READ and is_question(one.text) for one in intents)
        other_kind = _OTHER_KIND_FOR_A_QUESTION if only_asks else _OTHER_KIND
        for row, intent in enumerate(intents):
            # The best match of a service vouches for its other tools.
            peaks = np.full(len(pool), -np.inf, np.float32)
            np.maximum.at(peaks, services, scores[intent.whole])
            odds[row] += peaks[services]
            odds[row] += other_kind * self._actions.other_kind(intent.action, pool)
            odds[row] += _OTHER_NUMBER * self._actions.other_number(intent.text, pool)
        return np.array([[intent.weight] for intent in intents], np.float32) * _softmax(odds)

    def _passed_on(
        self, own: NDArray[np.float64], pool: NDArray[np.intp], task: str
    ) -> dict[int, dict[tuple[int, str], float]]:
        """For each supplier, the belief that it gets, by dependant and argument."""
        gives_id = gives_an_id(task)
        named = {
            thing
            for thing, handle in with_handles(task)
            if not (self._words.knows(handle) or self._details.knows(handle))
        }
        passed: dict[int, dict[tuple[int, str], float]] = {}
        giving = {at: float(own[at]) for at in pool[best(own[pool], _DEPENDANTS)].tolist()}
        floor = own[pool].max() * 1e-4
        for _ in range(_HOPS):
            received: dict[int, float] = {}
            for dependant, belief in giving.items():
                needs = self._needs.get(dependant, ())
                for need in needs:
                    share = _TO_SUPPLIERS_GIVEN_ID if gives_id or need.thing in named else _TO_SUPPLIERS
                    match = _SUPPLIER_MATCH * np.log(own[need.suppliers] + floor)
                    parts = _softmax(need.odds + match.astype(np.float32))
                    for supplier, part in zip(need.suppliers.tolist(), parts.tolist(), strict=True):
                        if part >= _LEAST_PART:
                            gift = share * belief * part / len(needs)
                            shares, key = passed.setdefault(supplier, {}), (dependant, need.argument)
                            shares[key] = shares.get(key, 0) + gift
                            received[supplier] = received.get(supplier, 0) + gift
            giving = received
        return passed


def _share_of_best(scores: Floats) -> Floats:
    return np.asarray(scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-6), np.float32)


def _softmax(odds: Floats) -> Floats:
    raised = np.exp(odds - odds.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), np.float32)


def _quoted(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return f'"{text}"' if len(text) <= _QUOTED_CHARS else f'"{text[: _QUOTED_CHARS - 3]}..."'
