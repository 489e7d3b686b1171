import copy
import json

import pytest

from tests.support.desk import program
from tests.support.scripted import call, say
from treecall import Agent

BILLING = "repo = 'acme/billing'"
ISSUES = "/repos/acme/billing/issues"


async def test_an_update_sends_only_the_named_fields_to_the_proved_address(agent, forge):
    before = copy.deepcopy(forge.shop.issues)
    run = await agent.sql(f"UPDATE issues SET milestone = 'v2' WHERE {BILLING} AND title LIKE '%refund%'")
    assert forge.shop.writes == [f"PATCH {ISSUES}/{number}" for number in (1, 6, 11, 16)]
    assert {one.request.body for one in run.effects} == {'{"milestone":22}'}
    for number in (1, 6, 11, 16):
        before["acme/billing"][number - 1]["milestone"] = forge.shop.milestones[1]
    assert (run.status, forge.shop.issues) == ("completed", before)
    assert run.result.rows[0] == ["acme", "billing", 1, "Refund 0", "succeeded"]


async def test_a_write_never_goes_to_the_record_that_a_wrong_key_names(rows, forge):
    forge.shop.gadgets[:] = [{"id": 2, "no": 1, "colour": "red"}, {"id": 1, "no": 2, "colour": "tan"}]
    await rows("UPDATE gadgets SET colour = 'blue' WHERE id = 2")
    assert [one["colour"] for one in forge.shop.gadgets] == ["blue", "tan"]


async def test_a_write_is_refused_if_no_field_proves_to_be_the_key(error, forge):
    forge.shop.faults |= {f"GET /gadgets/{number}": 404 for number in range(9)}
    assert "resources.gadgets.key" in await error("UPDATE gadgets SET colour = 'x' WHERE colour = 'red'")


async def test_a_put_keeps_every_field_that_was_not_named(rows, forge):
    expected = copy.deepcopy(forge.shop.articles)
    expected[0] |= {"author_id": 3, "tags": ["tea", "hot"], "name": {"de": "Tee", "en": "Chai"}}
    await rows(
        "UPDATE articles SET author = 'cy', tags = list_add(list_remove(tags, 'food'), 'hot'), "
        "name.en = 'Chai' WHERE author_id = 1"
    )
    assert forge.shop.articles == expected


@pytest.mark.parametrize(
    "source", [{"fields": {"*": {"drop": ["token"]}}}, {"auth": {"bearer": "hunter2-hunter2"}}]
)
async def test_a_put_is_refused_if_it_would_lose_a_hidden_value(forge, source):
    forge.shop.articles[0]["token"] = "hunter2-hunter2"
    async with Agent(forge.settings(writes="allow", **source)) as agent:
        run = await agent.sql("UPDATE articles SET body = 'x' WHERE slug = 'tea'")
    assert "`token`" in run.error and not forge.shop.writes


async def test_a_list_is_changed_by_its_own_operations(rows, forge):
    await rows(f"UPDATE issues SET labels = list_add(labels, 'easy', 'bug') WHERE {BILLING} AND number = 3")
    await rows(f"UPDATE issues SET labels = list_remove(labels, 'bug') WHERE {BILLING} AND number = 3")
    assert forge.shop.writes == [f"DELETE {ISSUES}/3/labels/11"]
    assert forge.shop.issue(3)["labels"] == [{"id": 13, "name": "easy"}]
    await rows(f"UPDATE issues SET labels = ['bug', 'easy'] WHERE {BILLING} AND number = 3")
    assert {one["name"] for one in forge.shop.issue(3)["labels"]} == {"bug", "easy"}


async def test_a_value_may_come_from_the_row_or_from_another_table(rows, forge):
    await rows(
        "UPDATE issues SET title = issues.title || ' for ' || u.email, assignee = NULL FROM users u "
        f"WHERE u.id = issues.assignee AND {BILLING} AND number = 2"
    )
    assert (forge.shop.issue(2)["title"], forge.shop.issue(2)["assignee"]) == ("Task 1 for bo@x.test", None)


async def test_a_row_that_has_the_value_is_left_alone(agent, forge):
    run = await agent.sql(f"UPDATE issues SET state = 'closed' WHERE {BILLING} AND number IN (3, 4)")
    assert forge.shop.writes == [f"PATCH {ISSUES}/3"] and "1 of the 2 rows" in run.answer


