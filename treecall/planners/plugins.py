"""Finds planners and answer checks through their entry points."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, Literal

from pydantic import ValidationError

from treecall.config import PlannerConfig, explain
from treecall.errors import ConfigError

Kind = Literal["planner", "answer check"]

_GROUPS = {"planner": "treecall.planners", "answer check": "treecall.answer_checks"}


@cache
def installed(kind: Kind) -> EntryPoints:
    return entry_points(group=_GROUPS[kind])


def names(kind: Kind) -> list[str]:
    return sorted(installed(kind).names)


def make(kind: Kind, config: PlannerConfig) -> Any:
    """Makes a planner or an answer check, by calling its entry point with its options."""
    if config.name not in installed(kind).names:
        raise ConfigError(f"there is no {kind} `{config.name}`; the {kind}s are {', '.join(names(kind))}")
    try:
        return installed(kind)[config.name].load()(**config.options)
    except ValidationError as error:
        raise ConfigError(f"{kind} {config.name}: {explain(error)}") from error
    except Exception as error:  # It is somebody else's code, and an upgrade may have broken it in any way.
        raise ConfigError(f"{kind} {config.name}: {error}") from error
