"""From one page to the next, and on to the last. It gives every row, or it says that it cannot."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.origins import origin
from treecall.tools.http.paging.page import Page, Path, joined
from treecall.tools.http.paging.scheme import Argument, Paging, paging_of, plain_name
from treecall.tools.schema.numerals import exact_json
from treecall.tools.tool import Tool

if TYPE_CHECKING:
    from treecall.tools.catalog import Catalog

Send = Callable[[Request], Awaitable[Reply]]
WantsMore = Callable[[Sequence[Page]], Awaitable[bool]]

_USUAL_SIZE, _LARGEST_SIZE = 100, 1000
_MOST_BYTES_ON_LOOP = 2**16
_INVALID = (400, 422)
_PAST_THE_END = (400, 404, 416, 422)


class _Incomplete(Exception):
    """There are more rows, and no way to get them. The message is for the model."""


@dataclass(frozen=True, slots=True)
class _Next:
    argument: Argument | None
    value: Any
    """Without an argument, a URL."""
    is_sure: bool = True
    """Otherwise nothing said that the page exists, and only asking for it will tell."""


class _Walk:
    def __init__(self, paging: Paging, arguments: Mapping[str, Any], request: Request) -> None:
        self.pages: list[Page] = []
        self._paging = paging
        self._arguments = arguments
        self._request = request
        self._count = 0
        self._last: _Next | None = None

    def after(self, page: Page) -> _Next | None:
        """Takes a page in. None if it is the last."""
        paging, last = self._paging, self._last
        if self.pages and page.rows and page.ids == self.pages[-1].ids:
            if last and last.argument and last.argument is paging.page and last.value == 1:
                self._last = replace(last, value=2)  # So the first page was 1, and not 0.
                return self._last
            if last and last.is_sure:
                raise _Incomplete("the API sent the same page again")
            return None
        if last and last.argument and last.argument is paging.last_id and self.pages[-1].ids[0] in page.ids:
            raise _Incomplete(f"`{last.argument}` leads back to rows that were read")
        self.pages.append(page)
        self._count += len(page.rows)
        self._last = self._next(page)
        return self._last

    def _next(self, page: Page) -> _Next | None:
        paging, link = self._paging, self._link(page)
        if link and self._may_follow(link):
            return _Next(None, link)
        if page.has_more is False:
            return None
        sent = self._last.value if self._last else paging.cursor and paging.cursor.value_in(self._arguments)
        if paging.cursor and page.cursor not in (None, sent):
            return _Next(paging.cursor, page.cursor)
        total = page.total if paging.positions or self._last else None
        total = total if total is not None and total >= self._count > 0 else None
        seen = self._count + self._given(paging.offset)
        if paging.page and (asked := self._given(paging.page)):
            seen = asked * len(page.rows)
        is_short_of_total = total is not None and seen < total
        is_sure = bool(link or page.has_more or is_short_of_total or page.cursor not in (None, sent))
        is_sure |= bool(paging.page) and (page.pages or 0) > (self._given(paging.page) or len(self.pages))
        if not is_sure and self._seems_last(page, total):
            return None
        led_here = self._last and (self._last.argument is None or self._last.argument is paging.cursor)
        if page.rows and not led_here and (step := self._by_position(page)):
            return replace(step, is_sure=is_sure)
        if link:
            raise _Incomplete("its next page is at another address, which is not followed")
        says_more = page.has_more and not (page.path or ())[1:] and not page.is_record
        if is_sure and (paging.positions or self._last or says_more):
            raise _Incomplete(f"the API has {total or 'more'} rows, and gives no way to the rest")
        return None

    def _seems_last(self, page: Page, total: int | None) -> bool:
        """A first page that is shorter than asked proves nothing, since the server may have a cap."""
        # Some APIs give the size of the page as their total.
        is_one_full_page = not self._last and len(page.rows) == self._given(self._paging.size)
        has_ended = (
            page.names_no_next or page.pages is not None or (total is not None and not is_one_full_page)
        )
        return has_ended or len(page.rows) < max(len(one.rows) for one in self.pages[-2:])

    def _by_position(self, page: Page) -> _Next | None:
        paging, first = self._paging, self.pages[0]
        if paging.offset:
            start = self._given(paging.offset) or first.start or _first_value(paging.offset) or 0
            return _Next(paging.offset, start + self._count)
        if paging.page:
            known = (paging.page.value_in(self._arguments), first.number, _first_value(paging.page))
            number = self._last.value if self._last else next((n for n in known if isinstance(n, int)), 0)
            return _Next(paging.page, number + 1)
        if paging.last_id and page.last_id is not None:
            return _Next(paging.last_id, page.last_id)
        return None

    def _link(self, page: Page) -> str | None:
        """A record's `next` may be the next record, which is no more of this one."""
        try:
            link = urlsplit(urljoin(self._request.url, page.link)) if page.link else None
        except ValueError:
            raise _Incomplete("the link to its next page is not a URL") from None
        if link is None or self._last or self._paging.next or self._paging.positions or not page.is_record:
            return link and link.geturl()
        return link.geturl() if link.path == urlsplit(self._request.url).path else None

    def _may_follow(self, link: str) -> bool:
        """A body that is safe to post to one path need not be safe at another."""
        request = self._request
        try:
            is_same_path = urlsplit(link).path == urlsplit(request.url).path
            return origin(link) == origin(request.url) and (request.method == "GET" or is_same_path)
        except ValueError:
            return False

    def _given(self, argument: Argument | None) -> int:
        text = str(argument.value_in(self._arguments)) if argument else ""
        return int(text) if text.isdecimal() else 0


