"""One new run under the third-party planner and answer check, through `treecall run`."""

import asyncio
import json
import sys

from tests.release.harness import Scripts, new_rig, plugin_installed, settings_for
from tests.release.releases import read_lines
from tests.support.scripted import GIVE_UP, call

TASK = "Restock item 7."


async def survey(folder):
    """What the planner saw at each step, and how its run ended."""
    async with new_rig(folder) as rig:
        scripts = rig.model.otherwise = Scripts()
        read = call("get_item", id=7)
        scripts.turns[TASK] = [call("get_item", id=900), GIVE_UP, read, call("restock", item=7), *[read] * 4]
        scripts.answers[TASK] = "Item 7 is restocked."
        planner = {"name": "surveyor", "question": "Any use?", "notes": str(folder / "notes.jsonl")}
        check = {"name": "witness", "notes": str(folder / "checked.jsonl")}
        budget = {"depth": 9, "model_calls": 30, "seconds": 100}
        config = folder / "treecall.json"
        config.write_text(
            json.dumps(settings_for(rig, planner=planner, budget=budget, answer_checks=[check]))
        )
        command = sys.executable, "-m", "treecall", "run", TASK, "--json", "--config", config
        with plugin_installed():
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe)
        output, errors = await process.communicate()
    assert process.returncode == 0, errors.decode()
    run = json.loads(output)
    return {
        "steps": read_lines(folder / "notes.jsonl"),
        "checked": read_lines(folder / "checked.jsonl"),
        "run": {key: run[key] for key in ("status", "planner", "answer", "answer_node")},
        "writes": [list(write) for write in rig.shop.writes],
    }
