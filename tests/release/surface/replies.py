"""The fields of real replies, for what the OpenAPI document leaves out or leaves untyped."""

import json

from tests.release.harness import client, new_rig
from tests.support.rig import service
from tests.support.scripted import call, say
from treecall.config import load_config

_CHAT = {"model": "treecall", "messages": [{"role": "user", "content": "What does item 3 cost?"}]}
_RESPONSE = {"model": "treecall", "input": "What does item 3 cost?"}
_NOTIFY = {"name": "notify", "parameters": {"type": "object"}}
_STREAM = {"stream": True, "stream_options": {"include_usage": True}}
_PAGES = "/", "/healthz", "/readyz", "/metrics", "/v1/models", "/v1/models/treecall/react", "/v1/runs/none"


async def describe(folder):
    """For each request, its status and media type, and a line for each field and its type."""
    async with new_rig(folder) as rig:
        (folder / "serve.json").write_text(json.dumps(rig.settings()))
        async with service(load_config(folder / "serve.json")) as url, client(url) as http:
            replies = await _ask(rig, http)
    return {name: sorted(set(facts_of(reply))) for name, reply in replies.items()}


def breaks(then, now):
    return [f"{name}: {fact} is gone" for name in then for fact in then[name] if fact not in now[name]]


async def _ask(rig, http):
    replies, answer, notify = {}, [call("get_item", id=3), say("It costs 30.")], [call("notify")]
    for path, body, tool in (
        ("/v1/chat/completions", _CHAT, {"type": "function", "function": _NOTIFY}),
        ("/v1/responses", _RESPONSE, {"type": "function", **_NOTIFY}),
    ):
        for name, script, more in (
            ("", answer, {}),
            (", streamed", answer, _STREAM),
            (", with a tool", notify, {"tools": [tool]}),
            (", with an unknown model", [], {"model": "none"}),
        ):
            rig.model.script[:] = script
            replies[f"POST {path}{name}"] = await http.post(path, json=body | more)
    response = f"/v1/responses/{replies['POST /v1/responses'].json()['id']}"
    replies["DELETE /v1/responses/{response}"] = await http.delete(response)
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"Accept": "application/json, text/event-stream"}
    replies["POST /mcp"] = await http.post("/mcp", json=listing, headers=accept)
    return replies | {f"GET {path}": await http.get(path) for path in _PAGES}


def facts_of(reply):
    media_type = reply.headers["content-type"].partition(";")[0]
    yield f"status {reply.status_code}, {media_type}"
    lines = reply.text.splitlines()
    if media_type == "application/json":
        yield from _fields(reply.json(), "")
    elif media_type == "text/event-stream":
        for event in (json.loads(line[5:]) for line in lines if line.startswith("data: {")):
            if "jsonrpc" in event:
                yield from _mcp_tools(event["result"]["tools"])
                continue
            if "type" in event:
                yield f"event {event['type']}"
            # The responses inside events are those of the plain requests.
            yield from _fields({key: event[key] for key in event.keys() - {"response"}}, "")
    elif media_type == "text/plain":
        yield from (f"metric {line[7:]}" for line in lines if line.startswith("# TYPE treecall_"))


def _mcp_tools(tools):
    for tool in tools:
        schema = tool["inputSchema"]
        yield f"tool {tool['name']}, which requires {sorted(schema.get('required', ()))},"
        yield from (f"tool {tool['name']}({argument})" for argument in schema["properties"])


def _fields(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif value is not None and value != []:
        yield f"{path} ({'number' if type(value) in (int, float) else type(value).__name__})"
    if path and not path.endswith("[]"):
        yield path
