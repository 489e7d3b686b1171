"""Shows a tool as a Python function, with its name, its arguments in order, and its line in a prompt."""

import builtins
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treecall.errors import InvalidCall
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources.conventions import is_key
from treecall.tools.resources.paths import SLOT, parse
from treecall.tools.resources.words import snake
from treecall.tools.schema.signatures import brief_line
from treecall.tools.schema.slim import slim_schema
from treecall.tools.tool import Tool, per_tool


def functions_of(tools: Iterable[Tool]) -> dict[str, Tool]:
    """Gives the tools by the names that a program calls. Each keeps its own, unless Python forbids it."""
    by_name = {tool.name: tool for tool in tools}
    names = _python_names(by_name, reserved=vars(builtins))
    return {function: by_name[name] for function, name in names.items()}


@per_tool
def parameters_of(tool: Tool) -> dict[str, str]:
    """Gives the arguments that a stub shows, in its order, by their Python names. Paging is left out."""
    paging = paging_of(tool)
    hidden = paging.arguments if paging else set()
    shown = [name for name in slim_schema(tool)["properties"] if name not in hidden]
    return _python_names(sorted(shown, key=_echoes(tool).__contains__))


@per_tool
def _echoes(tool: Tool) -> dict[str, str]:
    """Gives an update's required fields that only repeat the id at the end of its path, each with that id."""
    template = parse(tool.path)
    if tool.method not in ("PUT", "PATCH") or template.route[-1:] != (SLOT,):
        return {}
    last = template.placeholders[-1]
    front, _, end = snake(last).rpartition("_")
    names = [f"body_{last}", *([end] if front and is_key(end) else [])]
    in_address = {parameter.argument for parameter in tool.endpoint.parameters}
    return {
        name: last for name in names if name in tool.schema.get("required", ()) and name not in in_address
    }


def stub(function: str, tool: Tool, returns: str, *, terse: bool = True) -> str:
    """Writes a tool's stub, such as `get_city(city_id: int, units?: str) -> City  # Get one city.`"""
    line = _terse_line(tool) if terse else _line(tool, terse=False)
    call, _, summary = line.partition(") - ")
    arrow = f" -> {returns}" if returns else ""
    return f"{function}{call}){arrow}  # {summary}" if summary else f"{function}{call}{arrow}"


def python_call(tool: str, arguments: Mapping[str, Any]) -> str:
    """Writes a call as a program would write it."""
    (function,) = _python_names([tool], reserved=vars(builtins))
    values = (f"{key}={arguments[name]!r}" for key, name in _python_names(arguments).items())
    return f"{function}({', '.join(values)})"


def bound(tool: Tool, positional: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Gives a Python call's values, under the tool's own names. Raises `InvalidCall`."""
    parameters = parameters_of(tool)
    if len(positional) > len(parameters):
        listed = ", ".join(parameters) or "no arguments"
        raise InvalidCall(f"{tool.name} got {len(positional)} values, and takes {listed}.")
    arguments = dict(zip(parameters.values(), positional, strict=False))
    every = _python_names(tool.schema.get("properties", {})) | parameters
    for key, value in keywords.items():
        if (name := every.get(key, key)) in arguments:
            raise InvalidCall(f"{tool.name} got two values for `{key}`; name every argument.")
        arguments[name] = value
    for name, origin in _echoes(tool).items():
        if arguments.get(name) is None and origin in arguments:
            arguments[name] = arguments[origin]
    return arguments


@per_tool
def _terse_line(tool: Tool) -> str:
    return _line(tool, terse=True)


def _line(tool: Tool, *, terse: bool) -> str:
    schema = slim_schema(tool)
    parameters = parameters_of(tool)
    required = set(schema.get("required", ())) - _echoes(tool).keys()
    renamed = {
        "properties": {key: schema["properties"][name] for key, name in parameters.items()},
        "required": [key for key, name in parameters.items() if name in required],
    }
    return brief_line("", tool, renamed, keep_order=True, terse=terse)


def _python_names(names: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """Gives each name under a Python identifier that no other name has."""
    names, barred = list(names), {*keyword.kwlist, *reserved}
    kept = {name for name in names if name.isascii() and name.isidentifier()} - barred
    found: dict[str, str] = {}
    for name in names:
        plain = (
            name
            if name in kept
            else re.sub(r"^(?=\d|$)", "_", "_".join(re.findall(r"[^\W_]+", name, re.ASCII)))
        )
        while name not in kept and (plain in barred or plain in kept or plain in found):
            plain += "_"
        found[plain] = name
    return found