async def test_an_insert_takes_names_and_gives_the_new_key(agent, forge):
    run = await agent.sql(
        "INSERT INTO issues (repo, title, labels, assignee) "
        "SELECT 'ada/docs', 'Greet ' || login, ['easy'], email FROM users WHERE id < 3"
    )
    made = [
        (one["title"], one["assignee"]["login"], one["labels"]) for one in forge.shop.issues["ada/docs"][5:]
    ]
    assert made == [(f"Greet {name}", name, [forge.shop.labels[2]]) for name in ("ada", "bo")]
    assert [dict(zip(run.result.columns, row, strict=True))["number"] for row in run.result.rows] == [6, 7]


async def test_leaving_a_list_does_not_delete_the_record(rows, forge):
    await rows("INSERT INTO starred (full_name) VALUES ('ada/docs')")
    await rows("INSERT INTO starred (owner, name) VALUES ('acme', 'billing')")
    await rows("DELETE FROM starred WHERE full_name = 'acme/docs'")
    assert (forge.shop.starred, len(forge.shop.repos)) == (["ada/docs", "acme/billing"], 3)


async def test_an_action_is_called_for_each_row_and_is_no_dry_run(rows, forge):
    await rows(f"CALL lock(reason => 'a) ON b') ON issues WHERE {BILLING} AND number IN (1, 2)")
    assert [forge.shop.issue(number)["is_locked"] for number in (1, 2, 3)] == [True, True, False]


async def test_one_failed_row_does_not_stop_the_others(agent, forge):
    forge.shop.faults[f"DELETE {ISSUES}/1"] = 409
    run = await agent.sql(f"DELETE FROM issues WHERE {BILLING} AND number < 4")
    assert (run.status, [one.effect for one in run.effects]) == ("incomplete", ["failed", *["succeeded"] * 2])


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("DELETE FROM issues", "needs a WHERE"),
        ("UPDATE issues SET title = 'x'", "needs a WHERE"),
        ("CALL lock() ON issues", "needs a WHERE"),
        ("CALL lok() ON issues WHERE number = 1", "It has: lock"),
        ("UPDATE issues SET comments = 1 WHERE number = 1", "It takes: title"),
        ("UPDATE issues SET state = 'done' WHERE number = 1", "must be one of"),
        ("UPDATE issues SET milestone = 'v3' WHERE number = 1", "'v2'"),
        ("UPDATE issues SET labels = 'bug' WHERE number = 1", "list_add"),
        ("UPDATE issues SET labels = labels || 'bug' WHERE number = 1", "list_add"),
        ("UPDATE issues SET repo = 'docs' WHERE number = 1", "cannot be changed"),
        ("UPDATE issues SET title = u.login FROM users u WHERE number = 1", "several different values"),
        ("UPDATE articles SET name = 'Chai' WHERE slug = 'tea'", "name"),
        ("UPDATE users SET email = 'x' WHERE id = 1", "no operation to update"),
        ("INSERT INTO issues (repo, title) VALUES ('docs', 'x')", "Say which repo"),
        ("INSERT INTO issues (repo, title) VALUES ('acme/nope', 'x')", "no such repo"),
        ("INSERT INTO issues (repo, title) VALUES ('acme/docs', 'x'), ('acme/docs', NULL)", "title"),
    ],
)
async def test_a_write_that_cannot_be_right_sends_nothing(error, statement, said):
    assert said in await error(statement)


async def test_nothing_is_changed_if_some_rows_could_not_be_read(error, forge):
    forge.shop.faults["GET /repos/ada/docs/issues"] = 500
    assert "not all known" in await error("DELETE FROM issues WHERE state = 'closed'")


async def test_the_writes_are_one_plan_which_outlives_the_process_and_the_rows(forge):
    async with Agent(forge.settings()) as agent:
        run = await agent.sql(f"UPDATE issues SET milestone = 'v2' WHERE {BILLING} AND number IN (3, 4, 5)")
    second = run.pending.batch[1]
    assert (run.status, len(run.pending.batch), forge.shop.writes) == ("waiting_approval", 3, [])
    assert [one.name for one in second.names] == ["Task 3"]
    assert [(one.field, one.before, one.after) for one in second.changes] == [("milestone", '"v1"', '"v2"')]
    forge.shop.milestones[1]["title"] = "renamed"
    async with Agent(forge.settings()) as agent:
        run = await agent.decide(run, approve=False, ids=[second.id])
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])
    assert [one.effect for one in run.effects] == ["succeeded", "refused", "succeeded"]
    assert (run.status, forge.shop.writes) == ("incomplete", [f"PATCH {ISSUES}/3", f"PATCH {ISSUES}/5"])


