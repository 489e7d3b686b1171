"""Defines the `treecall saved` commands, which save, run, share and schedule tasks."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from treecall.cli.options import ConfigFile, configure, undo_hint
from treecall.cli.sql import Format
from treecall.errors import RequestError

if TYPE_CHECKING:
    from treecall.runtime.saved.changes import TaskChange
    from treecall.runtime.saved.library import Library
    from treecall.runtime.saved.views import Saved

T = TypeVar("T")

app = typer.Typer(help="Save tasks, run them again with no model, and schedule them.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The saved task's name.")]
Pairs = Annotated[
    list[str] | None, typer.Option("--arg", help="An argument, as NAME=VALUE. Repeat for more.")
]
RunId = Annotated[str | None, typer.Option("--run", help="The id of the run to take the steps from.")]
Sql = Annotated[str | None, typer.Option("--sql", help="A statement, with each argument written as :name.")]
Dates = Annotated[
    list[str] | None, typer.Option("--date", help="What a date of the run stood for, as DATE=RELATIVE.")
]
Description = Annotated[str | None, typer.Option(help="What it is for.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_TICKS_SHOWN = 10


@app.command()
def add(
    name: Name,
    run: RunId = None,
    sql: Sql = None,
    arg: Pairs = None,
    date: Dates = None,
    description: Description = None,
    config: ConfigFile = None,
) -> None:
    """Save a run or a statement. Each --arg gives an argument its default."""
    values = _given(
        name=name, run=run, sql=sql, arguments=_pairs(arg), dates=_pairs(date), description=description
    )
    _print(_with_library(config, lambda library: library.save(_change(values))))


@app.command()
def change(
    name: Name,
    run: RunId = None,
    sql: Sql = None,
    arg: Pairs = None,
    date: Dates = None,
    description: Description = None,
    rename: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    question: Annotated[str | None, typer.Option(help="The task in words.")] = None,
    match: Annotated[bool | None, typer.Option(help="Whether it answers a new task in those words.")] = None,
    config: ConfigFile = None,
) -> None:
    """Change a saved task. What is left out stays as it is."""
    values = _given(name=rename, run=run, sql=sql, arguments=_pairs(arg), dates=_pairs(date))
    values |= _given(description=description, question=question, match=match)
    _print(_with_library(config, lambda library: library.change(name, _change(values))))


@app.command()
def share(
    name: Name,
    keys: Annotated[list[str] | None, typer.Argument(help="Names of API keys or of oidc, or '*'.")] = None,
    config: ConfigFile = None,
) -> None:
    """Let others see and run a saved task. With no keys, it is private again."""
    _print(_with_library(config, lambda library: library.change(name, _change({"shared_with": keys or []}))))


@app.command()
def schedule(
    name: Name,
    cron: Annotated[str, typer.Argument(help="A cron expression, or `off` to take the schedule away.")],
    time_zone: Annotated[str | None, typer.Option(help="Default: the config's, or else UTC.")] = None,
    arg: Pairs = None,
    approve_rows: Annotated[int, typer.Option(help="Approve up to so many writes of each tick now.")] = 0,
    webhook: Annotated[str | None, typer.Option(help="The name of a webhook in the config.")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Keep it, and do not run it.")] = False,
    config: ConfigFile = None,
) -> None:
    """Set a saved task's schedule. `treecall serve` with the same config runs it."""
    settings = _given(cron=cron, time_zone=time_zone, arguments=_pairs(arg), webhook=webhook)
    values = {
        "schedule": None if cron == "off" else settings | {"approved_rows": approve_rows, "paused": paused}
    }
    _print(_with_library(config, lambda library: library.change(name, _change(values))))


