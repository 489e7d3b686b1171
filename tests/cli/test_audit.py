import asyncio
import csv
import getpass
import json

from typer.testing import CliRunner

from tests.cli.test_cli import treecall  # noqa: F401
from treecall import Agent
from treecall.cli import app


async def test_writes_and_usage_are_listed_and_exported(treecall, desk):  # noqa: F811
    config = desk.folder / "treecall.json"
    config.write_text(json.dumps(desk.settings()))

    async def here(*words):
        return await asyncio.to_thread(CliRunner().invoke, app, [*words, "-c", str(config)])

    assert "check data_dir" in str((await here("audit")).exception)
    async with Agent(config) as agent:
        run = await agent.sql("UPDATE tickets SET state = 'closed' WHERE id = 1")
        await agent.decide(run, approve=True, by="=Zoë\x1b[2J")
    await treecall("undo", "-c", str(config), typed="y\n")

    table = (await here("audit")).stdout
    assert run.id in table and "Zoë" in table and "\x1b" not in table
    lines = (await here("audit", "--format", "jsonl", "--via", "undo")).stdout.splitlines()
    assert [json.loads(line)["decided_by"] for line in lines] == [getpass.getuser()]
    [row] = csv.DictReader((await here("audit", "--format", "csv", "--run", run.id)).stdout.splitlines())
    assert row["decided_by"].startswith("'=Zoë")
    assert "write a date" in str((await here("audit", "--since", "soon")).exception)
    assert sum(day["runs"] for day in json.loads((await here("usage", "--format", "json")).stdout)) == 2
