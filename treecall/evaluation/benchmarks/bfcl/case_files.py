"""Reads what BFCL's single-turn and multi-turn files share: messages, functions, and answers kept apart."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.records import records

_UNSCORED = ("live_relevance", "memory", "web_search")
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean")


class CaseMessage(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


def category(case: str) -> str:
    return re.sub(r"_[0-9-]+$", "", case)


def answered_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each case of a file with its place, joined to its answer."""
    cases, answers_path = list(_identified(path)), path.parent / "possible_answer" / path.name
    for place, record in cases:
        if (kind := category(str(record["id"]))).startswith(_UNSCORED):
            raise ConfigError(f"{place}: treecall cannot score `{kind}`; use a category with published calls")
    answers = {}
    if any(_needs_answer(str(record["id"])) for _, record in cases):
        answers = {str(one["id"]): one for _, one in _identified(answers_path)}
    for place, record in cases:
        if _needs_answer(name := str(record["id"])) and name not in answers:
            raise ConfigError(f"{place}: `{name}` has no answer; add it to {answers_path}")
        yield place, record | answers.get(name, {})


def arguments_schema(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {"properties": {}, **json_schema(parameters), "type": "object", "additionalProperties": False}


def json_schema(given: Mapping[str, Any]) -> dict[str, Any]:
    """Turns a BFCL schema, which has Python's names for types, into JSON Schema."""
    schema = {key: value for key, value in given.items() if key != "type"}
    kind = str(given.get("type")).lower()
    if (kind := _TYPES.get(kind, kind)) in _JSON_TYPES:
        schema["type"] = kind
    if isinstance(items := given.get("items"), dict):
        schema["items"] = json_schema(items)
        if "enum" in schema and not any(isinstance(one, list) for one in schema["enum"]):
            schema["items"]["enum"] = schema.pop("enum")  # Left on the list, it would allow no value.
    if isinstance(properties := given.get("properties"), dict):
        schema["properties"] = {
            name: json_schema(one) for name, one in properties.items() if isinstance(one, dict)
        }
    return schema


def _needs_answer(case: str) -> bool:
    return "irrelevance" not in case


def _identified(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, record in records(path):
        if "id" not in record:
            raise ConfigError(f"{place}: write each case as one JSON object with an `id`")
        yield place, record
