"""Reads one reply as a page, with its rows and what it says about the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from treecall.tools.http.failures import Envelope
from treecall.tools.http.messages import Reply
from treecall.tools.http.paging import layout
from treecall.tools.http.paging.bodies import Format, ParsedBody
from treecall.tools.http.paging.scheme import Paging
from treecall.tools.http.paging.signals import Signals
from treecall.tools.resources.conventions import Path, id_field


@dataclass(frozen=True, slots=True)
class Page:
    value: Any
    """This is the parsed reply. It has `rows` as a list at `path`, however the API wrote them."""
    path: Path | None
    """These keys lead to the rows. The path is empty if the reply is a list, and None if it holds no list."""
    rows: list[Any]
    signals: Signals
    reply: Reply
    format: Format
    entries: list[tuple[str, Any]] | None = None
    """These are the rows as the API wrote them, if it keyed them by id."""
    kept: Sequence[int] | None = None
    """These are the places of the rows in the reply, if some were left out."""
    has_parallel_list: bool = False
    """Another list is as long as the rows, and may belong with them item by item."""

    @classmethod
    def of(cls, reply: Reply, body: ParsedBody, paging: Paging, earlier: "Page | None" = None) -> Self:
        """Reads a reply as a page. `earlier` is a page of the same list, which shows where the rows are."""
        value, is_xml = body.value, body.format == "xml"
        if earlier and earlier.path == () and earlier.entries is None and _is_one_row(value, earlier.rows):
            value = [value]  # In JSON lines, or from an MCP server, one row does not look like a list.
        if earlier:
            path = earlier.path
            parts = layout.parts_of(value, path, is_page=is_xml or bool(earlier.entries), is_xml=is_xml)
        else:
            path, parts = _taken_apart(value, reply, paging, is_xml)
        found, entries = None if path is None else parts.get(path), None
        rows: list[Any]
        if isinstance(found, dict):
            entries = layout.entries_of(found)
            rows = [layout.as_row(*entry) for entry in entries]
        elif is_xml and isinstance(found, str) and found.strip():
            rows = [found]
        else:
            rows = found if isinstance(found, list) else []
        if path is not None and rows and (entries or is_xml):
            value = layout.replaced(value, path, rows)
        signals = Signals.of(parts, path, len(rows), reply.headers, paging)
        others = (one for place, one in parts.items() if place != path and isinstance(one, list))
        has_parallel_list = any(len(one) == len(rows) for one in others)
        return cls(value, path, rows, signals, reply, body.format, entries, None, has_parallel_list)

    @classmethod
    def of_value(cls, value: Any, paging: Paging, headers: Sequence[tuple[str, str]] = ()) -> Self:
        return cls.of(Reply(headers=tuple(headers)), ParsedBody("json", value), paging)

    def only(self, places: Sequence[int]) -> Self:
        """Gives the page with only the rows at these places."""
        if self.path is None or len(places) == len(self.rows):
            return self
        rows = [self.rows[at] for at in places]
        return replace(
            self,
            value=layout.replaced(self.value, self.path, rows),
            rows=rows,
            entries=self.entries and [self.entries[at] for at in places],
            kept=places if self.kept is None else [self.kept[at] for at in places],
        )

    @property
    def total(self) -> int | None:
        """Gives the number of rows in the whole list, if the reply states it exactly."""
        return self.signals.total

    @property
    def is_record(self) -> bool:
        """Says whether the reply is one thing that happens to hold a list."""
        return isinstance(self.value, dict) and id_field(self.value) is not None

    @property
    def is_error(self) -> bool:
        """Says whether the reply has no rows and reports a failure, as some APIs do with a 200."""
        return not self.rows and self.reports_failure

    @property
    def reports_failure(self) -> bool:
        return self._envelope.fails_as_a_list("".join(self.path or ()))

    @property
    def message(self) -> str:
        """Gives what the API says in words, which is an empty text for most pages."""
        return self._envelope.message

    @property
    def may_be_cut(self) -> bool:
        """Says whether the page is in CSV, which shows that it has ended by nothing but a line break."""
        return self.format == "csv" and not self.reply.body.endswith((b"\n", b"\r"))

    @property
    def _envelope(self) -> Envelope:
        return Envelope(self.value, is_xml=self.format == "xml")


def _taken_apart(
    value: Any, reply: Reply, paging: Paging, is_xml: bool
) -> tuple[Path | None, dict[Path, Any]]:
    """Finds the rows of a first page, and gives their path with all the parts of the reply."""
    if paging.rows:
        is_one_key = isinstance(value, dict) and paging.rows in value
        given = (paging.rows,) if is_one_key else tuple(paging.rows.split("."))
        return given, layout.parts_of(value, given, is_page=True, is_xml=is_xml)
    if not paging.is_paged:
        parts = layout.parts_of(value, None, is_page=False, is_xml=is_xml)
        path = layout.rows_path(parts, paging)
        is_record = isinstance(value, dict) and id_field(value) is not None
        near_the_top = {place: one for place, one in parts.items() if len(place) <= 2}
        if is_record or not Signals.of(near_the_top, path, 0, reply.headers, paging).are_of_a_page:
            return path, parts
    parts = layout.parts_of(value, None, is_page=True, is_xml=is_xml)
    if (path := layout.rows_path(parts, paging)) is None and is_xml and (path := layout.only_element(value)):
        parts = layout.parts_of(value, path, is_page=True, is_xml=True)
    return path, parts


def _is_one_row(value: Any, others: list[Any]) -> bool:
    if not (isinstance(value, dict) and others and isinstance(others[0], dict)):
        return False
    return 2 * len(value.keys() & others[0].keys()) > len(others[0])
