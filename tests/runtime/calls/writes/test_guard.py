"""An edit that somebody makes while a write waits is never overwritten unseen."""

import json

import pytest

from tests.support.desk import program
from tests.support.scripted import call, calls, say
from tests.support.servers import serving
from tests.support.styles import Collection, Styled
from treecall import Agent

DONE = say("Done.")
PUT_FIELDS = {"id": 1, "title": "Card 1", "state": "closed", "owner": "ada"}
PUT = call("put_card", **PUT_FIELDS)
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


@pytest.mark.parametrize(
    "script",
    [
        lambda edit: [call("get_card", id=1), edit, PUT],
        lambda edit: [program("card = get_card(1)"), edit, program(f"put_card(**{PUT_FIELDS})")],
    ],
    ids=["call", "program"],
)
async def test_a_put_that_nobody_approves_keeps_an_edit_since_its_read(board, script):
    def edit():
        board.shop.cards[1]["owner"] = "bo"

    board.shop.before_write = lambda request: request.method == "POST" and edit()
    run = await board.run(*script(call("create_card", title="A")), DONE, writes="allow")

    assert run.status == "completed"
    assert (board.shop.cards[1]["owner"], board.shop.cards[1]["state"]) == ("bo", "closed")


async def test_puts_after_one_read_do_not_take_each_other_for_an_edit(board):
    puts = (call("put_card", id=1, title="Card 1", state=state, owner="ada") for state in "ab")
    run = await board.run(call("get_card", id=1), *puts, DONE, writes="allow")

    assert (run.status, board.shop.cards[1]["state"]) == ("completed", "b")


@pytest.mark.parametrize(("edit", "status"), [({"state": "blocked"}, "waiting_approval"), ({}, "completed")])
async def test_an_edit_between_two_decisions_is_noticed(board, edit, status):
    board.model.script += [program('patch_card(1, state="a")\npatch_card(1, state="b")'), DONE]
    async with Agent(board.settings()) as agent:
        run = await agent.run("Do it.")
        run = await agent.decide(run, approve=True, ids=[run.pending.id])
        board.shop.cards[1] |= edit
        run = await agent.decide(run, approve=True)

    assert (run.status, board.shop.cards[1]["state"]) == (status, edit.get("state", "b"))


async def test_one_failed_read_does_not_leave_the_other_rows_unchecked(board):
    async with Agent(board.settings(retries=0)) as agent:
        run = await agent.sql("UPDATE cards SET state = 'closed' WHERE id > 0")
        board.shop.faults["GET /cards/1"] = [503]
        board.shop.cards[3]["state"] = "blocked"
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])

    assert (run.status, board.shop.cards[3]["state"]) == ("waiting_approval", "blocked")


async def test_a_write_below_a_record_does_not_hide_an_edit_of_it(board):
    cards = Collection("/cards/{id}", [{"id": 1, "state": "open"}])
    notes = Collection("/cards/{id}/notes/{note}", {"/cards/1/notes": [{"id": 1, "text": "Hi"}]})
    paths = cards.paths() | notes.paths()
    paths["/cards/{id}/notes"]["post"]["operationId"] = "add_note"
    paths["/cards/{id}"]["patch"]["operationId"] = "edit"
    document, api = board.folder / "notes.json", Styled([cards, notes])
    document.write_text(json.dumps({"openapi": "3.0.3", "info": {"title": "API"}, "paths": paths}))
    board.model.script += [program('add_note("1", text="Closing")\nedit("1", state="closed")'), DONE]
    async with (
        serving(api.__call__) as url,
        Agent(board.settings(openapi=str(document), base_url=url)) as agent,
    ):
        run = await agent.run("Do it.")
        cards.rows[0]["state"] = "blocked"
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])

    assert (run.status, len(api.writes)) == ("waiting_approval", 1)


@pytest.mark.parametrize(
    "turn",
    [
        call("run_sql", sql="UPDATE cards SET state = 'closed' WHERE id > 0"),
        program('for n in range(1, 6):\n  put_card(n, title=f"Card {n}", state="closed", owner="ada")'),
        calls(
            *(("put_card", PUT_FIELDS | {"id": n, "title": f"Card {n}"}) for n in range(1, 6)),
        ),
    ],
    ids=["statement", "program", "turn"],
)
async def test_edits_of_many_rows_ask_once(board, turn):
    board.shop.updates = ["put"]
    board.model.script += [turn, DONE]
    async with Agent(board.settings()) as agent:
        run = await agent.run("Close all cards.")
        for n in (2, 4, 5):
            board.shop.cards[n]["owner"] = "bo"
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])
    assert [one.request.url[-1] for one in run.pending.batch if "in: owner" in one.warning] == list("245")

    async with board.runtime() as runtime:
        kept = [one.id for one in run.pending.batch[::2]]
        await runtime.decide(run.id, *kept, approve=True, refuse_rest=True)
        run = await runtime.wait(run.id)

    assert [one.effect for one in run.effects] == [*["succeeded"] * 3, "refused", "succeeded"]
    assert [one["owner"] for one in board.shop.cards.values()] == ["ada", "bo", "ada", "bo", "bo"]
    assert board.shop.writes == [("PUT", n) for n in (1, 2, 3, 5)]
