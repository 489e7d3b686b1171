"""Defines `treecall resources`, which shows the tables that were found in the APIs."""

from typing import Annotated

import typer

from treecall.cli.options import BaseUrl, ConfigFile, OpenApi, configure


def resources(
    names: Annotated[
        list[str] | None, typer.Argument(help="Tables to show in full. * stands for any text.")
    ] = None,
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    read: Annotated[
        bool, typer.Option("--read", help="First read a few rows of each, to prove keys and find columns.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print what GET /v1/resources gives.")] = False,
) -> None:
    """Show the tables that were found in the APIs, and why. It never writes to an API."""
    import asyncio

    from treecall.cli.table_listing import show_tables

    asyncio.run(show_tables(configure(config, openapi, base_url), names or [], read=read, as_json=as_json))
