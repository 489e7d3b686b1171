"""One reply as a page: its rows, and what its headers and its envelope say about the rest."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from treecall.isolation import yielding
from treecall.tools.http.messages import Reply
from treecall.tools.http.paging.scheme import Paging, plain_name
from treecall.tools.resources.conventions import id_field
from treecall.tools.schema.numerals import read_float

Path = tuple[str, ...]

_NEXT = re.compile(
    r"(odata)?next(page|records)?(url|uri|link|href|token|cursor|marker)?|continuation(token)?|continue"
    r"|(end|after)cursor|paginationtoken"
)
_NEXT_OR_CURRENT = re.compile(r"cursor|after|bookmark|offset")
_MORE = re.compile(r"has(more|next)(page|pages|results|items)?|more(results)?|istruncated")
_LAST = re.compile(r"(is)?last(page)?")
_TOTAL = re.compile(
    r"(wp|pagination)?total(count|entries|results|items|elements|size|records|rows|hits)?|numfound"
)
_COUNT = re.compile(r"(odata)?count")
_PAGES = re.compile(r"(wp|total|num)?(total)?pages|pagecount|lastpage")
_PAGE = re.compile(r"(current)?page(number|index)?")
_START = re.compile(r"start(at|index)")
_LAST_ID = re.compile(r"lastid")
_ROWS = re.compile(r"data|items|results|records|rows|value|hits|content")
_ABOUT_PAGES = re.compile(r"pag(e|ing|ination)|links|cursors?|meta(data)?")
_URL = re.compile(r"https?://|/[^?]*\?|\?")
_DEPTH = 3


@dataclass(frozen=True, slots=True)
class Page:
    value: Any
    path: Path | None
    """Of the rows. Empty if the reply is a list, and None if it holds no list."""
    rows: list[Any]
    facts: list[tuple[str, Any]]
    """The headers and the envelope's single values, by their plain names."""

    @classmethod
    def of(cls, reply: Reply, paging: Paging, path: Path | None = None) -> Self | None:
        """None unless it is JSON. `path` is where the pages before it had their rows."""
        try:
            value = json.loads(reply.body, parse_float=read_float, object_hook=yielding)
            return cls.of_value(value, paging, path, reply.headers)
        except (ValueError, RecursionError):
            return None

    @classmethod
    def of_value(
        cls, value: Any, paging: Paging, path: Path | None = None, headers: Sequence[tuple[str, str]] = ()
    ) -> Self:
        fields = dict(_fields(value, ()))
        lists = {place: one for place, one in fields.items() if isinstance(one, list)}
        if path is None and paging.rows:
            path = next((place for place in lists if ".".join(place) == paging.rows), None)
        elif path is None:
            path = max(lists, key=lambda place: _as_rows(lists[place], place), default=None)
        facts: list[tuple[str, Any]] = [(plain_name(name.removeprefix("x-")), text) for name, text in headers]
        for place, one in fields.items():
            if place and not isinstance(one, list):
                is_named = ".".join(place) == paging.next
                name = place[-2] if place[1:] and place[-1] in ("href", "url", "link", "value") else place[-1]
                facts.insert(0 if is_named else len(facts), ("next" if is_named else plain_name(name), one))
        if links := [text for name, text in headers if name == "link"]:
            import httpx  # A worker that shortens replies seldom needs it.

            parsed = httpx.Response(200, headers={b"link": ", ".join(links).encode()}).links
            by_relation = {
                name: one["url"] if one.get("results") != "false" else None
                for key, one in parsed.items()
                for name in str(key).lower().split()
            }
            if by_relation.keys() & {"next", "prev", "first", "last"}:
                facts.insert(0, ("linknext", by_relation.get("next")))
        return cls(value, path, [] if path is None else lists.get(path, []), facts)

    @property
    def is_record(self) -> bool:
        """One thing that happens to hold a list."""
        return isinstance(self.value, dict) and id_field(self.value) is not None

    @property
    def is_error(self) -> bool:
        """Some APIs say so with a 200."""
        said = self.value if isinstance(self.value, dict) else {}
        return not self.rows and bool(said.get("error") or said.get("errors") or said.get("ok") is False)

    @property
    def ids(self) -> list[Any]:
        """What stays the same when a row is read twice, even if it holds a clock or a counter."""
        first = self.rows[0] if self.rows else None
        if not isinstance(first, dict) or (field := id_field(first)) is None:
            return self.rows
        ids = [row.get(field, row) if isinstance(row, dict) else row for row in self.rows]
        is_shared = len(ids) > 1 and all(one == ids[0] for one in ids)  # As the `uid` of their owner is.
        return self.rows if is_shared else ids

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
        """A `count` is often that of the page alone, and a smaller `total` that of something else."""
        total, count = max(self._numbers(_TOTAL), default=None), self._number(_COUNT)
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
        return next(filter(None, self._all(_LAST_ID)), row.get(id_field(row)))

    def _all(self, pattern: re.Pattern[str]) -> list[Any]:
        return [one for name, one in self.facts if pattern.fullmatch(name)]

    def _number(self, pattern: re.Pattern[str]) -> int | None:
        return next(self._numbers(pattern), None)

    def _numbers(self, pattern: re.Pattern[str]) -> Iterator[int]:
        for one in self._all(pattern):
            if type(one) in (int, str):
                with suppress(ValueError):
                    yield int(one)


def joined(pages: Sequence[Page]) -> Any:
    """The last page's envelope, with every page's rows. Other lists and maps that change are joined too."""

    def merged(parts: list[Any], path: Path) -> Any:
        last = parts[-1]
        if lists := [one for one in parts if isinstance(one, list)]:
            is_rows = path == pages[-1].path or any(one != lists[0] for one in lists)
            return [row for one in lists for row in one] if is_rows else lists[0]
        if not isinstance(last, dict) or len(path) > _DEPTH:
            return last
        maps = [one for one in parts if isinstance(one, dict)]
        whole = {}
        for key in dict.fromkeys(key for one in maps for key in one):
            values, name = [one[key] for one in maps if key in one], plain_name(key)
            # An earlier page's cursor must not outlive it.
            is_data = isinstance(values[-1], list | dict) and not (
                _NEXT.fullmatch(name) or _ABOUT_PAGES.fullmatch(name)
            )
            if key in last or is_data:
                whole[key] = merged(values, (*path, key))
        return whole

    return merged([page.value for page in pages], ())


def _is_url(text: str) -> bool:
    """A path with no query could as well be a cursor in base64, so it needs more than one part."""
    return bool(_URL.match(text)) or (text.startswith("/") and text.count("/") > 2)


def _fields(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if not isinstance(value, dict):
        yield path, value
    elif len(path) < _DEPTH:
        for key, member in value.items():
            yield from _fields(member, (*path, key))


def _as_rows(items: list[Any], path: Path) -> tuple[bool, bool, int, int]:
    """Records before plain values, then a conventional name, then the longest, then the shallowest."""
    is_named = bool(items and path and _ROWS.fullmatch(plain_name(path[-1])))
    return bool(items) and isinstance(items[0], dict), is_named, len(items), -len(path)
