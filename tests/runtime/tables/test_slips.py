"""What SQLite would answer wrongly, with no error, is answered rightly, refused or remarked on."""

import pytest


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("date(45293)", "1899-12-30"),
        ("strftime('%Y', '45293.5')", "1899-12-30"),
        ("CAST(45293 AS DATE)", "1899-12-30"),
        ("date(45293, 'auto')", "1899-12-30"),
        ("datetime(1704153600)", "unixepoch"),
        ("date(1704153600000, 'unixepoch')", "milliseconds"),
        ("julianday('31/01/2024')", "'31/01/2024'"),
        ("date('now', '-1 week')", "'-7 days'"),
        ("7 / 2", "may mean 3.5 or 3"),
        ("CAST(1 / 3 AS REAL)", "1.0 * a / b"),
        ("round(100 * 2 / 3, 1)", "1.0 * a / b"),
    ],
)
async def test_a_value_that_would_be_wrong_is_refused_with_the_fix(error, expression, said):
    assert said in await error(f"SELECT {expression}")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("date('1899-12-30', 45293 || ' days')", "2024-01-02"),
        ("date(1704153600123 / 1000, 'unixepoch')", "2024-01-02"),
        ("date(1704153600, 'auto')", "2024-01-02"),
        ("date(julianday('2024-01-01') + 1)", "2024-01-02"),
        ("datetime('2024-01-02T00:30:00.000+0100')", "2024-01-01 23:30:00"),
        ("timediff('2024-01-02', '2024-01-01')", "+0000-00-01 00:00:00.000"),
        ("coalesce(date(NULL), date(''), 1 / 0, NULL / 2)", None),
        ("date() = current_date", 1),
        ("strftime('%Y', '2024-01-02') = 2024", 1),
        ("strftime('%m', '2024-01-02') BETWEEN 1 AND 3", 1),
        ("8 / 2 / 2", 2),
        ("1.0 * 7 / 2", 3.5),
        ("CAST(7 / 2 AS INTEGER)", 3),
    ],
)
async def test_what_has_one_meaning_is_worked_out(rows, expression, value):
    assert await rows(f"SELECT {expression}") == [[value]]


@pytest.mark.parametrize("condition", ["day < '2024-06-01'", "day BETWEEN date('now') AND current_date"])
async def test_serial_numbers_are_not_compared_with_a_date(error, tmp_path, condition):
    (path := tmp_path / "days.csv").write_text("name,day\na,45293\nb,45600\n")
    assert "holds numbers" in await error(f"SELECT name FROM days WHERE {condition}", files=[path])


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("state = 'Closed'", ["'closed'"]),
        ("labels IN ('Bug', 'docs')", ["'bug'"]),
        ("assignee != 'BO'", ["'bo'"]),
        ("state = 'closed' AND assignee = 'nobody'", []),
    ],
)
async def test_a_text_that_matches_only_in_another_case_is_remarked_on(agent, condition, said):
    run = await agent.sql(f"SELECT count(*) FROM issues WHERE repo = 'acme/billing' AND {condition}")
    assert [note.partition("the rows have ")[2].partition(".")[0] for note in run.result.notes] == said


async def test_bare_words_in_square_brackets_are_a_name(rows):
    statement = "SELECT SUM([id]), MAX(s.[name]) AS [last name], '[id]' FROM sensors s WHERE [id] IN (1, 2)"
    assert await rows(statement) == [[3, "cellar", "[id]"]]
