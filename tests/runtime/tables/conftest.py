import pytest

from treecall import Agent


@pytest.fixture
async def agent(forge):
    async with Agent(forge.settings(writes="allow", retries=0)) as agent:
        yield agent


@pytest.fixture
def rows(agent, forge):
    """Gives the rows of a statement that has to complete. The API's log then has only its requests."""

    async def rows_of(statement, **options):
        forge.shop.requests.clear()
        run = await agent.sql(statement, **options)
        assert (run.status, run.error) == ("completed", None), run.result
        assert run.result.complete and run.usage.model_calls == 0
        assert run.usage.tool_calls == len(forge.shop.requests)
        return run.result.rows

    return rows_of


@pytest.fixture
def error(agent, forge):
    """Gives the message of a statement that has to fail, and to change nothing."""

    async def error_of(statement, **options):
        forge.shop.requests.clear()
        run = await agent.sql(statement, **options)
        assert (run.status, run.result, forge.shop.writes) == ("failed", None, []), run.result
        return run.error

    return error_of
