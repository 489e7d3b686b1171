"""How the recorder and the tests both drive treecall, so that the release and today's code meet the same."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from tests.release.releases import ENCODER
from tests.support.rig import Rig, forever
from tests.support.scripted import ScriptedModel, is_about_status, say
from tests.support.servers import serving
from tests.support.shop import Shop
from treecall.cli import app

PLUGIN = Path(__file__).parent / "plugin"
OWNERS = ("ana", "bo")
TOKEN_HEADER = "X-Shop-Token"


async def treecall(*words):
    """Run a command in this process, and give its standard output."""
    arguments = [str(word) for word in words]
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@contextmanager
def plugin_installed():
    """For the processes that are started within. This one may have listed its entry points already."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(PLUGIN), prepend=os.pathsep)
        yield


@asynccontextmanager
async def new_rig(folder):
    model, shop = ScriptedModel(), Shop()
    async with serving(model.__call__) as model_url, serving(shop.__call__) as shop_url:
        yield Rig(model, shop, model_url, shop_url, folder)


def settings_for(rig, **top):
    """Orders need approval, and restocking does not."""
    restock = {
        "url": f"{rig.shop_url}/restocks",
        "method": "POST",
        "description": "Restock an item",
        "body": {"item": "integer"},
    }
    settings = rig.settings(retries=0, breaker={"failures": 1000})
    settings["sources"].append({"name": "restock", "http": restock, "writes": "allow"})
    return settings | {
        "planner": {"name": "react", "attempts": 2},
        "retrieval": {"encoder": str(ENCODER)},
        "api_keys": [{"name": owner, "key": f"key-of-{owner}"} for owner in OWNERS],
        **top,
    }


def store_settings(rig, **store):
    """Add a write that takes a file and the caller's own token, and fix what stored runs depend on."""
    note = {
        "url": f"{rig.shop_url}/notes",
        "method": "POST",
        "description": "File a note about an item",
        "body": {"item": "integer", "text": "string"},
    }
    settings = settings_for(
        rig,
        store={"secret": "0123456789abcdef" * 4, **store},
        server={"public_url": "http://treecall.invalid"},
    )
    auth = {"bearer": {"from_header": TOKEN_HEADER}}
    settings["sources"].append({"name": "file_note", "http": note, "auth": auth})
    return settings


def client(url, owner=OWNERS[0]):
    headers = {"Authorization": f"Bearer key-of-{owner}"}
    return httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60)


async def fetch(http, path):
    """Return the JSON at a path, other bytes in hex, or a stream's events less the closing `run`."""
    reply = await http.get(path)
    if reply.headers["content-type"].startswith("text/event-stream"):
        events = [json.loads(line[5:]) for line in reply.text.splitlines() if line.startswith("data:")]
        return documented_part_of(events[:-1])
    try:
        return reply.json()
    except ValueError:
        return reply.content.hex()


def documented_part_of(events):
    """Return the events with only their `type` and `run`. No payload is documented, and `version` rises."""
    return [{"type": event["type"], "run": event["run"]} for event in events]


class Scripts:
    """A script for each task, so that runs can share a model whatever their order and their prompts.

    A question with choices gets the first. After its script, a task gets its answer, or no reply at all.
    """

    def __init__(self):
        self.turns = {}
        self.answers = {}
        self.hanging = set()
        self.prompts = {}
        self.may_reply = asyncio.Event()
        self.may_reply.set()

    async def __call__(self, request):
        await self.may_reply.wait()
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
        if "enum" in schema:
            return say(json.dumps(schema["enum"][0]))
        if is_about_status(request):
            return say("no")
        # Another task may come before it, as a worked example.
        task = max(self.turns, key=json.dumps(request["messages"]).rfind)
        self.prompts[task] = json.dumps(request["messages"])
        if self.turns[task]:
            return self.turns[task].pop(0)
        if task in self.answers:
            return say(self.answers[task])
        self.hanging.add(task)
        return await forever(request)
