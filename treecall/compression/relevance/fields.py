"""Works out how much each field matters to a question. A low cost means that it should be shown early."""

import math
import re
from collections import Counter
from functools import lru_cache
from statistics import fmean

from treecall.compression.focus import Focus, Likeness
from treecall.compression.relevance.search import SearchTerm, ends_of, find_matches, terms_of
from treecall.compression.relevance.shape import Shape, ShapeColumn
from treecall.compression.relevance.value_kinds import ValueKind
from treecall.tools.formats.json_values import Path
from treecall.tools.resources.conventions import is_key, name_worth
from treecall.tools.resources.identities import UNKNOWN, Identity
from treecall.tools.resources.words import words

# These are conventions of APIs' keys, and hold whatever the language of the question.
_PAGING = frozenset({"next", "cursor", "continuation", "continue", "marker", "after", "more", "offset"})
_ABOUT_THE_REPLY = frozenset({"total", "count", "page", "error", "errors", "message"})

_KIND_COSTS = {
    ValueKind.LIST: 1.4,
    ValueKind.NUMBER: 1.5,
    ValueKind.PHRASE: 1.6,
    ValueKind.DATE: 1.6,
    ValueKind.PROSE: 2.2,
    ValueKind.FLAG: 2.4,
    ValueKind.CODE: 3.0,
    ValueKind.LINK: 2.2,
    ValueKind.EMPTY: 3.8,
}
_KIND_WORDS = {ValueKind.DATE: "date", ValueKind.LINK: "link"}
_KEY_CHARS, _SHORT_KEY_CHARS = 80, 20
_MOST_KEYS, _MOST_NOTES = 400, 100
_FEW_LINKS = 3
_MOST_WORDS = 12


@lru_cache(maxsize=20_000)
def key_words(key: str) -> tuple[str, ...]:
    """Splits a key into words, so that `pageURL` and `page_url` both give page and url."""
    return tuple(words(key[:_KEY_CHARS]))


def is_id(path: Path) -> bool:
    return bool(path) and is_key(path[-1][:_KEY_CHARS])


def is_paging(path: Path) -> bool:
    """Says whether a field leads to the next page, by its own name or its parent's (`links.next.href`)."""
    parent = key_words(path[-2]) if path[1:] else ()
    return bool(path) and (not _PAGING.isdisjoint(key_words(path[-1])) or parent == ("next",))


def terms_in(focus: Focus) -> tuple[SearchTerm, ...]:
    arguments = ends_of(" ".join(map(str, focus.arguments.values())))
    return terms_of(f"{ends_of(focus.thought)}\n{ends_of(focus.task)}", arguments)


def rank(root: Shape, focus: Focus, likeness: Likeness | None) -> None:
    shapes, terms = list(root.everything()), terms_in(focus)
    outermost = {root, *(column.inner for column in root.columns)}
    for shape in shapes:
        _identify(shape, focus.identity if shape in outermost else UNKNOWN)
        find_matches(shape, terms)
    keys = {key: column.kind for shape in shapes[::-1] for column in shape.columns for key in column.path}
    named = dict(_named(tuple(keys), terms))
    if likeness and focus.task and keys:
        for key, meant in zip(keys, _meant(keys, focus, likeness), strict=False):
            named[key] = min(max(named[key], meant) + 0.15 * min(named[key], meant), 1)
    if focus.is_write:
        named |= dict.fromkeys(focus.arguments.keys() & keys.keys(), 0.8)
    for shape in shapes:
        _price(shape, named, is_root=shape is root)


def _identify(shape: Shape, identity: Identity) -> None:
    """Finds the columns that hold the key and the name of a shape's records."""
    usual = {one.path: one for one in shape.columns if one.filled > 1 / 3 and not one.inner}
    fields = dict.fromkeys(path[0] for path in usual if path and len(path[0]) <= _KEY_CHARS)
    shape.keys = [usual[path] for path in identity.key_among(fields) if path in usual]
    if not identity.keys and any(map(_is_long, shape.keys)):
        # No path is known to take it, so a short key such as `HD-7` is worth more than a UUID.
        short = (one for path, one in usual.items() if len(path) == 1 and is_id(path) and not _is_long(one))
        shape.keys = [one for one in short if one.variety == 1][:1] or shape.keys
    names = [usual[name,] for name in identity.names if (name,) in usual]
    shape.label = max(names or usual.values(), key=_telling, default=None)


def _is_long(column: ShapeColumn) -> bool:
    return isinstance(value := column.values[0], str) and len(value) > _SHORT_KEY_CHARS


