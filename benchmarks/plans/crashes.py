"""`kill -9` at seeded moments inside plans: statements, undos and programs.

python -m benchmarks.plans.crashes [--store sqlite postgresql] [--kills 100] [--seed 0]

Before each kill, an INSERT starts that needs no approval, an UPDATE that does, the undo of one of the last
two, and a program. The program catches a write that is in doubt and tries it again, and the model then writes
the same program again. No two writes that are meant are alike, and the API counts what arrives.
On SQLite the one process is started again. On PostgreSQL another replica is started, and takes the runs over.
"""

import argparse
import asyncio
import multiprocessing
import random
import re
from collections import Counter
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import uvicorn

from tests.support import services
from tests.support.board import Board
from tests.support.desk import program
from tests.support.scripted import ScriptedModel, say
from tests.support.servers import free_port, serving
from treecall.config import parse_config
from treecall.server import create_app

ROWS = 4
SOURCES = {"free": "allow", "guarded": "ask"}
CODE = """
for row in range({rows}):
    for attempt in range(2):
        try:
            free_create_card(title=f"program {number} {{row}}")
            break
        except Exception:
            print("in doubt:", row)
"""
# A process forked from one that has the imports starts in a fraction of the time.
PROCESSES = multiprocessing.get_context("forkserver")


class CountingBoard(Board):
    """A write arrives, and is made, some time before its reply leaves."""

    def __init__(self):
        super().__init__(0)
        self.arrived = Counter()

    async def __call__(self, request):
        if request.method == "GET":
            return await super().__call__(request)
        self.arrived[request.method, request.path, await request.text()] += 1
        reply = await super().__call__(request)
        await asyncio.sleep(0.01)
        return reply

    def add_cards(self):
        """Gives their ids. The oldest cards go, so that lists stay short."""
        new = range(self.last_id + 1, self.last_id + 1 + ROWS)
        self.cards = dict(list(self.cards.items())[-10 * ROWS :])
        self.cards |= {
            n: {"id": n, "title": "Card", "state": "open", "owner": "ada", "link": None} for n in new
        }
        self.last_id = new[-1]
        return new


def turn(body):
    number = re.search(r"\d+", body["messages"][1]["content"])[0]
    said = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    is_done = said and (len(said) > 1 or "in doubt" not in said[0])
    return say("Done.") if is_done else program(CODE.format(rows=ROWS, number=number))


def serve(settings, port):
    uvicorn.run(create_app(parse_config(settings)), port=port, log_level="error")


class Server:
    def __init__(self, settings, client):
        self.settings, self.client, self.port = settings, client, free_port()
        self.runs = f"http://127.0.0.1:{self.port}/v1/runs"

    async def start(self):
        self.process = PROCESSES.Process(target=serve, args=(self.settings, self.port))
        self.process.start()
        while self.process.is_alive():
            with suppress(httpx.TransportError):
                return await self.client.get(f"{self.runs}?limit=1")
            await asyncio.sleep(0.1)
        raise RuntimeError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.join()

    async def having(self, status):
        return (await self.client.get(f"{self.runs}?status={status}")).json()["data"]

    async def approve(self):
        for run in await self.having("waiting_approval"):
            ids = [write["id"] for write in run["pending"]["batch"] if not write["warning"]]
            decision = (
                {"ids": ids, "approve": True} if ids else {"id": run["pending"]["id"], "approve": False}
            )
            await self.client.post(f"{self.runs}/{run['id']}/approval", json=decision)

    async def settle(self):
        async with asyncio.timeout(120):
            while await self.having("running") or await self.having("waiting_approval"):
                await self.approve()
                await asyncio.sleep(0.2)

    async def begin(self, path="", **body):
        reply = await self.client.post(self.runs + path, json=body | {"background": True})
        return reply.raise_for_status().json()["id"]


async def load(server, api, number, to_undo, writes):
    """Starts runs, and returns their ids by kind once the API has had so many more writes."""
    cards = ", ".join(map(str, api.add_cards()))
    runs = {"update": await server.begin(sql=f"UPDATE guarded.cards SET owner = 'bo' WHERE id IN ({cards})")}
    if to_undo:
        runs["undo"] = await server.begin(f"/{to_undo}/undo")
    while await server.having("running"):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    enough, titles = api.arrived.total() + writes, ", ".join(f"('row {number} {n}')" for n in range(ROWS))
    _, runs["insert"], runs["program"] = await asyncio.gather(
        server.approve(),
        server.begin(sql=f"INSERT INTO free.cards (title) VALUES {titles}"),
        server.begin(input=f"Program {number}.", tools=["free_create_card"]),
    )
    while api.arrived.total() < enough:  # noqa: ASYNC110
        await asyncio.sleep(0.005)
    return runs


async def survive(store, kills, seed, folder):
    model, api, draw, accepted = ScriptedModel(), CountingBoard(), random.Random(seed), []
    model.otherwise = turn
    async with AsyncExitStack() as stack:
        model_url, url = [await stack.enter_async_context(serving(one.__call__)) for one in (model, api)]
        client = await stack.enter_async_context(httpx.AsyncClient(trust_env=False, timeout=60))
        source = {"openapi": f"{url}/openapi.json", "base_url": url}
        settings = {
            "model": {"url": f"{model_url}/v1", "dialect": "native"},
            "sources": [source | {"name": name, "writes": policy} for name, policy in SOURCES.items()],
            "retrieval": {"k": 20},
            "data_dir": str(folder),
        }
        if shared := store == "postgresql":
            database = stack.enter_context(services.postgresql())
            settings["store"] = {"url": f"{database.url}/postgres", "failover_seconds": 2}
        servers = [Server(settings, client) for _ in range(1 + shared)]
        await servers[0].start()
        stack.callback(lambda: servers[0].kill())
        inside, to_undo = 0, None
        for number in range(kills):
            victim, survivor = servers[0], servers[-1]
            runs = await load(victim, api, number, to_undo, draw.randint(1, ROWS * 3))
            await asyncio.sleep(draw.uniform(0, 0.02))
            victim.kill()
            written = api.arrived.total()
            await survivor.start()
            await survivor.settle()
            inside += api.arrived.total() > written
            ended = {kind: (await client.get(f"{survivor.runs}/{run}")).json() for kind, run in runs.items()}
            accepted += [
                (run.get("status", "lost"), [one["effect"] for one in run.get("effects", ())])
                for run in ended.values()
            ]
            to_undo = runs[draw.choice(["update", "insert"])]
            servers.reverse()
            model.requests.clear()
    effects = Counter(effect for _, own in accepted for effect in own)
    endings, twice = Counter(status for status, _ in accepted), sum(n > 1 for n in api.arrived.values())
    print(
        f"{store}: {kills} kills, {inside} with writes still to make; runs: {dict(endings)}; {dict(effects)}"
    )
    print(f"writes received: {len(api.arrived)}; twice: {twice}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--store", nargs="+", choices=["sqlite", "postgresql"], default=["sqlite", "postgresql"]
    )
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    PROCESSES.set_forkserver_preload(
        ["__main__", "treecall.runtime.serving.jobs", "treecall.runtime.programs.statements"]
    )
    for kind in options.store:
        with TemporaryDirectory() as scratch:
            asyncio.run(survive(kind, options.kills, options.seed, Path(scratch)))
