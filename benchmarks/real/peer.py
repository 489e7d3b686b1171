"""Scores openai-agents on a real service, with the embedded model's server and treecall's top ten tools.

python -m benchmarks.real.peer SERVICE PATH/TO/ITS/bin/python --out DIR [--first N]

Its calls are checked, built and sent by treecall, and it gets each reply whole.
"""

import argparse
import asyncio
import json
import threading
import time
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from subprocess import PIPE

from benchmarks.real.outsiders import score
from benchmarks.real.stage import HERE, SERVICES, staged
from treecall.config import EMBEDDED_MODEL, parse_config
from treecall.errors import InvalidCall
from treecall.models.engines.embedded.files import model_file
from treecall.models.engines.embedded.llamacpp.preparing import prepare
from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.embedded.llamacpp.settings import settings_for
from treecall.retriever.text import summary
from treecall.runtime.log.report import Run
from treecall.runtime.serving.reloading import load_tools
from treecall.tools import slim_schema

_END_OF_TURN = """{{- content.lstrip("\\n") + "<|im_end|>\\n" -}}"""
_WITH_CALLS = """
{{- content.lstrip("\\n") -}}
{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' -}}
{{- call.function.arguments | tojson -}}
{{- '}\\n</tool_call>' -}}
{%- endfor -%}
{{- "<|im_end|>\\n" -}}"""


def start_server(model):
    """SmolLM3's own template drops past calls, and llama.cpp then cannot parse new ones. That is mended."""
    template = model_file(EMBEDDED_MODEL, "chat_template.jinja").read_text()
    assert _END_OF_TURN in template
    settings = settings_for(prepare(EMBEDDED_MODEL, model, threading.Event()), model)
    return Server.start(settings | {"chat_template": template.replace(_END_OF_TURN, _WITH_CALLS)})


async def reply_to(catalog, name, arguments):
    try:
        tool = catalog.tools[name]
        reply = await catalog.send(catalog.prepare(tool, json.loads(arguments or "{}")), write=tool.is_write)
    except (InvalidCall, ValueError, TypeError) as error:
        return f"Not sent. {error}"
    text = reply.error or reply.body.decode(errors="replace")
    return text if reply.ok and text else f"HTTP {reply.status} {text}"


async def converse(process, catalog, run):
    async for line in process.stdout:
        match json.loads(line):
            case {"call": name, "arguments": arguments}:
                run.usage.tool_calls += 1
                process.stdin.write(json.dumps(await reply_to(catalog, name, arguments)).encode() + b"\n")
            case {"tokens": [prompt, cached, completion]}:
                run.usage.model_calls += 1
                run.usage.prompt_tokens += prompt
                run.usage.cached_tokens += cached
                run.usage.completion_tokens += completion
            case {"gave_up": reason}:
                run.stop_reason, run.answer = "gave_up", reason
                return
            case {"answer": answer}:
                run.status, run.stop_reason, run.answer = "completed", "answered", answer
            case {"error": error}:
                run.status, run.answer = "failed", error


async def solve(python, config, server, catalog, retriever, task):
    tools = [hit.tool for hit in await retriever.search(task, 10)]
    order = {
        "url": f"{server.url}/v1",
        "key": server.headers["Authorization"].removeprefix("Bearer "),
        "max_tokens": config.model.max_tokens,
        "task": task,
        "tools": [(tool.name, summary(tool), slim_schema(tool)) for tool in tools],
    }
    run, started = Run(id="", status="incomplete", stop_reason="budget"), time.monotonic()
    process = await asyncio.create_subprocess_exec(
        python, "-P", HERE / "peer_agent.py", stdin=PIPE, stdout=PIPE, limit=2**24
    )
    process.stdin.write(json.dumps(order).encode() + b"\n")
    with suppress(TimeoutError):
        await asyncio.wait_for(converse(process, catalog, run), config.budget.seconds)
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
    run.seconds = time.monotonic() - started
    return run


async def compare(stage, options, out):
    model = {"threads": options.threads}
    config = parse_config({"sources": [stage.source], "data_dir": str(out / "data"), "model": model})
    catalog, retriever = await load_tools(config)
    async with aclosing(catalog), aclosing(await start_server(config.model)) as server:
        await retriever.build()
        agent = partial(solve, options.python.absolute(), config, server, catalog, retriever)
        await score(stage, out, "openai-agents", agent, options.first)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=SERVICES)
    parser.add_argument("python", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--first", type=int, default=20)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--port", type=int, help="To run beside another copy. The next port is used too.")
    options = parser.parse_args()
    out = options.out.absolute()
    with staged(options.service, out, options.port) as stage:
        asyncio.run(compare(stage, options, out))


if __name__ == "__main__":
    main()
