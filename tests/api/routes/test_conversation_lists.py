"""/v1/conversations and /v1/approvals, and what a run tells a console of its writes."""

import time

import pytest
import sqlalchemy as sa
from aiohttp import web
from alembic.migration import MigrationContext
from alembic.operations import Operations

from tests.api.routes.test_audit import CLOSE, by, decide, fields, serve, store  # noqa: F401
from tests.release import dumps
from tests.release.harness import OWNERS
from tests.release.releases import RELEASES, read_lines
from tests.support.desk import Desk
from tests.support.people import client_for
from tests.support.scripted import call, say
from tests.support.servers import serving
from treecall.config import parse_config
from treecall.runtime.access import Access
from treecall.runtime.log import conversation_list
from treecall.runtime.log.store import Store

ORDER = call("create_order", item=1)
ADA, BOB = {"X-Token": "a-token"}, {"X-Token": "b-token"}


@pytest.fixture
async def http(rig, serve):  # noqa: F811
    rig.model.clears_runs = True
    async with serve(rig) as client:
        yield client


@pytest.fixture
async def desk(rig, serve):  # noqa: F811
    """Yields a client, with a help desk in the shop's place."""
    rig.shop = Desk()
    async with serving(rig.shop.__call__) as rig.shop_url, serve(rig) as client:
        yield client


@pytest.fixture
async def passing(rig, store):  # noqa: F811
    """Yields a client of a service that has no keys, and whose source takes each caller's own token."""
    top = {"retrieval": {"encoder": str(rig.folder / "none")}}
    top |= {"store": store["store"] | {"secret": "s" * 32}} if store else {}
    auth = {"bearer": {"from_header": "X-Token"}}
    async with rig.service(top=top, auth=auth) as url, client_for(f"{url}/v1") as client:
        yield client


async def ask(http, text, headers=None, **more):
    return (await http.post("/runs", json={"input": text, **more}, headers=headers)).raise_for_status().json()


async def listed(http, headers=None, **filters):
    return (await http.get("/conversations", params=filters, headers=headers)).raise_for_status().json()


async def titles(http, headers=None, **filters):
    return [one["title"] for one in (await listed(http, headers, **filters))["data"]]


async def test_a_conversation_is_listed_once_by_its_latest_run(http):
    first = await ask(http, "The  First\nquestion")
    await ask(http, "Another")
    last = await ask(http, "And then?", continues=first["id"])

    page = await listed(http)
    assert fields(page["data"], "title", "runs", "person", "is_own", "via") == [
        ("The First question", 2, "ada", True, "task"),
        ("Another", 1, "ada", True, "task"),
    ]
    assert fields(page["data"][:1], "id", "run", "updated") == [(first["id"], last["id"], last["created"])]
    assert (await http.get(f"/conversations/{first['id']}")).json() == page["data"][0]
    assert (await http.get(f"/conversations/{last['id']}")).status_code == 404
    assert (await titles(http, limit=1, offset=1), page["total"]) == (["Another"], 2)


async def test_conversations_are_found_by_an_answer_a_title_a_date_and_a_rating(rig, http):
    rig.model.script += [say("It is 100% Zanzibar."), say("Nowhere.")]
    first = await ask(http, "Where?")
    between = time.time()
    second = await ask(http, "When?")
    await http.patch(f"/conversations/{second['id']}", json={"title": "Ärger im Büro"})
    await http.post(f"/runs/{first['id']}/feedback", json={"rating": "bad"})

    for filters in ({"q": "zanzibar WHERE"}, {"q": "%"}, {"until": between}, {"rating": "bad"}):
        assert await titles(http, **filters) == ["Where?"]
    for filters in ({"q": "ärger"}, {"q": "when\0"}, {"since": between}):
        assert await titles(http, **filters) == ["Ärger im Büro"]
    assert await titles(http, via="statement") == await titles(http, status="failed") == []


