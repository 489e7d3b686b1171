"""A GET that changes something."""

import pytest
from aiohttp import web

from tests.support.people import client_for
from tests.support.scripted import call, say
from tests.support.shop import hang_up, status

SEND = call("get_item", id=3)
MUTATING = {"mutating": ["GET /items/*"]}


@pytest.mark.parametrize(
    "settings",
    [
        MUTATING | {"writes": "deny", "read_only": ["*"]},
        {"write_rules": [{"match": "get_item", "policy": "deny"}]},
    ],
)
async def test_it_can_be_denied(rig, settings):
    run = await rig.run(SEND, say("Sent."), **settings)
    assert ([one.effect for one in run.effects], rig.shop.received) == (["denied"], [])


@pytest.mark.parametrize(
    "settings", [MUTATING, {"write_rules": [{"match": "GET /items/*", "policy": "ask"}]}]
)
async def test_it_waits_for_approval(rig, settings):
    run = await rig.run(SEND, **settings)
    assert (run.status, rig.shop.received) == ("waiting_approval", [])


@pytest.mark.parametrize(
    "fault", [status(502), hang_up, lambda _: web.Response(status=303, headers={"Location": "/items/3?done"})]
)
async def test_it_is_sent_at_most_once(rig, fault):
    rig.shop.faults["/items/3"] = [fault]
    run = await rig.run(SEND, say("Sent."), writes="allow", **MUTATING)
    assert ([one.effect for one in run.effects], len(rig.shop.received)) == (["unknown"], 1)


@pytest.mark.parametrize(("mutating", "is_a_table"), [([], True), (["GET /items*"], False)])
async def test_no_table_reads_with_it(rig, mutating, is_a_table):
    async with rig.service(mutating=mutating) as url, client_for(url) as client:
        tables = (await client.get("/v1/resources")).json()["data"]
    assert ("items" in [one["name"] for one in tables]) == is_a_table


@pytest.mark.parametrize(("match", "code"), [("GET /items/*", 403), ("get_item", 403), ("*", 200)])
async def test_a_keys_rule_binds_a_read_too(rig, match, code):
    keys = [{"name": "app", "key": "app", "write_rules": [{"match": match, "policy": "deny"}]}]
    rig.model.script += [SEND]
    async with rig.service(top={"api_keys": keys}) as url, client_for(url) as client:
        client.headers["Authorization"] = "Bearer app"
        assert (
            await client.post("/v1/tools/get_item/call", json={"arguments": {"id": 3}})
        ).status_code == code
        await client.post("/v1/runs", json={"input": "Get item 3."})
    assert bool(rig.shop.received) == (code == 200)
