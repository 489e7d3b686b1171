import pytest

from treecall import Agent


async def test_a_change_goes_to_the_record_that_the_task_names(ask, depot):
    statement = (
        "UPDATE vans SET garage = 'brighton', mileage = 11213, notes = 'Moved' WHERE name = 'van-003';"
    )
    run = await ask("Move van-003 to Brighton.", statement, table="UPDATE vans")
    van = depot.shop.named("vans", "van-003")
    assert run.status == "completed" and run.answer.startswith(
        "Done: set garage to Brighton in vans where name is van-003."
    )
    assert (van["garage"]["id"], van["notes"]) == (depot.shop.named("garages", "Brighton")["id"], "")
    assert depot.shop.writes == [f"PATCH /vans/{van['id']}/"]


async def test_a_name_that_the_model_drops_is_put_back(ask, depot):
    await ask("Retire van-003.", "UPDATE vans SET status = 'retired';", table="UPDATE vans")
    assert depot.shop.writes == [f"PATCH /vans/{depot.shop.named('vans', 'van-003')['id']}/"]


async def test_adding_to_a_list_keeps_the_rest(ask, depot):
    await ask(
        "Tag van-004 as chilled.",
        "UPDATE vans SET tags = ['chilled'] WHERE name = 'van-004';",
        table="UPDATE vans",
    )
    assert depot.shop.named("vans", "van-004")["tags"] == ["tail-lift", "chilled"]


async def test_a_record_of_a_table_without_names_is_written_by_its_key(ask, depot):
    statement = (
        "UPDATE vans SET make = 'Transit L2' WHERE name = 'van-011' AND make.designation = 'Transit L2';"
    )
    await ask("Change the make of van-011 to Transit L2.", statement, table="UPDATE vans")
    assert depot.shop.named("vans", "van-011")["make"]["id"] == depot.shop.records["makes"][0]["id"]


async def test_a_new_row_gets_only_what_the_task_gives(ask, depot):
    statement = "INSERT INTO vans (name, garage, notes) VALUES ('van-900', 'Leeds East', 'Brand new');"
    run = await ask("Add a van called van-900 to Leeds East.", statement, table="INSERT INTO vans")
    assert run.status == "completed" and "Brand new" not in run.effects[0].request.body
    assert (
        depot.shop.named("vans", "van-900")["garage"]["id"] == depot.shop.named("garages", "Leeds East")["id"]
    )


async def test_of_two_names_that_are_alike_the_very_one_is_changed(ask, depot):
    depot.shop.records["vans"][0]["name"], depot.shop.records["vans"][1]["name"] = "pool_cars", "pool_car"
    await ask(
        "Delete the van pool_car.", "DELETE FROM vans WHERE name = 'pool_car';", table="DELETE FROM vans"
    )
    assert [one["name"] for one in depot.shop.records["vans"][:2]] == ["pool_cars", "van-002"]


@pytest.mark.parametrize(
    ("task", "statement", "why"),
    [
        ("Delete the old vans.", "DELETE FROM vans;", "does not clearly name the records"),
        (
            "Delete the vans at Brigton that are in repair.",
            "DELETE FROM vans WHERE garage = 'Brigton' AND status = 'repair';",
            '"Brigton" may not mean Brighton',
        ),
        (
            "Delete the diesel vans that are in repair.",
            "DELETE FROM vans WHERE fuel = 'Diesel';",
            "does not use repair",
        ),
        (
            "Take the chilled tag off van-006.",
            "DELETE FROM vans WHERE name = 'van-006' AND tags = 'chilled';",
            "take something off the record's list",
        ),
        ("Delete van-050.", "DELETE FROM vans WHERE name >= 'van-050';", "does not clearly name"),
        ("Delete van-050.", "DELETE FROM vans WHERE name != 'van-050';", "does not clearly name"),
        (
            "Delete van-003.",
            "DELETE FROM vans WHERE name = 'van-003' OR name LIKE 'van-01%';",
            "does not clearly name",
        ),
        ("Delete the garage Brighton.", "DELETE FROM vans WHERE name = 'Brighton';", "about Brighton itself"),
        (
            "Delete the vans whose notes start with tmp.",
            "DELETE FROM vans WHERE notes LIKE 'tmp%';",
            "may mean notes",
        ),
        (
            "Delete van-003 if it is over a million miles.",
            "DELETE FROM vans WHERE name = 'van-003' AND mileage > 1000000;",
            "a condition on mileage",
        ),
        (
            "Lösche die Vans in repair außer van-004.",
            "DELETE FROM vans WHERE status = 'repair';",
            "van-004 alone",
        ),
        ("Delete van-006.", ("DELETE FROM vans WHERE name = 'van-006';", 0.1), "unsure of its statement"),
    ],
)
async def test_a_write_in_doubt_waits_for_a_person_even_under_allow(ask, agent, depot, task, statement, why):
    run = await ask(task, statement, table="DELETE FROM vans")
    assert (run.status, depot.shop.writes) == ("waiting_approval", []) and why in run.pending.why
    asked = len(depot.model.requests)
    run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])
    assert run.status == "completed" and run.answer.startswith("Done: delete vans")
    assert len(depot.shop.writes) == len(run.effects) > 0 and len(depot.model.requests) == asked


