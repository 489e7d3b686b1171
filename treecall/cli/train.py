"""Defines the `treecall train` commands, which fine-tune on your own tools."""

import json
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treecall.cli import train_model
from treecall.cli.options import ConfigFile, OpenApi, configure
from treecall.errors import ConfigError
from treecall.extras import require

if TYPE_CHECKING:
    from treecall.learning.retriever.training import Outcome

app = typer.Typer(help="Fine-tune on your own tools.", no_args_is_help=True)
app.command()(train_model.model)

_FEW_HELD_OUT = 100


@app.command()
def retriever(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the encoder.")],
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Queries and their tools: JSON Lines, JSON, YAML or CSV."),
    ] = None,
    from_runs: Annotated[
        bool, typer.Option("--from-runs", help="Learn from the completed runs that are not rated bad.")
    ] = False,
    generate: Annotated[
        int, typer.Option(min=0, max=30, metavar="N", help="Have the model write N queries for each tool.")
    ] = 0,
    epochs: Annotated[
        int | None, typer.Option(min=1, max=100, help="Passes for the new last layer. Default: 10.")
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(min=1e-8, max=0.1, help="For that layer. Default: 0.002.")
    ] = None,
    encoder_epochs: Annotated[
        int, typer.Option(min=0, max=100, help="Passes that fine-tune the encoder itself, first.")
    ] = 1,
    seed: Annotated[int, typer.Option(help="Decides what is held out, and the order of training.")] = 0,
    config: ConfigFile = None,
    openapi: OpenApi = None,
) -> None:
    """Fine-tune retrieval.encoder on queries and their tools, and score it before and after."""
    require("train", "training an encoder")
    import asyncio
    from contextlib import aclosing

    from treecall.cli.logs import log_as
    from treecall.learning.retriever.generated import generated_pairs
    from treecall.learning.retriever.pair_files import read_pairs
    from treecall.learning.retriever.pairs import pairs_from_runs
    from treecall.learning.retriever.training import train_retriever
    from treecall.tools import Catalog

    if not pairs and not from_runs and not generate:
        raise ConfigError("there is nothing to train on; pass --pairs FILE, --from-runs or --generate N")
    log_as("text")
    settings = configure(config, openapi, None)
    if settings.retrieval.encoder_url:
        raise ConfigError("a served encoder cannot be trained here; leave out retrieval.encoder_url")
    labelled = [pair for file in pairs or () for pair in read_pairs(file)]
    if from_runs:
        labelled += asyncio.run(pairs_from_runs(settings))

    async def load() -> Catalog:
        async with aclosing(await Catalog.load(settings.sources, settings.data_dir / "catalog")) as catalog:
            return catalog

    out, loaded = out.expanduser().absolute(), asyncio.run(load())
    tools = loaded.tools
    if generate:
        labelled += asyncio.run(generated_pairs(settings, list(tools.values()), generate))
    outcome = train_retriever(
        settings.retrieval.encoder,
        tools,
        labelled,
        out,
        resources=loaded.resources,
        encoder_epochs=encoder_epochs,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
    )
    typer.echo(summary(outcome, out))


def summary(outcome: "Outcome", out: Path) -> str:
    lines = [
        f"Trained on {outcome.trained_on:,} queries. Scores on {outcome.held_out:,} others, before -> after:",
        "",
        f"{'':13}{'NDCG@1':>18}{'NDCG@5':>18}{'All in top 10':>18}",
    ]
    rows = zip(
        ("Encoder alone", "Whole ranking"), astuple(outcome.before), astuple(outcome.after), strict=True
    )
    for label, before, after in rows:
        cells = (f"{old:9.1f} -> {new:5.1f}" for old, new in zip(before, after, strict=True))
        lines.append(label + "".join(cells))
    lines.append("")
    if outcome.gain < 0:
        lines.append("The ranking got worse. Keep your encoder; try more pairs or a lower --learning-rate.")
    elif outcome.gain == 0:
        lines.append("The ranking got no better. Keep your encoder; try pairs that it gets wrong.")
    else:
        lines.append(f"The ranking got better, by {outcome.gain:.1f} points on average.")
    if outcome.held_out < _FEW_HELD_OUT:
        lines.append(f"These scores are rough: one query is worth {100 / outcome.held_out:.1f} points.")
    lines += [
        f"To use the new encoder{'' if outcome.gain > 0 else ' anyway'}, set this in the config:",
        "",
        "retrieval:",
        f"  encoder: {json.dumps(str(out), ensure_ascii=False)}",
    ]
    return "\n".join(lines)
