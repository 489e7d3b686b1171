"""Makes a task out of what a client asks for, or refuses it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from treecall.config import Budget, Config, PlannerConfig
from treecall.errors import ConfigError, RequestError
from treecall.models.engines.engine import Message
from treecall.runtime.access import OPEN, Access
from treecall.runtime.calls.client_tools import check_client_tools
from treecall.runtime.log.events import ClientTool, Task
from treecall.runtime.prompting.answer_schema import AnswerSchema
from treecall.tools import Catalog

_SIGN_IN_LINK = re.compile(r"/sign-in/gAAAA[\w-]{80,}")
"""A chat's history may hold one, and others may see the run."""


class Options(TypedDict, total=False):
    """Those of `Task`. What is left out comes from the configuration."""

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


def make_task(
    conversation: Sequence[Message],
    options: Options,
    config: Config,
    catalog: Catalog,
    make_planner: Callable[[PlannerConfig], object],
) -> Task:
    planner = options.get("planner") or config.planner
    if planner.name == config.planner.name:
        planner = PlannerConfig(name=planner.name, **config.planner.options | planner.options)
    try:
        make_planner(planner)
    except ConfigError as error:
        raise RequestError(str(error), param="planner") from error
    tools, schema = options.get("tools"), options.get("answer_schema")
    for name in tools or ():
        if name not in catalog.tools or not options.get("access", OPEN).allows(catalog.tools[name]):
            raise RequestError(f"There is no tool {name!r}; GET /v1/tools lists them.", param="tools")
    check_client_tools(options.get("client_tools", ()))
    _check_ceiling(options.get("budget"), config)
    access, said = options.get("access", OPEN), options.get("said")
    redact = catalog.redacting(dict(access.passed))

    def clean(text: str) -> str:
        return _SIGN_IN_LINK.sub("/sign-in/...", redact(text))

    settled = {
        "conversation": tuple(replace(one, content=clean(one.content)) for one in conversation),
        "said": said if said is None else tuple(map(clean, said)),
        "echo": _each_text(options.get("echo", {}), clean),
        "access": replace(access, passed=()),
        "planner": planner,
        "service_url": config.server.public_url or options.get("service_url", ""),
        "time_zone": config.time_zone and config.time_zone.key,
        "budget": config.budget.overridden_by(options.get("budget")),
        "tools": None if tools is None else tuple(dict.fromkeys(tools)),
        "sampling": options.get("sampling") or {},
        "answer_schema": None if schema is None else AnswerSchema(schema).schema,
    }
    task = Task.model_validate({**options, **settled})
    if task.said is not None and list(task.said) == task.requests:
        task = task.model_copy(update={"said": None})
    if not any(text.strip() for text in task.requests):
        raise RequestError("The task is empty; say what has to be done, as the user.", param="input")
    return task


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _each_text(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [_each_text(part, change) for part in value]
    return change(value) if isinstance(value, str) else value


def _check_ceiling(budget: Budget | None, config: Config) -> None:
    for name in budget.model_fields_set if budget else ():
        if (most := getattr(config.server.max_budget, name)) and getattr(budget, name) > most:
            raise RequestError(f"This service allows at most {most:g}; ask for less.", param=f"budget.{name}")
