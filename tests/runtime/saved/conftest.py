import pytest

from tests.support.scripted import say
from treecall import Agent


@pytest.fixture
async def agent(forge):
    forge.model.clears_runs = True
    async with Agent(forge.settings(writes="allow", retries=0, top={"time_zone": "UTC"})) as agent:
        yield agent


@pytest.fixture
def asked(agent, forge):
    """Gives a completed run in which the model took these turns."""

    async def run(task, *turns, answer="Done.", tools=("run_sql",), **options):
        forge.model.script += [*turns, say(answer)]
        run = await agent.run(task, tools=tools and list(tools), **options)
        assert run.status == "completed", (run.error, run.warning, run.nodes)
        forge.model.requests.clear()
        return run

    return run
