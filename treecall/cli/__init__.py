"""Defines the `treecall` command. Commands import what they need when they run, so `--help` is quick."""

import errno
import gc
import io
import os
import sys

import typer

from treecall.cli import (
    audit,
    data,
    demo,
    doctor,
    evaluate,
    init,
    learn,
    mcp,
    model,
    resources,
    run,
    saved,
    serve,
    sql,
    tools,
    train,
    undo,
)
from treecall.errors import TreecallError

app = typer.Typer(
    help="Get tasks done with an open model and your HTTP APIs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Importing rich would nearly double the time that `--help` takes.
)
app.command(short_help="Put a question to an example API.")(demo.demo)
app.command()(init.init)
app.command()(doctor.doctor)
app.command()(run.run)
app.command()(sql.sql)
app.command()(undo.undo)
app.command()(audit.audit)
app.command()(audit.usage)
app.command()(resources.resources)
app.command()(learn.learn)
app.command()(serve.serve)
app.command()(mcp.mcp)
app.command("eval")(evaluate.evaluate)
app.add_typer(saved.app, name="saved")
app.add_typer(tools.app, name="tools")
app.add_typer(model.app, name="model")
app.add_typer(data.app, name="data")
app.add_typer(train.app, name="train")


def main() -> None:
    # Read when numpy is imported. Its idle threads would otherwise spin after every search.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # A command's imports and its catalog make a million objects, and next to no garbage.
    gc.set_threshold(20_000, 20, 20)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal's charset may lack a letter of a row.
    try:
        app(prog_name="treecall")
    except TreecallError as error:
        typer.echo(f"error: {' '.join(str(error).split())}", err=True)
        sys.exit(1)
    except BrokenPipeError:  # Piped into `head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        typer.echo(f"error: {error.strerror}; free some space, and run the command again", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # Otherwise Python looks through all of them again on its way out.
