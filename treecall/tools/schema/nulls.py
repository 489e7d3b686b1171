"""Decides what becomes of a null that the API's document does not provide for.

In an update it clears the field, so it is sent: most documents do not say which fields may be null. Anywhere
else it means the same as leaving the field out, which is what models write it for. An empty list in an
update clears its field too, and so must not vanish from a form.
"""

from collections.abc import Mapping
from typing import Any

from treecall.errors import InvalidCall
from treecall.tools.http.endpoint import FORM, Encoding, essence
from treecall.tools.resources.words import words
from treecall.tools.schema.json_schema import Schema, alternatives, types_of, with_branches
from treecall.tools.tool import Tool, per_tool

_UPDATING = frozenset({"update", "edit", "patch", "modify", "set", "change", "upsert"})


@per_tool
def is_update(tool: Tool) -> bool:
    """Says whether the operation changes a record that is there, so that a null in it means something."""
    if not tool.is_write or tool.method == "DELETE":
        return False
    body = tool.endpoint.body
    if tool.method in ("PATCH", "PUT") or (body and "merge-patch" in body.media_type):
        return True
    last = tool.path.rstrip("/").rpartition("/")[2]
    named = {*words(tool.name), *words(last)}
    return bool(named & _UPDATING) or (last.startswith("{") and not named & {"create", "add"})


def sends_null(tool: Tool, argument: str) -> bool:
    """Says whether a null in this argument reaches the API, whatever the argument's type."""
    if not is_update(tool) or tool.endpoint.body is None:
        return False
    is_parameter = any(one.argument == argument for one in tool.endpoint.parameters)
    return not is_parameter and not essence(tool.endpoint.body.media_type).startswith("multipart/")


def without_nulls(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the nulls of the optional fields whose schemas have no place for one."""
    kept: dict[str, Any] = _without_nulls(arguments, [tool.schema], tool.parameters.get("$defs", {}))
    return kept


def refuse_lost_nulls(tool: Tool, arguments: Mapping[str, Any]) -> None:
    """Raises `InvalidCall` if an update has a null where a request cannot carry one, as in its query."""
    if not is_update(tool):
        return
    body = tool.endpoint.body
    fields = dict(arguments)
    if body and body.argument and not sends_null(tool, body.argument):
        inner = arguments.get(body.argument)
        fields |= inner if isinstance(inner, dict) else {}
    headers = {one.argument for one in tool.endpoint.parameters if one.location in ("header", "cookie")}
    for name, value in fields.items():
        if value is None and name not in headers and not sends_null(tool, name):
            raise InvalidCall(f"`{name}` cannot be sent as null. Leave it out, or give it an empty value.")


def with_visible_empty_lists(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """Makes each empty list that an update sets in a form an empty value, since it has no items to write.

    An update with no body sets its fields in the query, which is written like a form.
    """
    if not is_update(tool):
        return arguments
    body, parameters = tool.endpoint.body, tool.endpoint.parameters
    if body is None:
        in_query = (one for one in parameters if one.location == "query" and one.argument in arguments)
        return arguments | {one.argument: _visible(arguments[one.argument], one.encoding) for one in in_query}
    if essence(body.media_type) != FORM and not essence(body.media_type).startswith("multipart/"):
        return arguments
    if body.argument is None:
        taken = {one.argument for one in parameters}
        return arguments | {
            name: _visible(value, body.encodings.get(body.renamed.get(name, name)))
            for name, value in arguments.items()
            if name not in taken
        }
    if not isinstance(fields := arguments.get(body.argument), dict):
        return arguments
    visible = {name: _visible(value, body.encodings.get(name)) for name, value in fields.items()}
    return arguments | {body.argument: visible}


def _visible(value: Any, encoding: Encoding | None) -> Any:
    """Writes an empty list as an empty value, except in JSON, which can show one, and in a list of files."""
    if encoding and (encoding.media_type or encoding.is_file):
        return value
    if value == []:
        return ""
    if encoding and encoding.style == "deepObject" and isinstance(value, dict):
        return {key: _visible(item, encoding) for key, item in value.items()}
    if encoding and encoding.style == "deepObject" and isinstance(value, list):
        return [_visible(item, encoding) for item in value]
    return value


def _without_nulls(value: Any, schemas: list[Schema], definitions: Mapping[str, Schema]) -> Any:
    if not schemas or not isinstance(value, dict | list):
        return value
    options = with_branches(schemas, definitions)
    if isinstance(value, list):
        items = [option["items"] for option in options if "items" in option]
        return [_without_nulls(item, items, definitions) for item in value]
    others = [one for option in options if isinstance(one := option.get("additionalProperties"), dict)]
    kept = {}
    for name, item in value.items():
        fields = [option["properties"][name] for option in options if name in option.get("properties", ())]
        fields = fields or others
        is_required = name in options[0].get("required", ())
        if item is not None or is_required or not fields or _takes_null(fields, definitions):
            kept[name] = _without_nulls(item, fields, definitions)
    return kept


def _takes_null(schemas: list[Schema], definitions: Mapping[str, Schema]) -> bool:
    for option in with_branches(schemas, definitions):
        if "null" in types_of(option) or not (types_of(option) or alternatives(option)):
            return True
    return False
