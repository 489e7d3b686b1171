"""Parses path templates for all other modules, ignoring placeholders' names, `.json` and a final slash."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from treecall.tools.resources.words import snake, stem

SLOT = "{}"
"""This stands in a route for a placeholder."""

Route = tuple[str, ...]
"""A route is a path's segments, the fixed ones in snake case. Paths to the same thing have the same route."""

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_FORMAT = re.compile(r"\.(?:json|\{format\})$", re.IGNORECASE)
# These begin a segment too: OData's `Books('{id}')`, Google's `{name}:cancel`, and Slack's `users.list`.
_SEPARATOR = re.compile(
    r"/|\((?:\w+=)?'?(?=\{)|(?<=\})'?(?:\)|,\w+='?)|(?<=\}):|(?<=[a-z])[.:](?=[a-z]+(?:[A-Z.]|$))"
)
_VERSION = re.compile(r"apis?|rest|v?\d[a-z0-9_]*")


@dataclass(frozen=True, slots=True)
class PathTemplate:
    route: Route
    placeholders: tuple[str, ...]


@lru_cache(maxsize=1 << 15)
def parse(path: str) -> PathTemplate:
    path = _FORMAT.sub("", re.split("[?#]", path, maxsplit=1)[0].rstrip("/"))
    route: list[str] = []
    for segment in filter(None, _SEPARATOR.split(path)):
        if "{" not in segment:
            route.append(snake(segment) or segment)
            continue
        for at, piece in enumerate(PLACEHOLDER.split(segment)):
            if at % 2:
                route.append(SLOT)
            elif piece:  # The dot of `{index}.{diffType}` keeps that path apart from `{base}/{head}`.
                route.append(snake(piece) or piece)
    return PathTemplate(tuple(route), tuple(PLACEHOLDER.findall(path)))


def without_key(route: Route) -> Route:
    """Takes the placeholders off the end, which leaves the route of a record's collection."""
    while route[-1:] == (SLOT,):
        route = route[:-1]
    return route


def nouns(route: Route) -> list[str]:
    """Gives the fixed segments that say something, which versions and `api` do not."""
    return [one for one in route if one[0].isalnum() and not _VERSION.fullmatch(one)]


def stems(route: Route) -> Route:
    """Gives /books and /book one form."""
    return (*route[:-1], *map(stem, route[-1:]))


def is_above(item: Route, home: Route) -> bool:
    """Says whether a list at `home` knows all of the item's address but its key."""
    shared = owners_in(without_key(item))
    return owners_in(home)[: len(shared)] == shared and home[: len(item)] != item


def owners_in(route: Route) -> list[str]:
    """Gives, for each placeholder, the segment before it."""
    return [stem(before) for before, one in pairwise(("", *route)) if one == SLOT]


def values_in(path: str, url: str) -> dict[str, str] | None:
    """Reads a template's placeholders back out of a URL, or returns None if the URL was not built from it."""
    pieces = PLACEHOLDER.split(re.split("[?#]", path, maxsplit=1)[0].rstrip("/"))
    pattern = "".join("([^/]+)" if at % 2 else re.escape(piece) for at, piece in enumerate(pieces))
    found = re.search(f"{pattern}/?$", urlsplit(url).path)
    return dict(zip(pieces[1::2], map(unquote, found.groups()), strict=True)) if found else None
