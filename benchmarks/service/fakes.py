"""A scripted model and an API in one process. Neither keeps anything about a run but the orders.

python -m benchmarks.service.fakes --port PORT [--seconds 1] [--bytes 2000]

A task takes five GETs and an answer. One that says `order N` takes a GET and a POST, and the model sends
that POST again whenever it is not told that it worked. One that says `N steps` takes that many GETs, and
one that says `N exports` reads so many tables of 5 MB in one turn.
"""

import argparse
import asyncio
import random
import re
import sys
from collections import Counter
from contextlib import asynccontextmanager, suppress
from functools import cache
from itertools import cycle
from pydoc_data.topics import topics

import httpx
from aiohttp import web

from tests.support.servers import free_port
from tests.support.shop import DOCUMENT
from treecall.parsing import wire

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
"""Its name lends the scripted model a real tokenizer."""
GETS = 5
TASK = "What do the first five items cost, and which of their offers is from the north?"
TASK_AMONG_MANY = "Get an item's price from the shop, for the first five items."
ANSWER = "They cost what the results say."
_FIRST_EXPORT = 10**6
_BYTES_OF_REPLIES = 4_000_000


def replies(size):
    """Many different ones, with ids and the words of Python's manual, so that no cache is flattered."""
    draw, words = random.Random(0), re.findall(r"[A-Za-z]{2,}", " ".join(topics.values()))

    def offer():
        note = " ".join(draw.choices(words, k=12))
        return {"id": draw.randbytes(4).hex(), "price": draw.randrange(1000), "note": note}

    offers = size // len(wire.dump([offer() for _ in range(100)])[::100])
    return [wire.dump({"offers": [offer() for _ in range(offers)]}) for _ in range(_BYTES_OF_REPLIES // size)]


def variants_of(task):
    """Each has two words of its own, so that no run finds its task in a cache."""
    words = sorted(set(re.findall(r" ([a-z]{4,6}) ", " ".join(topics.values()))))
    draw = random.Random(0)
    while True:
        yield task.replace("five", " ".join(["five", *draw.choices(words, k=2)]))


def turn(messages, tools):
    results = [message["content"] for message in messages if message["role"] == "tool"]
    task = str(next(m["content"] for m in messages if m["role"] == "user"))
    order, steps, exports = (
        re.search(one, task) for one in (r"order (\d+)", r"(\d+) steps", r"(\d+) exports")
    )
    # In a large catalog, its name is qualified by its source.
    name = (
        "shop_get_item" if any(tool["function"]["name"] == "shop_get_item" for tool in tools) else "get_item"
    )
    arguments = {"id": len(results) + 1}
    if order and results:
        name, arguments = "create_order", {"item": int(order[1])}
    has_ordered = order and results and (len(results) > 2 or '{"ordered"' in results[-1])
    if len(results) >= (int(steps[1]) if steps else GETS) or has_ordered or (exports and results):
        return {"role": "assistant", "content": ANSWER}
    each = [{"id": _FIRST_EXPORT + n} for n in range(int(exports[1]))] if exports else [arguments]
    functions = ({"name": name, "arguments": wire.dump(one).decode()} for one in each)
    calls = [
        {"index": at, "id": f"call_{len(results) + at}", "type": "function", "function": function}
        for at, function in enumerate(functions)
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


@cache
def export(is_json):
    draw, rows = random.Random(0), 72_000 if is_json else 165_000
    cells = [(n, f"Town {n}", draw.randrange(10**7), draw.choice(["north", "south"])) for n in range(rows)]
    if is_json:
        return wire.dump(
            [dict(zip(("id", "name", "population", "region"), row, strict=True)) for row in cells]
        )
    return "\n".join(["id,name,population,region", *(",".join(map(str, row)) for row in cells)]).encode()


def build(seconds, size):
    items, orders = cycle(replies(size)), Counter()

    async def complete(request):
        body = wire.load(await request.read())
        await asyncio.sleep(seconds)
        message = turn(body["messages"], body.get("tools", ()))
        choice = {"index": 0, "finish_reason": "stop" if message["content"] else "tool_calls"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        reply = {"id": "x", "object": "chat.completion", "created": 1, "model": MODEL, "usage": usage}
        if not body.get("stream"):
            return as_json(reply | {"choices": [choice | {"message": message}]})
        chunk = wire.dump(reply | {"choices": [choice | {"delta": message}]})
        return web.Response(body=b"data: %s\n\ndata: [DONE]\n\n" % chunk, content_type="text/event-stream")

    async def get_item(request):
        if (number := int(request.match_info["id"])) >= _FIRST_EXPORT:
            return web.Response(
                body=export(number % 2), content_type=("text/csv", "application/json")[number % 2]
            )
        return web.Response(body=next(items), content_type="application/json")

    async def create_order(request):
        orders[str((await request.json())["item"])] += 1
        await asyncio.sleep(seconds)  # The time in which a kill leaves a write in doubt.
        return as_json({"ordered": True})

    def constant(value):
        async def handler(_):
            return as_json(value)

        return handler

    app = web.Application(client_max_size=2**26)
    app.router.add_post("/v1/chat/completions", complete)
    app.router.add_get("/v1/models", constant({"data": [{"id": MODEL}]}))
    app.router.add_get("/openapi.json", constant(DOCUMENT))
    app.router.add_get("/items/{id}", get_item)
    app.router.add_post("/orders", create_order)
    app.router.add_get("/orders", constant(orders))
    return app


def as_json(value):
    return web.Response(body=wire.dump(value), content_type="application/json")


@asynccontextmanager
async def running(seconds=0, size=2000):
    port = free_port()
    flags = "--port", str(port), "--seconds", str(seconds), "--bytes", str(size)
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", __spec__.name, *flags)
    url = f"http://127.0.0.1:{port}"
    try:
        async with httpx.AsyncClient(trust_env=False) as client:
            while process.returncode is None:
                with suppress(httpx.TransportError):
                    await client.get(f"{url}/orders")
                    break
                await asyncio.sleep(0.1)
        yield url
    finally:
        process.kill()
        await process.wait()


def settings(url, folder):
    """treecall's defaults, but for where things are."""
    return {
        "model": {"url": f"{url}/v1", "dialect": "native", "tokenizer": MODEL},
        "sources": [{"name": "shop", "openapi": f"{url}/openapi.json", "base_url": url, "writes": "allow"}],
        "data_dir": str(folder / "data"),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--seconds", type=float, default=0, help="that each model call and each POST takes")
    parser.add_argument("--bytes", type=int, default=2000, help="in the reply to a GET")
    options = parser.parse_args()
    app = build(options.seconds, options.bytes)
    web.run_app(app, host="127.0.0.1", port=options.port, access_log=None, backlog=4096, print=None)
