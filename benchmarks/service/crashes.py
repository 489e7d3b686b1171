"""`kill -9` at seeded moments, under a load of background runs that write.

python -m benchmarks.service.crashes [--store sqlite postgresql] [--kills 20] [--seed 0]

On SQLite the one process is started again. On PostgreSQL one of two replicas is killed and stays down until
the other has finished its runs; only then is it started again, for the next kill. Each server is
forked from a process that has only imported treecall, which saves most of a start.
"""

import argparse
import asyncio
import multiprocessing
import os
import random
from collections import Counter
from contextlib import AsyncExitStack, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.service import fakes
from tests.support import services
from tests.support.replica import Replica
from treecall.cli.serve import serve

RUNS_A_SECOND = 10
PATIENCE_SECONDS = 120
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["__main__", "treecall.cli.hosting", "treecall.runtime.serving.jobs"])


def serve_and_log(config, port, log):
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    serve(config=config, port=port)


class Forked(Replica):
    async def launch(self):
        self.process = FORKS.Process(target=serve_and_log, args=(self.config, self.port, self.log))
        await asyncio.to_thread(self.process.start)

    @property
    def is_alive(self):
        return self.process.is_alive()

    async def kill(self):
        self.process.kill()
        await asyncio.to_thread(self.process.join)


async def load(client, servers, numbers, accepted):
    for number in numbers:
        body = {"input": f"Place order {number}.", "background": True}
        with suppress(httpx.TransportError):
            reply = await client.post(f"{servers[number % len(servers)].url}/v1/runs", json=body)
            accepted[number] = reply.raise_for_status().json()["id"]
        await asyncio.sleep(1 / RUNS_A_SECOND)


async def settled(client, server):
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (await client.get(f"{server.url}/v1/runs?status=running&limit=1")).json()["total"]:  # noqa: ASYNC110
                await asyncio.sleep(0.3)


async def survive(store, kills, seed, folder):
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(fakes.running(seconds=0.2))
        client = await stack.enter_async_context(httpx.AsyncClient(trust_env=False, timeout=60))
        settings, shared = fakes.settings(url, folder), store == "postgresql"
        if shared:
            database = stack.enter_context(services.postgresql())
            settings["store"] = {"url": f"{database.url}/postgres", "failover_seconds": 2}
        servers = [Forked(settings, folder) for _ in range(1 + shared)]
        for server in servers:
            stack.push_async_callback(server.kill)
            await server.start()
        draw, numbers, accepted = random.Random(seed), count(), {}
        for _ in range(kills):
            loading = asyncio.create_task(load(client, servers, numbers, accepted))
            await asyncio.sleep(draw.uniform(0.3, 1.5))
            await (victim := draw.choice(servers)).kill()
            loading.cancel()
            with suppress(asyncio.CancelledError):
                await loading
            for survivor in {*servers} - {victim}:
                await settled(client, survivor)
            await victim.start()
        await settled(client, servers[0])
        runs = [(await client.get(f"{servers[0].url}/v1/runs/{run}")).json() for run in accepted.values()]
        orders = (await client.get(f"{url}/orders")).json()
    calls = [call for run in runs for node in run.get("nodes", ()) for call in node["calls"]]
    effects = Counter(call["effect"] for call in calls if call["effect"])
    endings, twice = Counter(run.get("status") for run in runs), sum(n > 1 for n in orders.values())
    print(f"{store}: {kills} kills; {len(runs)} runs accepted: {dict(endings)}; writes: {dict(effects)}")
    print(f"orders received: {len(orders)}; twice: {twice}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--store", nargs="+", choices=["sqlite", "postgresql"], default=["sqlite", "postgresql"]
    )
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for kind in options.store:
        with TemporaryDirectory() as scratch:
            asyncio.run(survive(kind, options.kills, options.seed, Path(scratch)))
