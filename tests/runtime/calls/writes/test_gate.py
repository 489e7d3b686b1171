"""The write rules, under every planner."""

import asyncio
import re

import pytest

from tests.support.rig import calls_of, forever, until
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import hang_up, status
from treecall.errors import Conflict
from treecall.planners import planner_names

pytestmark = pytest.mark.parametrize("planner", planner_names())

ORDER = call("create_order", item=7)
ON, OFF = call("set_lamp", on=True), call("set_lamp", on=False)
DONE = say("Done.")


async def test_a_write_waits_for_approval_and_then_goes_out_as_shown(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(
            await rig.start(runtime, call("get_item", id=7), ORDER, DONE, planner=planner)
        )
        assert run.status == "waiting_approval"
        assert (run.pending.request.method, run.pending.request.url) == ("POST", f"{rig.shop_url}/orders")
        assert run.pending.request.body == '{"item":7}'
        assert rig.shop.writes == []

        await runtime.decide(run.id, run.pending.id, approve=True)
        run = await runtime.wait(run.id)

    assert (run.status, run.pending) == ("completed", None)
    assert rig.shop.received == [("GET", "/items/7", None), ("POST", "/orders", {"item": 7})]
    assert run.usage.model_calls == len(rig.model.requests) == 3


async def test_a_refusal_is_an_observation_and_is_not_asked_twice(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, ORDER, DONE, planner=planner))
        await runtime.decide(run.id, run.pending.id, approve=False, reason="Too dear.")
        run = await runtime.wait(run.id)

    assert run.pending is None
    assert "refused this write. Too dear." in calls_of(run)[0].observation
    assert rig.shop.writes == []


async def test_of_many_approvals_one_counts(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, DONE, planner=planner))
        decisions = [runtime.decide(run.id, run.pending.id, approve=True) for _ in range(8)]
        outcomes = await asyncio.gather(*decisions, return_exceptions=True)
        await runtime.wait(run.id)

    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == 7
    assert len(rig.shop.writes) == 1


async def test_a_pending_write_survives_a_restart(rig, planner):
    run = await rig.run(ORDER, DONE, planner=planner)
    async with rig.runtime() as runtime:
        await runtime.recover()
        await runtime.decide(run.id, run.pending.id, approve=True)
        assert (await runtime.wait(run.id)).status == "completed"
    assert len(rig.shop.writes) == 1


async def test_an_approval_does_not_outrank_a_policy_that_has_become_deny(rig, planner):
    run = await rig.run(ORDER, DONE, planner=planner)
    async with rig.runtime(writes="deny") as runtime:
        await runtime.decide(run.id, run.pending.id, approve=True)
        assert "no longer allowed" in calls_of(await runtime.wait(run.id))[0].observation
    assert rig.shop.writes == []


async def test_waiting_spends_no_budget(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(
            await rig.start(runtime, ORDER, DONE, planner=planner, budget={"seconds": 1.5})
        )
        await asyncio.sleep(1.5)
        await runtime.decide(run.id, run.pending.id, approve=True)
        assert (await runtime.wait(run.id)).status == "completed"


async def test_deny_sends_nothing(rig, planner):
    run = await rig.run(ORDER, DONE, planner=planner, writes="deny")

    assert "not allowed" in calls_of(run)[0].observation
    assert rig.shop.writes == []


async def test_a_post_listed_as_read_only_needs_no_approval(rig, planner):
    run = await rig.run(ORDER, DONE, planner=planner, read_only=["POST /orders"])

    assert (run.status, calls_of(run)[0].effect) == ("completed", None)


@pytest.mark.parametrize(
    ("script", "fault", "sent"),
    [
        pytest.param([ORDER, ORDER], None, 1, id="a repeat is refused"),
        pytest.param([calls(*[("create_order", {"item": 7})] * 2)], None, 1, id="within a turn too"),
        pytest.param([ORDER, call("create_order", item="7")], None, 1, id="however it is spelled"),
        pytest.param([ORDER, call("get_item", id=1), ORDER], None, 1, id="a read between is no excuse"),
        pytest.param([ON, OFF, ON], None, 3, id="on, off, on"),
        pytest.param([ON, OFF] * 3, None, 4, id="but not for ever"),
        pytest.param(
            [calls(("create_order", {"item": 1}), ("create_order", {"item": 2}))] * 2,
            None,
            2,
            id="a whole turn",
        ),
        pytest.param([ORDER, ORDER], status(429), 2, id="after a certain failure"),
        pytest.param([ORDER, ORDER], status(422), 1, id="not after a lasting 4xx"),
        pytest.param([ORDER, ORDER], status(500), 1, id="not after a 500"),
        pytest.param([ORDER, ORDER], hang_up, 1, id="not after a dropped connection"),
        pytest.param([ORDER, ORDER], forever, 1, id="not after a timeout"),
        pytest.param([ORDER, ON, ORDER], hang_up, 2, id="a doubt outlasts other writes"),
    ],
)
async def test_when_an_identical_write_goes_out_again(rig, planner, script, fault, sent):
    rig.shop.faults["/orders"] = [fault] if fault else []
    await rig.run(*script, DONE, planner=planner, writes="allow", timeout=0.5)

    assert len(rig.shop.writes) == sent


async def test_a_person_can_approve_a_repeat_and_is_warned(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, ORDER, DONE, planner=planner))
        warnings = []
        while run.pending:
            warnings.append(run.pending.warning)
            await runtime.decide(run.id, run.pending.id, approve=True)
            run = await runtime.wait(run.id)

    assert warnings == [None, "This exact write has already succeeded."]
    assert len(rig.shop.writes) == 2


