"""A run is `completed` only if it did what its answer needs. The encoder is real, and the model scripted."""

import pytest
from aiohttp import web

from tests.support.desk import program
from tests.support.scripted import call, say
from tests.support.shop import status
from treecall.models.engines.engine import Message
from treecall.runtime.grounds import NOTHING_CHANGED, NOTHING_READ, READS_FAILED
from treecall.runtime.log.events import Consulted


async def ran(rig, task, *script, top=None, **options):
    async with rig.runtime(writes="allow", retries=0, top=top) as runtime:
        return await runtime.wait(await rig.start(runtime, *script, task=task, **options))


def questions(run):
    return sum(isinstance(entry.event, Consulted) for entry in run.entries)


@pytest.mark.parametrize(
    "step",
    [
        call("get_ticket", id=1),
        program("try:\n    get_ticket(id=1)\nexcept Exception:\n    print(3)"),
        call("run_sql", sql="SELECT hours FROM tickets WHERE id = 1"),
    ],
)
async def test_an_answer_after_reads_that_all_failed_is_incomplete(desk, step):
    desk.shop.faults = {"/tickets/1": [status(500)] * 5, "/tickets": [status(500)] * 5}
    run = await ran(desk, "Do the task.", step, say("3 hours."))
    assert (run.status, run.warning, questions(run)) == ("incomplete", READS_FAILED, 0)


@pytest.mark.parametrize(("verdict", "ending"), [("no", "completed"), ("yes", "incomplete")])
async def test_a_missing_record_grounds_only_the_answer_that_it_is_missing(desk, verdict, ending):
    run = await ran(desk, "Is there a ticket 99?", call("get_ticket", id=99), say("It is so."), say(verdict))
    assert run.status == ending


@pytest.mark.parametrize(
    ("task", "before", "warning"),
    [
        ("How many tickets are open?", [], NOTHING_READ),
        ("Delete item 7", [], NOTHING_CHANGED),
        ("Please close ticket 7", [call("get_ticket", id=7)], NOTHING_CHANGED),
    ],
)
@pytest.mark.parametrize("verdict", [say("yes"), say("Hard to say."), status(500), say("No.")])
async def test_a_doubtful_run_completes_only_if_the_model_clears_it(desk, task, before, warning, verdict):
    run = await ran(desk, task, *before, say("So it is."), verdict)
    expected = ("completed", "") if verdict == say("No.") else ("incomplete", warning)
    assert (run.status, run.warning, run.answer) == (*expected, "So it is.")
    assert len(desk.model.requests) == len(before) + 2


@pytest.mark.parametrize(
    ("task", "before", "tools"),
    [
        ("Hello!", [], None),
        ("Do the task.", [], None),
        ("Delete item 7", [], []),
        ("Who owns ticket 7?", [call("get_ticket", id=7)], None),
        ("Please close ticket 7", [call("edit_ticket", id=7, state="closed")], None),
        ("Reopen ticket 7", [call("run_sql", sql="UPDATE tickets SET state = 'open' WHERE id = 7")], None),
    ],
)
async def test_an_ordinary_run_costs_no_question(desk, task, before, tools):
    run = await ran(desk, task, *before, say("So it is."), tools=tools)
    assert (run.status, run.warning, questions(run)) == ("completed", "", 0)


@pytest.mark.parametrize(("task", "warning"), [("Who owns it?", ""), ("Now delete it", NOTHING_CHANGED)])
async def test_recalled_results_ground_an_answer_but_no_change(desk, task, warning):
    async with desk.runtime() as runtime:
        first = await desk.start(runtime, call("get_ticket", id=7), say("Here."), task="Show ticket 7")
        await runtime.wait(first)
        desk.model.script += [say("So it is."), say("yes")]
        run = await runtime.wait(await runtime.follow_up(first, task))
    assert run.warning == warning


@pytest.mark.parametrize(("reply", "warning"), [("yes, go ahead", NOTHING_CHANGED), ("Thanks!", "")])
async def test_a_go_ahead_orders_what_the_message_before_it_did(desk, reply, warning):
    desk.model.script += [say("Done."), say("yes")]
    chat = [Message("user", "Delete ticket 7"), Message("assistant", "Sure?"), Message("user", reply)]
    async with desk.runtime() as runtime:
        assert (await runtime.wait(await runtime.start(chat))).warning == warning


def capped(_):
    return web.json_response({"tickets": [{"id": 1}], "total": 1, "incomplete_results": True})


COUNT = program("print(len(list_tickets()['tickets']))")


@pytest.mark.parametrize("after", [[], [call("get_ticket", id=1)]])
async def test_a_list_that_a_program_could_not_finish_reaches_the_answer(desk, after):
    desk.shop.faults["/tickets"] = [capped]
    run = await ran(desk, "Do the task.", COUNT, *after, say("One."))
    assert run.status == "incomplete" and "Not every row of list_tickets could be read" in run.answer


async def test_a_list_that_was_read_whole_later_needs_no_notice(desk):
    desk.shop.faults["/tickets"] = [capped]
    run = await ran(desk, "Do the task.", COUNT, program("print(list_tickets()['total'])"), say("12."))
    assert (run.status, run.answer) == ("completed", "12.")


async def test_a_notice_stands_beside_an_answer_that_has_a_schema(desk):
    desk.shop.faults["/tickets"] = [capped]
    desk.model.otherwise = say('{"n": 1}')
    run = await ran(desk, "Do the task.", COUNT, answer_schema={"type": "object"})
    assert (run.status, run.answer) == ("incomplete", '{"n": 1}') and "Not every row" in run.warning


@pytest.mark.parametrize(
    ("task", "offset", "ending", "is_told"),
    [
        ("How many tickets are open?", 0, "incomplete", True),
        ("Who owns ticket 2?", 0, "completed", True),
        ("How many tickets are open?", 10, "completed", False),
    ],
)
async def test_an_answer_from_one_page_says_that_there_are_more(desk, task, offset, ending, is_told):
    run = await ran(desk, task, call("list_tickets", offset=offset), say("So it is."))
    assert (run.status, "has more pages" in run.answer) == (ending, is_told)


@pytest.mark.parametrize(
    ("before", "verdicts", "warning"),
    [
        ([call("get_ticket", id=7)], ["yes"], NOTHING_CHANGED),
        ([call("get_ticket", id=7)], ["no"], ""),
        ([], ["no", "yes"], NOTHING_READ),
        ([], ["no", "no"], ""),
    ],
)
async def test_without_an_encoder_the_model_judges_the_task(desk, tmp_path, before, verdicts, warning):
    top = {"retrieval": {"encoder": str(tmp_path / "absent")}}
    run = await ran(desk, "Ticket 7.", *before, say("Done."), *map(say, verdicts), top=top)
    assert (run.warning, questions(run)) == (warning, len(verdicts))
