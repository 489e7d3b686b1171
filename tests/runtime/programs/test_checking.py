"""A wrong name costs no write."""

import pytest

from tests.support.desk import TOOLS, program
from tests.support.rig import calls_of
from tests.support.scripted import say

WRITE = 'add_note(1, "x")\n'
DONE = say("Done.")


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("close_ticket(1)", "create_ticket"),
        ('edit_ticket(1, stat="closed")', "did you mean `state`"),
        ("edit_ticket(1)", "needs the argument `state`"),
        ("get_ticket(1, 2)", "takes id"),
        ('for one in list_tickets()["tickets"]:\n  print(one["number"])', "no key 'number'"),
        ('print(list_tickets()["items"])', "tickets"),
        ("get_ticket = lambda n: {}", "cannot be redefined"),
        ("def edit_ticket(): pass", "cannot be redefined"),
        ("print(true)", "`True`"),
        ("statistics.mean([1])", "import statistics"),
        ("import requests", "no module `requests`"),
        ("await get_ticket(1)", "no async"),
        ("print(", "SyntaxError"),
        ("_tc_call('add_note', [])", "is taken"),
        ("lazy = (add_note(n, 'x') for n in [1, 2])", "for loop"),
    ],
)
async def test_it_is_not_run_and_the_run_is_not_completed(desk, mistake, advice):
    run = await desk.run(program(WRITE + mistake), DONE, tools=TOOLS, writes="allow")

    (made,) = calls_of(run)
    assert made.observation.startswith("Not run. Line") and advice in made.observation
    assert (desk.shop.received, run.status) == ([], "incomplete")


async def test_a_mended_program_makes_up_for_it(desk):
    run = await desk.run(program(WRITE + "nope()"), program(WRITE), DONE, tools=TOOLS, writes="allow")

    assert (run.status, [one.effect for one in run.effects]) == ("completed", ["succeeded"])


async def test_keys_are_checked_in_earlier_variables_and_against_learned_shapes(desk):
    wrong = program(WRITE + 'print(team["members"][0]["name"])')
    run = await desk.run(program("team = get_team()"), wrong, DONE, tools=TOOLS, writes="allow")

    assert "It has: login" in calls_of(run)[1].observation
    assert desk.shop.writes == []


async def test_a_key_that_the_document_lacks_passes_once_a_reply_has_had_it(desk):
    desk.shop.tickets[0]["extra"] = "x"
    script = program("get_ticket(1)"), program('add_note(1, get_ticket(1)["extra"])'), DONE

    assert (await desk.run(*script, tools=TOOLS, writes="allow")).status == "completed"


async def test_a_missing_function_cannot_be_faked(desk):
    fake = 'close_all = lambda: "closed"\nprint(close_all())'
    real = 'def close_all():\n  edit_ticket(1, "closed")\nclose_all()'
    run = await desk.run(*map(program, ["close_all()", fake, real]), DONE, tools=TOOLS, writes="allow")

    assert [made.program for made in calls_of(run)] == ["refused", "refused", "finished"]


async def test_an_unknown_function_brings_real_ones_on_offer(desk):
    script = program("get_team()"), program('print(get_team()["lead"])'), DONE
    async with desk.runtime(top={"retrieval": {"k": 1}}) as runtime:
        run = await runtime.wait(await desk.start(runtime, *script, task="Add a note to a ticket."))

    assert "You can now also call: get-team" in calls_of(run)[0].observation
    assert calls_of(run)[1].observation == "a"
