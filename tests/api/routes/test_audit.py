"""GET /v1/audit, and who a run says has asked and decided."""

import asyncio
import csv
import io
import json
import time
from contextlib import asynccontextmanager

import httpx
import pytest

from tests.api.mcp.test_server import connected
from tests.support.people import client_for
from tests.support.replica import replica
from tests.support.rig import forever, until
from tests.support.scripted import call, say
from treecall.errors import NotFound, StoreError
from treecall.runtime.log import audit, audit_export

KEYS = [
    {"name": "app", "key": "key-app"},
    {"name": "chat", "key": "key-chat", "user_header": "X-User"},
    {"name": "reviewer", "key": "key-reviewer", "runs_of": "chat"},
    {"name": "reader", "key": "key-reader", "write": False},
    {"name": "admin", "key": "key-admin", "admin": True},
    {"name": "auditor", "key": "key-auditor", "auditor": True},
    {"name": "narrow", "key": "key-narrow", "auditor": True, "sources": []},
]
TASK = {"input": "Do the task."}
CLOSE = {"sql": "UPDATE tickets SET state = 'closed' WHERE id IN (1, 2, 3)"}


def by(key, user="ada"):
    return {"Authorization": f"Bearer key-{key}", "X-User": user}


@pytest.fixture
def store():
    return {}


@pytest.fixture
def serve(store):
    @asynccontextmanager
    async def served(rig, keys=KEYS, **source):
        top = {"api_keys": keys, "retrieval": {"encoder": str(rig.folder / "none")}} | store
        async with rig.service(top=top, **source) as url, client_for(f"{url}/v1", **by("chat")) as http:
            yield http

    return served


async def entries(http, headers=None, **filters):
    return (await http.get("/audit", params=filters, headers=headers)).raise_for_status().json()["data"]


async def order(http, item, headers=None):
    return await http.post("/tools/create_order/call", json={"arguments": {"item": item}}, headers=headers)


async def decide(http, run, rows=None, headers=None, **fields):
    ids = [one["id"] for one in run["pending"]["batch"]][:rows]
    body = {"ids": ids, "approve": True} | fields
    return (await http.post(f"/runs/{run['id']}/approval", json=body, headers=headers)).json()


