"""A write is not sent twice because another one, for another record or job, has come between."""

import pytest
from aiohttp import web

from tests.support.desk import program
from tests.support.scripted import call, say
from tests.support.servers import serving
from treecall import Agent

DONE = say("Done.")
_TEXT = {"type": "string"}


def _post(name, *, path=(), query=(), **body):
    parameters = [{"name": one, "in": "path", "required": True, "schema": _TEXT} for one in path]
    parameters += [{"name": one, "in": "query", "required": True, "schema": _TEXT} for one in query]
    content = {"application/json": {"schema": {"type": "object", "properties": body}}}
    operation = {"operationId": name, "parameters": parameters, "responses": {"200": {"description": "OK"}}}
    return {"post": operation | ({"requestBody": {"content": content}} if body else {})}


PATHS = {
    "/mail.send": _post("mail", to=_TEXT),
    "/pay": _post("pay", query=["invoice_id"]),
    "/remind/{who}": _post("remind", path=["who"]),
    "/orders/{id}/charge": _post("charge", path=["id"]),
    "/orders/{id}/ship": _post("ship", path=["id"]),
    "/light/switch": _post("switch", on={"type": "boolean"}),
}


@pytest.fixture
async def desk(board):
    sent = []

    async def api(request):
        if request.method == "GET":
            return web.json_response({"openapi": "3.0.3", "info": {"title": "Desk"}, "paths": PATHS})
        sent.append((request.path_qs, await request.text()))
        return web.json_response({})

    async with (
        serving(api) as url,
        Agent(board.settings(openapi=f"{url}/openapi.json", base_url=url, writes="allow")) as agent,
    ):
        yield agent, board.model.script, sent


@pytest.mark.parametrize(
    "code",
    [
        'mail(to="ada")\nmail(to="bo")',
        'pay(invoice_id="1")\npay(invoice_id="2")',
        'remind("ada")\nremind("bo")',
        'charge("1")\nship("1")',
    ],
)
async def test_a_program_that_is_tried_again_sends_nothing_twice(desk, code):
    agent, script, sent = desk
    script += [program(f"{code}\n1 / 0"), program(f"{code}\nprint('ok')"), DONE]
    run = await agent.run("Do it.")

    assert (len(sent), run.status) == (2, "completed")


@pytest.mark.parametrize(("tool", "name"), [("pay", "invoice_id"), ("remind", "who")])
async def test_a_write_for_another_record_excuses_no_repeat(desk, tool, name):
    agent, script, sent = desk
    script += [*(call(tool, **{name: one}) for one in "121"), DONE]
    await agent.run("Do it.")

    assert len(sent) == 2


async def test_a_switch_can_be_set_back_by_a_later_program(desk):
    agent, script, sent = desk
    script += [program("switch(on=True)\nswitch(on=False)"), program("switch(on=True)"), DONE]
    run = await agent.run("Do it.")

    assert (len(sent), run.status) == (3, "completed")
