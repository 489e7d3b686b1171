"""Which tools find the identifiers that other tools need, as far as the documents tell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.encoder import Floats
from treecall.retriever.text import arguments, choices, singular, summary, words
from treecall.tools import Tool

_IDENTIFIERS = frozenset({"id", "uid", "uuid", "guid", "gid", "sid", "uri", "slug"})
_SEARCHES = frozenset({"search", "find", "lookup", "autocomplete"})
_ENVELOPES = frozenset(map(singular, ("data", "items", "results", "value", "nodes", "edges", "response")))
_MAX_SUPPLIERS = 32

# How likely each sort of tool is to be the one that supplies an identifier, as log odds.
_SEARCH, _OWN_COLLECTION, _LISTING, _MENTION = 2.0, 1.5, 0.0, -1.5
_PER_OWN_NEED = -1.0


@dataclass(frozen=True, slots=True)
class Need:
    thing: str
    argument: str
    suppliers: NDArray[np.intp]
    odds: Floats


def api_of(tool: Tool) -> tuple[str | None, ...]:
    """Identifiers mean nothing outside one API. A gateway has many, each under /category/service/."""
    folders = tool.path.split("/")[1:-1]
    behind_gateway = (
        len(folders) == len(tool.tags) == 2 and _nouns(folders[1])[-1:] == _nouns(tool.tags[1])[-1:]
    )
    return tool.source, tool.document, tool.endpoint.server, folders[1] if behind_gateway else ""


def find_items(tools: Sequence[Tool]) -> NDArray[np.intp]:
    """For /movies/{id}/reviews, the position of GET /movies/{id}, which often holds the answer too.

    A tool with no such item has its own position.
    """
    paths = [(api_of(tool), _unnamed(tool.path)) for tool in tools]
    readers = {path: at for at, path in enumerate(paths) if tools[at].method == "GET"}
    items = [readers.get((api, path.partition("}")[0] + "}"), at) for at, (api, path) in enumerate(paths)]
    return np.array(items, np.intp)


def find_needs(tools: Sequence[Tool]) -> dict[int, list[Need]]:
    """By position in `tools`. Only a read, or a search that is posted, is ever a supplier."""
    apis: dict[object, list[int]] = defaultdict(list)
    for at, tool in enumerate(tools):
        apis[api_of(tool)].append(at)
    needs: dict[int, list[Need]] = {}
    for members in apis.values():
        wanted = {at: dict(_wanted(tools[at])) for at in members}
        things = {thing for one in wanted.values() for thing in one}
        offers: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for at in members:
            if things and (not tools[at].is_write or _SEARCHES.intersection(_nouns(tools[at].name))):
                for thing, odds in _supplied(tools[at]).items():
                    if thing in things and thing not in wanted[at]:
                        offers[thing].append((odds + _PER_OWN_NEED * len(wanted[at]), at))
        lists = {_unnamed(tools[at].path.rstrip("/")): at for at in members if tools[at].method == "GET"}
        best = {thing: _likeliest(offered) for thing, offered in offers.items()}
        for at, one in wanted.items():
            met = []
            for thing, argument in one.items():
                # A path's own collection is sure to have the id. Beside it, only a search is worth a place.
                folder, in_path, _ = tools[at].path.partition(f"/{{{argument}}}")
                if in_path and (own := lists.get(_unnamed(folder))) is not None:
                    searches = [
                        offer for offer in offers.get(thing, ()) if offer[0] > _LISTING and offer[1] != own
                    ]
                    met.append(Need(thing, argument, *_likeliest([(_OWN_COLLECTION, own), *searches])))
                elif thing in best:
                    met.append(Need(thing, argument, *best[thing]))
            if met:
                needs[at] = met
    return needs


def _unnamed(path: str) -> str:
    return re.sub(r"{[^{}]*}", "{}", path)


def _likeliest(offers: list[tuple[float, int]]) -> tuple[NDArray[np.intp], Floats]:
    odds, positions = zip(*sorted(offers, key=lambda offer: -offer[0])[:_MAX_SUPPLIERS], strict=True)
    return np.array(positions, np.intp), np.array(odds, np.float32)


def _wanted(tool: Tool) -> Iterator[tuple[str, str]]:
    """Each thing whose identifier the tool takes, with the argument that takes it."""
    required = tool.schema.get("required", ())
    for name, schema in arguments(tool).items():
        said = _nouns(name)
        before, in_path, _ = tool.path.partition(f"{{{name}}}")
        if not said or choices(schema) or not (name in required or (tool.is_write and len(said) == 1)):
            continue
        if said[-1] not in _IDENTIFIERS:
            # As in /repos/{repo} and /issues/{issue_number}.
            if in_path and said[0] in _nouns(before.rstrip("/").rpartition("/")[2]):
                yield said[0], name
        elif len(said) > 1:
            yield said[-2], name
        elif in_path:
            yield from ((thing, name) for thing in _subject(before)[-1:])
        else:
            described = _nouns(str(schema.get("description", ""))[:200])
            own = _subject(tool.path)[-1:] or _nouns(tool.name)[-1:]
            named = [thing for thing in own if thing in described] or _named_beside_id(described) or own
            yield from ((thing, name) for thing in named[:1])


def _named_beside_id(described: Sequence[str]) -> list[str]:
    """As in "the id of the order"."""
    pattern = rf"\b(?:{'|'.join(_IDENTIFIERS)}|list) (?:of|for) (?:the |an? )?(\w+)"
    return re.findall(pattern, " ".join(described))


def _supplied(tool: Tool) -> dict[str, float]:
    """The things whose identifiers the tool's reply should hold."""
    found: dict[str, float] = {}
    has_own_id = False
    for path in tool.outputs:
        holder, _, field = path.rpartition(".")
        if (said := _nouns(field)) and said[-1] in _IDENTIFIERS:
            owners = [word for word in (*_nouns(holder), *said[:-1]) if word not in _ENVELOPES]
            found |= dict.fromkeys(owners[-1:], _MENTION)
            has_own_id |= not owners
    title = _nouns(f"{tool.name} {summary(tool)}")
    subject = _subject(tool.path) or title
    if _SEARCHES.intersection((*subject, *_nouns(tool.name))):
        kinds = [noun for schema in arguments(tool).values() for noun in _nouns(" ".join(choices(schema)))]
        return found | dict.fromkeys((*subject, *title, *kinds), _SEARCH)
    if has_own_id and "{" not in tool.path:
        found |= dict.fromkeys(title, _LISTING + _MENTION / 2)
    # /dagWarnings lists warnings, and only mentions DAGs.
    head = _subject(tool.path)[-1:] or subject
    return found | dict.fromkeys(subject, _MENTION) | dict.fromkeys(head, _LISTING)


def _subject(path: str) -> tuple[str, ...]:
    """The words after a path's last placeholder."""
    return _nouns(path.partition("?")[0].rpartition("}")[2].removesuffix(".json"))


@lru_cache(maxsize=1 << 14)
def _nouns(text: str) -> tuple[str, ...]:
    return tuple(map(singular, words(text)))
