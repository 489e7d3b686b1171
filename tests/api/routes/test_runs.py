import asyncio
import json

import httpx
import pytest

from tests.support.rig import forever, service, until
from tests.support.scripted import call, say
from tests.support.servers import free_port
from treecall.api import streams
from treecall.config import parse_config

TASK = {"input": "What does item 3 cost?"}
SCRIPT = [call("get_item", id=3), say("30.")]


def events(response):
    blocks = [block for block in response.text.split("\n\n") if block and not block.startswith(":")]
    return [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]


async def test_a_run_is_returned_stored_and_listed(rig, client):
    rig.model.script += SCRIPT
    run = (await client.post("/v1/runs", json=TASK)).json()

    assert (run["status"], run["answer"], run["pending"]) == ("completed", "30.", None)
    assert run["nodes"][0]["calls"][0]["arguments"] == {"id": 3}
    assert (await client.get(f"/v1/runs/{run['id']}")).json() == run
    assert (await client.get("/v1/runs")).json() == {"data": [run], "total": 1}


async def test_a_request_sets_its_own_planner_and_budget(rig, client):
    rig.model.script += [call("get_item", id=n) for n in range(3)]
    options = {"planner": {"name": "dfsdt", "width": 3}, "budget": {"depth": 1}}
    response = await client.post("/v1/runs", json=TASK | options)

    assert (response.status_code, response.json()["status"]) == (200, "incomplete")
    assert [node["parent"] for node in response.json()["nodes"]] == [None] * 3


async def test_a_run_streams_its_events_and_a_stream_resumes(rig, client):
    rig.model.script += SCRIPT
    streamed = events(await client.post("/v1/runs", json=TASK | {"stream": True}))
    run = json.loads(streamed[-1]["data"])

    assert [event["event"] for event in streamed[:5]] == [
        "run_started",
        "tools_offered",
        "proposed",
        "node_added",
        "call_finished",
    ]
    assert run["answer"] == "30."
    assert (
        events(await client.get(f"/v1/runs/{run['id']}/events", headers={"Last-Event-ID": "3"}))
        == streamed[3:]
    )


async def test_comments_keep_a_quiet_stream_alive_and_leaving_cancels_the_run(rig, client, monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_SECONDS", 0.02)
    rig.model.script.append(forever)
    async with client.stream("POST", "/v1/runs", json=TASK | {"stream": True}) as response:
        async for line in response.aiter_lines():
            if line.startswith(":"):
                break

    async def cancelled():
        return (await client.get("/v1/runs", params={"status": "cancelled"})).json()["total"]

    await until(cancelled)
    assert await cancelled() == 1


async def test_leaving_cancels_a_run_that_is_not_streamed(rig, client):
    rig.model.script.append(forever)
    waiting = asyncio.create_task(client.post("/v1/runs", json=TASK))
    await until(lambda: rig.model.requests)
    waiting.cancel()
    run = (await client.get("/v1/runs")).json()["data"][0]

    last = events(await client.get(f"/v1/runs/{run['id']}/events"))[-1]
    assert json.loads(last["data"])["status"] == "cancelled"


async def test_a_background_run_is_accepted_and_can_be_cancelled(rig, client):
    rig.model.script.append(forever)
    accepted = await client.post("/v1/runs", json=TASK | {"background": True})

    assert (accepted.status_code, accepted.json()["status"]) == (202, "running")
    assert (await client.post(f"/v1/runs/{accepted.json()['id']}/cancel")).json()["status"] == "cancelled"


@pytest.mark.parametrize("approve", [True, False])
async def test_approval(rig, client, approve):
    rig.model.script += [call("create_order", item=3), say("Done.")]
    run = (await client.post("/v1/runs", json=TASK)).json()
    route, decision = f"/v1/runs/{run['id']}/approval", {"id": run["pending"]["id"], "approve": approve}

    assert run["pending"]["request"]["url"] == f"{rig.shop_url}/orders"
    assert (await client.post(route, json=decision | {"id": "other"})).status_code == 409
    ended = (await client.post(route, json=decision)).json()
    expected = ("completed", "succeeded") if approve else ("incomplete", "refused")
    assert (ended["status"], ended["effects"][0]["effect"]) == expected
    assert (await client.post(route, json=decision)).status_code == 409
    assert len(rig.shop.writes) == approve


async def test_errors_have_openais_shape_and_name_the_cause(client):
    def post(body):
        return client.post("/v1/runs", content=body, headers={"Content-Type": "application/json"})

    cases = [
        (post("{"), 400, "JSON object"),
        (post("[]"), 400, "JSON object"),
        (post("{}"), 400, "give either `input`"),
        (post('{"input": " "}'), 400, "task is empty"),
        (post('{"input": "\\ud800"}'), 400, "surrogate"),
        (post('{"input": "a", "planer": "react"}'), 400, "did you mean `planner`"),
        (post('{"input": "a", "planner": "bfs"}'), 400, "no planner `bfs`"),
        (post('{"input": "a", "budget": {"depth": 0}}'), 400, "budget.depth"),
        (post('{"input": "a", "tools": ["nope"]}'), 400, "no tool 'nope'"),
        (post(" " * 2**24 + "{}"), 413, "over the limit"),
        (client.get("/v1/runs/nope"), 404, "no run 'nope'"),
        (client.get("/v1/runs/nope/events"), 404, "no run 'nope'"),
        (client.get("/v1/runs?limit=0"), 400, "limit"),
        (client.get("/nowhere"), 404, "Not Found"),
    ]
    for request, status, cause in cases:
        response = await request
        assert response.status_code == status, cause
        assert set(response.json()["error"]) == {"message", "type", "param", "code"}
        assert cause in response.json()["error"]["message"]


async def test_health(client):
    assert (await client.get("/healthz")).status_code == 200
    ready = await client.get("/readyz")
    assert ready.status_code == 200
    assert ready.json()["index"] in ("building", "ready")


async def test_without_its_model_the_service_says_so_and_still_serves_tools(rig):
    settings = rig.settings() | {"model": {"url": f"http://127.0.0.1:{free_port()}/v1", "retries": 0}}
    async with service(parse_config(settings)) as url, httpx.AsyncClient(base_url=url) as client:
        assert (await client.get("/readyz")).status_code == 503
        assert settings["model"]["url"] in (await client.post("/v1/runs", json=TASK)).json()["error"]
        assert (await client.post("/v1/tools/get_item/call", json={"arguments": {"id": 1}})).json()["ok"]


async def test_the_whole_of_a_cut_reply_is_served_as_a_download(rig, client):
    rig.model.script += [call("list_items"), say("Many.")]
    run = (await client.post("/v1/runs", json=TASK)).json()
    response = await client.get(f"/v1/runs/{run['id']}/replies/{run['nodes'][0]['calls'][0]['reply']}")

    assert (len(response.json()), response.headers["content-type"]) == (500, "application/octet-stream")
    assert (await client.get(f"/v1/runs/{run['id']}/replies/r9")).status_code == 404
