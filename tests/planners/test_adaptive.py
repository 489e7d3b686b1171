import json

import pytest
from aiohttp import web

from tests.support.rig import calls_of
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import status

SORRY = say("Sorry, I could not find it.")


def item(n):
    return call("get_item", id=n)


def parents(run):
    return [node.parent for node in run.nodes]


@pytest.fixture
def run_with(rig):
    return lambda *script, planner="adaptive", **options: rig.run(
        *script, planner=planner, retries=0, **options
    )


async def test_when_nothing_goes_wrong_it_asks_exactly_what_react_asks(rig, run_with):
    script = [item(12), item(34), say("They cost 120 and 340.")]
    adaptive = await run_with(*script)
    await run_with(*script, planner="react")

    def prompts(start):
        return [rig.model.prompt(index) for index in range(start, start + 3)]

    assert prompts(0) == prompts(3)
    assert [(cited.node, cited.call, cited.name) for cited in adaptive.evidence] == [
        (1, 0, "get_item"),
        (2, 0, "get_item"),
    ]


async def test_a_wrong_call_is_mended_where_it_stands(run_with):
    assert parents(await run_with(call("get_item"), item(3), say("30."))) == [None, 1, 2]


async def test_after_two_failures_it_goes_back_to_before_the_first_with_notes(rig, run_with):
    run = await run_with(item(2), item(998), item(999), item(3), say("30."))

    assert (parents(run), run.status) == ([None, 1, 2, 1, 4], "completed")
    assert "- get_item(id=998) -> HTTP 404" in rig.model.prompt(3)


@pytest.mark.parametrize("ending", [SORRY, GIVE_UP])
async def test_an_empty_result_is_blamed_for_what_follows_it(rig, run_with, ending):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response({"total": 0, "hits": []})]
    run = await run_with(item(1), ending, call("list_items"), say("There are many."))

    assert (parents(run), run.status) == ([None, 1, None, 3], "completed")
    assert "Already tried, so try something else:\n- get_item(id=1)" in rig.model.prompt(2)
    assert "Already tried" not in rig.model.prompt(3)


async def test_an_empty_result_may_be_the_answer(rig, run_with):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response([])]
    run = await run_with(item(1), say("There are none."))

    assert (run.status, run.usage.model_calls) == ("completed", 2)


async def test_a_loop_goes_back_to_its_first_result(run_with):
    run = await run_with(item(3), item(3), item(3), say("30."))

    assert (parents(run), run.status) == ([None, 1, 2, 1], "completed")


async def test_one_bad_record_does_not_kill_a_tool(rig, run_with):
    rig.shop.faults = {"/items/1": [status(500)]}
    run = await run_with(item(1), item(2), say("20."), tools=["get_item"])

    assert (parents(run), calls_of(run)[1].ok) == ([None, None, 2], True)


async def test_a_dead_tool_is_refused_from_then_on(rig, run_with):
    rig.shop.faults = {"/items/701": [status(503)], "/items/702": [status(503)]}
    run = await run_with(item(701), item(702), item(3), GIVE_UP)

    assert "out of order" in calls_of(run)[3].observation
    assert rig.model.requests[0]["tools"] == rig.model.requests[-1]["tools"]


async def test_after_an_outage_a_similar_tool_is_retrieved_and_has_to_be_called(rig):
    rig.shop.faults = {"/items/700": [status(503)]}
    turns = [{"calls": [{"name": "get_item", "arguments": {"id": 700}}]}, {"calls": [{"name": "list_items"}]}]
    script = [say(json.dumps(turn)) for turn in (*turns, {"answer": "Many."})]
    top = {"retrieval": {"k": 2, "search_tool": False}}
    async with rig.runtime(top=top, dialect="json", retries=0) as runtime:

        async def only_get_item(*_):
            return [runtime.catalog.tools["get_item"]]

        runtime.retriever.select = only_get_item
        run = await runtime.wait(await rig.start(runtime, *script, planner="adaptive"))

    grammar = json.dumps(rig.model.requests[1]["response_format"])
    assert (run.tools, run.status) == (["get_item", "list_items"], "completed")
    assert "More tools:\nlist_items()" in rig.model.prompt(1)
    assert [f'"{word}"' in grammar for word in ("list_items", "get_item", "answer")] == [True, False, False]


async def test_an_answer_with_every_tool_down_is_not_believed(rig, run_with):
    rig.shop.faults = {"/items/1": [status(503)], "/items": [status(503)]}
    run = await run_with(item(1), say("It is cheap."))

    assert run.status == "incomplete"
    assert run.answer.startswith("I could not finish this task.\n\nWhat failed:\n- get_item(id=1): HTTP 503")


async def test_an_invented_value_is_questioned(rig, run_with):
    run = await run_with(item(123), say("It costs 1,320."), say("It costs 1,230."))

    assert (run.answer, parents(run)) == ("It costs 1,230.", [None, 1, 1])
    assert "1320, which no result shows" in rig.model.prompt(2)


async def test_a_value_that_the_model_stands_by_is_accepted(run_with):
    run = await run_with(item(123), *[say("Seven cost 8610.")] * 2)

    assert (run.status, run.usage.model_calls) == ("completed", 3)


