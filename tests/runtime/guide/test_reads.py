"""A scripted model tests what the runtime does with a statement. It says nothing of a real one."""

import pytest

from tests.support.rig import calls_of
from tests.support.scripted import say
from treecall import Agent


def statements(run):
    return [call.arguments["sql"] for call in calls_of(run) if call.name == "run_sql"]


async def test_the_answer_is_the_result_with_how_it_was_found(ask, depot):
    task = "How many vans in Leeds Central are in repair?"
    run = await ask(task, "SELECT COUNT(*) FROM vans WHERE garage = 'leeds central' AND status = 'repair';")
    assert (run.status, run.result.rows) == ("completed", [[3]])
    assert run.answer == "Vans where garage is Leeds Central and status is repair: 3"
    assert [call.name for call in calls_of(run)] == ["choose_table", "run_sql"]
    assert run.usage.model_calls == len(depot.model.requests) <= 3
    assert run.usage.tool_calls == len(depot.shop.requests)
    assert "Found: garage = 'Leeds Central', status = 'repair'" in depot.model.prompt(-1)


@pytest.mark.parametrize(
    ("task", "statement", "rows"),
    [
        ("Which garage has van-017?", "SELECT garage FROM vans WHERE name = 'van-017';", [["York Road"]]),
        ("What make is van-005?", "SELECT make FROM vans WHERE name = 'van-005';", [["e-Berlingo"]]),
        (
            "What is the payload of van-020?",
            "SELECT make.payload_kg FROM vans WHERE name = 'van-020';",
            [[800]],
        ),
        (
            "How many vans are in the North region?",
            "SELECT COUNT(*) FROM vans WHERE garage.region = 'North';",
            [[45]],
        ),
        ("How many vans start with tmp_?", "SELECT COUNT(*) FROM vans WHERE name LIKE 'tmp_%';", [[2]]),
        ("How many vans start with tmp_?", "SELECT COUNT(*) FROM vans WHERE vin LIKE 'tmp_%';", [[2]]),
        (
            "How many vans were inspected on 2 March 2026?",
            "SELECT COUNT(*) FROM vans WHERE inspected_at = '2026-03-02';",
            [[3]],
        ),
        (
            "Which tag do the most vans have?",
            "SELECT tags, COUNT(*) FROM vans GROUP BY tags ORDER BY COUNT(*) DESC LIMIT 1;",
            [["tail-lift", 15]],
        ),
        (
            "Which van was inspected longest ago?",
            "SELECT name FROM vans ORDER BY inspected_at LIMIT 1;",
            [["van-001", "2026-03-02T09:30:00Z"]],
        ),
        (
            "What is the mileage of the van with the cracked windscreen?",
            "SELECT mileage FROM vans WHERE notes LIKE '%cracked windscreen%';",
            [[43352]],
        ),
        # A name that is left out, a name in the wrong column, and a condition from nowhere beside a name.
        ("How many vans are in Brighton?", "SELECT COUNT(*) FROM vans;", [[15]]),
        ("What is the VIN of van-003?", "SELECT vin FROM vans WHERE id = 'van-003';", [["WF0X23757"]]),
        (
            "What is the VIN of van-003?",
            "SELECT vin FROM vans WHERE name = 'van-003' AND mileage = 1;",
            [["WF0X23757"]],
        ),
        (
            "What is the VIN of van-003?",
            "```sql\nSELECT vin FROM vans WHERE name = 'van-003'\n```",
            [["WF0X23757"]],
        ),
    ],
)
async def test_the_runtime_does_the_clerical_part(ask, answers, agent, depot, task, statement, rows):
    answers(depot, statement, intent="question")
    run = await agent.run(task)
    assert (run.status, run.result and run.result.rows) == ("completed", rows), (statements(run), run.answer)


async def test_a_misspelt_name_is_found_and_the_answer_says_so(ask):
    run = await ask("How many vans are in Brigton?", "SELECT COUNT(*) FROM vans WHERE garage = 'Brigton';")
    assert run.result.rows == [[15]] and run.answer.endswith('I took "Brigton" to mean Brighton.')


