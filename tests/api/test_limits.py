"""What one client sends is bounded, and is stored without secrets."""

import base64
import json

import httpx
import pytest
from aiohttp import web

from tests.support.rig import forever
from tests.support.scripted import call, say
from treecall.api.body_limit import ValueCounter
from treecall.config import parse_config
from treecall.errors import ConfigError, RequestError

TASK = {"input": "Order item 3."}
TOO_LONG = "x" * 1_000_001
TOOL = {"type": "function", "function": {"name": "look"}}


def user(content):
    return {"role": "user", "content": content}


def chat(client, *messages, **more):
    return client.post("/v1/chat/completions", json={"messages": messages, **more})


async def test_the_limit_on_text_holds_on_every_way_in(rig, client):
    replies = [
        await chat(client, user(TOO_LONG)),
        await chat(client, user([{"type": "text", "text": TOO_LONG[:600_000]}] * 2)),
        await chat(client, {"role": "system", "content": TOO_LONG}, user("Hi")),
        await client.post("/v1/responses", json={"input": TOO_LONG}),
        await client.post("/v1/responses", json={**TASK, "instructions": TOO_LONG}),
        await chat(client, user("Hi"), tools=[{"function": {"name": "look", "description": TOO_LONG}}]),
    ]
    async with rig.runtime() as runtime:
        with pytest.raises(RequestError, match="limit is 1,000,000"):
            await rig.start(runtime, task=TOO_LONG)

    assert [(one.status_code, "1,000,000" in one.text) for one in replies] == [(400, True)] * len(replies)
    assert not rig.model.requests


async def test_an_overlong_tool_result_is_refused_and_the_run_still_waits(rig, client):
    rig.model.script += [call("look"), say("Seen.")]
    asked = (await chat(client, user("Look."), tools=[TOOL])).json()["choices"][0]["message"]
    result = {"role": "tool", "tool_call_id": asked["tool_calls"][0]["id"]}
    refused = await chat(client, user("Look."), asked, result | {"content": TOO_LONG})
    taken = await chat(client, user("Look."), asked, result | {"content": "A cat."})

    assert (refused.status_code, taken.json()["choices"][0]["message"]["content"]) == (400, "Seen.")


async def test_old_turns_give_way_and_an_inline_file_does_not_count(rig, client):
    file = {"filename": "a.bin", "file_data": base64.encodebytes(b"\xff\0\x01" * 500_000).decode()}
    answer = {"role": "assistant", "content": "Yes."}
    last = user([{"type": "text", "text": "And now?"}, {"type": "file", "file": file}])
    rules = {"role": "system", "content": "Be brief."}
    reply = await chat(client, rules, user(TOO_LONG), answer, user("Remember me."), answer, last)

    prompt = str(rig.model.requests[0]["messages"])
    assert reply.status_code == 200
    assert [text in prompt for text in ("Be brief.", "xxxx", "Remember me.")] == [True, False, True]


async def test_a_body_of_countless_values_is_not_parsed(client):
    countless = await chat(client, user("Hi"), other=[[]] * 150_000)
    commas = await chat(client, user('"a",' * 210_000))
    keys = await client.post("/v1/responses", json={"metadata": dict.fromkeys(map(str, range(10_001)))})

    assert (countless.status_code, commas.status_code, "10,000 keys" in keys.text) == (413, 200, True)


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_values_are_counted_wherever_a_body_is_split(size):
    body, counter = json.dumps([{"a,": '\\",[', "b\\": [1, "\\\\"]}, '"']).encode(), ValueCounter()
    assert [counter.add(body[at : at + size]) for at in range(0, len(body), size)][-1] == 6


async def test_the_largest_budget_binds_defaults_and_direct_calls(rig):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response({"text": "word " * 300})]
    top = {"server": {"max_budget": {"model_calls": 5, "observation_tokens": 32}}}
    async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        run = (await client.post("/v1/runs", json={**TASK, "budget": {"depth": 3}})).json()
        direct = {"arguments": {"id": 1}}
        refused = await client.post("/v1/tools/get_item/call", json={**direct, "observation_tokens": 33})
        cut = (await client.post("/v1/tools/get_item/call", json=direct)).json()

    assert (run["budget"]["model_calls"], run["budget"]["depth"], refused.status_code) == (5, 3, 400)
    assert cut["ok"] and cut["observation"].count("word") < 32


async def test_a_direct_call_ends_with_the_largest_budgets_time(rig):
    rig.shop.faults["/items/1"] = [forever]
    async with rig.runtime(top={"server": {"max_budget": {"seconds": 0.1}}}) as runtime:
        result = await runtime.call("get_item", {"id": 1})

    assert not result.ok and "limit of 0.1 s" in result.observation


async def test_without_keys_a_foreign_host_is_refused(rig):
    top = {"server": {"hosts": ["Proxy.example", "*.svc.local"], "public_url": "https://agents.example"}}
    ours = "localhost:1 10.0.0.7 [::1]:80 treecall:8080 host.docker.internal proxy.example:443 a.b.svc.local"
    foreign = "evil.example localhost.evil.example 127.0.0.1.evil.example evilsvc.local ai."
    async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        for host in [*ours.split(), "agents.example"]:
            assert (await client.get("/v1/runs", headers={"Host": host})).status_code == 200
        for host in foreign.split():
            for path in ("/v1/runs", "/mcp"):
                refused = await client.get(path, headers={"Host": host})
                assert (refused.status_code, "server.hosts" in refused.text) == (403, True)
            assert (await client.get("/healthz", headers={"Host": host})).status_code == 200
        console = {"Host": "proxy.example", "Origin": "https://proxy.example"}
        assert (await client.post("/v1/runs", json=TASK, headers=console)).status_code == 200
    with pytest.raises(ConfigError, match="without a scheme"):
        parse_config({"server": {"hosts": "https://proxy.example"}})


@pytest.mark.parametrize("token", ["s3cret-token-value", {"from_header": "X-Shop-Token"}])
async def test_no_secret_that_a_client_quotes_is_stored(rig, token):
    secret = "s3cret-token-value"
    rig.model.script += [call("create_order", item=3), say("Not ordered.")]
    parameters = {"properties": {"key": {"type": "string", "default": secret}}}
    tool = {"type": "function", "name": "look", "description": secret, "parameters": parameters}
    body = {**TASK, "instructions": f"Use {secret}.", "metadata": {secret: secret}, "tools": [tool]}
    async with (
        rig.service(auth={"bearer": token}) as url,
        httpx.AsyncClient(base_url=url, trust_env=False) as client,
    ):
        await client.post("/v1/responses", json=body, headers={"X-Shop-Token": secret})
        run = (await client.get("/v1/runs", headers={"X-Shop-Token": secret})).json()["data"][0]
        refusal = {"id": run["pending"]["id"], "approve": False, "reason": f"Not with {secret}."}
        await client.post(f"/v1/runs/{run['id']}/approval", json=refusal)

    stored = b"".join(file.read_bytes() for file in (rig.folder / "data").glob("runs.sqlite*"))
    assert b"Not with [redacted]" in stored
    assert secret.encode() not in stored and secret not in str(rig.model.requests)