async def test_a_result_from_another_branch_is_shared_and_cited(rig, run_with):
    run = await run_with(item(123), GIVE_UP, item(45), say("1230 and 450."))

    assert '{"id":123,"price":1230}' in rig.model.prompt(3)
    assert [cited.node for cited in run.evidence] == [1, 3]


async def test_part_of_a_task_is_answered_and_marked_incomplete(run_with):
    partly = say("Item 3 costs 30, but I could not find item 999.")
    run = await run_with(item(3), item(999), partly, GIVE_UP, GIVE_UP)

    assert (run.status, run.stop_reason, run.answer) == ("incomplete", "gave_up", partly["content"])


@pytest.mark.parametrize(
    ("turn", "status", "stop_reason", "text"),
    [
        (say("144 times 2 is 288."), "completed", "answered", "288"),
        (GIVE_UP, "incomplete", "gave_up", "A dead end."),
        (SORRY, "incomplete", "gave_up", "Sorry"),
        (call("ask_user", question="Which item?"), "incomplete", "needs_input", "Which item?"),
    ],
)
async def test_one_call_suffices_when_no_tool_is_needed_or_fits(run_with, turn, status, stop_reason, text):
    run = await run_with(turn)

    assert (run.status, run.stop_reason, run.usage.model_calls) == (status, stop_reason, 1)
    assert text in run.answer


async def test_it_looks_for_no_way_round_a_refused_write(rig, run_with):
    run = await run_with(call("create_order", item=1), SORRY, writes="deny")

    assert (run.status, run.usage.model_calls) == ("incomplete", 2)


async def test_going_back_is_limited(rig, run_with):
    failures = [item(n) for n in range(900, 920)]
    planner = {"name": "adaptive", "width": 9, "branches": 2}
    run = await run_with(*failures, planner=planner, budget={"depth": 3})

    assert (parents(run), run.stop_reason) == ([None, 1, None, 3, None, 5, 6], "budget")


@pytest.mark.parametrize(
    "script",
    [
        [item(3), say("Unfortunately it costs 30.")],
        [item(3), say("We don't have it in red, but item 3 costs 30.")],
        [call("create_order", item=1), say("Ordered. Sorry for the wait!")],
        [item(13), item(25), say("Together 380 cents in 2026; one is $1.30.")],
    ],
)
async def test_manners_and_arithmetic_cost_nothing(run_with, script):
    run = await run_with(*script, writes="allow")

    assert (run.status, run.usage.model_calls) == ("completed", len(script))


async def test_a_series_of_empty_results_is_no_reason_to_stop(rig, run_with):
    rig.shop.faults = {f"/items/{n}": [lambda _: web.json_response([])] for n in range(4)}
    run = await run_with(*map(item, range(5)), say("Only item 4."))

    assert (parents(run), run.status) == ([None, 1, 2, 3, 4, 5], "completed")


async def test_finding_none_is_an_answer_once_nothing_else_helps(rig, run_with):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response([])]
    run = await run_with(item(1), SORRY, GIVE_UP)

    assert (run.status, run.answer) == ("completed", SORRY["content"])


@pytest.mark.parametrize(
    ("writes", "faults"), [("deny", []), ("allow", [status(422)]), ("allow", [status(500)])]
)
async def test_a_claim_of_success_does_not_complete_a_write_that_did_not_succeed(
    rig, run_with, writes, faults
):
    rig.shop.faults["/orders"] = faults[:]
    run = await run_with(call("create_order", item=1), say("Your order was placed."), writes=writes)

    assert run.status == "incomplete"


@pytest.mark.parametrize(
    ("script", "faults"),
    [
        ([call("create_order", item=1), call("create_order", item=2)], [status(422)] * 2),
        ([call("create_order", item=1), call("set_lamp", on=True)], [status(422)]),
        ([call("create_order")], []),
    ],
)
async def test_a_failed_write_counts_wherever_it_lies_in_the_tree(rig, run_with, script, faults):
    rig.shop.faults["/orders"] = faults[:]
    run = await run_with(*script, say("Your order was placed."), writes="allow")

    assert run.status == "incomplete"


async def test_an_outage_keeps_the_good_step_before_it(rig, run_with):
    rig.shop.faults["/items"] = [status(503)]
    run = await run_with(item(2), call("list_items"), item(3), say("20 and 30."))

    assert (parents(run), run.status) == ([None, 1, 1, 3], "completed")


async def test_one_record_that_fails_twice_does_not_kill_a_tool(rig, run_with):
    rig.shop.faults["/items/700"] = [status(500)] * 2
    run = await run_with(item(700), item(700), item(2), say("20."))

    assert (calls_of(run)[3].ok, run.status) == (True, "completed")


async def test_a_step_that_looped_once_is_left_at_once_the_second_time(rig, run_with):
    run = await run_with(*[item(3)] * 3, item(4), item(3), say("30 and 40."))

    assert parents(run) == [None, 1, 2, 1, 4, 4]


