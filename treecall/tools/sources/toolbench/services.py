"""Imports tools from ToolBench's files: one file for each service, or the `api_list` of each query."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from treecall.config import SourceConfig, is_url
from treecall.errors import SourceError
from treecall.tools.http.endpoint import Body, Endpoint
from treecall.tools.http.parameter_styles import percent
from treecall.tools.resources.paths import PLACEHOLDER
from treecall.tools.schema.argument_list import ArgumentList
from treecall.tools.schema.inference import described, example_outputs
from treecall.tools.schema.json_schema import Schema, type_of
from treecall.tools.schema.shapes import shape_of_text
from treecall.tools.sources.loading.documents import MISSHAPEN, DocumentReader
from treecall.tools.sources.toolbench.calling import NO_URL
from treecall.tools.sources.toolbench.names import distinct_name, identifier, standard, toolbench_name
from treecall.tools.tool import READ_METHODS, Skipped, Tool

Node = dict[str, Any]

_TYPES = ("number", "integer", "boolean", "array", "object")


def import_toolbench(source: SourceConfig, reader: DocumentReader) -> list[Tool | Skipped]:
    assert source.toolbench
    tools: dict[tuple[str, str], Tool] = {}
    skipped: dict[Skipped, None] = {}
    locations = reader.locations(source.toolbench)
    for location in locations:
        label = location.partition("?")[0]
        try:
            apis = list(_apis(reader.read(location), label))
        except SourceError as error:
            if len(locations) == 1:
                raise
            skipped[Skipped(source.name, label, str(error))] = None
            continue
        for api in apis:
            key = str(api.get("tool_name")), str(api.get("api_name"))
            try:
                if key not in tools:
                    tools[key] = _tool(source, api)
            except MISSHAPEN as error:
                reason = f"it does not follow ToolBench's format ({type(error).__name__}: {error})"
                skipped[Skipped(source.name, " / ".join(key), reason)] = None
    uses = Counter(tool.name for tool in tools.values())
    named = [replace(t, name=distinct_name(*key)) if uses[t.name] > 1 else t for key, t in tools.items()]
    return [*named, *skipped]


def _apis(document: Any, label: str) -> Iterator[Node]:
    """Yields each API of a file, with the keys that it has in a query file."""
    for holder in document if isinstance(document, list) else [document]:
        if not isinstance(holder, dict) or not isinstance(holder.get("api_list"), list):
            raise SourceError(f"{label} has no `api_list`; give a ToolBench tool file or query file")
        # A service's file does not name its category; ToolBench files it in a folder of that name.
        service = {
            "category_name": holder.get("category_name") or PurePath(label).parent.name,
            "tool_name": holder.get("tool_name") or holder.get("name"),
            "tool_description": holder.get("tool_description"),
        }
        for entry in holder["api_list"]:
            api = entry if isinstance(entry, dict) else {}
            yield service | {"api_name": api.get("name"), "api_description": api.get("description")} | api


def _tool(source: SourceConfig, api: Node) -> Tool:
    category, service, name = api["category_name"], api["tool_name"], api["api_name"]
    method = (api.get("method") or "GET").upper()
    if not isinstance(name, str) or not isinstance(service, str) or not method.isalpha():
        raise ValueError("it needs a name, a service's name and a method")
    arguments = ArgumentList()
    if api.get("url") and not source.relay:
        path, endpoint = _direct(api, method, source.base_url, arguments)
    else:
        path = "/" + "/".join(map(percent, (category, standard(service), identifier(name))))
        endpoint = _relayed(api, source.relay.url if source.relay else NO_URL, arguments)
    own, about = (
        " ".join(str(api.get(key) or "").split()) for key in ("api_description", "tool_description")
    )
    summary = ": ".join(dict.fromkeys(filter(None, [" ".join(name.split()), own])))
    return Tool(
        name=toolbench_name(service, name),
        source=source.name,
        method=method,
        path=path,
        description=f"{summary}\n{about}".strip(),
        tags=(category, service),
        outputs=example_outputs(api.get("template_response") or api.get("test_endpoint")),
        returns=shape_of_text(api.get("test_endpoint")),
        schema=arguments.schema,
        endpoint=endpoint,
    )


def _direct(api: Node, method: str, base_url: str | None, arguments: ArgumentList) -> tuple[str, Endpoint]:
    url = urlsplit(api["url"].strip())
    if not is_url(url.geturl()) or not url.hostname or set(url.netloc) & set("{}@"):
        raise ValueError("its URL has no fixed HTTP host")
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    parameters = _parameters(api)
    for placeholder in dict.fromkeys(PLACEHOLDER.findall(path)):
        # The two spellings often differ in case.
        name = next((one for one in parameters if one.lower() == placeholder.lower()), placeholder)
        arguments.add_parameter(placeholder, "path", parameters.pop(name, ({"type": "string"},))[0], True)
    for name, (schema, required) in parameters.items():
        arguments.add_parameter(name, "query", schema, required)
    body = None
    if method not in READ_METHODS:
        example = api.get("body")
        shape = {"type": type_of(example)} if example and isinstance(example, dict | list) else {}
        schema = described(shape, "The body, as JSON.", example or None)
        body = Body("application/json", argument=arguments.claim("body", "request", schema, False))
    return path, Endpoint(base_url or f"{url.scheme}://{url.netloc}", tuple(arguments.parameters), body)


def _relayed(api: Node, server: str, arguments: ArgumentList) -> Endpoint:
    """Makes the endpoint for a relay, which takes every argument in one object, under its standard name."""
    for name, (schema, required) in {identifier(key): one for key, one in _parameters(api).items()}.items():
        arguments.add_field(name, schema, required)
    return Endpoint(server, body=Body("application/json", send_empty=True))


def _parameters(api: Node) -> dict[str, tuple[Schema, bool]]:
    """Gives each parameter's schema, and whether it is required. ToolBench's "default" is an example."""
    found: dict[str, tuple[Schema, bool]] = {}
    for key in ("required_parameters", "optional_parameters"):
        for parameter in api.get(key) or ():
            kind = str(parameter.get("type") or "").lower()
            hint = f" {parameter['type']}" if "(" in kind else ""  # such as DATE (YYYY-MM-DD)
            schema = described(
                {"type": kind if kind in _TYPES else "string"},
                f"{parameter.get('description') or ''}{hint}",
                parameter.get("default"),
            )
            if not parameter["name"].lower().startswith("x-rapidapi-"):
                found.setdefault(parameter["name"], (schema, key == "required_parameters"))
    return found
