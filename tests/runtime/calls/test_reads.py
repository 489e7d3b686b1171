import asyncio

from aiohttp import web

from tests.support.rig import calls_of
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import status
from treecall.models.engines.engine import Message

ITEM = call("get_item", id=3)


async def test_a_call_is_made_and_its_result_reaches_the_model(rig):
    run = await rig.run(ITEM, say("It costs 30."))

    assert (run.status, run.stop_reason, run.answer) == ("completed", "answered", "It costs 30.")
    assert rig.shop.received == [("GET", "/items/3", None)]
    assert '{"id":3,"price":30}' in rig.model.prompt(1)
    assert [(node.id, node.parent) for node in run.nodes] == [(1, None), (2, 1)]
    assert run.usage.model_dump() == {
        "model_calls": 2,
        "tool_calls": 1,
        "prompt_tokens": 200,
        "cached_tokens": 80,
        "completion_tokens": 20,
    }


async def test_wrong_calls_are_explained_and_not_sent(rig):
    run = await rig.run(call("get_item"), call("get_items", id=1), say("Sorry."))

    missing, unknown = calls_of(run)
    assert "id" in missing.observation
    assert "There is no tool 'get_items'" in unknown.observation
    assert "get_item," in unknown.observation
    assert rig.shop.received == []


async def test_only_the_tools_asked_for_can_be_called(rig):
    run = await rig.run(ITEM, say("No."), tools=["list_items"])

    assert [tool["function"]["name"] for tool in rig.model.requests[0]["tools"]] == [
        "list_items",
        "run_sql",
        "run_program",
        "read_reply",
        "ask_user",
        "give_up",
    ]
    assert calls_of(run)[0].ok is False
    assert rig.shop.received == []


async def test_reads_of_one_turn_overlap_and_keep_their_order(rig):
    second_arrived = asyncio.Event()

    async def first(_):
        await second_arrived.wait()
        return web.Response(text="first")

    def second(_):
        second_arrived.set()
        return web.Response(text="second")

    rig.shop.faults = {"/items/1": [first], "/items/2": [second]}
    run = await rig.run(calls(("get_item", {"id": 1}), ("get_item", {"id": 2})), say("Done."))

    assert [made.observation for made in calls_of(run)] == ["first", "second"]


async def test_a_long_reply_is_cut_to_the_budget(rig):
    run = await rig.run(call("list_items"), say("Many."), budget={"observation_tokens": 100})

    assert len(calls_of(run)[0].observation) < 400
    assert "500" in calls_of(run)[0].observation


async def test_branches_share_a_read(rig):
    run = await rig.run(ITEM, GIVE_UP, ITEM, say("30."), planner="dfsdt")

    assert [made.origin for made in calls_of(run)] == ["api", "cache"]
    assert len(rig.shop.received) == run.usage.tool_calls == 1


async def test_the_same_read_on_one_path_is_sent_again_so_polling_works(rig):
    states = ["queued", "running", "running", "done"]
    rig.shop.faults["/items/3"] = [lambda _, state=state: web.Response(text=state) for state in states]
    run = await rig.run(ITEM, ITEM, ITEM, ITEM, say("Done."))

    assert [made.observation for made in calls_of(run)] == states
    assert run.status == "completed"


async def test_three_identical_results_are_a_loop(rig):
    run = await rig.run(ITEM, ITEM, ITEM)

    assert (run.status, run.stop_reason, run.answer) == ("incomplete", "gave_up", "A partial answer.")
    assert len(rig.shop.received) == 3


async def test_a_loop_is_not_sent_again_whatever_the_planner(rig):
    run = await rig.run(ITEM, ITEM, ITEM, ITEM, say("30."), planner="dfsdt")

    assert "loop" in calls_of(run)[3].observation
    assert len(rig.shop.received) == 3


async def test_a_lasting_4xx_is_not_sent_again_until_a_write(rig):
    absent = call("get_item", id=999)
    run = await rig.run(absent, absent, call("create_order", item=1), absent, say("No."), writes="allow")

    assert [made.origin for made in calls_of(run)] == ["api", "runtime", "api", "api"]
    assert "No such item" in calls_of(run)[1].observation


async def test_a_passing_failure_may_be_tried_again(rig):
    rig.shop.faults["/items/3"] = [status(425)]
    run = await rig.run(ITEM, ITEM, say("30."))

    assert calls_of(run)[-1].ok


async def test_a_write_ends_the_sharing_of_reads(rig):
    run = await rig.run(ITEM, call("create_order", item=3), ITEM, say("Done."), writes="allow")

    assert [made.origin for made in calls_of(run)] == ["api", "api", "api"]


async def test_a_secret_pasted_into_a_task_goes_no_further(rig):
    async with rig.runtime(auth={"bearer": "s3cret-token-value"}) as runtime:
        run = await runtime.wait(await runtime.start([Message("user", "Is s3cret-token-value valid?")]))

    assert run.input.endswith("valid?")
    assert "s3cret" not in run.model_dump_json() + rig.model.prompt(0)
