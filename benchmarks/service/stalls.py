"""Does one run hold up the others, and does a long run cost more for each step?

python -m benchmarks.service.stalls [--parts neighbour length]
"""

import argparse
import asyncio
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.service import fakes
from benchmarks.service.overhead import cpu_seconds
from tests.support.replica import replica

LONG = {"depth": 200, "model_calls": 200}


async def neighbour(run, process):
    """Small runs, one after the other, for as long as another reads twelve replies of 5 MB."""

    async def small():
        began = time.perf_counter()
        await run(fakes.TASK)
        return time.perf_counter() - began

    async def watch():
        while True:
            with suppress(psutil.NoSuchProcess):
                sizes.append([one.memory_info().rss for one in (process, *process.children())])
            await asyncio.sleep(0.02)

    await run("Read 2 exports. Which town leads in population?")
    alone, beside, sizes = [await small() for _ in range(10)], [], []
    watching, began = asyncio.create_task(watch()), time.perf_counter()
    large = asyncio.create_task(run("Read 12 exports. Which town leads in population?"))
    while not large.done():
        beside.append(await small())
    watching.cancel()
    assert all("highest population" in call["observation"] for call in (await large)["nodes"][0]["calls"])
    print(
        f"Small runs, s: {median(alone):.2f} alone; {median(beside):.2f} beside, {max(beside):.2f} at worst"
    )
    print(f"The large run: {time.perf_counter() - began:.1f} s, beside {len(beside)} small ones")
    own, together = max(one[0] for one in sizes), max(map(sum, sizes))
    print(f"Peak MB: {own / 1e6:.0f}; with its workers, {together / 1e6:.0f}")


async def length(run, process):
    async def each(steps, runs):
        return await cpu_seconds(process, lambda: run(f"Take {steps} steps.", budget=LONG), runs) / runs

    await each(100, 2)
    short, long = map(
        median, zip(*[(await each(10, 16), await each(100, 16)) for _ in range(3)], strict=True)
    )
    print(f"CPU ms a run: {1000 * short:.0f} at 10 steps, {1000 * long:.0f} at 100; {long / short:.1f} times")


async def main(parts, folder):
    async with (
        fakes.running() as url,
        replica(fakes.settings(url, folder), folder) as server,
        httpx.AsyncClient(trust_env=False, timeout=300) as client,
    ):

        async def run(task, **more):
            done = (await client.post(f"{server.url}/v1/runs", json={"input": task, **more})).json()
            assert done["answer"] == fakes.ANSWER, done
            return done

        for part in parts:
            await {"neighbour": neighbour, "length": length}[part](run, psutil.Process(server.process.pid))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--parts", nargs="+", choices=["neighbour", "length"], default=["neighbour", "length"]
    )
    with TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args().parts, Path(scratch)))
