import pytest

from tests.support.desk import program
from tests.support.scripted import call

BILLING = "repo = 'acme/billing'"
NEW_ISSUE = "INSERT INTO issues (repo, title) VALUES ('acme/billing', 'New')"


async def test_a_new_record_is_deleted_at_the_address_that_a_read_proves(at_forge):
    start = at_forge.state()
    undo = await at_forge.undo(await at_forge.sql(NEW_ISSUE))
    assert (undo.status, at_forge.state()) == ("completed", start)
    assert at_forge.api.writes == ["DELETE /repos/acme/billing/issues/21"]


async def test_created_then_edited_is_one_delete_and_created_then_deleted_is_nothing(at_library):
    start = at_library.state()
    run = await at_library.calls(
        call("add_book", shelf="maps", title="Atlas"),
        call("edit_book", shelf="maps", id=10, pages=7),
        program("add_book(shelf='maps', title='Globe')\ndelete_book(shelf='maps', id=11)"),
    )
    undo = await at_library.undo(run)
    assert (undo.status, at_library.state()) == ("completed", start)
    assert at_library.api.writes == ["DELETE /shelves/maps/books/10"]
    assert [row[2] for row in undo.result.rows] == ["not needed"] * 2 + ["succeeded"] * 2


@pytest.mark.parametrize("change", [{"title": "Theirs"}, {"labels": [{"id": 11, "name": "bug"}]}])
async def test_a_new_record_that_somebody_has_changed_stays(at_forge, change):
    run = await at_forge.sql(NEW_ISSUE)
    at_forge.api.issue(21).update(change)
    undo = await at_forge.undo(run)
    assert (undo.status, undo.effects) == ("incomplete", [])
    assert f"Somebody has changed `{next(iter(change))}` since" in undo.result.rows[0][3]


async def test_a_new_parent_is_deleted_after_its_new_children(at_library):
    start = at_library.state()
    run = await at_library.calls(program("add_shelf(name='art')\nadd_book(shelf='art', title='Klee')"))
    assert ((await at_library.undo(run)).status, at_library.state()) == ("completed", start)
    assert at_library.api.writes == ["DELETE /shelves/art/books/10", "DELETE /shelves/art"]


async def test_a_new_parent_stays_if_somebody_has_changed_a_new_child(at_library):
    run = await at_library.calls(program("add_shelf(name='art')\nadd_book(shelf='art', title='Klee')"))
    at_library.api.books["art"][10]["title"] = "Theirs"
    undo = await at_library.undo(run)
    assert (undo.status, undo.effects) == ("incomplete", [])


async def test_a_deleted_record_is_created_again_under_a_new_key(at_forge):
    before = at_forge.api.issue(20)
    waiting = await at_forge.plan(await at_forge.sql(f"DELETE FROM issues WHERE {BILLING} AND number = 20"))
    assert "new key" in waiting.pending.notes[0]
    undo = await at_forge.approve(waiting)
    fields = ("title", "state", "assignee", "milestone", "labels")
    assert [at_forge.api.issue(20)[name] for name in fields] == [before[name] for name in fields]
    assert undo.status == "completed"


async def test_a_field_that_the_create_does_not_take_is_named(at_library):
    waiting = await at_library.plan(await at_library.calls(call("delete_book", shelf="fiction", id=3)))
    assert "`is_lent`" in " ".join(waiting.pending.notes)
    undo = await at_library.approve(waiting)
    assert at_library.api.books["fiction"][10]["title"] == "Beloved"
    assert undo.status == "incomplete" and "is_lent" in undo.answer


async def test_an_edited_and_deleted_record_comes_back_as_it_first_was_and_before_its_children(at_library):
    run = await at_library.calls(
        program(
            "edit_book(shelf='fiction', id=1, pages=1)\ndelete_book(shelf='fiction', id=1)\n"
            "delete_shelf(name='fiction')"
        )
    )
    waiting = await at_library.plan(run)
    assert "`books`" in " ".join(waiting.pending.notes)
    assert (await at_library.approve(waiting)).status == "incomplete"
    assert at_library.api.shelves["fiction"]["room"] == "east"
    assert [(one["title"], one["pages"]) for one in at_library.api.books["fiction"].values()] == [
        ("Emma", 100)
    ]


async def test_a_record_that_is_there_again_is_not_created(at_library):
    run = await at_library.calls(program("delete_book(shelf='fiction', id=1)\ndelete_shelf(name='maps')"))
    at_library.api.shelves["maps"] = {"name": "maps", "room": "west"}
    at_library.api.books["fiction"][50] = {"id": 50, "title": "Emma", "pages": 1, "is_lent": False}
    undo = await at_library.undo(run)
    assert (undo.status, undo.effects) == ("incomplete", [])


async def test_a_record_that_was_deleted_and_made_anew_gets_its_old_values(at_library):
    start = at_library.state()
    run = await at_library.calls(program("delete_note(key='door')\nput_note(key='door', text='x')"))
    assert ((await at_library.undo(run)).status, at_library.state()) == ("completed", start)


async def test_a_delete_without_a_create_says_so(at_forge):
    undo = await at_forge.undo(await at_forge.sql("DELETE FROM repos WHERE full_name = 'ada/docs'"))
    assert undo.status == "incomplete" and "no operation to create" in undo.answer


@pytest.mark.parametrize(("faults", "status"), [("faults", "completed"), ("late_faults", "incomplete")])
async def test_a_create_of_unknown_outcome_is_looked_for_and_never_deleted(at_library, faults, status):
    getattr(at_library.api, faults)["POST /shelves/maps/books"] = 502
    undo = await at_library.undo(await at_library.calls(call("add_book", shelf="maps", title="Atlas")))
    assert (undo.status, undo.effects) == (status, [])
