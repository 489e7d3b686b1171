"""Defines `treecall serve`, which serves the REST and OpenAI-compatible APIs."""

from typing import Annotated

import typer

from treecall.cli.options import BaseUrl, ConfigFile, ModelName, ModelUrl, OpenApi, configure


def serve(
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    model_url: ModelUrl = None,
    model: ModelName = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8080,
    no_auth: Annotated[
        bool,
        typer.Option("--no-auth", help="Listen beyond loopback, although there are no api_keys."),
    ] = False,
) -> None:
    """Serve the REST and OpenAI-compatible APIs. SIGHUP reloads the sources."""
    from treecall.cli.hosting import serve_forever

    serve_forever(lambda: configure(config, openapi, base_url, model_url, model), host, port, no_auth=no_auth)
