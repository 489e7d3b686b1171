"""A plan is one thing: what was approved is sent or listed, and each row ends with one effect."""

import json
from collections import Counter

import pytest

from tests.support.desk import program
from tests.support.rig import calls_of
from tests.support.scripted import call, calls, say

DONE = say("Done.")
CLOSE = 'for n in range(1, 41):\n  print(patch_card(n, state="closed")["state"])'
DELETE = "for n in range(1, 51):\n  delete_card(n)"
LINK = """
for n in range(1, 51):
    made = create_card(title=f"Issue for {n}")
    patch_card(n, link=made["id"], owner=f"see #{made['id']}")
"""


async def start(board, runtime, *script, **options):
    return await runtime.wait(await board.start(runtime, *script, **options))


async def approve(runtime, run, *, without=()):
    ids = [one.id for row, one in enumerate(run.pending.batch, 1) if row not in without]
    await runtime.decide(run.id, *ids, approve=True, refuse_rest=True)
    return await runtime.wait(run.id)


def counts(run):
    return Counter(one.effect for one in run.effects)


@pytest.mark.parametrize("without", [(3, 20), (1, 40)])
@pytest.mark.parametrize(
    "turn",
    [
        program(CLOSE),
        call("run_sql", sql="UPDATE cards SET state = 'closed' WHERE id > 0"),
        calls(*(("patch_card", {"id": n, "state": "closed"}) for n in range(1, 41))),
    ],
    ids=["program", "statement", "turn"],
)
async def test_rows_that_are_left_out_do_not_hold_back_the_others(board, turn, without):
    board.shop.fill(40)
    async with board.runtime() as runtime:
        run = await approve(runtime, await start(board, runtime, turn, DONE), without=without)

    assert board.shop.writes == [("PATCH", n) for n in range(1, 41) if n not in without]
    assert (counts(run), run.status) == ({"succeeded": 38, "refused": 2}, "incomplete")
    assert "_tc_" not in calls_of(run)[0].observation


async def test_a_program_that_is_made_again_lists_each_row_once(board):
    board.shop.fill(40)
    async with board.runtime() as runtime:
        run = await start(board, runtime, program(CLOSE), program(CLOSE), DONE)
        run = await approve(runtime, run, without=(3, 20))

    assert (counts(run), len(board.shop.writes)) == ({"succeeded": 38, "refused": 2}, 38)


@pytest.mark.parametrize(
    ("then", "expected", "ending"),
    [
        (call("patch_card", id=1, owner="bo"), {"failed": 1, "unsent": 49, "succeeded": 1}, "incomplete"),
        (program('patch_card(1, owner="bo")'), {"failed": 1, "unsent": 49, "succeeded": 1}, "incomplete"),
        (program(DELETE.replace("(1,", "(2,")), {"failed": 1, "succeeded": 49}, "incomplete"),
        (program(DELETE), {"failed": 1, "succeeded": 50}, "completed"),
    ],
)
async def test_only_a_write_that_does_its_job_mends_one(board, then, expected, ending):
    board.shop.fill(50)
    board.shop.faults["DELETE /cards/1"] = [409]
    async with board.runtime() as runtime:
        run = await approve(runtime, await start(board, runtime, program(DELETE), then, DONE))
        run = await approve(runtime, run)

    assert (counts(run), run.status) == (expected, ending)
    assert "49 of the approved writes were not sent" in calls_of(run)[0].observation


async def test_approved_rows_that_a_program_no_longer_comes_to_are_listed(board):
    board.shop.fill(25)
    code = """
offset = 0
while rows := list_cards(limit=10, offset=offset)["items"]:
    for one in rows:
        delete_card(one["id"])
    offset += 10
"""
    async with board.runtime() as runtime:
        run = await start(board, runtime, program(code), DONE)
        approved = len(run.pending.batch)
        run = await approve(runtime, run)

    assert (approved, run.status) == (25, "incomplete")
    assert counts(run) == {"succeeded": 25 - len(board.shop.cards), "unsent": len(board.shop.cards)}


async def test_writes_that_need_an_earlier_result_are_in_the_same_plan(board):
    board.shop.fill(50)
    async with board.runtime() as runtime:
        run = await start(board, runtime, program(LINK), DONE)
    assert (len(run.pending.batch), run.pending.may_ask_again) == (100, False)
    shown = json.loads(run.pending.batch[3].request.body)
    assert shown == {"link": "{write 3: id}", "owner": "see #{write 3: id}"}

    async with board.runtime() as runtime:
        run = await approve(runtime, run, without=(3,))

    assert counts(run) == {"succeeded": 98, "refused": 1, "unsent": 1}
    assert [board.shop.cards[n]["link"] for n in (1, 2, 3, 50)] == [51, None, 52, 99]


async def test_placeholders_keep_up_with_the_rows_that_are_still_shown(board):
    async with board.runtime() as runtime:
        run = await start(board, runtime, program(LINK), DONE)
        await runtime.decide(run.id, *(one.id for one in run.pending.batch[:2]), approve=True)
        run = await runtime.wait(run.id)

    assert json.loads(run.pending.batch[1].request.body)["link"] == "{write 1: id}"


