"""Whole processes, on SQLite and on a real PostgreSQL. The model is scripted."""

import asyncio
import json
import secrets

import httpx
import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.support import services
from tests.support.replica import replica
from tests.support.rig import forever, until
from tests.support.scripted import call, say
from treecall.errors import StoreError
from treecall.runtime.log.database import metadata, open_postgresql

pytestmark = pytest.mark.live

TASK = {"input": "Order item 3.", "background": True}


@pytest.fixture(scope="module")
def postgresql():
    with services.postgresql() as server:
        yield server


@pytest.fixture
def shared(postgresql):
    """The settings for an empty database."""
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(f"{postgresql.url}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    return {"store": {"url": f"{postgresql.url}/{name}", "failover_seconds": 4}}


@pytest.fixture
async def http():
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        yield client


async def reaches(http, url, status):
    async def has_ended():
        return (await http.get(url)).json().get("status") in (
            "completed",
            "incomplete",
            "failed",
            "cancelled",
        )

    await until(has_ended)
    run = (await http.get(url)).json()
    assert run["status"] == status
    return run


def test_the_migrations_build_the_tables_that_the_code_uses(shared):
    open_postgresql(shared["store"]["url"]).dispose()
    engine = open_postgresql(shared["store"]["url"])
    ours = {"include_name": lambda name, kind, _: kind != "table" or name in metadata.tables}
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), metadata) == []
    engine.dispose()


def test_an_error_never_quotes_the_password(postgresql):
    with pytest.raises(StoreError, match=r"does not exist; check store\.url") as raised:
        open_postgresql(f"{postgresql.url.replace('@', ':hunter2@')}/missing")
    assert "hunter2" not in str(raised.value)


async def test_any_replica_shows_streams_approves_and_cancels(rig, shared, http):
    rig.model.script += [call("list_items"), call("create_order", item=3), say("Ordered.\x00"), forever]
    async with rig.service(top=shared) as one, rig.service(top=shared) as two:
        path = f"/v1/runs/{(await http.post(f'{one}/v1/runs', json=TASK)).json()['id']}"
        paused = json.loads((await http.get(f"{two}{path}/events")).text.rpartition("data:")[2])
        decision = {"id": paused["pending"]["id"], "approve": True}
        decisions = await asyncio.gather(
            *(http.post(f"{url}{path}/approval", json=decision) for url in (one, two))
        )

        assert sorted(reply.status_code for reply in decisions) == [200, 409]
        assert (await reaches(http, one + path, "completed"))["answer"] == "Ordered.\x00"
        assert (len(rig.shop.writes), len((await http.get(f"{two}{path}/replies/r1")).json())) == (1, 500)
        assert (await http.get(f"{two}/v1/runs/%00")).status_code == 404

        waiting = asyncio.create_task(http.post(f"{one}/v1/runs", json={"input": "Wait."}))
        await until(lambda: len(rig.model.requests) == 4)
        run = (await http.get(f"{two}/v1/runs")).json()["data"][0]["id"]
        await http.post(f"{two}/v1/runs/{run}/cancel")
        assert (await waiting).json()["status"] == "cancelled"


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_a_run_outlives_a_kill_during_its_write(rig, request, http, store):
    top = request.getfixturevalue("shared") if store == "postgresql" else {}
    rig.shop.faults["/orders"] = [forever]
    rig.model.script += [call("create_order", item=3), forever, call("create_order", item=3), say("Perhaps.")]
    async with replica(rig.settings(top=top, writes="allow"), rig.folder) as doomed:
        await http.post(f"{doomed.url}/v1/runs", json=TASK)
        await until(lambda: rig.shop.writes)
        foreground = asyncio.create_task(http.post(f"{doomed.url}/v1/runs", json={"input": "Wait."}))
        await until(lambda: len(rig.model.requests) == 2)
        await doomed.kill()
        await asyncio.gather(foreground, return_exceptions=True)
    async with rig.service(top=top, writes="allow") as url:
        second, first = (await http.get(f"{url}/v1/runs")).json()["data"]
        run = await reaches(http, f"{url}/v1/runs/{first['id']}", "incomplete")
        await reaches(http, f"{url}/v1/runs/{second['id']}", "cancelled")

    assert (run["nodes"][0]["calls"][0]["effect"], len(rig.shop.writes)) == ("unknown", 1)


async def test_runs_go_on_after_the_database_has_been_away(rig, postgresql, shared, http):
    back = asyncio.Event()

    async def slowly(_):
        await back.wait()
        return call("create_order", item=3)

    rig.model.script.append(slowly)
    rig.model.clears_runs = True
    async with rig.service(top=shared, writes="allow") as url:
        run = (await http.post(f"{url}/v1/runs", json=TASK)).json()["id"]
        await until(lambda: rig.model.requests)
        await asyncio.to_thread(postgresql.stop)
        try:
            back.set()
            refused, ready = await http.post(f"{url}/v1/runs", json=TASK), await http.get(f"{url}/readyz")
            await asyncio.sleep(2)
        finally:
            await asyncio.to_thread(postgresql.start)

        assert (refused.status_code, ready.json()["error"]["code"]) == (503, "store_unavailable")
        assert "check the database at store.url" in refused.text
        await reaches(http, f"{url}/v1/runs/{run}", "completed")
        assert rig.shop.writes == []


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_sigterm_lets_runs_finish(rig, request, http, store):
    stopping = asyncio.Event()

    async def slowly(_):
        await stopping.wait()
        await asyncio.sleep(1)
        return say("Done.")

    top = request.getfixturevalue("shared") if store == "postgresql" else {}
    rig.model.script += [slowly, slowly]
    rig.model.clears_runs = True
    async with replica(rig.settings(top=top | {"server": {"log_format": "json"}}), rig.folder) as server:
        background = (await http.post(f"{server.url}/v1/runs", json=TASK)).json()["id"]
        foreground = asyncio.create_task(http.post(f"{server.url}/v1/runs", json={"input": "Wait."}))
        await until(lambda: len(rig.model.requests) == 2)
        server.process.terminate()
        stopping.set()

        assert ((await foreground).json()["answer"], await server.process.wait()) == ("Done.", 0)
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert any(line.get("run_id") == background and "completed" in line["message"] for line in lines)
