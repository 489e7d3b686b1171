import json

import httpx
import pytest

from tests.support.rig import forever
from tests.support.scripted import GIVE_UP, call, say
from treecall.errors import ConfigError

WRITTEN = [
    {
        "task": "Switch the lamp on",
        "calls": [{"tool": "set_lamp", "arguments": {"on": True}}],
        "answer": "It is on.",
    },
    {
        "task": "What is the price of item 9?",
        "calls": [{"tool": "get_item", "arguments": {"id": 9}, "result": {"price": 90}}],
        "answer": "Ninety.",
    },
    {"task": "What is the price of gold?", "calls": [{"tool": "get_metal"}], "answer": "High."},
]
TASK = "What is the price of item 4?"


@pytest.fixture
def top(rig):
    file = rig.folder / "examples.jsonl"
    file.write_text("\n".join(map(json.dumps, WRITTEN)))
    return {"retrieval": {"demonstrations": str(file)}}


@pytest.mark.parametrize("dialect", ["native", "json"])
async def test_the_closest_example_whose_tools_are_on_offer_is_shown(rig, top, dialect):
    async with rig.runtime(top=top, dialect=dialect) as runtime:
        await runtime.wait(await rig.start(runtime, task=TASK, budget={"depth": 1}))

    prompt = rig.model.prompt(0)
    assert (
        prompt.index("item 9") < prompt.index('{"price":90}') < prompt.index("Ninety.") < prompt.index(TASK)
    )
    assert "gold" not in prompt
    assert "It is on." not in prompt


async def test_a_bad_example_is_named_by_its_line(rig, top):
    (rig.folder / "examples.jsonl").write_text(json.dumps(WRITTEN[0]) + '\n\n{"task": "a", "answer": "b"}')
    with pytest.raises(ConfigError, match=r"examples\.jsonl, line 3: calls: this key is required"):
        await rig.run(top=top)


async def test_a_run_marked_good_is_an_example_until_the_mark_is_taken_back(rig):
    async def prompt_of_next_run(client):
        rig.model.script.append(call("get_item", id=4))
        await client.post("/v1/runs", json={"input": TASK})
        return rig.model.prompt(-2)

    rig.model.script += [
        call("get_item", id=1),
        GIVE_UP,
        call("get_item", id=999),
        call("get_item", id=7),
        say("70."),
    ]
    async with rig.service() as url, httpx.AsyncClient(base_url=url, timeout=60) as client:
        run = (
            await client.post("/v1/runs", json={"input": "The price of item 7?", "planner": "dfsdt"})
        ).json()
        feedback = f"/v1/runs/{run['id']}/feedback"
        assert "item 7" not in await prompt_of_next_run(client)
        assert (await client.post(feedback, json={"rating": "good"})).json() == run | {"rating": "good"}
        assert '\nget_item(id=7) -> {"id":7,"price":70}\nAnswer: 70.' in await prompt_of_next_run(client)
        assert rig.model.prompt(-2).count("get_item(") == 1

    async with rig.service() as url, httpx.AsyncClient(base_url=url, timeout=60) as client:
        assert (await client.get("/v1/runs", params={"rating": "good"})).json()["total"] == 1
        assert "item 7" in await prompt_of_next_run(client)
        await client.post(feedback, json={"rating": None})
        assert "item 7" not in await prompt_of_next_run(client)
        assert (await client.post(f"/v1/runs/{run['id']}/cancel")).json() == run


async def test_a_run_under_way_cannot_be_rated(rig):
    rig.model.script.append(forever)
    async with rig.service() as url, httpx.AsyncClient(base_url=url) as client:
        run = (await client.post("/v1/runs", json={"input": TASK, "background": True})).json()
        assert (
            await client.post(f"/v1/runs/{run['id']}/feedback", json={"rating": "good"})
        ).status_code == 409
