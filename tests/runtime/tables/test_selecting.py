import pytest

from treecall import Agent

BILLING = "FROM issues WHERE repo = 'acme/billing'"


async def test_nested_records_read_as_their_names_with_keys_beside_them(rows):
    found = await rows(
        f"SELECT assignee, assignee_id, milestone, labels, is_locked {BILLING} AND number = 10"
    )
    assert found == [["bo", 2, "v1", ["docs"], True]]


@pytest.mark.parametrize(
    ("condition", "numbers"),
    [
        ("assignee = 'bo'", [2, 6]),
        ("assignee = 'bo@x.test'", [2, 6]),
        ("assignee = 2", [2, 6]),
        ("assignee IN ('bo', 3)", [2, 3, 6, 7]),
        ("assignee != 'bo'", [1, 3, 5, 7]),
        ("NOT assignee IN ('bo')", [1, 3, 5, 7]),
        ("assignee IS NULL", [4, 8]),
        ("assignee.email LIKE 'cy@%'", [3, 7]),
        ("assignee -> 'email' = 'cy@x.test'", [3, 7]),
        ("milestone = '21'", [6]),
        ("milestone = 21", [4]),
        ("labels = 'docs'", [1, 4, 7]),
        ("labels = 'docs' AND labels = 'bug'", [1, 7]),
        ("labels != 'bug'", [2, 4, 6, 8]),
        ("labels IN ('easy', 12)", [1, 4, 5, 7]),
        ("'docs' IN labels", [1, 4, 7]),
        ("labels LIKE 'ea%'", [1, 5]),
        ("labels NOT LIKE 'b%'", [2, 4, 6, 8]),
        ("labels IS NULL", [2, 6, 8]),
        ("labels ->> '$[0].id' = 12", [4]),
        ("is_locked = 'false' AND state = 'closed'", [4, 8]),
        ("comments > 5", [7]),
        ("number = '3'", [3]),
        ("id = 3", [2]),
        ("title = 'Refund 5'", [6]),
    ],
)
async def test_a_condition_finds_its_rows(rows, condition, numbers):
    found = await rows(f"SELECT number {BILLING} AND number <= 8 AND {condition} ORDER BY 1")
    assert [number for (number,) in found] == numbers


async def test_rows_that_a_list_hides_by_default_are_counted(rows, forge):
    assert await rows("SELECT count(*) FROM issues") == [[30]]
    assert all("state=all" in one for one in forge.shop.requests if "/issues" in one)


async def test_names_and_lists_keep_their_meaning_through_subqueries(rows):
    inner = f"SELECT number AS n, labels, assignee AS who {BILLING}"
    outer = "SELECT n, who.email FROM {} WHERE labels = 'easy' AND who = 1 AND n < 9"
    expected = [[1, "ada@x.test"], [5, "ada@x.test"]]
    assert await rows(f"WITH some AS ({inner}) {outer.format('some')}") == expected
    assert await rows(outer.format(f"(SELECT * FROM ({inner}))")) == expected
    assert await rows(f"SELECT count(*) FROM (SELECT DISTINCT labels {BILLING}) WHERE labels = 'easy'") == [
        [2]
    ]


async def test_a_list_opens_into_its_names_or_its_records(rows):
    each = "FROM issues i, json_each(i.labels) l WHERE repo = 'acme/billing' AND number = 7"
    assert await rows(f"SELECT l.value {each}") == [["bug"], ["docs"]]
    assert await rows(f"SELECT l.value ->> 'id' {each}") == [[11], [12]]


@pytest.mark.parametrize("on", ["u.id = i.assignee", "i.assignee = u.login", "i.assignee = u.email"])
async def test_a_join_may_go_by_the_key_or_by_any_name(rows, on):
    statement = f"SELECT u.email, count(*) FROM issues i JOIN users u ON {on} GROUP BY 1 ORDER BY 1"
    assert await rows(statement) == [["ada@x.test", 8], ["bo@x.test", 8], ["cy@x.test", 7]]


async def test_an_outer_join_keeps_the_rows_without_a_match(rows):
    statement = """SELECT u.login FROM users u LEFT JOIN issues i ON i.assignee = u.id AND i.state = 'open'
        WHERE i.number IS NULL"""
    assert await rows(statement) == [["acme"]]


async def test_a_foreign_key_reads_as_a_name_and_a_name_in_any_language_matches(rows):
    assert await rows("SELECT name, author, author_id FROM articles WHERE slug = 'rye'") == [["Rye", "bo", 2]]
    await rows("SELECT * FROM articles")
    assert await rows("SELECT slug FROM articles WHERE name = 'Roggen' AND name.de = 'Roggen'") == [["rye"]]


async def test_a_path_goes_into_the_record_that_a_key_names(rows):
    assert await rows("SELECT author.email FROM articles WHERE slug = 'rye'") == [["bo@x.test"]]
    assert await rows(f"SELECT repo.id, count(labels), count(*) {BILLING} AND number < 4") == [[1, 2, 3]]


async def test_an_argument_of_the_list_can_be_given_in_a_read_alone(agent, error, forge):
    run = await agent.sql("SELECT name FROM sensors WHERE near = 'roof' ORDER BY rowid DESC")
    assert (run.result.rows, forge.shop.requests) == ([["attic"]], ["GET /sensors?near=roof"])
    assert "only the API has applied it" in run.answer
    assert "no column `near`" in await error(
        "DELETE FROM issues WHERE id IN (SELECT id FROM sensors WHERE near = 'x')"
    )