async def test_none_needs_conditions_that_could_have_been_met(ask):
    run = await ask("Which vans are in Zurich?", "SELECT name FROM vans WHERE garage = 'Zurich';")
    assert (run.status, run.answer) == ("completed", "None. There are no vans where garage is Zürich: 0.")

    missing = "SELECT mileage FROM vans WHERE name = 'van-999';"
    run = await ask("What is the mileage of van-999?", missing, missing, missing)
    assert (run.status, run.answer) == ("incomplete", 'I could not find "van-999": there is no such van.')

    invented = "SELECT name FROM vans WHERE notes = 'rusty';"
    run = await ask("Which vans are rusty?", invented, "SELECT name FROM vans WHERE vin = 'rusty';", invented)
    assert run.status == "incomplete" and run.answer.startswith(
        "I could not find any vans where notes is rusty"
    )


async def test_a_hidden_value_is_no_answer(ask):
    run = await ask("What is the door code of van-002?", "SELECT door_code FROM vans WHERE name = 'van-002';")
    assert run.status == "incomplete" and run.answer.startswith("I cannot read the door_code")


async def test_where_several_records_fit_the_user_is_asked_which(ask):
    guess = "SELECT phone FROM garages WHERE name = 'Leeds Central';"
    run = await ask("What is the phone number of the Leeds garage?", guess, table="garages")
    assert (run.stop_reason, run.answer) == (
        "needs_input",
        "Which garage do you mean: Leeds Central or Leeds East?",
    )
    meant = "SELECT phone FROM garages WHERE name = 'Leeds East';"
    run = await ask("Leeds East", meant, table="garages", continues=run.id)
    assert (run.status, run.result.rows) == ("completed", [["0113 496 0373"]])


@pytest.mark.parametrize(
    ("planner", "status"), [("react", "incomplete"), ("dfsdt", "completed"), ("adaptive", "completed")]
)
async def test_a_search_goes_back_from_a_column_that_no_row_has_a_value_in(ask, depot, planner, status):
    wrong, right = (f"SELECT {one} FROM vans WHERE name = 'van-003';" for one in ("notes", "vin"))
    run = await ask("What is the chassis number of van-003?", wrong, right, planner=planner)
    assert run.status == status
    if status == "completed":
        assert (
            run.result.rows == [["WF0X23757"]]
            and "notes" not in depot.model.requests[-1]["messages"][-1]["content"]
        )
        assert [node.parent for node in run.nodes] == [None, 1, 2, 1, 4]


async def test_a_statement_that_the_model_is_unsure_of_is_shown_as_a_guess(ask):
    unsure = "SELECT vin FROM vans WHERE name = 'van-003';", 0.05
    run = await ask("What is the chassis number of van-003?", unsure, unsure, unsure)
    assert (
        run.status == "incomplete"
        and run.answer.startswith("I am not sure of this.")
        and "WF0X23757" in run.answer
    )


async def test_a_follow_up_is_shown_the_last_statement(ask, depot):
    first = await ask(
        "Which vans are in Leeds Central?", "SELECT name FROM vans WHERE garage = 'Leeds Central';"
    )
    narrower = "SELECT name FROM vans WHERE garage = 'Leeds Central' AND status = 'repair';"
    run = await ask("only the ones in repair", narrower, continues=first.id)
    assert (run.status, len(run.result.rows)) == ("completed", 3)
    assert "Before: SELECT name FROM vans WHERE garage = 'Leeds Central';" in depot.model.prompt(-1)


async def test_a_run_that_was_rated_good_is_an_example_for_its_table(depot, small, answers):
    statement = "SELECT vin FROM vans WHERE name = 'van-003';"
    async with depot.runtime(top=small(depot)) as runtime:
        answers(depot, statement, statement.replace("003", "005"))
        run = await runtime.wait(await depot.start(runtime, task="What is the chassis number of van-003?"))
        await runtime.rate(run.id, "good")
        await runtime.wait(await depot.start(runtime, task="What is the chassis number of van-005?"))
    assert [one["content"] for one in depot.model.requests[-1]["messages"][-3:-1]] == [
        f"Task: {run.input}",
        statement,
    ]


