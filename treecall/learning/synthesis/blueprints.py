"""Defines a made-up tool, and the OpenAPI document that holds many of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from treecall.errors import ConfigError
from treecall.parsing import parse, read_file
from treecall.tools import Tool, signature
from treecall.tools.schema.json_schema import Schema
from treecall.tools.schema.validators import local_validator

MAX_DOCUMENT_BYTES = 256 * 2**20
_JSON = "application/json"


class Blueprint(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str = Field(pattern=r"^[A-Za-z_]\w{0,63}$")
    description: str
    domain: str
    abilities: tuple[str, ...] = ()
    """The tool was written for this part of the domain's tree."""
    parameters: dict[str, Schema]
    required: tuple[str, ...]
    returns: dict[str, Schema] = Field(min_length=1)

    @property
    def schema_of_arguments(self) -> Schema:
        """Gives the arguments' schema, the required ones first, as a model sees them and must write them."""
        properties = {name: self.parameters[name] for name in (*self.required, *self.parameters)}
        return {"type": "object", "properties": properties, "required": list(self.required)}

    @property
    def line(self) -> str:
        """Gives the tool's line as a model is shown it."""
        schema = self.schema_of_arguments
        return signature(
            Tool(
                name=self.name, source="", method="POST", path="", description=self.description, schema=schema
            )
        )

    @property
    def line_with_reply(self) -> str:
        return f"{self.line} Returns {', '.join(self.returns)}."

    def link_to(self, other: "Blueprint") -> str | None:
        """Names a value that the other tool needs, and that this one finds."""
        found = (name for name in other.required if name in self.returns and name not in self.parameters)
        return next(
            (n for n in found if self.returns[n].get("type") == other.parameters[n].get("type")), None
        )


def by_domain(blueprints: Iterable[Blueprint]) -> dict[str, list[Blueprint]]:
    families: dict[str, list[Blueprint]] = {}
    for one in blueprints:
        families.setdefault(one.domain, []).append(one)
    return families


def as_document(blueprints: Iterable[Blueprint], domains: object) -> dict[str, Any]:
    return {
        "openapi": "3.1.0",
        "info": {"title": "Made-up tools", "version": "1", "description": "A model wrote these."},
        "servers": [{"url": "http://synthesized.invalid"}],
        "x-domains": domains,
        "paths": {f"/{one.name}": {"post": _operation(one)} for one in blueprints},
    }


def _operation(blueprint: Blueprint) -> dict[str, Any]:
    reply = {"type": "object", "properties": blueprint.returns, "required": list(blueprint.returns)}
    return {
        "operationId": blueprint.name,
        "summary": blueprint.description,
        "tags": [blueprint.domain],
        "x-abilities": blueprint.abilities,
        "requestBody": {"required": True, "content": {_JSON: {"schema": blueprint.schema_of_arguments}}},
        "responses": {"200": {"description": "The result.", "content": {_JSON: {"schema": reply}}}},
    }


def read_blueprints(path: Path) -> list[Blueprint]:
    document: Any = parse(read_file(path, MAX_DOCUMENT_BYTES, "the tools", ConfigError), str(path))
    try:
        blueprints = [_blueprint(item["post"]) for item in document["paths"].values()]
    except (LookupError, TypeError, AttributeError, ValidationError):
        blueprints = []
    if not blueprints or not all(map(_is_sound, blueprints)):
        raise ConfigError(f"{path} is not as `treecall data tools` writes it; give that command's --out")
    return blueprints


def _blueprint(operation: dict[str, Any]) -> Blueprint:
    arguments = operation["requestBody"]["content"][_JSON]["schema"]
    return Blueprint(
        name=operation["operationId"],
        description=operation["summary"],
        domain=operation["tags"][0],
        abilities=operation["x-abilities"],
        parameters=arguments["properties"],
        required=arguments["required"],
        returns=operation["responses"]["200"]["content"][_JSON]["schema"]["properties"],
    )


def _is_sound(blueprint: Blueprint) -> bool:
    schemas = [*blueprint.parameters.values(), *blueprint.returns.values()]
    try:
        local_validator({"allOf": schemas})
    except ValueError:
        return False
    has_required = bool(blueprint.required) and set(blueprint.required) <= blueprint.parameters.keys()
    return has_required and all("type" in one for one in schemas)
