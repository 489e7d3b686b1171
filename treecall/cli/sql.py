"""Defines `treecall sql`, which runs one statement with no model."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from treecall.cli.options import BaseUrl, Charset, ConfigFile, OpenApi, configure, undo_hint


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def sql(
    statement: Annotated[str, typer.Argument(help="One statement, or - to read it from standard input.")],
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    file: Annotated[
        list[Path] | None, typer.Option(help="A file to use as a table. Repeat for more.")
    ] = None,
    charset: Charset = "",
    layout: Annotated[Format, typer.Option("--format", help="How the rows are printed.")] = Format.TABLE,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole run, not just its rows.")] = False,
) -> None:
    """Run one SQL statement on the APIs' tables, with no model. Exits with 0 if the result is whole."""
    from treecall.cli.terminal import do_statement

    text = sys.stdin.read() if statement == "-" else statement
    settings = configure(config, openapi, base_url)
    do_statement(
        settings, text, file or (), charset, None if as_json else layout.value, undo_hint(config, openapi)
    )
