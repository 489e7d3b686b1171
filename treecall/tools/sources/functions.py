"""Offers plain Python functions as the tools of a source."""

import asyncio
import inspect
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PydanticUserError,
    TypeAdapter,
    ValidationError,
    create_model,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticSerializationError, to_json

from treecall.config import SourceConfig, explain
from treecall.errors import ConfigError
from treecall.tools.auth.credentials import Credentials
from treecall.tools.http.endpoint import Body, Endpoint
from treecall.tools.http.messages import Reply, Request
from treecall.tools.schema.numerals import read_exactly
from treecall.tools.schema.shapes import ANY, Shape, shape_of_schema
from treecall.tools.sources.naming import name_for
from treecall.tools.tool import Tool

logger = logging.getLogger(__name__)

Function = Callable[..., Any]

_SOURCE = "python"


@dataclass(frozen=True, slots=True)
class _Callee:
    function: Function
    arguments: type[BaseModel]


class Functions:
    """Serves both as the source of the functions' tools and as their transport."""

    credentials = Credentials()

    def __init__(self, reads: Sequence[Function], writes: Sequence[Function]) -> None:
        # No document stands behind it, and a function that raises would only raise again.
        self.config = SourceConfig.model_construct(name=_SOURCE, retries=0, timeout=300)
        self.tools: list[Tool] = []
        self._callees: dict[str, _Callee] = {}
        for function, read_only in (*((one, True) for one in reads), *((one, False) for one in writes)):
            self._add(function, read_only)

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        callee = self._callees[request.url.rpartition("/")[2]]
        try:
            given = callee.arguments.model_validate(
                json.loads(request.body or "{}", parse_float=read_exactly)
            )
        except ValidationError as error:
            return Reply(422, explain(error).encode(), "text/plain")
        arguments = {
            field.alias or name: getattr(given, name) for name, field in callee.arguments.model_fields.items()
        }
        deadline = asyncio.timeout(min(seconds or self.config.timeout, self.config.timeout))
        try:
            async with deadline:
                if inspect.iscoroutinefunction(callee.function):
                    value = callee.function(**arguments)
                else:
                    value = await asyncio.to_thread(callee.function, **arguments)
                value = await value if inspect.isawaitable(value) else value
        except Exception as error:
            if deadline.expired():
                return Reply(error="The function did not return in time.")
            logger.debug("%s raised", request.url, exc_info=True)
            # A write that raised may have got halfway, which a 500 stands for.
            return Reply(
                500 if write else 400,
                f"{type(error).__name__}: {error}".encode(errors="replace"),
                "text/plain",
            )
        try:
            if not isinstance(value, str):
                body = to_json(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")
                return Reply(200, body, "application/json")
        except PydanticSerializationError:
            value = ascii(value)
        return Reply(200, value.encode(errors="replace"), "text/plain; charset=utf-8")

    async def aclose(self) -> None:
        """Does nothing, since the functions belong to whoever gave them."""

    def _add(self, function: Function, read_only: bool) -> None:
        written = getattr(function, "__name__", "<unnamed>")
        if not written.isidentifier() or (name := name_for(written, "CALL", "")) in self._callees:
            raise ConfigError(f"each function needs a name of its own, and `{written}` is none; use `def`")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise ConfigError(f"{written} is a generator, which a call would not run; have it return a list")
        try:
            arguments = _arguments(function)
            schema = arguments.model_json_schema()
        except (PydanticUserError, NameError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ConfigError(
                f"the arguments of {written} have no JSON Schema; give them plain types ({cause})"
            ) from error
        self._callees[name] = _Callee(function, arguments)
        self.tools.append(
            Tool(
                name=name,
                source=_SOURCE,
                method="CALL",
                path=f"/{name}",
                description=inspect.getdoc(function) or "",
                read_only=read_only,
                returns=_returns(function),
                definitions=schema.pop("$defs", {}),
                schema=schema,
                endpoint=Endpoint(f"{_SOURCE}://{_SOURCE}", body=Body("application/json", send_empty=True)),
            )
        )


def _returns(function: Function) -> Shape:
    try:
        schema = TypeAdapter(get_type_hints(function).get("return", Any)).json_schema(mode="serialization")
    except (PydanticUserError, NameError, TypeError, ValueError):
        return ANY
    return shape_of_schema(schema, schema.get("$defs", {}))


def _arguments(function: Function) -> type[BaseModel]:
    hints, fields = get_type_hints(function, include_extras=True), dict[str, Any]()
    for at, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise TypeError(f"`{name}` cannot be passed by name")
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            hint, default = hints.get(name, Any), parameter.default
            # Under an alias, a parameter may be called `json`, `schema` or `_id`.
            if isinstance(default, FieldInfo):
                fields[f"field_{at}"] = Annotated[hint, default], Field(alias=name)
            else:
                fields[f"field_{at}"] = (
                    hint,
                    Field(... if default is parameter.empty else default, alias=name),
                )
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
