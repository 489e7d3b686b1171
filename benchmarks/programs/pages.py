"""A scripted program sums 5,000 rows over 100 pages. Only treecall's own processes are timed.

python -m benchmarks.programs.pages [--repeats 10]
"""

import argparse
import asyncio
import json
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from tokenizers import Tokenizer

from benchmarks.service.fakes import MODEL
from tests.support.desk import Desk, program
from tests.support.replica import replica
from tests.support.scripted import ScriptedModel, say
from tests.support.servers import serving

ROWS, PAGES = 5000, 100
SUM = program('print(sum(ticket["hours"] for ticket in list_tickets()["tickets"]))')


def cpu_seconds(process):
    """With the sandbox's workers, those that have ended included."""
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True)))


async def measure(repeats, folder):
    model, api, costs = ScriptedModel(), Desk(ROWS, ROWS // PAGES), []
    async with serving(model.__call__) as model_url, serving(api.__call__) as url:
        settings = {
            "model": {"url": f"{model_url}/v1", "dialect": "native", "tokenizer": MODEL},
            "sources": [{"name": "desk", "openapi": f"{url}/openapi.json", "base_url": url}],
            "data_dir": str(folder / "data"),
        }
        async with (
            replica(settings, folder) as server,
            httpx.AsyncClient(trust_env=False, timeout=60) as client,
        ):
            process = psutil.Process(server.process.pid)
            for _ in range(repeats + 1):
                model.script += SUM, say("That many.")
                before = cpu_seconds(process)
                run = (await client.post(f"{server.url}/v1/runs", json={"input": "Sum the hours."})).json()
                costs.append((cpu_seconds(process) - before) * 1000 / PAGES)
    tokenizer = Tokenizer.from_pretrained(MODEL)
    prompts = (json.dumps([body["tools"], body["messages"]]) for body in model.requests)
    is_right = run["nodes"][0]["calls"][0]["observation"] == str(sum(range(ROWS + 1)))
    print(
        f"right: {is_right}; {run['usage']['model_calls']} model calls, {run['usage']['tool_calls']} requests"
    )
    print(f"longest prompt, as JSON: {max(len(tokenizer.encode(text)) for text in prompts)} tokens")
    print(f"CPU a page: {statistics.median(costs[1:]):.1f} ms ({min(costs[1:]):.1f} to {max(costs[1:]):.1f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    with TemporaryDirectory() as scratch:
        asyncio.run(measure(parser.parse_args().repeats, Path(scratch)))
