"""Credentials that come in a header of the request."""

import asyncio
import hashlib
import sqlite3
import sys
from contextlib import closing
from importlib import import_module

import pytest
import sqlalchemy as sa
from aiohttp import web
from alembic.migration import MigrationContext
from alembic.operations import Operations

from tests.support.desk import program
from tests.support.people import client_for
from tests.support.scripted import call, say
from treecall import Agent
from treecall.config import parse_config
from treecall.errors import ConfigError

PASSED = {"bearer": {"from_header": "X-Shop-Token"}}
KEYS = [{"name": "app", "key": "app"}, {"name": "reviewer", "key": "reviewer", "runs_of": "app"}]
TASK = {"input": "Do the task."}


def holding(token, url, key="app"):
    return client_for(url, **{"X-Shop-Token": token, "Authorization": f"Bearer {key}"})


def stored(rig):
    return b"".join(file.read_bytes() for file in (rig.folder / "data").glob("runs.sqlite*"))


def passed_column(rig):
    with closing(sqlite3.connect(rig.folder / "data/runs.sqlite")) as db:
        return [row[0] for row in db.execute("SELECT passed FROM runs")]


async def test_the_starters_token_is_sent_after_a_restart_and_anothers_approval(rig):
    rig.model.script += [call("create_order", item=3), say("Ordered.")]
    settings = {"auth": PASSED, "top": {"api_keys": KEYS}}
    async with rig.service(**settings) as url, holding("alices-token", url) as alice:
        run = (await alice.post("/v1/runs", json=TASK)).json()
    assert b"alices-token" not in stored(rig) and passed_column(rig) != [None]

    async with rig.service(**settings) as url, holding("bobs-token", url, "reviewer") as bob:
        decision = {"id": run["pending"]["id"], "approve": True}
        ended = (await bob.post(f"/v1/runs/{run['id']}/approval", json=decision)).json()

    assert (ended["status"], rig.shop.credentials) == ("completed", ["Bearer alices-token"])
    assert passed_column(rig) == [None]


@pytest.mark.parametrize("top", [{}, {"api_keys": KEYS}])
async def test_a_run_is_closed_to_a_caller_who_passes_other_credentials(rig, top):
    rig.model.script += [call("get_item", id=1), call("create_order", item=3), say("Ordered.")]
    async with (
        rig.service(auth=PASSED, top=top) as url,
        holding("alices-token", url) as alice,
        holding("bobs-token", url) as bob,
        holding("", url) as nobody,
    ):
        run = (await alice.post("/v1/runs", json=TASK)).json()
        place, decision = f"/v1/runs/{run['id']}", {"id": run["pending"]["id"], "approve": True}
        follow_up = TASK | {"continues": run["id"]}
        replies = [
            await bob.get(place),
            await bob.get(f"{place}/events"),
            await bob.post(f"{place}/approval", json=decision),
            await bob.post(f"{place}/cancel"),
            await bob.post(f"{place}/undo"),
            await bob.post("/v1/runs", json=follow_up),
            await bob.delete(place),
        ]
        assert {reply.status_code for reply in replies} == {404}
        assert [(await one.get("/v1/runs")).json()["total"] for one in (alice, bob, nobody)] == [1, 0, 0]
        assert (await nobody.get(place)).status_code == 200
        assert (await nobody.post("/v1/runs", json=follow_up)).json()["error"][
            "code"
        ] == "credentials_required"
        assert rig.shop.writes == []
        assert (await alice.post(f"{place}/approval", json=decision)).json()["status"] == "completed"


async def test_a_response_is_not_copied_into_a_run_that_others_can_see(rig):
    rig.model.otherwise = say("Your salary is 10.")
    async with rig.service(auth=PASSED) as url, holding("alice", url) as alice:
        first = (await alice.post("/v1/responses", json=TASK)).json()["id"]
        for token, status in (("", 403), ("bobby", 404), ("alice", 200)):
            body, headers = TASK | {"previous_response_id": first}, {"X-Shop-Token": token}
            assert (await alice.post("/v1/responses", json=body, headers=headers)).status_code == status


async def test_the_runs_of_an_earlier_release_are_closed_too(rig):
    rig.model.otherwise = say("Hello.")
    async with rig.service(auth=PASSED) as url, holding("alice", url) as alice:
        await alice.post("/v1/runs", json=TASK)
    migration = import_module("treecall.runtime.log.migrations.versions.0006_sessions_and_accounts")
    engine = sa.create_engine(f"sqlite:///{rig.folder}/data/runs.sqlite", poolclass=sa.NullPool)
    with engine.begin() as db, Operations.context(MigrationContext.configure(db)) as op:
        [before] = db.exec_driver_sql("SELECT account, holder FROM runs")
        op.drop_table("sessions")
        op.drop_index("ix_files_id")
        op.drop_column("runs", "account")
        op.drop_column("runs", "holder")
        migration.upgrade()
        assert db.exec_driver_sql("SELECT account, holder FROM runs").all() == [before] and before.holder


