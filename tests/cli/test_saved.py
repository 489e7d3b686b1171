import asyncio
import json

import pytest
from typer.testing import CliRunner

from tests.support.scripted import call, say
from treecall.cli import app

MAIL = "SELECT email FROM users WHERE login = :who"


@pytest.fixture
def saved(forge):
    """Runs a command of `treecall saved`, and gives its standard output."""
    config = forge.folder / "treecall.json"
    config.write_text(json.dumps(forge.settings()))

    async def run(*words, typed="", code=0):
        result = await asyncio.to_thread(CliRunner().invoke, app, ["saved", *words, "-c", str(config)], typed)
        assert result.exit_code == code, (result.output, result.exception)
        return result.stdout

    return run


async def test_a_statement_is_saved_scheduled_and_run(saved):
    await saved("add", "mail", "--sql", MAIL)

    assert "next_run" in await saved("schedule", "mail", "0 9 * * mon", "--arg", "who=cy")
    assert await saved("run", "mail", "--arg", "who=bo", "--format", "csv") == "email\nbo@x.test\n"
    assert "completed\nbo@x.test" in await saved("show", "mail") and "09:00 UTC" in await saved("list")
    assert "shared_with" in await saved("share", "mail", "*")
    assert "next_run" not in await saved("schedule", "mail", "off")
    assert "Stopped 0" in await saved("stop", "ada")


async def test_a_task_is_exported_and_imported(saved, tmp_path):
    await saved("add", "mail", "--sql", MAIL, "--arg", "who=bo")
    await saved("export", "mail", "--output", str(tmp_path / "mail.yaml"))
    await saved("change", "mail", "--rename", "old")
    await saved("import", str(tmp_path / "mail.yaml"))
    await saved("delete", "old")

    assert [one["name"] for one in json.loads(await saved("list", "--json"))] == ["mail"]
    assert await saved("export", "mail") == (tmp_path / "mail.yaml").read_text()


async def test_a_repair_is_kept_only_on_a_yes(saved, forge):
    forge.model.clears_runs = True
    forge.model.script += [call("run_sql", sql=MAIL.replace(":who", "'bo'")), say("bo@x.test")] * 2
    await saved("add", "mail", "--sql", MAIL.replace("email", "mail"), "--arg", "who=bo")

    assert f"+- sql: {MAIL}" in await saved("repair", "mail", typed="n\n", code=1)
    await saved("run", "mail", code=1)
    await saved("repair", "mail", typed="y\n")
    assert "bo@x.test" in await saved("run", "mail")
