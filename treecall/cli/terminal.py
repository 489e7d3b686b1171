"""Does one task at the terminal: the answer goes to standard output, and all else to standard error."""

import asyncio
import getpass
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import NoReturn

import typer
from rich.console import Console
from rich.live import Live
from rich.text import Text

from treecall.api.undoing import has_changed_something, latest_change
from treecall.cli.approval import ask_about
from treecall.cli.drawing import counted, draw, printable, summary
from treecall.cli.logs import show_progress_lines
from treecall.cli.rows import print_rows
from treecall.config import Config, PlannerConfig
from treecall.errors import TreecallError
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime
from treecall.progress import STDERR
from treecall.runtime.attachments import Attached, contents_of, from_disk
from treecall.runtime.log.events import UNENDED
from treecall.runtime.log.report import Run
from treecall.runtime.saved.library import Library
from treecall.runtime.saved.records import LOCAL
from treecall.runtime.service import Runtime
from treecall.tools.files import Contents

INCOMPLETE = 3
_TASK_CHARS = 200


def do_task(
    config: Config,
    task: str,
    *,
    planner: str | None = None,
    as_json: bool = False,
    continues: str | None = None,
    files: Sequence[Path] = (),
    charset: str = "",
    save: Path | None = None,
    undo_hint: str = "",
) -> None:
    """Runs a task and prints its answer.

    There is no `undo_hint` where the run's store does not outlast the command.
    """
    console = STDERR
    show_progress_lines()
    run = asyncio.run(
        _do_task(config, task, planner, continues, _attached(files, charset, console), save, console)
    )
    if as_json:
        typer.echo(run.model_dump_json(indent=2))
    if not run.error:
        console.print(summary(run))
        if (said := "\n\n".join(filter(None, [run.answer, run.warning]))) and not as_json:
            typer.echo(printable(said))
    _finish(run, undo_hint)


def do_statement(
    config: Config, text: str, files: Sequence[Path], charset: str, layout: str | None, undo_hint: str
) -> None:
    """Runs a statement and prints its result or, with no `layout`, the whole run as JSON."""
    console = Console(stderr=True, highlight=False)
    text = text.encode(errors="replace").decode()
    run = asyncio.run(_do_statement(config, text, _attached(files, charset, console), console))
    _print_result(run, layout)
    _finish(run, undo_hint)


def do_undo(config: Config, run_id: str | None, layout: str | None, undo_hint: str) -> None:
    """Undoes a run or, with no `run_id`, the latest one that changed something."""
    run = asyncio.run(_do_undo(config, run_id, Console(stderr=True, highlight=False)))
    _print_result(run, layout)
    _finish(run, undo_hint)


def do_saved(
    config: Config, name: str, arguments: Mapping[str, str], layout: str | None, undo_hint: str
) -> None:
    """Runs a saved task, and prints its rows if it gives one table, and otherwise its answer."""
    run = asyncio.run(_do_saved(config, name, arguments, Console(stderr=True, highlight=False)))
    if layout is None or (run.result and (layout != "table" or len(run.nodes) == 1)):
        _print_result(run, layout)
    elif layout != "table" and run.answer:
        raise TreecallError(f"{name} ended with no table to print as {layout}; its answer is in {run.id}")
    elif said := "\n\n".join(filter(None, [run.answer, run.warning])):
        typer.echo(printable(said))
    _finish(run, undo_hint)


def _print_result(run: Run, layout: str | None) -> None:
    if layout is None:
        typer.echo(run.model_dump_json(indent=2))
    if run.result and layout:
        print_rows(run.result, layout)
    if run.result:
        count = f"{counted(len(run.result.rows), 'row')}, {counted(run.usage.tool_calls, 'request')}"
        count += f", {run.seconds:.1f} s ({run.id})"
        typer.echo(printable("\n".join(filter(None, [*run.result.notes, run.warning, count]))), err=True)


def _finish(run: Run, undo_hint: str) -> NoReturn:
    if undo_hint and has_changed_something(run.effects) and run.status not in UNENDED:
        typer.echo(printable(undo_hint.replace("RUN", run.id, 1)), err=True)
    if run.error:
        raise TreecallError(printable(run.with_writes(run.error)))
    raise typer.Exit(0 if run.status == "completed" else INCOMPLETE)


def _attached(files: Sequence[Path], charset: str, console: Console) -> list[Attached]:
    """Says which charset each file is read in, before anybody is asked to approve its text."""
    attached = from_disk(files, charset)
    for one in attached:
        if isinstance(one.file, Contents) and one.file.file.charset_note:
            console.print(Text(printable(one.file.file.charset_note), style="yellow"))
    return attached


