import math

import pytest
from aiohttp import web

from tests.support.scripted import say
from treecall import Agent


@pytest.fixture
def small():
    """Gives a rig's settings with the small profile. Keywords are the source's."""

    def settings(rig, top=None, **source):
        own = rig.settings(
            dialect="json", top={"planner": "adaptive"} | (top or {}), **{"writes": "allow"} | source
        )
        own["model"]["profile"] = "small"
        return own

    return settings


@pytest.fixture
def answers():
    """Scripts a model by the kind of question, since a table that is the only one to fit is not asked for.

    A statement may be a pair of its text and the probability of each of its words.
    """

    def script(rig, *statements, table="vans", intent=None):
        statements = list(statements)
        is_change = not str(
            statements[0][0] if isinstance(statements[0], tuple) else statements[0]
        ).startswith("SELECT")

        def reply(request):
            instructions = request["messages"][0]["content"]
            if "(question)" in instructions:
                return say(intent or ("change" if is_change else "question"))
            if instructions.startswith(("Name the one table", "Write how the SQL")):
                return say(table)
            return (
                with_odds(*statements.pop(0)) if isinstance(statements[0], tuple) else say(statements.pop(0))
            )

        rig.model.otherwise = reply

    return script


def with_odds(text, probability):
    tokens = [
        {"token": f" {word}", "logprob": math.log(probability), "top_logprobs": []} for word in text.split()
    ]
    choice = {"index": 0, "message": say(text), "finish_reason": "stop", "logprobs": {"content": tokens}}
    return web.json_response({"choices": [choice]})


@pytest.fixture
async def agent(depot, small):
    async with Agent(small(depot)) as agent:
        yield agent


@pytest.fixture
def ask(agent, depot, answers):
    async def run(task, *statements, table="vans", **options):
        answers(depot, *statements, table=table)
        return await agent.run(task, **options)

    return run
