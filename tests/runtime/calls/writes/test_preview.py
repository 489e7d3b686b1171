"""What an approver is told of a write's record: its name, and its values before and after."""

import base64
import json
import re
import time
from contextlib import aclosing

import pytest
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.desk import program
from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel, call, calls, say
from tests.support.servers import serving
from treecall.config import parse_config
from treecall.runtime.calls.writes.preview import Previewer, Sent, _Plan
from treecall.runtime.calls.writes.seen import SeenRecords
from treecall.runtime.log.events import Change, Named
from treecall.tools import Catalog
from treecall.tools.sources.functions import Functions

TYPES = {bool: "boolean", int: "integer", str: "string"}
V1, V2 = {"id": 1, "title": "v1.0"}, {"id": 2, "title": "v2.0"}
ISSUE = {"id": 90, "number": 7, "title": "Refund fails", "state": "open", "milestone": V1}
ISSUES = "/repos/{owner}/{repo}/issues"


def schema_of(value):
    if isinstance(value, dict):
        return {"type": "object", "properties": {name: schema_of(one) for name, one in value.items()}}
    if isinstance(value, list):
        return {"type": "array", "items": schema_of(value[0])}
    return {"type": TYPES[type(value)]}


class Api:
    """Serves the operations that a test declares, and answers each path from `replies`."""

    def __init__(self):
        self.paths, self.replies, self.reads = {}, {}, []

    def has(self, name, operation, returns=None, body=None, query=()):
        method, path = operation.split()
        places = [(one, "path") for one in re.findall(r"\{(\w+)\}", path)] + [(one, "query") for one in query]
        content = {"application/json": {"schema": schema_of(returns) if returns else {}}}
        self.paths.setdefault(path, {})[method.lower()] = declared = {
            "operationId": name,
            "parameters": [{"name": one, "in": at, "schema": {}} for one, at in places],
            "responses": {"200": {"description": "OK", "content": content}},
        }
        if body:
            declared["requestBody"] = {"content": {"application/json": {"schema": schema_of(body)}}}

    async def __call__(self, request):
        if request.path == "/openapi.json":
            info = {"title": "Any", "version": "1"}
            return web.json_response({"openapi": "3.0.3", "info": info, "paths": self.paths})
        if request.method != "GET":
            return web.Response(status=204)
        self.reads.append(request.path_qs)
        reply = self.replies.get(request.path_qs, 404)
        return web.Response(status=reply) if isinstance(reply, int) else web.json_response(reply)


@pytest.fixture
async def any_api(tmp_path):
    model, api = ScriptedModel(), Api()
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)


@pytest.fixture
def forge(any_api):
    api = any_api.shop
    api.has("list_issues", f"GET {ISSUES}", [ISSUE])
    api.has("get_issue", f"GET {ISSUES}/{{index}}", ISSUE)
    api.has("edit_issue", f"PATCH {ISSUES}/{{index}}", body={"state": "", "title": "", "milestone": 0})
    api.has("delete_issue", f"DELETE {ISSUES}/{{index}}")
    api.has("pin_issue", f"POST {ISSUES}/{{index}}/pin")
    api.has("list_milestones", "GET /repos/{owner}/{repo}/milestones", [V1])
    api.replies = {
        "/repos/a/x/issues": [ISSUE],
        "/repos/a/x/issues/7": ISSUE,
        "/repos/a/x/milestones": [V1, V2],
    }
    return any_api


def issue(name, index=7, repo="x", **fields):
    return call(name, owner="a", repo=repo, index=index, **fields)


def listed(name, repo="x"):
    return call(name, owner="a", repo=repo)


def shown(write):
    return [one.name for one in write.names], [(one.field, one.before, one.after) for one in write.changes]


CLOSED = (["Refund fails"], [("state", '"open"', '"closed"')])


@pytest.mark.parametrize(
    "turns",
    [
        [call("get_ticket", id=1), call("edit_ticket", id=1, state="closed")],
        [call("edit_ticket", id=1, state="closed")],
        [program("for t in list_tickets()['tickets'][:1]:\n    edit_ticket(t['id'], 'closed')")],
    ],
)
async def test_a_waiting_write_is_readable(desk, turns):
    run = await desk.run(*turns)

    assert run.pending.names == [Named("id", "1", "Ticket 1")]
    assert run.pending.changes == [Change("state", '"open"', '"closed"')]
    assert run.pending.body == '{\n  "state": "closed"\n}'
    assert 'id 1 is "Ticket 1"' in run.pending.text
    assert run.usage.tool_calls == len(desk.shop.received)


