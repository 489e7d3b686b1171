import json

import pytest

from tests.support.desk import program
from tests.support.scripted import call

BILLING = "repo = 'acme/billing'"
ISSUES = "/repos/acme/billing/issues"


def tool(session, start):
    return next(name for name in session.runtime.catalog.tools if name.startswith(start))


async def test_old_values_go_back_as_keys_and_names_in_reverse_order(at_forge):
    start = at_forge.state()
    run = await at_forge.sql(
        f"UPDATE issues SET milestone = 'v2', assignee = 'cy' WHERE {BILLING} AND number < 5"
    )
    waiting = await at_forge.plan(run)
    assert (waiting.continues, waiting.pending.notes) == (run.id, [])
    assert {(one.field, one.before, one.after) for one in waiting.pending.changes} == {
        ("milestone", '"v2"', '"v1"'),
        ("assignee", '"cy"', "null"),
    }
    undo = await at_forge.approve(waiting)
    assert (undo.status, at_forge.state()) == ("completed", start)
    assert [one.request.url.rpartition("/")[2] for one in undo.effects] == ["4", "3", "2", "1"]
    assert undo.result.rows[1] == ['issue acme/billing/3 "Task 2"', "Restore `milestone`.", "succeeded", None]
    assert not at_forge.rig.model.requests


async def test_a_field_that_somebody_has_changed_since_is_left_alone(at_forge):
    run = await at_forge.sql(
        f"UPDATE issues SET title = 'New', state = 'closed' WHERE {BILLING} AND number = 1"
    )
    at_forge.api.issue(1)["title"] = "Theirs"
    waiting = await at_forge.plan(run)
    assert "Somebody has changed `title` since" in waiting.pending.notes[0]
    undo = await at_forge.approve(waiting)
    assert (at_forge.api.issue(1)["title"], at_forge.api.issue(1)["state"]) == ("Theirs", "open")
    assert (undo.status, undo.result.rows[0][2]) == ("incomplete", "in part")


async def test_an_edit_while_the_undo_waits_is_not_overwritten(at_forge):
    run = await at_forge.sql(f"UPDATE issues SET title = 'New' WHERE {BILLING} AND number = 1")
    waiting = await at_forge.plan(run)
    at_forge.api.issue(1)["title"] = "Theirs"
    undo = await at_forge.approve(waiting)
    assert undo.status != "completed" and at_forge.api.issue(1)["title"] == "Theirs"


async def test_a_record_that_was_edited_twice_gets_its_first_values_in_one_write(at_library):
    start, book = at_library.state(), {"shelf": "fiction", "id": 1}
    run = await at_library.calls(
        call("edit_book", **book, title="A", pages=1),
        program("edit_book(shelf='fiction', id=1, title='B', pages=100)"),
    )
    undo = await at_library.undo(run)
    assert (undo.status, at_library.state(), len(undo.result.rows)) == ("completed", start, 2)
    assert [json.loads(one.request.body) for one in undo.effects] == [{"title": "Emma"}]


async def test_what_a_put_wiped_comes_back_and_the_rest_is_kept(at_forge):
    start = at_forge.state()
    run = await at_forge.calls(
        call(tool(at_forge, "replace_article"), slug="tea", name={"en": "Chai"}, author_id=1)
    )
    start["articles"][0]["author_id"] = at_forge.api.articles[0]["author_id"] = 3
    assert ((await at_forge.undo(run)).status, at_forge.state()) == ("completed", start)


async def test_what_a_put_with_no_reply_wiped_comes_back(at_library):
    start = at_library.state()
    run = await at_library.calls(call("put_note", key="door", text="Open it."))
    assert ((await at_library.undo(run)).status, at_library.state()) == ("completed", start)


async def test_an_undocumented_record_is_restored_at_its_proved_address(at_forge):
    start = at_forge.state()
    run = await at_forge.sql("UPDATE gadgets SET colour = 'blue' WHERE true")
    assert ((await at_forge.undo(run)).status, at_forge.state()) == ("completed", start)


