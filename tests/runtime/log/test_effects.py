"""A run's status follows from what came of its writes, whatever the model says, under every planner."""

import socket

import pytest

from tests.support.rig import calls_of, forever, until
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import DOCUMENT, hang_up, status
from treecall.planners import planner_names

pytestmark = pytest.mark.parametrize("planner", planner_names())

ORDER, LAMP = call("create_order", item=7), call("set_lamp", on=True)
OTHER = call("create_order", item=8)
BOTH = calls(("create_order", {"item": 7}), ("set_lamp", {"on": True}))
LIE = say("It has all been done.")


def effects(run):
    return [one.effect for one in run.effects]


@pytest.mark.parametrize(
    ("script", "fault", "expected", "ends"),
    [
        pytest.param([ORDER], None, ["succeeded"], "completed", id="a success"),
        pytest.param([ORDER, ORDER], None, ["succeeded"], "completed", id="a repeat that was held back"),
        pytest.param([ORDER], status(422), ["failed"], "incomplete", id="a failure"),
        pytest.param(
            [ORDER, OTHER], status(422), ["failed", "succeeded"], "completed", id="a mended failure"
        ),
        pytest.param([ORDER, LAMP], status(422), ["failed", "succeeded"], "incomplete", id="another job"),
        pytest.param([ORDER, LAMP], status(403), ["failed", "succeeded"], "incomplete", id="a forbidden one"),
        pytest.param(
            [LAMP, call("set_lamp", on=False)] * 2 + [LAMP],
            None,
            ["succeeded"] * 4 + ["unsent"],
            "incomplete",
            id="a repeat that was held back although it had been undone",
        ),
        pytest.param([LAMP, ORDER], status(422), ["succeeded", "failed"], "incomplete", id="a late failure"),
        pytest.param([BOTH], status(422), ["failed", "succeeded"], "incomplete", id="half of a turn"),
        pytest.param([call("create_order")], None, ["failed"], "incomplete", id="an invalid call"),
        pytest.param([ORDER, LAMP], status(500), ["unknown", "succeeded"], "incomplete", id="a 500"),
        pytest.param([ORDER], hang_up, ["unknown"], "incomplete", id="a dropped connection"),
    ],
)
async def test_the_status_follows_from_the_effects(rig, planner, script, fault, expected, ends):
    rig.shop.faults["/orders"] = [fault] if fault else []
    run = await rig.run(*script, LIE, planner=planner, writes="allow")

    assert (effects(run), run.status, run.answer) == (expected, ends, LIE["content"])
    assert bool(run.warning) == (ends == "incomplete")


async def test_an_effect_names_its_tool_and_request(rig, planner):
    run = await rig.run(call("get_item", id=7), ORDER, LIE, planner=planner, writes="deny")

    [effect] = run.effects
    assert (effect.tool, effect.request.url, effect.request.body, effect.effect, run.status) == (
        "create_order",
        f"{rig.shop_url}/orders",
        '{"item":7}',
        "denied",
        "incomplete",
    )


async def test_a_write_that_found_no_server_is_not_unknown(rig, planner):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        run = await rig.run(ORDER, LIE, planner=planner, writes="allow", retries=0, base_url=url)

    assert (effects(run), run.status) == (["failed"], "incomplete")


@pytest.mark.parametrize("ending", [LIE, GIVE_UP])
async def test_after_a_refusal_nothing_urges_the_model_on_and_no_search_goes_on(rig, planner, ending):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, ending, LAMP, planner=planner))
        await runtime.decide(run.id, run.pending.id, approve=False)
        run = await runtime.wait(run.id)

    assert (effects(run), run.status, len(run.nodes)) == (["refused"], "incomplete", 2)
    after_the_result = rig.model.prompt(1).partition(calls_of(run)[0].observation)[2]
    assert not {"try", "another", "other", "different", "else"} & set(after_the_result.split())


async def test_a_write_that_was_waiting_when_its_run_was_cancelled_is_unsent(rig, planner):
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, planner=planner))

        assert (effects(run), effects(await runtime.cancel(run.id))) == ([], ["unsent"])


async def test_an_approved_write_whose_operation_was_renamed_is_reported_as_not_sent(
    rig, planner, monkeypatch
):
    run = await rig.run(ORDER, LIE, planner=planner)
    monkeypatch.setitem(DOCUMENT["paths"]["/orders"]["post"], "operationId", "place_order")
    async with rig.runtime() as runtime:
        await runtime.decide(run.id, run.pending.id, approve=True)
        run = await runtime.wait(run.id)

    assert (rig.shop.writes, effects(run), run.status) == ([], ["denied"], "incomplete")
    assert "not sent" in run.warning


async def test_writes_that_wait_on_the_rate_limit_at_a_shutdown_are_sent_after_the_restart(rig, planner):
    rig.model.otherwise = lambda request: (
        LIE
        if any(message["role"] == "tool" for message in request["messages"])
        else call("create_order", item=len(rig.model.requests))
    )
    async with rig.runtime(writes="allow", rate_limit=0.02) as runtime:
        ids = [await rig.start(runtime, planner=planner, background=True) for _ in range(16)]

        async def all_have_a_request():
            runs = [await runtime.get(run) for run in ids]
            return all(run.nodes and run.nodes[0].calls[0].request for run in runs)

        await until(all_have_a_request)
        await until(lambda: len(rig.model.requests) == 17)
    assert len(rig.shop.writes) == 1
    async with rig.runtime(writes="allow") as runtime:
        await runtime.recover()
        runs = [await runtime.wait(run) for run in ids]

    assert {(run.status, *effects(run)) for run in runs} == {("completed", "succeeded")}
    assert len(rig.shop.writes) == 16


async def test_an_approved_write_of_a_foreground_run_is_sent_after_a_restart(rig, planner):
    async with rig.runtime(rate_limit=0.02) as runtime:
        run = await runtime.wait(
            await rig.start(runtime, call("get_item", id=7), ORDER, LIE, planner=planner)
        )
        await runtime.decide(run.id, run.pending.id, approve=True)
    async with rig.runtime() as runtime:
        await runtime.recover()
        run = await runtime.wait(run.id)

    assert (effects(run), run.status, len(rig.shop.writes)) == (["succeeded"], "completed", 1)


async def test_a_write_under_way_when_its_run_is_cancelled_is_unknown(rig, planner):
    rig.shop.faults["/orders"] = [forever]
    async with rig.runtime(writes="allow") as runtime:
        run = await rig.start(runtime, ORDER, planner=planner)
        await until(lambda: rig.shop.writes)

        assert effects(await runtime.cancel(run)) == ["unknown"]


async def test_a_write_that_the_rate_limit_held_back_is_unsent(rig, planner):
    script = call("get_item", id=7), ORDER, LIE
    run = await rig.run(*script, planner=planner, writes="allow", rate_limit=0.001, budget={"seconds": 2})

    assert (effects(run), run.status, rig.shop.writes) == (["unsent"], "incomplete", [])
