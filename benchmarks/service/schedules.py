"""Schedules that write, on two replicas that share PostgreSQL, through `kill -9` at seeded moments.

python -m benchmarks.service.schedules [--schedules 200] [--kills 50] [--minute 20] [--seed 0]

Every schedule is due each minute, and places one order that was approved in advance. The clock by which
schedules are due runs fast, so that a minute takes `--minute` seconds. Each kill comes while ticks are being
claimed, started or run. Every fifth takes both replicas down for over two minutes, so that ticks are missed.

It then checks that each minute of each schedule has exactly one record, that the store has no run but those
of the records, and that the API got no more orders than the runs account for.
"""

import argparse
import asyncio
import random
import time
from collections import Counter
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.service import fakes
from benchmarks.service.crashes import FORKS, Forked, serve_and_log
from tests.support import services
from treecall.runtime.saved import ticks

PATIENCE_SECONDS = 600
KILLS_BETWEEN_OUTAGES = 5
OPEN = ("due", "running", "waiting_approval")


class Clock:
    def __init__(self, minute):
        self.minute, self.began = minute, time.time()

    def __call__(self):
        return self.began + (time.time() - self.began) * 60 / self.minute

    async def next_minute(self):
        await asyncio.sleep((60 - self() % 60) * self.minute / 60)


def serve_by(clock, *arguments):
    ticks.now = clock
    serve_and_log(*arguments)


class Hurried(Forked):
    def __init__(self, settings, folder, clock):
        super().__init__(settings, folder)
        self._clock = clock

    async def launch(self):
        self.process = FORKS.Process(target=serve_by, args=(self._clock, self.config, self.port, self.log))
        await asyncio.to_thread(self.process.start)


async def kill_repeatedly(servers, clock, kills, seed):
    draw = random.Random(seed)
    for number in range(1, kills + 1):
        await clock.next_minute()
        await asyncio.sleep(draw.uniform(0.3, clock.minute / 3))
        victims = [draw.choice(servers)] if number % KILLS_BETWEEN_OUTAGES else servers
        await asyncio.gather(*(one.kill() for one in victims))
        if victims is servers:
            await asyncio.sleep(2 * clock.minute)
        await asyncio.gather(*(one.start() for one in victims))


async def everything(client, url):
    rows = []
    while page := (await client.get(url, params={"limit": 200, "offset": len(rows)})).json()["data"]:
        rows += page
    return rows


async def settled_ticks(client, url, name):
    """Pausing a schedule withdraws its approval, so a run that was under way then waits. It is cancelled."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            found = await everything(client, f"{url}/saved/{name}/ticks")
            if not any(one["outcome"] in OPEN for one in found):
                return found
            for tick in found:
                if tick["outcome"] == "waiting_approval":
                    await client.post(f"{url}/runs/{tick['run']}/cancel")
            await asyncio.sleep(1)


def seconds(text):
    return int(datetime.fromisoformat(text).timestamp())


def minutes_of(tick):
    due = seconds(tick["due"])
    return range(due, seconds(tick["until"]) if tick["until"] else due + 1, 60)


async def survive(schedules, kills, minute, seed, folder):
    async with AsyncExitStack() as stack:
        api = await stack.enter_async_context(fakes.running(seconds=0.2))
        client = await stack.enter_async_context(httpx.AsyncClient(trust_env=False, timeout=120))
        database = stack.enter_context(services.postgresql())
        settings = fakes.settings(api, folder) | {"saved": {"max_schedules": schedules}}
        settings["store"] = {"url": f"{database.url}/postgres", "failover_seconds": 4}
        clock = Clock(minute)
        servers = [Hurried(settings, folder, clock) for _ in range(2)]
        for server in servers:
            stack.push_async_callback(server.kill)
            await server.start()
        url, first = f"{servers[0].url}/v1", {}
        for number in range(schedules):
            body = {"name": f"s{number}", "steps": [{"program": f"create_order(item={number})"}]}
            body["schedule"] = {"cron": "* * * * *", "approved_rows": 1}
            saved = (await client.post(f"{url}/saved", json=body)).raise_for_status().json()
            first[number] = seconds(saved["next_run"])
        await kill_repeatedly(servers, clock, kills, seed)
        end = clock()
        for number in first:
            # Each is left to run until it has got past the last kill.
            while seconds((await client.get(f"{url}/saved/s{number}")).json()["next_run"]) <= end:  # noqa: ASYNC110
                await asyncio.sleep(0.2)
        for number in first:
            paused = {"schedule": {"cron": "* * * * *", "approved_rows": 1, "paused": True}}
            (await client.patch(f"{url}/saved/s{number}", json=paused)).raise_for_status()
        records = {number: await settled_ticks(client, url, f"s{number}") for number in first}
        runs = {one["id"]: one for one in await everything(client, f"{url}/runs")}
        orders = (await client.get(f"{api}/orders")).json()
    return report(first, end, records, runs, orders, kills)


def report(first, end, records, runs, orders, kills):
    lost = twice = 0
    outcomes, effects = Counter(), Counter()
    for number, own in records.items():
        covered = Counter(minute for tick in own for minute in minutes_of(tick))
        lost += len(set(range(first[number], int(max(end, *covered)), 60)) - covered.keys())
        made = Counter(one["effect"] for tick in own if tick["run"] for one in runs[tick["run"]]["effects"])
        received = orders.get(str(number), 0)
        twice += covered.total() - len(covered) + max(received - made["succeeded"] - made["unknown"], 0)
        twice += sum(len(runs[tick["run"]]["effects"]) > 1 for tick in own if tick["run"])
        lost += max(made["succeeded"] - received, 0)
        outcomes.update(tick["outcome"] for tick in own for _ in minutes_of(tick))
        effects += made
    twice += len(runs.keys() - {tick["run"] for own in records.values() for tick in own})
    print(f"{len(records)} schedules, {kills} kills; {outcomes.total():,} ticks: {dict(outcomes)}")
    print(f"writes: {dict(effects)}; orders received: {sum(orders.values()):,}")
    print(f"run twice: {twice}; lost without a record: {lost}", flush=True)
    return not (twice or lost)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schedules", type=int, default=200)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--minute", type=float, default=20, help="seconds that a schedule's minute takes")
    parser.add_argument("--seed", type=int, default=0)
    with TemporaryDirectory() as scratch:
        raise SystemExit(not asyncio.run(survive(**vars(parser.parse_args()), folder=Path(scratch))))
