"""GET /v1/usage, and the daily limits."""

import asyncio
from datetime import timedelta

import pytest

from tests.api.routes.test_audit import CLOSE, TASK, by, decide, serve, store  # noqa: F401
from tests.support.scripted import say
from treecall.config import parse_config
from treecall.errors import ConfigError
from treecall.runtime.log import usage

# ruff: noqa: F811

READ = {"sql": "SELECT 1"}


def chat(**limits):
    return [{"name": "chat", "key": "key-chat", "user_header": "X-User", **limits}]


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Holds the day still, so that no test crosses midnight."""
    days = [usage.day_of(1_900_000_000)]
    monkeypatch.setattr(usage, "day_of", lambda _: days[-1])
    return days


async def test_tokens_are_counted_and_capped_although_the_run_is_deleted(serve, rig, clock):
    rig.model.otherwise = say("Hello.")
    async with serve(rig, chat(daily_limit={"tokens": 1})) as http:
        run = (await http.post("/runs", json=TASK)).json()
        await http.delete(f"/runs/{run['id']}")
        for path in ("/runs", "/responses"):
            reply = await http.post(path, json=TASK)
            assert (reply.status_code, reply.json()["error"]["code"]) == (429, "daily_limit_reached")
            assert "1 tokens" in reply.text and reply.headers["x-should-retry"] == "false"
            assert 0 < int(reply.headers["retry-after"]) <= 86_400
        [day] = (await http.get("/usage")).json()["data"]
        assert (await http.post("/runs", json=READ)).is_success
        assert (await http.post("/runs", json=TASK, headers=by("chat", "bo"))).is_success
        clock.append(clock[0] + timedelta(1))
        assert (await http.post("/runs", json=TASK)).is_success
        assert (await http.get("/usage", params={"since": str(clock[1])})).json()["total"] == 1

    assert (day["person"], day["key"], day["runs"]) == ("ada", "chat", 1) and day["prompt_tokens"] > 0
    assert all(
        day[name] == run["usage"][name] for name in ("model_calls", "prompt_tokens", "completion_tokens")
    )


async def test_limits_on_runs_are_exact_across_replicas(serve, rig):
    keys = chat(daily_limit={"runs": 4}, daily_key_limit={"runs": 6})
    async with serve(rig, keys) as one, serve(rig, keys) as other:
        for user, allowed, setting in (("ada", 4, "daily_limit"), ("bo", 2, "daily_key_limit")):
            replies = await asyncio.gather(
                *(http.post("/runs", json=READ, headers=by("chat", user)) for http in (one, other) * 6)
            )
            refused = [reply for reply in replies if not reply.is_success]
            assert len(replies) - len(refused) == allowed
            assert all(reply.status_code == 429 and setting in reply.text for reply in refused)
        assert (
            (await one.get("/runs")).json()["total"]
            == (await one.get("/usage")).json()["data"][0]["runs"]
            == 4
        )


async def test_other_credentials_give_no_new_allowance(serve, rig):
    keys = [{"name": "chat", "key": "key-chat", "daily_limit": {"runs": 1}}]
    async with serve(rig, keys, auth={"bearer": {"from_header": "X-Token"}}) as http:
        replies = [await http.post("/runs", json=READ, headers={"X-Token": f"token-{n}"}) for n in (1, 2)]

    assert [reply.status_code for reply in replies] == [200, 429]


async def test_a_limit_stops_no_retry_approval_or_undo(serve, desk):
    async with serve(desk, chat(daily_limit={"runs": 1})) as http:
        for _ in range(2):
            run = (await http.post("/runs", json=CLOSE, headers={"Idempotency-Key": "once"})).json()
        await decide(http, run)
        undo = await decide(http, (await http.post(f"/runs/{run['id']}/undo")).json())

    assert undo["status"] == "completed"


def test_a_front_end_cannot_be_an_auditor():
    with pytest.raises(ConfigError, match="its own key"):
        parse_config({"api_keys": chat(auditor=True)})
