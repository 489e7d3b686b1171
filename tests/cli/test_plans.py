"""Trimming and undoing a plan at the terminal."""

import re

import pytest

from tests.cli.test_cli import treecall  # noqa: F401
from tests.support.desk import CLOSE_AND_NOTE, program
from tests.support.scripted import say


@pytest.fixture
def rig(desk):
    return desk


async def test_a_long_plan_is_counted_shown_on_request_and_trimmed(treecall, desk):  # noqa: F811
    desk.shop.__init__(tickets=150, page=150)
    desk.shop.tickets[0]["title"] = "[b]\x1b[2J"
    typed = "show 140\nexcept 1, 3-149\n"
    code, _, err = await treecall("sql", "UPDATE tickets SET state = 'closed' WHERE true", typed=typed)
    before, after = err.split("Send all 150?", 1)

    assert "150 x PATCH edit_ticket: rows 1-150" in before and "`show all`" in before
    assert "/tickets/140" not in before and "Write 140:" in after
    assert "[b]" in before and "\x1b" not in err
    assert (code, desk.shop.written) == (3, [2, 150])


async def test_the_latest_change_is_undone_after_its_notes_are_shown(treecall, desk):  # noqa: F811
    code, _, err = await treecall("undo")
    assert code == 1 and "nothing to undo" in err

    desk.model.script += [program(CLOSE_AND_NOTE), say("Done.")]
    _, _, err = await treecall("run", "Close ticket 1, with a note.", "-c", "treecall.yaml", typed="y\n")
    run = re.search(r"To undo it: treecall undo (run_\w+) --config treecall.yaml\n", err)[1]
    assert "undo" not in (await treecall("sql", "SELECT 1"))[2]
    code, out, err = await treecall("undo", typed="y\n")

    assert re.search(f"Undoing {run}: Close ticket 1.*Before you decide.*Not undone.*Send it", err, re.S)
    assert (code, "succeeded" in out, desk.shop.tickets[0]["state"]) == (3, True, "open")
