"""Reads what a page's headers and envelope say about the rest of its list."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from treecall.tools.http.paging.scheme import NEXT, Paging, plain_name
from treecall.tools.resources.conventions import Path

_ROLES = {
    "next": NEXT,
    "next or current": re.compile(r"cursor|after|bookmark|offset"),
    "more": re.compile(
        r"has(more|next)(page|pages|results|items|records|rows|data)?|more(results|records|items)?(available)?"
        r"|(is|results?)?truncated|exceededtransferlimit|moreitemsincollection"
    ),
    "last": re.compile(r"(is)?last|islastpage|endofstream"),
    "last page": re.compile(r"lastpage"),
    "total": re.compile(
        r"(wp|pagination|opensearch)?total(count|entries|results|items|elements|size|records?|rows|hits)?"
        r"(count)?|numfound|nbhits|recordsfiltered"
    ),
    "count": re.compile(r"(odata)?count"),
    "relation": re.compile(r"(total)?relation"),
    "exact": re.compile(r"numfoundexact|exhaustivenbhits|total(count)?(is)?exact"),
    "inexact": re.compile(
        r"(is)?total(count)?(is)?(capped|estimated?|approximate|lowerbound)|count(is)?capped"
    ),
    "partial": re.compile(r"incomplete(results)?|(is)?partial(results?)?|timedout|terminatedearly"),
    "pages": re.compile(r"(wp|pagination)?(total|num|nb)pages|(pagination)?pagecount"),
    "bare pages": re.compile(r"pages"),
    "number": re.compile(r"(current)?page(number|index)?"),
    "start": re.compile(r"start(at|index)"),
    "last id": re.compile(r"lastid"),
    "harmless": re.compile(r"object|kind|type|status|message|ur[li]|self|etag|(api)?version|requestid"),
}
_HOLDERS = ("href", "url", "link", "value", "#text", "@href")
_ABOUT_OTHER_THINGS = frozenset({"_shards", "_clusters", "usage", "aggregations", "facets"})
_RELATIONS = frozenset({"next", "prev", "previous", "first", "last"})
_RANGE = re.compile(r"(?:([A-Za-z]+)[ =])?(?:(\d+)-\d+|\*)/(\d+|\*)")
_URL = re.compile(r"https?://|/[^?]*\?|\?|[\w./-]+\?\S+=")
_USUAL_DEPTH = 3
_MOST_DIGITS = 18


@dataclass(frozen=True, slots=True)
class Signals:
    link: str | None
    cursor: str | int | None
    """This token may lead on, or may be the one that led here."""
    names_next: bool
    names_no_next: bool
    """The reply has a place for the next page, and that place is empty."""
    has_more: bool | None
    total: int | None
    at_least: int | None
    """This is a total that the API stopped counting at, or only estimated."""
    pages: int | None
    number: int | None
    start: int | None
    last_id: Any
    range_unit: str | None
    """This is the unit of a `Content-Range` of rows, which may be an empty text."""
    is_partial: bool
    """The API admits that it left rows out, as after a search that timed out."""
    has_unknown_text: bool
    """The envelope has a text that might be a cursor under a name that is not known."""

    @classmethod
    def of(
        cls,
        parts: Mapping[Path, Any],
        path: Path | None,
        rows: int,
        headers: Sequence[tuple[str, str]],
        paging: Paging,
    ) -> Self:
        """Reads the signals in a reply's headers and `parts`. The reply has so many `rows` at `path`."""
        said: dict[str, list[Any]] = defaultdict(list)
        for role, one in (*_in_headers(headers), *_in_envelope(parts, path, paging)):
            said[role].append(one)
        nexts = [*said["given next"], *said["next"]]
        tokens = [one for one in nexts if one and one not in (-1, "-1")]
        links = [one for one in said["link"] if one]
        links += (one for one in tokens if isinstance(one, str) and _is_url(one))
        maybe = (one for one in said["next or current"] if isinstance(one, str) and one)
        cursors = (one for one in (*tokens, *maybe) if type(one) in (str, int))
        is_last = _flags((*said["last"], *said["last page"]))
        total, at_least = _totals(said, rows)
        number = next(_numbers(said["number"]), None)
        # A book has `pages` too.
        bare_pages = said["bare pages"] if paging.positions or number is not None else ()
        return cls(
            link=next(iter(links), None),
            cursor=next((one for one in cursors if not str(one).startswith(("http://", "https://"))), None),
            names_next=bool(links or tokens or any(said["inside next"])),
            names_no_next=bool(nexts or said["link"]) and not (links or tokens),
            has_more=next(iter([*_flags(said["more"]), *(not one for one in is_last)]), None),
            total=total,
            at_least=at_least,
            pages=next(_numbers((*said["pages"], *said["last page"], *bare_pages)), None),
            number=number,
            start=next(_numbers(said["start"]), None),
            last_id=next(filter(None, said["last id"]), None),
            range_unit=next(iter(said["range"]), None),
            is_partial=any(_flags(said["partial"])),
            has_unknown_text=any(isinstance(one, str) and one for one in said[""]),
        )

    @property
    def are_of_a_page(self) -> bool:
        numbers = (self.has_more, self.total, self.at_least, self.pages, self.range_unit)
        return self.names_next or self.names_no_next or any(one is not None for one in numbers)