def fields(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


async def test_each_row_of_a_plan_names_who_asked_and_decided_and_outlives_its_run(serve, desk):
    async with serve(desk) as http:
        run = (await http.post("/runs", json=CLOSE)).json()
        assert run["person"] == "ada" and await entries(http) == []
        run = await decide(http, run, 2, by("reviewer"), refuse_rest=True, reason="Two are enough.")
        before = await entries(http)
        assert (await http.delete(f"/runs/{run['id']}")).is_success
        for method in ("POST", "PUT", "PATCH", "DELETE"):
            for path in ("/audit", f"/audit/{before[0]['id']}", "/usage"):
                assert (await http.request(method, path, headers=by("admin"))).status_code in (404, 405)
        assert await entries(http) == before

    shared = "request", "effect", "decided_by"
    assert fields(before[::-1], *shared) == fields(run["effects"], *shared)
    assert fields(before, "effect", "decision") == [("refused", "refused"), *[("succeeded", "approved")] * 2]
    assert set(fields(before, "person", "key", "decided_by", "reason", "via", "run")) == {
        ("ada", "chat", "reviewer", "Two are enough.", "statement", run["id"])
    }


async def test_an_undo_and_a_saved_task_are_entered_as_such(serve, desk):
    async with serve(desk, writes="allow") as http:
        await http.post("/saved", json={"name": "close", **CLOSE})
        run = (await http.post("/saved/close/runs")).json()
        await decide(http, (await http.post(f"/runs/{run['id']}/undo")).json())
        found = fields(await entries(http), "via", "saved", "undoes", "decided_by")

    assert run["saved"] == "close"
    assert found == [("undo", None, run["id"], "ada")] * 3 + [("saved_task", "close", None, None)] * 3


async def test_a_write_that_is_tried_again_after_a_refusal_names_who_refused(serve, rig):
    rig.model.script += [call("create_order", item=3), call("create_order", item=3), say("No.")]
    async with serve(rig) as http:
        run = await decide(http, (await http.post("/runs", json=TASK)).json(), approve=False)
        found = await entries(http)

    assert set(fields(found + run["effects"], "effect", "decided_by")) == {("refused", "ada")}


@pytest.mark.parametrize(("method", "path"), [("DELETE", ""), ("POST", "/cancel")])
async def test_getting_rid_of_a_waiting_run_does_not_hide_its_plan(serve, desk, method, path):
    async with serve(desk) as http:
        run = (await http.post("/runs", json=CLOSE)).json()
        await decide(http, run, headers=by("reviewer"), ids=[run["pending"]["batch"][2]["id"]], approve=False)
        assert (await http.request(method, f"/runs/{run['id']}{path}")).is_success
        found = fields(await entries(http), "effect", "decided_by")

    assert found == [("refused", "reviewer"), ("unsent", None), ("unsent", None)]


async def test_a_new_run_under_a_deleted_ones_id_leaves_its_entries_alone(serve, rig):
    async with serve(rig, writes="allow") as http:
        for item in (1, 2):
            rig.model.script += [call("create_order", item=item), say("Ordered.")]
            run = (await http.post("/runs", json=TASK, headers={"Idempotency-Key": "same"})).json()
            await http.delete(f"/runs/{run['id']}")
        found = await entries(http, run=run["id"])

    assert [json.loads(one["request"]["body"])["item"] for one in found] == [2, 1]


async def test_direct_calls_are_entered_whatever_comes_of_them(serve, rig):
    async with serve(rig, writes="allow") as http:
        await http.post("/tools/get_item/call", json={"arguments": {"id": 1}})
        await order(http, 1)
        await order(http, "many")
        assert (await order(http, 2, by("reader"))).status_code == 403
        async with connected(str(http.base_url).removesuffix("/v1/"), "key-app") as mcp:
            await mcp.call_tool("call_tool", {"name": "create_order", "arguments": {"item": 3}})
        found = await entries(http, by("auditor"), via="direct_call")

    assert fields(found, "person", "effect", "status") == [
        ("app", "succeeded", 201),
        ("reader", "denied", None),
        ("ada", "failed", None),
        ("ada", "succeeded", 201),
    ]


async def test_a_secret_in_a_direct_calls_arguments_is_masked(serve, rig):
    async with serve(rig, writes="allow", auth={"bearer": {"from_header": "X-Token"}}) as http:
        await order(http, 987654321987654, {"X-Token": "987654321987654"})
        [entry] = await entries(http)

    assert "item" in entry["request"]["body"] and "987654321987654" not in json.dumps(entry)


async def test_a_direct_write_is_not_sent_unless_its_entry_is_stored(serve, rig, monkeypatch):
    def fail(*_, **__):
        raise StoreError("the disk is full")

    async with serve(rig, writes="allow") as http:
        monkeypatch.setattr(audit, "note", fail)
        assert (await order(http, 1)).status_code == 503 and rig.shop.writes == []


async def test_writes_that_are_in_flight_at_a_crash_stay_in_the_log(rig, store):
    rig.shop.faults["/orders"] = [forever, forever]
    rig.model.script += [call("create_order", item=1)]
    settings = rig.settings(writes="allow", top=store)
    async with replica(settings, rig.folder) as server, client_for(f"{server.url}/v1") as http:
        sending = asyncio.gather(http.post("/runs", json=TASK), order(http, 2), return_exceptions=True)
        await until(lambda: len(rig.shop.writes) == 2)
        await server.kill()
        assert all(isinstance(one, httpx.TransportError) for one in await sending)

    async with rig.service(top=store) as url, client_for(f"{url}/v1") as http:
        assert sorted(fields(await entries(http), "via", "effect")) == [
            ("direct_call", "unknown"),
            ("task", "unknown"),
        ]


async def test_filters_and_pages(serve, rig):
    async with serve(rig, writes="allow") as http:
        for user in ("ada", "bo", "100%"):
            await order(http, 1, by("chat", user))
        http.headers.update(by("reviewer"))
        middle = (await entries(http))[1]["at"]
        for filters, people in [
            ({"person": "BO"}, ["bo"]),
            ({"person": "%"}, []),
            ({"person": "\0' OR 1=1"}, []),
            ({"since": middle}, ["100%", "bo"]),
            ({"until": middle, "since": "2020-01-01"}, ["ada"]),
            ({"until": "2020-01-01T10:00:00+02:00"}, []),
            ({"effect": "failed"}, []),
            ({"source": "shop", "tool": "create_order", "key": "chat", "limit": 1, "offset": 1}, ["bo"]),
        ]:
            assert [one["person"] for one in await entries(http, **filters)] == people, filters
        for name, value in [("since", "soon"), ("since", "nan"), ("limit", 1001), ("persn", "bo")]:
            reply = await http.get("/audit", params={name: value})
            assert reply.status_code == 400 and name in reply.text


async def test_exports_are_whole_and_text_stays_text(serve, rig, monkeypatch):
    monkeypatch.setattr(audit_export, "_AT_ONCE", 2)
    people = ["=cmd|' /C calc'!A0", "+1", "@sum", 'a,"b";c', "ada"]
    async with serve(rig, writes="allow") as http:
        for person in people[::-1]:
            await order(http, 1, by("chat", person))
        http.headers.update(by("auditor"))
        listed = await entries(http)
        lines, some, table = [
            (await http.get(f"/audit?format={query}")).text
            for query in ("jsonl", "jsonl&limit=4&offset=1", "csv")
        ]

    assert list(map(json.loads, lines.splitlines())) == listed and some.splitlines() == lines.splitlines()[1:]
    rows = list(csv.DictReader(io.StringIO(table)))
    assert [row["person"] for row in rows] == [f"'{one}" for one in people[:3]] + people[3:]
    assert rows[0]["body"] == listed[0]["request"]["body"]


async def test_among_50_callers_each_sees_only_their_own_entries_and_usage(serve, rig):
    keys = [{"name": name, "key": f"key-{name}"} for name in ("cha", "chat_", *(f"k{n}" for n in range(8)))]
    keys += [{"name": "other", "key": "key-other", "user_header": "X-User"}]
    callers = [by(key["name"]) for key in keys[:10]]
    callers += [by(front, f"user{n}") for front in ("chat", "other") for n in range(15)]
    callers += [by("app") | {"X-Token": f"own-token-{n}"} for n in range(10)]
    callers = [{"X-Token": "common-token"} | one for one in callers]
    async with serve(rig, KEYS + keys, writes="allow", auth={"bearer": {"from_header": "X-Token"}}) as http:
        for item, caller in enumerate(callers):
            await order(http, item, caller)
            await http.post("/runs", json={"sql": "SELECT 1"}, headers=caller)

        async def seen(caller, query=""):
            lines = (await http.get(f"/audit?format=jsonl&{query}", headers=caller)).text.splitlines()
            page = (await http.get(f"/audit?{query}", headers=caller)).json()
            assert list(map(json.loads, lines)) == page["data"] and page["total"] == len(lines)
            used = (await http.get(f"/usage?by=key&{query}", headers=caller)).json()["data"]
            items = sorted(json.loads(one["request"]["body"])["item"] for one in page["data"])
            return items, sum(day["runs"] for day in used)

        for item, caller in enumerate(callers):
            assert await seen(caller) == ([item], 1)
        assert await seen(callers[10], "person=user1") == ([], 0)
        assert await seen(by("app")) == await seen(by("admin")) == ([], 0)
        assert await seen(by("reviewer")) == (list(range(10, 25)), 15)
        assert await seen(by("auditor")) == (list(range(50)), 50)
        assert await entries(http, by("narrow")) == []
        assert (await http.get("/runs", headers=by("auditor"))).json()["total"] == 0
        assert (await http.get("/audit", headers=by("nobody"))).status_code == 401


async def test_entries_expire_by_their_own_setting(rig, store):
    async with rig.runtime(writes="allow", top=store) as runtime:
        run = await runtime.wait(await rig.start(runtime, call("create_order", item=1), say("Ordered.")))
        await runtime.store.expire(time.time() + 1)
        await runtime.store.expire_audit(run.created - 1)
        with pytest.raises(NotFound):
            await runtime.get(run.id)
        assert await runtime.store.transact(lambda db: audit.count(db, True)) == 1

    top = {"store": store.get("store", {}) | {"audit_retention_days": 1e-9}}
    async with rig.service(top=top) as url, client_for(f"{url}/v1") as http:

        async def has_expired():
            return await entries(http) == []

        await until(has_expired)
