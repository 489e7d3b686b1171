import pytest

from tests.support.scripted import call, say
from tests.support.shop import status
from treecall.errors import ConfigError
from treecall.planners import planner_names

CHECKED = {"top": {"answer_checks": ["claims"]}, "writes": "allow"}
READ, ORDER = call("get_item", id=7), call("create_order", item=7)
SOUND, CHANGE, FACT = say('"sound"'), say('"change"'), say('"fact"')


async def test_no_answer_is_checked_unless_the_config_says_so(rig):
    assert (await rig.run(READ, say("Ordered."))).usage.model_calls == 2


@pytest.mark.parametrize("planner", planner_names())
async def test_a_sound_answer_costs_one_model_call(rig, planner):
    run = await rig.run(READ, say("Es kostet 70."), SOUND, planner=planner, **CHECKED)

    assert (run.status, run.answer, run.usage.model_calls) == ("completed", "Es kostet 70.", 3)
    assert "Es kostet 70." in rig.model.requests[2]["messages"][-1]["content"]


@pytest.mark.parametrize("planner", planner_names())
async def test_a_change_that_was_only_claimed_can_still_be_made(rig, planner):
    script = READ, say("Commandé."), CHANGE, ORDER, say("C'est commandé."), SOUND
    run = await rig.run(*script, planner=planner, **CHECKED)

    assert (run.status, run.answer, len(rig.shop.writes)) == ("completed", "C'est commandé.", 1)
    questions = [rig.model.requests[at]["messages"][-1]["content"] for at in (2, 5)]
    assert ["create_order(item=7)" in question for question in questions] == [False, True]


async def test_an_objection_forces_no_call(rig):
    run = await rig.run(READ, say("70, in red."), FACT, say("70."), SOUND, **CHECKED)

    assert (run.status, run.answer, len(rig.shop.received)) == ("completed", "70.", 1)
    assert rig.model.requests[3].get("tool_choice") == rig.model.requests[1].get("tool_choice")


async def test_a_second_objection_leaves_the_run_incomplete(rig):
    run = await rig.run(READ, say("Ordered."), CHANGE, say("It is ordered."), CHANGE, **CHECKED)

    assert (run.status, run.answer, run.usage.model_calls) == ("incomplete", "It is ordered.", 5)


async def test_an_answer_that_there_is_no_budget_to_check_is_not_completed(rig):
    run = await rig.run(READ, say("70."), budget={"model_calls": 3}, **CHECKED)

    assert (run.status, run.stop_reason, run.answer) == ("incomplete", "budget", "70.")


async def test_a_verdict_with_its_reason_is_read(rig):
    run = await rig.run(
        READ, say("Ordered."), say("Change: no order was placed."), say("70."), SOUND, **CHECKED
    )

    assert (run.status, run.answer) == ("completed", "70.")


@pytest.mark.parametrize("verdict", [say("I would rather not say."), status(500)])
async def test_an_answer_that_got_no_verdict_is_kept_and_not_completed(rig, verdict):
    run = await rig.run(READ, say("Ordered."), verdict, **CHECKED)

    assert (run.status, run.stop_reason, run.answer) == ("incomplete", "error", "Ordered.")


async def test_a_check_survives_a_wait_for_approval(rig):
    async with rig.runtime(top=CHECKED["top"]) as runtime:
        run = await runtime.wait(await rig.start(runtime, say("Done."), CHANGE, ORDER, say("Done."), SOUND))
        await runtime.decide(run.id, run.pending.id, approve=True)
        run = await runtime.wait(run.id)

    assert (run.status, run.usage.model_calls, len(rig.model.requests)) == ("completed", 5, 5)


async def test_a_check_that_is_not_installed_is_explained(rig):
    with pytest.raises(ConfigError, match="no answer check `claim`; the answer checks are claims"):
        await rig.run(top={"answer_checks": ["claim"]})


async def test_a_chat_without_tools_is_not_checked(rig):
    run = await rig.run(say("A title."), tools=[], **CHECKED)

    assert (run.status, run.usage.model_calls) == ("completed", 1)
