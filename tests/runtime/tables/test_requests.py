"""How little a statement asks of the API."""

import random

import apsw
import pytest

from treecall import Agent

ISSUES = "GET /repos/acme/billing/issues"


@pytest.mark.parametrize(
    ("statement", "requests"),
    [
        ("SELECT * FROM users WHERE login = 'bo'", ["GET /users/bo"]),
        ("SELECT * FROM users WHERE login = 'nobody'", ["GET /users/nobody"]),
        ("SELECT * FROM users WHERE login IN ('bo', 'cy')", ["GET /users/bo", "GET /users/cy"]),
        ("SELECT * FROM issues WHERE repo = 'acme/billing' AND number = 3", [f"{ISSUES}/3"]),
        ("SELECT * FROM issues WHERE owner = 'acme' AND repo = 'billing' AND number = 3", [f"{ISSUES}/3"]),
        ("SELECT * FROM issue_labels WHERE repo = 'acme/billing' AND index = 3", [f"{ISSUES}/3/labels"]),
        (
            "SELECT * FROM issues WHERE repo = 'billing' AND state = 'closed'",
            ["GET /repos/search", f"{ISSUES}?state=closed&limit=100"],
        ),
        (
            "SELECT * FROM readings WHERE sensor LIKE 'c%' LIMIT 5",
            ["GET /sensors", "GET /readings?sensor_id=2&limit=100"],
        ),
        (
            "SELECT * FROM issue_labels LIMIT 1",
            ["GET /repos/search", f"{ISSUES}?state=all", f"{ISSUES}/1/labels", f"{ISSUES}/"],
        ),
        ("SELECT * FROM issues LIMIT 3", ["GET /repos/search", f"{ISSUES}?state=all&limit=100"]),
        (
            "SELECT u.email FROM issues i JOIN users u ON u.login = i.assignee "
            "WHERE i.repo = 'acme/billing' AND i.number = 2",
            [f"{ISSUES}/2", "GET /users/bo"],
        ),
        (
            "SELECT * FROM readings WHERE sensor_id = (SELECT max(id) FROM sensors) LIMIT 1",
            ["GET /sensors", *["GET /readings?sensor_id=2&"] * 5],
        ),
    ],
)
async def test_it_makes_the_requests_that_a_person_would(rows, forge, statement, requests):
    await rows(statement)
    made = sorted(forge.shop.requests)
    assert len(made) == len(requests), made
    assert all(one.startswith(start) for one, start in zip(made, sorted(requests), strict=True)), made


async def test_a_missing_record_costs_one_more_request_once_the_key_is_proved(rows, forge):
    for _ in range(2):
        assert await rows("SELECT * FROM issues WHERE repo = 'acme/billing' AND number = 99") == []
    assert forge.shop.requests == [f"{ISSUES}/99", "GET /repos/acme/billing"]


async def test_a_limit_goes_on_to_more_parents_until_it_has_its_rows(rows):
    every = await rows("SELECT count(*) FROM issue_labels WHERE name = 'easy'")
    assert [[len(await rows("SELECT * FROM issue_labels WHERE name = 'easy' LIMIT 100"))]] == every


async def test_a_limit_reads_on_until_enough_rows_meet_the_condition(rows, forge):
    found = await rows("SELECT id FROM readings WHERE sensor_id = 1 AND celsius > 60 LIMIT 2 OFFSET 1")
    assert (found, len(forge.shop.requests)) == ([[124], [126]], 2)


@pytest.mark.parametrize("output", ["count(*)", "total(id)", "DISTINCT sensor_id", "sum(id) OVER ()"])
async def test_a_limit_does_not_cut_what_is_gathered(rows, forge, output):
    await rows(f"SELECT {output} FROM readings WHERE sensor_id = 1 LIMIT 1")
    assert len(forge.shop.requests) == 5


async def test_a_filter_that_is_not_what_its_name_says_loses_no_row(rows):
    assert await rows("SELECT number FROM issues WHERE repo = 'acme/billing' AND title = 'Task 2'") == [[3]]