async def test_a_nested_list_is_a_child_table(rows):
    assert await rows("SELECT article, sum(words) FROM article_revisions GROUP BY 1") == [
        ["Rye", 41],
        ["Tea", 10],
    ]
    assert await rows("SELECT note FROM revisions WHERE article_slug = 'tea'") == [["draft 0"]]


async def test_a_field_that_the_list_leaves_out_is_fetched_for_the_rows_that_count(rows, forge):
    assert await rows("SELECT body FROM articles WHERE author_id = 2") == [["All about rye."]]
    assert forge.shop.requests == ["GET /articles", "GET /articles/rye.json"]


async def test_one_record_is_a_table_of_one_row(rows):
    assert await rows("SELECT count(*) FROM issues WHERE assignee = (SELECT login FROM me)") == [[8]]


async def test_a_document_without_schemas_gets_its_columns_from_replies(rows, error, forge):
    assert await rows("SELECT colour FROM gadgets WHERE no = 1") == [["red"]]
    assert "The nearest are: colour" in await error("SELECT color FROM gadgets")
    forge.shop.gadgets.clear()
    assert await rows("SELECT colour FROM gadgets") == []


async def test_a_key_that_the_document_misnames_finds_the_right_row(rows):
    assert await rows("SELECT no FROM gadgets WHERE id = 8") == [[2]]
    assert await rows("SELECT no FROM gadgets WHERE id = 2") == []


async def test_an_empty_table_without_a_schema_has_any_column(rows, forge):
    forge.shop.gadgets.clear()
    assert await rows("SELECT count(*), max(weight) FROM gadgets WHERE colour = 'red'") == [[0, None]]


async def test_a_post_is_read_only_if_the_source_says_so(error, forge):
    assert "no table `orders`" in await error("SELECT * FROM orders")
    assert "no table" in await error("SELECT * FROM next")
    async with Agent(forge.settings(read_only=["POST /orders/search"])) as agent:
        assert (await agent.sql("SELECT name FROM orders")).result.rows == [["first"]]


async def test_tables_of_two_sources_join_and_a_shared_name_has_to_be_qualified(forge):
    settings = forge.settings()
    settings["sources"].append(settings["sources"][0] | {"name": "other-one"})
    async with Agent(settings) as agent:
        assert "shop.users or other-one.users" in (await agent.sql("SELECT * FROM users")).error
        run = await agent.sql("SELECT count(*) FROM shop.users a JOIN other_one.users b USING (login)")
    assert run.result.rows == [[4]]


async def test_a_list_that_fails_for_one_parent_makes_the_result_incomplete(agent, forge):
    forge.shop.faults["GET /repos/ada/docs/issues"] = 403
    run = await agent.sql("SELECT count(*) FROM issues")
    assert (run.status, run.result.complete, run.result.rows) == ("incomplete", False, [[25]])
    assert "owner = 'ada' and repo = 'docs'" in run.answer and "403" in run.answer


async def test_a_list_that_fails_is_an_error(error, forge):
    forge.shop.faults["GET /users"] = 500
    assert "500" in await error("SELECT count(*) FROM users")


async def test_a_parent_that_is_not_there_is_named_with_the_nearest(agent):
    run = await agent.sql("SELECT * FROM readings WHERE sensor = 'atic'")
    assert run.result.rows == [] and "The nearest are: 'attic'" in run.answer


async def test_dropped_fields_stay_hidden(forge):
    async with Agent(forge.settings(fields={"*user*": {"drop": ["email"]}})) as agent:
        assert "hides `email`" in (await agent.sql("SELECT DISTINCT email FROM users")).error


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("SELECT * FROM isues", "The nearest are: issues"),
        ("SELECT titel FROM issues", "The nearest are: title"),
        ('SELECT * FROM users WHERE login = "zzz"', "single quotes"),
        ("SELECT id FROM users, sensors", "ambiguous"),
        ("SELECT FROM WHERE", "not valid"),
        ("SELECT 'a", "never closed"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT * FROM users WHERE id = :id", "Write a value"),
        ("ATTACH 'x.db' AS x", "begins with"),
        ("PRAGMA database_list", "begins with"),
        ("VACUUM INTO 'x.db'", "begins with"),
        ("DROP TABLE users", "begins with"),
        ("SELECT * FROM sqlite_master", "no table"),
        ("SELECT * FROM pragma_database_list()", "no table function"),
        ("SELECT load_extension('x')", "not authorized"),
        ("SELECT readfile('x')", "no such function"),
        ("SELECT length(zeroblob(2000000000))", "MB"),
        ("SELECT " + "(" * 5000 + "1" + ")" * 5000, "depth"),
        ("SELECT '" + "x" * 100_000 + "'", "100,000 characters"),
    ],
    ids=lambda text: text[:30],
)
async def test_a_bad_statement_is_told_why(error, statement, said):
    assert said in await error(statement)


async def test_a_statement_that_never_ends_is_stopped(error, monkeypatch):
    monkeypatch.setattr("treecall.runtime.tables.engine.SECONDS", 0.2)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    assert "computed for more than" in await error(endless)


async def test_a_result_that_is_too_long_says_that_it_is_cut(agent, monkeypatch):
    monkeypatch.setattr("treecall.runtime.tables.engine.MAX_RESULT_ROWS", 3)
    run = await agent.sql("SELECT login FROM users")
    assert (run.status, run.result.complete, len(run.result.rows)) == ("incomplete", False, 3)
