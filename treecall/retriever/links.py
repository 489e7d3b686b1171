"""Finds the tools that belong beside a tool: those that find its identifiers or read its records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.apis import by_api
from treecall.retriever.encoder import Floats
from treecall.retriever.text import arguments, choices, summary
from treecall.tools import Tool
from treecall.tools.resources import conventions
from treecall.tools.resources.index import Resources
from treecall.tools.resources.paths import nouns, parse, without_key
from treecall.tools.resources.resource import Resource, Use
from treecall.tools.resources.words import words

_MAX_SUPPLIERS = 32
_DESCRIPTION_CHARS = 200

# How likely each sort of tool is to be the one that supplies an identifier, as log odds.
_SEARCH, _OWN_LIST, _LISTING, _IN_TITLE, _MENTION = 2.0, 1.5, 0.0, -0.75, -1.5
_PER_OWN_NEED = -1.0


@dataclass(frozen=True, slots=True)
class Need:
    """A need is an argument that takes an identifier, with the tools that may supply one."""

    argument: str
    suppliers: NDArray[np.intp]
    odds: Floats


class Links:
    """Links tools by their positions in the catalog. A tool with no item or no list is linked to itself."""

    def __init__(self, tools: Sequence[Tool], resources: Resources) -> None:
        positions = {tool.name: at for at, tool in enumerate(tools)}
        uses = [resources.use_of(tool) for tool in tools]

        def placed(others: Iterator[Tool | None]) -> NDArray[np.intp]:
            found = (positions.get(one.name, at) if one else at for at, one in enumerate(others))
            return np.fromiter(found, np.intp)

        self.items = placed(map(_item, tools, uses))
        """For /movies/{id}/reviews, this has GET /movies/{id}, which often holds the answer too."""
        self.lists = placed(map(_list_of_what_changes, uses))
        """For a tool that changes, deletes or acts on a record, this has the list of such records."""
        self.needs: dict[int, list[Need]] = {}
        for members in by_api(tools):
            self.needs |= _needs({at: (tools[at], uses[at]) for at in members}, positions)


def _item(tool: Tool, use: Use | None) -> Tool | None:
    named = list(use.records_named_by(tool).values()) if use and not tool.is_write else []
    return named[-1].get if named else None


def _list_of_what_changes(use: Use | None) -> Tool | None:
    return use.resource.listing if use and use.role in ("update", "delete", "action") else None


def _needs(api: dict[int, tuple[Tool, Use | None]], positions: dict[str, int]) -> dict[int, list[Need]]:
    wanted = {at: _wanted(*one) for at, one in api.items()}
    if not any(wanted.values()):
        return {}
    offers = defaultdict[str, list[tuple[float, int]]](list)
    for at, (tool, use) in api.items():
        for thing, odds in _supplied(tool, use).items():
            if thing not in wanted[at]:
                offers[thing].append((odds + _PER_OWN_NEED * len(wanted[at]), at))
    for offered in offers.values():
        offered[:] = sorted(offered, key=lambda offer: -offer[0])[:_MAX_SUPPLIERS]
    needs = defaultdict[int, list[Need]](list)
    for at, things in wanted.items():
        for thing, (argument, listing) in things.items():
            offered = offers[thing]
            if listing and (own := positions.get(listing.name)) is not None and own != at:
                # A resource's own list is sure to have the key. Beside it, only a search is worth a place.
                searches = {other: odds for odds, other in offered if odds > _LISTING}
                offered = [(odds, other) for other, odds in ({own: _OWN_LIST} | searches).items()]
            if offered:
                chances, suppliers = zip(*offered, strict=True)
                needs[at].append(Need(argument, np.array(suppliers, np.intp), np.array(chances, np.float32)))
    return needs


def _wanted(tool: Tool, use: Use | None) -> dict[str, tuple[str, Tool | None]]:
    """Gives each kind of thing whose identifier the tool takes, with the argument and any list of its own."""
    named = use.records_named_by(tool) if use else {}
    found = {kind: (name, _own_list(one)) for name, one in named.items() for kind in _kinds(one.noun)[-1:]}
    required = tool.schema.get("required", ())
    for name, schema in arguments(tool).items():
        if name in named or not conventions.is_id(name) or choices(schema):
            continue
        thing = conventions.without_id(name)
        if name in required or (tool.is_write and not thing):
            for kind in _kinds(thing)[-1:] or _whose_id(tool, name, schema):
                found.setdefault(kind, (name, None))
    return found


def _own_list(resource: Resource) -> Tool | None:
    """Gives a resource's list, unless it lies apart from the records, like /discover/movie.

    Such a list may lack some of them.
    """
    if resource.listing and resource.get:
        collection = without_key(parse(resource.get.path).route)
        if nouns(parse(resource.listing.path).route)[:1] != nouns(collection)[:1] and not resource.create:
            return None
    return resource.listing


def _whose_id(tool: Tool, name: str, schema: dict[str, object]) -> list[str]:
    """Gives the kind that a bare `id` identifies: what its path has before it, or else the tool's subject."""
    before, is_in_path, _ = tool.path.partition(f"{{{name}}}")
    if is_in_path:
        return _subject(before)[-1:]
    described = _kinds(str(schema.get("description", ""))[:_DESCRIPTION_CHARS])
    about = _subject(tool.path) or _kinds(tool.name)
    return [kind for kind in about if kind in described and not conventions.is_id(kind)][-1:] or about[-1:]


def _supplied(tool: Tool, use: Use | None) -> dict[str, float]:
    """Gives the kinds of things whose identifiers the tool's reply should hold, each with its log odds."""
    is_search = conventions.says_it_searches(tool)
    if tool.is_write and not is_search:
        return {}
    owners = [_owner(path) for path in tool.outputs if conventions.is_id(path.rpartition(".")[2])]
    found = dict.fromkeys(filter(None, owners), _MENTION)
    title = _kinds(f"{tool.name} {summary(tool)}")
    subject = _subject(tool.path) or title
    if is_search and use and use.role == "list" and use.resource.key_arguments:
        return found | dict.fromkeys(_kinds(use.resource.noun)[-1:], _SEARCH)
    if is_search:
        kinds = _kinds(" ".join(one for schema in arguments(tool).values() for one in choices(schema)))
        return found | dict.fromkeys((*subject, *title, *kinds), _SEARCH)
    if "" in owners and not parse(tool.path).placeholders:
        found |= dict.fromkeys(title, _IN_TITLE)
    # /dagWarnings lists warnings, and only mentions DAGs.
    listed = _kinds(use.resource.noun)[-1:] if use else _subject(tool.path)[-1:] or title
    return found | dict.fromkeys(subject, _MENTION) | dict.fromkeys(listed, _LISTING)


def _owner(field: str) -> str:
    """Gives `author` for `results.author.id`, and an empty text for the id of the reply's own records."""
    *holders, last = field.split(".")
    inside = [one for one in holders if one not in conventions.ENVELOPES]
    return "".join(_kinds(" ".join((*inside, conventions.without_id(last))))[-1:])


def _subject(path: str) -> list[str]:
    """Gives the kinds that a path names after its last placeholder."""
    return _kinds(" ".join(nouns(parse(path.rpartition("}")[2]).route)))


def _kinds(text: str) -> list[str]:
    return [conventions.kind_of(word) for word in words(text)]