def _price(shape: Shape, named: dict[str, float], *, is_root: bool) -> None:
    """Gives each column of a shape its cost. The shapes inside it must have been priced already."""
    sizes = Counter(one.path[:at] for one in shape.columns for at in range(1, len(one.path)))
    sites = Counter(_site(column) for column in shape.columns if column.kind is ValueKind.LINK)
    for column in shape.columns:
        *parents, own = [named[key] for key in column.path] or [0.0]
        inside = max(one.asked for one in column.inner.columns) if column.inner else 0.0
        around = fmean(parents[-1:] * 2 + parents or [0])
        is_constant = shape.size > 3 and column.variety < 0.2 and not column.inner
        column.asked = (1 - (1 - 0.85 * max(own, 0.7 * inside)) * (1 - 0.55 * around)) / (1 + is_constant)
        # A small object is a part of its record, and a large one is another record.
        levels = (min(0.9, 0.2 * math.log2(sizes[column.path[:at]])) for at in range(1, len(column.path)))
        column.depth = sum(levels) * (1 - 0.85 * column.asked)
        column.cost = _cost(column, shape, is_root=is_root) + column.depth
        if column.kind is ValueKind.LINK and sites[_site(column)] > _FEW_LINKS:  # The API's links to itself.
            column.cost += 1.2 * (1 - own**4)
    shape.columns.sort(key=lambda column: column.cost)


@lru_cache(maxsize=1024)
def _named(keys: tuple[str, ...], terms: tuple[SearchTerm, ...]) -> dict[str, float]:
    """Scores from 0 to 1 how far the question has each key's words. A word that many keys have says less."""
    holders = Counter(word for key in keys for word in key_words(key))
    whole = {term.word.decode() for term in terms}
    said = {
        word: max((term.weight**0.2 for term in terms if term.finds(word)), default=0.0) / count**0.15
        for word, count in holders.items()
    }
    scores = {key: [said[word] for word in key_words(key)] or [0.0] for key in keys}
    return {
        key: max(own) * (0.4 + 0.6 * fmean(own)) if key.lower() not in whole or key.isalpha() else 1.0
        for key, own in scores.items()
    }


def _meant(keys: dict[str, ValueKind], focus: Focus, likeness: Likeness) -> list[float]:
    """Scores from 0 to about 1 how far each key's meaning is closer to the question than the other keys'."""
    texts = [
        " ".join([*key_words(key), _KIND_WORDS.get(kind, "")]).strip()
        for key, kind in list(keys.items())[:_MOST_KEYS]
    ]
    # A document's words help where a key is cryptic, and must not hurt where it is not.
    noted = {at: focus.notes[key] for at, key in enumerate(list(keys)[:_MOST_NOTES]) if focus.notes.get(key)}
    task = ends_of(focus.task)
    longest = sorted(dict.fromkeys(re.findall(r"[^\W\d_]{3,30}", task.lower())), key=len)[-_MOST_WORDS:]
    scores = likeness([task, *longest], [*texts, *noted.values()])
    if not scores:
        return []
    by_note = dict(zip(noted, scores[len(texts) :], strict=True))
    scores = [max(score, by_note.get(at, score)) for at, score in enumerate(scores[: len(texts)])]
    usual = sorted(scores)[len(scores) // 3]
    return [0.9 * max(score - usual, 0) / (max(scores) - usual + 0.06) for score in scores]


def _site(column: ShapeColumn) -> str:
    return str(next(filter(None, column.values), ""))[:18]


def _naming(column: ShapeColumn) -> float:
    if column.kind not in (ValueKind.PHRASE, ValueKind.PROSE) or not column.path:
        return 0.0
    return name_worth(column.path[-1][:_KEY_CHARS])


def _telling(column: ShapeColumn) -> float:
    plain = {ValueKind.PHRASE: 0.25, ValueKind.DATE: 0.15, ValueKind.PROSE: 0.1}.get(column.kind, 0.05)
    name = max(_naming(column), 0.2 * is_id(column.path), plain)
    return float(name * (0.1 + column.variety) * column.filled**1.5 / (3 + len(column.path)))


def _cost(column: ShapeColumn, shape: Shape, *, is_root: bool) -> float:
    path, kind = column.path, column.kind
    is_about_the_reply = is_paging(path) or (path and _ABOUT_THE_REPLY.intersection(key_words(path[-1])[:1]))
    if is_root and kind is not ValueKind.EMPTY and is_about_the_reply:
        return 0.0 if is_paging(path) else 0.5
    if (column is shape.label and not is_root) or len(shape.columns) == 1:
        return 0.0
    cost = _KIND_COSTS[kind] * (1 - 0.8 * min(1.0, _naming(column)))
    if kind is not ValueKind.EMPTY and (
        is_id(path) or column in shape.keys or (kind is ValueKind.LINK and len(shape.columns) <= 4)
    ):
        # In so small a record, a link is the id. Where names repeat, only the id tells records apart.
        cost = 0.6 if not shape.label or shape.label.variety == 1 or column.variety < 1 else 0.05
    if column.inner and is_root and not (shape.label and _naming(shape.label)):  # It is only an envelope.
        cost *= 1 - 0.9 * column.inner.size / sum(one.inner.size for one in shape.columns if one.inner)
    return cost * math.pow(1 - column.asked, 1.3)
