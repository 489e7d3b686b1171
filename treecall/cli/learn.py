"""Defines `treecall learn`, which makes examples for a small model from an API's own records."""

from typing import Annotated

import typer

from treecall.cli.data_options import TeacherSpec
from treecall.cli.options import BaseUrl, ConfigFile, OpenApi, configure


def learn(
    sources: Annotated[list[str] | None, typer.Argument(help="Default: all of them.")] = None,
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, max=20_000, help="Tasks for each source. Default: 60, or 400 to tune."),
    ] = None,
    teacher: TeacherSpec = None,
    tune: Annotated[
        bool, typer.Option("--tune", help="Train an adapter too. It needs the extra `train`.")
    ] = False,
    seed: int = 0,
) -> None:
    """Make and verify tasks from an API's own records, as examples for a small model. It never writes."""
    import asyncio

    from treecall.cli.learning import learn_sources
    from treecall.cli.logs import log_as
    from treecall.cli.options import with_model
    from treecall.evaluation.variants import model_keys
    from treecall.extras import require

    settings = configure(config, openapi, base_url)
    if tune:
        require("train", "--tune")
    other = with_model(config, model_keys(teacher, "--teacher")) if teacher else None
    log_as("text")
    asyncio.run(
        learn_sources(settings, other, sources or [], count or (400 if tune else 60), seed, tune=tune)
    )
