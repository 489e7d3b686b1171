"""`adaptive` finds its way round a failed read with no model call."""

import json

import pytest
from aiohttp import web

from tests.support.rig import calls_of
from tests.support.scripted import GIVE_UP, call, say
from tests.support.shop import DOCUMENT, status


def read(name, *in_path, query=()):
    parameters = [
        {"name": one, "in": place, "required": place == "path", "schema": {"type": "string"}}
        for place, names in (("path", in_path), ("query", query))
        for one in names
    ]
    return {
        "get": {"operationId": name, "parameters": parameters, "responses": {"200": {"description": "OK"}}}
    }


PATHS = {
    "/teams/{team_id}/members": read("list_members", "team_id", query=["login"]),
    "/teams/{team}/members/{login}": read("get_member", "team", "login"),
    "/files/{path}": read("get_file", "path", query=["format", "ref"]),
}
ANA, BO = {"login": "ana", "desk": 71}, {"login": "bo", "desk": 58}
TASK = "Which desk has the member bo of the team sales?"
GET_BO = call("get_member", team="sales", login="bo")


def reply(value):
    return lambda _: web.json_response(value)


@pytest.fixture
def run_with(rig):
    document = rig.folder / "teams.json"
    document.write_text(json.dumps(DOCUMENT | {"paths": DOCUMENT["paths"] | PATHS}))

    async def run(faults, *script, task=TASK, planner="adaptive", **options):
        rig.shop.faults |= {path: [handler] for path, handler in faults.items()}
        async with rig.runtime(openapi=str(document), retries=0, writes="allow") as runtime:
            return await runtime.wait(
                await rig.start(runtime, *script, planner=planner, task=task, **options)
            )

    return run


def made(run):
    return [(one.name, one.arguments) for one in calls_of(run)]


async def test_an_item_that_is_down_is_read_from_its_collection(rig, run_with):
    faults = {"/teams/sales/members/bo": status(503), "/teams/sales/members": reply([ANA, BO])}
    run = await run_with(faults, GET_BO, say("Desk 58."))

    assert made(run)[1] == ("list_members", {"team_id": "sales", "login": "bo"})
    assert (run.status, run.usage.model_calls) == ("completed", 2)
    assert [cited.name for cited in run.evidence] == ["list_members"]
    assert 'The entry of bo is {"login":"bo","desk":58}' in rig.model.prompt(1)


async def test_a_collection_that_is_down_gives_way_to_the_item_that_the_task_names(rig, run_with):
    faults = {"/teams/sales/members": status(500), "/teams/sales/members/bo": reply(BO)}
    run = await run_with(faults, call("list_members", team_id="sales"), say("Desk 58."))

    assert "in place of list_members" in rig.model.prompt(1)
    assert (made(run)[1], run.status) == (("get_member", {"team": "sales", "login": "bo"}), "completed")


async def test_a_file_that_is_down_is_looked_up_in_its_folder(run_with):
    faults = {"/files/docs/a.md": status(503), "/files/docs": reply([{"name": "a.md", "size": 9}])}
    run = await run_with(
        faults,
        call("get_file", path="docs/a.md", format="text", ref="v1"),
        say("9 bytes."),
        task="Size of docs/a.md?",
    )

    assert (made(run)[1], run.status) == (("get_file", {"path": "docs", "ref": "v1"}), "completed")


async def test_a_listing_without_the_item_bears_nothing_out(run_with):
    faults = {"/teams/sales/members/bo": status(503), "/teams/sales/members": reply([ANA | {"boss": "bo"}])}
    run = await run_with(faults, GET_BO, say("Desk 71."), say("Bo is not in the list."))

    assert (run.status, "71" in run.answer) == ("incomplete", False)


async def test_a_name_that_the_model_made_up_is_replaced_by_the_one_in_the_task(run_with):
    faults = {"/teams/SalesTeam/members/bo": status(404), "/teams/sales/members/bo": reply(BO)}
    run = await run_with(faults, call("get_member", team="SalesTeam", login="bo"), say("Desk 58."))

    assert (made(run)[1], run.status) == (("get_member", {"team": "sales", "login": "bo"}), "completed")


@pytest.mark.parametrize(
    "task",
    [
        TASK,
        "Which desk has bo in the sales team today?",
        "Show the team members, such as bo, for sales",
        "Is bo in the team north, in the team south or in neither?",
    ],
)
async def test_a_name_is_left_alone_if_it_is_the_task_s_or_the_task_is_unclear(run_with, task):
    run = await run_with({"/teams/sales/members/bo": status(404)}, GET_BO, say("There is no bo."), task=task)

    assert len(made(run)) == 1


async def test_a_word_of_the_task_in_the_wrong_place_is_for_the_model_to_mend(rig, run_with):
    script = call("list_members", team_id="desk"), GIVE_UP, GIVE_UP
    await run_with({"/teams/desk/members": status(404)}, *script)

    assert [path for _, path, _ in rig.shop.received] == ["/teams/desk/members"]
    assert "The task speaks of the team sales." in rig.model.prompt(1)


async def test_a_read_may_fail_again_after_a_write(rig, run_with):
    rig.shop.faults["/items/1"] = [status(404)] * 2
    script = call("get_item", id=1), call("create_order", item=1), call("get_item", id=1), say("Ordered.")
    run = await run_with({}, *script, planner={"name": "adaptive", "branches": 0})

    assert run.status == "completed"


async def test_a_write_that_fails_gets_no_detour(rig, run_with):
    await run_with({"/orders": status(503)}, call("create_order", item=1), GIVE_UP, GIVE_UP)

    assert rig.shop.received == [("POST", "/orders", {"item": 1})]


@pytest.mark.parametrize(
    "limit", [{"tools": ["get_member"]}, {"planner": {"name": "adaptive", "branches": 0}}]
)
async def test_a_detour_keeps_to_the_run_s_tools_and_branches(run_with, limit):
    run = await run_with({"/teams/sales/members/bo": status(503)}, GET_BO, GIVE_UP, **limit)

    assert (len(made(run)), run.status) == (1, "incomplete")


async def test_an_answer_from_the_wrong_row_is_asked_for_again(rig, run_with):
    script = call("list_members", team_id="sales"), say("Bo has desk 71."), say("Bo has desk 58.")
    run = await run_with({"/teams/sales/members": reply([ANA, BO])}, *script)

    assert (run.status, run.answer) == ("completed", "Bo has desk 58.")
    assert "71 is the desk of ana, not of bo. The desk of bo is 58." in rig.model.prompt(2)
