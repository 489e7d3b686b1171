"""Trimming and undoing a plan at the terminal."""

import pytest

from tests.cli.test_cli import treecall  # noqa: F401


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
