"""Reads a run's writes back from its log, each with its record as it was before and with the API's reply."""

from dataclasses import dataclass
from typing import Any

from treecall.runtime.calls.results import handle_at
from treecall.runtime.calls.writes.addresses import Addresses, Located
from treecall.runtime.log.events import CallFinished, ProgramCalled, RecordRead, WriteIntended
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Kept, Store
from treecall.runtime.programs.values import Decimals, value_of
from treecall.runtime.tree import NOT_THERE, Result
from treecall.tools import Catalog, Request
from treecall.tools.resources.records import Record, record_in
from treecall.tools.resources.resource import Resource
from treecall.tools.schema.numerals import with_floats


@dataclass(frozen=True, slots=True, eq=False)
class SentWrite:
    """Holds a write that succeeded, or that may have."""

    id: str
    tool: str
    request: Request
    call: Located | None
    """The call is None if the tool is no longer in the catalog."""
    is_sure: bool
    status: int | None
    location: str
    reply: Kept | None
    was_missing: bool
    """The read before the write found no record."""
    before: Kept | None


async def sent_by(run: Run, store: Store, catalog: Catalog) -> list[SentWrite]:
    """Gives the writes in the order in which they were sent."""
    intents: dict[tuple[int, int, int], WriteIntended] = {}
    results: dict[tuple[int, int, int], Result] = {}
    reads: dict[str, RecordRead] = {}
    for event in (entry.event for entry in run.entries):
        match event:
            case WriteIntended():
                intents[event.node, event.index, event.step] = event
            case RecordRead():
                reads[event.id] = event
            case ProgramCalled():
                results[event.node, event.index, event.step] = event.result
            case CallFinished():
                results[event.node, event.index, 0] = event.result
    sources = {one.request.source for one in intents.values()}
    addresses = {source: Addresses(catalog.resources, source) for source in sources}
    writes = []
    for (node, index, step), intent in intents.items():
        report = run.nodes[node - 1].calls[index]
        report = report.calls[step - 1] if step else report
        if report.effect not in ("succeeded", "unknown"):
            continue
        request, tool, read = intent.request, catalog.tools.get(intent.tool), reads.get(intent.id)
        arguments, result = intent.rebased or report.arguments, results.get((node, index, step))
        is_sure = report.effect == "succeeded"
        writes.append(
            SentWrite(
                intent.id,
                intent.tool,
                request,
                addresses[request.source].locate(tool, request, arguments) if tool else None,
                is_sure,
                report.status,
                dict(result.headers).get("location", "") if result and is_sure else "",
                await store.kept(run.id, handle_at(node, index, step)) if is_sure else None,
                read is not None and read.status in NOT_THERE,
                await store.kept(run.id, read.reply) if read and read.reply else None,
            )
        )
    return writes


def record_of(kept: Kept | None, resource: Resource) -> Record:
    """Gives the record in a reply, without the fields that its source drops. It is empty if there is none."""
    return (kept and record_in(resource, _exact(kept, kept.drop))) or {}


def hidden_in(kept: Kept | None, resource: Resource) -> set[str]:
    """Gives the fields of a reply's record that its source drops, wholly or in part."""
    if kept is None or not kept.drop:
        return set()
    whole, shown = record_in(resource, _exact(kept, ())) or {}, record_of(kept, resource)
    return {name for name, value in whole.items() if name not in shown or shown[name] != value}


def _exact(kept: Kept, drop: tuple[str, ...]) -> Any:
    decimals: Decimals = {}
    value = value_of(kept.reply, drop, decimals)
    return with_floats(value, lambda number: decimals.get(number, number)) if decimals else value
