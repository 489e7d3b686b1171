"""A mask never reaches an API, and never changes a result in silence."""

import base64
import json
from urllib.parse import quote

import pytest
from aiohttp import web

from tests.support.desk import program
from tests.support.rig import calls_of
from tests.support.scripted import call, say
from treecall import Agent
from treecall.tools import Request
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.masks import carries_a_mask

TOKEN = "tok-5f1c9a7e33d04b68"
NOTICE = "holds a secret"


def basic(password):
    return {"basic": {"username": "admin", "password": password}}


@pytest.mark.parametrize(
    ("word", "auth"),
    [
        ("airflow", basic("airflow")),
        ("data-team", basic("data-team")),
        ("demo", {"api_key": {"name": "key", "value": "demo", "in": "query"}}),
    ],
)
async def test_a_secret_that_is_an_ordinary_value_is_counted_and_written_back(desk, word, auth):
    for ticket in desk.shop.tickets[:3]:
        ticket["owner"] = word
    code = f"""
mine = [one for one in list_tickets()["tickets"] if one["owner"] == "{word}"]
create_ticket(title=mine[0]["owner"])
print(len(mine))
"""
    run = await desk.run(program(code), say("Three."), auth=auth, writes="allow")
    assert (run.status, calls_of(run)[0].observation.split()[0]) == ("completed", "3")
    assert desk.shop.writes == [("POST", "/tickets", {"title": word})]
    async with Agent(desk.settings(auth=auth)) as agent:
        run = await agent.sql(f"SELECT COUNT(*) FROM tickets WHERE owner = '{word}'")
    assert (run.status, run.result.rows) == ("completed", [[3]])


@pytest.mark.parametrize(
    "step",
    [
        call("create_ticket", title="for [redacted]"),
        program("create_ticket(title=get_ticket(id=1)['title'])"),
        program("create_ticket(title=get_ticket(id=1)['title'].upper())"),
        call("run_sql", sql="INSERT INTO tickets (title) SELECT title FROM tickets WHERE id = 1"),
    ],
)
async def test_a_mask_is_not_written(desk, step):
    desk.shop.tickets[0]["title"] = f"Rotate {TOKEN}"
    run = await desk.run(step, say("Done."), auth={"bearer": TOKEN}, writes="allow")
    assert desk.shop.writes == []
    assert any(words in calls_of(run)[0].observation for words in ("is never sent", NOTICE))
    assert TOKEN not in f"{desk.model.requests} {run!r}"


async def test_a_request_that_was_not_prepared_here_is_refused_too(desk):
    async with desk.runtime() as runtime:
        request = Request(source="shop", method="GET", url=f"{desk.shop_url}/tickets/%5Bredacted%5D")
        reply = await runtime.catalog.send(request, write=False)
    assert (reply.sent, desk.shop.received) == (False, [])


@pytest.mark.parametrize(
    "part",
    [
        {"url": f"http://api/x?q={quote('a [redacted]')}"},
        {"headers": {"X-Name": "[redacted]"}},
        {"body": json.dumps({"content": base64.b64encode(b"key = [redacted];").decode()})},
    ],
)
def test_a_mask_is_found_in_any_part_of_a_request(part):
    request = Request(**{"source": "a", "method": "PUT", "url": "http://api/x", **part})
    assert carries_a_mask(request, Credentials())


def test_a_link_may_have_a_mask_where_the_key_will_go():
    request = Request(source="a", method="GET", url="http://api/x?page=2&key=[redacted]")
    assert not carries_a_mask(request, Credentials({("query", "key"): TOKEN}))


async def test_a_statement_says_so_if_a_mask_may_have_changed_it(desk):
    desk.shop.tickets[0]["owner"] = TOKEN
    async with Agent(desk.settings(auth={"bearer": TOKEN}, writes="allow")) as agent:
        touched = await agent.sql("SELECT COUNT(*) FROM tickets WHERE owner LIKE 'tok%'")
        untouched = await agent.sql("SELECT SUM(hours) FROM tickets")
        write = await agent.sql("UPDATE tickets SET state = 'closed' WHERE owner NOT LIKE 'tok%'")
    assert (touched.status, touched.result.complete) == ("incomplete", False) and NOTICE in touched.answer
    assert (untouched.status, untouched.result.rows) == ("completed", [[78]])
    assert NOTICE in write.error and desk.shop.writes == []


@pytest.mark.parametrize(
    ("field", "shown", "status"),
    [("owner", "id", "incomplete"), ("token", "token", "incomplete"), ("token", "id", "completed")],
)
async def test_a_program_says_so_if_a_mask_may_have_changed_it(desk, field, shown, status):
    desk.shop.faults["/tickets/1"] = [lambda _: web.json_response({"id": 1, field: TOKEN})]
    run = await desk.run(
        program(f"print(len(str(get_ticket(id=1)['{shown}'])))"), say("So."), auth={"bearer": TOKEN}
    )
    assert (run.status, NOTICE in run.answer) == (status, status == "incomplete")


async def test_an_ordinary_word_is_masked_in_an_error_inside_a_200(desk):
    desk.shop.faults["/team"] = [lambda _: web.json_response({"ok": False, "error": "airflow has expired"})]
    run = await desk.run(call("get-team"), say("No."), auth=basic("airflow"))
    assert "has expired" in calls_of(run)[0].observation and "airflow" not in repr(run)
