"""Defines `treecall run`, which does one task."""

from pathlib import Path
from typing import Annotated

import typer

from treecall.cli.options import (
    BaseUrl,
    Charset,
    ConfigFile,
    ModelName,
    ModelUrl,
    OpenApi,
    configure,
    undo_hint,
)


def run(
    task: Annotated[str, typer.Argument(help="What to do, in plain words.")],
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    model_url: ModelUrl = None,
    model: ModelName = None,
    planner: Annotated[str | None, typer.Option(help="The planner's name. Default: the config's.")] = None,
    continues: Annotated[str | None, typer.Option(help="The id of a run to follow up.")] = None,
    file: Annotated[
        list[Path] | None, typer.Option(help="A file that goes with the task. Repeat for more.")
    ] = None,
    charset: Charset = "",
    save: Annotated[
        Path | None, typer.Option(help="A folder for the files that the run gets or makes.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the whole run, not just its answer.")
    ] = False,
) -> None:
    """Do one task, drawing the search as it goes. Exits with 0 if the task was completed."""
    from treecall.cli.terminal import do_task

    settings = configure(config, openapi, base_url, model_url, model)
    do_task(
        settings,
        task,
        planner=planner,
        as_json=as_json,
        continues=continues,
        files=file or (),
        charset=charset,
        save=save,
        undo_hint=undo_hint(config, openapi),
    )