async def test_a_denied_write_is_not_sent(forge):
    async with Agent(forge.settings(writes="deny")) as agent:
        run = await agent.sql(f"DELETE FROM issues WHERE {BILLING} AND number = 1")
    assert (run.status, [one.effect for one in run.effects], forge.shop.writes) == (
        "incomplete",
        ["denied"],
        [],
    )


async def test_a_served_model_is_shown_the_tables_and_its_run_has_the_result(forge):
    forge.model.script += [
        call("run_sql", sql=f"SELECT count(*) AS n FROM issues WHERE {BILLING}"),
        say("20"),
    ]
    async with Agent(forge.settings()) as agent:
        run = await agent.run("How many issues does acme/billing have?")
    first, second = forge.model.requests
    [offered] = [one["function"] for one in first["tools"] if one["function"]["name"] == "run_sql"]
    assert (
        "issues(owner, repo>repos, " in offered["description"]
        and "state:open|closed" in offered["description"]
    )
    assert second["messages"][-1]["content"] == "n\n20\n[1 row.]"
    assert (run.status, run.result.columns, run.result.rows) == ("completed", ["n"], [[20]])


async def test_an_answer_from_a_partial_table_says_so_whatever_the_model_does(forge):
    forge.shop.faults["GET /repos/ada/docs/issues"] = 403
    forge.model.script += [call("run_sql", sql="SELECT count(*) FROM issues"), say("There are 25.")]
    async with Agent(forge.settings()) as agent:
        run = await agent.run("How many issues are there?")
    assert run.status == "incomplete" and run.answer.startswith("There are 25.\n\nNot every row")


async def test_a_long_table_is_shortened_for_the_model(forge):
    forge.model.script += [call("run_sql", sql="SELECT * FROM readings"), say("Many.")]
    async with Agent(forge.settings()) as agent:
        run = await agent.run("Show the readings.", budget={"observation_tokens": 200})
    seen = forge.model.requests[1]["messages"][-1]["content"]
    assert len(seen) < 1000 and seen.endswith("[500 rows.]") and len(run.result.rows) == 500


async def test_the_statements_of_a_program_are_approved_together_and_run_once(forge):
    code = (
        'for user in sql("SELECT login FROM users WHERE id < 3"):\n'
        "    sql(f\"INSERT INTO issues (repo, title) VALUES ('ada/docs', 'Hi {user['login']}')\")\n"
        "try:\n    sql('SELECT nothing FROM users')\nexcept RuntimeError as error:\n    print(error)\n"
        "print(json.dumps(sql(\"SELECT count(*) AS n FROM issues WHERE repo = 'ada/docs'\")))"
    )
    forge.model.script += [program(code), say("Done.")]
    async with Agent(forge.settings()) as agent:
        run = await agent.run("Greet the first two users.")
        assert (len(run.pending.batch), forge.shop.writes) == (2, [])
        run = await agent.decide(run, approve=True, ids=[one.id for one in run.pending.batch])
    printed = run.nodes[0].calls[0].observation.splitlines()
    assert "no column `nothing`" in printed[0] and json.loads(printed[1]) == [{"n": 7}]
    assert (run.status, len(forge.shop.writes)) == ("completed", 2)


async def test_a_task_that_names_its_tools_keeps_statements_to_them(forge):
    statements = ["SELECT * FROM users", "DELETE FROM repos WHERE name = 'docs'"]
    forge.model.script += [*(call("run_sql", sql=one) for one in statements), say("No.")]
    async with Agent(forge.settings(writes="allow")) as agent:
        run = await agent.run("Look.", tools=["search_repos_repos_search_get"])
    first, second = (node.calls[0].observation for node in run.nodes[:2])
    assert "no table `users`" in first and "not on offer" in second and not forge.shop.writes
