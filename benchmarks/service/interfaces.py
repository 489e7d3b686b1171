"""Times the same jobs through each interface, from the caller's side, for one row and for many.

python -m benchmarks.service.interfaces [--rows 10000] [--repeats 5]

A job is a statement, a saved task, or a task for which a scripted model sends that statement and answers. A
cell is the median in milliseconds, after one warm-up. The terminal starts a new process each time.
"""

import argparse
import asyncio
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from subprocess import PIPE
from tempfile import TemporaryDirectory

import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from openai import AsyncOpenAI

from tests.support.replica import replica
from tests.support.scripted import ScriptedModel, call, say
from tests.support.servers import free_port, serving
from treecall import Agent

STATEMENTS = {"one": "SELECT region, total FROM orders WHERE id = 7", "many": "SELECT * FROM orders"}
TASKS = {"one": "What is the total of order 7?", "many": "List all the orders."}


def turn(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        assert "region" in last["content"], last
        return say("The orders are above.")
    return call("run_sql", sql=STATEMENTS["one" if TASKS["one"] in last["content"] else "many"])


def interfaces(config, http, openai, mcp, agent):
    """Gives, for each interface, what does each job and says whether it completed."""

    async def rest(path, **body):
        return (await http.post(path, json=body)).json()["status"] == "completed"

    async def chat(text):
        messages = [{"role": "user", "content": text}]
        reply = await openai.chat.completions.create(model="treecall", messages=messages)
        return reply.choices[0].finish_reason == "stop"

    async def respond(text):
        return (await openai.responses.create(model="treecall", input=text)).status == "completed"

    async def tool(name, /, **arguments):
        return not (await mcp.call_tool(name, arguments)).is_error

    async def terminal(*words):
        command = sys.executable, "-m", "treecall", *words, "--config", config
        process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
        await process.communicate()
        return process.returncode == 0

    async def python(running):
        return (await running).status == "completed"

    return {
        "REST": {
            "statement": lambda size: rest("/runs", sql=STATEMENTS[size]),
            "saved": lambda size: rest(f"/saved/{size}/runs"),
            "task": lambda size: rest("/runs", input=TASKS[size]),
        },
        "Chat": {"saved": lambda size: chat(f"run {size}"), "task": lambda size: chat(TASKS[size])},
        "Responses": {
            "saved": lambda size: respond(f"run {size}"),
            "task": lambda size: respond(TASKS[size]),
        },
        "MCP": {
            "statement": lambda size: tool("run_sql", sql=STATEMENTS[size]),
            "saved": lambda size: tool("run_saved", name=size),
            "task": lambda size: tool("run_task", task=TASKS[size]),
        },
        "Python": {
            "statement": lambda size: python(agent.sql(STATEMENTS[size])),
            "saved": lambda size: python(agent.run_saved(size)),
            "task": lambda size: python(agent.run(TASKS[size])),
        },
        "Terminal": {
            "statement": lambda size: terminal("sql", STATEMENTS[size]),
            "saved": lambda size: terminal("saved", "run", size),
            "task": lambda size: terminal("run", TASKS[size]),
        },
    }


async def cell(job, size, repeats):
    seconds = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        assert await job(size)
        seconds.append(time.perf_counter() - started)
    return f"{1000 * median(seconds[1:]):,.0f}"


async def measure(rows, repeats, folder):
    model, port = ScriptedModel(), free_port()
    model.otherwise, model.clears_runs, api = turn, True, f"http://127.0.0.1:{port}"
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        flags = "--api", str(port), "--rows", str(rows)
        orders = await asyncio.create_subprocess_exec(sys.executable, "-m", "benchmarks.statements", *flags)
        stack.push_async_callback(orders.wait)
        stack.callback(orders.terminate)
        patient = httpx.AsyncHTTPTransport(retries=8)
        http = await enter(httpx.AsyncClient(transport=patient, timeout=600))
        await http.get(f"{api}/openapi.json")
        settings = {
            "model": {"url": f"{await enter(serving(model.__call__))}/v1", "dialect": "native"},
            "sources": [{"name": "shop", "openapi": f"{api}/openapi.json", "base_url": api}],
            "data_dir": str(folder / "data"),
        }
        server = await enter(replica(settings, folder))
        http.base_url = f"{server.url}/v1"
        for size, statement in STATEMENTS.items():
            (await http.post("/saved", json={"name": size, "sql": statement})).raise_for_status()
        openai = await enter(AsyncOpenAI(base_url=f"{server.url}/v1", api_key="unused"))
        for_mcp = await enter(httpx2.AsyncClient(trust_env=False, timeout=600))
        mcp = await enter(Client(streamable_http_client(f"{server.url}/mcp", http_client=for_mcp)))
        agent = await enter(Agent(settings))
        columns = [(job, size) for job in ("statement", "saved", "task") for size in STATEMENTS]
        print("| |", " | ".join(f"{job}, {size}" for job, size in columns), "|")
        for name, jobs in interfaces(server.config, http, openai, mcp, agent).items():
            cells = [await cell(jobs[job], size, repeats) if job in jobs else "" for job, size in columns]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    with TemporaryDirectory() as scratch:
        asyncio.run(measure(**vars(parser.parse_args()), folder=Path(scratch)))
