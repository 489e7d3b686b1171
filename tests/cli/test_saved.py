"""`treecall saved`, each command in a process of its own."""

import pytest

from tests.cli.test_cli import treecall  # noqa: F401


@pytest.fixture
def rig(forge):
    return forge


async def test_a_statement_is_saved_scheduled_and_run(treecall):  # noqa: F811
    added = await treecall("saved", "add", "mail", "--sql", "SELECT email FROM users WHERE login = :who")
    scheduled = await treecall("saved", "schedule", "mail", "0 9 * * mon", "--arg", "who=cy")
    ran = await treecall("saved", "run", "mail", "--arg", "who=bo", "--format", "csv")
    shown = await treecall("saved", "show", "mail")

    assert (added[0], "next_run" in scheduled[1], ran[:2]) == (0, True, (0, "email\nbo@x.test\n"))
    assert "cron: '0 9 * * mon'" in shown[1] and "completed\nbo@x.test" in shown[1]
