"""Decides after each page how to go on. A list ends only where there is a reason to believe that it has."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from treecall.tools.http.messages import Request
from treecall.tools.http.paging.links import PageLink
from treecall.tools.http.paging.opening import ListOpening, larger_size
from treecall.tools.http.paging.page import Page
from treecall.tools.http.paging.scheme import Paging
from treecall.tools.http.paging.seams import SeamMemory, Seams, Shifted
from treecall.tools.resources.conventions import id_field

Way = Literal["link", "cursor", "offset", "range", "page", "last_id", "size"]

_BY_OFFSET = ("offset", "range")
_USUAL_CAPS = frozenset({20, 25, 30, 50, 100, 200, 500, 1000, 2000, 5000, 10_000})
_SMALL_PAGE = 10
_NEARLY_FULL = 0.75
_MOST_EMPTY_PAGES = 2
_PARTIAL_CONTENT, _NOT_FOUND, _OUT_OF_RANGE = 206, 404, 416
_PAST_THE_END = (400, _NOT_FOUND, _OUT_OF_RANGE, 422)


class Shortfall(Exception):
    """Rows are missing, or may be. The message follows "Not every row could be read, since"."""

    def __init__(self, cause: str, *, is_cap: bool = False) -> None:
        super().__init__(cause)
        self.is_cap = is_cap
        """Nothing went wrong, and the rows are all that the API will give."""


@dataclass(frozen=True, slots=True)
class PageStep:
    way: Way
    value: Any
    is_sure: bool = True
    """If this is false, nothing said that the page exists, and only asking for it will tell."""
    overlaps: bool = False
    """The step asks for the last row again, which proves that no row has slipped between the two pages."""
    counts_rows: bool = False
    """The step finds its page by counting, and so misses a row if an earlier one was deleted."""


class PageTrail:
    """A trail follows one reading of a list. Its methods give the next step, or None at the end.

    They raise `Shortfall` and `Shifted`.
    """

    def __init__(self, paging: Paging, opening: ListOpening, request: Request, memory: SeamMemory) -> None:
        self._paging = paging
        self._opening = opening
        self._request = request
        self._memory = memory
        self._is_rereading = memory.first_rows is not None
        self._may_grow = opening.may_grow
        self._ignored: set[Way] = set()
        self._begin(paging.size.number_in(opening.arguments) if paging.size else None)

    def _begin(self, asked: int | None) -> None:
        self.pages: list[Page] = []
        self._asked = asked
        self._seams = Seams(self._paging.noun, self._memory)
        self._step: PageStep | None = None
        self._sizes: list[int] = []
        """This is the number of rows in each reply, with those that came twice."""
        self._fullest = self._count = self._empty_pages = 0
        self._offset = self._start = self._number = 0
        self._total: int | None = None
        self._least_total: int | None = None
        self._is_partial = self._skips_page_one = False

    def after(self, page: Page) -> PageStep | None:
        step = self._step
        if step and step.way == "size":
            if len(page.rows) < self._count:  # So the argument is a filter, such as a size of shoes.
                return self._without_larger_pages()
            self._begin(step.value)
            step = None
        if step is None:
            self._take_first(page)
        else:
            self._compare_totals(page, step)
            is_one_row = len(page.rows) == 1 and (step.is_sure or self._asked == 1)
            if self._seams.is_repeat(page, by_keys=not is_one_row):
                return self._go(self._after_repeat(step))
            if step.way == "last_id" and self._seams.leads_back(page):
                raise Shortfall(f"`{self._paging.last_id}` leads back to rows that were read")
            if self._skips_page_one and step.way == "page":
                self._paging.learned["first page"] = 1
        is_new = self._take(page, step)
        if self._has_reached_limit():
            self._check_warnings()
            return None
        return self._go(self._next(page, is_new))

    def after_refusal(self, status: int | None, cause: str) -> PageStep | None:
        """Gives the next step, after the last one was answered with an error."""
        step = self._step
        assert step is not None
        if status not in _PAST_THE_END:
            raise Shortfall(cause)
        if step.way == "size":
            return self._without_larger_pages()
        if not step.is_sure and (status == _OUT_OF_RANGE or not self._may_have_more):
            return self._end()
        if step.overlaps:
            return self._go(self._without_overlap(step))
        if self._last.signals.at_least is not None:
            raise Shortfall(f"the API gives no rows past the first {self._count:,}", is_cap=True)
        if status == _NOT_FOUND and not step.is_sure:
            raise Shortfall(f"a full page was followed by HTTP {status}, which proves no end", is_cap=True)
        raise Shortfall(cause)

    def after_blank(self, cause: str, *, means_no_rows: bool) -> PageStep | None:
        """Gives the next step after a reply with no body, which some formats use for no rows."""
        step = self._step
        assert step is not None
        if step.is_sure or step.way == "size":
            raise Shortfall(cause)
        if self._may_have_more and (step.overlaps or not means_no_rows):
            raise Shortfall(cause)
        return self._end()

    def _go(self, step: PageStep | None) -> PageStep | None:
        self._step = step
        return step

    def _take_first(self, page: Page) -> None:
        paging, arguments, signals = self._paging, self._opening.arguments, page.signals
        # A total that is no larger than the page may be the page's own, or that of something else.
        if signals.total is not None and signals.total > len(page.rows):
            self._total = self._least_total = signals.total
        given = paging.offset.number_in(arguments) if paging.offset else None
        self._start = (paging.offset and paging.offset.first) or 0
        if not given and signals.start in (0, 1):
            self._start = signals.start
        self._offset = given or self._start
        if paging.page:
            known = (
                paging.page.number_in(arguments),
                signals.number,
                paging.learned.get("first page"),
                paging.page.first,
            )
            self._number = next((one for one in known if one is not None), 0)

    def _compare_totals(self, page: Page, step: PageStep) -> None:
        before, now = self._total, page.total
        if before is None or not now or now == before:
            return
        counts_the_rest = step.way == "link" and now == before - self._sizes[-1]
        is_anchored = step.overlaps and page.rows
        # A list that only grows, as a log does, would never be read if it had to stand still.
        is_bearable = now > before and self._is_rereading
        if step.counts_rows and not (is_anchored or counts_the_rest or is_bearable):
            raise Shifted
        self._least_total = min(now, self._least_total or now)
        # Behind a cursor, the rows that were read and those that are counted are no longer the same.
        self._total = now if step.counts_rows and not counts_the_rest else None

    def _take(self, page: Page, step: PageStep | None) -> bool:
        """Adds a page's new rows, and says whether it had any."""
        must_overlap = step is not None and step.overlaps
        if must_overlap and not page.rows and self._total is None and self._may_have_more:
            raise Shifted
        # A server that hides rows after it has cut the page sends the next ones again.
        is_by_offset = step is not None and step.way in _BY_OFFSET
        may_overlap = must_overlap or (is_by_offset and self._sizes[-1] != self._asked)
        places = self._seams.new_rows(page, must_overlap=must_overlap, may_overlap=may_overlap)
        if places or step is None or step.is_sure:
            self.pages.append(page.only(places))
        self._last = page
        self._sizes.append(len(page.rows))
        self._fullest = max(self._fullest, len(page.rows))
        self._count += len(places)
        self._empty_pages = 0 if page.rows else self._empty_pages + 1
        self._is_partial |= page.signals.is_partial or (bool(page.rows) and page.reports_failure)
        if step and step.way in _BY_OFFSET:
            self._offset = step.value
        self._offset += len(page.rows) or self._window
        if step:
            self._number = step.value if step.way == "page" else self._number + 1
        return bool(places)

    def _has_reached_limit(self) -> bool:
        limit, page = self._opening.limit, self.pages[-1]
        if limit is None or self._count < limit:
            return False
        if self._paging.positions or (self._paging.is_paged and not page.is_record):
            self.pages[-1] = page.only(range(len(page.rows) - (self._count - limit)))
            return True
        return self._count == limit

    def _next(self, page: Page, is_new: bool) -> PageStep | None:
        paging, signals, step = self._paging, page.signals, self._step
        link = self._link(page)
        if not (link or step or paging.positions) and (page.is_record or page.path is None):
            return None
        if link and (by_link := self._by_link(link, page)):
            return by_link
        if signals.has_more is False:
            return self._end()
        if paging.cursor and (cursor := self._new_cursor(page, link)) is not None:
            is_all = self._count == self._total and self._count not in _USUAL_CAPS and not signals.has_more
            return self._end() if is_all else PageStep("cursor", cursor)
        if step and step.way in ("link", "cursor"):
            if signals.has_more or (signals.names_next and page.rows):
                raise Shortfall(self._no_way(link))
            return self._end()
        is_sure = self.says_more(page)
        if not is_sure and (not is_new or self._proves_end(page)):
            return self._end()
        if self._empty_pages <= _MOST_EMPTY_PAGES and (by_position := self._by_position(page, is_sure)):
            return by_position
        if link and link.at_home and not step:
            return PageStep("link", link.at_home, counts_rows=link.counts_rows)
        if link or len(self._sizes) > 1:
            raise Shortfall(self._no_way(link))
        return self._without_pages(is_sure)

    def _link(self, page: Page) -> PageLink | None:
        """Gives the link to the next page, if any. A single record's `next` may only be the next record."""
        if page.signals.link is None:
            return None
        try:
            link = PageLink.of(page.signals.link, self._request)
        except ValueError:
            raise Shortfall("the link to its next page is not a URL") from None
        if self._step or self._paging.next or self._paging.positions:
            return link
        if page.path is None:
            return None
        return link if link.is_same_path or not page.is_record else None

    def _by_link(self, link: PageLink, page: Page) -> PageStep | None:
        paging, counts_rows = self._paging, link.counts_rows
        if counts_rows and not page.rows and not self._is_short_of_total and not page.signals.has_more:
            return None  # Some servers link to one more page for ever.
        is_following = self._step is not None and self._step.way == "link"
        if not link.may_be_followed:
            if is_following and link.at_home:
                return PageStep("link", link.at_home, counts_rows=counts_rows)
            return None
        # An offset of our own can overlap the last page, which the server's does not.
        is_plain = link.value_of(paging.offset) == str(self._offset) and "offset" not in self._ignored
        if is_plain and not is_following and link.only_sets(paging.offset, paging.size):
            return self._by_offset("offset", is_sure=True)
        return PageStep("link", link.url.geturl(), counts_rows=counts_rows)

    def _new_cursor(self, page: Page, link: PageLink | None) -> Any:
        argument, step = self._paging.cursor, self._step
        assert argument is not None
        sent = step.value if step else argument.value_in(self._opening.arguments)
        cursor = (link and link.value_of(argument)) or page.signals.cursor
        return None if str(cursor) == str(sent) else cursor

    def says_more(self, page: Page) -> bool:
        signals = page.signals
        if signals.has_more or self._is_short_of_total or self._count < (signals.at_least or 0):
            return True
        if not page.rows:
            return False
        if signals.pages is not None and signals.pages > self._pages_passed:
            return self._paging.page is not None or self._total is None
        is_part = page.reply.status == _PARTIAL_CONTENT and signals.total is None
        return signals.names_next or (is_part and signals.range_unit is None)

    def _proves_end(self, page: Page) -> bool:
        """Says whether a page proves the end. A short first page does not, as the server may have a cap."""
        signals, size = page.signals, len(page.rows)
        if signals.at_least is not None:
            return False
        if signals.names_no_next or signals.pages is not None:
            return True
        if self._total is not None:
            return self._count >= self._total or size < self._fullest or len(self._sizes) == 1
        if len(self._sizes) == 1:
            # Some APIs give the size of the page as their total.
            return signals.total == size != self._asked
        # A page that is nearly full, or follows uneven ones, may be one from which rows were hidden.
        earlier = self._sizes[:-1]
        were_full = len(earlier) > 1 or earlier[0] == self._asked or earlier[0] in _USUAL_CAPS
        is_short = size < _NEARLY_FULL * self._fullest and not page.may_be_cut
        return is_short and were_full and min(earlier) == self._fullest

    def _by_position(self, page: Page, is_sure: bool) -> PageStep | None:
        paging, ignored = self._paging, self._ignored
        if paging.offset and "offset" not in ignored:
            return self._by_offset("offset", is_sure)
        if paging.page and "page" not in ignored:
            return PageStep("page", self._number + 1, is_sure, counts_rows=True)
        if paging.last_id and "last_id" not in ignored and page.rows:
            row = page.rows[-1] if isinstance(page.rows[-1], dict) else {}
            last_id = page.signals.last_id or row.get(id_field(row, paging.noun))
            if last_id is not None:
                return PageStep("last_id", last_id, is_sure)
        if self.pages[0].signals.range_unit is not None and "range" not in ignored:
            return self._by_offset("range", is_sure)
        return None

    def _by_offset(self, way: Way, is_sure: bool) -> PageStep:
        """Steps on by offset.

        Where a total would show that rows moved, pages overlap only if that costs no request.
        """
        total = self._total or self._last.signals.at_least
        is_free = total is None or (total - self._passed) % self._window != 0
        overlaps = is_free and self._seams.has_anchor and not self._last.has_parallel_list
        return PageStep(way, self._offset - overlaps, is_sure, overlaps, counts_rows=True)

    def _without_overlap(self, step: PageStep) -> PageStep:
        """Repeats a step without its overlap, as some servers take only multiples of the size as offsets."""
        self._memory.may_overlap = False
        return replace(step, value=step.value + 1, overlaps=False)

    def _after_repeat(self, step: PageStep) -> PageStep | None:
        if step.way == "page" and step.value == 1:
            self._skips_page_one, self._number = True, 1
            return replace(step, value=2)
        self._skips_page_one = False
        if not step.is_sure and not self._may_have_more:
            return self._end()
        if step.overlaps and self._sizes[-1] == self._fullest:
            return self._without_overlap(step)
        if step.way in ("link", "cursor"):
            raise Shortfall("the API sent the same page again")
        if len(self._sizes) == 1:
            self._ignored.add(step.way)
            return self._by_position(self._last, step.is_sure) or self._without_pages(step.is_sure)
        if self._total is not None and self._passed + self._window >= self._total:
            return self._end()
        raise Shortfall("the API sent the same page again", is_cap=not step.is_sure)

    def _without_larger_pages(self) -> PageStep | None:
        self._may_grow = False
        return self._without_pages(self.says_more(self._last))

    def _without_pages(self, is_sure: bool) -> PageStep | None:
        """Goes on from a first page that has no second: by asking for a larger one, or not at all."""
        paging, count = self._paging, self._count
        is_cursor_known = paging.cursor is not None and paging.documents_next
        if not is_sure and is_cursor_known:
            return self._end()
        is_full = count == self._asked or (self._asked is None and (count > 1 or is_sure))
        may_grow = self._may_grow and is_full and (is_sure or self._asked or not paging.positions)
        if paging.size and may_grow and (larger := larger_size(paging.size, self._asked, self._total)):
            return self._go(PageStep("size", larger, is_sure))
        if is_sure and self._ignored - {"range"}:
            raise Shortfall("the API sent the same page again")
        if is_sure:
            raise Shortfall(self._no_way(None), is_cap=True)
        if self._looks_capped():
            hint = f" (`{paging.unknown[0]}` may choose a page)" if paging.unknown else ""
            cause = f"the API gave exactly {count:,} rows, which looks like a cap, and no known way to more"
            raise Shortfall(cause + hint, is_cap=True)
        return self._end()

    def _looks_capped(self) -> bool:
        paging, page = self._paging, self._last
        if paging.unknown and not paging.size and not paging.positions:
            return self._may_have_more or self._count == _SMALL_PAGE
        if paging.cursor and not self._ignored and self._count != self._asked:
            return self._may_have_more and (page.signals.has_unknown_text or page.path == ())
        is_part = page.reply.status == _PARTIAL_CONTENT
        return self._may_have_more and bool(paging.size or paging.positions or is_part)

    def _end(self) -> PageStep | None:
        """Checks that the rows add up, and gives no further step."""
        total, seams, count = self._least_total, self._seams, self._count
        is_short = total is not None and count < total and not self._opening.is_midway
        if self._step and self._step.counts_rows:
            has_moved = seams.dropped and self._step.way not in _BY_OFFSET
            if (seams.is_disordered and (total is None or is_short)) or (has_moved and is_short):
                raise Shifted
        if is_short:
            raise Shortfall(f"the API says that it has {total:,} rows, and gave {count:,}", is_cap=True)
        if count <= (self._last.signals.at_least or -1):
            raise Shortfall(f"the API gave {count:,} rows, and does not count past them", is_cap=True)
        self._check_warnings()
        return None

    def _check_warnings(self) -> None:
        if self._is_partial:
            raise Shortfall("the API says that its results are incomplete", is_cap=True)
        if self._seams.has_equal_rows:
            raise Shortfall("some rows came twice, and may stand in the place of others", is_cap=True)

    def _no_way(self, link: PageLink | None) -> str:
        if link:
            return "its next page is at another address, which is not followed"
        total = f"{self._total:,}" if self._total and self._total > self._count else "more"
        return f"the API has {total} rows, and gives no way past the first {self._count:,}"

    @property
    def _window(self) -> int:
        """Gives the number of rows that a page is known to span."""
        return self._fullest or 1

    @property
    def _pages_passed(self) -> int:
        if self._opening.is_midway and self._paging.page:
            return max(self._number + (self._paging.page.first == 0), 1)
        return len(self._sizes)

    @property
    def _passed(self) -> int:
        """Counts the rows that lie before the next page, with those that the server hid."""
        if self._paging.page and (not self._paging.offset or "offset" in self._ignored):
            pages, size, asked = self._pages_passed, self._sizes[-1], self._asked or 0
            if self._opening.is_midway and (pages - 1) * asked + size == self._total:
                return (pages - 1) * asked + size
            if not size and self._fullest > _NEARLY_FULL * asked:  # Each page may have had hidden rows.
                return pages * max(asked, self._fullest)
            return pages * self._fullest
        return self._offset - self._start

    @property
    def _is_short_of_total(self) -> bool:
        return self._total is not None and max(self._count, self._passed) < self._total

    @property
    def _may_have_more(self) -> bool:
        """Says whether the last page looks full, and no total says that the list is whole."""
        size, paging = self._sizes[-1], self._paging
        if self._last.total == self._count:
            return False
        if len(self._sizes) > 1:
            return size == self._fullest
        return size in _USUAL_CAPS or size in (self._asked, paging.size and paging.size.number("default"))
