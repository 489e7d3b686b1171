"""Chooses the arguments of a list's first request, and the size of its pages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from treecall.tools.http.paging.scheme import Paging, PagingArgument, plain_name
from treecall.tools.tool import Tool

_USUAL_SIZE, _LARGE_SIZE, _LARGEST_SIZE = 100, 1000, 100_000


@dataclass(frozen=True, slots=True)
class ListOpening:
    arguments: Mapping[str, Any]
    limit: int | None = None
    """The caller wants at most this many rows."""
    may_grow: bool = False
    """A larger page may be asked for, if there turns out to be no other way to the rest."""
    is_guess: bool = False
    """The request asks for page 0 of a list that may begin at 1."""
    is_midway: bool = False
    """The arguments are those of one page, which need not be the first."""


def openings(tool: Tool, paging: Paging, arguments: Mapping[str, Any]) -> Iterator[ListOpening]:
    """Gives the best first request, and then others for a server that refuses it."""
    required = tool.schema.get("required", ())
    offset, page = paging.offset, paging.page
    if offset and str(offset) in required and str(offset) not in arguments:
        arguments = offset.set_in(arguments, offset.first or 0)
    if page and str(page) in required and str(page) not in arguments:
        if page.first is None:
            best = next(_by_size(tool, paging, page.set_in(arguments, 0)))
            yield ListOpening(best.arguments, best.limit, best.may_grow, is_guess=True)
        arguments = page.set_in(arguments, 1 if page.first is None else page.first)
    yield from _by_size(tool, paging, arguments)


def larger_size(size: PagingArgument, asked: int | None, total: int | None) -> int | None:
    """Gives the size to ask for after a page that was too small, or None if there is no larger one."""
    wanted = max(10 * (asked or 0), _LARGE_SIZE, (total or 0) + 1)
    larger = _allowed(size, min(wanted, _LARGEST_SIZE))
    return larger if larger > (asked or 0) else None


def _by_size(tool: Tool, paging: Paging, arguments: Mapping[str, Any]) -> Iterator[ListOpening]:
    size = paging.size
    if size is None:
        yield ListOpening(arguments)
        return
    given, limit = size.value_in(arguments), size.number_in(arguments) or None
    is_required = str(size) in tool.schema.get("required", ())
    # In OData `top` bounds the whole list, and the links end there.
    bounds_the_list = plain_name(str(size)) == "top" and not is_required
    if given is not None and limit is None:  # It is 0, -1 or `all`, which only the API can interpret.
        yield ListOpening(arguments)
    elif bounds_the_list or not paging.is_paged:
        yield ListOpening(arguments, limit, may_grow=given is None and size.schema.get("type") != "string")
    else:
        best = _best_size(size, paging, limit)
        yield ListOpening(size.set_in(arguments, size.as_written(best)), limit, may_grow=limit is None)
        # Its document may not state the largest size.
        if (usual := _allowed(size, _USUAL_SIZE)) < best:
            yield ListOpening(size.set_in(arguments, size.as_written(usual)), limit)
        if not is_required:
            yield ListOpening(size.set_in(arguments, None), limit)


def _best_size(size: PagingArgument, paging: Paging, limit: int | None) -> int:
    if not paging.positions:
        return _allowed(size, limit or _LARGE_SIZE)
    if limit or size.number("maximum") or size.choices:
        return _allowed(size, min(limit or _LARGE_SIZE, _LARGE_SIZE))
    return min(max(size.number("default") or 0, _USUAL_SIZE), _LARGE_SIZE)


def _allowed(size: PagingArgument, wanted: int) -> int:
    if choices := size.choices:
        return min((one for one in choices if one >= wanted), default=max(choices))
    return max(min(wanted, size.number("maximum") or wanted), size.number("minimum") or 0)
