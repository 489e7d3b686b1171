import pytest

from tests.support.scripted import call, say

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
