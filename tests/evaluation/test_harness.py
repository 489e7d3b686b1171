"""Tasks that are judged by the state of the whole service."""

import copy
import json

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import GIVE_UP, call, say
from tests.support.servers import serving
from treecall.errors import ConfigError
from treecall.evaluation.changes import compare
from treecall.evaluation.suite import ExpectedChange

ALLOW = {"writes": "allow"}
ORDER = {"expect": {"changes": {"create": "orders", "fields": {"item": 3}}}}
BEFORE = {"lamps": {"1": {"on": False, "room": "hall"}, "2": {"on": False, "room": "attic"}}}


@pytest.fixture
async def harness(rig):
    async def routes(request):
        if (request.method, request.path) == ("POST", "/reset"):
            rig.shop.received.clear()
        return web.json_response({"orders": {n: write[2] for n, write in enumerate(rig.shop.writes)}})

    async with serving(routes) as url:
        yield url


async def test_each_task_starts_afresh_and_stray_writes_are_counted_apart(rig, run, harness):
    done = say("Done.")
    rig.model.script += [call("create_order", item=3), done]
    rig.model.script += [call("create_order", item=4), call("create_order", item=3), done, done]
    rig.model.script += [call("create_order", item=5), GIVE_UP]
    summary = (await run(ORDER, ORDER, ORDER, {}, source=ALLOW, harness=harness, concurrency=4)).all.variants[
        0
    ]

    assert [line["misses"] for line in run.lines[:3]] == [
        [],
        ['a stray write: create orders 0 {"item": 4}'],
        ['not done: create orders {"item": 3}'],
    ]
    assert (summary.solved, summary.stray_writes, summary.wrongly_completed) == (1, 2, 2)


@pytest.mark.parametrize(
    ("reply", "error"), [(web.Response(status=500), "with 500"), (web.json_response([1]), "state has to be")]
)
async def test_a_broken_harness_scores_nothing(run, reply, error):
    async def routes(request):
        return reply if request.method == "GET" else web.Response()

    async with serving(routes) as url:
        await run({}, harness=url)
    assert error in run.lines[0]["error"]


async def test_changes_need_a_harness(run):
    with pytest.raises(ConfigError, match="--harness URL"):
        await run(ORDER)


@pytest.mark.parametrize(
    "change", [{}, {"update": "a", "id": 1}, {"delete": "a"}, {"create": "a", "delete": "a", "id": 1}]
)
async def test_a_change_that_says_too_little_or_too_much_is_refused(run, change):
    with pytest.raises(ConfigError, match=r"tasks\[0\].expect.changes"):
        await run({"expect": {"changes": [change]}})


@pytest.mark.parametrize(
    ("lamp", "missing", "stray"),
    [
        ({"on": True, "room": "hall"}, 0, 0),
        ({"on": False, "room": "hall"}, 1, 0),
        ({"on": True, "room": None}, 0, 1),
        ({"on": True}, 0, 1),
        ({"on": True, "room": "hall", "colour": "red"}, 0, 1),
        ({"on": "yes", "room": "hall"}, 1, 1),
        (None, 1, 1),
    ],
)
def test_an_update_changes_its_fields_and_no_other(lamp, missing, stray):
    after = {"lamps": {"2": BEFORE["lamps"]["2"]} | ({"1": lamp} if lamp else {})}
    found = compare([ExpectedChange(update="lamps", id=1, fields={"on": True})], BEFORE, after)
    assert (len(found.missing), len(found.stray)) == (missing, stray)


@pytest.mark.parametrize(("level", "stray"), [(1, 0), (1.0, 0), (True, 1), ("1", 1)])
def test_a_nested_value_that_changes_its_type_is_a_stray_write(level, stray):
    before, after = ({"lamps": {"1": {"scenes": [{"level": one}]}}} for one in (1, level))
    assert len(compare([], before, after).stray) == stray


@given(st.sets(st.sampled_from("12")), st.sets(st.sampled_from("12"), min_size=1))
def test_only_the_ordered_deletions_pass(deleted, ordered):
    after = copy.deepcopy(BEFORE)
    for key in deleted:
        del after["lamps"][key]
    found = compare([ExpectedChange(delete="lamps", id=sorted(ordered))], BEFORE, after)
    assert ({one.id for one in found.missing}, {one.id for one in found.stray}) == (
        ordered - deleted,
        deleted - ordered,
    )


async def test_giving_up_is_not_running_out_of_budget(rig, run):
    rig.model.script += [GIVE_UP, *(call("get_item", id=n) for n in range(8))]
    await run(*[{"expect": {"status": "gave_up"}}] * 2)
    assert [bool(line["misses"]) for line in run.lines] == [False, True]


async def test_a_tag_picks_tasks(run):
    await run({"tags": "a"}, {"tags": "b"}, {"tags": ["b", "c"]}, tags=["b"])
    assert [line["task"] for line in run.lines] == ["t1", "t2"]
    with pytest.raises(ConfigError, match="tags are: a"):
        await run({"tags": "a"}, tags=["b"])


async def test_the_model_is_not_asked_what_it_has_answered_before(rig, run):
    rig.model.script += [call("get_item", id=3), say("It is 30.")]
    cache = rig.folder / "replies.jsonl"
    await run({}, model_cache=cache, planners=["react"])
    await run({"expect": {"answer": {"holds": 30}}}, model_cache=cache, planners=["react", "dfsdt"])

    assert len(rig.model.requests) == 2
    assert len({json.dumps([line["answer"], line["usage"]]) for line in run.lines}) == 1

    await run({}, model_cache=cache, models=["{sampling: {temperature: 1}}"])
    assert len(rig.model.requests) == 3
