import json

import pytest
from aiohttp import web

from tests.support.rig import calls_of
from tests.support.scripted import call, say

SMALL = {"observation_tokens": 100}
PAGE = {"reply": "r1", "offset": 321, "limit": 1}


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


async def test_what_was_left_out_can_be_read_without_another_call(rig):
    run = await rig.run(call("list_items"), call("read_reply", **PAGE), say("Found."), budget=SMALL)

    first, second = calls_of(run)
    assert "item number 321" not in first.observation
    assert "r1" in first.observation
    assert "item number 321" in second.observation
    assert len(rig.shop.received) == run.usage.tool_calls == 1


async def test_a_kept_reply_outlasts_a_restart(rig):
    script = [call("list_items"), call("create_order", item=1), call("read_reply", **PAGE), say("Found.")]
    run = await rig.run(*script, budget=SMALL)
    async with rig.runtime() as runtime:
        await runtime.decide(run.id, run.pending.id, approve=True)
        assert "item number 321" in calls_of(await runtime.wait(run.id))[2].observation
        assert len(json.loads((await runtime.reply(run.id, "r1")).body)) == 500


async def test_an_unknown_reply_is_explained(rig):
    run = await rig.run(call("read_reply", reply="r9"), say("No."))

    assert "There is no reply 'r9'" in calls_of(run)[0].observation


async def test_in_the_json_dialect_reading_is_offered_only_once_something_is_cut(rig):
    script = [say('{"calls": [{"name": "list_items"}]}'), say('{"answer": "Many."}')]
    await rig.run(*script, budget=SMALL, dialect="json")

    assert "read_reply(" not in rig.model.prompt(0)
    assert "read_reply(" in rig.model.prompt(1)
    assert rig.model.prompt(1).startswith(rig.model.prompt(0))


async def test_a_dropped_field_is_never_shown(rig):
    script = [
        call("get_item", id=3),
        call("list_items"),
        call("read_reply", reply="r2", offset=321),
        say("Done."),
    ]
    fields = {"get_item": {"drop": "price"}, "list_*": {"drop": ["name"]}}
    run = await rig.run(*script, budget=SMALL, fields=fields)

    assert all(made.ok for made in calls_of(run))
    assert "30" not in calls_of(run)[0].observation
    assert "item number" not in rig.model.prompt(-1)


async def test_truncation_is_a_setting(rig):
    run = await rig.run(call("list_items"), say("Many."), budget=SMALL, top={"compression": "truncate"})

    assert calls_of(run)[0].observation.startswith('[{"id":0,"name":"item number 0"},{"id":1,')


@pytest.mark.parametrize("search_tool", [True, False])
async def test_the_model_can_search_for_more_tools(rig, search_tool):
    script = [call("search_tools", query="switch the lamp"), call("set_lamp", on=True), say("On.")]
    top = {"retrieval": {"k": 1, "search_tool": search_tool}}
    async with rig.runtime(top=top, writes="allow") as runtime:
        run = await runtime.wait(await rig.start(runtime, *script, task="List the items for sale"))

    assert "set_lamp" not in offered(rig.model.requests[0])
    assert ("set_lamp" in offered(rig.model.requests[1])) is search_tool
    assert (len(rig.shop.writes), run.status) == ((1, "completed") if search_tool else (0, "incomplete"))


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ('{"users": {"ann": {"id": 1, "email": "a@b.example"}}}', "users.*.email"),
        ('[{"id": 1, "email": "a@b.example"}]', "$[*].email"),
        ('[{"id": 1, "email": "a@b.example"}]', "*.email"),
        ('[{"id": 1, "email": "a@b.example"}, {"id', "email"),
        ("id,email\n1,a@b.example", "email"),
    ],
)
async def test_a_dropped_field_is_hidden_however_it_is_named_or_wrapped(rig, body, path):
    rig.shop.faults["/items"] = [lambda _: web.Response(text=body)]
    run = await rig.run(call("list_items"), say("Done."), fields={"*": {"drop": path}})

    assert calls_of(run)[0].ok
    assert "a@b.example" not in rig.model.prompt(-1)


async def test_a_filter_may_have_alternatives_and_a_page_is_whole(rig):
    reads = [call("read_reply", reply="r1", where="id=5 or id=6"), call("read_reply", reply="r1", offset=20)]
    _, either, page = calls_of(await rig.run(call("list_items"), *reads, say("Done."), budget=SMALL))

    assert json.loads(either.observation)["matching"] == 2
    assert f"item number {json.loads(page.observation)['next_offset'] - 1}" in page.observation
