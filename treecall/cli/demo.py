"""Defines `treecall demo`, which puts a question to an example API."""

import importlib.machinery
import importlib.util
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from treecall.cli.options import ModelName, ModelUrl

_PACKAGE = Path(__file__).parents[1]


def demo(
    question: Annotated[str | None, typer.Argument(help="A question about countries or cities.")] = None,
    model_url: ModelUrl = None,
    model: ModelName = None,
) -> None:
    """Start an example API about countries and cities, and put a question to it."""
    from treecall.cli.hosting import in_background
    from treecall.cli.terminal import do_task
    from treecall.config import parse_config

    example = _example()
    with in_background(example.app) as url, tempfile.TemporaryDirectory() as data_dir:
        settings = {
            "model": {"url": model_url, "name": model},
            "sources": [{"name": "world", "openapi": f"{url}/openapi.json", "base_url": url}],
            "data_dir": data_dir,
        }
        do_task(parse_config(settings, origin="the flags"), question or example.QUESTION)


def _example() -> ModuleType:
    """Imports examples/world, of which a wheel carries a copy and a checkout has the folder itself."""
    folders = [str(_PACKAGE / "_examples"), str(_PACKAGE.parent / "examples")]
    spec = importlib.machinery.PathFinder.find_spec("world", folders)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
