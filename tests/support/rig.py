"""treecall between a scripted model and the shop, all on loopback."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from tests.support.scripted import ScriptedModel
from tests.support.shop import Shop
from treecall.config import Budget, PlannerConfig, parse_config
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime
from treecall.server import create_app


@dataclass
class Rig:
    model: ScriptedModel
    shop: Shop
    model_url: str
    shop_url: str
    folder: Path

    def settings(self, dialect="native", top=None, **source):
        """`top` holds settings for the top level; other keywords are the shop's."""
        return {
            "model": {
                "url": f"{self.model_url}/v1",
                "dialect": dialect,
                "retries": 0,
                "grounded_arguments": False,
            },
            "sources": [
                {
                    "name": "shop",
                    "openapi": f"{self.shop_url}/openapi.json",
                    "base_url": self.shop_url,
                    **source,
                }
            ],
            "planner": "react",
            "data_dir": str(self.folder / "data"),
        } | (top or {})

    def runtime(self, **settings):
        return open_runtime(parse_config(self.settings(**settings)))

    def service(self, port=0, **settings):
        return service(parse_config(self.settings(**settings)), port)

    async def start(self, runtime, *script, planner="react", budget=None, task="Do the task.", **options):
        self.model.script += script
        return await runtime.start(
            [Message("user", task)],
            planner=PlannerConfig.model_validate(planner),
            budget=Budget(**budget or {}),
            **options,
        )

    async def run(self, *script, planner="react", budget=None, tools=None, **settings):
        async with self.runtime(**settings) as runtime:
            return await runtime.wait(
                await self.start(runtime, *script, planner=planner, budget=budget, tools=tools)
            )


@asynccontextmanager
async def service(config, port=0, **options):
    """The whole service under uvicorn; yields its URL."""
    app = create_app(config, **options)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning"))
    async with app.router.lifespan_context(app):
        with socket.create_server(("127.0.0.1", port)) as listener:
            serving = asyncio.create_task(server.serve([listener]))
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                await serving


def calls_of(run):
    return [call for node in run.nodes for call in node.calls]


def decisions(stream):
    """Picks the decisions out of the text of a run's event stream."""
    events = (json.loads(line[6:]) for line in stream.splitlines() if line.startswith("data: "))
    return [event for event in events if event.get("type") == "approval_decided"]


async def forever(_):
    await asyncio.Event().wait()


async def until(condition):
    """Poll an async or plain condition. The tests' own time limit ends a wait that would not end."""
    while not (await value if asyncio.iscoroutine(value := condition()) else value):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
