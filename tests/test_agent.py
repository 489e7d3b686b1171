import asyncio
import datetime
from decimal import Decimal

import pytest
from pydantic import BaseModel, Field

from tests.support.rig import calls_of, forever, until
from tests.support.scripted import call, say
from treecall import Agent
from treecall.errors import ConfigError


class Place(BaseModel):
    city: str


def forecast(place: Place, day: datetime.date, json: bool = Field(False)) -> dict:
    """The weather on a day."""
    return {"city": place.city, "weekday": day.strftime("%A"), "json": json}


async def test_a_function_gets_typed_arguments_beside_the_apis_tools(rig):
    arguments = {"place": {"city": "Oslo"}, "day": "2026-01-01"}
    rig.model.script += [call("forecast", **arguments), call("forecast", **arguments | {"day": "soon"})]
    rig.model.script += [call("get_item", id=3), say("Done.")]
    async with Agent(rig.settings(), reads=[forecast]) as agent:
        good, bad, http = calls_of(await agent.run("Go."))

    assert (good.observation, http.ok) == ('{"city":"Oslo","weekday":"Thursday","json":false}', True)
    assert bad.observation.startswith("HTTP 422: day:")
    assert rig.model.requests[0]["tools"][4]["function"]["description"] == "The weather on a day."


async def test_a_write_waits_for_approval_and_is_made_once(rig):
    sent = []

    async def send_mail(to: str):
        sent.append(to)

    rig.model.script += [
        call("send_mail", to="a"),
        say("Sent."),
        *[call("send_mail", to="b")] * 2,
        say("No."),
    ]
    async with Agent(rig.settings(), writes=[send_mail]) as agent:
        paused = await agent.run("Mail a.")
        assert (paused.pending.request.body, sent) == ('{"to":"a"}', [])
        assert (await agent.decide(paused, approve=True)).answer == "Sent."
    async with Agent(rig.settings(), writes=[send_mail], approve=lambda write: not write.warning) as agent:
        assert [one.effect for one in (await agent.run("Mail b.")).effects] == ["succeeded", "refused"]
    assert sent == ["a", "b"]


async def test_an_exception_is_an_observation_and_leaves_a_write_in_doubt(rig):
    def pay():
        raise KeyError("card")

    rig.model.script.append(call("pay"))
    async with Agent(rig.settings(), writes=[pay], approve=lambda _: True) as agent:
        [made] = calls_of(await agent.run("Pay."))

    assert (made.effect, "KeyError: 'card'" in made.observation) == ("unknown", True)


async def test_cancelling_the_call_cancels_the_run(rig):
    rig.model.script.append(forever)
    async with Agent(rig.settings()) as agent:
        running = asyncio.create_task(agent.run("Wait."))
        await until(lambda: rig.model.requests)
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
        async with rig.runtime() as runtime:
            assert (await runtime.store.page(status="cancelled"))[1] == 1


def opaque(lock: asyncio.Lock):
    return lock


@pytest.mark.parametrize(
    ("reads", "problem"), [([lambda: 1], "name"), ([forecast] * 2, "name"), ([opaque], "plain types")]
)
def test_a_function_that_cannot_be_a_tool_is_refused(reads, problem):
    with pytest.raises(ConfigError, match=problem):
        Agent(reads=reads)


CLOSE = "UPDATE tickets SET state = 'closed' WHERE id <= 3"


def decisions_in(run):
    return [entry for entry in run.entries if entry.event.type == "approval_decided"]


async def test_the_rest_of_a_plan_is_left_out(desk):
    async with Agent(desk.settings()) as agent:
        run = await agent.sql(CLOSE)
        run = await agent.decide(run, approve=True, ids=[run.pending.batch[1].id], refuse_rest=True)

    assert (run.pending, desk.shop.written, len(decisions_in(run))) == (None, [2], 1)


async def test_the_answers_about_each_row_make_one_decision(desk):
    asked = []

    async def approve(write):
        asked.append((write.request.url[-1], len(write.batch)))
        return not write.request.url.endswith("/2")

    async with Agent(desk.settings(), approve=approve) as agent:
        run = await agent.sql(CLOSE)

    assert asked == [("1", 3), ("2", 2), ("3", 1)]
    assert (desk.shop.written, len(decisions_in(run))) == ([1, 3], 1)


async def test_a_run_is_undone(desk):
    async with Agent(desk.settings(writes="allow")) as agent:
        run = await agent.sql(CLOSE)
        paused = await agent.undo(run)
        assert (paused.undoes, len(paused.pending.batch), len(desk.shop.writes)) == (run.id, 3, 3)
        undone = await agent.decide(paused, approve=True, ids=[one.id for one in paused.pending.batch])

    assert (undone.status, {one["state"] for one in desk.shop.tickets}) == ("completed", {"open"})


async def test_a_function_that_takes_a_decimal_gets_every_digit(rig):
    got = []

    def quote(amount: Decimal, rate: float) -> str:
        got.append((amount, rate))
        return "Quoted."

    code = "print(quote(amount=1.000000000000000001, rate=0.33333333333333333333))"
    rig.model.script += [call("run_program", code=code), say("Done.")]
    async with Agent(rig.settings(), reads=[quote]) as agent:
        await agent.run("Do the task.")
    assert got == [(Decimal("1.000000000000000001"), 1 / 3)]
