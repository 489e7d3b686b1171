"""Time `treecall --help`, and a warm `treecall serve` over 16,000 tools up to its first answered search.

python -m benchmarks.retrieval.start --data DIR [--repeats N]

The catalog and its cache are those of `benchmarks.service.overhead --data DIR`. One start is not timed: it
fills the caches, and the first time that means embedding the catalog.
"""

import argparse
import asyncio
import json
import os
import resource
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.service import fakes
from benchmarks.service.overhead import OUT, public_sources
from tests.support.servers import free_port

COMMAND = sys.executable, "-m", "treecall"
# An installed package has its bytecode.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def time_help():
    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, cpu = clocks()
    subprocess.run([*COMMAND, "--help"], env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return {"`--help`, s": clocks()[0] - wall, "`--help`, CPU s": clocks()[1] - cpu}


@contextmanager
def searched_once(config):
    """A new server, once it has answered a search, and the seconds that took."""
    port = free_port()
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=None) as client:
        start = time.perf_counter()
        server = psutil.Popen([*COMMAND, "serve", "--config", config, "--port", str(port)], env=ENVIRONMENT)
        try:
            while server.poll() is None:
                with suppress(httpx.ConnectError):
                    client.post("/v1/tools/search", json={"query": fakes.TASK_AMONG_MANY}).raise_for_status()
                    break
                time.sleep(0.02)
            yield server, client, time.perf_counter() - start
        finally:
            server.kill()
            server.wait()


def time_start(config):
    with searched_once(config) as (server, client, seconds):
        started = sum(server.cpu_times()[:2])
        assert client.get("/readyz").json()["index"] == "ready", "The search did without the encoder."
        return {
            "First answered search, s": seconds,
            "First answered search, CPU s": started,
            "Memory, MB": server.memory_info().rss / 2**20,
        }


def measure(options, folder, url):
    settings, config = fakes.settings(url, folder), folder / "treecall.json"
    settings["sources"] += public_sources(options.data, folder, url)
    config.write_text(json.dumps(settings | {"data_dir": str(OUT)}))
    with searched_once(config) as (_, client, _):
        while client.get("/readyz").json()["index"] == "building":
            time.sleep(1)
    rows = [time_help() | time_start(config) for _ in range(options.repeats)]
    print("| | Median (range) |\n|---|---|")
    for name in rows[0]:
        values = [row[name] for row in rows]
        print(f"| {name} | {median(values):.3g} ({min(values):.3g} to {max(values):.3g}) |")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        async with fakes.running() as url:
            await asyncio.to_thread(measure, options, Path(folder), url)


if __name__ == "__main__":
    asyncio.run(main())
