"""CPU time for one step of a run: the whole treecall server, beside three agent frameworks.

python -m benchmarks.service.overhead [--peers PYTHON] [--bytes 50000] [--data DIR]

PYTHON is that of an environment with peers.txt installed. With --data, the public documents and sets are
added to the catalog, and each run starts by retrieving its tools from them all.
"""

import argparse
import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
import psutil

from benchmarks.service import fakes
from tests.support.replica import replica

STEPS = fakes.GETS + 1
WARM_UP = 16
OUT = Path(__file__).parents[1] / "out/overhead"
PEERS = ("openai-agents", "LangChain", "pydantic-ai")


@asynccontextmanager
async def treecall(settings, folder, task):
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(None)
    async with (
        replica(settings, folder) as server,
        aiohttp.ClientSession(connector=connector, timeout=timeout) as session,
    ):
        process, tasks = psutil.Process(server.process.pid), fakes.variants_of(task)
        while (await (await session.get(f"{server.url}/readyz")).json())["index"] == "building":  # noqa: ASYNC110
            await asyncio.sleep(1)

        async def one():
            async with session.post(f"{server.url}/v1/runs", json={"input": next(tasks)}) as reply:
                run = await reply.json()
            assert (run["answer"], run["usage"]["tool_calls"]) == (fakes.ANSWER, fakes.GETS), run

        yield partial(cpu_seconds, process, one)


async def cpu_seconds(process, one_run, runs):
    def spent():
        return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children()))

    before = spent()
    await asyncio.gather(*(one_run() for _ in range(runs)))
    return spent() - before


@asynccontextmanager
async def peer(python, name, url):
    script = Path(__file__).with_name("peers.py")
    process = await asyncio.create_subprocess_exec(
        python, script, name, url, fakes.TASK, fakes.ANSWER, stdin=-1, stdout=-1
    )

    async def measure(runs):
        process.stdin.write(b"%d\n" % runs)
        return float(await process.stdout.readline())

    try:
        yield measure
    finally:
        process.stdin.close()
        await process.wait()


def public_sources(data, folder, url):
    """They are never called, and point at the fake API all the same."""
    rows = map(json.loads, (data / "seal_tools/tool.jsonl").read_text().splitlines())
    paths = {f"/{row['api_name']}": {"post": {"summary": row["api_description"]}} for row in rows}
    (folder / "seal.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))
    return [
        {"name": "openapi", "openapi": str(data.absolute() / "openapi"), "base_url": url},
        {"name": "rapidapi", "toolbench": str(data.absolute() / "toolbench/queries"), "base_url": url},
        {"name": "seal", "openapi": str(folder / "seal.json"), "base_url": url},
    ]


async def compare(options, folder):
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(fakes.running(size=options.bytes))
        settings = fakes.settings(url, folder)
        if options.data:
            settings["sources"] += public_sources(options.data, folder, url)
            settings["data_dir"] = str(OUT)
        task = fakes.TASK_AMONG_MANY if options.data else fakes.TASK
        rivals = {"treecall": await stack.enter_async_context(treecall(settings, folder, task))}
        for name in PEERS if options.peers else ():
            rivals[name] = await stack.enter_async_context(peer(options.peers, name, url))
        for measure in rivals.values():
            await measure(WARM_UP)
        print(
            "| CPU ms a step: median (range) | "
            + " | ".join(rivals)
            + " |\n"
            + "|---" * (len(rivals) + 1)
            + "|"
        )
        for runs in options.runs:
            # They take turns, so that a change in the machine's pace falls on all alike.
            rounds = [[await measure(runs) for measure in rivals.values()] for _ in range(options.repeats)]
            columns = [
                [1000 * seconds / runs / STEPS for seconds in one] for one in zip(*rounds, strict=True)
            ]
            cells = (f"{median(one):.1f} ({min(one):.1f} to {max(one):.1f})" for one in columns)
            print(f"| {runs} runs at once | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--runs", type=int, nargs="+", default=[64, 256])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--bytes", type=int, default=2000)
    parser.add_argument("--data", type=Path)
    with TemporaryDirectory() as folder:
        asyncio.run(compare(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
