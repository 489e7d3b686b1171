import pytest

from tests.support.desk import program
from tests.support.scripted import call, say
from treecall import Agent
from treecall.config import Budget
from treecall.errors import Conflict, Forbidden, NotFound
from treecall.models.engines.engine import Message
from treecall.runtime.access import Access

DELETE_TWO = "DELETE FROM books WHERE shelf = 'fiction' AND id < 3"
EDIT = "UPDATE books SET pages = 1 WHERE shelf = 'fiction'"


def titles(session):
    return sorted(one["title"] for one in session.api.books["fiction"].values())


async def test_a_second_undo_sends_nothing(at_library):
    run = await at_library.calls(
        program(
            "delete_book(shelf='fiction', id=1)\nadd_book(shelf='maps', title='Atlas')\n"
            "edit_book(shelf='fiction', id=2, pages=1)"
        )
    )
    first = await at_library.undo(run)
    at_library.api.books["fiction"][11]["title"] = "Renamed"
    at_library.api.books["fiction"][2]["pages"] = 1
    second = await at_library.undo(run)
    assert (second.status, second.effects) == ("completed", [])
    assert {row[3] for row in second.result.rows} == {f"{first.id} has already taken it back."}


async def test_a_second_undo_does_what_the_first_was_refused(at_library):
    run = await at_library.sql(DELETE_TWO)
    first = await at_library.approve(await at_library.plan(run), slice(1))
    assert (first.status, [row[2] for row in first.result.rows]) == ("incomplete", ["succeeded", "refused"])
    second = await at_library.undo(run)
    assert (second.status, titles(at_library)) == ("completed", ["Beloved", "Emma", "Ulysses"])


@pytest.mark.parametrize("only", [slice(1), slice(None)])
async def test_two_undos_that_wait_at_once_create_nothing_twice(at_library, only):
    run = await at_library.sql(DELETE_TWO)
    first, second = await at_library.plan(run), await at_library.plan(run)
    await at_library.approve(first, only)
    second = await at_library.runtime.get(second.id)
    if second.pending:
        await at_library.approve(second)
    await at_library.undo(run)
    assert titles(at_library) == ["Beloved", "Emma", "Ulysses"]


async def test_an_undo_can_be_undone_and_the_run_then_undone_again(at_library):
    run = await at_library.sql(DELETE_TWO)
    redo = await at_library.undo(await at_library.undo(run))
    assert (redo.status, titles(at_library)) == ("completed", ["Beloved"])
    assert (await at_library.undo(run)).status == "completed"
    assert titles(at_library) == ["Beloved", "Emma", "Ulysses"]


async def test_a_record_that_a_redo_made_again_is_pointed_to(at_library):
    run = await at_library.calls(call("add_book", shelf="maps", title="Atlas"))
    redo = await at_library.undo(await at_library.undo(run))
    again = await at_library.undo(run)
    assert again.status == "incomplete" and redo.id in again.answer


async def test_a_plan_that_waits_survives_a_restart(library, session_on):
    async with library.runtime(writes="allow") as runtime:
        run = await runtime.wait(await runtime.start([Message("user", EDIT)], sql=EDIT))
        waiting = await runtime.wait(await runtime.undo(run.id))
    session = await session_on(library)
    assert (await session.approve(waiting)).status == "completed"
    assert [one["pages"] for one in session.api.books["fiction"].values()] == [100, 200, 300]


async def test_a_rule_that_denies_a_write_holds_for_an_undo(library, session_on):
    session = await session_on(library, write_rules=[{"match": "DELETE /*", "policy": "deny"}])
    undo = await session.undo(await session.calls(call("add_shelf", name="art")))
    assert (undo.status, undo.result.rows[0][2], session.api.writes) == ("incomplete", "denied", [])


async def test_too_small_a_budget_changes_nothing_and_says_so(at_library):
    undo = await at_library.plan(await at_library.sql(EDIT), budget=Budget(tool_calls=4))
    assert undo.status == "failed" and "budget.tool_calls" in undo.error


async def test_only_an_ended_run_with_writes_can_be_undone_and_only_by_its_owner(library, session_on):
    runtime, ada = (await session_on(library, writes="ask")).runtime, Access("team/ada", person="ada")
    run = await runtime.wait(await runtime.start([Message("user", EDIT)], sql=EDIT, access=ada))
    with pytest.raises(Conflict, match="has not ended"):
        await runtime.undo(run.id, access=ada)
    with pytest.raises(NotFound):
        await runtime.undo(run.id, access=Access("other"))
    for access in (Access("team"), Access("team/ada", write=False, person="ada")):
        with pytest.raises(Forbidden):
            await runtime.undo(run.id, access=access)
    await runtime.cancel(run.id)
    with pytest.raises(Conflict, match="nothing to undo"):
        await runtime.undo(run.id, access=ada)


async def test_a_function_cannot_be_undone(library):
    def ring(times: int) -> str:
        """Rings the bell."""
        return "Rung."

    library.model.script += [call("ring", times=1), say("Done.")]
    async with Agent(library.settings(), writes=[ring], approve=lambda _: True) as agent:
        run = await agent.run("Ring.", tools=["ring"])
        undo = await agent._runtime.wait(await agent._runtime.undo(run.id))
    assert undo.status == "incomplete" and "which records ring changes" in undo.answer