@pytest.mark.parametrize("is_documented", [True, False])
@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(
    ("collection", "item", "key", "address", "many", "one"),
    [
        ("/dags", "/dags/{dag_id}", {"dag_id": "etl"}, {"dag_id": "etl"}, "dags", None),
        ("/posts", "/posts/{slug}", {"id": 4, "slug": "hi"}, {"slug": "hi"}, None, None),
        ("/tickets.json", "/tickets/{id}.json", {"id": 4}, {"id": 4}, "tickets", "ticket"),
        ("/notes/", "/notes/{note_id}/", {"id": 4}, {"note_id": 4}, "data", "data"),
        (
            "/repos",
            "/repos/{owner}/{slug}",
            {"id": 4, "owner": {"id": 1, "login": "acme"}, "slug": "docs"},
            {"owner": "acme", "slug": "docs"},
            None,
            None,
        ),
    ],
)
async def test_any_kind_of_key_finds_its_record(
    any_api, collection, item, key, address, many, one, is_listed, is_documented
):
    api, record = any_api.shop, key | {"title": "Mine", "paused": False}
    page, alone = {many: [record], "total": 1} if many else [record], {one: record} if one else record
    body = {one: {"paused": True}} if one else {"paused": True}
    api.has("list_all", f"GET {collection}", page if is_documented else None)
    api.has("get_one", f"GET {item}", alone if is_documented else None)
    api.has("edit", f"PATCH {item}", body=body)
    api.replies = {collection: page, item.format(**address): alone}
    run = await any_api.run(*[call("list_all")] * is_listed, call("edit", **address, **body))

    assert shown(run.pending) == (["Mine"], [("paused", "false", "true")])
    assert api.reads == [collection if is_listed else item.format(**address)]


async def test_a_list_that_the_model_saw_as_a_table_needs_no_read(desk):
    desk.shop.page = 12
    for ticket in desk.shop.tickets:
        ticket |= {f"a field with a long name, number {n}": 0 for n in range(8)}
    turns = call("list_tickets"), call("edit_ticket", id=9, state="closed")
    run = await desk.run(*turns)

    assert ('"columns"' in run.nodes[0].calls[0].observation, run.nodes[0].calls[0].reply) == (True, None)
    assert (shown(run.pending)[0], len(desk.shop.received)) == (["Ticket 9"], 1)


async def test_one_read_settles_whether_the_path_takes_the_id_or_the_number(forge):
    rows = [ISSUE | {"id": n % 3 + 1, "number": n, "title": f"Number {n}"} for n in (1, 2, 3)]
    forge.shop.replies |= {"/repos/a/x/issues": rows, "/repos/a/x/issues/1": rows[0]}
    edits = [("edit_issue", {"owner": "a", "repo": "x", "index": n, "state": "closed"}) for n in (1, 2, 3)]
    run = await forge.run(listed("list_issues"), calls(*edits))

    assert [shown(one) for one in run.pending.batch] == [([f"Number {n}"], CLOSED[1]) for n in (1, 2, 3)]
    assert len(forge.shop.reads) == 2


@pytest.mark.parametrize("name", ["delete_issue", "pin_issue"])
async def test_a_delete_or_an_action_names_its_record(forge, name):
    assert (await forge.run(issue(name))).pending.names == [Named("index", "7", "Refund fails")]


@pytest.mark.parametrize(("repo", "after"), [("x", '"v2.0"'), ("other", "2")])
async def test_a_nested_record_reads_as_its_name_under_its_own_parent(forge, repo, after):
    forge.shop.replies["/repos/a/other/milestones"] = [V1, V2]
    run = await forge.run(listed("list_milestones", repo), issue("edit_issue", milestone=2))

    assert run.pending.changes == [Change("milestone", '"v1.0"', after)]
    assert (Named("milestone", "2", "v2.0") in run.pending.names) == (repo == "x")


async def test_the_id_of_the_same_nested_record_is_no_change(forge):
    assert (await forge.run(issue("edit_issue", milestone=1))).pending.changes == []


@pytest.mark.parametrize(("repo", "index"), [("other", 7), ("x", 90)])
async def test_the_same_number_under_another_parent_or_as_an_id_is_another_record(forge, repo, index):
    edit = issue("edit_issue", index, repo, state="closed")
    assert shown((await forge.run(listed("list_issues"), issue("get_issue"), edit)).pending) == ([], [])


async def test_a_key_that_two_rows_share_names_neither(any_api):
    any_api.shop.has("list_notes", "GET /notes")
    any_api.shop.has("drop_note", "DELETE /notes/{id}")
    any_api.shop.replies["/notes"] = [{"id": 7, "title": "One"}, {"id": 7, "title": "Another"}]
    assert (await any_api.run(call("list_notes"), call("drop_note", id=7))).pending.names == []