@pytest.mark.parametrize(
    ("task", "statement", "answer"),
    [
        (
            "Retire van-999.",
            "UPDATE vans SET status = 'retired' WHERE name = 'van-999';",
            "I could not find any vans",
        ),
        (
            "Set the VIN of van-003 to X1.",
            "UPDATE vans SET vin = 'X1' WHERE name = 'van-003';",
            "I cannot change any van's vin",
        ),
        (
            "Retire the van that broke down.",
            "UPDATE vans SET status = 'retired' WHERE mileage = 500;",
            "I cannot do that",
        ),
        ("Retire van-003.", "DELETE FROM vans WHERE name = 'van-003';", "I cannot do that"),
        (
            "Retire van-003.",
            "UPDATE garages SET status = 'retired' WHERE name = 'van-003';",
            "I cannot do that",
        ),
        (
            "Retire the vans in repair except van-004.",
            "UPDATE vans SET status = 'retired' WHERE status = 'repair';",
            "I cannot do that",
        ),
    ],
)
@pytest.mark.parametrize("planner", ["adaptive", "dfsdt"])
async def test_a_write_never_moves_to_another_table_or_verb(ask, depot, task, statement, answer, planner):
    run = await ask(task, statement, statement, table="UPDATE vans", planner=planner)
    assert (run.status, depot.shop.writes) == ("incomplete", []) and run.answer.startswith(answer)
    assert sum(call.name == "choose_table" for node in run.nodes for call in node.calls) == 1


async def test_a_name_that_two_records_have_is_a_question(ask, depot):
    depot.shop.records["vans"][5]["name"] = "van-004"
    run = await ask("Delete van-004.", "DELETE FROM vans WHERE name = 'van-004';", table="DELETE FROM vans")
    assert (run.stop_reason, depot.shop.writes) == ("needs_input", []) and "Which do you mean" in run.answer


async def test_now_retire_them_is_about_the_very_rows_of_the_answer(ask, depot):
    found = "SELECT name FROM vans WHERE garage = 'Leeds Central' AND status = 'repair';"
    first = await ask("Which vans in Leeds Central are in repair?", found)
    wider = "UPDATE vans SET status = 'retired' WHERE garage = 'Leeds Central';"
    run = await ask("now retire them", wider, table="UPDATE vans", continues=first.id)
    assert run.status == "completed" and [row[1] for row in run.result.rows] == [
        row[0] for row in first.result.rows
    ]


async def test_a_new_order_in_a_conversation_keeps_its_own_conditions(ask, depot):
    first = await ask("Which vans are in Brighton?", "SELECT name FROM vans WHERE garage = 'Brighton';")
    statement = "DELETE FROM vans WHERE inspected_at IS NULL;"
    run = await ask(
        "Delete every van that was never inspected.", statement, table="DELETE FROM vans", continues=first.id
    )
    assert run.status == "completed" and len(depot.shop.writes) == 9
    assert all(one["inspected_at"] for one in depot.shop.records["vans"])


async def test_a_refused_write_is_not_tried_in_another_way(depot, small, answers):
    answers(depot, "DELETE FROM vans WHERE name = 'van-004';", table="DELETE FROM vans")
    async with Agent(small(depot, writes="ask")) as agent:
        run = await agent.decide(await agent.run("Delete van-004."), approve=False)
    assert (run.status, depot.shop.writes) == ("incomplete", []) and "nothing was changed" in run.answer


