"""Defines `treecall doctor`, which checks that a configuration works."""

import typer

from treecall.cli.options import BaseUrl, ConfigFile, ModelName, ModelUrl, OpenApi, configure

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


def doctor(
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    model_url: ModelUrl = None,
    model: ModelName = None,
) -> None:
    """Check the model, dialect, sources, credentials and store. Exits with 1 if any fails."""
    import asyncio

    from treecall.cli.checkup import findings
    from treecall.cli.drawing import printable

    settings = configure(config, openapi, base_url, model_url, model)

    async def main() -> bool:
        failed = False
        async for level, subject, text in findings(settings):
            mark = typer.style(f"{level:4}", fg=_COLOURS[level], bold=True)
            typer.echo(f"{mark}  {subject}: {printable(' '.join(text.split()))}")
            failed |= level == "FAIL"
        return failed

    raise typer.Exit(int(asyncio.run(main())))
