"""Implements the built-in tool that filters, sorts, counts, projects and pages a kept reply."""

import difflib
import heapq
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import TypeVar

from treecall.compression.conditions import has_words, parse_where, rank
from treecall.compression.formats.tables import ON_THIS_PAGE, as_items
from treecall.compression.rendering.passages import split
from treecall.compression.rendering.sizes import USUAL, Ruler
from treecall.errors import InvalidCall
from treecall.tools import Reply, Tool
from treecall.tools.formats.decoding import decode
from treecall.tools.formats.documents import read_document, shown_value
from treecall.tools.formats.json_values import Value, dump, encoded
from treecall.tools.formats.paths import dotted, only, paths_in, values_at

T = TypeVar("T")

_MOST_MEASURED = 2**20
_PAGE = 20
_LARGEST_PAGE = 1000
_ARGUMENT_CHARS = 500
_PATHS_NAMED = 30
_PATHS_SEARCHED = 1000
_SORT = re.compile(r"([-+]?)(.*?)(?:[ :](asc|desc)(?:ending)?)?", re.IGNORECASE | re.DOTALL)

READ_REPLY = Tool(
    name="read_reply",
    source="treecall",
    method="GET",
    path="",
    read_only=True,
    built_in=True,
    description="Read more of a reply that was shortened.",
    schema={
        "type": "object",
        "properties": {
            "reply": {"type": "string", "description": "Its handle, like r1"},
            "path": {"type": "string", "description": "The part to read, like data.items"},
            "where": {"type": "string", "description": "Words to find, or a test like price>10"},
            "sort": {"type": "string", "description": "A field; -field for largest first"},
            "fields": {"type": "string", "description": "Fields to show, like id,name"},
            "offset": {"type": "integer", "minimum": 0},
            "limit": {"type": "integer", "minimum": 0, "description": "0 only counts"},
        },
        "required": ["reply"],
        "additionalProperties": False,
    },
)


@dataclass(frozen=True, slots=True)
class _Query:
    path: str
    where: str
    sort: str
    fields: list[str]
    offset: int
    limit: int | None
    room: float
    ruler: Ruler
    is_page: bool

    @property
    def end(self) -> int:
        return self.offset + min(_PAGE if self.limit is None else self.limit, _LARGEST_PAGE)

    def page(self, items: Sequence[T], length: int) -> tuple[list[T], dict[str, Value]]:
        """Takes all the items that fit, and at least one, so the next page begins where the model stopped."""
        sizes = accumulate(self.ruler(encoded(item)[:_MOST_MEASURED]) for item in items)
        shown = list(items[: max(1, sum(1 for _ in takewhile(lambda size: size <= self.room, sizes)))])
        end = self.offset + len(shown)
        return shown, {"next_offset": end} if self.offset < end < length else {}


def read(
    reply: Reply,
    arguments: Mapping[str, object],
    *,
    drop: Sequence[str] = (),
    room: float = math.inf,
    ruler: Ruler = USUAL,
    is_page: bool = False,
) -> Reply:
    """Reads the part of `reply` that the arguments of `read_reply` ask for, but never a path in `drop`."""
    query = _Query(
        dotted(_text(arguments, "path")),
        _text(arguments, "where"),
        _text(arguments, "sort"),
        [name.strip() for name in _text(arguments, "fields").split(",") if name.strip()],
        _whole_number(arguments, "offset") or 0,
        _whole_number(arguments, "limit"),
        room,
        ruler,
        is_page,
    )
    text = decode(reply.body, reply.content_type)
    if not text or text.isspace():
        raise InvalidCall("That reply is empty or binary, so there is nothing more to read.")
    try:
        found = dump(_answer(shown_value(read_document(text, reply.content_type), drop), query))
    except RecursionError:
        raise InvalidCall("That reply is nested too deeply to be read.") from None
    return Reply(200, found.encode(errors="backslashreplace"), "application/json")


def _answer(value: Value, query: _Query) -> Value:
    if isinstance(value, str):
        return _page_text(value, query)
    if query.path:
        found = values_at(value, _resolve(value, query.path))
        value = found[0] if len(found) == 1 else [item for one in found for item in _spread(one)]
    wants_list = bool(query.where or query.sort or query.offset or query.limit is not None)
    if isinstance(value, str) and wants_list:
        return _page_text(value, query)
    if (items := as_items(value)) is not None:
        return _page_items(items, query.path, query)
    if wants_list and (lists := _lists_in(value, query.path)):
        path = max(lists, key=lambda path: len(lists[path]))
        return _page_items(lists[path], path, query)
    if query.where or query.sort:
        return _page_items([value], query.path, query)
    return only(value, [_resolve(value, name) for name in query.fields]) if query.fields else value