async def test_a_record_that_the_query_chooses_is_not_taken_for_another(any_api):
    api = any_api.shop
    api.has("get_profile", "GET /profile", {"role": ""}, query=["id"])
    api.has("edit_profile", "PATCH /profile", body={"role": ""}, query=["id"])
    api.replies = {"/profile?id=1": {"role": "admin"}, "/profile?id=2": {"role": "guest"}}
    run = await any_api.run(call("get_profile", id=1), call("edit_profile", id=2, role="owner"))
    assert shown(run.pending) == ([], [("role", '"guest"', '"owner"')])


async def test_a_put_loses_what_it_leaves_out(any_api):
    api, writable = any_api.shop, {"title": "Plan", "text": "Long", "tags": ["a"], "note": ""}
    record = {"id": 1, "created": "today", **writable}
    api.has("list_notes", "GET /notes", [record])
    api.has("get_note", "GET /notes/{id}", record)
    api.has("set_note", "PUT /notes/{id}", body=writable)
    api.replies = {"/notes": [{"id": 1, "title": "Plan"}], "/notes/1": record}
    pending = (await any_api.run(call("list_notes"), call("set_note", id=1, title="New"))).pending

    lost = [("text", '"Long"', "(lost)"), ("tags", '["a"]', "(lost)")]
    assert shown(pending) == (["Plan"], [("title", '"Plan"', '"New"'), *lost])
    assert 'text is left out, so it loses its value "Long"' in pending.text


async def test_a_json_patch_and_a_late_change_in_a_long_text(any_api):
    api, text = any_api.shop, "word " * 100
    api.has("get_note", "GET /notes/{id}")
    api.has("edit_note", "PATCH /notes/{id}", body=[{"op": "", "path": "", "value": ""}])
    api.replies["/notes/1"] = {"id": 1, "text": f"{text}yes"}
    steps = [{"op": "replace", "path": "/text", "value": f"{text}no"}]
    [change] = (await any_api.run(call("edit_note", id=1, body=steps))).pending.changes
    assert (change.field, change.before[-4:], change.after[-3:]) == ("text", 'yes"', 'no"')


@pytest.mark.parametrize("is_read", [True, False])
@pytest.mark.parametrize("new", ["text:efgh", base64.b64encode(b"efgh").decode()])
@pytest.mark.parametrize(("field", "label"), [("content", {"encoding": "base64"}), ("content_base64", {})])
async def test_base64_is_shown_as_its_text(any_api, field, label, new, is_read):
    api, record = any_api.shop, {field: base64.b64encode(b"abcd").decode(), "note": "text: a", **label}
    api.has("get_file", "GET /files/{id}", record)
    api.has("edit_file", "PATCH /files/{id}", body=record)
    api.replies["/files/1"] = record
    edit = call("edit_file", id=1, note="text: b", **{field: new}, **label)
    run = await any_api.run(*[call("get_file", id=1)] * is_read, edit)
    assert shown(run.pending)[1] == [(field, '"abcd"', '"efgh"'), ("note", '"text: a"', '"text: b"')]


@pytest.mark.parametrize("first", ["", "get_ticket(1)\n"])
async def test_a_hidden_field_is_not_shown(desk, first):
    run = await desk.run(
        program(f"{first}edit_ticket(1, 'closed')"), fields={"*": {"drop": ["title", "state"]}}
    )
    assert shown(run.pending) == ([], [("state", "(unknown)", '"closed"')])


async def test_a_secret_in_a_record_is_not_shown(desk):
    desk.shop.tickets[0]["title"] = "Key s3cr3t-t0ken-value"
    run = await desk.run(call("edit_ticket", id=1, state="closed"), auth={"bearer": "s3cr3t-t0ken-value"})
    assert run.pending.names[0].name.startswith("Key ")
    assert "s3cr3t" not in run.model_dump_json()


async def test_an_excluded_operation_is_not_used(forge):
    run = await forge.run(issue("edit_issue", state="closed"), exclude={"names": "get_issue"})
    assert (shown(run.pending), forge.shop.reads) == (([], []), [])


async def test_a_failing_api_is_asked_once_and_the_writes_still_wait(desk):
    desk.shop.faults["/tickets/1"] = [lambda _: web.Response(status=503)]
    run = await desk.run(program("for n in range(1, 9):\n    edit_ticket(n, 'closed')"), retries=0)
    assert [shown(one) for one in run.pending.batch] == [([], [])] * 8
    assert (run.usage.tool_calls, len(desk.shop.received)) == (1, 1)


async def test_the_reads_leave_enough_requests_for_the_writes(desk):
    code = "for n in range(1, 5):\n    edit_ticket(n, 'closed')"
    async with desk.runtime() as runtime:
        run = await runtime.wait(
            await desk.start(runtime, program(code), say("Done."), budget={"tool_calls": 6})
        )
        assert [len(one.changes) for one in run.pending.batch] == [1, 1, 0, 0]
        await runtime.decide(run.id, *(one.id for one in run.pending.batch), approve=True)
        run = await runtime.wait(run.id)
    assert (desk.shop.written, run.usage.tool_calls) == ([1, 2, 3, 4], 6 + 4)