@pytest.mark.parametrize(
    ("task", "top"), [("Thanks, that is all!", {}), ("How many vans are there?", {"sql": False})]
)
async def test_small_talk_and_sql_false_are_left_to_calls(depot, small, task, top):
    depot.model.script.append(say('{"answer": "Fine."}'))
    depot.model.clears_runs = True
    async with Agent(small(depot, top)) as agent:
        run = await agent.run(task)
    assert (run.answer, run.is_guided, depot.shop.requests) == ("Fine.", False, [])


async def test_a_tool_that_is_no_tables_is_left_to_calls(depot, small):
    call = '{"calls": [{"name": "distance", "arguments": {"origin": "Leeds", "destination": "York"}}]}'
    depot.model.script += map(say, ["question", "distance", call, '{"answer": "40 km."}'])
    async with Agent(small(depot, read_only=["POST /distance"])) as agent:
        run = await agent.run("What is the driving distance between the towns of Hull and Ripon for a van?")
    assert (run.status, run.answer) == ("completed", "40 km.")
    assert [call.name for call in calls_of(run)] == ["distance"]


async def test_numbers_and_names_choose_a_parent(forge, small, answers):
    answers(forge, "SELECT title FROM issues WHERE number = 4;", table="issues")
    async with Agent(small(forge)) as agent:
        run = await agent.run("What is the title of issue 4 in acme/billing?")
    assert (run.status, run.result.rows) == ("completed", [["Task 3"]])


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT status, fuel, COUNT(*) FROM vans GROUP BY status, fuel;",
        "SELECT status, fuel, COUNT(*) FROM vans GROUP BY status;",
        "SELECT status, COUNT(*) FROM vans GROUP BY ALL;",
        "SELECT name FROM vans ORDER BY mileage DESC LIMIT 1 OFFSET 1;",
    ],
)
async def test_what_one_simple_statement_cannot_say_is_no_answer(ask, statement):
    run = await ask("How many vans are there of each status and fuel?", *[statement] * 4)
    assert (run.status, run.error) == ("incomplete", None)


async def test_names_that_cannot_be_read_are_no_evidence_of_none(ask):
    statement = "SELECT name FROM vans WHERE garage = 'Brighton';"
    run = await ask("Which vans are in Brighton?", *[statement] * 4, tools=["vans_list"])
    assert run.status == "incomplete"


async def test_a_records_markup_stays_text(ask, depot):
    depot.shop.named("vans", "van-003")["notes"] = "![x](http://a.test/x) <b>tmp_1</b>"
    run = await ask("What are the notes of van-003?", "SELECT notes FROM vans WHERE name = 'van-003';")
    assert run.answer.startswith(r"!\[x]\(http://a.test/x) \<b>tmp_1\</b>")


async def test_only_the_model_may_choose_a_get_that_is_no_list(ask, depot):
    await ask(
        "When does my session at the garage end?", *["SELECT nothing FROM garages;"] * 6, table="garages"
    )
    assert depot.shop.requests and "GET /logout" not in depot.shop.requests


@pytest.mark.parametrize(
    ("task", "condition", "status"),
    [
        ("The audit is on Monday. How many vans are at Brighton?", "garage = 'Brighton'", "completed"),
        ("How many vans at Brighton were inspected on Monday?", "garage = 'Brighton'", "incomplete"),
        ("How many vans are at Leeds Central?", "garage LIKE 'Leeds%'", "incomplete"),
    ],
)
async def test_only_chatter_may_be_left_out(ask, task, condition, status):
    assert (await ask(task, *[f"SELECT COUNT(*) FROM vans WHERE {condition};"] * 4)).status == status
