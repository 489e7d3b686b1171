"""Scores BFCL's single-turn cases on the model's first turn."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from treecall.evaluation.benchmarks.bfcl.case_files import (
    CaseMessage,
    answered_records,
    arguments_schema,
    category,
    json_schema,
)
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.benchmarks.records import validated
from treecall.evaluation.checks import unmatched
from treecall.evaluation.results import Result
from treecall.evaluation.variants import Variant
from treecall.models.dialects.dialect import Call, Transcript
from treecall.models.engines.engine import Message
from treecall.runtime.service import Runtime
from treecall.tools import Tool
from treecall.tools.sources.naming import name_for

_MAY_BE_LEFT_OUT = ""

_Accepted = Annotated[dict[str, dict[str, list[Any]]], Field(min_length=1, max_length=1)]
"""An accepted call has a function's name and, for each of its parameters, the values that are right."""


class _Function(BaseModel):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}

    def tool(self) -> Tool:
        return Tool(
            name=_tool_name(self.name),
            source="bfcl",
            method="GET",
            path="",
            description=self.description,
            schema=arguments_schema(self.parameters),
        )


class SingleTurn(Case):
    benchmark = "BFCL"

    question: list[Annotated[list[CaseMessage], Field(min_length=1)]] = Field(min_length=1, max_length=1)
    function: list[_Function]
    ground_truth: list[_Accepted] = Field(default_factory=list)

    @property
    def tags(self) -> tuple[str, ...]:
        return (category(self.id),)

    @property
    def input(self) -> str:
        return self.question[0][-1].content

    async def attempt(self, variant: Variant, runtime: Runtime) -> Result:
        tools = {tool.name: tool for tool in (function.tool() for function in self.function)}
        conversation = tuple(Message(message.role, message.content) for message in self.question[0])
        turn, result = await self.take_turn(
            Transcript(conversation, (*tools.values(),)), variant, runtime.model
        )
        return result.model_copy(update={"misses": tuple(_misses(self, turn.calls))})


def read_single_turn(path: Path) -> list[SingleTurn]:
    return [validated(SingleTurn, place, record) for place, record in answered_records(path)]


def _tool_name(function: str) -> str:
    """Gives a function's name as a tool, since model servers allow no dots in a name."""
    return name_for(function, "", "")


def _misses(case: SingleTurn, calls: tuple[Call, ...]) -> Iterator[str]:
    schemas = {function.name: json_schema(function.parameters) for function in case.function}

    def fits(accepted: _Accepted, call: Call) -> bool:
        ((name, parameters),) = accepted.items()
        schema = schemas.get(name, {})
        complete = not call.problem and all(one in call.arguments for one in schema.get("required") or ())
        return _tool_name(name) == call.name and complete and _matches(parameters, call.arguments, schema)

    if len(calls) != len(case.ground_truth):
        yield f"the number of calls is {len(calls)}, not {len(case.ground_truth)}"
    yield from (f"no call matches {accepted}" for accepted in unmatched(case.ground_truth, calls, fits))


def _matches(accepted: Any, value: Any, schema: Mapping[str, Any]) -> bool:
    if isinstance(accepted, dict):
        choices = {key: one if isinstance(one, list) else [one] for key, one in accepted.items()}
        fields = schema.get("properties") or {}
        return (
            isinstance(value, dict)
            and value.keys() <= choices.keys()
            and all(
                any(_matches(one, value[key], fields.get(key, {})) for one in right)
                if key in value
                else _MAY_BE_LEFT_OUT in right
                for key, right in choices.items()
            )
        )
    if isinstance(accepted, list):
        items = schema["items"] if isinstance(schema.get("items"), dict) else {}
        return (
            isinstance(value, list)
            and len(value) == len(accepted)
            and all(_matches(one, item, items) for one, item in zip(accepted, value, strict=True))
        )
    if accepted == _MAY_BE_LEFT_OUT and schema.get("type") not in (None, "string"):
        return schema.get("type") == "array" and isinstance(value, list) and not value
    if isinstance(accepted, str):
        return isinstance(value, str) and _plain(value) == _plain(accepted)
    # 5 and 5.0 are alike, except where an integer is asked for. True is not 1.
    if type(accepted) is int and type(value) is float and schema.get("type") == "integer":
        return False
    return bool(value == accepted) and isinstance(value, bool) == isinstance(accepted, bool)


def _plain(text: str) -> str:
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
