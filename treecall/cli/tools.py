"""Defines the `treecall tools` commands, which show and try the catalog with no language model."""

import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from treecall.cli.options import BaseUrl, ConfigFile, OpenApi, configure
from treecall.errors import RequestError

if TYPE_CHECKING:
    from treecall.config import Config
    from treecall.retriever import Hit
    from treecall.runtime.service import Runtime
    from treecall.tools import Catalog
    from treecall.tools.resources.proposals import ProposedEntry

T = TypeVar("T")

app = typer.Typer(help="List, search, call and check the tools.", no_args_is_help=True)


@app.command("list")
def list_tools(config: ConfigFile = None, openapi: OpenApi = None, base_url: BaseUrl = None) -> None:
    """List every tool, as the model sees it."""
    from treecall.tools import signature

    catalog = _catalog(configure(config, openapi, base_url))
    for tool in catalog.tools.values():
        kind = "write" if tool.is_write else "read"
        _say(f"{tool.source}\t{kind}\t{tool.method} {tool.path}\t{signature(tool)}")
    _explain_what_is_missing(catalog)


@app.command()
def search(
    query: str,
    k: Annotated[int, typer.Option("--k", "-k", min=1, max=1000, help="How many tools to show.")] = 10,
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
) -> None:
    """Rank the tools for a task."""

    async def ranked(runtime: "Runtime") -> "list[Hit]":
        _explain_what_is_missing(runtime.catalog)
        await runtime.retriever.build()
        return await runtime.retriever.search(query, k)

    for hit in _using(configure(config, openapi, base_url), ranked):
        _say(f"{hit.score:6.2f}\t{hit.tool.name}\t{hit.tool.method} {hit.tool.path}\t{hit.reason}")


@app.command()
def call(
    name: str,
    arguments: Annotated[str, typer.Argument(help="A JSON object, such as '{\"id\": 7}'.")] = "{}",
    question: Annotated[str, typer.Option(help="What matters in the reply, should it need cutting.")] = "",
    tokens: Annotated[int | None, typer.Option(min=16, help="Default: budget.observation_tokens.")] = None,
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
) -> None:
    """Call one tool, and print what a model would see. Exits with 1 if the call failed."""
    from treecall.models.dialects.call_markup import read_call

    parsed = read_call(name, arguments)
    if parsed.problem:
        raise RequestError(f"{parsed.problem} Write them like this: '{json.dumps({'id': 7})}'")
    result = _using(
        configure(config, openapi, base_url),
        lambda runtime: runtime.call(name, parsed.as_written, question=question, limit=tokens),
    )
    _say(result.observation)
    raise typer.Exit(0 if result.ok else 1)


@app.command()
def check(config: ConfigFile = None, openapi: OpenApi = None, base_url: BaseUrl = None) -> None:
    """Import every source, and report what was skipped, and the reads and writes that may be the opposite."""
    from treecall.cli.drawing import tally
    from treecall.tools.resources.proposals import CAUTION, likely_reads, likely_writes

    catalog = _catalog(configure(config, openapi, base_url))
    for source in catalog.sources:
        tools = [tool for tool in catalog.tools.values() if tool.source == source]
        skipped = [entry for entry in catalog.skipped if entry.source == source]
        _say(f"{source}: {tally(tools)}, {len(skipped)} skipped")
        for entry in skipped:
            _say(f"  {entry.operation}: {entry.reason}")
        _propose(
            f"These POSTs look like reads, and may belong under `read_only`.\n  {CAUTION}",
            likely_reads(tools),
        )
        _propose("These reads look like writes, and may belong under `mutating`.", likely_writes(tools))
    for warning in catalog.warnings:
        _say(f"warning: {warning}")


def _propose(heading: str, proposals: "list[ProposedEntry]") -> None:
    if proposals:
        _say(f"  {heading}")
    for proposal in proposals:
        _say(f"    - {json.dumps(proposal.entry, ensure_ascii=False)}  # {proposal.reason}")


def _explain_what_is_missing(catalog: "Catalog") -> None:
    """Says why tools are missing, on standard error so that a list can still be piped."""
    if not catalog.sources:
        _say("There are no sources, so there are no tools; `treecall init` writes one.", err=True)
    with_tools = {tool.source for tool in catalog.tools.values()}
    for source in catalog.sources:
        if skipped := [entry for entry in catalog.skipped if entry.source == source]:
            first = f"{skipped[0].operation}: {skipped[0].reason}"
            _say(
                f"{source}: {len(skipped):,} skipped, such as {first}. `treecall tools check` lists all.",
                err=True,
            )
        elif source not in with_tools:
            _say(f"{source}: it has no operations, or `include` and `exclude` leave none.", err=True)


def _using(config: "Config", work: Callable[["Runtime"], Awaitable[T]]) -> T:
    import asyncio

    from treecall.opening import open_runtime

    async def main() -> T:
        async with open_runtime(config) as runtime:
            return await work(runtime)

    return asyncio.run(main())


def _catalog(config: "Config") -> "Catalog":
    import asyncio

    from treecall.tools import Catalog

    async def main() -> Catalog:
        catalog = await Catalog.load(config.sources, config.data_dir / "catalog")
        await catalog.aclose()
        return catalog

    return asyncio.run(main())


def _say(text: str, *, err: bool = False) -> None:
    from treecall.cli.drawing import printable

    typer.echo(printable(text), err=err)
