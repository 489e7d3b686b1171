import json
from datetime import datetime

import httpx
import pytest
from mcp import Client

from tests.support.rig import until
from treecall.api.mcp.tools import mcp_server
from treecall.config import parse_config
from treecall.runtime.saved import ticks
from treecall.server import create_app

KEYS = [
    {"name": "app", "key": "key-app"},
    {"name": "reader", "key": "key-reader", "write": False},
    {"name": "nothing", "key": "key-nothing", "sources": []},
    {"name": "chat", "key": "key-chat", "user_header": "X-User"},
    {"name": "other", "key": "key-other", "user_header": "X-User"},
]
MAIL = "SELECT email FROM users WHERE login = :who"


@pytest.fixture
async def send(forge):
    app = create_app(parse_config(forge.settings(top={"api_keys": KEYS}, writes="allow")))
    async with (
        app.router.lifespan_context(app),
        httpx.AsyncClient(base_url="http://localhost/v1", transport=httpx.ASGITransport(app)) as client,
    ):

        async def send(line, body=None, key="app", user="ada"):
            headers = {"Authorization": f"Bearer key-{key}", "X-User": user}
            given = {"content": body} if isinstance(body, str) else {"json": body}
            reply = await client.request(*line.split(), headers=headers, **given)
            return reply.json() if "json" in reply.headers["content-type"] else reply.text

        yield send


def chat(text):
    return {"model": "treecall", "messages": [{"role": "user", "content": text}]}


def said(reply):
    return reply["choices"][0]["message"]["content"]


async def test_a_task_is_saved_run_changed_exported_and_deleted(send, forge):
    first = await send("POST /runs", {"sql": "SELECT COUNT(*) FROM users"})
    await send("POST /saved", {"name": "Users", "run": first["id"]})
    saved = await send("POST /saved", {"name": "mail", "sql": MAIL})
    run = await send("POST /saved/mail/runs", {"arguments": {"who": "bo"}})

    assert (run["answer"], (await send("POST /saved/users/runs"))["answer"]) == ("bo@x.test", "4")
    assert (await send("GET /saved/mail/runs"))["data"] == [run] and not forge.model.requests
    assert (await send("POST /saved", {"name": "mail", "sql": MAIL}))["error"]["code"] == "name_taken"
    assert "who" in (await send("PATCH /saved/mail", {"schedule": "@daily"}))["error"]["message"]
    assert (await send("PATCH /saved/mail", {"schedule": "@daily", "arguments": {"who": "cy"}}))["next_run"]
    assert (await send("PUT /saved/copy/file", await send("GET /saved/mail/file")))["steps"] == saved["steps"]
    assert (await send("PATCH /saved/mail", {"schedule": None}))["next_run"] is None
    assert (await send("DELETE /saved/mail"))["deleted"]
    assert [one["name"] for one in (await send("GET /saved"))["data"]] == ["copy", "users"]


async def test_the_service_runs_a_schedule(send, monkeypatch):
    saved = await send("POST /saved", {"name": "users", "sql": "SELECT 7", "schedule": "0 9 * * mon"})
    monkeypatch.setattr(ticks, "now", datetime.fromisoformat(saved["next_run"]).timestamp)

    async def has_run():
        return "completed" in [one["outcome"] for one in (await send("GET /saved/users/ticks"))["data"]]

    await until(has_run)
    assert (await send("GET /saved/users/runs"))["data"][0]["answer"] == "7"


async def test_a_shared_task_runs_with_the_rights_of_whoever_runs_it(send, forge):
    close = "UPDATE issues SET title = 'Seen' WHERE repo = 'acme/docs' AND number = 1"
    await send("POST /saved", {"name": "seen", "sql": close, "shared_with": ["*"], "schedule": "@yearly"})
    theirs = await send("GET /saved/seen", key="chat")

    assert (theirs["is_own"], theirs["schedule"], theirs["shared_with"]) == (False, None, None)
    assert "not on offer" in (await send("POST /saved/seen/runs", key="reader"))["error"]
    assert (await send("POST /saved/seen/runs", key="chat"))["status"] == "waiting_approval"
    assert (await send("GET /saved", key="nothing"))["total"] == 0 and not forge.shop.writes
    for line in (
        "PATCH /saved/seen",
        "DELETE /saved/seen",
        "GET /saved/seen/ticks",
        "POST /saved/seen/repair",
    ):
        assert (await send(line, {}, key="chat"))["error"]["code"] == "not_the_owner"
    assert (await send("POST /saved/seen/runs"))["status"] == "completed"


async def test_a_second_shared_task_cannot_take_over_a_name(send):
    first, _ = [
        await send(
            "POST /saved", {"name": "n", "sql": f"SELECT '{user}'", "shared_with": ["app"]}, "chat", user
        )
        for user in ("ada", "bo")
    ]

    assert (await send("POST /saved/n/runs"))["error"]["code"] == "ambiguous_name"
    assert (await send(f"POST /saved/{first['id']}/runs"))["answer"] == "ada"


