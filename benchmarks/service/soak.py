"""Many streams at once against a slow model; then many runs in a row, watching the server's memory.

python -m benchmarks.service.soak [--streams 1000] [--runs 20000]
"""

import argparse
import asyncio
import json
import resource
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import psutil

from benchmarks.service import fakes
from tests.support.replica import replica
from treecall.evaluation.running import each

AT_ONCE = 64
READINGS = 10


async def streamed(session, url, task):
    """`ok`, or what went wrong."""
    body = {"model": "treecall", "messages": [{"role": "user", "content": task}], "stream": True}
    try:
        async with session.post(f"{url}/v1/chat/completions", json=body, raise_for_status=True) as reply:
            lines = [line[6:] for line in (await reply.text()).splitlines() if line.startswith("data: ")]
        text = "".join(json.loads(line)["choices"][0]["delta"].get("content", "") for line in lines[:-1])
    except (aiohttp.ClientError, KeyError) as error:
        return repr(error)[:200]
    return "ok" if (text, lines[-1]) == (fakes.ANSWER, "[DONE]") else text[:200]


def megabytes(server):
    return round(psutil.Process(server.process.pid).memory_info().rss / 2**20)


async def crowd(session, streams, folder):
    async with fakes.running(seconds=1) as url, replica(fakes.settings(url, folder), folder) as server:
        started = time.monotonic()
        outcomes = await asyncio.gather(*(streamed(session, server.url, fakes.TASK) for _ in range(streams)))
        seconds = time.monotonic() - started
        print(f"{streams} streams: {dict(Counter(outcomes))} in {seconds:.0f} s, {megabytes(server)} MB")


async def soak(session, runs, folder):
    async with fakes.running() as url, replica(fakes.settings(url, folder), folder) as server:
        outcomes, share = Counter(), runs // READINGS

        async def one(number):
            outcomes.update([await streamed(session, server.url, f"Place order {number}.")])

        for start in range(0, runs, share):
            await each(range(start, start + share), one, AT_ONCE)
            print(f"{dict(outcomes)}: {megabytes(server)} MB", flush=True)


async def main(options):
    connector, timeout = aiohttp.TCPConnector(limit=0, keepalive_timeout=2), aiohttp.ClientTimeout(None)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
        for part, size in ((crowd, options.streams), (soak, options.runs)):
            with TemporaryDirectory() as folder:
                if size:
                    await part(session, size, Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=20_000)
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    asyncio.run(main(parser.parse_args()))