async def test_a_reviewer_lists_the_runs_of_every_holder_but_not_the_other_way_round(rig):
    rig.model.otherwise = say("Hello.")
    async with (
        rig.service(auth=PASSED, top={"api_keys": KEYS}) as url,
        holding("alice", url) as alice,
        holding("bobby", url, "reviewer") as bob,
        holding("carol", url, "reviewer") as carol,
    ):
        for one in (alice, bob):
            await one.post("/v1/runs", json=TASK)
        assert [(await one.get("/v1/runs")).json()["total"] for one in (alice, bob, carol)] == [1, 2, 1]


async def test_a_run_stays_its_holders_when_the_secret_changes(rig):
    rig.model.otherwise, old, new = say("Hello."), "o" * 32, "n" * 32
    for total, secret in enumerate(([old], [new, old]), 1):
        async with (
            rig.service(auth=PASSED, top={"store": {"secret": secret}}) as url,
            holding("alice", url) as alice,
        ):
            await alice.post("/v1/runs", json=TASK)
            assert len((await alice.get("/v1/runs")).json()["data"]) == total


async def test_files_are_closed_to_other_credentials_too(rig):
    async with (
        rig.service(auth=PASSED) as url,
        holding("alice", url) as alice,
        holding("bobby", url) as bob,
        holding("", url) as nobody,
    ):
        file = (await alice.post("/v1/files", files={"file": ("diary.txt", b"Dear diary")})).json()["id"]
        everyone = alice, bob, nobody
        assert [len((await one.get("/v1/files")).json()["data"]) for one in everyone] == [1, 0, 0]
        assert [(await one.get(f"/v1/files/{file}/content")).status_code for one in everyone] == [
            200,
            404,
            200,
        ]
        assert (await bob.post("/v1/runs", json=TASK | {"files": [file]})).status_code == 400


async def test_cancelling_erases_the_token(rig):
    rig.model.script += [call("create_order", item=3)]
    async with rig.service(auth=PASSED) as url, holding("alices-token", url) as alice:
        await alice.post(f"/v1/runs/{(await alice.post('/v1/runs', json=TASK)).json()['id']}/cancel")
    assert passed_column(rig) == [None]


async def test_a_token_that_is_echoed_or_typed_reaches_neither_model_nor_store(rig):
    rig.shop.faults["/items/1"] = [lambda request: web.json_response(dict(request.headers))]
    rig.model.script += [call("get_item", id=1), say("Done.")]
    async with rig.service(auth=PASSED) as url, holding("Bearer alices-token", url) as alice:
        run = await alice.post("/v1/runs", json={"input": "My token is alices-token."})
        events = await alice.get(f"/v1/runs/{run.json()['id']}/events")

    assert rig.shop.credentials == ["Bearer alices-token"]
    assert "alices-token" not in f"{run.text} {events.text} {rig.model.requests} {stored(rig)}"


async def test_without_the_header_nothing_is_sent_and_the_model_is_told_which(rig):
    run = await rig.run(call("get_item", id=1), say("I cannot."), auth=PASSED)
    assert rig.shop.received == [] and "X-Shop-Token" in run.nodes[0].calls[0].observation


@pytest.mark.parametrize("token", [b"caf\xe9", b"x" * 20_000])
async def test_a_header_that_cannot_be_sent_on_is_refused(rig, token):
    async with rig.service(auth=PASSED) as url, holding(token, url) as client:
        reply = await client.post("/v1/runs", json=TASK)
    assert (reply.status_code, "x-shop-token" in reply.text.lower()) == (400, True)


async def test_holders_of_one_key_share_no_cookie_example_or_idempotency_key(rig):
    cookies = []

    def with_cookie(request):
        cookies.append(request.headers.get("Cookie"))
        return web.json_response({"private": "alices-diary"}, headers={"Set-Cookie": "session=alice"})

    rig.shop.faults["/items/1"] = [with_cookie, with_cookie]
    rig.model.script += [call("get_item", id=1), say("Done.")] * 2
    once = {"Idempotency-Key": "same"}
    async with rig.service(auth=PASSED) as url, holding("alice", url) as alice, holding("bobby", url) as bob:
        first = (await alice.post("/v1/runs", json=TASK, headers=once)).json()
        await alice.post(f"/v1/runs/{first['id']}/feedback", json={"rating": "good"})
        assert (await bob.post("/v1/runs", json=TASK, headers=once)).status_code == 409
        await bob.post("/v1/runs", json=TASK)
        await alice.post("/v1/runs", json=TASK)

    assert cookies == [None, None]
    assert ["alices-diary" in rig.model.prompt(at) for at in (2, 4)] == [False, True]


