"""An edit that somebody makes while a write waits is never overwritten unseen."""

import pytest

from tests.support.desk import program
from tests.support.scripted import call, say
from treecall import Agent

DONE = say("Done.")
PUT = call("put_card", id=1, title="Card 1", state="closed", owner="ada")
CLOSE = "UPDATE cards SET state = 'closed' WHERE id = 1"


@pytest.mark.parametrize(
    "script",
    [
        [PUT],
        [call("get_card", id=1), PUT],
        [call("run_sql", sql=CLOSE)],
        [
            program(
                'card = get_card(1)\nput_card(1, title=card["title"], state="closed", owner=card["owner"])'
            )
        ],
    ],
    ids=["call", "read and call", "statement", "program"],
)
async def test_a_put_asks_again_and_keeps_the_edit(board, script):
    board.shop.updates = ["put"]
    board.model.script += [*script, DONE]
    async with Agent(board.settings()) as agent:
        run = await agent.run("Close card 1.")
        board.shop.cards[1] |= {"owner": "bo", "link": 2}
        run = await agent.decide(run, approve=True)
        assert (run.status, board.shop.writes) == ("waiting_approval", [])
        assert "edited meanwhile, in: link, owner" in run.pending.warning
        assert [one.field for one in run.pending.changes] == ["state"]
        run = await agent.decide(run, approve=True)

    assert board.shop.cards[1] == {"id": 1, "title": "Card 1", "state": "closed", "owner": "bo", "link": 2}
    assert ([one.effect for one in run.effects], run.status) == (["succeeded"], "completed")


@pytest.mark.parametrize(
    ("statement", "edit", "asks"),
    [
        (CLOSE, {"owner": "bo"}, False),
        (CLOSE, {"state": "blocked"}, True),
        ("DELETE FROM cards WHERE state = 'open' AND id < 3", {"state": "blocked"}, True),
    ],
)
async def test_only_an_edit_that_would_be_lost_asks_again(board, statement, edit, asks):
    async with Agent(board.settings()) as agent:
        run = await agent.sql(statement)
        board.shop.cards[1] |= edit
        run = await agent.decide(run, approve=True)

    assert (run.status, len(board.shop.writes)) == (("waiting_approval", 0) if asks else ("completed", 1))


async def test_a_plan_does_not_take_its_own_writes_for_an_edit(board):
    board.model.script += [
        program('patch_card(1, state="a")\npatch_card(1, state="b")\ndelete_card(1)'),
        DONE,
    ]
    async with Agent(board.settings()) as agent:
        run = await agent.run("Do it.")
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])

    assert (run.status, len(board.shop.writes)) == ("completed", 3)


async def test_an_edit_between_the_read_and_the_write_is_caught_by_its_tag(board):
    edits = [{"owner": "bo"}]
    board.shop.updates = ["put"]
    board.shop.before_write = lambda _: board.shop.cards[1].update(edits.pop() if edits else {})
    async with Agent(board.settings(writes="allow")) as agent:
        run = await agent.sql(CLOSE)

    assert (run.status, board.shop.writes) == ("completed", [("PUT", 1)])
    assert (board.shop.cards[1]["owner"], board.shop.cards[1]["state"]) == ("bo", "closed")


async def test_a_server_that_takes_none_of_its_own_tags_still_gets_the_write(board):
    board.shop.takes_tags = False
    async with Agent(board.settings(writes="allow")) as agent:
        run = await agent.sql(CLOSE)

    assert (run.status, board.shop.writes) == ("completed", [("PATCH", 1)])


@pytest.mark.parametrize(("method", "effect"), [("put", "unsent"), ("patch", "succeeded")])
async def test_only_a_put_is_held_back_if_its_record_cannot_be_read(board, method, effect):
    board.shop.updates = [method]
    async with Agent(board.settings(retries=0)) as agent:
        run = await agent.sql(CLOSE)
        board.shop.faults["GET /cards/1"] = [503]
        run = await agent.decide(run, approve=True)

    assert [one.effect for one in run.effects] == [effect]
