"""Cases in the format of the Berkeley Function Calling Leaderboard, scored on the model's first turn."""

import re
import time
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from treecall.errors import InvalidCall, ModelError
from treecall.evaluation.checks import unmatched
from treecall.evaluation.results import Result
from treecall.models.dialects.dialect import Call, Transcript
from treecall.models.engines.engine import Message
from treecall.models.model import Model
from treecall.runtime.log.report import Usage
from treecall.tools import Tool
from treecall.tools.schema.arguments import checked
from treecall.tools.sources.naming import name_for

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean")
_MAY_BE_LEFT_OUT = ""

_Accepted = Annotated[dict[str, dict[str, list[Any]]], Field(min_length=1, max_length=1)]
"""A function's name, and for each of its parameters the values that are right."""


class _Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class _Function(BaseModel):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}

    def tool(self) -> Tool:
        schema = {"properties": {}, **_schema(self.parameters), "type": "object"}
        return Tool(
            name=_tool_name(self.name),
            source="bfcl",
            method="GET",
            path="",
            description=self.description,
            schema=schema | {"additionalProperties": False},
        )


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    id: str
    question: list[Annotated[list[_Message], Field(min_length=1)]] = Field(min_length=1, max_length=1)
    function: list[_Function]
    ground_truth: list[_Accepted] = []

    @property
    def tags(self) -> tuple[str, ...]:
        """Its category."""
        return (re.sub(r"_[0-9-]+$", "", self.id),)


def needs_answer(case: str) -> bool:
    return "irrelevance" not in case


async def first_turn(case: Case, variant: str, model: Model) -> Result:
    tools = {tool.name: tool for tool in (function.tool() for function in case.function)}
    conversation = tuple(Message(message.role, message.content) for message in case.question[0])
    transcript = Transcript(conversation, tuple(tools.values()))
    try:
        dialect = await model.start()
        started = time.monotonic()
        completion = await model.engine.complete(dialect.next_turn(transcript, ()))
    except ModelError as error:
        return Result(task=case.id, variant=variant, error=str(error))
    turn, tokens = dialect.parse(completion, transcript), completion.tokens
    return Result(
        task=case.id,
        variant=variant,
        misses=tuple(_misses(case, turn.calls)),
        status=turn.kind,
        answer=turn.text,
        steps=tuple(map(str, turn.calls)),
        usage=Usage(
            model_calls=1,
            prompt_tokens=tokens.prompt,
            cached_tokens=tokens.cached,
            completion_tokens=tokens.completion,
        ),
        seconds=round(time.monotonic() - started, 3),
        invented_tools=sum(call.name not in tools for call in turn.calls),
        invalid_arguments=sum(
            call.name in tools and not _valid(call, tools[call.name]) for call in turn.calls
        ),
    )


def _tool_name(function: str) -> str:
    """Model servers allow no dots in a name."""
    return name_for(function, "", "")


def _schema(given: Mapping[str, Any]) -> dict[str, Any]:
    """BFCL writes Python's names for types."""
    schema = {key: value for key, value in given.items() if key != "type"}
    kind = str(given.get("type")).lower()
    if (kind := _TYPES.get(kind, kind)) in _JSON_TYPES:
        schema["type"] = kind
    if isinstance(items := given.get("items"), dict):
        schema["items"] = _schema(items)
        if "enum" in schema and not any(isinstance(one, list) for one in schema["enum"]):
            schema["items"]["enum"] = schema.pop("enum")  # Left on the list, it would allow no value.
    if isinstance(properties := given.get("properties"), dict):
        schema["properties"] = {
            name: _schema(one) for name, one in properties.items() if isinstance(one, dict)
        }
    return schema


def _valid(call: Call, tool: Tool) -> bool:
    try:
        checked(tool, call.arguments)
    except InvalidCall:
        return False
    return not call.problem


def _misses(case: Case, calls: tuple[Call, ...]) -> Iterator[str]:
    schemas = {function.name: _schema(function.parameters) for function in case.function}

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
