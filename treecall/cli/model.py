"""Defines `treecall model serve`, which launches vLLM, and `treecall model compile`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Serve a model with vLLM, or speed up the embedded one.", no_args_is_help=True)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def serve(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A Hugging Face name or a folder.")],
    adapter: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A LoRA adapter to serve with it.")
    ] = None,
    table_adapter: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An adapter for guided runs.")
    ] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
) -> None:
    """Launch vLLM with the flags that treecall needs. Any other flag is passed on to it."""
    from treecall.models.engines.remote.vllm_command import vllm_command

    command = vllm_command(
        name, adapter=adapter, host=host, port=port, extra=context.args, table_adapter=table_adapter
    )
    typer.echo(shlex.join(command), err=True)
    os.execv(command[0], command)


@app.command("compile")
def compile_engine() -> None:
    """Compile the embedded engine for this processor. It needs Linux, CMake and a C++ compiler."""
    from treecall.cli.logs import log_as
    from treecall.models.engines.embedded.llamacpp.compiling import compile_backend

    log_as("text")
    folder = compile_backend()
    typer.echo(
        f"The embedded model now uses this processor's own instructions. To undo that, delete {folder}"
    )
