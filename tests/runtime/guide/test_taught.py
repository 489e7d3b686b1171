"""Guided runs on a server that has a table adapter."""

import pytest

from treecall import Agent


@pytest.fixture(autouse=True)
def served(depot):
    depot.model.models.append({"id": "treecall-tables", "parent": "scripted"})


async def test_the_adapter_is_asked_only_what_it_was_taught(ask, depot):
    run = await ask("What is the mileage of van-012?", "SELECT mileage FROM vans WHERE name = 'van-012';")

    assert run.status == "completed"
    intent, *others = (one["model"] for one in depot.model.requests)
    assert (intent, set(others)) == ("scripted", {"treecall-tables"})


@pytest.mark.parametrize("why", ["turned off", "of another model"])
async def test_an_adapter_is_not_used(depot, small, answers, why):
    settings = small(depot)
    if why == "turned off":
        settings["model"]["table_adapter"] = False
    else:
        depot.model.models[1]["parent"] = "another"
    answers(depot, "SELECT mileage FROM vans WHERE name = 'van-012';")
    async with Agent(settings) as agent:
        assert (await agent.run("What is the mileage of van-012?")).status == "completed"

    assert {one["model"] for one in depot.model.requests} == {"scripted"}


async def test_a_change_that_the_model_declines_sends_nothing(ask, depot):
    run = await ask("Raise the mileage of van-012 by a tenth.", "CANNOT", table="UPDATE vans")

    assert (run.status, depot.shop.writes) == ("incomplete", [])
    assert "nothing was changed" in run.answer


async def test_a_state_in_other_words_is_kept_in_a_read_and_doubted_in_a_change(ask, depot):
    read = await ask(
        "How many vans have we mothballed?", "SELECT COUNT(*) FROM vans WHERE status = 'retired';"
    )
    change = await ask(
        "Delete the mothballed vans.", "DELETE FROM vans WHERE status = 'retired';", table="DELETE FROM vans"
    )

    assert (read.status, read.result.rows) == ("completed", [[3]])
    assert (change.status, depot.shop.writes) == ("waiting_approval", [])


async def test_a_state_from_nowhere_does_not_hide_a_named_record(ask):
    statement = "SELECT mileage FROM vans WHERE name = 'van-004' AND status = 'active';"
    assert (await ask("What is the mileage of van-004?", statement)).result.rows == [[14784]]
