"""Turns API-Bank's APIs into tools.

Its evaluator takes their descriptions from the classes in `apis/`. A search in a dialogue quotes the same
ones. `all_apis.csv` is an earlier draft, in which most parameters have other names than in the dialogues.
"""

import ast
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.records import read_text
from treecall.tools import Tool

_TYPES = {"str": "string", "datetime": "string", "int": "integer", "float": "number", "bool": "boolean"}
_UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


class ApiParameter(BaseModel):
    type: str = ""
    description: str = ""

    def json_type(self, values: Sequence[object]) -> str:
        if self.type.lower().startswith("list") or any(isinstance(one, list) for one in values):
            return "array"
        return _TYPES.get(self.type, "string")


class Api(BaseModel):
    name: str
    description: str = ""
    input_parameters: dict[str, ApiParameter] = {}

    def tool(self, calls: Sequence[Mapping[str, object]]) -> Tool:
        """Makes the API's tool. `calls` has its recorded calls' arguments, which overrule its description."""
        used = dict.fromkeys(name for call in calls for name in call)
        names = self.input_parameters if used.keys() <= self.input_parameters.keys() else used
        properties = {}
        for name in names:
            parameter = self.input_parameters.get(name, ApiParameter())
            values = [as_value(call[name]) for call in calls if name in call]
            properties[name] = {"type": parameter.json_type(values), "description": parameter.description}
        required = [name for name in used if all(name in call for call in calls)]
        schema = {"type": "object", "properties": properties, "required": required}
        return Tool(
            name=self.name,
            source="api_bank",
            method="GET",
            path="",
            description=self.description,
            schema=schema | {"additionalProperties": False},
        )


def as_value(recorded: object) -> object:
    """Parses a list that a dialogue has written as text. Any other value stays as it is."""
    if isinstance(recorded, str) and recorded.lstrip().startswith("["):
        with suppress(*_UNREADABLE):
            return ast.literal_eval(recorded.strip())
    return recorded


def drafted_apis(folders: Sequence[Path]) -> Iterator[Api]:
    tables = (folder / name for folder in folders for name in ("all_apis.csv", "data/all_apis.csv"))
    if (path := next(filter(Path.is_file, tables), None)) is None:
        return
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(path, "the list of APIs"), newline="")))
    except csv.Error as error:
        raise ConfigError(f"{path} is not valid CSV ({error}); fetch it again") from None
    for row in rows:
        yield from _described(row.get("类名") or "", _statements(row.get("api_info") or ""))


def implemented_apis(folders: Sequence[Path]) -> Iterator[Api]:
    """Yields the APIs that the classes in `apis/` describe. The files are parsed, and never run."""
    folder = next(filter(Path.is_dir, (folder / "apis" for folder in folders)), None)
    for path in sorted(folder.glob("*.py")) if folder else ():
        for node in _statements(read_text(path, "the API")):
            if isinstance(node, ast.ClassDef):
                yield from _described(node.name, node.body)


def _statements(code: str) -> list[ast.stmt]:
    with suppress(*_UNREADABLE):
        return ast.parse(code).body
    return []


def _described(name: str, statements: Sequence[ast.stmt]) -> Iterator[Api]:
    fields: dict[str, Any] = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(key)], value):
                with suppress(*_UNREADABLE):
                    fields[key] = ast.literal_eval(value)
    if name and "description" in fields:
        with suppress(ValidationError):
            yield Api.model_validate(fields | {"name": name})
