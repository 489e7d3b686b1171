"""One reply as a page: its rows, and what its headers and its envelope say about the rest."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import httpx

from treecall.tools.http.messages import Reply
from treecall.tools.http.paging.scheme import Paging, plain_name

Path = tuple[str, ...]

_NEXT = re.compile(
    r"(odata)?next(page|records)?(url|uri|link|href|token|cursor|marker)?|continuation(token)?|continue"
    r"|(end|after)cursor|paginationtoken"
)
_NEXT_OR_CURRENT = re.compile(r"cursor|after|bookmark|offset")
_MORE = re.compile(r"has(more|next)(page|pages|results|items)?|more(results)?|istruncated")
_LAST = re.compile(r"(is)?last(page)?")
_TOTAL = re.compile(r"(wp|pagination)?total(count|entries|results|items|elements|size|records|rows|hits)?")
_COUNT = re.compile(r"(odata)?count")
_PAGES = re.compile(r"(wp|total|num)?(total)?pages|pagecount|lastpage")
_PAGE = re.compile(r"(current)?page(number|index)?")
_START = re.compile(r"start(at|index)")
_LAST_ID = re.compile(r"lastid")
_URL = re.compile(r"https?://|/[^?]*\?|\?")
_DEPTH = 3


@dataclass(frozen=True, slots=True)
class Page:
    value: Any
    path: Path
    """Of the rows. Empty if the reply is a list."""
    rows: list[Any]
    facts: list[tuple[str, Any]]
    """The headers and the envelope's single values, by their plain names."""

    @classmethod
    def of(cls, reply: Reply, paging: Paging, path: Path | None = None) -> Self | None:
        """None for a reply without rows. `path` is where the pages before it had theirs."""
        try:
            value = json.loads(reply.body)
        except (ValueError, RecursionError):
            return None
        fields = dict(_fields(value, ()))
        lists = {place: one for place, one in fields.items() if isinstance(one, list)}
        if path is None and paging.rows:
            path = next((place for place in lists if ".".join(place) == paging.rows), None)
        elif path is None:
            path = max(lists, key=lambda place: _as_rows(lists[place], place), default=None)
        if path is None:
            return None
        facts: list[tuple[str, Any]] = [
            (plain_name(name.removeprefix("x-")), text) for name, text in reply.headers
        ]
        for place, one in fields.items():
            if place and not isinstance(one, list):
                is_named = ".".join(place) == paging.next
                name = place[-2] if place[1:] and place[-1] in ("href", "url", "link") else place[-1]
                facts.insert(0 if is_named else len(facts), ("next" if is_named else plain_name(name), one))
        if links := [text for name, text in reply.headers if name == "link"]:
            parsed = httpx.Response(200, headers={b"link": ", ".join(links).encode()}).links
            by_relation = {
                name: one["url"] for key, one in parsed.items() for name in str(key).lower().split()
            }
            if by_relation.keys() & {"next", "prev", "first", "last"}:
                facts.insert(0, ("linknext", by_relation.get("next")))
        return cls(value, path, lists.get(path, []), facts)

    @property
    def is_record(self) -> bool:
        """One thing that happens to hold a list."""
        return isinstance(self.value, dict) and "id" in self.value

    @property
    def link(self) -> str | None:
        in_header = (one for name, one in self.facts if name == "linknext" and one)
        in_body = (one for one in self._all(_NEXT) if isinstance(one, str) and _is_url(one))
        return next(in_header, None) or next(in_body, None)

    @property
    def cursor(self) -> str | int | None:
        found = (*self._all(_NEXT), *(one for one in self._all(_NEXT_OR_CURRENT) if isinstance(one, str)))
        tokens = (one for one in found if one and type(one) in (str, int))
        return next((one for one in tokens if not str(one).startswith(("http://", "https://"))), None)

    @property
    def has_more(self) -> bool | None:
        said = [*self._all(_MORE), *(not one for one in self._all(_LAST) if isinstance(one, bool))]
        return next((one for one in said if isinstance(one, bool)), None)

    @property
    def names_no_next(self) -> bool:
        """It has a place for the next page, and that is empty."""
        places = [*self._all(_NEXT), *(one for name, one in self.facts if name == "linknext")]
        return bool(places) and not any(places)

    @property
    def total(self) -> int | None:
        """A `count` is often that of the page alone."""
        total, count = self._number(_TOTAL), self._number(_COUNT)
        return count if total is None and (count or 0) > len(self.rows) else total

    @property
    def pages(self) -> int | None:
        return self._number(_PAGES)

    @property
    def number(self) -> int | None:
        return self._number(_PAGE)

    @property
    def start(self) -> int | None:
        return self._number(_START)

    @property
    def last_id(self) -> Any:
        row = self.rows[-1] if self.rows and isinstance(self.rows[-1], dict) else {}
        return next(filter(None, self._all(_LAST_ID)), row.get("id"))

    def with_rows_of(self, pages: list["Page"]) -> Any:
        """This envelope, with every page's rows. A list beside them that changes is joined too."""
        if not self.path:
            return [row for page in pages for row in page.rows]
        holders = [_at(page.value, self.path[:-1]) for page in pages]
        holder = _at(self.value, self.path[:-1])
        for key in {key: None for one in holders for key, field in one.items() if isinstance(field, list)}:
            parts = [one[key] for one in holders if isinstance(one.get(key), list)]
            if key == self.path[-1] or any(part != parts[0] for part in parts):
                holder[key] = [row for part in parts for row in part]
        return self.value

    def _all(self, pattern: re.Pattern[str]) -> list[Any]:
        return [one for name, one in self.facts if pattern.fullmatch(name)]

    def _number(self, pattern: re.Pattern[str]) -> int | None:
        for one in self._all(pattern):
            if type(one) in (int, str):
                with suppress(ValueError):
                    return int(one)
        return None


def _is_url(text: str) -> bool:
    """A path with no query could as well be a cursor in base64, so it needs more than one part."""
    return bool(_URL.match(text)) or (text.startswith("/") and text.count("/") > 2)


def _fields(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if not isinstance(value, dict):
        yield path, value
    elif len(path) < _DEPTH:
        for key, member in value.items():
            yield from _fields(member, (*path, key))


def _as_rows(items: list[Any], path: Path) -> tuple[bool, int, int]:
    """Records before plain values, then the longest, then the shallowest."""
    return bool(items) and isinstance(items[0], dict), len(items), -len(path)


def _at(value: Any, path: Path) -> dict[str, Any]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
