"""Defines the `treecall data` commands, which make, check and select training data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from treecall.cli import synthesis
from treecall.cli.data_options import Concurrency, Dialect, Out, TeacherSpec, order_of
from treecall.cli.options import ConfigFile, with_model
from treecall.errors import ConfigError
from treecall.extras import require

if TYPE_CHECKING:
    from treecall.learning.data.commands import Order

app = typer.Typer(help="Make training data from your own APIs and runs.", no_args_is_help=True)

Judge = Annotated[
    str | None,
    typer.Option(metavar="SPEC", help="A model that has to pass each answer: NAME, or '{url: URL}'."),
]
Runs = Annotated[bool, typer.Option("--from-runs", help="The completed runs that are not rated bad.")]
OnlyGood = Annotated[bool, typer.Option("--only-good", help="Of those, only the ones that are rated good.")]
ToolBench = Annotated[list[Path] | None, typer.Option(metavar="DIR", help="ToolBench's answer files.")]
Evaluation = Annotated[list[Path] | None, typer.Option(metavar="DIR", help="The --out of a `treecall eval`.")]
Templates = Annotated[Path, typer.Argument(help="Templates and pools of values, in YAML or JSON.")]
Count = Annotated[int, typer.Option(min=1, max=10_000_000, help="Tasks.")]
HoldOut = Annotated[
    float, typer.Option(min=0, max=0.9, help="The share of phrasings and values to keep apart.")
]
Writes = Annotated[bool, typer.Option("--allow-writes", help="Send writes, to sources with `writes: allow`.")]


@app.callback()
def _logged() -> None:
    from treecall.cli.logs import log_as

    log_as("text")


@app.command()
def sft(
    out: Out,
    from_runs: Runs = False,
    only_good: OnlyGood = False,
    toolbench: ToolBench = None,
    evaluation: Evaluation = None,
    dialect: Dialect = None,
    judge: Judge = None,
    config: ConfigFile = None,
) -> None:
    """Supervised examples, from the successful paths of search trees."""
    _from_trees(order_of(config, dialect, judge, examples=out), toolbench, evaluation, from_runs, only_good)


@app.command()
def pairs(
    out: Out,
    from_runs: Runs = False,
    only_good: OnlyGood = False,
    toolbench: ToolBench = None,
    evaluation: Evaluation = None,
    dialect: Dialect = None,
    judge: Judge = None,
    config: ConfigFile = None,
) -> None:
    """Preference pairs: at each fork of a successful path, its step against a failed one."""
    _from_trees(order_of(config, dialect, judge, pairs=out), toolbench, evaluation, from_runs, only_good)


@app.command()
def templates(
    file: Templates,
    out: Out,
    count: Count = 500,
    hold_out: HoldOut = 0,
    seed: int = 0,
    allow_writes: Writes = False,
    dialect: Dialect = None,
    judge: Judge = None,
    config: ConfigFile = None,
) -> None:
    """Supervised examples, from templates whose calls are really made."""
    import asyncio

    from treecall.learning.data.commands import from_templates
    from treecall.opening import open_runtime

    order = order_of(config, dialect, judge, examples=out)
    making = from_templates(order, open_runtime, file, count, seed, writes=allow_writes, hold_out=hold_out)
    typer.echo(asyncio.run(making))


@app.command()
def suite(
    file: Templates,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A suite for `treecall eval`.")],
    count: Count = 50,
    hold_out: HoldOut = 0,
    part: Annotated[Literal["held-out", "training"], typer.Option(help="With --hold-out.")] = "held-out",
    seed: int = 0,
    allow_writes: Writes = False,
    config: ConfigFile = None,
) -> None:
    """Evaluation tasks from templates. Give --hold-out the value that `templates` had."""
    import asyncio

    from treecall.learning.data.commands import from_templates
    from treecall.opening import open_runtime

    order, held = order_of(config, "json", None), part == "held-out"
    making = from_templates(
        order,
        open_runtime,
        file,
        count,
        seed,
        writes=allow_writes,
        hold_out=hold_out,
        held_out_part=held,
        suite=out,
    )
    typer.echo(asyncio.run(making))


@app.command()
def teach(
    out: Out,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For its search's preference pairs.")
    ] = None,
    teacher: TeacherSpec = None,
    count: Count = 100,
    planner: str = "dfsdt",
    concurrency: Concurrency = None,
    seed: int = 0,
    allow_writes: Writes = False,
    dialect: Dialect = None,
    judge: Judge = None,
    config: ConfigFile = None,
) -> None:
    """Supervised examples, from tasks that a teacher model writes and solves. Run it again to resume."""
    import asyncio

    from treecall.config import PlannerConfig
    from treecall.evaluation.variants import model_keys
    from treecall.learning.data.commands import from_teacher
    from treecall.models.engines.choice import tasks_at_once
    from treecall.opening import open_runtime

    order = order_of(config, dialect, judge, examples=out, pairs=pairs)
    teaching = with_model(config, model_keys(teacher, "--teacher") if teacher else {})
    at_once, search = concurrency or tasks_at_once(teaching.model), PlannerConfig(name=planner)
    making = from_teacher(order, open_runtime, teaching, search, count, seed, at_once, writes=allow_writes)
    typer.echo(asyncio.run(making))


app.command()(synthesis.tools)
app.command()(synthesis.dialogues)


@app.command()
def select(
    file: Path,
    out: Out,
    model: Annotated[str, typer.Option(metavar="NAME", help="The student: a Hugging Face name or a folder.")],
    adapter: Annotated[Path | None, typer.Option(metavar="DIR", help="Its adapter so far.")] = None,
    low: Annotated[float, typer.Option(min=0, max=100, help="A percentile of the loss.")] = 30,
    high: Annotated[float, typer.Option(min=0, max=100, help="A percentile of the loss.")] = 95,
) -> None:
    """Keep the rows that are neither too easy nor too hard, by the student's own loss."""
    from treecall.learning.data.rows import read_rows, write_rows

    if low >= high:
        raise ConfigError("--low has to be below --high")
    rows = read_rows(file)
    require("train" if adapter else "torch", "selecting rows")

    from treecall.learning.model.scoring import losses

    found = losses(rows, model, adapter)
    ranked = sorted(range(len(rows)), key=found.__getitem__)
    kept = ranked[round(len(rows) * low / 100) : round(len(rows) * high / 100)] or ranked[-1:]
    write_rows(out, (rows[at].record for at in sorted(kept)))
    typer.echo(f"Kept {len(kept):,} of {len(rows):,}, losses {found[kept[0]]:.2f} to {found[kept[-1]]:.2f}.")


