"""Makes one ranking from all the evidence. Everything here blocks.

Each intent spreads one unit of belief over the tools, so that each thing asked for gets a tool.
The model's guess, if there is one, shifts that belief.
A tool then passes belief on to the item that it acts on, and to the tools that find its identifiers.
A write is never among the hits without the list of the records that it changes.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treecall.config.policies import WriteRule
from treecall.retriever.beliefs import log_beliefs, softmax
from treecall.retriever.dense import DenseIndex, Mask, best
from treecall.retriever.encoder import Floats
from treecall.retriever.evidence import Evidence
from treecall.retriever.guesses import Guess
from treecall.retriever.intents import Intent, read_intents
from treecall.retriever.links import Links
from treecall.retriever.literals import gives_an_id
from treecall.retriever.mix import KINDS, Mix
from treecall.tools import Tool
from treecall.tools.resources.index import Resources
from treecall.tools.sources.settings import is_withheld

DEPTH = 100
"""Each index gives this many candidates for each intent."""
_DEPENDANTS = 20
_HOPS = 2
_LEAST_PART = 0.1
_QUOTED_CHARS = 60
_WORTH_NAMING = 0.5
"""A kind of evidence is given as a reason only if it favours a tool by these log odds."""
_IN_WORDS = {
    "route": "kind of action",
    "reading": "kind of action",
    "action": "kind of action",
    "group_words": "related tools",
    "gaps": "values given",
    "company": "main resource",
    "references": "main resource",
    "creates": "kind of action",
    "depth": "short path",
    "breadth": "many options",
    "values": "values given",
}

# Shares of a tool's belief, chosen on the development sets of benchmarks/retrieval.
_TO_ITEM = 0.1
_TO_SUPPLIERS = 0.7
_TO_SUPPLIERS_GIVEN_ID = 0.15
_BELOW_BEST = 0.9
_SUPPLIER_MATCH = 0.1
"""This is how much a supplier's own match with the task counts in the choice among suppliers."""
# What a guess counts for against the task itself, and in log odds its method.
_GUESSED_TITLE, _GUESSED_METHOD = 0.7, 1.5
_UNGUESSED = 0.1
"""A guess leaves this share of belief alone, since it names one operation and a task may need several."""


@dataclass(frozen=True, slots=True)
class Hit:
    tool: Tool
    score: float
    """The score is the logarithm of the belief that the task needs this tool, so higher is better."""
    reason: str = ""
    """This says in a few words why the tool ranked where it did."""
    needed_by: tuple[str, ...] = ()
    """These are the names of the hits for which this tool finds an identifier."""


@dataclass(frozen=True, slots=True)
class Limit:
    """A limit is the part of the catalog that a search may find."""

    sources: tuple[str, ...] | None
    writes: bool
    write_rules: tuple[WriteRule, ...] = ()

    def allows(self, tool: Tool) -> bool:
        if is_withheld(tool, self.write_rules):
            return False
        return (self.sources is None or tool.source in self.sources) and (self.writes or not tool.is_write)


@dataclass(frozen=True, slots=True)
class Lead:
    """A lead holds the candidates that the model's guess finds, with the log odds of each."""

    title: str
    pool: NDArray[np.intp]
    odds: Floats

    def applied(self, beliefs: Floats, pool: NDArray[np.intp]) -> Floats:
        odds = np.full(len(pool), self.odds.min())
        odds[np.searchsorted(pool, self.pool)] = self.odds
        shifted = softmax(np.log(beliefs + np.finfo(np.float32).tiny) + odds) * beliefs.sum()
        return np.asarray(_UNGUESSED * beliefs + (1 - _UNGUESSED) * shifted, np.float32)


