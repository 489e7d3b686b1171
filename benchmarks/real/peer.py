"""Scores another agent library on a real service, with the embedded model and treecall's top ten tools.

python -m benchmarks.real.peer SERVICE --peer PEER --out DIR [--server URL] [--every N]

The peer is installed on demand. Its calls are checked, built and sent by treecall, and it gets each reply
whole. A run resumes from the results in DIR, so use another folder for other limits or another model.
"""

import argparse
import asyncio
import json
import time
from contextlib import AsyncExitStack, aclosing, suppress
from functools import partial
from pathlib import Path
from subprocess import PIPE

from benchmarks.real.outsiders import score
from benchmarks.real.peer_server import start_server
from benchmarks.real.service import installed
from benchmarks.real.stage import HERE, SERVICES, staged
from tests.support.services import ROOT
from treecall.config import parse_config
from treecall.errors import InvalidCall
from treecall.evaluation.results import Unscorable
from treecall.retriever.text import summary
from treecall.runtime.log.report import Run
from treecall.runtime.serving.reloading import load_tools
from treecall.tools import slim_schema

PEERS = {"openai-agents": "peer_openai_agents", "smolagents": "peer_smolagents"}
"""Each peer's name maps to the module that does one task in it."""
_MOST_CALLS = 2000
"""A program that calls in an endless loop spends no tokens, and there may be no time limit to stop it."""


async def reply_to(catalog, name, arguments):
    """Return whether the call succeeded, and the text that the peer gets."""
    try:
        tool = catalog.tools[name]
        reply = await catalog.send(catalog.prepare(tool, json.loads(arguments or "{}")), write=tool.is_write)
    except (InvalidCall, ValueError, TypeError) as error:
        return False, f"Not sent. {error}"
    text = reply.error or reply.body.decode(errors="replace")
    return reply.ok, text if reply.ok and text else f"HTTP {reply.status} {text}"


async def converse(process, catalog, run, most_tokens):
    """Serve the peer until it has an outcome or passes a limit. A limit leaves the run's ending as it is."""
    usage = run.usage
    async for line in process.stdout:
        match json.loads(line):
            case {"call": name, "arguments": arguments}:
                if usage.tool_calls == _MOST_CALLS:
                    return
                usage.tool_calls += 1
                process.stdin.write(json.dumps(await reply_to(catalog, name, arguments)).encode() + b"\n")
            case {"tokens": [prompt, cached, completion]}:
                usage.model_calls += 1
                usage.prompt_tokens += prompt
                usage.cached_tokens += cached
                usage.completion_tokens += completion
                if usage.prompt_tokens - usage.cached_tokens + usage.completion_tokens > most_tokens:
                    return
            case {"gave_up": reason}:
                run.stop_reason, run.answer = "gave_up", reason
                return
            case {"answer": answer}:
                run.status, run.stop_reason, run.answer = "completed", "answered", answer
                return
            case {"error": error}:
                run.status, run.stop_reason, run.answer = "failed", None, error
                return
            case {"no_server": error}:
                raise Unscorable(f"the model's server is not serving ({error}); check it, and run this again")
    if not usage.model_calls:
        raise Unscorable("the peer ended before the model had answered; see peer.log in the --out folder")
    run.status, run.stop_reason, run.answer = "failed", None, "The peer crashed."


async def solve(python, options, model, catalog, retriever, task):
    tools = [
        (hit.tool.name, summary(hit.tool), slim_schema(hit.tool)) for hit in await retriever.search(task, 10)
    ]
    run, started = Run(id="", status="incomplete", stop_reason="budget"), time.monotonic()
    command = python, "-m", f"{__package__}.{PEERS[options.peer]}"
    # A traceback may quote the task, so it is kept off the terminal.
    with (options.out / "peer.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=ROOT, stdin=PIPE, stdout=PIPE, stderr=log, limit=2**28
        )
    try:
        process.stdin.write(json.dumps(model | {"task": task, "tools": tools}).encode() + b"\n")
        with suppress(TimeoutError):
            await asyncio.wait_for(
                converse(process, catalog, run, options.most_tokens), options.seconds or None
            )
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    run.seconds = time.monotonic() - started
    return run


async def compare(stage, python, options):
    config = parse_config(
        {
            "sources": [stage.source],
            "data_dir": str(options.out / "data"),
            "model": {"threads": options.threads},
        }
    )
    catalog, retriever = await load_tools(config)
    async with aclosing(catalog), AsyncExitStack() as stack:
        url, key = options.server, "none"
        if not url:
            server = await stack.enter_async_context(aclosing(await start_server(config.model)))
            url, key = server.url, server.headers["Authorization"].removeprefix("Bearer ")
        url = url.rstrip("/").removesuffix("/v1")
        model = {"url": f"{url}/v1", "key": key, "max_tokens": config.model.max_tokens}
        await retriever.build()
        agent = partial(solve, python, options, model, catalog, retriever)
        await score(stage, options.out, options.peer, agent, options.every)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=SERVICES)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--out", type=lambda text: Path(text).absolute(), required=True)
    parser.add_argument(
        "--server",
        metavar="URL",
        help="Use a running llama.cpp server. Give it no key, and the template that `peer_server` prints.",
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="Run every Nth task.")
    parser.add_argument(
        "--most-tokens",
        type=int,
        default=6000,
        metavar="N",
        help="Stop a task once its new tokens pass this.",
    )
    parser.add_argument("--seconds", type=float, default=900, help="A task's time limit. 0 lifts it.")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--port", type=int, help="To run beside another copy. The next port is used too.")
    options = parser.parse_args()
    if options.every < 1 or options.most_tokens < 1 or options.seconds < 0:
        parser.error("--every and --most-tokens must be at least 1, and --seconds at least 0")
    python = installed("peers", HERE / "peer_pins.txt") / "python"
    with staged(options.service, options.out, options.port) as stage:
        try:
            asyncio.run(compare(stage, python, options))
        except Unscorable as error:
            parser.exit(1, f"Stopped: {error}.\n")


if __name__ == "__main__":
    main()
