"""Imports an MCP server's tools. A call is a request for `mcp://<source>/<tool>`, with JSON arguments."""

from collections import deque
from typing import Any
from urllib.parse import unquote

import jsonschema_rs
from mcp import Client, types

from treecall.errors import SourceError
from treecall.tools.http.endpoint import Body, Endpoint
from treecall.tools.http.parameter_styles import percent
from treecall.tools.schema.inference import example_outputs
from treecall.tools.schema.json_schema import (
    DEFS,
    HOLDS_LIST,
    HOLDS_NAMED,
    HOLDS_ONE,
    Schema,
    alternatives,
    flatten,
)
from treecall.tools.schema.shapes import ANY, Shape, shape_of_schema
from treecall.tools.sources.loading.documents import MISSHAPEN
from treecall.tools.sources.naming import name_for
from treecall.tools.sources.openapi.outputs import MAX_DEPTH, MAX_OUTPUTS
from treecall.tools.tool import Skipped, Tool

MAX_TOOLS = 50_000
MAX_INSTRUCTIONS = 2000
_METHOD = "CALL"


async def listed(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursors: list[str | None] = [None]
    while len(tools) <= MAX_TOOLS:
        page = await client.list_tools(cursor=cursors[-1])
        tools |= {tool.name: tool for tool in page.tools}
        if not page.next_cursor or page.next_cursor in cursors:
            return list(tools.values())
        cursors.append(page.next_cursor)
    raise SourceError(f"the MCP server lists more than the limit of {MAX_TOOLS:,} tools")


def shortened(instructions: str) -> str:
    text = instructions.strip()
    return text if len(text) <= MAX_INSTRUCTIONS else f"{text[: MAX_INSTRUCTIONS - 1]}…"


def as_tool(source: str, tool: types.Tool, notes: str = "") -> Tool | Skipped:
    try:
        root, definitions = _translated(tool.input_schema)
        schema = {"type": "object", "properties": {}} | flatten(root, definitions)
        # Servers drop an argument that they do not know, so a misspelt one would pass unnoticed.
        if schema["properties"] and not alternatives(schema):
            schema.setdefault("additionalProperties", False)
        jsonschema_rs.meta.validate(schema | {"$defs": definitions})
    except MISSHAPEN as error:
        reason = str(error).partition("\n")[0][:200]
        return Skipped(source, tool.name, f"its input schema is not valid ({reason})")
    path = f"/{percent(tool.name)}"
    return Tool(
        name=name_for(tool.name, _METHOD, path),
        source=source,
        method=_METHOD,
        path=path,
        description=(tool.description or tool.title or "").strip(),
        source_notes=notes,
        read_only=bool(tool.annotations and tool.annotations.read_only_hint),
        outputs=_outputs(tool.output_schema or {}),
        returns=_returns(tool.output_schema or {}),
        schema=schema,
        definitions=definitions,
        endpoint=Endpoint(f"mcp://{source}", body=Body("application/json", send_empty=True)),
    )


def _translated(root: Schema) -> tuple[Schema, dict[str, Schema]]:
    """Gives the schema in the 2020-12 dialect, and the definitions it refers to, wherever they were."""
    names: dict[str, str] = {}
    definitions: dict[str, Schema] = {}

    def defined(reference: str) -> str:
        if reference not in names:
            names[reference] = name = f"{name_for(reference.rpartition('/')[2], 'root', '')}_{len(names)}"
            definitions[name] = translated(_target(root, reference))
        return DEFS + names[reference]

    def translated(node: Any) -> Schema:
        if isinstance(node, bool):
            return {} if node else {"not": {}}
        schema: Schema = {}
        for keyword, value in node.items():
            if keyword == "$ref":
                schema[keyword] = defined(value)
            elif keyword in HOLDS_LIST or (keyword == "items" and isinstance(value, list)):
                schema["prefixItems" if keyword == "items" else keyword] = list(map(translated, value))
            elif keyword in HOLDS_ONE:
                schema[keyword] = (
                    value if keyword != "items" and isinstance(value, bool) else translated(value)
                )
            elif keyword in HOLDS_NAMED:
                schema[keyword] = {name: translated(field) for name, field in value.items()}
            elif keyword not in ("$defs", "definitions", "$schema", "$id"):
                schema[keyword] = value
        return schema

    return translated(root), definitions


def _target(root: Schema, reference: str) -> Any:
    if reference != "#" and not reference.startswith("#/"):
        raise LookupError(f"{reference} is outside the schema")
    node: Any = root
    for token in unquote(reference).split("/")[1:]:
        key = token.replace("~1", "/").replace("~0", "~")
        node = node[int(key)] if isinstance(node, list) else node[key]
    return node


def _returns(output_schema: Schema) -> Shape:
    try:
        return shape_of_schema(*_translated(output_schema))
    except MISSHAPEN:
        return ANY


def _outputs(output_schema: Schema) -> tuple[str, ...]:
    try:
        root, definitions = _translated(output_schema)
    except MISSHAPEN:
        return ()
    outline: dict[str, Any] = {}
    queue = deque([(root, outline, 1)])
    for _ in range(MAX_OUTPUTS * MAX_DEPTH):
        if not queue:
            break
        node, fields, depth = queue.popleft()
        flat = flatten(node, definitions)
        queue.extend((part, fields, depth) for part in [*alternatives(flat), flat.get("items")] if part)
        for name, field in flat.get("properties", {}).items() if depth <= MAX_DEPTH else ():
            queue.append((field, fields.setdefault(name, {}), depth + 1))
    return example_outputs(outline)
