"""Holds the planners, which are search policies.

Built-in ones and plugins alike are found through the entry-point group `treecall.planners`.
"""

from collections.abc import Sequence

from treecall.config import PlannerConfig
from treecall.planners import plugins
from treecall.planners.checks import Checked
from treecall.runtime import Planner

__all__ = ["make_planner", "planner_names"]


def planner_names() -> list[str]:
    return plugins.names("planner")


def make_planner(config: PlannerConfig, checks: Sequence[PlannerConfig] = ()) -> Planner:
    planner: Planner = plugins.make("planner", config)
    return Checked(planner, [plugins.make("answer check", one) for one in checks]) if checks else planner
