"""The CPU time from a task to the approval that shows its plan, through the HTTP API.

python -m benchmarks.plans.showing [--rows 1000]

The API and the scripted model are in this process too, so their time is counted. A sandbox's is not.
"""

import argparse
import asyncio
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.support.board import Board
from tests.support.desk import program
from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel
from tests.support.servers import serving

REPEATS = 3
STATEMENT = "UPDATE cards SET state = 'closed' WHERE id > 0"
LOOP = """
for one in list_cards()["items"]:
    patch_card(one["id"], state="closed")
"""
LINKS = """
for one in list_cards()["items"][::2]:
    patch_card(one["id"], link=create_card(title=one["title"])["id"])
"""


async def timed(kind, client, url, body):
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        run = (await client.post(url, json=body)).json()
        times.append(time.process_time() - began)
    print(f"{kind}: {len(run['pending']['batch']):,} rows in {statistics.median(times):.2f} s of CPU")
    return run


async def measure(rows, folder):
    model, api, room = ScriptedModel(), Board(rows), {"budget": {"tool_calls": 3 * rows}}
    model.script += [program(code) for code in (LOOP, LINKS) for _ in range(REPEATS)]
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        rig = Rig(model, api, model_url, api_url, folder)
        async with rig.service() as url, httpx.AsyncClient(trust_env=False, timeout=300) as client:
            runs = f"{url}/v1/runs"
            for kind in ("program", "program with placeholders"):
                await timed(kind, client, runs, room | {"input": "Close them."})
            run = await timed("statement", client, runs, room | {"sql": STATEMENT})
            ids = [one["id"] for one in run["pending"]["batch"]]
            await client.post(f"{runs}/{run['id']}/approval", json={"ids": ids, "approve": True})
            await timed("undo", client, f"{runs}/{run['id']}/undo", room)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    with TemporaryDirectory() as scratch:
        asyncio.run(measure(parser.parse_args().rows, Path(scratch)))
