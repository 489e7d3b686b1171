"""Checks a call's arguments against the full schema, and tells the model what to correct."""

import difflib
import json
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import jsonschema_rs

from treecall.errors import InvalidCall
from treecall.tools.schema.json_schema import Schema, alternatives, choices, flatten, type_of, types_of
from treecall.tools.schema.nulls import is_update, refuse_lost_nulls, without_nulls
from treecall.tools.schema.numerals import exact_json, numerals_in, read_float, with_floats
from treecall.tools.schema.read_only_fields import writable
from treecall.tools.schema.validators import local_validator
from treecall.tools.tool import Tool, per_tool

MAX_DEPTH = 64
_MAX_PROBLEMS = 3
_MAX_LISTED = 20


def checked(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Gives valid arguments, or raises `InvalidCall`. A value is coerced only if its meaning is kept."""
    values = writable(tool, _gathered(tool, plain_json(arguments)))
    validator = _validator(tool)
    if not validator.is_valid(with_floats(values, float)):
        coerced = _coerced(values, tool.schema, tool.parameters.get("$defs", {}))
        values = writable(tool, coerced)  # Text may have become an object.
        described = without_nulls(tool, values)
        errors = validator.iter_errors(with_floats(described, float))
        if problems := dict.fromkeys(_explain(tool, error) for error in errors):
            raise InvalidCall(" ".join(list(problems)[:_MAX_PROBLEMS]))
        if not is_update(tool):
            return described
    refuse_lost_nulls(tool, values)
    return values


def _gathered(tool: Tool, values: dict[str, Any]) -> dict[str, Any]:
    """Gathers loose fields into the one argument of a union or free-form body, if the call is then valid."""
    name = tool.endpoint.body.argument if tool.endpoint.body else None
    known = tool.schema.get("properties", {})
    fields = {key: value for key, value in values.items() if key not in known}
    if name is None or name in values or not fields:
        return values
    gathered = {key: value for key, value in values.items() if key in known} | {name: fields}
    return (
        gathered if _validator(tool).is_valid(with_floats(without_nulls(tool, gathered), float)) else values
    )


def plain_json(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Copies the arguments with sorted keys, so that the order a model wrote them in changes nothing."""
    try:
        text = json.dumps(dict(arguments), sort_keys=True, allow_nan=False, ensure_ascii=False)
        values: dict[str, Any] = json.loads(text.encode())
        if numerals_in(arguments):
            values = _in_order(json.loads(exact_json(dict(arguments)), parse_float=read_float), values)
    except (TypeError, ValueError, RecursionError):
        raise InvalidCall(
            "The arguments must be a JSON object, with finite numbers and valid text."
        ) from None
    level: list[Any] = [values]
    for _ in range(MAX_DEPTH):
        nested = (node.values() if isinstance(node, dict) else node for node in level)
        if not (level := [child for node in nested for child in node if isinstance(child, dict | list)]):
            return values
    raise InvalidCall(f"The arguments are nested more than {MAX_DEPTH} levels deep.")


def _in_order(value: Any, like: Any) -> Any:
    if isinstance(like, dict):
        return {key: _in_order(value[key], item) for key, item in like.items()}
    return list(map(_in_order, value, like)) if isinstance(like, list) else value


@per_tool
def _validator(tool: Tool) -> jsonschema_rs.Validator:
    try:
        return local_validator(tool.parameters, jsonschema_rs.Draft202012Validator, validate_formats=False)
    except ValueError as error:
        raise InvalidCall(f"{tool.name} has a broken schema ({error}). Use another tool.") from error


def _coerced(value: Any, schema: Schema, definitions: Mapping[str, Schema], *, in_list: bool = False) -> Any:
    options = _options(schema, definitions)
    if not all(map(types_of, options)):
        return value
    kinds = {kind for option in options for kind in types_of(option)}
    if "number" in kinds:
        kinds.add("integer")
    if type_of(value) not in kinds:
        value = _converted(value, kinds)
    if type_of(value) not in kinds and "array" in kinds and value is not None and not in_list:
        value = [value]
    fitting = [option for option in options if type_of(value) in types_of(option)]
    if len(fitting) != 1:
        return value
    flat = fitting[0]
    if isinstance(value, list) and "prefixItems" not in flat:
        return [_coerced(item, flat.get("items", {}), definitions, in_list=True) for item in value]
    if isinstance(value, dict):
        fields, other = flat.get("properties", {}), flat.get("additionalProperties", {})
        return {
            key: _coerced(item, fields.get(key, other), definitions) for key, item in sorted(value.items())
        }
    if isinstance(value, str):
        alike = [one for one in choices(flat) if isinstance(one, str) and one.lower() == value.lower()]
        return alike[0] if len(alike) == 1 else value
    return value


def _options(schema: Schema, definitions: Mapping[str, Schema]) -> list[Schema]:
    flat = flatten(schema, definitions)
    if types_of(flat):
        return [flat]
    return [flatten(branch, definitions) for branch in alternatives(flat)] or [flat]


def _converted(value: Any, kinds: set[str]) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError, InvalidCall):
            parsed = json.loads(
                value.lower() if value in ("True", "False") else value, parse_float=read_float
            )
            if parsed is not None and type_of(parsed) in kinds:
                return plain_json({"": parsed})[""]
    elif (
        isinstance(value, float)
        and "integer" in kinds
        and (exact := Decimal(exact_json(value))) == int(exact)
    ):
        return int(exact)
    elif type_of(value) in ("integer", "number", "boolean") and "string" in kinds:
        return exact_json(value)
    return value


def _explain(tool: Tool, error: jsonschema_rs.ValidationError) -> str:
    kinds = jsonschema_rs.ValidationErrorKind
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.instance_path)[1:]
    subject = f"`{_short(place)}`" if place else "The arguments"
    match error.kind:
        case kinds.Required(name):
            return f"Missing required argument `{place}{'.' if place else ''}{name}`."
        case kinds.AdditionalProperties(names) if not place:
            return _unknown(tool, names[0])
        case kinds.AdditionalProperties(names):
            return f"{subject} has no field `{_short(names[0])}`."
        case kinds.FalseSchema() if not place:
            return f"{tool.name} takes no arguments."
        case kinds.Type(types):
            return f"{subject} must be {' or '.join(types)}, not {_shown(error.instance)}."
        case kinds.Enum(options):
            return f"{subject} must be one of {_listed([_shown(option) for option in options])}."
        case kinds.AnyOf(context) | kinds.OneOfNotValid(context) if any(context):
            # The branch that got furthest into the value is the likeliest to be the one meant.
            nearest = max(
                filter(None, context),
                key=lambda errors: (
                    len(errors[0].instance_path),
                    errors[0].kind.name != "type",
                    -len(errors),
                ),
            )
            return _explain(tool, nearest[0])
    return f"{subject}: {_short(error.message, 160, keep_end=True)}."


def _unknown(tool: Tool, name: str) -> str:
    known = list(tool.schema.get("properties", {}))
    if close := difflib.get_close_matches(name[:100], known, n=1):
        return f"Unknown argument `{_short(name)}`; did you mean `{close[0]}`?"
    return f"Unknown argument `{_short(name)}`; {tool.name} takes {_listed(known) or 'no arguments'}."


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_MAX_LISTED]) + (", ..." if len(items) > _MAX_LISTED else "")


def _shown(value: Any) -> str:
    return _short(json.dumps(value, ensure_ascii=False))


def _short(text: str, limit: int = 60, *, keep_end: bool = False) -> str:
    if len(text) <= limit:
        return text
    return f"…{text[-limit:]}" if keep_end else f"{text[:limit]}…"