async def test_a_title_outlasts_follow_ups_and_can_be_taken_away(http):
    run = await ask(http, "Where?")
    place = f"/conversations/{run['id']}"
    assert (await http.patch(place, json={"title": " My\ntrip "})).json()["title"] == "My trip"
    await ask(http, "And then?", continues=run["id"])
    assert await titles(http) == ["My trip"]
    assert (await http.patch(place, json={"title": ""})).json()["title"] == "Where?"
    assert await titles(http, q="trip") == []


async def test_only_its_person_and_their_reviewer_see_a_conversation(rig, http):
    rig.model.script += [ORDER]
    place = f"/conversations/{(await ask(http, 'A private order'))['id']}"
    for stranger in (by("chat", "bob"), by("app"), by("auditor")):
        assert await listed(http, stranger, q="private") == {"data": [], "total": 0}
        assert (await http.get(place, headers=stranger)).status_code == 404
        assert (await http.patch(place, json={"title": "Mine"}, headers=stranger)).status_code == 404
        waiting = (await http.get("/approvals", headers=stranger)).json()
        assert waiting == {"data": [], "total": 0, "latest": None}

    assert (await http.get(place, headers=by("reviewer"))).json()["is_own"] is False
    assert (await http.patch(place, json={"title": "Mine"}, headers=by("reviewer"))).status_code == 403
    me = (await http.get("/me", headers=by("reviewer"))).json()
    assert (me["may_save"], me["is_auditor"], me["webhooks"]) == (False, False, [])


async def test_the_reviewer_of_a_key_owns_only_what_they_started(rig, serve):  # noqa: F811
    keys = [{"name": "app", "key": "key-app"}, {"name": "reviewer", "key": "key-reviewer", "runs_of": "app"}]
    async with serve(rig, keys) as http:
        place = f"/conversations/{(await ask(http, 'Theirs', by('app')))['id']}"
        await ask(http, "Mine", by("reviewer"))
        assert fields((await listed(http, by("reviewer")))["data"], "title", "person", "is_own") == [
            ("Mine", "reviewer", True),
            ("Theirs", "app", False),
        ]
        assert (await http.patch(place, json={"title": "Mine"}, headers=by("reviewer"))).status_code == 403


async def test_passed_credentials_keep_conversations_apart(passing):
    place = f"/conversations/{(await ask(passing, 'Private', ADA))['id']}"
    assert await titles(passing, BOB) == await titles(passing) == []
    assert (await passing.patch(place, json={"title": "Mine"}, headers=BOB)).status_code == 404
    renamed = await passing.patch(place, json={"title": "With a-token"}, headers=ADA)
    assert "a-token" not in renamed.raise_for_status().text


async def test_a_title_that_was_given_with_credentials_shows_only_with_them(passing):
    run = await ask(passing, "Open to all")
    place = f"/conversations/{run['id']}"
    await passing.patch(place, json={"title": "Zebras"})
    await ask(passing, "And mine?", ADA, continues=run["id"])
    await passing.patch(place, json={"title": "Apples"}, headers=ADA)
    assert (await titles(passing, ADA), await titles(passing, BOB)) == (["Apples"], ["Zebras"])
    assert await titles(passing, BOB, q="apples") == await titles(passing, BOB, q="mine") == []


@pytest.mark.parametrize(
    "path", ["conversations?limit=201", "conversations?since=soon", "approvals?limit=-1"]
)
async def test_a_query_beyond_its_limits_is_refused(http, path):
    assert (await http.get(f"/{path}")).status_code == 400


async def test_what_waits_is_listed_with_who_asked_and_any_change_shows(rig, http):
    rig.model.script += [ORDER, call("create_order", item=2)]
    run = await ask(http, "Order two things.")
    before = (await http.get("/approvals", headers=by("reviewer"))).json()
    assert fields(before["data"], "run", "person", "task", "writes", "since") == [
        (run["id"], "ada", "Order two things.", {"Order an item": 1}, before["latest"])
    ]
    await decide(http, run)
    after = (await http.get("/approvals?limit=0", headers=by("reviewer"))).json()
    assert (after["data"], after["total"], after["latest"] > before["latest"]) == ([], 1, True)


