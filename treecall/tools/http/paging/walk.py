"""Fetches the pages of a list. It gives every row once, or says why it cannot."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from treecall.errors import InvalidCall
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.paging.bodies import Unparsed, read_body
from treecall.tools.http.paging.joining import joined
from treecall.tools.http.paging.opening import ListOpening, openings
from treecall.tools.http.paging.page import Page
from treecall.tools.http.paging.scheme import Paging, paging_of
from treecall.tools.http.paging.seams import SeamMemory, Shifted
from treecall.tools.http.paging.signals import Signals
from treecall.tools.http.paging.trail import PageStep, PageTrail, Shortfall
from treecall.tools.resources.records import at
from treecall.tools.tool import Tool

if TYPE_CHECKING:
    from treecall.tools.catalog import Catalog

Send = Callable[[Request], Awaitable[Reply]]
WantsMore = Callable[[Sequence[Page]], Awaitable[bool]]

_MOST_READINGS = 3
_MOST_BYTES_ON_LOOP = 2**16
_ACCEPTED, _NO_CONTENT, _PARTIAL_CONTENT, _BAD_REQUEST = 202, 204, 206, 400
_INVALID = (_BAD_REQUEST, 413, 422)
_ABOUT_THE_END = re.compile(r"token|cursor|link|pag|prev|next|total|count|more", re.IGNORECASE)
_DAMAGE = {"cut": "is cut off", "malformed": "is cut off or malformed", "html": "is a web page"}


@dataclass(frozen=True, slots=True)
class Listing:
    """A listing is the outcome of reading a list."""

    reply: Reply
    """This reply had the first page."""
    pages: Sequence[Page] = ()
    """There are no pages if the reply failed, or is not JSON, XML or CSV. No row is in two of them."""
    shortfall: str = ""
    """This clause follows "Not every row could be read, since". It is empty if no wanted row is missing."""
    is_capped: bool = False
    """The shortfall is no failure: the rows are sound, and are all that the API will give."""


async def read_pages(
    catalog: "Catalog",
    tool: Tool,
    arguments: Mapping[str, Any],
    send: Send,
    wants_more: WantsMore | None = None,
    most_bytes: int | None = None,
) -> Listing:
    """Reads to the last page or the caller's limit, or until `wants_more` says no to a further page.

    `wants_more` is never shown a row twice, so a list that has to be read again is read to its end.
    Together the pages may have `most_bytes`, by default as much as one reply. Raises `InvalidCall`.
    """
    paging, memory = paging_of(tool), SeamMemory()
    reader = _Reader(catalog, tool, paging or Paging(), send, wants_more)
    reader.most_bytes = most_bytes or reader.most_bytes
    if paging is None or paging.is_one_page(arguments):
        return await reader.first_page(await send(catalog.prepare(tool, arguments)))
    for _ in range(_MOST_READINGS):
        opening, request, listing = await reader.open(arguments)
        if listing.shortfall or not listing.pages:
            return listing
        if paging.size and str(paging.size.value_in(arguments)) == "0" and not listing.pages[0].rows:
            return listing
        trail = PageTrail(paging, opening, request, memory)
        try:
            await reader.follow(trail, opening, request, listing.pages[0])
        except Shifted:
            reader.wants_more = None
            continue
        except Shortfall as cause:
            return Listing(trail.pages[0].reply, trail.pages, str(cause), cause.is_cap)
        return Listing(trail.pages[0].reply, trail.pages)
    return Listing(listing.reply, trail.pages, "it kept changing while it was read, or has no fixed order")


async def as_one_reply(listing: Listing) -> Reply:
    """Gives the rows of all pages as if the API had sent them at once."""
    pages = listing.pages
    if len(pages) <= 1 and all(page.kept is None for page in pages):
        return listing.reply
    if sum(len(page.reply.body) for page in pages) <= _MOST_BYTES_ON_LOOP:
        return joined(pages)
    return await asyncio.to_thread(joined, pages)


async def whole_reply(listing: Listing) -> Reply:
    """Gives all the rows that the API will give as one reply, or else an error that names the cause."""
    if listing.shortfall and not listing.is_capped:
        return Reply(error=f"Not every row could be read, since {listing.shortfall}.")
    return await as_one_reply(listing)


class _Reader:
    def __init__(
        self, catalog: "Catalog", tool: Tool, paging: Paging, send: Send, wants_more: WantsMore | None
    ) -> None:
        self._catalog = catalog
        self._tool = tool
        self._paging = paging
        self._send = send
        self.wants_more = wants_more
        self._source = catalog.sources[tool.source]
        self.most_bytes = self._source.max_reply_bytes

    async def open(self, arguments: Mapping[str, Any]) -> tuple[ListOpening, Request, Listing]:
        for opening in openings(self._tool, self._paging, arguments):
            request = self._catalog.prepare(self._tool, opening.arguments)
            reply = await self._send(request)
            listing = await self.first_page(reply)
            is_wrong_guess = opening.is_guess and not any(page.rows for page in listing.pages)
            if reply.status not in _INVALID and not is_wrong_guess:
                break
        if listing.pages or listing.shortfall or not reply.ok or not reply.body.strip():
            return opening, request, listing
        signals = Signals.of({}, None, 0, reply.headers, self._paging)
        if self._paging.positions or signals.names_next or reply.status == _PARTIAL_CONTENT:
            cause = "its reply has no rows that can be counted, so only the first page was asked for"
            listing = Listing(reply, (), cause, is_capped=True)
        return opening, request, listing

    async def first_page(self, reply: Reply) -> Listing:
        """Reads a reply that may be anything: a page, a single record, a file or a failure."""
        if not reply.ok:
            return Listing(reply)
        is_list, page = self._paging.is_list, await self._page(reply, None)
        has_rows = isinstance(page, Page) and page.rows
        if reply.status == _ACCEPTED and is_list and not has_rows:
            return Listing(reply, (), "the API is still preparing them")
        if isinstance(page, Page):
            if page.is_error and is_list:
                return Listing(reply, [page], f"the API answered with an error{_quoted(page)}")
            return Listing(reply, [page])
        if page == "cut" or (is_list and page in _DAMAGE):
            return Listing(reply, (), f"the reply {_DAMAGE[page]}")
        return Listing(reply)

    async def follow(self, trail: PageTrail, opening: ListOpening, first: Request, page: Page) -> None:
        """Fetches the pages after the first, as the trail leads. Raises `Shortfall` and `Shifted`."""
        size, sent, most = len(page.reply.body), {first.identity}, self.most_bytes
        step, shown = trail.after(page), None
        while step:
            if self.wants_more and shown is not trail.pages[-1]:
                if not await self.wants_more(trail.pages):
                    return
                shown = trail.pages[-1]
            if step.way == "size":
                self.wants_more = None
            name = f"page {len(trail.pages) + 1}"
            try:
                request = self._request(step, opening, first, page)
            except InvalidCall as error:
                step = trail.after_refusal(_BAD_REQUEST, f"{name} cannot be asked for: {error}".rstrip("."))
                continue
            if request.identity in sent:
                raise Shortfall("its pages go round in a circle")
            sent.add(request.identity)
            reply = await self._send(request)
            if reply.failure:
                raise Shortfall(f"{name} {reply.failure.reason}")
            if not reply.ok:
                cause = (reply.error or f"HTTP {reply.status}").rstrip(".")
                step = trail.after_refusal(reply.status, f"{name} failed: {cause}")
                continue
            size = len(reply.body) + (size if step.way != "size" else 0)
            if size > most:
                raise Shortfall(
                    f"together they are larger than {most:,} bytes; narrow the call with a filter"
                )
            later = await self._page(reply, page)
            step = self._after(trail, later, reply, page, name)
            if isinstance(later, Page) and not page.rows:
                page = later

    def _after(
        self, trail: PageTrail, page: Page | Unparsed, reply: Reply, like: Page, name: str
    ) -> PageStep | None:
        if reply.status == _ACCEPTED and not (isinstance(page, Page) and page.rows):
            raise Shortfall(f"the API is still preparing {name}")
        if page == "blank":
            is_usual = reply.status == _NO_CONTENT or like.format in ("csv", "ndjson") or self._source.mcp
            return trail.after_blank(f"{name} has no body", means_no_rows=bool(is_usual))
        if not isinstance(page, Page):
            raise Shortfall(f"{name} {_DAMAGE.get(page, 'is not in the format of the first')}")
        if page.is_error or _is_complaint(page, like):
            raise Shortfall(f"{name} is an error{_quoted(page)}")
        if not _is_alike(page, like):
            raise Shortfall(f"{name} is not in the format of the first")
        return trail.after(page)

    def _request(self, step: PageStep, opening: ListOpening, first: Request, page: Page) -> Request:
        if step.way == "link":
            return first.model_copy(update={"url": step.value})
        if step.way == "range":
            unit = page.signals.range_unit
            span = f"{step.value}-{step.value + len(page.rows) - 1}"
            headers = {**first.headers, "Range": f"{unit}={span}" if unit else span}
            return first.model_copy(update={"headers": headers})
        argument = getattr(self._paging, step.way)
        value = argument.as_written(step.value) if step.way == "size" else step.value
        return self._catalog.prepare(self._tool, argument.set_in(opening.arguments, value))

    async def _page(self, reply: Reply, earlier: Page | None) -> Page | Unparsed:
        if len(reply.body) <= _MOST_BYTES_ON_LOOP:
            return _parsed(reply, self._paging, earlier)
        return await asyncio.to_thread(_parsed, reply, self._paging, earlier)


def note_on_more(paging: Paging, arguments: Mapping[str, Any], request: Request, reply: Reply) -> str:
    """Tells a model that got one page how to get the next, if there is sure to be one."""
    if not isinstance(page := _parsed(reply, paging, None), Page):
        return ""
    trail = PageTrail(paging, ListOpening(arguments, is_midway=True), request, SeamMemory(may_overlap=False))
    try:
        step = trail.after(page)
    except Shortfall:
        return "More pages exist." if trail.says_more(page) else ""
    if step is None or not step.is_sure:
        return ""
    # Where nothing says whether pages count from 0 or 1, the next one's number is not known either.
    if step.way in ("link", "range") or (step.way, step.value) == ("page", 1):
        return "More pages exist."
    return f"More pages exist: {getattr(paging, step.way)}={json.dumps(step.value)}"


def shortfall_of_a_write(reply: Reply) -> str:
    """Gives the shortfall of a list that a write answered with, since a write is never sent again."""
    page = _parsed(reply, Paging(), None) if reply.ok else None
    if not isinstance(page, Page) or not page.rows or page.is_record:
        return ""
    signals = page.signals
    total = signals.total or signals.at_least or 0
    says_more = signals.names_next or total > len(page.rows) or (signals.pages or 0) > (signals.number or 1)
    if signals.has_more or (says_more and signals.has_more is None):
        return (
            "the API has more, and a tool is read page by page only if its source lists it under `read_only`"
        )
    return ""


def _parsed(reply: Reply, paging: Paging, earlier: Page | None) -> Page | Unparsed:
    body = read_body(reply, earlier.format if earlier else None)
    if isinstance(body, str):
        return body
    # An empty list may have been any of several, so only a page with rows shows where they are.
    return Page.of(reply, body, paging, earlier if earlier and earlier.rows else None)


def _quoted(page: Page) -> str:
    return f": {page.message}" if page.message else ""


def _is_complaint(page: Page, first: Page) -> bool:
    """Says whether a reply has something else in place of its list. Some APIs just leave an empty one out."""
    if page.rows or not isinstance(page.value, dict) or not first.rows:
        return False
    if first.path == ():
        return bool(page.message) or (first.entries is None and bool(page.value))
    if isinstance(at(page.value, page.path or ()), list | dict):
        return False
    return any(not _ABOUT_THE_END.search(key) for key in page.value.keys() - first.value.keys())


def _is_alike(page: Page, first: Page) -> bool:
    if first.format in ("json", "ndjson"):
        if page.format not in ("json", "ndjson") or not isinstance(page.value, dict | list | None):
            return False
        if page.entries and first.entries:
            return isinstance(page.entries[0][1], dict) == isinstance(first.entries[0][1], dict)
        return not (first.rows and first.path and isinstance(page.value, list) and page.value)
    if page.format != first.format:
        return False
    if page.format == "xml":
        return bool(page.value.keys() == first.value.keys())
    return not (page.rows and first.rows) or page.rows[0].keys() == first.rows[0].keys()
