import json
import re

import pytest
from aiohttp import web

from tests.support.rig import calls_of, forever
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import status

ORDER = call("create_order", item=7)


def item(n):
    return call("get_item", id=n)


def parents(run):
    return [node.parent for node in run.nodes]


@pytest.fixture
def run_with(rig):
    return lambda *script, planner="adaptive", **options: rig.run(
        *script, planner=planner, retries=0, **options
    )


@pytest.mark.parametrize(
    "script",
    [
        pytest.param([item(12), item(34), say("They cost 120 and 340.")], id="two reads"),
        pytest.param([item(1), say("I did not find any late orders; both are on time.")], id="a true none"),
        pytest.param(
            [calls(("get_item", {"id": 11}), ("get_item", {"id": 33})), say("440 together, 25% and 75%.")],
            id="a sum and percentages",
        ),
        pytest.param([call("list_items"), say("There are 500, or half a thousand.")], id="a count"),
        pytest.param([item(2), say("It is kept in Munich, 12.4 miles away.")], id="a translation and a unit"),
        pytest.param([item(998), item(999), say("Sorry, neither exists."), say("no")], id="two 404s"),
        pytest.param([call("get_item"), item(3), say("30.")], id="a mended call"),
        pytest.param([item(7), ORDER, say("Bestellt.")], id="a write"),
        pytest.param([say("Hello!")], id="no call"),
    ],
)
async def test_a_model_that_is_right_gets_exactly_the_calls_of_react(rig, run_with, script):
    seen = []
    for planner in ("react", "adaptive"):
        rig.shop.received.clear()
        rig.model.requests.clear()
        rig.shop.faults["/items/2"] = [lambda _: web.json_response({"city": "München", "km": 20})]
        run = await run_with(*script, planner=planner, writes="allow")
        without_call_ids = re.sub(r'id": "\w{9}"', "", json.dumps(rig.model.requests))
        seen.append((without_call_ids, list(rig.shop.received)))

        assert (run.status, run.usage.model_calls) == ("completed", len(script))
    assert seen[0] == seen[1]


async def test_a_task_to_write_a_text_is_completed_by_a_read(rig):
    async with rig.runtime() as runtime:
        script = [item(1), say("You ordered one item, for 10.")]
        task = "Write a summary of my orders."
        run = await runtime.wait(await rig.start(runtime, *script, planner="adaptive", task=task))

    assert (run.status, run.usage.model_calls) == ("completed", 2)


async def test_it_sends_no_request_that_the_model_did_not_make(rig):
    async with rig.runtime() as runtime:
        script = [item(999), GIVE_UP, GIVE_UP]
        task = "Show the item 3 of the items list."
        await runtime.wait(await rig.start(runtime, *script, planner="adaptive", task=task))

    assert rig.shop.received == [("GET", "/items/999", None)]


async def test_the_evidence_is_what_was_found_on_the_way_to_the_answer(run_with):
    run = await run_with(item(1), item(2), GIVE_UP, item(999), item(3), say("10 and 30."))

    assert [run.nodes[one.node - 1].calls[one.call].arguments for one in run.evidence] == [
        {"id": 1},
        {"id": 3},
    ]


@pytest.mark.parametrize("fault", [status(400), status(422), status(500), forever])
async def test_after_two_failures_it_goes_back_to_before_the_first(rig, run_with, fault):
    rig.shop.faults = {"/items/11": [fault], "/items/12": [fault]}
    run = await run_with(item(2), item(11), item(12), call("list_items"), say("Many."), timeout=0.3)

    assert (parents(run), run.status) == ([None, 1, 2, 1, 4], "completed")
    assert "get_item(id=11)" in rig.model.prompt(3)


@pytest.mark.parametrize(("code", "barred"), [(503, True), (422, False)])
async def test_a_tool_is_barred_for_one_turn_only_if_it_was_down(rig, run_with, code, barred):
    rig.shop.faults = {"/items/11": [status(code)], "/items/12": [status(code)]}
    await run_with(item(11), item(12), call("list_items"), say("Many."))

    assert ["Do not call get_item" in rig.model.prompt(turn) for turn in (2, 3)] == [barred, False]


async def test_an_outage_brings_other_tools_on_offer(rig, run_with):
    rig.shop.faults = {"/items/1": [status(503)]}
    top = {"retrieval": {"k": 1, "search_tool": False}}
    async with rig.runtime(retries=0, top=top) as runtime:
        script = [item(1), call("list_items"), say("It is item number 1.")]
        task = "Get the price of item 1."
        run = await runtime.wait(await rig.start(runtime, *script, planner="adaptive", task=task))

    assert "list_items" not in str(rig.model.requests[0])
    assert "list_items" in rig.model.requests[1]["messages"][-1]["content"]
    assert (calls_of(run)[1].ok, run.status) == (True, "completed")


async def test_a_loop_goes_back_to_its_first_result(run_with):
    run = await run_with(item(3), item(3), item(3), say("30."))

    assert (parents(run), run.status) == ([None, 1, 2, 1], "completed")


async def test_giving_up_abandons_the_step_before_it(run_with):
    run = await run_with(item(1), GIVE_UP, call("list_items"), say("There are many."))

    assert (parents(run), run.status) == ([None, 1, None, 3], "completed")


async def test_giving_up_at_once_is_accepted(run_with):
    run = await run_with(GIVE_UP)

    assert (run.stop_reason, run.usage.model_calls) == ("gave_up", 1)


async def test_it_goes_back_no_more_often_than_it_may(run_with):
    script = [turn for n in range(5) for turn in (item(n), GIVE_UP)]
    run = await run_with(*script, planner={"name": "adaptive", "width": 9, "branches": 2})

    assert (parents(run).count(None), run.status) == (3, "incomplete")


@pytest.mark.parametrize("code", [401, 403])
async def test_it_looks_for_no_way_round_an_api_that_says_no(rig, run_with, code):
    rig.shop.faults = {"/items/1": [status(code)]}
    run = await run_with(item(1), GIVE_UP, call("list_items"))

    assert (parents(run), len(rig.shop.received)) == ([None, 1], 1)
    assert rig.model.requests[1]["messages"][-1]["role"] == "tool"