def _page_items(items: list[Value], path: str, query: _Query) -> Value:
    def resolve(name: str) -> str:
        name = dotted(name).removeprefix(f"{path}.")
        return _resolve(items, name, columns=True) if items else name

    page: dict[str, Value] = {"path": path} if path else {}
    where = ON_THIS_PAGE if query.is_page else ""
    page[f"total{where}"] = len(items)
    chosen = items
    if query.where:
        test = parse_where(query.where, resolve)
        chosen = [item for item in items if test(item)]
        page[f"matching{where}"] = len(chosen)
    length = len(chosen)
    if query.sort and (order := _SORT.fullmatch(query.sort)):
        descending = order[1] == "-" or (order[3] or "").lower() == "desc"
        chosen = _sorted(chosen, resolve(order[2].strip()), query.end, descending=descending)
    shown = chosen[query.offset : query.end]
    if fields := [resolve(name) for name in query.fields]:
        shown = [only(item, fields) if isinstance(item, dict | list) else item for item in shown]
    shown, paging = query.page(shown, length)
    return page | paging | ({"items": shown} if query.limit != 0 else {})


def _page_text(text: str, query: _Query) -> Value:
    passages = split(text)
    page: dict[str, Value] = {"passages": len(passages)}
    if not query.where:
        shown, paging = query.page(passages[query.offset : query.end], len(passages))
        return page | paging | {"text": "".join(shown)}
    test = has_words(query.where)
    places = [at for at, passage in enumerate(passages) if test(passage)]
    found: list[Value] = [{"offset": at, "text": passages[at]} for at in places[query.offset : query.end]]
    found, paging = query.page(found, len(places))
    return page | {"matching": len(places)} | paging | {"items": found}


def _sorted(items: list[Value], path: str, most: int, *, descending: bool) -> list[Value]:
    """Gives the first `most` items in the order of a field. Blanks go last in both directions."""
    ranks = [rank(next(iter(values_at(item, path)), None)) for item in items]
    ranked = [(found, at) for at, found in enumerate(ranks) if found]
    first = (heapq.nlargest if descending else heapq.nsmallest)(most, ranked, key=lambda entry: entry[0])
    blanks = [at for at, found in enumerate(ranks) if not found]
    return [items[at] for at in [*(at for _, at in first), *blanks[:most]]]


def _resolve(value: Value, name: str, *, columns: bool = False) -> str:
    """Gives the path `name`, or the shallowest that ends with it: a model often gives only the last key."""
    if values_at(value, name):
        return name
    paths = paths_in(value, _PATHS_SEARCHED)
    if columns and not paths:  # Plain values are their own only field.
        return ""
    for path in paths:
        if f".{path}".lower().endswith(f".{name}".lower()):
            return path
    near = difflib.get_close_matches(name, paths, n=3)
    named = [path[:_ARGUMENT_CHARS] for path in dict.fromkeys([*near, *paths])]
    more = ", …" if len(named) > _PATHS_NAMED else ""
    choice = f"Use one of: {', '.join(named[:_PATHS_NAMED])}{more}" if named else "Leave it out."
    raise InvalidCall(f"There is no `{name}` {'in the items' if columns else 'in the reply'}. {choice}")


def _lists_in(value: Value, path: str) -> dict[str, list[Value]]:
    if (items := as_items(value)) is not None:
        return {path: items}
    lists: dict[str, list[Value]] = {}
    for key, member in value.items() if isinstance(value, dict) else ():
        lists |= _lists_in(member, f"{path}.{key}" if path else key)
    return lists


def _spread(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def _text(arguments: Mapping[str, object], name: str) -> str:
    text = arguments.get(name) or ""
    if not isinstance(text, str) or len(text) > _ARGUMENT_CHARS:
        raise InvalidCall(f"`{name}` must be a string of at most {_ARGUMENT_CHARS} characters.")
    return text.strip()


def _whole_number(arguments: Mapping[str, object], name: str) -> int | None:
    given = arguments.get(name)
    if given is None:
        return None
    if not isinstance(given, int | float) or not 0 <= given < 2**53 or given % 1:
        raise InvalidCall(f"`{name}` must be a whole number, 0 or more.")
    return int(given)
