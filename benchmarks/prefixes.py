"""Count the prompt tokens that miss real vLLM's prefix cache in runs that branch, with nothing scripted.

python -m benchmarks.prefixes [--model-url URL] [--questions TEXT ...]
"""

import argparse
import asyncio
import json
import secrets
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from aiohttp import web

from tests.support import services
from tests.support.servers import serving
from treecall.config import parse_config
from treecall.models.engines.engine import Message
from treecall.server import open_runtime

BLOCK = 128
OUT = Path(__file__).parent / "out" / "prefixes.json"
# The 135M model gives up at once on a question that shares no word with a tool.
QUESTIONS = ["How many people live in the city of Tartu?"]
BUDGET = {"depth": 3, "model_calls": 10, "observation_tokens": 256, "seconds": 3600}
# In the native dialect the 135M model calls nothing, or under `tool_choice: required` gives up at once.
MUST_CALL = {"type": "function", "function": {"name": "search_cities"}}
SAMPLING = {"json": {}, "native": {"tool_choice": MUST_CALL, "parallel_tool_calls": False}}


@dataclass(frozen=True)
class Sent:
    tokens: list[int]
    cached: int


@dataclass(frozen=True)
class Counts:
    prompt: int
    missed: int
    distinct: int
    """The nodes of the trie of all the prompts."""
    rounding: int
    """Tokens of a shared prefix that lie past its last whole block, where no cache of blocks holds them."""


def shared_length(one, other):
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def count(requests):
    prompts = [request.tokens for request in requests]
    shared = [
        max((shared_length(prompt, earlier) for earlier in prompts[:index]), default=0)
        for index, prompt in enumerate(prompts)
    ]
    total = sum(map(len, prompts))
    missed = total - sum(request.cached for request in requests)
    return Counts(total, missed, total - sum(shared), sum(length % BLOCK for length in shared))


async def forward(client, request, origin):
    headers = {"Content-Type": request.content_type}
    reply = await client.request(
        request.method, origin + request.raw_path, content=await request.read(), headers=headers
    )
    return web.Response(body=reply.content, status=reply.status_code, content_type="application/json")


def recorder(client, origin, requests):
    """Stands before vLLM, and adds each prompt to `requests`."""

    async def handle(request):
        response = await forward(client, request, origin)
        if request.path.endswith("/chat/completions") and response.status == 200:
            asked, usage = await request.json(), json.loads(response.body)["usage"]
            prompt = {key: asked[key] for key in ("model", "messages", "tools") if key in asked}
            tokens = (await client.post(f"{origin}/tokenize", json=prompt)).json()["tokens"]
            if len(tokens) != usage["prompt_tokens"]:
                return web.Response(status=409, text="/tokenize gives another prompt than the model read")
            requests.append(Sent(tokens, (usage["prompt_tokens_details"] or {}).get("cached_tokens", 0)))
        return response

    return handle


def saboteur(client, origin):
    """Stands before the API. The first path that a run calls is down for good."""
    broken = None

    async def handle(request):
        nonlocal broken
        broken = broken or request.path
        if request.path == broken:
            return web.json_response({"detail": "Service unavailable"}, status=503)
        return await forward(client, request, origin)

    return handle


async def measure(client, model_url, world, question, planner, dialect):
    requests = []
    async with (
        serving(recorder(client, model_url.removesuffix("/v1"), requests)) as recorded,
        serving(saboteur(client, world.url)) as faulty,
    ):
        # vLLM shares no block between salts, so every run starts cold.
        sampling = {"temperature": 0, "cache_salt": secrets.token_hex(16), **SAMPLING[dialect]}
        model = {"dialect": dialect, "sampling": sampling, "max_tokens": 64, "parallel_calls": 1}
        source = {"base_url": faulty, "include": {"methods": "GET"}}
        with TemporaryDirectory() as folder:
            settings = {
                "model": model | {"url": f"{recorded}/v1", "retries": 0},
                "sources": [world.source | source],
                "planner": planner,
                "budget": BUDGET,
                "data_dir": folder,
            }
            async with open_runtime(parse_config(settings)) as runtime:
                tools = list(runtime.catalog.tools)
                run = await runtime.wait(await runtime.start([Message("user", question)], tools=tools))
    if run.error or requests[0].cached:
        raise RuntimeError(run.error or "the first prompt was cached; the server ignores cache_salt")
    counts = count(requests)
    branches = len({node.id for node in run.nodes} - {node.parent for node in run.nodes})
    print(
        f"| {planner} | {dialect} | {branches} | {len(requests)} | {counts.prompt:,} | {counts.distinct:,} "
        f"| {counts.missed:,} | {counts.rounding:,} | {counts.missed / counts.distinct:.2f} "
        f"| {(counts.missed - counts.rounding) / counts.distinct:.2f} |",
        flush=True,
    )
    return {"dialect": dialect, "run": run.model_dump(mode="json"), "requests": list(map(asdict, requests))}


async def measure_all(model_url, world, questions):
    print(
        "| Planner | Dialect | Branches | Requests | Prompt | Distinct | Missed | Rounding | Raw | Allowed |"
    )
    async with httpx.AsyncClient(trust_env=False, timeout=None) as client:
        # The runs go together, since vLLM decodes a batch for the cost of one.
        cases = product(questions, ("dfsdt", "adaptive"), SAMPLING)
        return await asyncio.gather(*(measure(client, model_url, world, *case) for case in cases))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-url", help="a vLLM that you started, with the flags of services.TOOL_FLAGS")
    parser.add_argument("--questions", nargs="+", default=QUESTIONS)
    options = parser.parse_args()
    url = options.model_url
    vllm = nullcontext(services.Service(url)) if url else services.vllm(*services.TOOL_FLAGS)
    with services.world() as world, vllm as model:
        results = asyncio.run(measure_all(model.url, world, options.questions))
    OUT.parent.mkdir(exist_ok=True)
    OUT.write_text(json.dumps(results))


if __name__ == "__main__":
    main()