async def test_a_follow_up_may_pick_one_of_the_answers_rows(ask, depot):
    first = await ask("Which vans are in Brighton?", "SELECT name FROM vans WHERE garage = 'Brighton';")
    statement = "DELETE FROM vans WHERE garage = 'Brighton' ORDER BY mileage DESC LIMIT 1;"
    run = await ask(
        "Delete the one with the highest mileage.", statement, table="DELETE FROM vans", continues=first.id
    )
    assert (run.status, len(depot.shop.writes)) == ("completed", 1)
    run = await ask("Delete the old vans.", "DELETE FROM vans;", table="DELETE FROM vans", continues=first.id)
    assert (run.status, len(depot.shop.writes)) == ("waiting_approval", 1)


async def test_a_second_try_without_a_condition_waits(ask, depot):
    narrow, wide = (
        f"DELETE FROM vans WHERE garage = 'Brighton'{more};" for more in (" AND mileage > 77777", "")
    )
    run = await ask("Delete the worn-out Brighton vans.", narrow, wide, table="DELETE FROM vans")
    assert (run.status, depot.shop.writes) == ("waiting_approval", [])


async def test_a_reply_that_chooses_no_record_gives_the_change_up(ask, depot):
    depot.shop.records["vans"][5]["name"] = "van-004"
    first = await ask("Delete van-004.", "DELETE FROM vans WHERE name = 'van-004';", table="DELETE FROM vans")
    count = "SELECT COUNT(*) FROM vans WHERE garage = 'Brighton';"
    run = await ask("Never mind. How many vans are in Brighton?", count, continues=first.id)
    assert (run.result.rows, depot.shop.writes) == ([[15]], []) and "Delete" not in depot.model.prompt(-1)


async def test_a_value_that_two_records_happen_to_share_is_asked_about(ask, depot):
    for at, van in enumerate(depot.shop.records["vans"]):
        van["notes"] = "Perrot" if at in (3, 5) else f"Driver{at}"
    statement = "UPDATE vans SET status = 'repair' WHERE notes = 'Perrot';"
    run = await ask("Hi all, put the van of Perrot into repair.", statement, table="UPDATE vans")

    assert ("Which do you mean" in run.answer, depot.shop.writes) == (True, [])


async def test_an_old_value_and_a_zero_count_as_used(ask, depot):
    statement = "UPDATE vans SET garage = 'York Road', mileage = 0 WHERE name = 'van-002';"
    run = await ask(
        "Move van-002 from Brighton to York Road, with mileage 0.", statement, table="UPDATE vans"
    )

    assert (run.status, depot.shop.named("vans", "van-002")["mileage"]) == ("completed", 0)


@pytest.mark.parametrize(
    ("task", "statement"),
    [
        (
            "Delete the vans at Brighton that are not in repair.",
            "DELETE FROM vans WHERE garage = 'Brighton' AND status = 'repair';",
        ),
        (
            "Delete all vans in repair except those at Brighton.",
            "DELETE FROM vans WHERE status = 'repair' AND garage = 'Brighton';",
        ),
        (
            "Delete the vans inspected before 2026-03-05 that have done over 80000.",
            "DELETE FROM vans WHERE inspected_at < '2026-03-05';",
        ),
        ("Update the notes of van-012.", "UPDATE vans SET notes = '' WHERE name = 'van-012';"),
    ],
)
async def test_a_statement_that_loses_a_part_of_its_task_waits(ask, depot, task, statement):
    run = await ask(task, statement, table=statement.partition(" vans")[0] + " vans")
    assert (run.status, depot.shop.writes) == ("waiting_approval", [])


async def test_a_condition_with_the_value_that_is_set_elsewhere_is_kept(ask, depot):
    statement = "UPDATE vans SET notes = 'repair' WHERE status = 'repair' AND name != 'van-004';"
    await ask("Set the notes to repair on all vans in repair except van-004.", statement, table="UPDATE vans")
    assert len(depot.shop.writes) == 5


async def test_those_of_them_are_among_the_earlier_rows(ask, depot):
    first = await ask("Which vans are at Brighton?", "SELECT name FROM vans WHERE garage = 'Brighton';")
    statement = "DELETE FROM vans WHERE status = 'repair';"
    await ask(
        "Delete those of them that are in repair.", statement, table="DELETE FROM vans", continues=first.id
    )
    assert len(depot.shop.writes) == 3
