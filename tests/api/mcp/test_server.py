"""Our MCP server, through the official SDK's client."""

import json
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import httpx2
import pytest
import yaml
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from tests.support.desk import CLOSE_AND_NOTE, program
from tests.support.scripted import call, say

KEYS = [{"name": "app", "key": "app"}, {"name": "reader", "key": "reader", "write": False}]


def by_words(rig):
    return {"retrieval": {"encoder": str(rig.folder / "none")}}


@asynccontextmanager
async def connected(url, key="-", **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def over_stdio(rig, **settings):
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings(**settings)))
    # The client passes few variables on, and the server has to be the code under test.
    env = {"PYTHONPATH": str(Path(__file__).parents[3])}
    return StdioServerParameters(
        command=sys.executable, args=["-m", "treecall", "mcp"], cwd=rig.folder, env=env
    )


async def use(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    return f"{'ERROR ' * result.is_error}{result.content[0].text}"


async def test_search_call_and_read_more(rig):
    async with rig.service(top=by_words(rig)) as url, connected(url) as client:
        [found] = json.loads(await use(client, "search_tools", query="list the items", k=1))
        seen = await use(client, "call_tool", name=found["name"])
        handle = re.search(r'reply="(\w+)"', seen)[1]

        assert "item number 321" in await use(client, "read_reply", reply=handle, where="id=321")
        assert re.match(
            "ERROR.*HTTP 404", await use(client, "call_tool", name="get_item", arguments={"id": 999})
        )
        assert re.match("ERROR.*make the call again", await use(client, "read_reply", reply="r1"))


async def test_a_write_waits_for_a_person(rig):
    rig.model.script += [call("create_order", item=3), say("Ordered.")]
    async with rig.service() as url, connected(url) as client, httpx.AsyncClient(trust_env=False) as http:
        direct = await use(client, "call_tool", name="create_order", arguments={"item": 3})
        paused = json.loads(await use(client, "run_task", task="Order item 3."))
        assert re.match("ERROR.*Or use run_task", direct)
        assert (paused["status"], rig.shop.writes) == ("waiting_approval", [])

        path = f"{url}/v1/runs/{paused['run_id']}"
        await http.post(
            f"{path}/approval", json={"id": (await http.get(path)).json()["pending"]["id"], "approve": True}
        )
        ended = json.loads(await use(client, "get_run", run_id=paused["run_id"]))
        assert ended["answer"] == "Ordered."
        assert ended["effects"] == [f"create_order (POST {rig.shop_url}/orders): succeeded"]


async def test_keys_hold_here_too(rig):
    async with (
        rig.service(top=by_words(rig) | {"api_keys": KEYS}, writes="allow") as url,
        connected(url, "app") as app,
        connected(url, "reader") as reader,
        httpx.AsyncClient(trust_env=False) as http,
    ):
        run = json.loads(await use(app, "run_task", task="Hello."))["run_id"]
        handle = re.search(r'reply="(\w+)"', await use(app, "call_tool", name="list_items"))[1]

        assert (await http.post(f"{url}/mcp", json={})).status_code == 401
        assert "create_order" not in await use(reader, "search_tools", query="order an item")
        for tool, arguments in (
            ("get_run", {"run_id": run}),
            ("read_reply", {"reply": handle}),
            ("call_tool", {"name": "create_order", "arguments": {"item": 1}}),
        ):
            assert (await use(reader, tool, **arguments)).startswith("ERROR")


async def test_over_stdio(rig):
    rig.model.script += [call("get_item", id=3), say("30.")]
    command = over_stdio(rig)
    async with Client(stdio_client(command)) as client:
        assert len((await client.list_tools()).tools) == 10
        assert json.loads(await use(client, "run_task", task="Price of item 3?"))["answer"] == "30."


def person(asked, *answers):
    async def answer(_, params):
        asked.append(params.message)
        action, content = answers[len(asked) - 1]
        return ElicitResult(action=action, content=content)

    return answer


@pytest.mark.parametrize(
    ("answer", "status", "sent"),
    [
        (("accept", {"approve": True}), "completed", 1),
        (("accept", {"approve": False, "reason": "Too dear."}), "incomplete", 0),
        (("decline", None), "incomplete", 0),
        (("cancel", None), "waiting_approval", 0),
    ],
)
async def test_a_client_that_can_ask_its_user_is_asked(rig, answer, status, sent):
    rig.model.script += [call("create_order", item=3), say("Done.")]
    asked = []
    async with rig.service() as url, connected(url, elicitation_callback=person(asked, answer)) as client:
        told = json.loads(await use(client, "run_task", task="Order item 3."))
    assert (told["status"], len(rig.shop.writes)) == (status, sent)
    assert len(asked) == 1 and "Order an item" in asked[0]


async def test_without_the_right_nobody_is_asked_and_a_task_can_be_followed_up(rig):
    rig.model.script += [call("get_item", id=3), say("30."), call("create_order", item=3)]
    asked, keys = [], [{"name": "app", "key": "app", "approve": False}]
    async with (
        rig.service(top={"api_keys": keys}) as url,
        connected(url, "app", elicitation_callback=person(asked)) as client,
    ):
        first = json.loads(await use(client, "run_task", task="The price of item 3?"))
        told = json.loads(await use(client, "run_task", task="Order it.", continues=first["run_id"]))
    assert (told["status"], asked) == ("waiting_approval", [])
    assert '"price":30' in rig.model.prompt(2)


async def test_an_older_client_is_asked_over_stdio(rig):
    rig.model.script += [call("create_order", item=3), call("create_order", item=4), say("Done.")]
    command = over_stdio(rig)
    asked, yes = [], ("accept", {"approve": True})
    async with Client(
        stdio_client(command), mode="legacy", elicitation_callback=person(asked, yes, yes)
    ) as client:
        assert json.loads(await use(client, "run_task", task="Order 3, then 4."))["status"] == "completed"
    assert len(asked) == len(rig.shop.writes) == 2


async def test_a_statement_gives_its_rows_and_a_write_waits(forge):
    async with forge.service(top=by_words(forge)) as url, connected(url) as client:
        read = json.loads(await use(client, "run_sql", sql="SELECT login FROM users WHERE id = 2"))
        write = json.loads(await use(client, "run_sql", sql="DELETE FROM repos WHERE name = 'billing'"))
        wrong = await use(client, "run_sql", sql="SELECT * FROM usrs")

    assert read["result"] == {"columns": ["login"], "rows": [["bo"]], "complete": True, "notes": []}
    assert (write["status"], forge.shop.writes) == ("waiting_approval", [])
    assert re.match("ERROR.*The nearest are: users", wrong)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_person_looks_into_a_long_plan_and_leaves_rows_out(desk, mode):
    desk.shop.__init__(tickets=150, page=150)
    command = over_stdio(desk, top=by_words(desk))
    asked, forms = [], [{"show": "140"}, {"leave_out": "the rest"}, {"leave_out": "1, 3-149"}]
    answering = person(asked, *(("accept", {"approve": True} | form) for form in forms))
    async with Client(stdio_client(command), mode=mode, elicitation_callback=answering) as client:
        told = json.loads(await use(client, "run_sql", sql="UPDATE tickets SET state = 'closed' WHERE true"))

    assert "150 x PATCH edit_ticket: rows 1-150" in asked[0] and "/tickets/140" not in asked[0]
    assert "/tickets/140" in asked[1] and asked[2].startswith("Nothing was decided.")
    assert (desk.shop.written, told["effects"][-1]) == ([2, 150], "and 2 more: succeeded")


async def test_a_model_is_told_of_a_long_plan_in_short(desk):
    desk.shop.__init__(tickets=150, page=150)
    async with desk.service(top=by_words(desk)) as url, connected(url) as client:
        told = json.loads(await use(client, "run_sql", sql="UPDATE tickets SET state = 'closed' WHERE true"))

    assert told["more_pending_writes"][-1].startswith("Write 25:") and "rows 1-150" in told["whole_plan"]


async def test_a_run_is_undone_once_the_person_agrees(desk):
    asked, yes = [], ("accept", {"approve": True})
    async with (
        desk.service(top=by_words(desk), writes="allow") as url,
        connected(url, elicitation_callback=person(asked, yes)) as client,
        connected(url) as unable_to_ask,
    ):
        desk.model.script += [program(CLOSE_AND_NOTE), say("Done.")]
        run = json.loads(await use(client, "run_task", task="Close ticket 1, with a note."))["run_id"]
        waiting = json.loads(await use(unable_to_ask, "undo", run_id=run))
        assert (waiting["status"], desk.shop.tickets[0]["state"]) == ("waiting_approval", "closed")
        told = json.loads(await use(client, "undo", run_id=run))

    assert f"This undoes {run}." in asked[0] and waiting["notes"][0] in asked[0]
    assert (len(told["result"]["rows"]), desk.shop.tickets[0]["state"]) == (2, "open")


@pytest.mark.parametrize(("key", "writes"), [("reader", "ask"), ("app", "deny")])
async def test_undo_is_not_listed_where_nothing_can_be_written(rig, key, writes):
    async with (
        rig.service(top=by_words(rig) | {"api_keys": KEYS}, writes=writes) as url,
        connected(url, key) as client,
    ):
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert "run_sql" in names and "undo" not in names
