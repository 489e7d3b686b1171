"""How much a field matters. Throughout, a cost is low for what should be shown early."""

from treecall.compression.formats.json_values import Path
from treecall.compression.relevance.question import key_words
from treecall.compression.relevance.value_kinds import Kind
from treecall.compression.relevance.vocabulary import IDS, NAMES, PAGING, SUMMARY

_KIND_COSTS = {
    Kind.LIST: 1.7,
    Kind.NUMBER: 1.8,
    Kind.PHRASE: 1.8,
    Kind.DATE: 2.0,
    Kind.PROSE: 2.2,
    Kind.FLAG: 2.4,
    Kind.CODE: 3.0,
    Kind.LINK: 3.4,
    Kind.EMPTY: 3.8,
}


def naming(path: Path, kind: Kind) -> float:
    """From 0 to about 1: how well the field tells a person which record this is."""
    if kind not in (Kind.PHRASE, Kind.PROSE) or not path or not (words := key_words(path[-1])):
        return 0.0
    return NAMES.get("_".join(words)) or 0.6 * NAMES.get(words[-1], 0.0)


def is_id(path: Path) -> bool:
    return bool(path) and "_".join(key_words(path[-1])) in IDS


def is_paging(path: Path) -> bool:
    """A cursor or a link to the next page, by its own name or its parent's (`links.next.href`)."""
    parent = key_words(path[-2]) if len(path) > 1 else []
    return bool(path) and (not PAGING.isdisjoint(key_words(path[-1])) or parent == ["next"])


def is_summary(path: Path) -> bool:
    """Totals and errors: what a reply says of itself."""
    words = key_words(path[-1]) if path else []
    return bool(words) and words[0] in SUMMARY


def usual_cost(path: Path, kind: Kind) -> float:
    """What a field costs when nobody asks for it."""
    if kind is Kind.EMPTY:
        return _KIND_COSTS[kind]
    if is_id(path):
        return 0.6 if len(path) == 1 else 1.0
    return _KIND_COSTS[kind] * (1 - 0.8 * min(1.0, naming(path, kind)))
