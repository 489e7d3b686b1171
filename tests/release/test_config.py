"""A release's config means what it meant."""

import json

from tests.release.config_values import load_every_key, values_of
from tests.release.releases import differences
from tests.support.scripted import say
from treecall import Agent


def test_a_config_with_every_key_loads_with_the_same_values(release):
    then = json.loads((release / "config" / "values.json").read_text())

    assert differences(then, values_of(load_every_key(release), release)) == []


async def test_each_planner_takes_the_options_that_it_took(rig, release):
    """They are config keys too, which the config's schema leaves to the planner."""
    planners = json.loads((release / "config" / "planners.json").read_text())
    rig.model.otherwise = say("Hello.")
    async with Agent(rig.settings()) as agent:
        runs = [await agent.run("Say hello.", planner={"name": name, **planners[name]}) for name in planners]

    assert {run.planner: run.status for run in runs} == dict.fromkeys(planners, "completed")