@dataclass(frozen=True, slots=True)
class Listing:
    """What came of reading a list."""

    reply: Reply
    """The first one."""
    pages: Sequence[Page] = ()
    """Empty if the reply failed, or is not a list in JSON."""
    shortfall: str = ""
    """Why the pages do not have every row, although more were wanted."""


async def read_pages(
    catalog: "Catalog",
    tool: Tool,
    arguments: Mapping[str, Any],
    send: Send,
    wants_more: WantsMore | None = None,
) -> Listing:
    """Reads to the last page, or until `wants_more` says no to a page that is not the last.

    Raises `InvalidCall`.
    """
    paging = paging_of(tool)
    if paging is None or paging.is_one_page(arguments):
        return Listing(await send(catalog.prepare(tool, arguments)))
    plain = _from_the_start(tool, paging, arguments)
    arguments = _in_large_pages(tool, paging, plain)
    reply = await send(first := catalog.prepare(tool, arguments))
    if reply.status in _INVALID and arguments != plain:  # Its document may not state the largest size.
        reply = await send(first := catalog.prepare(tool, arguments := plain))
    if not reply.ok or (page := await _page(reply, paging)) is None:
        return Listing(reply)
    if page.path is None and not paging.positions:  # One record, whatever it links to.
        return Listing(reply, [page])
    walk, size, sent = _Walk(paging, arguments, first), len(reply.body), {first.identity}
    most = catalog.sources[tool.source].max_reply_bytes
    try:
        while (step := walk.after(page)) and (wants_more is None or await wants_more(walk.pages)):
            if step.argument:
                request = catalog.prepare(tool, step.argument.set_in(arguments, step.value))
            else:
                request = first.model_copy(update={"url": step.value.partition("#")[0]})
            if request.identity in sent:
                raise _Incomplete("its pages go round in a circle")
            sent.add(request.identity)
            later = await send(request)
            if later.status in _PAST_THE_END and not step.is_sure and not _ended_on_a_full_page(walk, later):
                break
            if not later.ok:
                raise _Incomplete(f"page {len(sent)} failed: {later.error or f'HTTP {later.status}'}")
            if (size := size + len(later.body)) > most:
                raise _Incomplete(
                    f"together they are larger than {most:,} bytes; narrow the call with a filter"
                )
            if (page := await _page(later, paging, page.path)) is None:
                if later.body.strip() or step.is_sure:
                    raise _Incomplete(f"page {len(sent)} is not JSON")
                break
            if page.is_error:
                raise _Incomplete(f"page {len(sent)} is an error")
    except _Incomplete as cause:
        return Listing(reply, walk.pages, str(cause))
    return Listing(reply, walk.pages)


async def read_all(catalog: "Catalog", tool: Tool, arguments: Mapping[str, Any], send: Send) -> Reply:
    """Every row in the shape of one reply, unless the arguments choose a page. Raises `InvalidCall`."""
    listing = await read_pages(catalog, tool, arguments, send)
    if listing.shortfall:
        return Reply(error=f"Not every row could be read, since {listing.shortfall}.")
    return await as_one_reply(listing)


async def as_one_reply(listing: Listing) -> Reply:
    if len(listing.pages) <= 1:
        return listing.reply
    return Reply(listing.reply.status, await asyncio.to_thread(_joined, listing.pages), "application/json")


async def _page(reply: Reply, paging: Paging, path: Path | None = None) -> Page | None:
    is_small = len(reply.body) <= _MOST_BYTES_ON_LOOP
    return Page.of(reply, paging, path) if is_small else await asyncio.to_thread(Page.of, reply, paging, path)


def _joined(pages: Sequence[Page]) -> bytes:
    return exact_json(joined(pages), (",", ":")).encode(errors="backslashreplace")


def note_on_more(paging: Paging, arguments: Mapping[str, Any], request: Request, reply: Reply) -> str:
    """For a model that got one page: how to get the next, if there is sure to be one."""
    if (page := Page.of(reply, paging)) is None:
        return ""
    try:
        step = _Walk(paging, arguments, request).after(page)
    except _Incomplete:
        step = _Next(None, "")
    if step is None or not step.is_sure:
        return ""
    # Where nothing says whether pages count from 0 or 1, the next one's number is not known either.
    is_known = step.argument and (step.argument is not paging.page or step.value != 1)
    return f"More pages exist: {step.argument}={json.dumps(step.value)}" if is_known else "More pages exist."


def _from_the_start(tool: Tool, paging: Paging, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """With a first value for an offset or a page number that the tool requires."""
    for argument, usual in ((paging.offset, 0), (paging.page, 1)):
        if argument and str(argument) in tool.schema.get("required", ()) and str(argument) not in arguments:
            first = _first_value(argument)
            arguments = argument.set_in(arguments, usual if first is None else first)
    if paging.positions and paging.size and str(paging.size) in tool.schema.get("required", ()):
        return _in_large_pages(tool, paging, arguments)
    return arguments


def _in_large_pages(tool: Tool, paging: Paging, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    required = tool.schema.get("required", ())
    if not (size := paging.size) or not paging.positions or "enum" in size.schema:
        return arguments
    if plain_name(str(size)) == "top" and str(size) not in required:
        # In OData it bounds the whole list, and the links end there.
        return {name: value for name, value in arguments.items() if name != str(size)}
    given = size.value_in(arguments)
    usual = max(given if isinstance(given, int) else 0, size.number("default") or 0, _USUAL_SIZE)
    return size.set_in(arguments, min(size.number("maximum") or usual, _LARGEST_SIZE))


def _first_value(argument: Argument) -> int | None:
    default = argument.number("default")
    return argument.number("minimum") or None if default is None else default


def _ended_on_a_full_page(walk: _Walk, reply: Reply) -> bool:
    """Deep in a list, a 400 is more often a limit on how far one may page than the list's end."""
    return reply.status == 400 and len(walk.pages) > 1
