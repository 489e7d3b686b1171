"""A run is stopped at every one of its events, and goes on under the same planner, another one, or none."""

import random
import re
from dataclasses import replace

import pytest

from tests.support.rig import calls_of
from tests.support.scripted import GIVE_UP, call, calls, say
from treecall.config import PlannerConfig
from treecall.planners import planner_names
from treecall.planners.adaptive import Adaptive
from treecall.runtime.log.events import (
    ApprovalDecided,
    NodeAdded,
    PlannerReplaced,
    RunStarted,
    WriteIntended,
    WriteSending,
)
from treecall.runtime.log.fold import RunState

SUCCESSORS = [*planner_names(), {"name": "dfsdt", "ranked": True}, "uninstalled"]


def wandering_model(seed):
    """Its turn depends on the prompt alone. Each order is for another item, so that each can be counted."""

    def turn(request):
        prompt = re.sub(r"id': '\w+'|:\d+/", "", str(request["messages"]))  # Ids of calls and ports vary.
        chance = random.Random(f"{seed} {prompt}")
        read, order = ("get_item", {"id": chance.randrange(900)}), {"item": chance.randrange(10**9)}
        turns = [
            calls(read),
            calls(read, ("get_item", {"id": 1})),
            call("get_item"),
            call("create_order", **order),
            calls(read, ("create_order", order), ("create_order", {"item": -order["item"]})),
        ]
        depth = sum(message["role"] == "assistant" for message in request["messages"])
        return chance.choice(turns + [GIVE_UP, say("Done.")] * max(depth - 1, 0))

    return turn


async def approving(runtime, run_id):
    while (run := await runtime.wait(run_id)).pending:
        await runtime.decide(run.id, run.pending.id, approve=True)
    return run


async def resumed(runtime, name, entries, planner):
    task = entries[0].event.task.model_copy(update={"planner": PlannerConfig.model_validate(planner)})
    await runtime.store.append(name, [replace(entries[0], event=RunStarted(task)), *entries[1:]])
    await runtime.resume(name)
    return await approving(runtime, name)


def tree(run):
    return [
        (node.parent, node.text, [(one.name, one.arguments, one.ok) for one in node.calls])
        for node in run.nodes
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("planner", planner_names())
async def test_no_logged_step_and_no_approved_write_is_lost_or_repeated(rig, planner, seed):
    rig.model.otherwise, chance = wandering_model((seed, planner)), random.Random(seed)
    async with rig.runtime() as runtime:
        whole = await approving(runtime, await rig.start(runtime, planner=planner, budget={"depth": 5}))
        for cut in range(1, len(whole.entries)):
            events = [entry.event for entry in whole.entries[:cut]]
            successor = chance.choice(SUCCESSORS)
            rig.shop.received.clear()
            run = await resumed(runtime, f"run_{cut}", whole.entries[:cut], successor)

            logged = len(RunState.of(events).nodes) - 1
            assert tree(run)[:logged] == tree(whole)[:logged]
            assert run.status in ("completed", "incomplete"), run.error
            sent = [f'{{"item":{body["item"]}}}' for _, _, body in rig.shop.writes]
            for write in (event for event in events if isinstance(event, WriteIntended)):
                assert sent.count(write.request.body) == (WriteSending(write.id) not in events)
            approvals = sum(isinstance(entry.event, ApprovalDecided) for entry in run.entries)
            assert len(run.effects) == approvals
            if isinstance(events[-1], WriteSending):
                assert (run.status, "unknown" in run.warning) == ("incomplete", True)
            elif successor == planner and not whole.effects:
                assert tree(run) == tree(whole)


@pytest.mark.parametrize("planner", planner_names())
async def test_an_unchanged_planner_goes_on_as_if_it_had_never_stopped(rig, planner):
    script = [call("get_item", id=1), GIVE_UP, call("get_item", id=2), say("20.")]
    async with rig.runtime() as runtime:
        whole = await runtime.wait(await rig.start(runtime, *script, planner=planner))
        for cut in range(1, len(whole.entries)):
            rig.model.script = script[RunState.of(one.event for one in whole.entries[:cut]).model_calls :]
            run = await resumed(runtime, f"run_{cut}", whole.entries[:cut], planner)

            assert (tree(run), run.status, run.usage) == (tree(whole), whole.status, whole.usage)


@pytest.mark.parametrize("planner", planner_names())
async def test_a_logged_partial_answer_is_not_lost(rig, planner):
    async with rig.runtime() as runtime:
        script = call("get_item", id=1), say("Only the first.")
        whole = await runtime.wait(
            await rig.start(runtime, *script, planner=planner, budget={"model_calls": 2})
        )
        run = await resumed(runtime, "run_again", whole.entries[:-1], planner)

    assert (run.answer, run.stop_reason, run.usage) == ("Only the first.", "budget", whole.usage)
    assert not any(isinstance(entry.event, PlannerReplaced) for entry in run.entries)


async def test_a_search_that_stood_at_a_dead_end_goes_on_without_its_planner(rig):
    async with rig.runtime() as runtime:
        whole = await runtime.wait(await rig.start(runtime, call("get_item", id=1), GIVE_UP, planner="dfsdt"))
        gave_up = [entry.seq for entry in whole.entries if isinstance(entry.event, NodeAdded)][1]
        rig.model.script = [say("10.")]
        run = await resumed(runtime, "run_again", whole.entries[:gave_up], "uninstalled")

    assert (run.status, run.answer) == ("completed", "10.")


async def asks_first(self, run):
    await run.ask(run.root, "Is this a good idea?")
    return await run.answer()


async def ends_early(self, run):
    return await run.answer(await run.execute(await run.propose(run.root)))


async def breaks(self, run):
    raise KeyError("a rule")


@pytest.mark.parametrize("changed", [asks_first, ends_early, breaks])
async def test_an_approved_write_is_sent_once_although_its_planner_has_changed(rig, monkeypatch, changed):
    script = call("get_item", id=7), call("create_order", item=7), say("Ordered.")
    run = await rig.run(*script, planner="adaptive")
    monkeypatch.setattr(Adaptive, "plan", changed)
    async with rig.runtime() as runtime:
        await runtime.decide(run.id, run.pending.id, approve=True)
        run = await runtime.wait(run.id)

    assert (run.status, run.answer, [one.ok for one in calls_of(run)]) == (
        "completed",
        "Ordered.",
        [True, True],
    )
    assert (len(rig.shop.received), run.usage.model_calls) == (2, 3)
