"""Scores another checkout of treecall, as it ships, on a real service.

python -m benchmarks.real.release SERVICE PATH/TO/ITS/bin/treecall --out DIR

Its own `treecall eval` may know nothing of `changes`, so it is driven over HTTP and checked by today's code.
"""

import argparse
import asyncio
import json
import subprocess
from functools import partial
from pathlib import Path

import httpx

from benchmarks.real.outsiders import score
from benchmarks.real.stage import SERVICES, staged
from tests.support.servers import free_port
from tests.support.services import HOST, running
from treecall.runtime.log.report import Run


async def solve(url: str, task: str) -> Run:
    async with httpx.AsyncClient(base_url=url, timeout=None, trust_env=False) as client:
        reply = await client.post("/v1/runs", json={"input": task})
    return Run.model_validate(reply.raise_for_status().json())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=SERVICES)
    parser.add_argument("program", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, help="A run's time limit, for a machine that is shared.")
    parser.add_argument("--every", type=int, default=1, help="Only every Nth task.")
    options = parser.parse_args()
    out, port = options.out.absolute(), free_port()
    with staged(options.service, out) as stage:
        config = {
            "sources": [stage.source],
            "budget": {"seconds": options.seconds} if options.seconds else {},
        }
        (out / "treecall.yaml").write_text(json.dumps(config))
        program, url = options.program.absolute(), f"http://{HOST}:{port}"
        # A search builds the index, which a server would only begin to do as the first task came.
        subprocess.run([program, "tools", "search", "warm up"], cwd=out, check=True, capture_output=True)
        with running([program, "serve", "--port", port], out, f"{url}/readyz", seconds=1800):
            asyncio.run(score(stage, out, "release", partial(solve, url), options.every))


if __name__ == "__main__":
    main()
