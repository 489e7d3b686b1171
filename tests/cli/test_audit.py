import asyncio
import csv
import getpass
import json

from typer.testing import CliRunner

from treecall import Agent
from treecall.cli import app


async def test_writes_and_usage_are_listed_and_exported(desk):
    config = desk.folder / "treecall.json"
    config.write_text(json.dumps(desk.settings()))

    async def treecall(*words):
        return await asyncio.to_thread(CliRunner().invoke, app, [*words, "-c", str(config)], "y\n")

    assert "check data_dir" in str((await treecall("audit")).exception)
    async with Agent(config) as agent:
        run = await agent.sql("UPDATE tickets SET state = 'gone' WHERE id = 1")
        await agent.decide(run, approve=True, by="=Zoë\x1b[2J")
    await treecall("undo")

    table = (await treecall("audit")).stdout
    assert run.id in table and "Zoë" in table and "\x1b" not in table
    lines = (await treecall("audit", "--format", "jsonl", "--via", "undo")).stdout.splitlines()
    assert [json.loads(line)["decided_by"] for line in lines] == [getpass.getuser()]
    [row] = csv.DictReader((await treecall("audit", "--format", "csv", "--run", run.id)).stdout.splitlines())
    assert row["decided_by"].startswith("'=Zoë")
    assert "write a date" in str((await treecall("audit", "--since", "soon")).exception)
    assert sum(day["runs"] for day in json.loads((await treecall("usage", "--format", "json")).stdout)) == 2
