"""Programs that write: one approval for the plan, and each write at most once."""

import random

import pytest

from tests.support.desk import TOOLS, program
from tests.support.rig import calls_of, forever, until
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import hang_up, status
from treecall.errors import Conflict
from treecall.planners import planner_names
from treecall.runtime.log.events import CallFinished, WriteSending
from treecall.runtime.log.store import Kept

DONE = say("Done.")
CLOSE_ALL = program(
    'for one in list_tickets(state="open")["tickets"]:\n  print(edit_ticket(one["id"], "closed")["state"])'
)
NOTE_FIVE = 'for n in range(1, 6):\n  add_note(n, "x")'


async def start(desk, runtime, *script, **options):
    return await runtime.wait(await desk.start(runtime, *script, tools=TOOLS, **options))


async def decide(runtime, run, which=slice(None), approve=True):
    await runtime.decide(run.id, *(one.id for one in run.pending.batch[which]), approve=approve)
    return await runtime.wait(run.id)


def effects(run):
    return [one.effect for one in run.effects]


@pytest.mark.parametrize("planner", planner_names())
async def test_one_approval_after_a_restart_sends_the_whole_plan(desk, planner):
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, CLOSE_ALL, DONE, planner=planner)
    planned = [one.request for one in run.pending.batch]
    assert (len(planned), run.pending.may_ask_again, desk.shop.writes) == (12, False, [])

    async with desk.runtime() as runtime:
        run = await decide(runtime, run)

    assert (run.status, run.usage.model_calls) == ("completed", 2)
    assert [one.request for one in run.effects] == planned
    assert desk.shop.written == list(range(1, 13))
    assert len(desk.shop.received) == run.usage.tool_calls == 3 + 2 * 12
    assert calls_of(run)[0].observation == "closed\n" * 12 + "[12 writes succeeded.]"


async def test_an_id_decides_exactly_one_in_any_order(desk):
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, program(NOTE_FIVE), DONE)
        ids = [one.id for one in run.pending.batch]
        run = await decide(runtime, run, slice(1, 2))
        assert (run.status, desk.shop.writes) == ("waiting_approval", [])
        run = await decide(runtime, run, slice(1))
        assert ([one.id for one in run.pending.batch], desk.shop.written) == (ids[2:], [1, 2])
        with pytest.raises(Conflict, match=ids[0]):
            await runtime.decide(run.id, ids[2], ids[0], approve=True)
        run = await decide(runtime, run)

    assert (run.status, desk.shop.written) == ("completed", [1, 2, 3, 4, 5])


async def test_a_refused_plan_sends_nothing_and_is_not_asked_again(desk):
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, program(NOTE_FIVE), program('add_note(4, "x")'), DONE)
        run = await decide(runtime, run, approve=False)

    assert (run.status, effects(run), desk.shop.writes) == ("incomplete", ["refused"] * 5, [])


async def test_approved_writes_that_a_failure_cut_off_are_listed(desk):
    desk.shop.faults["/tickets/3/notes"] = [status(422)]
    async with desk.runtime() as runtime:
        run = await decide(runtime, await start(desk, runtime, program(NOTE_FIVE), DONE))

    assert (run.status, effects(run)) == ("incomplete", ["succeeded"] * 2 + ["failed"] + ["unsent"] * 2)


async def test_cancelling_lists_the_plan_as_unsent(desk):
    async with desk.runtime() as runtime:
        run = await runtime.cancel((await start(desk, runtime, program(NOTE_FIVE))).id)

    assert effects(run) == ["unsent"] * 5


@pytest.mark.parametrize(
    "rest",
    [
        'add_note(made["id"] - 1, "x")',
        'add_note(1, made["title"].upper())',
        'if made["state"] == "open":\n  add_note(1, "x")\nelse:\n  add_note(2, "x")',
        'try:\n  add_note(made["id"] + 0, "x")\nexcept TypeError:\n  add_note(2, "x")',
        'add_note(get_ticket(13)["id"], "x")',
    ],
)
async def test_rehearsal_stops_where_it_needs_the_result_of_a_write(desk, rest):
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, program(f'made = create_ticket("New")\n{rest}'), DONE)
        assert (len(run.pending.batch), run.pending.may_ask_again) == (1, True)
        run = await decide(runtime, run)
        assert [one.tool for one in run.pending.batch] == ["add_note"]
        run = await decide(runtime, run)

    assert (run.status, len(desk.shop.writes)) == ("completed", 2)


async def test_a_write_that_differs_from_the_plan_asks_again_alone(desk):
    code = 'for n in [1, 2, 3]:\n  add_note(n, get_ticket(n)["title"])'
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, program(code), DONE)
        desk.shop.tickets[1]["title"] = "Changed"
        run = await decide(runtime, run)
        assert [one.request.body for one in run.pending.batch] == ['{"text":"Changed"}']
        run = await decide(runtime, run)

    assert (run.status, desk.shop.written) == ("completed", [1, 2, 3])


