"""Defines the flags that several commands share, and the configuration that they add up to."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from treecall.errors import ConfigError

if TYPE_CHECKING:
    from treecall.config import Config

_DEFAULT_FILE = Path("treecall.yaml")

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", "-c", help="The config file. Default: ./treecall.yaml, if it exists."),
]
OpenApi = Annotated[
    str | None,
    typer.Option("--openapi", metavar="FILE_OR_URL", help="An API's document, in place of a config's."),
]
BaseUrl = Annotated[str | None, typer.Option("--base-url", metavar="URL", help="Where that API is served.")]
Charset = Annotated[
    str, typer.Option("--charset", help="The files' charset, such as windows-1250. Default: it is detected.")
]
ModelUrl = Annotated[
    str | None, typer.Option("--model-url", metavar="URL", help="vLLM, or any OpenAI-compatible server.")
]
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="NAME", help="The server's model; or a Hugging Face name, folder or GGUF to embed."
    ),
]


def configure(
    file: Path | None,
    openapi: str | None,
    base_url: str | None,
    model_url: str | None = None,
    model: str | None = None,
) -> "Config":
    """Gives the config file's settings, with the flags over them."""
    from treecall.config import is_url, load_config, parse_config

    if base_url and not openapi:
        raise ConfigError("--base-url goes with --openapi; in a config, set base_url on the source")
    flags: dict[str, object] = {}
    if given := {key: value for key, value in (("url", model_url), ("name", model)) if value}:
        flags["model"] = given
    if openapi:
        location = openapi if is_url(openapi) else str(Path(openapi).expanduser().absolute())
        flags["sources"] = [{"name": "api", "openapi": location, "base_url": base_url}]
    elif file is None:
        if not _DEFAULT_FILE.exists():
            raise ConfigError(
                f"there is no {_DEFAULT_FILE} here; pass --config FILE or --openapi FILE_OR_URL"
            )
        file = _DEFAULT_FILE
    return load_config(file, flags) if file else parse_config(flags, origin="the flags")


def undo_hint(file: Path | None, openapi: str | None) -> str:
    """Words the command that undoes a run made with these flags. `RUN` stands for the run's id."""
    command = "treecall undo RUN" + (f" --config {shlex.quote(str(file))}" if file else "")
    # A URL may have a credential in it, and is not repeated.
    return f"To undo it: {command}" + (", with the same --openapi and --base-url" if openapi else "")


def with_model(file: Path | None, keys: Mapping[str, Any], *, needs_file: bool = False) -> "Config":
    """Gives the file's settings, or the defaults if there is none, with these keys over its `model`."""
    from treecall.config import load_config, parse_config

    overrides = {"model": dict(keys)} if keys else {}
    if file or _DEFAULT_FILE.exists():
        return load_config(file or _DEFAULT_FILE, overrides)
    if needs_file:
        raise ConfigError(f"there is no {_DEFAULT_FILE} here; pass --config FILE")
    return parse_config(overrides, origin="the flags")
