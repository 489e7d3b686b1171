"""Takes queries with the tools that they need from runs, checks them against the catalog, and splits them."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from treecall.config import Config
from treecall.errors import ConfigError
from treecall.learning.stored_runs import stored_runs
from treecall.tools.resources.words import words
from treecall.tools.sources.naming import name_for

logger = logging.getLogger(__name__)

MIN_QUERIES = 25
MAX_HELD_OUT = 2000
_HELD_OUT_SHARE = 0.2
_UNKNOWN_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Pair:
    query: str
    tools: frozenset[str]
    place: str
    """This says where the pair came from, for a message to name."""


async def pairs_from_runs(config: Config) -> list[Pair]:
    """Pairs the newest completed runs that are not rated bad with the tools that led to their answers."""
    return [
        Pair(run.input, tools, f"run {run.id}")
        async for run in stored_runs(config)
        if run.rating != "bad" and (tools := frozenset(call.name for call in run.useful_calls()))
    ]


def in_catalog(pairs: Iterable[Pair], catalog: Collection[str]) -> list[Pair]:
    """Gives the pairs under the catalog's names. A tool that it lacks is left out, with a warning."""
    kept = []
    unknown: defaultdict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        tools = set()
        for written in sorted(pair.tools):
            # People copy an operation's id from its document, and importing may have respelled it.
            if (name := written) in catalog or (name := name_for(written, "", "")) in catalog:
                tools.add(name)
            else:
                unknown[written].append(pair.place)
        if tools:
            kept.append(replace(pair, tools=frozenset(tools)))
    for name, places in list(unknown.items())[:_UNKNOWN_SHOWN]:
        close = get_close_matches(name, catalog, 1)
        others = f" and {len(places) - 1:,} more" if places[1:] else ""
        fix = f"did you mean {close[0]!r}?" if close else "`treecall tools list` shows the names."
        logger.warning("Left out the unknown tool %.80r (%s%s); %s", name, places[0], others, fix)
    if len(unknown) > _UNKNOWN_SHOWN:
        logger.warning("Left out %d more unknown tools.", len(unknown) - _UNKNOWN_SHOWN)
    return kept


def split(pairs: Iterable[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Splits pairs into a part to train on and a part to hold out, whatever order they come in.

    Queries that differ only in case, spacing or punctuation become one, with the tools of them all.
    """
    alike: defaultdict[bytes, list[Pair]] = defaultdict(list)
    for pair in pairs:
        alike[hashlib.sha256(f"{seed} {''.join(words(pair.query))}".encode()).digest()].append(pair)
    if len(alike) < MIN_QUERIES:
        raise ConfigError(
            f"training needs at least {MIN_QUERIES} different queries with tools of the catalog, and there "
            f"are {len(alike)}; add more with --pairs FILE or --from-runs"
        )
    merged = [
        replace(min(group, key=lambda p: p.query), tools=frozenset().union(*(p.tools for p in group)))
        for _, group in sorted(alike.items())
    ]
    held_out = min(round(len(merged) * _HELD_OUT_SHARE), MAX_HELD_OUT)
    return merged[held_out:], merged[:held_out]
