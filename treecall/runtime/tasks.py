"""Makes a task out of what a client asks for, or refuses it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from treecall.config import Budget, Config, PlannerConfig
from treecall.errors import ConfigError, RequestError
from treecall.isolation import Workers, on_behalf_of
from treecall.models.dialects.programs import RUN_SQL
from treecall.models.engines.engine import Message
from treecall.runtime.access import OPEN, Access
from treecall.runtime.calls.client_schemas import json_of
from treecall.runtime.calls.client_tools import check_client_tools
from treecall.runtime.log.events import ClientTool, SavedCall, Task
from treecall.runtime.prompting.answer_schema import AnswerSchema
from treecall.runtime.task_limits import MAX_TEXT, latest_within_limit, sized, within_limit
from treecall.runtime.task_redaction import Cleaner
from treecall.tools import Catalog

_MOST_METADATA = 100_000
_MOST_ECHO = 4 * MAX_TEXT
_MOST_SETTINGS = 10_000
_CHARS_PER_MESSAGE = 100
"""Redacting a message costs as much as this many characters, beside its text."""


class Options(TypedDict, total=False):
    """These are the fields of `Task` that a client may set. What is left out comes from the configuration."""

    planner: PlannerConfig | None
    budget: Budget | None
    tools: Sequence[str] | None
    sampling: Mapping[str, Any] | None
    answer_schema: Mapping[str, Any] | None
    background: bool
    access: Access
    client_tools: Sequence[ClientTool]
    must_call: bool
    streams: bool
    echo: Mapping[str, Any]
    said: Sequence[str] | None
    service_url: str
    sql: str | None
    undoes: str | None
    saved: SavedCall | None
    repairs: str | None


async def make_task(
    conversation: Sequence[Message],
    options: Options,
    config: Config,
    catalog: Catalog,
    make_planner: Callable[[PlannerConfig], object],
    workers: Workers,
) -> Task:
    planner = options.get("planner") or config.planner
    if planner.name == config.planner.name:
        planner = PlannerConfig(name=planner.name, **config.planner.options | planner.options)
    try:
        make_planner(planner)
    except ConfigError as error:
        raise RequestError(str(error), param="planner") from error
    tools, access = options.get("tools"), options.get("access", OPEN)
    for name in (one for one in tools or () if one != RUN_SQL.name or one in catalog.tools):
        if name not in catalog.tools or not access.allows(catalog.tools[name]):
            raise RequestError(f"There is no tool {name[:80]!r}; GET /v1/tools lists them.", param="tools")
    settled = {
        "access": replace(access, passed=()),
        "planner": planner,
        "service_url": config.server.public_url or options.get("service_url", ""),
        "time_zone": config.time_zone and config.time_zone.key,
        "has_local_clock": True,
        "budget": budget_for(options.get("budget"), config),
        "tools": None if tools is None else tuple(dict.fromkeys(tools)),
    }
    kept = within_limit(conversation)
    if (said := options.get("said")) is not None:
        gone = sum(one.role == "user" for one in conversation) - sum(one.role == "user" for one in kept)
        said = latest_within_limit(said[gone:])
    chars = _check_sizes(options, workers) + sum(len(one.content) + _CHARS_PER_MESSAGE for one in kept)
    settled |= await sized(chars, _cleaned, kept, said, options, Cleaner(catalog, access))
    task = Task.model_validate({**options, **settled})
    if task.said is not None and list(task.said) == task.requests:
        task = task.model_copy(update={"said": None})
    if not any(text.strip() for text in task.requests):
        raise RequestError("The task is empty; say what has to be done, as the user.", param="input")
    # A caller's many requests take one turn among the workers, and not one each.
    on_behalf_of.set(access.scope)
    await check_client_tools(task.client_tools, workers)
    if task.answer_schema is not None:
        await AnswerSchema(task.answer_schema, workers).check()
    return task


def budget_for(asked: Budget | None, config: Config) -> Budget:
    """Gives a run's budget.

    A limit above the server's ceiling is refused if it was asked for, and lowered if it is a default.
    """
    budget, lowered = config.budget.overridden_by(asked), {}
    for name, most in config.server.max_budget:
        if most and getattr(budget, name) > most:
            if asked and name in asked.model_fields_set:
                message = f"This service allows at most {most:g}; ask for less."
                raise RequestError(message, param=f"budget.{name}")
            lowered[name] = most
    return budget.model_copy(update=lowered) if lowered else budget


def _check_sizes(options: Options, workers: Workers) -> int:
    """Refuses options that are too large, and gives how many characters they have together."""
    echo, schema = options.get("echo", {}), options.get("answer_schema")
    tools = [(one.description, one.parameters) for one in options.get("client_tools", ())]
    texts = (
        "" if schema is None else AnswerSchema(schema, workers).text,
        json_of(tools, MAX_TEXT, "The list of tools", "tools"),
        json_of(echo.get("metadata"), _MOST_METADATA, "metadata", "metadata"),
        json_of(dict(echo), _MOST_ECHO, "The request", "text"),
        json_of(dict(options.get("sampling") or {}), _MOST_SETTINGS, "reasoning_effort", "reasoning_effort"),
    )
    return sum(map(len, texts))


def _cleaned(
    conversation: Sequence[Message], said: Sequence[str] | None, options: Options, clean: Cleaner
) -> dict[str, Any]:
    return {
        "sql": clean.texts_in(options.get("sql")),
        "conversation": tuple(replace(one, content=clean.text(one.content)) for one in conversation),
        "said": clean.texts_in(said),
        "echo": clean.echo(options.get("echo", {})),
        "sampling": clean.texts_in(options.get("sampling") or {}),
        "answer_schema": clean.schema(options.get("answer_schema")),
        "client_tools": tuple(map(clean.tool, options.get("client_tools", ()))),
    }