@app.command()
def overlap(
    file: Path,
    suite: Annotated[Path, typer.Option(metavar="FILE", help="As for `treecall eval`.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For the rows that do not overlap.")
    ] = None,
) -> None:
    """Find rows whose task is in an evaluation suite. Without --out, exits with 3 if there are any."""
    from treecall.cli.drawing import printable
    from treecall.evaluation.loading import requests_in
    from treecall.learning.data.overlap import Overlap
    from treecall.learning.data.rows import read_rows, write_rows

    rows = read_rows(file)
    tasks = Overlap(requests_in(suite))
    lookalikes = {
        asked: lookalike
        for asked in dict.fromkeys(asked for row in rows for asked in row.requests)
        if (lookalike := tasks.lookalike_of(asked))
    }
    clean = [row.record for row in rows if lookalikes.keys().isdisjoint(row.requests)]
    for asked, lookalike in list(lookalikes.items())[:20]:
        typer.echo(printable(f"{asked[:200]!r} is like {lookalike[:200]!r}"))
    typer.echo(f"{len(rows) - len(clean):,} of {len(rows):,} rows overlap with the suite.")
    if out:
        write_rows(out, clean)
    raise typer.Exit(3 if lookalikes and not out else 0)


@app.command()
def report(
    file: Path,
    suite: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="As for `treecall eval`. Repeat for more.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For the rows that overlap with no suite.")
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Say how varied the rows are, and how near to test sets, by n-grams and by embedding."""
    from treecall.cli.drawing import printable
    from treecall.evaluation.loading import requests_in
    from treecall.learning.data.diversity import findings
    from treecall.learning.data.rows import read_rows, write_rows
    from treecall.retriever.encoder import load_encoder
    from treecall.retriever.served_encoder import ServedEncoder

    rows, retrieval = read_rows(file), with_model(config, {}).retrieval
    suites = {str(path): requests_in(path) for path in suite or ()}
    encoder = ServedEncoder(retrieval) if retrieval.encoder_url else load_encoder(retrieval.encoder)
    found = findings(rows, suites, encoder)
    typer.echo("\n".join(map(printable, found.text.split("\n"))))
    if out:
        clean = [row.record for row in rows if found.overlapping.isdisjoint(row.requests)]
        write_rows(out, clean)
        typer.echo(f"Kept {len(clean):,} of {len(rows):,} rows.")


def _from_trees(
    order: "Order", toolbench: list[Path] | None, evaluation: list[Path] | None, runs: bool, only_good: bool
) -> None:
    import asyncio

    from treecall.learning.data.commands import from_trees

    if not (toolbench or evaluation or runs or only_good):
        raise ConfigError("there are no trees; pass --from-runs, --evaluation DIR or --toolbench DIR")
    making = from_trees(order, toolbench or [], evaluation or [], runs=runs or only_good, only_good=only_good)
    typer.echo(asyncio.run(making))