async def test_a_record_is_read_again_after_the_run_has_changed_it(forge):
    rules = [{"match": "pin_issue", "policy": "allow"}]
    turns = issue("get_issue"), issue("pin_issue"), issue("edit_issue", state="closed")
    assert shown((await forge.run(*turns, write_rules=rules)).pending) == CLOSED
    assert forge.shop.reads == ["/repos/a/x/issues/7"] * 2


async def test_half_an_emoji_in_a_name_and_a_second_write_to_the_same_record(desk):
    desk.shop.tickets[0]["title"] = "Cut \ud83d"
    batch = (await desk.run(program("edit_ticket(1, 'closed')\nedit_ticket(1, 'open')"))).pending.batch
    assert [shown(one) for one in batch] == [
        (["Cut ?"], [("state", '"open"', '"closed"')]),
        (["Cut ?"], [("state", '"closed"', '"open"')]),
    ]


async def test_a_thousand_rows_are_previewed_quickly(desk, monkeypatch):
    desk.shop.tickets = [desk.shop.tickets[0] | {"id": n, "title": f"Ticket {n}"} for n in range(1, 1001)]
    desk.shop.page, previews, spent = 1000, Previewer.previews, []

    async def timed(*arguments):
        started = time.process_time()
        found = await previews(*arguments)
        spent.append(time.process_time() - started)
        return found

    monkeypatch.setattr(Previewer, "previews", timed)
    code = "for t in list_tickets()['tickets']:\n    edit_ticket(t['id'], 'closed')"
    run = await desk.run(program(code), budget={"tool_calls": 2000})

    assert [shown(one) for one in run.pending.batch] == [([f"Ticket {n}"], CLOSED[1]) for n in range(1, 1001)]
    assert sum(spent) < 1


def previewed(catalog, replies, name, **arguments):
    def sent(name, arguments):
        return Sent(catalog.tools[name], catalog.prepare(catalog.tools[name], arguments), arguments)

    write = sent(name, arguments)
    seen = SeenRecords(catalog.resources, write.tool.source, catalog.tables())
    for read, given_arguments, reply in replies:
        seen.take(seen.addresses.locate(*sent(read, given_arguments)), reply)
    plan = _Plan(seen, [write])
    plan.unseen()
    return plan.previews()[0]


async def test_functions_have_the_ids_in_their_arguments_named(tmp_path):
    def list_labels(): ...

    def get_issue(repo: str, issue_number: int): ...

    def edit_issue(
        repo: str, issue_number: int, labels: list[int], milestone_id: int, points: int, to: str
    ): ...

    uuid, functions = "0b1c2d3e-4f50-6172", Functions([list_labels, get_issue], [edit_issue])
    record = ISSUE | {"milestone": V2, "author": {"id": uuid, "name": "Ann"}}
    replies = [
        ("list_labels", {}, {"items": [{"id": 2, "name": "bug"}, {"id": 3, "name": "docs"}]}),
        ("get_issue", {"repo": "x", "issue_number": 7}, record),
    ]
    fields = {"issue_number": 7, "labels": [2, 3], "milestone_id": 2, "points": 2, "to": uuid}
    async with aclosing(await Catalog.load([], tmp_path, functions=functions)) as catalog:
        here, there = (previewed(catalog, replies, "edit_issue", repo=one, **fields) for one in "xy")

    assert shown(here) == (["Refund fails", "bug", "docs", "v2.0", "Ann"], [])
    assert shown(there) == (["bug", "docs", "Ann"], [])


FIELDS = st.sampled_from(["id", "name", "number", "notes", "data", "op", "path", "", "_"])
JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner),
    max_leaves=12,
)


@pytest.fixture
async def notes(any_api):
    any_api.shop.has("list_notes", "GET /notes")
    any_api.shop.has("get_note", "GET /notes/{id}")
    any_api.shop.has("set_note", "PUT /notes/{id}", body={"name": ""})
    any_api.shop.paths["/notes/{id}"]["put"]["requestBody"]["content"]["application/json"]["schema"] = {}
    sources = parse_config(any_api.settings()).sources
    async with aclosing(await Catalog.load(sources, any_api.folder)) as catalog:
        yield catalog


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow], deadline=None)
@given(JSON, JSON, st.dictionaries(FIELDS, JSON))
def test_any_reply_and_any_body_can_be_previewed(notes, page, record, body):
    replies = [("list_notes", {}, page), ("get_note", {"id": 1}, record)]
    names, changes = shown(previewed(notes, replies, "set_note", id=1, body=body))
    assert all(name.strip() == name != "" for name in names)
    json.dumps(changes, ensure_ascii=False).encode()