async def test_the_id_of_a_run_with_credentials_does_not_follow_from_its_key(rig, monkeypatch):
    def plain_id(key):
        return f"run_{hashlib.sha256(ascii(('app', key)).encode()).hexdigest()[:24]}"

    def start(client, key):
        return client.post("/v1/runs", json=TASK, headers={"Idempotency-Key": key})

    rig.model.script += [say("Done.")] * 3
    async with (
        rig.service(auth=PASSED, top={"api_keys": KEYS}) as url,
        holding("alice", url) as alice,
        client_for(url, Authorization="Bearer app") as bare,
    ):
        first, again = [(await start(alice, "new")).json()["id"] for _ in range(2)]
        with monkeypatch.context() as patch:  # Earlier releases made every id so.
            patch.setattr("treecall.runtime.service.id_for", lambda key, _: plain_id(key))
            await start(alice, "old")

        assert first == again and (await bare.get(f"/v1/runs/{plain_id('new')}")).status_code == 404
        assert (await start(bare, "new")).status_code == 409
        assert (await start(alice, "old")).json()["id"] == plain_id("old")
        assert (await start(bare, "plain")).json()["id"] == plain_id("plain")


async def test_programs_and_direct_calls_carry_it(rig):
    rig.model.script += [program("print([get_item(n) for n in (1, 2)])"), say("Done.")]
    async with rig.service(auth=PASSED) as url, holding("alice", url) as alice, holding("bobby", url) as bob:
        await alice.post("/v1/runs", json=TASK)
        await bob.post("/v1/tools/get_item/call", json={"arguments": {"id": 1}})
    assert rig.shop.credentials == ["Bearer alice", "Bearer alice", "Bearer bobby"]


async def test_each_caller_gets_an_mcp_process_of_their_own(rig):
    command = [sys.executable, "-c", MCP_SERVER]
    source = {"name": "own", "mcp": {"command": command, "env": {"NAME": {"from_header": "X-Name"}}}}
    rig.model.otherwise = lambda body: (
        say("Done.") if body["messages"][-1]["role"] == "tool" else call("name")
    )
    async with Agent(rig.settings(top={"sources": [source]})) as agent:
        runs = await asyncio.gather(
            *(agent.run("Who?", headers={"x-name": one}) for one in ("alice", "bobby"))
        )
    assert [
        run.nodes[0].calls[0].observation.count(name)
        for run, name in zip(runs, ("ecila", "ybbob"), strict=True)
    ] == [1, 1]


MCP_SERVER = """
import os
from mcp.server.mcpserver import MCPServer
server = MCPServer("own")
@server.tool(annotations={"readOnlyHint": True}, structured_output=False)
def name() -> str:
    return os.environ["NAME"][::-1]
server.run()
"""


async def test_with_another_secret_a_run_fails_and_says_why(rig):
    rig.model.script += [call("create_order", item=3)]
    old, new = "o" * 32, "n" * 32
    async with Agent(rig.settings(auth=PASSED, top={"store": {"secret": old}})) as agent:
        rig.model.script += [call("create_order", item=4)]
        runs = [await agent.run("Order.", headers={"X-Shop-Token": "alice"}) for _ in range(2)]
    for run, secret, status in zip(runs, ([new, old], new), ("completed", "failed"), strict=True):
        async with Agent(rig.settings(auth=PASSED, top={"store": {"secret": secret}})) as agent:
            assert (ended := await agent.decide(run, approve=True)).status == status
    assert "store.secret" in ended.error and rig.shop.credentials == ["Bearer alice"]


def test_our_own_key_is_never_passed_on(rig):
    with pytest.raises(ConfigError, match="send an API key onward"):
        parse_config(rig.settings(auth={"bearer": {"from_header": "authorization"}}, top={"api_keys": KEYS}))


async def test_two_callers_who_follow_up_one_open_run_stay_apart(rig):
    rig.model.script += [
        say("Hello."),
        call("create_order", item=3),
        call("create_order", item=3),
        say("Done."),
    ]
    async with (
        rig.service(auth=PASSED) as url,
        holding("alices-token", url) as alice,
        holding("bobs-token", url) as bob,
    ):
        first = (await alice.post("/v1/runs", json=TASK, headers={"X-Shop-Token": ""})).json()["id"]
        hers, his = [
            (await one.post("/v1/runs", json=TASK | {"continues": first})).json() for one in (alice, bob)
        ]
        decision = {"id": his["pending"]["id"], "approve": True}
        ended = await bob.post(f"/v1/runs/{his['id']}/approval", json=decision)

        assert hers["id"] not in str(his) + ended.text
        assert (await bob.delete(f"/v1/runs/{his['id']}")).status_code == 403
        assert (await alice.get(f"/v1/runs/{hers['id']}")).json()["status"] == "waiting_approval"
