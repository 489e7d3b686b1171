import pytest

from tests.support.desk import program
from tests.support.scripted import say


async def endings(desk, task, *programs, profile="small", tools=None):
    model = desk.settings()["model"] | {"profile": profile}
    async with desk.runtime(top={"model": model, "retrieval": {"k": 10}}) as runtime:
        run = await desk.start(runtime, *map(program, programs), say("Done."), task=task, tools=tools)
        return [call.program for node in (await runtime.wait(run)).nodes for call in node.calls]


async def test_a_number_is_refused_until_it_has_been_seen(desk):
    guess, look_up = "print(get_ticket(id=1))", "print([t['id'] for t in list_tickets()['tickets']])"
    assert (
        await endings(desk, "The printer?", guess, guess, look_up, guess)
        == ["refused"] * 2 + ["finished"] * 2
    )


@pytest.mark.parametrize(
    ("task", "options"),
    [("Show #007.", {}), ("Show it.", {"profile": "standard"}), ("Show it.", {"tools": ["get_ticket"]})],
)
async def test_but_not_if_the_user_gave_it_or_the_model_is_able_or_nothing_lists_it(desk, task, options):
    assert await endings(desk, task, "print(get_ticket(7))", **options) == ["finished"]


@pytest.mark.parametrize(("profile", "guess"), [("small", 1), ("standard", 99_999)])
async def test_after_the_look_up_the_model_is_led_back_to_the_call_that_needed_it(desk, profile, guess):
    look_up, again = "print(list_tickets()['tickets'][1]['id'])", "print(get_ticket(id=2))"
    await endings(desk, "The printer?", f"print(get_ticket(id={guess}))", look_up, again, profile=profile)
    assert ["still needs get_ticket" in desk.model.prompt(at) for at in (1, 2, 3)] == [False, True, False]