async def _do_task(
    config: Config,
    task: str,
    planner: str | None,
    continues: str | None,
    files: list[Attached],
    save: Path | None,
    console: Console,
) -> Run:
    async with open_runtime(config) as runtime:
        if runtime.model.engine.capabilities.loads_weights:
            console.print("Loading the embedded model...", style="dim")
        await runtime.model.start()
        await runtime.retriever.build()
        task, search = (
            task.encode(errors="replace").decode(),
            PlannerConfig(name=planner) if planner else None,
        )
        run_id = await (
            runtime.follow_up(continues, task, planner=search, files=files)
            if continues
            else runtime.start([Message("user", task)], planner=search, files=files)
        )
        run = await _see_through(runtime, run_id, console, draws=True)
        await _save_files(run, runtime, save, console)
        return run


async def _do_statement(config: Config, text: str, files: list[Attached], console: Console) -> Run:
    async with open_runtime(config) as runtime:
        run_id = await runtime.start([Message("user", text)], sql=text, files=files)
        return await _see_through(runtime, run_id, console, draws=False)


async def _do_saved(config: Config, name: str, arguments: Mapping[str, str], console: Console) -> Run:
    async with open_runtime(config) as runtime:
        library = Library(runtime, LOCAL)
        run_id = await library.start(await library.find(name), arguments)
        return await _see_through(runtime, run_id, console, draws=False)


async def _do_undo(config: Config, run_id: str | None, console: Console) -> Run:
    async with open_runtime(config) as runtime:
        earlier = await runtime.get(run_id or await latest_change(runtime.store))
        undoing = await runtime.undo(earlier.id)
        task = shorten(earlier.input, _TASK_CHARS, placeholder="...")
        console.print(Text(printable(f"Undoing {earlier.id}: {task}"), style="bold"))
        return await _see_through(runtime, undoing, console, draws=False)


async def _see_through(runtime: Runtime, run_id: str, console: Console, *, draws: bool) -> Run:
    """Follows a run to its end, asking about its writes on the way."""
    while (run := await _watch(runtime, run_id, console, draws)).pending:
        if run.warning:
            console.print(Text(printable(run.warning), style="yellow"))
        if (decision := ask_about(run.pending, console)) is None:
            console.print(f"Nobody answered, so run {run.id} is still waiting for approval.")
            console.print("To decide it, start `treecall serve` and open the run in its console.")
            break
        await decision.give(runtime, run_id, by=_login())
    if run.sign_in:
        console.print(
            f"With `treecall serve` running, sign in to {run.sign_in.source}; the run goes on there."
        )
        print(run.sign_in.url, file=sys.stderr)
    return run


async def _save_files(run: Run, runtime: Runtime, folder: Path | None, console: Console) -> None:
    files = [file for file in run.files if file.origin == "run"]
    if files and folder is None:
        console.print("The run has files. With --save DIR, they are written there.", style="dim")
    for file in files if folder else ():
        assert folder is not None
        contents = await contents_of(file.id, "", runtime.store)
        console.print(Text(printable(f"Saved {await asyncio.to_thread(_saved, contents, folder)}")))


def _saved(contents: Contents, folder: Path) -> Path:
    """Writes a file into `folder`. An API chose its name, so it may not replace a file or be hidden."""
    path = folder / contents.file.name.lstrip(".")
    path = path.with_name(f"{contents.file.id}-{path.name}") if path.exists() else path
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.data)
    except OSError as error:
        raise TreecallError(f"cannot write {path}: {error.strerror}") from None
    return path


async def _watch(runtime: Runtime, run_id: str, console: Console, draws: bool) -> Run:
    run = Run(id=run_id)
    try:
        if not draws:
            return await runtime.wait(run_id)
        with Live(console=console, refresh_per_second=8, redirect_stdout=False) as live:
            async for entry in runtime.events(run_id):
                run.apply(entry)
                live.update(draw(run))
    except asyncio.CancelledError:
        stopped = await runtime.cancel(run_id)
        console.print(Text(printable(stopped.with_writes(f"\nRun {run_id} was cancelled."))))
        raise
    if not console.is_terminal:
        console.line()
    return await runtime.wait(run_id)


def _login() -> str | None:
    """Gives the name of whoever is at the terminal. A container's user may have none."""
    try:
        return getpass.getuser().encode(errors="replace").decode()
    except (KeyError, OSError):
        return None