@app.command("list")
def list_saved(config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the saved tasks, with the last and the next run of each."""
    from treecall.cli.rows import aligned

    tasks, _ = _with_library(config, lambda library: library.page())
    rows = [
        [
            one.name,
            ", ".join(one.arguments),
            one.last_run and one.last_run.status,
            _next(one),
            one.description,
        ]
        for one in tasks
    ]
    if as_json:
        typer.echo(json.dumps([one.model_dump(mode="json") for one in tasks], indent=2))
    elif tasks:
        typer.echo(aligned(["name", "arguments", "last run", "next run", "description"], rows))
    else:
        typer.echo("There are no saved tasks. `treecall saved add` saves one.", err=True)


@app.command()
def show(name: Name, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Print a saved task, its last result and its latest ticks."""
    from treecall.cli.drawing import printable
    from treecall.cli.rows import aligned

    async def read(library: "Library") -> None:
        task = await library.get(name)
        if as_json:
            typer.echo(task.model_dump_json(indent=2))
            return
        _print(task)
        for run in await library.runs(name, 1):
            typer.echo(printable(f"\nLast run: {run.id}, {run.status}\n{run.error or run.answer or ''}"))
        if ticks := await library.ticks(name, _TICKS_SHOWN) if task.is_own else []:
            rows = [
                [f"{one.due:%Y-%m-%d %H:%M}", one.outcome, one.run, one.delivery, one.note] for one in ticks
            ]
            typer.echo(f"\n{aligned(['due', 'outcome', 'run', 'webhook', 'note'], rows)}")

    _with_library(config, read)


@app.command()
def run(
    name: Name,
    arg: Pairs = None,
    config: ConfigFile = None,
    layout: Annotated[Format, typer.Option("--format", help="How the rows are printed.")] = Format.TABLE,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole run.")] = False,
) -> None:
    """Run a saved task, with no model. Exits with 0 if it was completed."""
    from treecall.cli.terminal import do_saved

    settings, shown = configure(config, None, None), None if as_json else layout.value
    do_saved(settings, name, _pairs(arg) or {}, shown, undo_hint(config, None))


@app.command()
def repair(name: Name, arg: Pairs = None, config: ConfigFile = None) -> None:
    """Ask the model for steps that fit the API as it is now, show them, and ask whether to keep them."""
    from treecall.cli.drawing import printable
    from treecall.runtime.saved.repairs import propose_repair

    found = _with_library(config, lambda library: propose_repair(library, name, _pairs(arg) or {}))
    if (proposal := found.proposal) is None:
        raise RequestError(printable(f"No repair was found in {found.run.id}. {found.problem}"))
    if not found.diff:
        typer.echo("The model took the same steps, so there is nothing to repair.")
        return
    typer.echo(printable("\n\n".join(filter(None, [found.diff, found.run.answer]))))
    typer.confirm("Keep the proposed steps?", abort=True)
    _print(_with_library(config, lambda library: library.change(name, proposal.as_change())))


@app.command()
def export(
    name: Name,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    config: ConfigFile = None,
) -> None:
    """Write a saved task as a YAML file."""
    data = _with_library(config, lambda library: library.export(name)).encode()
    if output is None:
        typer.echo(data, nl=False)
        return
    try:
        output.write_bytes(data)
    except OSError as error:
        raise RequestError(f"cannot write {output}: {error.strerror}") from None


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(help="Files that `export` has written.")],
    config: ConfigFile = None,
) -> None:
    """Save the task of each file, in place of yours of the same name."""
    from treecall.parsing import decoded

    async def load(library: "Library") -> None:
        for file in files:
            try:
                task = await library.load(decoded(file.read_bytes()))
            except (OSError, RequestError) as error:
                raise RequestError(f"{file}: {getattr(error, 'strerror', None) or error}") from None
            typer.echo(f"Saved {task.name} from {file}.")

    _with_library(config, load)


@app.command()
def delete(name: Name, config: ConfigFile = None) -> None:
    """Delete a saved task with its schedule. Its runs stay."""
    _with_library(config, lambda library: library.delete(name))


@app.command()
def stop(
    who: Annotated[str, typer.Argument(help="A person, as runs name them, or the name of an API key.")],
    config: ConfigFile = None,
) -> None:
    """Stop every schedule that a person or a key has set, as when somebody leaves."""
    from treecall.runtime.saved.ticks import stop_all_of

    count = _with_library(
        config, lambda library: library.runtime.store.transact(lambda db: stop_all_of(db, who))
    )
    typer.echo(f"Stopped {count:,} schedule(s).")


def _with_library(config: Path | None, work: Callable[["Library"], Awaitable[T]]) -> T:
    from treecall.opening import open_runtime
    from treecall.runtime.saved.library import Library
    from treecall.runtime.saved.records import LOCAL

    async def main() -> T:
        async with open_runtime(configure(config, None, None)) as runtime:
            return await work(Library(runtime, LOCAL))

    return asyncio.run(main())


def _change(values: dict[str, Any]) -> "TaskChange":
    from treecall.runtime.saved.changes import as_change

    return as_change(values)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _pairs(words: list[str] | None) -> dict[str, str] | None:
    from treecall.api.saved_tasks import pairs_in

    return pairs_in(words) if words else None


def _next(task: "Saved") -> str:
    if task.next_run:
        return f"{task.next_run:%Y-%m-%d %H:%M %Z}"
    if task.stopped:
        return f"stopped: {task.stopped}"
    return "paused" if task.schedule else ""


def _print(task: "Saved") -> None:
    from treecall.cli.drawing import printable
    from treecall.runtime.saved.views import as_yaml

    fields = task.model_dump(
        mode="json", exclude_defaults=True, exclude={"id", "is_own", "updated", "last_run"}
    )
    typer.echo(printable(as_yaml({name: value for name, value in fields.items() if value}).rstrip()))