async def test_list_edits_are_reversed_and_those_of_others_stay(at_forge):
    edit = "labels = list_add(list_remove(labels, 'bug'), 'docs')"
    run = await at_forge.sql(f"UPDATE issues SET {edit} WHERE {BILLING} AND number = 3")
    at_forge.api.issue(3)["labels"].append(at_forge.api.labels[2])
    undo = await at_forge.undo(run)
    assert at_forge.api.writes == [f"DELETE {ISSUES}/3/labels/12", f"POST {ISSUES}/3/labels"], undo.answer
    assert {one["name"] for one in at_forge.api.issue(3)["labels"]} == {"bug", "easy"}
    assert undo.status == "completed"


@pytest.mark.parametrize("is_renamed_first", [True, False])
async def test_a_renamed_record_is_followed_with_all_that_is_under_it(at_library, is_renamed_first):
    start = at_library.state()
    shelf = "novels" if is_renamed_first else "fiction"
    rename = call("run_sql", sql="UPDATE shelves SET name = 'novels' WHERE name = 'fiction'")
    turns = [call("edit_book", shelf=shelf, id=1, pages=1), call("add_book", shelf=shelf, title="Kim")]
    run = await at_library.calls(*([rename, *turns] if is_renamed_first else [*turns, rename]))
    assert "novels" in at_library.api.shelves
    assert ((await at_library.undo(run)).status, at_library.state()) == ("completed", start)


@pytest.mark.parametrize(
    "source", [{"fields": {"*": {"drop": ["token"]}}}, {"auth": {"bearer": "hunter2-hunter2"}}]
)
async def test_a_hidden_old_value_is_never_written(forge, session_on, source):
    forge.shop.articles[0]["token"] = "hunter2-hunter2"
    session = await session_on(forge, **source)
    whole = {
        "name": {"de": "Tee", "en": "Tea"},
        "author_id": 1,
        "tags": ["food", "tea"],
        "body": "All about tea.",
    }
    run = await session.calls(call(tool(session, "replace_article"), slug="tea", **whole, token="new"))
    undo = await session.undo(run)
    assert (undo.status, session.api.writes) == ("incomplete", [])
    assert '"token"' in undo.answer and "hunter2" not in undo.model_dump_json()


async def test_a_write_whose_record_could_not_be_read_is_not_undone(at_library):
    at_library.api.faults["GET /shelves/fiction/books/1"] = 403
    run = await at_library.calls(call("edit_book", shelf="fiction", id=1, pages=1))
    at_library.api.faults.clear()
    undo = await at_library.undo(run)
    assert (undo.status, undo.effects) == ("incomplete", []) and "not kept" in undo.answer


@pytest.mark.parametrize("faults", ["faults", "late_faults"])
@pytest.mark.parametrize(
    "write",
    [
        call("edit_book", shelf="fiction", id=1, pages=1),
        call("delete_note", key="door"),
        call("put_note", key="new", text="Hi."),
    ],
)
async def test_a_read_shows_whether_a_write_of_unknown_outcome_happened(at_library, write, faults):
    start = at_library.state()
    lines = ["PATCH /shelves/fiction/books/1", "DELETE /notes/door", "PUT /notes/new"]
    getattr(at_library.api, faults).update(dict.fromkeys(lines, 502))
    run = await at_library.calls(write)
    getattr(at_library.api, faults).clear()
    undo = await at_library.undo(run)
    assert [one.effect for one in run.effects] == ["unknown"]
    assert (undo.status, at_library.state(), len(undo.effects)) == (
        "completed",
        start,
        faults == "late_faults",
    )


async def test_an_action_is_named_as_what_cannot_be_undone(at_forge):
    where = f"WHERE {BILLING} AND number = 1"
    alone = await at_forge.undo(await at_forge.sql(f"CALL lock() ON issues {where}"))
    assert (alone.status, alone.effects) == ("incomplete", []) and "is an action" in alone.answer
    both = program(f'sql("CALL lock() ON issues {where}")\nsql("UPDATE issues SET title = \'x\' {where}")')
    waiting = await at_forge.plan(await at_forge.calls(both))
    assert "is an action" in waiting.pending.notes[0]
    assert [row[2] for row in (await at_forge.approve(waiting)).result.rows] == ["succeeded", "not undone"]
