"""Restates Swagger 2.0's inputs as OpenAPI 3 has them, so that one importer serves both."""

from typing import Any

from treecall.tools.http.endpoint import FORM, MULTIPART, essence

Node = dict[str, Any]

_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}


def upgraded(parameters: list[Node], consumes: list[str]) -> tuple[list[Node], Node | None]:
    """Gives the parameters that stay parameters, and the request body that the others make."""
    kept = [_parameter(one) for one in parameters if one["in"] not in ("body", "formData")]
    if body := next((one for one in reversed(parameters) if one["in"] == "body"), None):
        content = {kind: {"schema": body.get("schema", {})} for kind in consumes or ["application/json"]}
        return kept, {key: body[key] for key in ("required", "description") if key in body} | {
            "content": content
        }
    fields = [_parameter(one) for one in parameters if one["in"] == "formData"]
    if not fields:
        return kept, None
    offered = set(map(essence, consumes))
    has_file = any(field["schema"].get("type") == "file" for field in fields)
    media = {
        "schema": {
            "type": "object",
            "properties": {field["name"]: field["schema"] for field in fields},
            "required": [field["name"] for field in fields if field.get("required") is True],
        },
        "encoding": {field["name"]: field for field in fields if field["schema"].get("type") == "array"},
    }
    is_multipart = has_file or (MULTIPART in offered and FORM not in offered)
    return kept, {"content": {MULTIPART if is_multipart else FORM: media}}


def _parameter(parameter: Node) -> Node:
    schema = {key: value for key, value in parameter.items() if key not in ("required", "readOnly")}
    if "type" not in parameter and isinstance(parameter.get("schema"), dict):
        schema = parameter["schema"]
    collection = parameter.get("collectionFormat")
    style = {"style": _STYLES[collection]} if collection in _STYLES else {}
    return {"explode": collection == "multi"} | parameter | style | {"schema": schema}
