"""Defines the flags that the `treecall data` commands share, and the order that they add up to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from treecall.cli.options import with_model
from treecall.errors import ConfigError

if TYPE_CHECKING:
    from treecall.learning.data.commands import Order

DialectName = Literal["native", "json", "code", "toolllama", "toolace"]
Out = Annotated[Path, typer.Option(metavar="FILE", help="JSON Lines, for TRL or `treecall train model`.")]
Dialect = Annotated[DialectName | None, typer.Option(help="The student's. Default: the config's.")]
TeacherSpec = Annotated[
    str | None, typer.Option(metavar="SPEC", help="NAME, or '{url: URL}'. Default: the config's model.")
]
Concurrency = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Default: 4, or the embedded model's slots.")
]


def order_of(
    file: Path | None,
    dialect: str | None,
    judge: str | None,
    examples: Path | None = None,
    pairs: Path | None = None,
) -> "Order":
    from treecall.evaluation.variants import model_keys
    from treecall.learning.data.commands import Order

    if examples and pairs and examples.resolve() == pairs.resolve():
        raise ConfigError("--out and --pairs name the same file; give each its own")
    referee = with_model(file, model_keys(judge, "--judge")).model if judge else None
    return Order(with_model(file, {"dialect": dialect} if dialect else {}), examples, pairs, referee)
