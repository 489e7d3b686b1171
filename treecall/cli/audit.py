"""Defines `treecall audit` and `treecall usage`.

Whoever has the config has the store, and sees everyone's.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from treecall.cli.options import ConfigFile, with_model
from treecall.cli.sql import Format
from treecall.errors import RequestError

if TYPE_CHECKING:
    from treecall.config import Section
    from treecall.runtime.log.store import Store

T = TypeVar("T")
Filter = TypeVar("Filter", bound="Section")

Person = Annotated[str | None, typer.Option(help="Only this person's.")]
Key = Annotated[str | None, typer.Option(help="Only those of the API key or provider with this name.")]

_SHOWN = 50


class AuditFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


def audit(
    person: Person = None,
    key: Key = None,
    decided_by: Annotated[str | None, typer.Option(help="Only what they approved or refused.")] = None,
    run: Annotated[str | None, typer.Option(help="Only the writes of the run with this id.")] = None,
    source: Annotated[str | None, typer.Option(help="Only the writes to this source.")] = None,
    tool: Annotated[str | None, typer.Option(help="Only the calls of this operation.")] = None,
    via: Annotated[str | None, typer.Option(help="Such as task, schedule, undo or direct_call.")] = None,
    effect: Annotated[str | None, typer.Option(help="Such as succeeded, refused or unknown.")] = None,
    since: Annotated[str | None, typer.Option(help="A date or an ISO time, by default in UTC.")] = None,
    until: Annotated[str | None, typer.Option(help="Leave out this moment and later ones.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=2**31, help="Default: 50 in a table, and all in an export.")
    ] = None,
    layout: Annotated[AuditFormat, typer.Option("--format", help="How to print them.")] = AuditFormat.TABLE,
    config: ConfigFile = None,
) -> None:
    """List or export the writes that were attempted, newest first."""
    from treecall.cli.drawing import printable
    from treecall.cli.rows import aligned
    from treecall.runtime.access import OPEN
    from treecall.runtime.log import audit as log
    from treecall.runtime.log.audit_export import exported
    from treecall.runtime.log.moments import as_iso

    names = {"person": person, "key": key, "decided_by": decided_by, "run": run, "source": source}
    wanted = _checked(log.AuditFilter, **names, tool=tool, via=via, effect=effect, since=since, until=until)
    where = log.matching(wanted, OPEN, is_auditor=True)

    async def export(store: "Store") -> None:
        async for part in exported(store, where, "csv" if layout == "csv" else "jsonl", limit):
            if sys.stdout.isatty():
                sys.stdout.write(printable(part.replace("\r\n", "\n")))
            else:
                sys.stdout.buffer.write(part.encode())

    async def show(store: "Store") -> None:
        entries, _ = await store.transact(lambda db: log.page(db, where, limit or _SHOWN))
        rows = []
        for one in entries:
            write = f"{one.request.method} {one.request.url}" if one.request else one.tool
            rows.append([as_iso(one.at), one.person, one.decided_by, one.effect, one.run, write])
        print(aligned(["at", "person", "decided_by", "effect", "run", "write"], rows))
        total = await store.transact(lambda db: log.count(db, where))
        typer.echo(f"{len(rows):,} of {total:,} entries.", err=True)

    _with_store(config, show if layout == "table" else export)


def usage(
    person: Person = None,
    key: Key = None,
    since: Annotated[str | None, typer.Option(help="The first day, such as 2026-03-01.")] = None,
    until: Annotated[str | None, typer.Option(help="Leave out this day and later ones.")] = None,
    by_key: Annotated[bool, typer.Option("--by-key", help="Add up the people of each key.")] = False,
    layout: Annotated[Format, typer.Option("--format", help="How to print the rows.")] = Format.TABLE,
    config: ConfigFile = None,
) -> None:
    """Count runs and tokens for each day, key and person."""
    from treecall.cli.rows import print_rows
    from treecall.runtime.access import OPEN
    from treecall.runtime.log import usage as counts
    from treecall.runtime.log.events import ResultTable

    wanted = _checked(counts.UsageFilter, person=person, key=key, since=since, until=until)
    days, _ = _with_store(
        config,
        lambda store: store.transact(
            lambda db: counts.page(db, wanted, OPEN, is_auditor=True, by_key=by_key)
        ),
    )
    rows = [list(day.model_dump(mode="json").values()) for day in days]
    print_rows(ResultTable(list(counts.DayOfUse.model_fields), rows), layout)


def _checked(kind: type[Filter], **given: str | None) -> Filter:
    from pydantic import ValidationError

    from treecall.config import explain

    try:
        return kind.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise RequestError(explain(error)) from None


def _with_store(file: Path | None, work: Callable[["Store"], Awaitable[T]]) -> T:
    from treecall.runtime.log.store import Store

    async def opened() -> T:
        async with aclosing(await Store.existing(with_model(file, {}))) as store:
            return await work(store)

    return asyncio.run(opened())
