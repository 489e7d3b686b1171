"""A model server that says what a test tells it to. It tests control flow, never the quality of answers."""

import asyncio
import inspect
import json
import re

from aiohttp import web


def call(name, /, **arguments):
    return calls((name, arguments))


def calls(*pairs, thought=None):
    tool_calls = [
        {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for name, arguments in pairs
    ]
    return {"content": thought, "tool_calls": tool_calls}


def say(text):
    return {"content": text}


def is_about_status(request):
    """Says whether a request is the runtime's question on a doubtful run."""
    return (request["messages"][0]["content"] or "").endswith(" yes or no.") and not request["messages"][-1][
        "content"
    ].startswith("User: ")


GIVE_UP = call("give_up", reason="A dead end.")


class ScriptedModel:
    """Each item of `script` is a message, a response, or a function from the request to either."""

    def __init__(self):
        self.script = []
        self.requests = []
        self.models = [{"id": "scripted"}]
        self.headers = []
        self.may_finish = asyncio.Event()
        self.may_finish.set()
        self.otherwise = say("A partial answer.")
        self.clears_runs = False
        """If set, a question about a run's status gets a no, and takes no part in `script` or `requests`."""

    async def __call__(self, request):
        if request.path == "/v1/models":
            return web.json_response({"data": self.models})
        if request.path != "/v1/chat/completions":
            return web.json_response({"error": {"message": "Not found"}}, status=404)
        body = await request.json()
        if self.clears_runs and is_about_status(body):
            return web.json_response({"choices": [{"index": 0, "message": say("no")}]})
        self.requests.append(body)
        self.headers.append(request.headers)
        reply = self.script.pop(0) if self.script else self.otherwise
        reply = reply(body) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, web.StreamResponse):
            return reply
        message = {"role": "assistant", **reply}
        choice = {"index": 0, "finish_reason": message.pop("finish_reason", "stop"), "message": message}
        usage = {"prompt_tokens": message.pop("prompt_tokens", 100), "completion_tokens": 10}
        usage["prompt_tokens_details"] = {"cached_tokens": 40}
        if body.get("stream"):
            return await self._streamed(request, choice, usage)
        return web.json_response({"choices": [choice], "usage": usage})

    async def _streamed(self, request, choice, usage):
        """Word by word. Clearing `may_finish` holds the end back."""
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(**chunk):
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        message = choice["message"]
        for word in re.findall(r"\s*\S+", message.get("content") or ""):
            await send(choices=[{"index": 0, "delta": {"content": word}}])
        await self.may_finish.wait()
        for index, made in enumerate(message.get("tool_calls", ())):
            name, arguments = made["function"].values()
            for function in ({"name": name}, {"arguments": arguments[:3]}, {"arguments": arguments[3:]}):
                await send(choices=[{"delta": {"tool_calls": [{"index": index, "function": function}]}}])
        await send(choices=[{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}])
        await send(choices=[], usage=usage)
        await response.write(b"data: [DONE]\n\n")
        return response

    def prompt(self, index):
        return "\n".join(message["content"] or "" for message in self.requests[index]["messages"])
