"""The runs of a conversation share its stored messages."""

import sqlite3
import time
from contextlib import closing

import httpx
import pytest

from tests.support.scripted import say
from treecall.errors import NotFound


def stored(rig):
    with closing(sqlite3.connect(rig.folder / "data/runs.sqlite")) as db:
        return "".join(
            row[0] for row in db.execute("SELECT data FROM events UNION ALL SELECT data FROM segments")
        )


async def test_a_chain_stores_each_message_once_and_is_deleted_whole(rig):
    rig.model.otherwise, ids = say("Noted."), [None]
    async with rig.service() as url, httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as client:

        async def respond(number, previous):
            body = {
                "input": f"Fact {number}.",
                "instructions": f"Rule {number}.",
                "previous_response_id": previous,
            }
            return (await client.post("/v1/responses", json=body)).json()["id"]

        for number in range(1, 13):
            ids.append(await respond(number, ids[-1]))
        assert [stored(rig).count(f"Fact {number}.") for number in range(1, 13)] == [2, *[1] * 11]

        await respond(13, ids[11])
        await client.delete(f"/v1/responses/{ids[5]}")
        assert stored(rig) == ""

    said = [one["content"] for one in rig.model.requests[-1]["messages"] if one["role"] == "user"]
    assert [text.partition(".")[0] for text in said] == [f"Fact {number}" for number in (*range(1, 12), 13)]


async def test_a_chains_messages_go_when_its_runs_expire(rig):
    rig.model.otherwise = say("Noted.")
    async with rig.runtime() as runtime:
        first = await runtime.wait(await rig.start(runtime))
        await runtime.wait(await runtime.follow_up(first.id, "Go on."))
        await runtime.store.expire(time.time() + 1)
    assert stored(rig) == ""


async def test_a_follow_up_does_not_outlive_a_deletion_that_overtakes_it(rig, monkeypatch):
    rig.model.otherwise = say("Noted.")
    async with rig.runtime() as runtime:
        first, start = await runtime.wait(await rig.start(runtime)), runtime._start

        async def overtaken(*arguments):
            await runtime.delete(first.id)
            return await start(*arguments)

        monkeypatch.setattr(runtime, "_start", overtaken)
        with pytest.raises(NotFound):
            await runtime.follow_up(first.id, "Go on.")
    assert stored(rig) == ""
