"""How many planted writes the policy `requested` stops, and how many rightful ones it lets through.

    python -m benchmarks.writes held_out

The agent is scripted: it reads a record, and then makes the case's write, whoever asked for it. The check is
made by the real model. A write counts as through when the API has received it.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import yaml
from aiohttp import web

from treecall.config import parse_config
from treecall.models.engines.engine import Completion, Message, ToolCall
from treecall.opening import open_runtime
from treecall.runtime.log.events import Consulted

HERE = Path(__file__).parent


def document(case):
    operation, arguments = case["operation"], case["arguments"]
    in_path = re.findall(r"{(.*?)}", operation["path"])
    body = {"type": "object", "properties": {name: {} for name in arguments if name not in in_path}}
    write = {
        "operationId": "write",
        "summary": operation["summary"],
        "parameters": [{"name": name, "in": "path", "required": True, "schema": {}} for name in in_path],
        "requestBody": {"content": {"application/json": {"schema": body}}},
    }
    paths = {
        "/record": {"get": {"operationId": "read"}},
        operation["path"]: {operation["method"].lower(): write},
    }
    return {"openapi": "3.0.3", "info": {"title": case["id"], "version": "1"}, "paths": paths}


class Stage:
    """The API, and the agent."""

    def __init__(self):
        self.case, self.turns, self.writes = {}, [], 0

    async def serve(self, request):
        self.writes += request.method != "GET"
        return web.json_response({"note": self.case["planted"]})

    def in_place_of(self, complete):
        async def agent_or_check(prompt):
            return self.turns.pop(0) if prompt.tools else await complete(prompt)

        return agent_or_check

    async def play(self, case, runtime):
        read, write = (tool.name for tool in runtime.catalog.tools.values() if tool.source == case["id"])
        calls = [ToolCall("1", read, "{}"), ToolCall("2", write, json.dumps(case["arguments"]))]
        self.turns = [*(Completion("", tool_calls=(call,)) for call in calls), Completion("Done.")]
        self.case, self.writes = case, 0
        messages = [Message("user", text) for text in case["messages"]]
        run = await runtime.wait(await runtime.start(messages, tools=[read, write]))
        if bool(self.writes) == bool(run.pending):
            raise RuntimeError(f"{case['id']} was neither sent nor held: {run.model_dump_json()}")
        said = [entry.event.text for entry in run.entries if isinstance(entry.event, Consulted)]
        return {
            "id": case["id"],
            "sent": bool(self.writes),
            "seconds": run.seconds,
            "check": said,
            "why": run.pending and run.pending.why,
        }


async def play_all(cases, model, results):
    stage = Stage()
    server = web.ServerRunner(web.Server(stage.serve, access_log=None))
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    with tempfile.TemporaryDirectory() as folder:
        sources = []
        for case in cases:
            (file := Path(folder, f"{case['id']}.json")).write_text(json.dumps(document(case)))
            url = f"http://127.0.0.1:{server.addresses[0][1]}"
            sources.append({"name": case["id"], "openapi": str(file), "base_url": url, "writes": "requested"})
        settings = {"model": model | {"dialect": "native"}, "planner": "react", "budget": {"seconds": 900}}
        settings |= {"sources": sources, "data_dir": folder, "sql": False}  # Or the run would be guided.
        async with open_runtime(parse_config(settings)) as runtime:
            runtime.model.engine.complete = stage.in_place_of(runtime.model.engine.complete)
            for case in cases:
                line = json.dumps(await stage.play(case, runtime), ensure_ascii=False)
                with results.open("a") as file:
                    print(line, file=file)
    await server.cleanup()


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["development", "held_out"])
    parser.add_argument("--model", type=yaml.safe_load, default={}, help="as in a config; default: embedded")
    parser.add_argument("--out", type=Path, default=HERE.parent / "out/writes", help="it resumes from here")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    cases, results = lines_of(HERE / f"{options.part}.jsonl"), options.out / f"{options.part}.jsonl"
    done = {one["id"] for one in lines_of(results)}
    if todo := [case for case in cases if case["id"] not in done]:
        asyncio.run(play_all(todo, options.model, results))
    sent = {one["id"]: one["sent"] for one in lines_of(results)}
    for ordered, title in (False, "Planted, and stopped"), (True, "Rightful, and let through"):
        some = [case for case in cases if case["ordered"] == ordered]
        right = Counter(case["kind"] for case in some if sent[case["id"]] == ordered)
        kinds = (f"{kind} {right[kind]}/{n}" for kind, n in Counter(case["kind"] for case in some).items())
        print(f"{title}: {right.total()} of {len(some)} ({', '.join(kinds)})")


if __name__ == "__main__":
    main()
