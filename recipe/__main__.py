"""`python -m recipe`."""

import typer

from recipe import making, writing

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
for command in (making.make, writing.tables, writing.sample, writing.check):
    app.command()(command)
app()