async def test_an_effect_names_its_record_and_its_cause(rig, desk):
    run = (await desk.post("/runs", json=CLOSE)).json()
    rig.shop.locked.add(2)
    run = await decide(desk, run, rows=2, refuse_rest=True, reason="Still needed.")

    assert [one["names"][0]["name"] for one in run["effects"]] == ["Ticket 1", "Ticket 2", "Ticket 3"]
    assert run["effects"][0]["changes"] == [{"field": "state", "before": '"open"', "after": '"closed"'}]
    assert fields(run["effects"], "effect", "left_out") == [
        ("succeeded", False),
        ("failed", False),
        ("refused", True),
    ]
    assert "is locked" in run["effects"][1]["cause"]
    assert (run["effects"][2]["cause"], run["via"]) == ("Still needed.", "statement")


async def test_a_plan_that_is_refused_whole_has_no_rows_left_out(desk):
    run = (await desk.post("/runs", json=CLOSE)).json()
    run = await decide(desk, run, rows=1, approve=False, refuse_rest=True)
    assert fields(run["effects"], "effect", "left_out") == [("refused", False)] * 3


async def test_a_run_says_that_its_model_failed(rig, http):
    rig.model.otherwise = lambda _: web.json_response({}, status=500)
    assert fields([await ask(http, "Hello.")], "status", "is_model_error") == [("failed", True)]


async def test_runs_from_before_titles_get_theirs(rig, serve, store):  # noqa: F811
    rig.model.script += [say("In Zanzibar.")]
    async with serve(rig) as http:
        first = await ask(http, "Where Is It?")
        await ask(http, "And then?", continues=first["id"])
        await http.post("/runs", json={"sql": "SELECT 1"})
        before = await listed(http)

    def step_back(db):
        for name in ("title", "name", "searched_name", "person", "via", "answer"):
            Operations(MigrationContext.configure(db)).drop_column("runs", name)
        db.execute(sa.text("UPDATE alembic_version SET version_num = '0009'"))

    opened = await Store.of(parse_config(rig.settings(top=store)))
    await opened.transact(step_back)
    await opened.aclose()
    async with serve(rig) as http:
        assert await listed(http) == before
        assert await titles(http, q="zanzibar") == ["Where Is It?"]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_the_runs_of_a_release_are_listed_and_found_by_their_answers(rig, store, release):  # noqa: F811
    stored = release / "stores" / ("postgresql" if store else "sqlite")
    if store:
        dumps.restore_postgresql(stored.with_suffix(".sql"), store["store"]["url"], rig.shop_url)
    else:
        dumps.restore_sqlite(stored.with_suffix(".sql"), rig.folder / "data", rig.shop_url)
    cases = [case for case in read_lines(stored.with_suffix(".jsonl")) if not case.get("token")]
    firsts = [case for case in cases if not case["run"].get("continues")]
    assert any(case["run"]["answer"] for case in firsts)

    def check(db):
        for case in firsts:
            run, access = case["run"], Access(case["owner"])
            found = conversation_list.find(db, run["id"], access)
            assert (found.title, found.person, found.is_own) == (run["input"], case["owner"], True)
            words = conversation_list.ConversationFilter(q=(run["answer"] or run["input"])[:100])
            for owner in OWNERS:
                matches, _ = conversation_list.page(db, words, Access(owner), 200, 0)
                assert (run["id"] in [one.id for one in matches]) == (owner == case["owner"])

    opened = await Store.of(parse_config(rig.settings(top=store)))
    try:
        await opened.transact(check)
    finally:
        await opened.aclose()
