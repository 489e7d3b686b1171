import base64

import httpx
import pytest

KEYS = [
    {"name": "app", "key": "app"},
    {"name": "reader", "key": "reader", "write": False},
    {"name": "nothing", "key": "nothing", "sources": []},
]


@pytest.fixture
async def send(forge):
    """No model server is there, and none is needed."""
    top = {"api_keys": KEYS, "model": {"url": "http://127.0.0.1:9/v1", "retries": 0}}
    top["retrieval"] = {"encoder": str(forge.folder / "none")}
    async with forge.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:

        async def send(path, body=None, key="app"):
            headers = {"Authorization": f"Bearer {key}"}
            return (await client.request("POST" if body else "GET", path, json=body, headers=headers)).json()

        yield send


async def test_a_statement_is_a_run_with_a_result(send):
    file = {"name": "who.csv", "data": base64.b64encode(b"login,n\nbo,1\n").decode()}
    run = await send(
        "/v1/runs", {"sql": "SELECT email, n FROM users JOIN who USING (login)", "files": [file]}
    )

    assert run["result"] == {
        "columns": ["email", "n"],
        "rows": [["bo@x.test", 1]],
        "complete": True,
        "notes": [],
    }
    assert (run["status"], run["usage"]["model_calls"]) == ("completed", 0)
    assert "| bo@x.test | 1 |" in run["answer"] and await send(f"/v1/runs/{run['id']}") == run


async def test_a_write_is_approved_like_any_other(send, forge):
    run = await send("/v1/runs", {"sql": "UPDATE issues SET state = 'closed' WHERE number = 1"})
    ids = [one["id"] for one in run["pending"]["batch"]]
    run = await send(f"/v1/runs/{run['id']}/approval", {"ids": ids, "approve": True})

    assert (run["status"], len(ids), len(forge.shop.writes)) == ("completed", 3, 3)


async def test_a_run_takes_a_task_or_a_statement(send):
    assert "either" in (await send("/v1/runs", {"input": "Hello", "sql": "SELECT 1"}))["error"]["message"]


async def test_the_tables_are_listed(send):
    tables = {one["name"]: one for one in (await send("/v1/resources"))["data"]}
    issues = tables["issues"]
    columns = {one["name"]: one for one in issues["columns"]}

    assert [issues[key] for key in ("source", "parent", "key", "actions")] == [
        "shop",
        "repos",
        ["number"],
        ["lock"],
    ]
    assert columns["milestone"] == {
        "name": "milestone",
        "type": "text",
        "writable": True,
        "references": "milestones",
    }
    assert {"owner", "repo", "milestone_id"} <= columns.keys() and not columns["comments"]["writable"]
    assert tables["readings"]["parent"] == "sensors"


async def test_a_key_has_only_its_own_rights(send, forge):
    delete = await send("/v1/runs", {"sql": "DELETE FROM issues WHERE number = 1"}, key="reader")
    select = await send("/v1/runs", {"sql": "SELECT * FROM users"}, key="nothing")
    tables = (await send("/v1/resources", key="reader"))["data"]

    assert "not on offer" in delete["error"] and "no table" in select["error"] and not forge.shop.requests
    assert not any(one["actions"] or any(column["writable"] for column in one["columns"]) for one in tables)
    assert (await send("/v1/resources", key="nothing"))["data"] == []


async def test_rows_are_left_out_in_the_same_decision(send, forge):
    run = await send("/v1/runs", {"sql": "UPDATE issues SET state = 'closed' WHERE number = 1"})
    first, _, last = (one["id"] for one in run["pending"]["batch"])
    decision = {"ids": [first, last], "approve": True, "refuse_rest": True}
    run = await send(f"/v1/runs/{run['id']}/approval", decision)

    assert sorted(one["effect"] for one in run["effects"]) == ["refused", "succeeded", "succeeded"]
    assert (run["pending"], len(forge.shop.writes)) == (None, 2)