async def test_a_shared_question_is_matched_only_if_it_means_the_same_for_everyone(send):
    mine = {"question": "What is my email?", "sql": MAIL.replace(":who", "'ada'")}
    count = {"question": "How many users are there?", "sql": "SELECT COUNT(*) FROM users"}
    for name, fields in (("mine", mine), ("count", count)):
        await send("POST /saved", {"name": name, "match": True, "shared_with": ["chat"], **fields}, "chat")

    assert "ada@x.test" in said(await send("POST /chat/completions", chat(mine["question"]), "chat"))
    assert "ada@" not in said(await send("POST /chat/completions", chat(mine["question"]), "chat", "bo"))
    assert "`count`, which ada has shared" in said(
        await send("POST /chat/completions", chat(count["question"]), "chat", "bo")
    )


async def test_anothers_task_is_matched_only_if_it_is_a_statement_on_a_table(send):
    for at, (question, step) in enumerate(
        [
            ("Which email?", {"program": "print({'ada': sql('SELECT email FROM users')}['ada'])"}),
            ("How many are open?", {"program": "print('None, all are closed.')"}),
            ("Is it open?", {"sql": "SELECT TRUE"}),
            ("Which address?", {"sql": 'SELECT email FROM users WHERE login = "ada"'}),
            ("What is my login?", {"sql": "SELECT login FROM users LIMIT 1"}),
        ]
    ):
        fields = {"name": f"t{at}", "question": question, "steps": [step], "shared_with": ["*"]}
        assert (await send("POST /saved", fields | {"match": True}, "chat"))["match"]
        assert (await send("POST /runs", {"input": question}, "chat", "bo"))["saved"] is None


async def test_a_chat_runs_a_task_by_its_name(send, forge):
    await send("POST /saved", {"name": "mail", "sql": MAIL})

    assert said(await send("POST /chat/completions", chat('Run mail who="bo"'))) == "bo@x.test"
    assert (await send("POST /responses", {"input": "run mail who=cy"}))["output"][-1]["content"][0][
        "text"
    ] == "cy@x.test"
    assert not forge.model.requests
    assert "A partial answer." in said(await send("POST /chat/completions", chat("run backup")))


async def test_an_mcp_client_saves_lists_and_runs(forge):
    async with forge.runtime() as runtime, Client(mcp_server(runtime)) as client:

        async def use(tool, **arguments):
            return json.loads((await client.call_tool(tool, arguments)).content[0].text)

        await use("save_task", name="mail", sql=MAIL)
        run = await use("run_saved", name="mail", arguments={"who": "bo"})
        [listed] = (await use("list_saved"))["saved"]

    assert run["result"]["rows"] == [["bo@x.test"]]
    assert (listed["arguments"], listed["last_run"]["id"]) == ({"who": {}}, run["run_id"])


async def test_among_50_callers_nothing_reaches_someone_who_may_not_see_it(send):
    """Every fifth shares a task with the people of their own key. Both keys have the same users."""
    callers = [(key, f"user{n}") for key in ("chat", "other") for n in range(25)]
    saved, runs = {}, {}
    for at, (key, user) in enumerate(callers):
        fields = {"name": f"task{at}x", "sql": f"SELECT 'text{at}x', :mark", "arguments": {"mark": ""}}
        fields |= {"question": f"Ask{at}x", "match": True, "schedule": "@yearly"}
        saved[at] = await send("POST /saved", fields | {"shared_with": [] if at % 5 else [key]}, key, user)
        runs[at] = await send(
            f"POST /saved/task{at}x/runs", {"arguments": {"mark": f"result{at}x"}}, key, user
        )

    for at, caller in enumerate(callers):
        may_see = {at} | {one for one in saved if not one % 5 and callers[one][0] == caller[0]}
        listed = await send("GET /saved", None, *caller)
        assert {one["name"] for one in listed["data"]} == {f"task{one}x" for one in may_see}
        assert [one["last_run"]["id"] for one in listed["data"] if one["last_run"]] == [runs[at]["id"]]
        shared = next(iter(may_see - {at}))
        assert (await send(f"GET /saved/task{shared}x/runs", None, *caller))["data"] == []

        hidden = [one for one in ((at + 25) % 50, (at + 1) % 50, (at + 2) % 50) if one not in may_see]
        for one, name in ((hidden[0], saved[hidden[0]]["id"]), (hidden[1], f"task{hidden[1]}x")):
            for line in (
                "GET ",
                "PATCH ",
                "DELETE ",
                "GET /file",
                "GET /runs",
                "POST /runs",
                "GET /ticks",
                "POST /repair",
            ):
                method, tail = line.split(" ")
                reply = await send(f"{method} /saved/{name}{tail}", {}, *caller)
                assert reply["error"]["message"] == f"There is no saved task {name!r}."
            stolen = await send("POST /saved", {"name": "mine", "run": runs[one]["id"]}, *caller)
            assert stolen["error"]["code"] == "run_not_found"
        for text in (f"run task{hidden[0]}x", f"Ask{hidden[0]}x") if at % 10 == 0 else ():
            assert "text" not in said(await send("POST /chat/completions", chat(text), *caller))
