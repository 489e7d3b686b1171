"""Looks at a few rows of a table, cheaply and harmlessly, and keeps them for the same caller's next tasks."""

import asyncio
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.grounding.facets import Sample, Under, facets_of
from treecall.runtime.grounding.kept import Samples
from treecall.runtime.tables.cells import Row
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.requests import Notes, Pages, Reads, WantsMore
from treecall.runtime.tables.wants import Want, bind
from treecall.tools import Tool
from treecall.tools.resources import conventions
from treecall.tools.resources.inputs import kinds_of
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables

MOST_REQUESTS = 40
"""A run's looks make no more requests than this."""

_ROWS, _ROWS_OF_ANY_PARENT = 200, 20
_REQUESTS_OF_A_LOOK = 6
_SECONDS_OF_A_LOOK = 10


def is_plain_list(resource: Resource) -> bool:
    """Says whether a table is known to be a list of records, so that reading it unasked does no harm.

    A GET that gives one value may sign somebody out, make a token or start an export.
    """
    if resource.nested_in and resource.parent:
        return is_plain_list(resource.parent)
    is_proved = resource.rows is not None or bool(resource.key_arguments) or resource.create is not None
    above = resource.parent is None or is_plain_list(resource.parent)
    return resource.listing is not None and not resource.is_single and is_proved and above


def is_proved(resource: Resource) -> bool:
    """Says whether treecall may read a table that no model has chosen."""
    return is_plain_list(resource) or bool(resource.get and resource.key_arguments and not resource.is_single)


def search_argument(table: Table) -> str | None:
    """Gives the argument with which a table's list finds records by a text."""
    if (tool := table.resource.listing) is None:
        return None
    texts = [
        one.place[0] for one in table.inputs(tool) if kinds_of(one.schema, tool) - {"null"} == {"string"}
    ]
    return conventions.search_argument(texts, table.resource.noun, table.names)


class Looks:
    """Reads the samples of tables that one run needs. Each such read is called a look."""

    def __init__(self, tables: Tables, reads: Callable[[], Reads], samples: Samples, caller: str) -> None:
        self.tables = tables
        self._reads = reads
        self._samples = samples
        self._caller = caller
        self._left = MOST_REQUESTS
        self._fresh: dict[tuple[Resource, Hashable], Sample] = {}
        self._down: set[str] = set()

    def known(self, resource: Resource, under: Under = ()) -> Sample | None:
        """Gives a table's sample if that takes no request."""
        return self._known(resource, (under, ""))

    def unread(self, resource: Resource) -> Sample:
        """Gives what is known of a table's columns without a look."""
        table = self.tables.of(resource)
        if (known := self._samples.get(self._caller, resource, id(table.facts))) is None:
            self._samples.keep(
                self._caller, id(table.facts), known := replace(Sample.unread(table), facts=table.facts)
            )
        return known

    async def at(self, resource: Resource, under: Under = (), *, anew: bool = False) -> Sample:
        """Gives a sample of a table. With `anew`, a sample from an earlier run will not do."""
        return await self._sample(resource, under, "", anew=anew)

    async def search(self, resource: Resource, text: str, under: Under = ()) -> Sample:
        """Gives what the API's own search finds. The table has to have a `search_argument`."""
        return await self._sample(resource, under, text, anew=False)

    async def renewed(self, sample: Sample) -> Sample:
        """Gives a sample as it is now, unless this run has read it."""
        return await self._sample(sample.resource, sample.under, sample.search, anew=True)

    def _known(self, resource: Resource, what: Hashable) -> Sample | None:
        if not self.tables.can_read(resource):
            return None
        return self._fresh.get((resource, what)) or self._samples.get(self._caller, resource, what)

    async def _sample(self, resource: Resource, under: Under, text: str, *, anew: bool) -> Sample:
        what = under, text
        if found := self._fresh.get((resource, what)) if anew else self._known(resource, what):
            return found
        if self._left <= 0 or resource.source in self._down or not self.tables.can_read(resource):
            return Sample.unread(self.tables.of(resource))
        reads = _FewReads(self._reads(), min(self._left, _REQUESTS_OF_A_LOOK))
        self._left -= 1  # Looks run side by side.
        try:
            async with asyncio.timeout(_SECONDS_OF_A_LOOK):
                sample = await self._read(resource, under, text, reads)
        except (InvalidCall, TimeoutError):
            sample = Sample.unread(self.tables.of(resource), has_failed=not reads.was_cut)
        self._left -= reads.spent - 1
        if reads.is_down:  # More failures would open the circuit breaker against the task's own calls.
            self._down.add(resource.source)
            return Sample.unread(self.tables.of(resource))
        self._fresh[resource, what] = sample = replace(sample, search=text)
        self._samples.keep(self._caller, what, sample)
        return sample

    async def _read(self, resource: Resource, under: Under, text: str, reads: "_FewReads") -> Sample:
        table, notes = self.tables.of(resource), Notes()
        bindings = [bind(column, [value]) for name, value in under if (column := table.column(name))]
        most = _ROWS_OF_ANY_PARENT if not under and (resource.parent or table.facts.needed_filter) else _ROWS
        want = Want(bindings=bindings, mentions=frozenset(name for name, _ in under), limit=most)
        if text and (argument := search_argument(table)):
            if argument in resource.scope:
                want = want.bound([{table.scope_columns[resource.scope.index(argument)]: text}])
            else:
                want = replace(want, arguments={argument: [text]})
        rows = await Reader(self.tables, reads, notes).rows(resource, want)
        is_whole = len(rows) < most and not (notes.gaps or reads.was_cut or text)
        return await asyncio.to_thread(
            _sample_of, self.tables.of(resource), rows[: 5 * _ROWS], is_whole, under
        )


def _sample_of(table: Table, rows: Sequence[Row], is_whole: bool, under: Under) -> Sample:
    return Sample(table.resource, facets_of(table, rows), len(rows), is_whole, under)


class _FewReads:
    """Ends a look after a few requests, with the rows that it has by then."""

    def __init__(self, reads: Reads, most: int) -> None:
        self.spent = 0
        self.was_cut = False
        self.is_down = False
        self._reads = reads
        self._most = most
        self.check = reads.check
        self.dropped = reads.dropped

    @property
    def left(self) -> int:
        return self._reads.left

    async def read(
        self, tool: Tool, arguments: Mapping[str, Any], wants_more: WantsMore | None = None
    ) -> Pages:
        async def goes_on(page: Pages) -> bool:
            return (wants_more is None or await wants_more(page)) and self._may_send()

        if not self._may_send():
            return Pages(status=200)
        pages = await self._reads.read(tool, arguments, goes_on)
        self.is_down |= bool(pages.error) and (pages.status in (None, 401, 429) or (pages.status or 0) > 500)
        return pages

    def _may_send(self) -> bool:
        self.was_cut |= self.spent >= self._most
        self.spent += not self.was_cut
        return not self.was_cut
