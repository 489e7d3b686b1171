"""Compares the planners on a service's 20 shortest tasks, with a route broken for half.

python -m benchmarks.real.outages SERVICE --out DIR [--settings YAML] [--seed N]

For a seeded half of the tasks, all of which have to read, the first route that a run reads answers 500 for
the rest of that run. The planners' first turn is the same, so each meets the same outage. It resumes.
"""

import argparse
import asyncio
import json
import random
import sys
from pathlib import Path

import httpx
import yaml
from aiohttp import web
from rich.console import Console
from starlette.routing import compile_path

from benchmarks.real.stage import SERVICES, Stage, staged
from tests.support.services import HOST
from treecall.evaluation.lines import Lines
from treecall.evaluation.loading import load_suite
from treecall.evaluation.report import report_on
from treecall.evaluation.results import Result
from treecall.evaluation.tables import tables

PLANNERS = ("react", "adaptive", "dfsdt")
TASKS = 20
PROXY_PORT = 8469


class Breaker:
    """Stands in front of the service, and of its harness, whose reset mends the route."""

    def __init__(self, stage: Stage, client: httpx.AsyncClient, paths: list[str]) -> None:
        self.stage, self.client, self.broken = stage, client, None
        self.routes = [compile_path(path)[0] for path in sorted(paths, key=lambda path: path.count("{"))]

    async def handle(self, request: web.Request) -> web.Response:
        origin = self.stage.source["base_url"]
        if request.path in ("/reset", "/state"):
            origin, self.broken = self.stage.harness, None
        elif request.method == "GET":
            route = next((route for route in self.routes if route.match(request.path)), None)
            self.broken = self.broken or route
            if route and route is self.broken:
                return web.json_response({"detail": "Internal Server Error"}, status=500)
        reply = await self.client.request(
            request.method,
            origin + request.raw_path,
            content=await request.read(),
            headers={"Content-Type": request.content_type}
            | {name: value for name, value in request.headers.items() if name.lower() == "authorization"},
        )
        kind = reply.headers.get("Content-Type", "application/json")
        return web.Response(status=reply.status_code, body=reply.content, headers={"Content-Type": kind})


def halves(suite: Path, seed: int) -> dict[str, list[dict]]:
    tasks = yaml.safe_load(suite.read_text())["tasks"]
    short = [task for task in tasks if "short" in task["tags"]]
    if not short:
        short = [task for task in tasks if "pages" not in task["tags"]]
    shortest = sorted(short, key=lambda task: bool({"resolve", "bulk"} & set(task["tags"])))[:TASKS]
    broken = random.Random(seed).sample(
        [task for task in shortest if "write" not in task["tags"]], TASKS // 2
    )
    return {
        half: [
            task | {"tags": [half]} for task in short if task in shortest and (task in broken) == is_broken
        ]
        for half, is_broken in (("healthy", False), ("broken", True))
    }


async def score(tasks: list[dict], source: dict, harness: str, settings: dict, folder: Path) -> None:
    suite, config = folder / "suite.json", folder / "treecall.yaml"
    suite.write_text(json.dumps({"tasks": tasks}))
    config.write_text(json.dumps({"sources": [source], **settings}))
    command = ["eval", suite, "--config", config, "--out", folder, "--harness", harness]
    command += [
        "--model-cache",
        folder.parent / "model-cache.jsonl",
        *(f"--planner={one}" for one in PLANNERS),
    ]
    if await (await asyncio.create_subprocess_exec(sys.executable, "-m", "treecall", *command)).wait():
        sys.exit("Some tasks were not scored. Run it again to go on.")


async def compare(stage: Stage, settings: dict, seed: int, out: Path) -> None:
    tasks, proxy = halves(stage.suite, seed), f"http://{HOST}:{PROXY_PORT}"
    await score(tasks["healthy"], stage.source, stage.harness, settings, out / "healthy")
    async with httpx.AsyncClient(timeout=None, trust_env=False) as client:
        document = (await client.get(stage.source["openapi"])).json()
        paths = [document.get("basePath", "").rstrip("/") + path for path in document["paths"]]
        runner = web.ServerRunner(web.Server(Breaker(stage, client, paths).handle))
        await runner.setup()
        await web.TCPSite(runner, HOST, PROXY_PORT).start()
        try:
            await score(tasks["broken"], stage.source | {"base_url": proxy}, proxy, settings, out / "broken")
        finally:
            await runner.cleanup()
    found = (result for half in tasks for result in Lines(out / half / "results.jsonl", Result).found)
    suite = [task for half in tasks for task in load_suite(out / half / "suite.json")]
    Console().print(*tables(report_on(suite, PLANNERS, {(one.task, one.variant): one for one in found})))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=SERVICES)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--settings", type=yaml.safe_load, default={}, help="More keys for the config.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with staged(options.service, options.out.absolute()) as stage:
        for half in ("healthy", "broken"):
            (options.out / half).mkdir(exist_ok=True)
        asyncio.run(compare(stage, options.settings, options.seed, options.out.absolute()))


if __name__ == "__main__":
    main()