@pytest.mark.parametrize("fault", [None, hang_up])
async def test_no_planner_backtracks_above_a_write(rig, planner, fault):
    rig.shop.faults["/orders"] = [fault] if fault else []
    run = await rig.run(call("get_item", id=1), ORDER, *[GIVE_UP] * 9, planner=planner, writes="allow")

    assert run.status == "incomplete"
    assert {node.parent for node in run.nodes[2:]} == {2}


async def test_a_write_in_flight_when_the_process_stops_is_unknown_and_stays_sent_once(rig, planner):
    rig.shop.faults["/orders"] = [forever]
    async with rig.runtime(writes="allow") as runtime:
        run_id = await rig.start(runtime, ORDER, ORDER, DONE, planner=planner, background=True)
        await until(lambda: rig.shop.writes)
    async with rig.runtime(writes="allow") as runtime:
        await runtime.recover()
        run = await runtime.wait(run_id)

    assert calls_of(run)[0].effect == "unknown"
    assert "may have been made" in calls_of(run)[0].observation
    assert len(rig.shop.writes) == 1


async def test_cancelling_during_a_write_reports_it_as_unknown(rig, planner):
    rig.shop.faults["/orders"] = [forever]
    async with rig.runtime(writes="allow") as runtime:
        run_id = await rig.start(runtime, ORDER, planner=planner)
        await until(lambda: rig.shop.writes)
        run = await runtime.cancel(run_id)

    assert (run.status, calls_of(run)[0].effect) == ("cancelled", "unknown")


async def test_a_cancelled_run_cannot_be_approved(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, planner=planner))
        await runtime.cancel(run.id)
        with pytest.raises(Conflict):
            await runtime.decide(run.id, run.pending.id, approve=True)
    assert rig.shop.writes == []


async def test_a_cancel_that_follows_an_approval_at_once_is_not_lost(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, forever, planner=planner))
        deciding = asyncio.create_task(runtime.decide(run.id, run.pending.id, approve=True))
        await asyncio.sleep(0.001)
        assert (await runtime.cancel(run.id)).status == "cancelled"
        await deciding


async def test_a_second_process_leaves_live_runs_alone(rig, planner):
    async with rig.runtime(writes="allow") as first, rig.runtime(writes="allow") as second:

        async def meanwhile(_):
            await second.recover()
            return DONE

        run = await first.wait(await rig.start(first, ORDER, meanwhile, planner=planner))

    assert (run.status, calls_of(run)[0].effect) == ("completed", "succeeded")


async def test_the_model_is_told_which_write_not_to_repeat_by_its_body(rig, planner):
    await rig.run(ORDER, DONE, planner=planner, writes="allow")
    assert re.search(r'not to be repeated:\n- POST \S+ \{"item": ?7\}: succeeded', rig.model.prompt(-1))
