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
PROGRAMS = {
    "program": 'for one in list_cards()["items"]:\n  patch_card(one["id"], state="closed")',
    "placeholders": 'for one in list_cards()["items"][::2]:\n'
    '  patch_card(one["id"], link=create_card(title=one["title"])["id"])',
}


async def measure(rows, folder):
    model, api = ScriptedModel(), Board(rows)
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        rig = Rig(model, api, model_url, api_url, folder)
        async with rig.service() as url, httpx.AsyncClient(trust_env=False, timeout=300) as client:
            for kind in ("statement", *PROGRAMS):
                task, times = {"input": "Close them."} if kind in PROGRAMS else {"sql": STATEMENT}, []
                for _ in range(REPEATS):
                    model.script += [program(PROGRAMS[kind])] if kind in PROGRAMS else []
                    began = time.process_time()
                    reply = await client.post(
                        f"{url}/v1/runs", json=task | {"budget": {"tool_calls": 3 * rows}}
                    )
                    times.append(time.process_time() - began)
                shown, usual = len(reply.json()["pending"]["batch"]), statistics.median(times)
                print(f"{kind}: {shown:,} rows in {usual:.2f} s of CPU; the first time {times[0]:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    with TemporaryDirectory() as scratch:
        asyncio.run(measure(parser.parse_args().rows, Path(scratch)))
