"""Runs a statement as part of a run. Its requests are logged and gated as the calls of a program are.

Its writes are stored before the first is sent, so that a resumed run sends those and works nothing out again.
"""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.parsing.sheets import Sheet
from treecall.runtime.calls.results import Place
from treecall.runtime.log.events import ResultTable, RowWrite, StatementPlanned
from treecall.runtime.programs.rehearsal import Rehearsal
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.values import value_of
from treecall.runtime.run_files import sheets_of
from treecall.runtime.tables.file_tables import FileTables
from treecall.runtime.tables.masks import MasksRead
from treecall.runtime.tables.requests import Pages, WantsMore
from treecall.runtime.tables.statements import Writes, work_out
from treecall.runtime.tree import Result
from treecall.tools import Reply, Request, Tool
from treecall.tools.auth.redaction import MASK
from treecall.tools.files import File
from treecall.tools.formats.documents import Document, shown_value
from treecall.tools.http.paging.page import Page
from treecall.tools.http.paging.walk import Listing, as_one_reply
from treecall.tools.resources import records
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables

_READS_AT_ONCE = 16
_MOST_PAGES_KEPT = 20
_ERROR_CHARS = 300
_NOT_SENT = 400
"""This stands for the status of a read whose arguments its document does not allow."""

Log = Callable[[Place, Listing, list[Request]], Awaitable[str]]
"""Records a read with the requests that it took, and gives what a person is told of its reply."""


class StatementHost(Protocol):
    """A statement's host logs its reads and makes its writes, as the steps of a program."""

    step: int
    rehearsal: Rehearsal | None

    async def write(self, place: Place) -> bool: ...

    def log(self, place: Place, result: Result, requests: int) -> None: ...


async def run_statement(
    text: str, host: StatementHost, requests: Requests, place: Place
) -> ResultTable | None:
    """Runs a statement and gives its table, or None if its writes wait for approval. Raises `InvalidCall`."""
    journal, tables, start = requests.journal, requests.tables, host.step
    planned = None if host.rehearsal else journal.recall(StatementPlanned, (place.node, place.index, start))
    if planned is None:
        files = file_tables(requests)
        masks = MasksRead(tables, requests.catalog.resources)
        outcome = await work_out(text, tables, files, StatementReads.as_steps(host, requests, place, masks))
        if not isinstance(outcome, Writes):
            return masks.noted(text, outcome)
        masks.check_write(text)
        first = len(journal.state.open_program) + 1
        planned = StatementPlanned(place.node, place.index, start, first, outcome.rows, outcome.notes)
        if not host.rehearsal:
            journal.record(planned)
    for step, row in enumerate(planned.rows, planned.first_step):
        if host.rehearsal or step > len(journal.state.open_program):
            after = planned.first_step + len(planned.rows) - step - 1
            await host.write(replace(place, call=row.call, step=step, preview=row.preview, rows_after=after))
    if host.rehearsal and planned.rows:
        return None
    results = [result for _, result in journal.state.open_program[planned.first_step - 1 :]]
    return await _outcomes(planned, results, requests, tables)


class StatementReads:
    """Makes the reads of one statement, and has each of them logged."""

    def __init__(self, requests: Requests, place: Place, masks: MasksRead, log: Log) -> None:
        self._log_alone = log
        self._masks = masks
        self._requests = requests
        self._place = place
        self._turns = asyncio.Semaphore(_READS_AT_ONCE)
        self._logging = asyncio.Lock()
        self._known: dict[str, Pages] = {}
        self._dropped = defaultdict[str, set[Path]](set)
        """This says, for each operation, where in its replies a field has been taken out."""

    @classmethod
    def as_steps(
        cls, host: StatementHost, requests: Requests, place: Place, masks: MasksRead
    ) -> "StatementReads":
        return cls(requests, place, masks, partial(_log, host, requests))

    @property
    def left(self) -> int:
        return self._requests.journal.requests_left

    def check(self, call: Call) -> None:
        self._requests.prepare(self._requests.catalog.tools[call.name], replace(self._place, call=call))

    def dropped(self, table: Table) -> set[Path]:
        resource, field = table.resource, table.resource.nested_in
        if field and resource.parent:
            outer = self.dropped(self._requests.tables.of(resource.parent))
            return {path[1:] for path in outer if path[0] == field and path[1:]}
        tools = filter(None, (resource.get, resource.listing))
        return {records.within_record(resource, path) for tool in tools for path in self._dropped[tool.name]}

    async def read(
        self, tool: Tool, arguments: Mapping[str, Any], wants_more: WantsMore | None = None
    ) -> Pages:
        place = replace(self._place, call=Call(tool.name, dict(sorted(arguments.items()))))
        if known := self._known.get(str(place.call)):
            return known
        drop, was_stopped = self._requests.catalog.field_lists(tool.name).drop, False

        async def goes_on(pages: Sequence[Page]) -> bool:
            nonlocal was_stopped
            last = Pages([_without(pages[-1].value, drop)], pages[-1].path, pages[-1].total)
            was_stopped = wants_more is not None and not await wants_more(last)
            return not was_stopped

        sent: list[Request] = []
        try:
            # What `wants_more` reads in its turn must not wait for a place that this read holds.
            listing = await self._requests.pages(tool, place, sent, goes_on, self._turns)
        except InvalidCall as error:
            if sent:
                await self._log(place, Listing(Reply(error=f"Stopped. {error}")), sent)
                raise
            return Pages(status=_NOT_SENT, error=str(error), is_unsent=True)
        seen = await self._log(place, listing, sent)
        pages = _as_pages(listing, drop, seen)
        if drop and pages.values:
            whole = [page.value for page in listing.pages] or [value_of(listing.reply, (), {})]
            self._dropped[tool.name].update(_taken_out(whole, list(pages.values)))
        if any(MASK in reply.body for reply in [listing.reply, *(page.reply for page in listing.pages)]):
            await asyncio.to_thread(self._masks.add, tool, pages)
        if not was_stopped:
            self._known[str(place.call)] = pages
        return pages

    async def _log(self, place: Place, listing: Listing, sent: list[Request]) -> str:
        async with self._logging:
            return await self._log_alone(place, listing, sent)


