import pytest

from tests.support.scripted import call, say
from treecall.errors import RequestError

QUESTION = "How many open issues are in acme/billing?"
COUNT = "SELECT COUNT(*) FROM issues WHERE repo = 'acme/billing' AND state = 'open'"


@pytest.fixture
async def saved(agent, asked):
    return await agent.save("open", await asked(QUESTION, call("run_sql", sql=COUNT), answer="There are 15."))


async def test_the_same_question_is_answered_with_no_model_and_says_so(agent, saved, forge):
    same, other = (
        await agent.run("how many open  issues are in acme/billing"),
        await agent.run(QUESTION.replace("billing", "docs")),
    )

    assert same.answer == "15\n\nThis answer is from the saved task `open`, and no model was asked."
    assert other.result.rows == (await agent.sql(COUNT.replace("billing", "docs"))).result.rows
    assert forge.model.requests == []


async def test_any_other_question_goes_to_the_model(agent, saved, forge):
    first = await agent.sql("SELECT 1")
    for task, options in [
        ("How many closed issues are in acme/billing?", {}),
        ("How many open issues are in total?", {}),
        ("How many open issues are not in acme/billing?", {}),
        (QUESTION, {"continues": first}),
        (QUESTION, {"answer_schema": {"type": "object"}}),
    ]:
        assert (await agent.run(task, **options)).usage.model_calls, task


async def test_after_a_failure_the_model_takes_the_question(agent, saved, forge):
    forge.shop.faults["GET /repos/acme/billing/issues"] = 410

    assert "Ask again" in (await agent.run(QUESTION)).error
    assert (await agent.run(QUESTION)).usage.model_calls


async def test_a_write_or_an_answer_that_the_model_worked_out_never_matches(agent, asked, forge):
    close = call("run_sql", sql="UPDATE issues SET state = 'closed' WHERE repo = 'acme/docs' AND number = 2")
    write = await agent.save("a", await asked("Close issue 2 in acme/docs.", close))
    counted = await asked(
        "How many users?", call("run_sql", sql="SELECT login FROM users"), answer="There are 4."
    )
    forge.model.script += [say("Which one?")]

    assert not write.match and not (await agent.save("b", counted)).match
    assert (await agent.run("Close issue 2 in acme/docs.")).usage.model_calls


@pytest.mark.parametrize(
    "change", [{"arguments": {"repo": "acme/docs"}}, {"question": QUESTION.replace("billing", "docs")}]
)
async def test_a_new_default_or_question_turns_matching_off(agent, saved, change):
    assert saved.match and (await agent.change_saved("open", description="Mine")).match
    assert not (await agent.change_saved("open", **change)).match


async def test_a_question_cannot_keep_naming_a_default_that_was_replaced(agent, saved):
    text = await agent.export_saved("open")

    with pytest.raises(RequestError, match="old default of `repo`"):
        await agent.import_saved(text.replace("default: acme/billing", "default: acme/docs"))
    assert (await agent.import_saved(text.replace("acme/billing", "acme/docs"))).match


@pytest.mark.parametrize(
    ("question", "old", "new", "other", "arguments"),
    [
        ("Who is in {}?", "acme/docs", "ada/docs", ":b", {"b": "acme"}),
        ("Who is in {}?", "acme/docs", "ada/docs", ":b", {"b": ["ACME", "x"]}),
        ("Who is in {}?", "acme/docs", "ada/docs", "'acme'", {}),
        ("Who came in the last {} days?", 7, 9, ":b", {"b": {"relative": "today -6 days"}}),
        ("Who came in {}?", 2026, 2025, ":b", {"b": "2026-01-01"}),
    ],
)
async def test_a_value_that_has_left_another_trace_cannot_differ(agent, question, old, new, other, arguments):
    sql = f"SELECT login FROM users WHERE login = :a OR login IN ({other})"
    await agent.save(
        "a", sql=sql, arguments={"a": old, **arguments}, question=question.format(old), match=True
    )

    assert (await agent.run(question.format(old))).saved == "a"
    assert (await agent.run(question.format(new))).saved is None
