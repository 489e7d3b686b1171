"""Defines `treecall undo`, which puts back what a run changed."""

from typing import Annotated

import typer

from treecall.cli.options import BaseUrl, ConfigFile, OpenApi, configure, undo_hint


def undo(
    run: Annotated[
        str | None, typer.Argument(help="A run's id. Default: the latest run that changed something.")
    ] = None,
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole run, not just its rows.")] = False,
) -> None:
    """Put back what a run changed. It shows its plan and asks first. Exits with 0 if all was undone."""
    from treecall.cli.terminal import do_undo

    do_undo(
        configure(config, openapi, base_url), run, None if as_json else "table", undo_hint(config, openapi)
    )
