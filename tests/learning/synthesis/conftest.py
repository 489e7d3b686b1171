import asyncio

import pytest
import yaml
from typer.testing import CliRunner

from tests.support.teacher import ScriptedTeacher
from treecall.cli import app


@pytest.fixture
def teacher(rig):
    rig.model.otherwise = ScriptedTeacher()
    return rig.model.otherwise


@pytest.fixture
def data(rig, teacher, monkeypatch):
    """Runs a `treecall data` command, and gives its report."""
    monkeypatch.chdir(rig.folder)

    async def run(line, **settings):
        (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings(**settings)))
        arguments = ["data", *line.split()]
        return (await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)).stdout

    return run