async def test_a_placeholder_can_be_in_a_path(board):
    code = (
        'made = create_card(title="New")\nprint(get_card(made["id"]))\npatch_card(made.get("id"), owner="bo")'
    )
    async with board.runtime() as runtime:
        run = await start(board, runtime, program(code), DONE)
        assert run.pending.batch[1].request.url.endswith("/cards/{write 1: id}")
        run = await approve(runtime, run)

    assert (run.status, board.shop.cards[6]["owner"]) == ("completed", "bo")


async def test_a_value_that_is_not_the_one_that_was_shown_asks_again(board):
    code = 'made = create_card(title="New")\npatch_card(1, owner=f"{made[\'title\']}".replace("N", "F"))'
    async with board.runtime() as runtime:
        run = await approve(runtime, await start(board, runtime, program(code), DONE))

    assert (run.pending.request.body, board.shop.writes) == ('{"owner":"Few"}', [("POST", 6)])


async def test_a_program_that_is_tried_again_has_the_same_clock_and_random_numbers(board):
    code = """
import random
from datetime import datetime
for n in range(3):
    create_card(title=f"{n} {datetime.now().isoformat()} {random.random()}")
"""
    run = await board.run(program(f"{code}1 / 0"), program(f"{code}print('ok')"), DONE, writes="allow")

    assert (len(board.shop.writes), run.status) == (3, "completed")


async def test_a_program_that_never_ran_has_attempted_nothing(board):
    script = program('patch_card(1, owner="bo")\nnope()'), call("patch_card", id=1, owner="bo"), DONE
    run = await board.run(*script, writes="allow")

    assert (counts(run), run.status, run.warning) == ({"succeeded": 1}, "completed", "")


@pytest.mark.parametrize(
    ("turn", "sent"),
    [
        (program("for n in range(1, 151):\n  delete_card(n)"), 100),
        (call("run_sql", sql="DELETE FROM cards WHERE id > 0"), 0),
    ],
)
async def test_past_a_hundred_writes_a_person_is_asked_once(board, turn, sent):
    board.shop.fill(150)
    async with board.runtime(writes="allow") as runtime:
        run = await start(board, runtime, turn, DONE)
        assert (len(board.shop.writes), len(run.pending.batch)) == (sent, 150 - sent)
        assert "more than 100 writes" in run.pending.why
        run = await approve(runtime, run)

    assert (run.status, board.shop.cards) == ("completed", {})


@pytest.mark.parametrize("first", [502, None])
@pytest.mark.parametrize("again", [call("create_card", title="A"), program('create_card(title="A")')])
async def test_a_repeat_in_a_conversation_waits_for_a_person(board, first, again):
    board.shop.faults["POST /cards"] = [first] if first else []
    async with board.runtime(writes="allow") as runtime:
        earlier = await start(board, runtime, call("create_card", title="A"), DONE, again)
        run = await runtime.wait(await runtime.follow_up(earlier.id, "Did that work?"))

    assert (run.status, len(board.shop.writes)) == ("waiting_approval", 0 if first else 1)
    assert earlier.id in run.pending.warning


async def test_on_off_on_across_a_conversation_is_no_repeat(board):
    script = [
        step for state in ("a", "b", "a", "b", "a") for step in (call("patch_card", id=1, state=state), DONE)
    ]
    async with board.runtime(writes="allow") as runtime:
        run = await start(board, runtime, *script)
        for _ in range(4):
            run = await runtime.wait(await runtime.follow_up(run.id, "Switch it."))

    assert (run.status, len(board.shop.writes)) == ("completed", 5)


async def test_another_record_made_in_between_does_not_excuse_a_second_create(board):
    await board.run(*(call("create_card", title=title) for title in "ABA"), DONE, writes="allow")

    assert len(board.shop.writes) == 2


@pytest.mark.parametrize(
    "body",
    [
        'made = create_card(title=f"For {n}")\n  patch_card(n, link=made["id"], owner=str(made["id"]))',
        """made = sql(f"INSERT INTO cards (title) VALUES ('For {n}')")[0]\n"""
        '  patch_card(n, link=made["id"])',
        'made = create_card(title=f"For {n}")\n  same = patch_card(made["id"], state="a")\n'
        '  patch_card(n, link=same["id"])',
    ],
    ids=["as text too", "statement", "three levels"],
)
async def test_any_use_of_an_earlier_result_takes_one_approval(board, body):
    async with board.runtime() as runtime:
        run = await start(board, runtime, program(f"for n in (1, 2, 3):\n  {body}"), DONE)
        run = await approve(runtime, run, without=(1,))

    assert (run.status, [board.shop.cards[n]["link"] for n in (1, 2, 3)]) == ("incomplete", [None, 6, 7])


@pytest.mark.parametrize(("deleted", "creates"), [(2, 1), (6, 2)])
async def test_only_the_delete_of_what_it_made_excuses_a_second_create(board, deleted, creates):
    create = call("create_card", title="A")
    await board.run(create, call("delete_card", id=deleted), create, DONE, writes="allow")

    assert [method for method, _ in board.shop.writes].count("POST") == creates
