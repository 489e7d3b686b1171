"""POST /v1/runs/{id}/undo."""

import httpx
import pytest

KEYS = [
    {"name": "app", "key": "app"},
    {"name": "other", "key": "other"},
    {"name": "reader", "key": "reader", "runs_of": "app", "write": False},
]


@pytest.fixture
async def http(desk):
    top = {"api_keys": KEYS, "retrieval": {"encoder": str(desk.folder / "none")}}
    async with (
        desk.service(top=top, writes="allow") as url,
        httpx.AsyncClient(base_url=f"{url}/v1", headers=as_key("app"), trust_env=False, timeout=60) as client,
    ):
        yield client


def as_key(key):
    return {"Authorization": f"Bearer {key}"}


async def run_of(http, sql="UPDATE tickets SET state = 'closed' WHERE id = 1"):
    return (await http.post("/runs", json={"sql": sql})).json()["id"]


async def test_an_undo_needs_no_body_and_waits_for_approval(http, desk):
    run = await run_of(http)
    undo = (await http.post(f"/runs/{run}/undo")).json()
    assert (undo["undoes"], undo["status"], len(desk.shop.writes)) == (run, "waiting_approval", 1)

    decision = {"id": undo["pending"]["id"], "approve": True}
    undo = (await http.post(f"/runs/{undo['id']}/approval", json=decision)).json()
    assert (undo["status"], undo["usage"]["model_calls"]) == ("completed", 0)
    assert desk.shop.tickets[0]["state"] == "open"


async def test_an_undo_takes_a_key_and_the_options_of_a_run(http):
    path, key = f"/runs/{await run_of(http)}/undo", {"Idempotency-Key": "once"}
    first, again = await http.post(path, headers=key), await http.post(path, headers=key, json={})
    other = await http.post(path, headers=key, json={"background": True})
    later = await http.post(path, json={"background": True, "budget": {"tool_calls": 7}})

    assert (first.json()["id"], other.status_code) == (again.json()["id"], 409)
    assert (later.status_code, later.json()["budget"]["tool_calls"]) == (202, 7)
    assert "event: run\n" in (await http.post(path, json={"stream": True})).text
    assert (await http.post(path, json={"input": "All of it."})).status_code == 400


async def test_only_a_change_of_ones_own_is_undone(http):
    path = f"/runs/{await run_of(http)}/undo"
    statuses = [(await http.post(path, headers=as_key(key))).status_code for key in ("other", "reader")]
    read = await http.post(f"/runs/{await run_of(http, 'SELECT 1')}/undo")

    assert (statuses, read.status_code, read.json()["error"]["code"]) == ([404, 403], 409, "nothing_to_undo")