@pytest.mark.parametrize("second", ["Item 3 costs 30, but I could not find item 999.", "Item 3 costs 30."])
async def test_a_gap_that_was_owned_up_to_is_neither_chased_nor_hidden(run_with, second):
    partly = say("Item 3 costs 30, but I could not find item 999.")
    run = await run_with(item(3), item(999), partly, say(second))

    assert (run.status, run.answer, run.usage.model_calls) == ("incomplete", partly["content"], 4)


async def test_a_doubted_answer_outlives_a_model_that_fails(run_with):
    run = await run_with(item(123), say("Seven cost 8610."), web.json_response({}, status=500))

    assert (run.status, run.answer) == ("incomplete", "Seven cost 8610.")


async def test_one_invented_value_after_another_is_not_an_answer(run_with):
    run = await run_with(item(123), say("It costs 7,777."), say("It costs 8,888."), say("It costs 9,999."))

    assert (run.status, run.answer) == ("incomplete", "It costs 9,999.")


@pytest.mark.parametrize(
    ("task", "script", "hint"),
    [
        ("What is the price of item 123?", [say("It is 7,777.")], "7777, which no result shows"),
        ("What does a Zeppelin cost?", [item(1), say("A Zeppelin costs 10.")], "No result mentions Zeppelin"),
        ("Which is the best thing?", [item(1), say("The best thing is the best.")], "do not hold the answer"),
        ("How many has item 1?", [item(1), say("Item 1 has it.")], "do not hold the answer"),
        ("And how many are left?", [item(1), say("It has a price.")], "do not hold the answer"),
    ],
)
async def test_an_answer_that_rests_on_nothing_sends_the_model_to_an_unused_read(rig, task, script, hint):
    async with rig.runtime() as runtime:
        turns = *script, call("list_items"), say("There are none.")
        run = await runtime.wait(await rig.start(runtime, *turns, planner="adaptive", task=task))

    again = len(script)
    assert hint in rig.model.prompt(again)
    assert "create_order" not in rig.model.prompt(again).rpartition("Now call")[2]
    assert (rig.model.requests[again]["tool_choice"], run.answer) == ("required", "There are none.")


async def test_a_model_that_repeats_a_write_loses_that_tool_for_a_turn(rig, run_with):
    run = await run_with(*[call("create_order", item=1)] * 2, say("Ordered."), writes="allow")

    assert (parents(run), run.status, len(rig.shop.writes)) == ([None, 1, 1], "completed", 1)
    assert "Do not call create_order." in rig.model.prompt(2)


async def asked(rig, task, *script):
    async with rig.runtime(writes="allow", retries=0) as runtime:
        return await runtime.wait(await rig.start(runtime, *script, planner="adaptive", task=task))


async def test_a_write_that_worked_does_not_hide_one_that_failed_beside_it(rig, run_with):
    rig.shop.faults["/orders"] = [status(409)]
    both = calls(("create_order", {"item": 1}), ("create_order", {"item": 2}))

    assert (await run_with(both, say("Both are ordered."), writes="allow")).status == "incomplete"


@pytest.mark.parametrize(
    ("then", "ending", "writes"),
    [
        ([call("create_order", item=3), say("I have ordered it.")], "completed", 1),
        ([say("Done.")], "incomplete", 0),
    ],
)
async def test_a_write_that_is_only_claimed_is_questioned(rig, then, ending, writes):
    run = await asked(rig, "Please order item 3.", say("I have ordered item 3."), *then)

    assert "no call has changed anything" in rig.model.prompt(1)
    assert (run.status, len(rig.shop.writes)) == (ending, writes)


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("Tell me if the order for item 3 was placed.", "It was placed."),
        ("Was item 3 ordered?", "It was ordered."),
        ("Order item 3 if it costs less than 20.", "It costs 30, so I have not ordered it."),
        ("Add 2 and 3.", "I added them: 5."),
    ],
)
async def test_talk_of_a_write_is_no_claim_to_have_made_one(rig, task, answer):
    assert (await asked(rig, task, item(3), say(answer))).status == "completed"


async def test_a_doubted_answer_outlives_a_detour_that_is_given_up(rig):
    script = item(3), say("It costs 30 Euros."), call("list_items"), *[GIVE_UP] * 4
    run = await asked(rig, "What does item 3 cost in Euros?", *script)

    assert (run.status, run.answer) == ("completed", "It costs 30 Euros.")


async def test_an_answer_that_names_an_outage_is_partial(rig, run_with):
    rig.shop.faults["/items/4"] = [status(503)]
    partly = say("Item 3 costs 30. The price of item 4 is unavailable.")
    run = await run_with(calls(("get_item", {"id": 3}), ("get_item", {"id": 4})), partly, GIVE_UP)

    assert (run.status, run.answer) == ("incomplete", partly["content"])


async def test_a_number_with_only_errors_behind_it_is_not_believed(run_with):
    run = await run_with(item(999), say("It costs 45."), GIVE_UP)

    assert (run.status, "45" in run.answer) == ("incomplete", False)


async def test_a_result_that_was_overlooked_may_be_read_again(run_with):
    run = await run_with(item(3), SORRY, say("It costs 30."))

    assert (run.status, run.answer) == ("completed", "It costs 30.")
