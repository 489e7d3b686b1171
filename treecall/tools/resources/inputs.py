"""Finds the fields that an operation takes beside its address, wherever in its arguments they go."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from treecall.tools.resources.conventions import ENVELOPES, JSON_API_MEMBERS, Path, is_json_api, kind_of
from treecall.tools.resources.words import folded
from treecall.tools.schema.json_schema import Schema, types_of, with_branches
from treecall.tools.tool import Tool, per_tool


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    """This is what the API calls the field."""
    place: Path
    """This is where the field goes in the tool's arguments."""
    schema: Schema
    is_required: bool
    in_body: bool


@dataclass(frozen=True, slots=True)
class Inputs:
    known: Mapping[str, Input]
    """The fields are kept by their folded names."""
    others: Path | None
    """If the document lists no fields, this is where any field goes."""

    def named(self, name: str) -> Input | None:
        if self.others is not None and folded(name) not in self.known:
            if self.others[-1:] == ("attributes",) and name in JSON_API_MEMBERS:
                return None
            return Input(name, (*self.others, name), {}, is_required=False, in_body=True)
        return self.known.get(folded(name))


def inputs_of(tool: Tool, noun: str = "") -> Inputs:
    """Gives an operation's inputs, or the record's if the body wraps one, as `{"issue": {...}}` does."""
    inputs = _inputs(tool)
    in_body = [one for one in inputs.known.values() if one.in_body]
    if len(in_body) != 1:
        return inputs
    (wrapper,) = in_body
    is_named = kind_of(wrapper.name) == kind_of(noun)
    if not is_named and folded(wrapper.name) not in ENVELOPES:
        return inputs
    beside = {key: one for key, one in inputs.known.items() if one is not wrapper}
    inner = _fields(wrapper.schema, wrapper.place, tool)
    if is_json_api(inner):
        return _with_attributes(beside, inner, tool)
    if inner:
        return Inputs(beside | inner, None)
    if is_named and kinds_of(wrapper.schema, tool) == {"object"}:
        return Inputs(beside, wrapper.place)
    return inputs


def _with_attributes(beside: dict[str, Input], members: dict[str, Input], tool: Tool) -> Inputs:
    """Gives the inputs of a JSON:API body: its `attributes`, the required `type`, and an update's `id`."""
    holder = members.pop("attributes")
    for name in members.keys() & ({"type"} if tool.method == "POST" else {"type", "id"}):
        members[name] = replace(members[name], is_required=True)
    attributes = _fields(holder.schema, holder.place, tool)
    return Inputs(beside | attributes | members, None if attributes else holder.place)


def kinds_of(schema: Schema, tool: Tool) -> set[str]:
    """Gives the JSON types that a schema allows. It is empty if the schema leaves them open."""
    return {kind for one in with_branches([schema], tool.definitions) for kind in types_of(one)}


def keyword_of(schema: Schema, tool: Tool, keyword: str) -> Any:
    """Gives a keyword's value, from whichever of the schema's alternatives has it."""
    return next((one[keyword] for one in with_branches([schema], tool.definitions) if keyword in one), None)


def placed(values: Mapping[Path, Any]) -> dict[str, Any]:
    """Nests values at their places."""
    arguments: dict[str, Any] = {}
    for place, value in values.items():
        holder = arguments
        for key in place[:-1]:
            holder = holder.setdefault(key, {})
        holder[place[-1]] = value
    return arguments


@per_tool
def _inputs(tool: Tool) -> Inputs:
    parameters, body = {one.argument: one for one in tool.endpoint.parameters}, tool.endpoint.body
    known: dict[str, Input] = {}
    others: Path | None = None
    for argument, schema in tool.schema.get("properties", {}).items():
        schema = schema if isinstance(schema, dict) else {}
        is_required = argument in tool.schema.get("required", ())
        if parameter := parameters.get(argument):
            if parameter.location != "path":
                known.setdefault(
                    folded(parameter.name), Input(parameter.name, (argument,), schema, is_required, False)
                )
        elif body and body.argument == argument and kinds_of(schema, tool) - {"null", "array"} <= {"object"}:
            fields = _fields(schema, (argument,), tool)
            if not fields and "array" in kinds_of(schema, tool):
                fields = {folded(argument): Input(argument, (argument,), schema, is_required, True)}
            known |= fields
            others = None if fields else (argument,)
        else:
            name = body.renamed.get(argument, argument) if body else argument
            known[folded(name)] = Input(name, (argument,), schema, is_required, True)
    if tool.schema.get("additionalProperties") not in (False, None) and body and not body.argument:
        others = ()
    return Inputs(known, others)


def _fields(schema: Schema, place: Path, tool: Tool) -> dict[str, Input]:
    """Pools the fields of an object's alternatives. One is required only if all of them require it."""
    objects = [one for one in with_branches([schema], tool.definitions) if one.get("properties")]
    return {
        folded(name): Input(
            name,
            (*place, name),
            field if isinstance(field, dict) else {},
            all(name in one.get("required", ()) for one in objects),
            in_body=True,
        )
        for option in reversed(objects)
        for name, field in option["properties"].items()
    }