async def test_explain_shows_the_requests_and_makes_none(rows, forge):
    found = await rows("EXPLAIN UPDATE issues SET title = 'x' WHERE repo = 'billing' AND state = 'closed'")
    assert [request for _, request, _ in found] == [
        "GET /repos/search",
        "GET /repos/{owner}/{repo}/issues?state=closed",
        "GET /repos/{owner}/{repo}/issues/{index}",
        "PATCH /repos/{owner}/{repo}/issues/{index}",
    ]
    assert not forge.shop.requests


@pytest.mark.parametrize(
    ("statement", "requests", "fix"),
    [
        ("SELECT count(*) FROM issues", 1, "repo = ..."),
        ("SELECT count(*) FROM readings WHERE sensor_id = 1", 1, "250 rows"),
        ("DELETE FROM issues WHERE repo = 'acme/billing' AND state = 'closed'", 1, "Narrow the WHERE"),
    ],
)
async def test_what_would_pass_the_budget_is_refused_at_the_start(error, forge, statement, requests, fix):
    said = await error(statement, budget={"tool_calls": 3})
    assert fix in said and "budget.tool_calls" in said and len(forge.shop.requests) == requests


async def test_a_proved_key_and_new_columns_are_remembered_by_the_next_process(rows, forge):
    await rows("UPDATE gadgets SET colour = 'blue' WHERE colour = 'red'")
    forge.shop.requests.clear()
    async with Agent(forge.settings()) as later:
        assert (await later.sql("SELECT colour FROM gadgets WHERE no = 1")).result.rows == [["blue"]]
    assert forge.shop.requests == ["GET /gadgets/1"]
    kept = b"".join(one.read_bytes() for one in forge.folder.rglob("resources/*"))
    assert b"colour" in kept and b"blue" not in kept


CONDITIONS = [
    *("i.owner = 'acme'", "i.repo = 'docs'", "i.repo IN ('billing', 'nothing')", "i.number = 3"),
    *("i.number IN (1, 2, 3, 4, 5, 6, 7, 99)", "i.state = 'closed'", "i.state != 'open'", "i.id = 3"),
    *("i.title = 'Task 1'", "i.title LIKE 'Ref%'", "i.assignee_id IS NULL", "i.comments >= 3", "i.is_locked"),
    *("u.login = 'bo'", "u.id IS NULL", "u.id IN (1, 3)", "u.login IN (SELECT login FROM me)"),
    "i.number IN (SELECT id FROM sensors)",
    "EXISTS (SELECT 1 FROM sensors s WHERE s.id = i.number AND s.name = 'attic')",
    "NOT EXISTS (SELECT 1 FROM issues o WHERE o.number = i.number AND o.state = 'closed')",
]


def _random_query(chance):
    def condition(depth=0):
        if depth > 1 or chance.random() < 0.5:
            return chance.choice(CONDITIONS)
        pattern = chance.choice(["({} AND {})", "({} AND {})", "({} OR {})", "NOT ({} AND {})"])
        return pattern.format(condition(depth + 1), condition(depth + 1))

    join = chance.choice(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
    first, second = chance.sample(["issues i", "users u"], 2)
    on = chance.choice(["", f" AND {condition(1)}"])
    return (
        f"SELECT i.id, u.id FROM {first} {join} {second} ON u.id = i.assignee_id{on} "
        f"WHERE {condition()} AND {condition(1)} ORDER BY 1, 2"
    )


async def test_saving_requests_never_changes_a_result(rows, forge):
    """Plain SQLite, given every row, is the judge."""
    api, judge = forge.shop, apsw.Connection(":memory:")
    fields = ["id", "number", "title", "state", "comments", "is_locked"]
    judge.execute(f"CREATE TABLE issues (owner, repo, assignee_id, {', '.join(fields)})")
    for repo, issues in api.issues.items():
        for one in issues:
            values = [*repo.split("/"), one["assignee"] and one["assignee"]["id"], *map(one.get, fields)]
            judge.execute(f"INSERT INTO issues VALUES ({', '.join('?' * len(values))})", values)
    for name, records in (("users", api.users), ("me", api.users[:1]), ("sensors", api.sensors)):
        judge.execute(f"CREATE TABLE {name} ({', '.join(records[0])})")
        judge.executemany(
            f"INSERT INTO {name} VALUES ({', '.join(f':{key}' for key in records[0])})", records
        )
    chance = random.Random(0)
    for query in (_random_query(chance) for _ in range(150)):
        assert await rows(query) == [list(row) for row in judge.execute(query)], query
