"""What an approver is told."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.desk import program
from tests.support.scripted import call
from treecall.runtime.calls.writes.records import Records
from treecall.runtime.log.events import Change, Named
from treecall.tools import Request, Tool

JSON = st.recursive(
    st.none() | st.integers(0, 9) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "name", "number", "a"]), inner)
    ),
    max_leaves=12,
)


def request(path, method="GET"):
    return Request(source="api", method=method, url=f"http://api.test/v1{path}")


def explained(seen, template, path, **arguments):
    records = Records((request(*one.split()[::-1]), value) for one, value in seen)
    tool = Tool(name="edit", source="api", method="PATCH", path=template)
    names, changes = records.explain(tool, request(path, "PATCH"), arguments)
    return [one.name for one in names], [(one.field, one.before, one.after) for one in changes]


@pytest.mark.parametrize(
    "turns",
    [
        [call("get_ticket", id=1), call("edit_ticket", id=1, state="closed")],
        [program("for t in list_tickets()['tickets'][:1]:\n    edit_ticket(t['id'], 'closed')")],
    ],
)
async def test_a_waiting_write_is_readable(desk, turns):
    ticket = desk.shop.tickets[0] = desk.shop.tickets[0] | {"state": "open"}
    pending = (await desk.run(*turns)).pending

    assert pending.names == [Named("id", "1", ticket["title"])]
    assert pending.changes == [Change("state", '"open"', '"closed"')]
    assert pending.body == '{\n  "state": "closed"\n}'
    assert json.dumps(ticket["title"]) in pending.text


async def test_a_hidden_field_is_not_shown(desk):
    turns = program("t = get_ticket(1)\nedit_ticket(1, 'closed')")
    assert (await desk.run(turns, fields={"*": {"drop": ["title"]}})).pending.names == []


def test_ids_in_a_body_are_named_by_their_kind():
    seen = [
        ("/labels", {"items": [{"id": 2, "name": "bug"}, {"id": 3, "name": "docs"}]}),
        ("/issues/9", {"id": 9, "title": "Crash", "milestone": {"id": 2, "title": "v1"}}),
    ]
    names, _ = explained(seen, "/issues/{id}", "/issues/9", labels=[2, 3], milestone_id=2, points=2)
    assert names == ["Crash", "bug", "docs", "v1"]


@pytest.mark.parametrize(
    "seen",
    [
        [("/users", [{"id": 7, "name": "another kind"}])],
        [("/repos/b/issues", [{"id": 7, "title": "under another parent"}])],
        [("/repos/a/issues", [{"id": 7, "number": 3, "title": "by its other id"}])],
        [("/issues", [{"id": 7, "title": "one"}, {"id": 7, "title": "another"}])],
    ],
)
def test_a_name_in_doubt_is_left_out(seen):
    assert explained(seen, "/repos/{repo}/issues/{index}", "/repos/a/issues/7") == ([], [])


def test_a_value_that_the_run_has_since_changed_is_not_given_as_the_old_one():
    read = ("/notes/7", {"id": 7, "title": "Plan", "state": "open"})
    assert explained([read, ("PATCH /notes/7", None)], "/notes/{id}", "/notes/7", state="x") == (["Plan"], [])


@given(JSON, JSON)
def test_any_reply_can_be_searched(reply, value):
    names, _ = explained([("/a", reply), ("/a/1", reply), ("PUT /a/1", value)], "/a/{id}", "/a/1", a=value)
    assert all(name.strip() == name != "" for name in names)


def test_a_record_of_another_parent_or_query_or_a_created_one_is_not_taken_for_this():
    issues = [("/user/issues", [{"id": 7, "title": "Typo", "state": "open"}])]
    assert explained(issues, "/repos/{repo}/issues/{id}", "/repos/a/issues/7", state="x") == ([], [])
    assert explained([("/user?id=1", {"role": "admin"})], "/user", "/user?id=2", role="x") == ([], [])
    assert explained([("POST /notes", {"id": 1, "title": "Old"})], "/notes", "/notes", title="New") == (
        [],
        [],
    )


async def test_half_an_emoji_in_a_name_and_a_second_write_to_the_same_record(desk):
    desk.shop.tickets[0] |= {"title": "Cut \ud83d", "state": "open"}
    code = "get_ticket(1)\nedit_ticket(1, 'closed')\nedit_ticket(1, 'closed')"
    batch = (await desk.run(program(code))).pending.batch
    assert ([len(one.changes) for one in batch], batch[0].names[0].name) == ([1, 0], "Cut ?")