class Ranker:
    def __init__(self, tools: Sequence[Tool], resources: Resources) -> None:
        self.tools = tools
        self.evidence = Evidence(tools, resources)
        self._links = Links(tools, resources)

    def __getstate__(self) -> dict[str, object]:
        """Pickles what has been worked out, without the tools. Whoever loads the ranker supplies those."""
        return vars(self) | {"tools": ()}

    def lead(self, guess: Guess, dense: DenseIndex | None, allowed: Mask | None) -> Lead:
        pool, apis, _, evidence = self.evidence.gather([Intent(guess.title, 1, 0)], DEPTH, dense, allowed)
        evidence[..., KINDS.index("gaps")] = 0  # A title never has the values that its task has.
        agrees = np.array([self.tools[at].method == guess.method for at in pool], np.float32)
        odds = _GUESSED_TITLE * log_beliefs(evidence, apis, _weights(dense))[0] + _GUESSED_METHOD * agrees
        return Lead(guess.title, pool, odds)

    def rank(
        self,
        messages: Sequence[str],
        k: int,
        dense: DenseIndex | None,
        allowed: Mask | None = None,
        lead: Lead | None = None,
        *,
        explains: bool = True,
    ) -> list[Hit]:
        """Finds the best `k` tools for the user's messages, oldest first. `allowed` must allow at least one.

        Unless it `explains`, the hits have no `reason`, which saves a tenth of the time.
        """
        intents = read_intents(messages)
        also = lead.pool if lead else None
        pool, apis, weights, evidence = self.evidence.gather(intents, max(k, DEPTH), dense, allowed, also)
        mix, items = _weights(dense), self._links.items
        beliefs = weights[:, None] * np.exp(log_beliefs(evidence, apis, mix))
        own = np.full(len(self.tools), np.finfo(np.float64).tiny)
        own[pool] += lead.applied(beliefs.sum(axis=0), pool) if lead else beliefs.sum(axis=0)
        direct = own.copy()
        parts = pool[items[pool] != pool]
        np.add.at(own, items[parts], _TO_ITEM * own[parts])
        passed = self._passed_on(own, pool, intents[0].text)
        total = own.copy()
        for supplier, shares in passed.items():
            total[supplier] += sum(shares.values())
        # However many tools it serves, a means does not come before the best match.
        total = np.minimum(total, direct + _BELOW_BEST * (direct.max() - direct))
        found = np.unique(np.concatenate([pool, items[parts], np.fromiter(passed, np.intp)]))
        found = found if allowed is None else found[allowed[found]]
        ranked = found[np.argsort(-total[found], kind="stable")].tolist()
        chosen = self._with_lists(ranked, k, allowed)
        top = sorted(chosen, key=lambda at: -total[at])

        def reason(at: int) -> str:
            if chosen[at] != at:
                return f"lists what {self.tools[chosen[at]].name} changes"
            if total[at] > 2 * own[at]:
                dependant, argument = max(passed[at], key=passed[at].__getitem__)
                return f"finds {argument} for {self.tools[dependant].name}"
            column = np.searchsorted(pool, at)
            if own[at] > 2 * direct[at] and len(below := parts[items[parts] == at]):
                return f"reads the item that {self.tools[below[own[below].argmax()]].name} acts on"
            if at not in pool:
                return "no close match"
            if lead and direct[at] > 2 * beliefs[:, column].sum():
                return f"matches the model's guess, {_quoted(lead.title)}"
            row = int(beliefs[:, column].argmax())
            ways = _what_counted((evidence[row, column] - evidence[row].mean(axis=0)) * mix[0])
            return f"matches {_quoted(intents[row].text)} by {ways}" if ways else "no close match"

        def needed_by(at: int) -> tuple[str, ...]:
            served = [dependant for dependant, _ in passed.get(at, ()) if dependant in chosen]
            served += (other for other in top if other != at and self._links.lists[other] == at)
            return tuple(self.tools[dependant].name for dependant in dict.fromkeys(served))

        return [
            Hit(self.tools[at], float(np.log(total[at])), reason(at) if explains else "", needed_by(at))
            for at in top
        ]

    def _with_lists(self, ranked: Sequence[int], k: int, allowed: Mask | None) -> dict[int, int]:
        """Takes up to `k` tools. Each maps to itself, or to the write for whose sake it is there."""
        chosen: dict[int, int] = {}
        for at in ranked:
            listing = int(self._links.lists[at])
            brings = listing not in chosen and k > 1 and (allowed is None or allowed[listing])
            new = {listing: at, at: at} if brings else {at: at}
            if len(chosen.keys() | new.keys()) <= k:
                chosen |= new
            if len(chosen) == k:
                break
        return chosen

    def _passed_on(
        self, own: NDArray[np.float64], pool: NDArray[np.intp], task: str
    ) -> dict[int, dict[tuple[int, str], float]]:
        """Works out the belief that each supplier of identifiers gets, by dependant and argument."""
        share = _TO_SUPPLIERS_GIVEN_ID if gives_an_id(task) else _TO_SUPPLIERS
        passed: dict[int, dict[tuple[int, str], float]] = {}
        giving = {at: float(own[at]) for at in pool[best(own[pool], _DEPENDANTS)].tolist()}
        floor = own[pool].max() * 1e-4
        for _ in range(_HOPS):
            received: dict[int, float] = {}
            for dependant, belief in giving.items():
                needs = self._links.needs.get(dependant, ())
                for need in needs:
                    match = _SUPPLIER_MATCH * np.log(own[need.suppliers] + floor)
                    parts = softmax(need.odds + match.astype(np.float32))
                    for supplier, part in zip(need.suppliers.tolist(), parts.tolist(), strict=True):
                        if part >= _LEAST_PART:
                            gift = share * belief * part / len(needs)
                            shares, key = passed.setdefault(supplier, {}), (dependant, need.argument)
                            shares[key] = shares.get(key, 0) + gift
                            received[supplier] = received.get(supplier, 0) + gift
            giving = received
        return passed


def _weights(dense: DenseIndex | None) -> Floats:
    return (dense.encoder.mix if dense else Mix()).weights


def _what_counted(advantages: Floats) -> str:
    """Names the kinds of evidence that favour a tool over the average candidate, the strongest first."""
    ways: dict[str, float] = defaultdict(float)
    for name, advantage in zip(KINDS, advantages.tolist(), strict=True):
        ways[_IN_WORDS.get(name, name)] += advantage
    return ", ".join(sorted((way for way in ways if ways[way] > _WORTH_NAMING), key=lambda way: -ways[way]))


def _quoted(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return f'"{text}"' if len(text) <= _QUOTED_CHARS else f'"{text[: _QUOTED_CHARS - 3]}..."'
