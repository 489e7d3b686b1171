"""Idempotency, deletion, retention, telemetry, and what happens when something underneath fails."""

import asyncio
import json
import logging
import sqlite3
from contextlib import closing

import httpx
import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.rig import forever, until
from tests.support.scripted import call, say
from tests.support.servers import serving
from tests.support.shop import hang_up
from treecall.cli.logs import JsonLines

TASK = {"input": "Do the task."}


async def status_is(client, run, status):
    return (await client.get(f"/v1/runs/{run}")).json().get("status") == status


async def test_requests_with_one_idempotency_key_share_one_run(rig, client):
    rig.model.script += [call("get_item", id=3), say("30.")]
    once = {"Idempotency-Key": "order 17"}
    replies = await asyncio.gather(*(client.post("/v1/runs", json=TASK, headers=once) for _ in range(4)))
    other = await client.post("/v1/runs", json={"input": "Something else."}, headers=once)

    assert len({(reply.json()["id"], reply.json()["answer"]) for reply in replies}) == 1
    assert (len(rig.model.requests), other.json()["error"]["code"]) == (2, "idempotency_key_reused")


async def test_a_shared_run_goes_on_when_one_of_its_requests_hangs_up(rig, client):
    may_answer = asyncio.Event()

    async def in_time(_):
        await may_answer.wait()
        return say("30.")

    rig.model.script.append(in_time)
    leaving, staying = (
        asyncio.create_task(client.post("/v1/runs", json=TASK, headers={"Idempotency-Key": "order 17"}))
        for _ in range(2)
    )
    await until(lambda: rig.model.requests)
    await client.get("/v1/runs")
    leaving.cancel()
    await asyncio.sleep(0.5)
    may_answer.set()

    assert ((await staying).json()["answer"], len(rig.model.requests)) == ("30.", 1)


async def test_a_run_can_be_deleted_once_it_has_stopped(rig, client):
    rig.model.script += [call("list_items"), forever]
    path = f"/v1/runs/{(await client.post('/v1/runs', json={**TASK, 'background': True})).json()['id']}"
    await until(lambda: len(rig.model.requests) == 2)
    early = await client.delete(path)
    await client.post(f"{path}/cancel")

    assert [reply.status_code for reply in (early, await client.delete(path), await client.get(path))] == [
        409,
        200,
        404,
    ]
    with closing(sqlite3.connect(rig.folder / "data/runs.sqlite")) as db:
        assert [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("events", "replies")] == [
            [],
            [],
        ]


async def test_retention_spares_pending_approvals_and_examples(rig):
    ended, good, pending = [
        await rig.run(turn) for turn in (say("A."), say("B."), call("create_order", item=1))
    ]
    async with rig.runtime() as runtime:
        await runtime.rate(good.id, "good")
    top = {"store": {"retention_days": 1e-9}}
    async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        await until(lambda: status_is(client, ended.id, None))

        assert {run["id"] for run in (await client.get("/v1/runs")).json()["data"]} == {good.id, pending.id}


async def test_another_process_on_the_store_can_follow_and_cancel_a_run(rig, client):
    rig.model.script += [call("get_item", id=3), forever]
    async with rig.service() as url, httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as other:
        starting = asyncio.create_task(client.post("/v1/runs", json=TASK))
        await until(lambda: len(rig.model.requests) == 2)
        path = f"/v1/runs/{(await other.get('/v1/runs')).json()['data'][0]['id']}"
        following = asyncio.create_task(other.get(f"{path}/events", headers={"Last-Event-ID": "2"}))
        await other.post(f"{path}/cancel")

        assert (await starting).json()["status"] == "cancelled"
        ids = [line for line in (await following).text.splitlines() if line.startswith("id:")]
        assert ids == [f"id: {number}" for number in range(3, 7)]


async def test_a_store_that_fails_gives_a_clear_error_and_then_recovers(rig, client):
    def refuse_writes(request):
        db.execute("CREATE TRIGGER full BEFORE INSERT ON events BEGIN INSERT INTO nowhere VALUES (1); END")
        return say("Too late.")

    rig.model.script.append(refuse_writes)
    with closing(sqlite3.connect(rig.folder / "data/runs.sqlite", isolation_level=None)) as db:
        run = (await client.post("/v1/runs", json={**TASK, "background": True})).json()["id"]
        await until(lambda: rig.model.requests)
        refused = await client.post("/v1/runs", json=TASK)
        await asyncio.sleep(0.1)
        db.execute("DROP TRIGGER full")

    assert (refused.status_code, "check the disk" in refused.text) == (503, True)
    await until(lambda: status_is(client, run, "completed"))


