"""Defines `treecall eval`, which scores planners and models on a suite of tasks."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from treecall.cli.options import ConfigFile, with_model

_UNSCORED = 3


def evaluate(
    suite: Annotated[Path, typer.Argument(help="Tasks in YAML or JSON, or a benchmark's file or folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For results and the report. Reuse it to resume.")],
    config: ConfigFile = None,
    planner: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="A name, or '{name: NAME, OPTION: VALUE}'. Repeat to compare."),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="A name, or '{url: URL, name: NAME}'. Repeat to compare."),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A model that gives pass and win rates.")
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=1024, help="Tasks at once. Default: 4, or the embedded model's slots."
        ),
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the tools' replies here.")] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the tools' replies from here, and send none.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only tasks with this tag. Repeat for more.")
    ] = None,
    harness: Annotated[
        str | None, typer.Option(metavar="URL", help="Resets the service before a task, and shows its state.")
    ] = None,
    model_cache: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the model's replies here, and use the kept ones."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only so many tasks, chosen at random.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", min=0, help="Chooses the sample. Default: 0.")
    ] = None,
) -> None:
    """Run a suite of tasks, and compare planners or models. Exits with 0 if every task was scored."""
    import asyncio
    import logging

    from treecall.evaluation import command
    from treecall.opening import open_runtime

    # With a model and no sources, there are still benchmarks to score.
    configure = partial(with_model, config, needs_file=not model)
    logging.basicConfig(format="%(levelname)s: %(message)s")
    flags = command.Flags(
        suite,
        out,
        planner or (),
        model or (),
        judge,
        concurrency,
        record,
        replay,
        tag or (),
        harness,
        model_cache,
        sample,
        seed,
    )
    report = asyncio.run(command.evaluate(flags, configure, open_runtime))
    raise typer.Exit(_UNSCORED if any(one.unscored for one in report.all.variants) else 0)
