"""The HTTP routes, as the service's OpenAPI document declares them."""

import re

from tests.release.surface.config import default_config
from tests.release.surface.schemas import fields_of, input_breaks, output_breaks
from treecall.server import create_app


def describe(folder):
    return create_app(default_config(folder)).openapi()


def breaks(then, now):
    found, today = [], _operations(now)
    for key, (route, old) in _operations(then).items():
        if key not in today:
            found.append(f"{route} is gone")
            continue
        new = today[key][1]
        inputs = fields_of(_inputs(old), then), fields_of(_inputs(new), now)
        found += (f"{route}: {line.removeprefix('.')}" for line in input_breaks(*inputs))
        outputs = fields_of(_outputs(old), then), fields_of(_outputs(new), now)
        found += (f"{route}: response {line.removeprefix('.')}" for line in output_breaks(*outputs))
    return sorted(found)


def _operations(document):
    """A client never sends the name of a path's parameter, so that may change."""
    return {
        (method, re.sub(r"\{[^}]*\}", "{}", path)): (f"{method.upper()} {path}", operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def _inputs(operation):
    """Its parameters and its body, as one schema."""
    parts = {
        f"{one['in']} {one['name'].lower() if one['in'] == 'header' else one['name']}": one
        for one in operation.get("parameters", ())
        if one["in"] != "path"
    }
    if body := operation.get("requestBody"):
        parts["body"] = {"schema": _json(body), "required": body.get("required")}
    required = [name for name, part in parts.items() if part.get("required")]
    return {"properties": {name: part["schema"] for name, part in parts.items()}, "required": required}


def _outputs(operation):
    successes = {code: one for code, one in operation["responses"].items() if code.startswith("2")}
    return {"properties": {code: _json(one) for code, one in successes.items()}}


def _json(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})
