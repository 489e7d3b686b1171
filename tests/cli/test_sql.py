"""`treecall sql` and `treecall resources`, each in a process of its own."""

import json

import pytest

from tests.cli.test_cli import treecall  # noqa: F401


@pytest.fixture
def rig(forge):
    return forge


async def test_rows_go_to_standard_output_in_each_format(treecall):  # noqa: F811
    statement = "SELECT no, colour FROM gadgets"
    table = await treecall("sql", statement)
    sheet = await treecall("sql", "-", "--format", "csv", typed=statement)
    listed = await treecall("sql", statement, "--format", "json")

    assert table[:2] == (0, "no  colour\n--  ------\n1   red\n2   =1+1\n") and "2 rows, 1 request" in table[2]
    assert sheet[1] == "no,colour\n1,red\n2,'=1+1\n"
    assert json.loads(listed[1]) == [{"no": 1, "colour": "red"}, {"no": 2, "colour": "=1+1"}]


async def test_the_exit_code_tells_an_error_from_an_incomplete_result(treecall, forge):  # noqa: F811
    forge.shop.faults["GET /repos/ada/docs/issues"] = 403
    partial, wrong = await treecall("sql", "SELECT count(*) FROM issues"), await treecall("sql", "SELEC 1")

    assert (partial[0], "Not every row" in partial[2]) == (3, True)
    assert (wrong[0], wrong[1], wrong[2].startswith("error: ")) == (1, "", True)


async def test_a_write_asks_once_with_before_and_after(treecall, forge):  # noqa: F811
    code, out, err = await treecall("sql", "UPDATE issues SET state = 'closed' WHERE number = 1", typed="y\n")

    assert (code, out.count("succeeded"), len(forge.shop.writes)) == (0, 3, 3)
    assert 'state changes from "open" to "closed"' in err


async def test_reading_the_tables_proves_keys_and_never_writes(treecall, forge):  # noqa: F811
    _, listed, _ = await treecall("resources", "--read")
    _, shown, _ = await treecall("resources", "issues", "gadgets")

    assert "shop.issues" in listed and not forge.shop.writes
    assert "Fetching a record by `number` gave the same one back" in shown and "colour" in shown


async def test_a_files_charset_is_shown_and_can_be_given(treecall, tmp_path):  # noqa: F811
    (path := tmp_path / "a.csv").write_bytes(b"note\n\xa3 off\n")
    command = ("sql", "SELECT * FROM a", "--file", str(path))
    western, polish = await treecall(*command), await treecall(*command, "--charset", "cp1250")

    assert "£ off" in western[1] and "read as windows-1252" in western[2]
    assert "Ł off" in polish[1]


async def test_a_letter_that_the_terminal_lacks_is_escaped(treecall, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")

    assert (await treecall("sql", "SELECT char(163) AS sign", "--format", "csv"))[:2] == (0, "sign\n\\xa3\n")