async def _log(
    host: StatementHost, requests: Requests, place: Place, listing: Listing, sent: list[Request]
) -> str:
    """Logs a read as a step of its statement. A long list is not kept, since nothing reads it again."""
    place = replace(place, step=len(requests.journal.state.open_program) + 1)
    if host.rehearsal:
        host.rehearsal.reads += len(sent)
        return listing.reply.error or f"HTTP {listing.reply.status}"
    if listing.pages[_MOST_PAGES_KEPT:]:
        count = sum(len(page.rows) for page in listing.pages)
        summary = f"{count:,} rows in {len(listing.pages):,} pages".encode()
        listing = Listing(Reply(listing.reply.status, summary, "text/plain"))
    result = await requests.result_of(await as_one_reply(listing), sent, place)
    host.log(place, result, len(sent))
    return result.observation


def _as_pages(listing: Listing, drop: tuple[str, ...], seen: str) -> Pages:
    reply, pages = listing.reply, listing.pages
    if not reply.ok or (pages and pages[0].is_error and not pages[0].is_record):
        return Pages(status=reply.status, error=" ".join(seen.split())[:_ERROR_CHARS])
    if not pages:
        value = value_of(reply, drop, {})
        if isinstance(value, str) and "html" in reply.content_type:
            return Pages(status=reply.status, error="The API sent a web page in place of its records.")
        return Pages([value] if value is not None else [], status=reply.status, shortfall=listing.shortfall)
    values = [_without(page.value, drop) for page in pages]
    return Pages(values, pages[0].path, pages[0].total, reply.status, shortfall=listing.shortfall)


def _without(value: Any, drop: tuple[str, ...]) -> Any:
    return shown_value(Document("json", value), drop) if drop else value


def _taken_out(whole: Any, shown: Any, path: Path = ()) -> Iterator[Path]:
    """Gives the keys that lead to each field which `shown` lacks. A place in a list is no key."""
    if isinstance(whole, list) and isinstance(shown, list):
        for item, shown_item in zip(whole, shown, strict=False):
            yield from _taken_out(item, shown_item, path)
    elif isinstance(whole, dict) and isinstance(shown, dict):
        for key, value in whole.items():
            yield from _taken_out(value, shown[key], (*path, key)) if key in shown else [(*path, key)]


def file_tables(requests: Requests) -> FileTables:
    return FileTables(requests.journal.state.files, partial(_sheets, requests))


async def _sheets(requests: Requests, file: File) -> list[Sheet]:
    reply = await requests.outcomes.files.as_reply(file.id)
    return await sheets_of(file, reply, requests.observer.workers)


async def _outcomes(
    planned: StatementPlanned, results: Sequence[Result], requests: Requests, tables: Tables
) -> ResultTable:
    """Gives one row for each write: its record, and what came of it."""
    rows = [
        await _outcome(row, result, requests, tables)
        for row, result in zip(planned.rows, results, strict=False)
    ]
    labels = dict.fromkeys(name for row in rows for name in row if name not in ("effect", "reply"))
    columns = [*labels, "effect", *(["reply"] if any("reply" in row for row in rows) else [])]
    counts = Counter(row["effect"] for row in rows)
    said = ["; ".join(f"{count:,} {effect}" for effect, count in counts.items()) + "."] if rows else []
    return ResultTable(
        columns, [[row.get(name) for name in columns] for row in rows], notes=(*said, *planned.notes)
    )


async def _outcome(row: RowWrite, result: Result, requests: Requests, tables: Tables) -> dict[str, Any]:
    effect = "already made" if result.origin == "cache" else result.effect or result.fault or "unsent"
    found: dict[str, Any] = {**row.record, "effect": effect}
    tool = requests.catalog.tools.get(row.call.name)
    use = requests.catalog.resources.use_of(tool) if tool else None
    if not result.ok:
        return found | {"reply": " ".join(result.observation.split())[:_ERROR_CHARS]}
    kept = (
        await requests.journal.kept(result.reply)
        if result.reply and use and use.role in ("create", "action")
        else None
    )
    value = value_of(kept.reply, kept.drop, {}) if kept else None
    if (
        use
        and use.role == "create"
        and not row.preview.changes
        and (record := records.record_in(use.resource, value))
    ):
        table = tables.of(use.resource)
        made = {
            name: records.at(record, path) for name, path in zip(table.key_columns, table.key, strict=False)
        }
        return {name: key for name, key in made.items() if key is not None} | found
    if use and use.role == "action" and value and not row.preview.changes:
        found["reply"] = value if len(json.dumps(value)) <= _ERROR_CHARS else result.observation
    return found