@lru_cache(maxsize=4096)
def _role(name: str) -> str:
    plain = plain_name(name)
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(plain)), "")


def _in_headers(headers: Sequence[tuple[str, str]]) -> Iterator[tuple[str, Any]]:
    for name, text in headers:
        if name == "content-range" and (found := _RANGE.fullmatch(text.strip())):
            if found[1] == "bytes":
                continue
            yield from (("range", found[1] or ""), ("start", found[2]), ("total", found[3]))
        elif role := _role(name.removeprefix("x-").removeprefix("ms-")):
            yield role, text
    if links := [text for name, text in headers if name == "link"]:
        import httpx  # A worker that shortens replies seldom needs it.

        parsed = httpx.Response(200, headers={b"link": ", ".join(links).encode()}).links
        by_relation = {
            name: one["url"] if one.get("results") != "false" else None
            for key, one in parsed.items()
            for name in str(key).lower().split()
        }
        if by_relation.keys() & _RELATIONS:
            yield "link", by_relation.get("next")


def _in_envelope(parts: Mapping[Path, Any], rows: Path | None, paging: Paging) -> Iterator[tuple[str, Any]]:
    home = (rows or ())[:-1]
    for place, one in parts.items():
        if not place or place == rows or not _ABOUT_OTHER_THINGS.isdisjoint(place):
            continue
        if len(place) > _USUAL_DEPTH and not (home and place[: len(home)] == home):
            continue
        if paging.next and ".".join(place) == paging.next:
            yield "given next", one
        elif isinstance(one, list | dict):
            if plain_name(place[-1]).endswith(("link", "links")):
                yield from _in_links(one if isinstance(one, list) else one.values())
        elif place[-1] == "@rel":
            yield from _in_links([{"rel": one, "href": parts.get((*place[:-1], "@href"))}])
        elif place[1:] and place[-1] in _HOLDERS:
            yield _role(place[-2]), one
        elif place[-1].lower().endswith("offset") and isinstance(one, str) and one.isdecimal():
            continue  # In XML every number is a text, and this one is no cursor.
        else:
            yield _role(place[-1]), one
            if place[1:] and _role(place[-2]) == "next":
                yield "inside next", one


def _in_links(links: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """Reads links that are written as records, as in `{"rel": "next", "href": ...}`."""
    for link in links:
        fields = {key.lstrip("@"): one for key, one in link.items()} if isinstance(link, dict) else {}
        relation, url = fields.get("rel") or fields.get("relation"), fields.get("href") or fields.get("url")
        if isinstance(relation, str) and relation in _RELATIONS and isinstance(url, str):
            yield "link", url if relation == "next" else None


def _totals(said: Mapping[str, list[Any]], rows: int) -> tuple[int | None, int | None]:
    """Gives the exact total and the inexact one, of which a reply has one at most."""
    total = max(_numbers(said["total"]), default=None)
    count = next(_numbers(said["count"]), 0)
    if total is None and count > rows:  # A `count` is often that of the page alone.
        total = count
    if "gte" in said["relation"] or any(_flags(said["inexact"])) or not all(_flags(said["exact"])):
        return None, total
    texts = (one for one in (*said["total"], *said["count"]) if isinstance(one, str))
    bounds = _numbers(one.strip("+>= ").replace(",", "") for one in texts if "+" in one or ">" in one)
    return total, next(bounds, None)


def _numbers(values: Iterable[Any]) -> Iterator[int]:
    for one in values:
        if type(one) in (int, str) and (text := str(one).strip()).isdecimal() and len(text) <= _MOST_DIGITS:
            yield int(text)


def _flags(values: Iterable[Any]) -> list[bool]:
    """Gives the booleans among some values, also those that a header or XML writes as text."""
    texts = (str(one).lower() for one in values)
    return [text == "true" for text in texts if text in ("true", "false")]


def _is_url(text: str) -> bool:
    """Says whether a text is a link. A short path with no query could as well be a cursor in base64."""
    return bool(_URL.match(text)) or (text.startswith("/") and text.count("/") > 2)
