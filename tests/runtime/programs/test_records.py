"""What the model is told of records whose key is not their `id`: in stubs, errors and long replies."""

import base64
import json

import pytest
from aiohttp import web

from tests.support import desk as help_desk
from tests.support.desk import program
from tests.support.rig import calls_of
from tests.support.scripted import GIVE_UP, call, say

DONE = say("Done.")
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def record(*fillers, **fields):
    """The fields are in the order of the alphabet, as many generators write them."""
    return {"type": "object", "properties": dict(sorted((dict.fromkeys(fillers, TEXT) | fields).items()))}


def many(item):
    return {"type": "array", "items": item}


def operation(name, returns, *placeholders, query=()):
    kinds = {"index": NUMBER}
    parameters = [
        *(
            {"name": one, "in": "path", "required": True, "schema": kinds.get(one, TEXT)}
            for one in placeholders
        ),
        *({"name": one, "in": "query", "schema": NUMBER} for one in query),
    ]
    reply = {"description": "OK", "content": {"application/json": {"schema": returns}}}
    return {"operationId": name, "parameters": parameters, "responses": {"200": reply}}


FILLERS = [f"a{letter}" for letter in "abcdefghijklmn"]
USER = record(*FILLERS, id=NUMBER, login=TEXT)
ISSUE = record(*(f"x{one}" for one in FILLERS), id=NUMBER, number=NUMBER, title=TEXT, state=TEXT, user=USER)
PLAIN = record("colour", "icon", "note", id=NUMBER, name=TEXT)
FILE = record(*FILLERS, path=TEXT, content=TEXT, encoding=TEXT)
KEY = record(pem={"type": "string", "format": "byte"}, seal_b64=TEXT, content=TEXT, type=TEXT)
PATHS = {
    "/issues": {
        "get": operation("list_issues", many(ISSUE), query=("page", "limit")),
        "post": operation("add_issue", record(data=ISSUE)),
    },
    "/issues/{index}": {"get": operation("get_issue", ISSUE, "index")},
    "/issues/{index}/subscriptions": {"get": operation("list_subscribers", many(USER), "index")},
    "/everything/search": {"get": operation("find", record(ok=TEXT, data=many(ISSUE)))},
    "/users/{username}": {"get": operation("get_user", USER, "username")},
    "/tags": {"get": operation("list_tags", many(PLAIN))},
    "/tags/{id}": {"get": operation("get_tag", PLAIN, "id")},
    "/categories": {"get": operation("list_categories", many(PLAIN))},
    "/files/{filepath}": {"get": operation("get_file", FILE, "filepath")},
    "/key": {"get": operation("get_key", KEY)},
}
ISSUES = [
    {
        "id": 9000 + n,
        "number": 40 + n,
        "title": f"Fault {'abcdefghi'[n]}",
        "state": "closed" if n % 3 else "open",
        "body": f"It breaks {n} times a day. " * 20,
        "user": {"id": 1, "login": "ada"},
    }
    for n in range(9)
]


@pytest.fixture(autouse=True)
def tracker(desk, monkeypatch):
    def answer(request, _):
        if request.path == "/issues":
            return web.json_response(ISSUES if request.query.get("page", "1") == "1" else [])
        if request.path.startswith("/files/"):
            return web.json_response({"content": base64.b64encode(b"Hi, you").decode(), "encoding": "base64"})
        return web.json_response({"detail": "Not found"}, status=404)

    monkeypatch.setattr(help_desk, "DOCUMENT", help_desk.DOCUMENT | {"paths": PATHS})
    monkeypatch.setattr(desk.shop, "_answer", answer)


async def stubs(desk, *tools):
    await desk.run(DONE, tools=list(tools))
    functions = (one["function"] for one in desk.model.requests[0]["tools"])
    return next(one["description"] for one in functions if one["name"] == "run_program").splitlines()[1:]


async def test_a_type_is_named_after_its_home_and_has_its_key_and_name(desk):
    find, subscribers, *_, issue, user = await stubs(desk, "find", "list_subscribers")

    assert "data: [Issue]" in find and subscribers.endswith("-> [User]")
    assert issue.startswith("Issue = ") and "number: int" in issue and "title: str" in issue
    assert "login: str" in issue.partition("user: {")[2]
    assert user.startswith("User = ") and "login: str" in user


async def test_small_records_with_the_same_fields_keep_their_own_names(desk):
    tags, categories, *_ = await stubs(desk, "list_tags", "list_categories")

    assert tags.endswith("[Tag]") and categories.endswith("[Category]")


async def test_a_write_shows_the_key_of_the_record_that_it_makes(desk):
    added, *_ = await stubs(desk, "add_issue")

    assert "number: int" in added


async def test_a_stub_says_which_fields_are_decoded(desk):
    _, key, *_, file = await stubs(desk, "get_file", "get_key")
    run = await desk.run(program('get_file("a")["content"]'), DONE, tools=["get_file"])

    assert "content: str (base64 is already decoded)" in file and calls_of(run)[0].observation == "Hi, you"
    assert "pem: str (base64 is already decoded)" in key and "content: str," in key
    assert 'seal_b64: str (base64 is already decoded, after "text:")' in key


@pytest.mark.parametrize(
    ("code", "keys"),
    [
        ('[one["user"]["name"] for one in list_issues()]', "list_issues(...)[0]['user'] has: login, id."),
        ('who = list_issues()[0]["user"]\nwho["name"]', "['user'] has: login, id."),
        ('list_issues()[0]["login"]', "list_issues(...)[0] has: title, number, id, state, body, user."),
        ('list_issues()[0]["xaa"]', "has: title, number, id, state, body, user."),
    ],
)
async def test_a_missing_key_is_answered_with_the_keys_that_really_came(desk, code, keys):
    run = await desk.run(program(code), DONE, tools=["list_issues", "list_tags"])

    assert keys in calls_of(run)[0].observation


@pytest.mark.parametrize("planner", ["adaptive", "dfsdt"])
async def test_after_going_back_the_error_and_the_real_keys_are_still_shown(desk, planner):
    slip = program('print("chatter " * 150)\nlist_issues()[0]["user"]["name"]')
    await desk.run(slip, GIVE_UP, DONE, planner=planner, tools=["list_issues"])

    tried = desk.model.prompt(2).partition("already been tried")[2]
    assert "KeyError" in tried and "has: login, id" in tried


async def test_shortened_rows_keep_their_numbers_and_counts_say_that_they_are_of_a_page(desk):
    script = call("list_issues"), call("read_reply", reply="r1", where="state=open", limit=0), DONE
    run = await desk.run(*script, tools=["list_issues"], budget={"observation_tokens": 400})

    listed, counted = (one.observation for one in calls_of(run))
    assert "9 items on this page" in listed and "count by state on this page" in listed
    assert all(str(one["number"]) in listed for one in ISSUES)
    assert json.loads(counted) == {"total on this page": 9, "matching on this page": 3}
