"""Programs over every kind of source, and their plans in each way of talking to treecall."""

import json
import re
import sys
from pathlib import Path

import httpx
import openai
from pydantic import BaseModel

from tests.support import mcp_server
from tests.support.desk import program
from tests.support.rig import calls_of
from tests.support.scripted import say
from treecall import Agent

NOTES = program('for n in [1, 2, 3]:\n  add_note(n, "x")')
DONE = say("Done.")


async def test_ids_decide_several_over_http(desk):
    desk.model.script += [NOTES, DONE]
    async with desk.service() as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        run = (await client.post("/v1/runs", json={"input": "Note them."})).json()
        ids, route = [one["id"] for one in run["pending"]["batch"]], f"/v1/runs/{run['id']}/approval"
        assert ids[0] == run["pending"]["id"]
        for body, code in (
            ({}, 400),
            ({"ids": []}, 400),
            ({"id": ids[0], "ids": ids}, 400),
            ({"ids": [ids[0], "x"]}, 409),
        ):
            assert (await client.post(route, json=body | {"approve": True})).status_code == code
        assert desk.shop.writes == []
        run = (await client.post(route, json={"ids": ids, "approve": True})).json()
        metrics = (await client.get("/metrics")).text

    assert (run["status"], desk.shop.written) == ("completed", [1, 2, 3])
    assert [made["status"] for made in run["nodes"][0]["calls"][0]["calls"]] == [201] * 3
    assert 'treecall_writes_total{effect="succeeded"} 3' in metrics


async def test_a_key_approves_no_write_of_a_source_that_it_lacks(desk):
    shop = desk.settings()["sources"][0]
    keys = [{"name": "app", "key": "a"}, {"name": "boss", "key": "b", "runs_of": "app", "sources": ["shop"]}]
    desk.model.script += [program('shop_add_note(1, "x")\nother_add_note(2, "x")')]
    top = {"sources": [shop, shop | {"name": "other"}], "api_keys": keys, "retrieval": {"k": 20}}
    async with desk.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        run = (
            await client.post("/v1/runs", json={"input": "Go."}, headers={"Authorization": "Bearer a"})
        ).json()
        decision = {"ids": [one["id"] for one in run["pending"]["batch"]], "approve": True}
        reply = await client.post(
            f"/v1/runs/{run['id']}/approval", json=decision, headers={"Authorization": "Bearer b"}
        )

    assert (reply.status_code, desk.shop.writes) == (403, [])


async def test_a_chat_reply_shows_the_plan_and_how_to_approve_it(desk):
    desk.model.script += [NOTES, DONE]
    async with desk.service() as url, openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="unused") as sdk:
        reply = await sdk.chat.completions.create(
            model="treecall", messages=[{"role": "user", "content": "Go."}]
        )
        text = reply.choices[0].message.content
        decision, route = re.findall("`(.*?)`", text)[-2:]
        async with httpx.AsyncClient(base_url=url, trust_env=False) as client:
            await client.post(route, json=json.loads(decision))

    assert (text.count("    POST "), desk.shop.written) == (3, [1, 2, 3])


class Stock(BaseModel):
    left: int


async def test_python_functions_and_an_mcp_server(desk):
    ordered = []

    def stock(item: str) -> Stock:
        return Stock(left=len(item))

    def reorder(item: str) -> str:
        ordered.append(item)
        return "7"

    code = """
label = echo({"label": "rake"})["label"]
for item in ["hoe", label, "barrow"]:
    if stock(item)["left"] < 5:
        print(repr(reorder(item)))
"""
    desk.model.script += [program(code.replace("left", "count")), program(code), DONE]
    sources = [{"name": "m", "mcp": [sys.executable, str(Path(mcp_server.__file__))]}]
    async with Agent(desk.settings(top={"sources": sources}), reads=[stock], writes=[reorder]) as agent:
        run = await agent.run("Reorder.")
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])

    refused, made = calls_of(run)
    assert "It has: left" in refused.observation
    assert (run.status, ordered, made.observation[:3]) == ("completed", ["hoe", "rake"], "'7'")


async def test_a_callback_is_still_asked_about_each_write(desk):
    desk.model.script += [NOTES, DONE]
    async with Agent(desk.settings(), approve=lambda write: "/3/" not in write.request.url) as agent:
        run = await agent.run("Note them.")

    assert [one.effect for one in run.effects] == ["succeeded", "succeeded", "refused"]


async def test_an_operation_named_run_program_keeps_its_name(desk):
    def run_program(code: str) -> str:
        return code.upper()

    desk.model.script += [program("wash"), DONE]
    async with Agent(desk.settings(), reads=[run_program]) as agent:
        assert calls_of(await agent.run("Wash."))[0].observation == "WASH"


async def test_a_good_run_shows_its_program_to_later_ones(desk):
    async with desk.runtime() as runtime:
        run = await runtime.wait(
            await desk.start(runtime, program('get_ticket(4)["owner"]'), DONE, task="Who has 4?")
        )
        await runtime.rate(run.id, "good")
        await runtime.wait(await desk.start(runtime, DONE, task="Who has 5?"))
        await runtime.wait(await desk.start(runtime, DONE, task="Who has 5?", tools=["list_tickets"]))

    assert ["get_ticket(4)" in desk.model.prompt(at) for at in (2, 3)] == [True, False]
