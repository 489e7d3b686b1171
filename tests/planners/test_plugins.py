import sys

import pytest

from tests.support.scripted import call, say
from treecall import planners
from treecall.config import PlannerConfig
from treecall.errors import ConfigError
from treecall.planners import plugins

PLUGIN = """
import asyncio


class Checker:
    def __init__(self, question="Enough?"):
        self.question = question

    async def plan(self, run):
        node = await run.execute(await run.propose(run.root))
        if await run.ask(node, self.question, choices=["yes", "no"]) == "no":
            node = await run.execute(await run.propose(node, hint="Look again."))
        return await run.answer(await run.execute(await run.propose(node)))


class Backtracker:
    async def plan(self, run):
        first, second = await run.propose(run.root), await run.propose(run.root)
        await run.execute(first)
        return await run.answer(await run.execute(second))


class Hasty:
    async def plan(self, run):
        await asyncio.gather(run.propose(run.root), run.propose(run.root))


class Sleeper:
    async def plan(self, run):
        await asyncio.Event().wait()
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """A distribution as pip would lay it out."""
    (tmp_path / "third_party.py").write_text(PLUGIN)
    info = tmp_path / "third_party-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: third-party\nVersion: 1.0\n")
    lines = [
        f"{name.lower()} = third_party:{name}" for name in ("Checker", "Backtracker", "Hasty", "Sleeper")
    ]
    (info / "entry_points.txt").write_text("\n".join(["[treecall.planners]", *lines]))
    monkeypatch.syspath_prepend(tmp_path)
    plugins.installed.cache_clear()
    yield
    plugins.installed.cache_clear()
    sys.modules.pop("third_party", None)


async def test_a_third_party_planner_is_found_through_its_entry_point(rig, plugin):
    script = [call("get_item", id=1), say('"no"'), call("get_item", id=2), say("Twenty.")]
    run = await rig.run(*script, planner={"name": "checker", "question": "Is that all?"})

    assert (run.answer, run.planner) == ("Twenty.", "checker")
    assert rig.model.prompt(1).endswith("Is that all?")
    assert rig.model.requests[1]["response_format"]["json_schema"]["schema"]["enum"] == ["yes", "no"]
    assert rig.model.prompt(2).endswith("Look again.")


async def test_the_runtime_stops_a_planner_that_backtracks_above_a_write(rig, plugin):
    run = await rig.run(
        *[call("create_order", item=n) for n in (1, 2)], planner="backtracker", writes="allow"
    )

    assert run.status == "failed"
    assert "can_extend" in run.error
    assert len(rig.shop.writes) == 1


async def test_moves_are_made_one_at_a_time(rig, plugin):
    assert "two moves at once" in (await rig.run(planner="hasty")).error


async def test_a_planner_that_hangs_ends_at_the_deadline(rig, plugin):
    assert (await rig.run(planner="sleeper", budget={"seconds": 0.1})).stop_reason == "budget"


@pytest.mark.parametrize(
    ("planner", "message"),
    [
        ("bfs", "no planner `bfs`; the planners are .*dfsdt"),
        ({"name": "dfsdt", "width": 0}, "planner dfsdt: width"),
        ({"name": "dfsdt", "with": 2}, "did you mean `width`"),
    ],
)
def test_a_wrong_planner_is_explained(planner, message):
    with pytest.raises(ConfigError, match=message):
        planners.make_planner(PlannerConfig.model_validate(planner))