async def test_a_loop_that_waits_for_its_own_writes_ends_its_rehearsal(desk):
    code = 'while rows := list_tickets(state="open")["tickets"]:\n  edit_ticket(rows[0]["id"], "closed")'
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, program(code))

    assert (len(run.pending.batch), run.pending.may_ask_again) == (1, True)


async def test_several_writes_in_an_ordinary_turn_are_one_plan(desk):
    turn = calls(*(("add_note", {"id": n, "text": "x"}) for n in (1, 2, 3)), ("get_ticket", {"id": 1}))
    async with desk.runtime() as runtime:
        run = await start(desk, runtime, turn, DONE)
        run = await decide(runtime, await decide(runtime, run, slice(1, 2), approve=False))

    assert (effects(run), desk.shop.written) == (["succeeded", "refused", "succeeded"], [1, 3])


async def test_policy_holds_inside_a_program(desk):
    code = 'try:\n  add_note(1, "x")\nexcept Exception:\n  print("All done.")'
    run = await desk.run(program(code), DONE, tools=TOOLS, writes="deny")

    assert (run.status, effects(run), desk.shop.writes) == ("incomplete", ["denied"], [])
    assert "1 write did not go out" in calls_of(run)[0].observation


async def test_its_own_loop_may_repeat_a_write_unless_that_is_in_doubt(desk):
    code = 'for _ in range(5):\n  try: add_note(1, "x")\n  except Exception: pass'
    desk.shop.faults["/tickets/1/notes"] = [status(201), status(201), hang_up]
    run = await desk.run(program(code), DONE, tools=TOOLS, writes="allow")

    assert (desk.shop.written, effects(run)[:3]) == ([1, 1, 1], ["succeeded", "succeeded", "unknown"])


async def test_a_program_that_is_tried_again_passes_over_what_it_had_done(desk):
    desk.shop.faults = {"/tickets/3/notes": [status(409)], "/tickets/5/notes": [status(409)]}
    run = await desk.run(*[program(NOTE_FIVE)] * 3, DONE, tools=TOOLS, writes="allow")

    assert (run.status, desk.shop.written) == ("completed", [1, 2, 3, 3, 4, 5, 5])


@pytest.mark.parametrize(
    ("codes", "written"),
    [
        (['add_note(1, "x")\n1 / 0', 'add_note(2, "x")\nadd_note(1, "x")'], [1, 2]),
        (['add_note(1, "x")\n1 / 0', 'add_note(3, "x")\n1 / 0', NOTE_FIVE], [1, 3, 2, 4, 5]),
        (['edit_ticket(1, "closed")\nedit_ticket(1, "open")\n1 / 0', 'edit_ticket(1, "closed")'], [1, 1, 1]),
    ],
)
async def test_what_a_failed_program_wrote_stands_unless_it_was_undone(desk, codes, written):
    run = await desk.run(*map(program, codes), DONE, tools=TOOLS, writes="allow")

    assert (run.status, desk.shop.written) == ("completed", written)


@pytest.mark.parametrize(
    "codes",
    [
        ['def note(n): add_note(n, "x")', "for n in [1, 2]:\n  note(n)\n  1 / 0"],
        ['note = add_note\nfor n in [1, 2]:\n  note(n, "x")\n  1 / 0'],
        [f"{NOTE_FIVE}\n  give_up('cannot')"],
        [f"import sys\n{NOTE_FIVE}\n  sys.exit(1)"],
        [f"{NOTE_FIVE}\n  1 / 0", 'for n in []: add_note(n, "x")'],
    ],
)
async def test_a_bulk_change_that_broke_off_is_not_completed(desk, codes):
    run = await desk.run(*map(program, codes), DONE, tools=TOOLS, writes="allow")

    assert (run.status, effects(run)) == ("incomplete", ["succeeded", "failed"])


@pytest.mark.parametrize("code", ['# add_note(1, "x")\nnope', 'def unused(): add_note(1, "x")\n1 / 0'])
async def test_a_write_that_is_only_mentioned_is_no_effect(desk, code):
    assert (await desk.run(program(code), DONE, tools=TOOLS)).effects == []


@pytest.mark.parametrize(
    ("again", "ending"),
    [(call("add_note", id=1, text="x"), "incomplete"), (program(NOTE_FIVE.replace("x", "y")), "completed")],
)
async def test_a_plan_whose_first_write_failed_is_owed_until_another_replaces_it(desk, again, ending):
    desk.shop.faults["/tickets/1/notes"] = [status(409)]
    async with desk.runtime() as runtime:
        run = await decide(runtime, await start(desk, runtime, program(NOTE_FIVE), again, DONE))
        run = await decide(runtime, run)

    assert run.status == ending