async def test_a_store_that_fails_after_a_write_names_the_run_and_the_write(rig):
    def sent_and_then_full(request):
        db.execute("CREATE TRIGGER full BEFORE INSERT ON events BEGIN INSERT INTO nowhere VALUES (1); END")
        return web.json_response({"paid": True})

    rig.model.script += [call("create_order", item=3), say("Ordered.")]
    rig.shop.faults["/orders"] = [sent_and_then_full]
    async with rig.service(writes="allow") as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        with closing(sqlite3.connect(rig.folder / "data/runs.sqlite", isolation_level=None)) as db:
            reply = await client.post("/v1/runs", json=TASK)
            during = await client.get("/readyz")
            db.execute("DROP TRIGGER full")
        [run] = (await client.get("/v1/runs")).json()["data"]

        assert (during.status_code, (await client.get("/readyz")).status_code) == (503, 200)
    assert (reply.status_code, reply.headers["x-should-retry"]) == (500, "false")
    assert run["id"] in reply.json()["error"]["message"]
    assert [one["tool"] for one in reply.json()["treecall"]["effects"]] == ["create_order"]
    assert len(rig.shop.writes) == 1


async def trickle(request):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(0.05)


def garbage(_):
    return web.Response(body=b"data: \xff\x00{\n\n", content_type="text/event-stream")


@pytest.mark.parametrize("fault", [forever, hang_up, trickle, garbage])
async def test_a_model_server_that_misbehaves_gives_a_clear_error_and_then_recovers(rig, fault):
    faults = [fault, fault]

    async def model(request):
        if request.path.endswith("/completions") and faults:
            reply = faults.pop()(request)
            return await reply if asyncio.iscoroutine(reply) else reply
        return await rig.model(request)

    async with serving(model) as model_url:
        top = {"model": {"url": f"{model_url}/v1", "dialect": "native", "retries": 0, "timeout": 1}}
        async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
            chat = {"model": "treecall/no-tools", "messages": [{"role": "user", "content": "Hi"}]}
            replies = [
                await client.post("/v1/chat/completions", json=chat | {"stream": s})
                for s in (True, False, False)
            ]

    assert [f"the model server at {model_url}" in reply.text for reply in replies] == [True, True, False]
    assert replies[-1].json()["choices"][0]["message"]["content"]


async def test_readiness_follows_the_model_server(rig):
    down = []

    async def model(request):
        return web.Response(status=503) if down else await rig.model(request)

    async with serving(model) as model_url:
        top = {"model": {"url": f"{model_url}/v1", "dialect": "native"}}
        async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
            for state, status in (([], 200), ([True], 503), ([], 200)):
                down[:] = state
                assert (await client.get("/readyz")).status_code == status


async def test_a_run_keeps_to_one_rank_of_the_model_server(rig):
    model = {"url": f"{rig.model_url}/v1", "dialect": "native", "data_parallel_size": 64}
    run = await rig.run(call("get_item", id=3), say("30."), top={"model": model})

    [(session, rank)] = {(sent["X-Session-ID"], sent["X-data-parallel-rank"]) for sent in rig.model.headers}
    assert (session, 0 <= int(rank) < 64) == (run.id, True)


async def test_metrics_and_logs(rig, client, caplog):
    caplog.set_level(logging.INFO, "treecall")
    caplog.handler.setFormatter(JsonLines())
    rig.model.script += [call("get_item", id=999), say("There is none."), say("no")]
    run = (await client.post("/v1/runs", json=TASK)).json()
    await client.get(f"/v1/runs/{run['id']}")
    families = text_string_to_metric_families((await client.get("/metrics")).text)
    samples = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}

    assert samples["treecall_runs_total", "react", "completed"] == 1
    assert samples["treecall_tokens_total", "prompt"] == 300
    assert samples["treecall_tool_calls_total", "api", "failed"] == 1
    assert samples["treecall_http_request_seconds_count", "/v1/runs/{run}", "200"] == 1
    assert run["id"] in [json.loads(line).get("run_id") for line in caplog.text.splitlines()]


async def test_spans_reach_a_collector_under_the_clients_trace(rig, monkeypatch):
    spans = []

    async def collector(request):
        export = ExportTraceServiceRequest.FromString(await request.read())
        spans.extend(
            span for one in export.resource_spans for scope in one.scope_spans for span in scope.spans
        )
        return web.Response()

    rig.model.script += [call("get_item", id=3), say("30.")]
    async with serving(collector) as endpoint:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
        async with rig.service() as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
            await client.post("/v1/runs", json=TASK, headers={"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"})

    spans = [span for span in spans if span.name.startswith(("chat", "execute", "invoke"))]
    assert [span.name for span in spans] == [
        "chat scripted",
        "execute_tool get_item",
        "chat scripted",
        "invoke_agent react",
    ]
    assert {span.trace_id.hex() for span in spans} == {"ab" * 16}
    assert {one.key: one.value.int_value for one in spans[0].attributes}["gen_ai.usage.input_tokens"] == 100
