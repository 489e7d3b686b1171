"""`adaptive` notices a result that already holds the answer."""

import json

import pytest
from aiohttp import web

from tests.support.scripted import GIVE_UP, call, say
from treecall.models.dialects.dialect import Call, Turn
from treecall.planners.in_hand import asked_outputs, in_hand
from treecall.runtime import Node, Result
from treecall.tools import Request, Tool

TOOLS = {
    name: Tool(name=name, source="s", method="GET", path=path, outputs=outputs)
    for name, path, outputs in [
        ("find", "/towns", ("id", "name")),
        ("town", "/towns/{id}", ("id", "name", "population")),
        ("region", "/regions/{code}", ("name", "population")),
        ("schools", "/regions/{code}/schools", ()),
    ]
}
FOUND = "find", [{"id": 7, "name": "Borg"}]
BORG = "town", {"id": 7, "name": "Borg", "population": 1340, "mayor": None}
REGION = "region", {"name": "Northwest", "population": 88000}
LAMP = {"id": 3, "name": "lamp", "price": 275}
TASK = "What does the lamp cost?"


def held(task, *replies):
    node, request = Node(), Request(source="s", method="GET", url="/")
    for tool, reply in replies:
        result = Result(json.dumps(reply), ok=True, request=request)
        node = Node(node.id + 1, node, Turn("call", calls=(Call(tool),)), (result,))
    return in_hand(node, task, TOOLS)


@pytest.mark.parametrize(
    ("task", "replies"),
    [
        ("What is the population of Borg?", [FOUND, BORG]),
        ("What is the number of inhabitants of Borg, Northwest?", [REGION, BORG]),
        ("Which id has Borg?", [FOUND]),
    ],
)
def test_a_named_record_with_the_field_that_is_asked_for(task, replies):
    assert held(task, *replies).node.id == len(replies)


@pytest.mark.parametrize(
    ("task", "replies"),
    [
        ("What is the population of Borg?", [FOUND, REGION]),
        ("What is the population of Borg, Northwest?", [FOUND, REGION]),
        ("What is the population of Borg and of Alby?", [BORG]),
        ("What is the population of Borg? Who runs it?", [BORG]),
        ("What is the population of Borg?", [BORG, ("find", [{"count": 1399}])]),
        ("What is the size of census?", [("town", {"id": "census", "size": 120, "done": False})]),
        ("Who is the mayor of Borg?", [BORG]),
        ("What is the population of the first school of Northwest?", [REGION]),
        ("What is the result of census?", [("town", {"id": "census", "status": "building"})]),
    ],
)
def test_nothing_is_in_hand_while_more_may_be_needed(task, replies):
    assert held(task, *replies) is None


def test_a_tool_is_known_by_what_it_returns():
    assert asked_outputs(TOOLS["town"], "What number of people has the town of that name?") == {"population"}


def test_a_row_is_set_apart_from_its_list():
    task = "Which id has Borg?"
    hint = held(task, ("find", [{"id": 6, "name": "Alby"}, *FOUND[1]])).hint

    assert hint.startswith('The entry of Borg is {"id":7,"name":"Borg"}\n')


@pytest.fixture
def run_with(rig):
    async def run(*script, task=TASK):
        rig.shop.faults["/items/3"] = [lambda _: web.json_response(LAMP)] * 3
        async with rig.runtime(retries=0, writes="allow") as runtime:
            turns = call("get_item", id=3), *script
            return await runtime.wait(await rig.start(runtime, *turns, planner="adaptive", task=task))

    return run


@pytest.mark.parametrize("waste", [call("get_item", id=3), call("get_item", id=999), GIVE_UP])
async def test_after_a_wasted_step_the_model_is_sent_back_to_the_result(rig, run_with, waste):
    run = await run_with(waste, say("It costs 275."))

    assert f"If that result is enough, answer now: {TASK}" in rig.model.prompt(2)
    assert (run.status, run.answer, run.nodes[-1].parent) == ("completed", "It costs 275.", 1)


async def test_the_model_may_go_on_from_there_and_is_not_sent_back_twice(run_with):
    lost = call("get_item", id=999), call("get_item", id=998)
    run = await run_with(*lost, call("get_item", id=4), say("275 and 40."))

    assert (run.status, [node.parent for node in run.nodes]) == ("completed", [None, 1, 1, 3, 4])


async def test_a_task_that_orders_a_write_is_not_ended_by_a_read(rig, run_with):
    script = call("get_item", id=3), call("create_order", item=3), say("Ordered.")
    run = await run_with(*script, task="Order the item lamp at its price.")

    assert "answer now" not in rig.model.prompt(2)
    assert (run.answer, len(rig.shop.writes)) == ("Ordered.", 1)