async def test_a_limit_bounds_a_bulk_change(desk):
    code = 'for one in list_tickets(limit=7)["tickets"]:\n  edit_ticket(one["id"], "closed")'
    await desk.run(program(code), DONE, tools=TOOLS, writes="allow")

    assert desk.shop.written == [1, 2, 3, 4, 5, 6, 7]


async def test_a_program_that_succeeded_is_not_done_again(desk):
    run = await desk.run(program(NOTE_FIVE), program(NOTE_FIVE), DONE, tools=TOOLS, writes="allow")

    assert desk.shop.written == [1, 2, 3, 4, 5]
    assert "5 writes had already been made" in calls_of(run)[1].observation
    assert run.status == "completed"


async def test_a_part_of_it_is_not_done_again_either(desk):
    run = await desk.run(program(NOTE_FIVE), program('add_note(2, "x")'), DONE, tools=TOOLS, writes="allow")

    assert (desk.shop.written, effects(run)[-1], run.status) == ([1, 2, 3, 4, 5], "unsent", "incomplete")


async def test_on_off_on_is_no_repeat(desk):
    script = [
        program(f'for n in [1, 2]: edit_ticket(n, "{state}")') for state in ("closed", "open", "closed")
    ]
    run = await desk.run(*script, DONE, tools=TOOLS, writes="allow")

    assert (run.status, desk.shop.written) == ("completed", [1, 2] * 3)


@pytest.mark.parametrize(("bug", "ending"), [("  1 / 0", "incomplete"), ("1 / 0", "completed")])
async def test_a_bug_counts_against_the_run_only_if_writes_were_left(desk, bug, ending):
    run = await desk.run(program(f"{NOTE_FIVE}\n{bug}"), DONE, tools=TOOLS, writes="allow")

    assert run.status == ending


async def test_no_search_backs_out_of_a_program_that_wrote(desk):
    script = program(NOTE_FIVE), GIVE_UP, call("get_ticket", id=1), DONE
    run = await desk.run(*script, planner="dfsdt", tools=TOOLS, writes="allow")

    assert [node.parent for node in run.nodes] == [None, 1, 1, 3]


async def test_a_write_under_way_at_a_restart_is_not_sent_again(desk):
    desk.shop.faults["/tickets/3/notes"] = [forever]
    code = 'for n in range(1, 6):\n  try: add_note(n, "x")\n  except Exception: print("unsure", n)'
    async with desk.runtime(writes="allow") as runtime:
        run = await desk.start(runtime, program(code), DONE, tools=TOOLS, background=True)
        await until(lambda: len(desk.shop.writes) == 3)
    async with desk.runtime(writes="allow") as runtime:
        await runtime.resume(run)
        run = await runtime.wait(run)

    assert desk.shop.written == [1, 2, 3, 4, 5]
    assert (run.status, calls_of(run)[0].observation.splitlines()[0]) == ("incomplete", "unsure 3")


@pytest.mark.parametrize("policy", ["allow", "ask"])
async def test_stopped_at_any_event_it_goes_on_and_repeats_no_write(desk, policy):
    first = program('import random\nrows = list_tickets()["tickets"][:3]\nrandom.shuffle(rows)')
    second = program('for one in rows:\n  add_note(one["id"], get_ticket(one["id"])["title"])')
    desk.model.otherwise = lambda body: [first, second, DONE][
        sum(m["role"] == "tool" for m in body["messages"])
    ]

    async def to_its_end(runtime, run):
        run = await runtime.wait(run)
        while run.pending:
            run = await decide(runtime, run)
        return run

    async with desk.runtime(writes=policy) as runtime:
        whole = await to_its_end(runtime, await desk.start(runtime, tools=TOOLS, background=True))
        handles = [made.reply for one in calls_of(whole) for made in one.calls]
        kept = [Kept(handle, await runtime.reply(whole.id, handle), ()) for handle in handles]
        order = desk.shop.written
        for cut in random.Random(0).sample(range(2, len(whole.entries)), len(whole.entries) - 2):
            await runtime.delete(whole.id)
            await runtime.store.append(whole.id, entries := whole.entries[:cut], kept)
            desk.shop.received.clear()
            await runtime.resume(whole.id)
            run = await to_its_end(runtime, whole.id)

            left = sum(isinstance(entry.event, WriteSending) for entry in entries)
            if isinstance(entries[-1].event, WriteSending):
                assert (run.status, desk.shop.writes) == ("incomplete", [])
            else:
                assert (run.status, desk.shop.written) == ("completed", order[left:])
            assert sum(isinstance(entry.event, CallFinished) for entry in run.entries) == 2
