import asyncio
from functools import partial

import pytest
from aiohttp import web

from tests.support.rig import forever
from tests.support.scripted import call, calls, say
from tests.support.shop import status
from treecall import Agent
from treecall.errors import Conflict, NotFound

ORDER = call("create_order", item=3)


async def test_a_follow_up_has_the_conversation_and_the_results_of_every_earlier_run(rig):
    rig.model.clears_runs = True
    rig.model.script += [
        call("get_item", id=3),
        say("Cheap."),
        call("ask_user", question="How many?"),
        say("Fine."),
    ]
    async with Agent(rig.settings()) as agent:
        first = await agent.run("What about item 3?")
        second = await agent.run("Order it.", continues=first)
        third = await agent.run("Two.", continues=second.id)

    messages = [one["content"] for one in rig.model.requests[-1]["messages"][1:]]
    assert messages[0].startswith("What about item 3?") and '"price":30' in messages[0]
    assert messages[1:] == ["Cheap.", "Order it.", "How many?", "Two."]
    assert (third.continues, third.conversation, third.input) == (second.id, first.id, "Two.")


async def test_a_large_reply_is_cut_anew_for_the_new_question(rig):
    rig.model.script += [call("list_items"), say("There are many."), say("Yes.")]
    async with Agent(rig.settings()) as agent:
        first = await agent.run("List the items.")
        await agent.run("Is there an item number 437?", continues=first)
    assert "number 437" not in rig.model.prompt(1) and '"item number 437"' in rig.model.prompt(2)
    assert "r1" not in rig.model.requests[2]["messages"][1]["content"]


async def test_earlier_results_stay_within_a_budget_and_give_way(rig):
    overflow = partial(
        web.json_response,
        {"error": {"message": "This model's maximum context length is 9 tokens."}},
        status=400,
    )
    async with Agent(rig.settings(top={"budget": {"observation_tokens": 100}})) as agent:
        run = None
        for _ in range(12):
            rig.model.script += [call("list_items"), say("Many.")]
            run = await agent.run("Again.", continues=run)
        assert 1 < rig.model.prompt(-2).count("list_items()") <= 5

        rig.model.otherwise = lambda body: (
            overflow() if "list_items()" in str(body["messages"]) else say("Done.")
        )
        assert (await agent.run("Last.", continues=run)).status == "completed"
    assert "list_items()" not in rig.model.prompt(-1) and "Last." in rig.model.prompt(-1)


async def test_tools_that_were_used_stay_on_offer(rig):
    rig.model.script += [call("set_lamp", on=True), say("On."), say("30.")]
    top = {"retrieval": {"k": 1, "encoder": "none", "encoder_url": f"{rig.model_url}/v1"}}
    async with Agent(rig.settings(top=top, writes="allow")) as agent:
        first = await agent.run("Go.", tools=["set_lamp"])
        assert (await agent.run("Get an item's price", continues=first)).tools[:2] == ["get_item", "set_lamp"]


async def test_only_a_run_that_has_stopped_can_be_followed_up(rig):
    async with rig.runtime() as runtime:
        running = await rig.start(runtime, forever)
        with pytest.raises(Conflict, match="not ended"):
            await runtime.follow_up(running, "And?")
        with pytest.raises(NotFound):
            await runtime.follow_up("run_none", "And?")


@pytest.mark.parametrize("at_once", [False, True])
async def test_a_write_that_waits_in_two_runs_is_sent_once(rig, at_once):
    rig.model.script += [ORDER, ORDER]
    async with Agent(rig.settings()) as one, Agent(rig.settings()) as other:
        first = await one.run("Order item 3.")
        second = await other.run("Yes, approve it.", continues=first)
        assert f"waits in {first.id}" in second.pending.warning

        deciding = one.decide(first, approve=True), other.decide(second, approve=True)
        for group in [deciding] if at_once else zip(deciding[::-1]):
            await asyncio.gather(*group, return_exceptions=True)  # The later one may have been withdrawn.
        ended = [await agent._runtime.wait(run.id) for agent, run in ((one, first), (other, second))]

    assert len(rig.shop.writes) == 1
    assert sorted(run.effects[0].effect for run in ended) == ["succeeded", "unsent"]


async def test_a_write_that_was_sent_can_be_approved_again_with_a_warning(rig):
    rig.model.script += [ORDER, say("Ordered."), ORDER]
    async with Agent(rig.settings()) as agent:
        first = await agent.decide(await agent.run("Order item 3."), approve=True)
        second = await agent.run("Another.", continues=first)
        assert f"already sent in {first.id}" in second.pending.warning
        await agent.decide(second, approve=True)
    assert len(rig.shop.writes) == 2


async def test_a_yes_gets_no_write_past_the_check_while_one_like_it_waits(rig):
    rig.model.script += [ORDER, say("read"), call("create_order", item=4)]
    async with Agent(rig.settings(writes="requested")) as agent:
        second = await agent.run("Yes.", continues=await agent.run("The price?"))
    assert "still waits" in second.pending.warning and rig.shop.writes == []


async def test_a_twin_is_warned_and_held_after_a_success_but_not_after_a_failure(rig):
    rig.shop.faults["/orders"] = [status(401)]
    async with rig.runtime() as runtime:

        async def approved(run):
            await runtime.decide(run.id, run.pending.id, approve=True, refuse_rest=True)
            return (await runtime.wait(run.id)).effects[0].effect

        def with_another(item):  # So that no plan is withdrawn for being the same as another.
            return calls(("create_order", {"item": 3}), ("create_order", {"item": item}))

        runs = [await runtime.wait(await rig.start(runtime, with_another(10)))]
        for item in (11, 12):
            rig.model.script.append(with_another(item))
            runs.append(await runtime.wait(await runtime.follow_up(runs[-1].id, "Yes.")))

        assert [await approved(run) for run in runs[1:]] == ["failed", "succeeded"]
        assert "has sent the same" in (await runtime.get(runs[0].id)).pending.warning
        assert await approved(runs[0]) == "unsent"


async def test_results_do_not_follow_other_credentials(rig):
    rig.model.script += [call("get_item", id=3), say("Cheap.")]
    async with Agent(rig.settings(auth={"bearer": {"from_header": "X-Token"}})) as agent:
        first = await agent.run("What does item 3 cost?", headers={"X-Token": "alice"})
        with pytest.raises(NotFound):
            await agent.run("Go on.", continues=first, headers={"X-Token": "bobby"})
        await agent.run("Go on.", continues=first, headers={"X-Token": "alice"})
    assert '"price":30' in rig.model.prompt(2)
