"""Trimming and undoing a plan in a chat, through the OpenAI SDK."""

import openai
import pytest

from tests.api.openai.test_conversations import chat, spelled  # noqa: F401
from tests.support.desk import CLOSE_AND_NOTE, program
from tests.support.scripted import call, say
from treecall.api.openai.commands import undo_in


@pytest.fixture
def rig(desk):
    return desk


async def test_a_long_plan_is_shown_in_parts_and_trimmed(desk, chat):  # noqa: F811
    desk.shop.__init__(tickets=150, page=150)
    desk.model.script += [call("run_sql", sql="UPDATE tickets SET state = 'closed' WHERE true"), say("Done.")]
    asked = await chat("Close every ticket.")
    approve = spelled("approve", asked)

    assert "150 x PATCH edit_ticket: rows 1-150" in asked and "/tickets/140" not in asked
    assert "/tickets/140" in await chat(spelled("show", asked).replace("1-25", "140"))
    for doubtful in ("except the last", "except 151", "except"):
        assert "Nothing was decided" in await chat(f"{approve} {doubtful}")
    assert "Nothing was decided" in await chat(f"{spelled('refuse', asked)} except 2")
    assert (await chat(f"`{approve} except 1, 3-149`.")).startswith("Done.")
    assert desk.shop.written == [2, 150]


async def test_undo_takes_back_the_conversations_latest_change(desk, chat):  # noqa: F811
    desk.model.script += [program(CLOSE_AND_NOTE), say("Done."), say("Hello."), say("Open.")]
    await chat(spelled("approve", await chat("Close ticket 1, with a note.")))
    await chat("Hello.")
    asked = await chat("Undo.")
    assert "Not undone" in asked and desk.shop.tickets[0]["state"] == "closed"

    assert "succeeded" in await chat(spelled("approve", asked))
    assert (desk.shop.tickets[0]["state"], len(desk.model.requests)) == ("open", 3)
    assert "Open." in await chat("And now?")


async def test_another_chats_change_is_undone_only_by_its_id(desk, sdk, chat):  # noqa: F811
    other = type(chat)(sdk)
    desk.model.script += [call("edit_ticket", id=1, state="closed"), say("Done."), say("Hello.")]
    asked = await other("Close ticket 1.")
    await other(spelled("approve", asked))
    await chat("Hello.")
    with pytest.raises(openai.ConflictError, match="nothing to undo"):
        await chat("undo")

    run = asked.split("/v1/runs/")[1].split("/")[0]
    assert f"This undoes {run}." in await chat(f"undo {run}")


@pytest.mark.parametrize("text", ["undo the label", "Don't undo", "undo?", "undo run_1 if you can"])
def test_undo_among_other_words_is_no_command(text):
    assert undo_in(text) is None
