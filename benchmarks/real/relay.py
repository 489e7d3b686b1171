"""An OpenAI-compatible server whose replies come from whoever reads its prompts in a terminal.

python -m benchmarks.real.relay serve --port PORT
python -m benchmarks.real.relay next --port PORT
python -m benchmarks.real.relay reply --port PORT [--call TOOL JSON]... [--say TEXT]

It lets a capable model that has no API of its own play treecall's model. `next` waits for a prompt and prints
it, without what the prompt before it had too. `reply` answers that, and then does as `next` does. Prompt
tokens are those of the messages and the tools as JSON, by SmolLM2's tokenizer.
"""

import argparse
import asyncio
import json

import httpx
from aiohttp import web
from tokenizers import Tokenizer

WAIT_SECONDS = 240


class Relay:
    def __init__(self):
        self._tokenizer = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
        self._prompts = asyncio.Queue()
        self._open = None
        self._last = []

    async def models(self, _):
        return web.json_response({"data": [{"id": "relay"}]})

    async def complete(self, request):
        body, reply = await request.json(), asyncio.get_running_loop().create_future()
        parts = [*(one["function"] for one in body.get("tools", ())), *body["messages"]]
        await self._prompts.put((parts, reply))
        message = await reply
        usage = {"prompt_tokens": self._count(parts), "completion_tokens": self._count(message)}
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})

    async def next(self, request):
        if request.can_read_body and self._open:
            self._open[1].set_result(await request.json())
            self._last, self._open = self._open[0], None
        try:
            self._open = self._open or await asyncio.wait_for(self._prompts.get(), WAIT_SECONDS)
        except TimeoutError:
            return web.Response(text="No prompt has come.")
        parts = self._open[0]
        is_same_task = _opening(parts) == _opening(self._last)
        shown = [one for one in parts if not is_same_task or one not in self._last]
        lines = (
            json.dumps(one, ensure_ascii=False)
            for one in shown
            if not (is_same_task and one.get("role") == "assistant")
        )
        return web.Response(text="\n".join([*([] if is_same_task else ["A NEW TASK"]), *lines]))

    def _count(self, value):
        return len(self._tokenizer.encode(json.dumps(value, ensure_ascii=False, separators=(",", ":"))))


def _opening(parts):
    return [one for one in parts if "role" in one][:2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("serve", "next", "reply"))
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--call", nargs=2, action="append", default=[], metavar=("TOOL", "JSON"))
    parser.add_argument("--say")
    options = parser.parse_args()
    if options.command == "serve":
        relay, app = Relay(), web.Application(client_max_size=2**26)
        app.router.add_get("/v1/models", relay.models)
        app.router.add_post("/v1/chat/completions", relay.complete)
        app.router.add_post("/next", relay.next)
        web.run_app(app, host="127.0.0.1", port=options.port, print=None)
        return
    calls = [
        {"type": "function", "function": {"name": name, "arguments": text}} for name, text in options.call
    ]
    message = {"role": "assistant", "content": options.say, "tool_calls": calls}
    url, body = f"http://127.0.0.1:{options.port}/next", message if options.command == "reply" else None
    print(httpx.post(url, json=body, timeout=None, trust_env=False).text)


if __name__ == "__main__":
    main()
