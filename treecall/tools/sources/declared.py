"""Makes a tool of one HTTP endpoint that the configuration declares."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jsonschema_rs

from treecall.config.sources import HttpConfig, SourceConfig
from treecall.errors import SourceError
from treecall.tools.auth.credentials import SECRET_NAME
from treecall.tools.http.endpoint import Body, Endpoint
from treecall.tools.resources.paths import PLACEHOLDER
from treecall.tools.schema.argument_list import ArgumentList
from treecall.tools.schema.json_schema import Schema
from treecall.tools.sources.naming import name_for
from treecall.tools.tool import Tool


def declared_tool(source: SourceConfig, http: HttpConfig) -> Tool:
    url, method = urlsplit(http.url), http.method.upper()
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    for name, value in parse_qsl(url.query):
        if SECRET_NAME.search(name) and not PLACEHOLDER.fullmatch(value):
            raise SourceError(
                f"`{name}` in the URL looks secret, and URLs are stored; move it to auth.api_key, `in: query`"
            )
    arguments = ArgumentList()
    for name in PLACEHOLDER.findall(path):
        arguments.add_parameter(name, "path", _schema(name, http.path.get(name, "string")), True)
    for name, kind in http.query.items():
        arguments.add_parameter(name, "query", _schema(name, kind), name in http.required)
    for name, kind in http.body.items():
        arguments.add_field(name, _schema(name, kind), name in http.required)
    body = Body("application/json", renamed=arguments.renamed, send_empty=True) if http.body else None
    server = source.base_url or f"{url.scheme}://{url.netloc}"
    return Tool(
        name=name_for(source.name, method, path),
        source=source.name,
        method=method,
        path=path,
        description=http.description.strip(),
        schema=arguments.schema,
        endpoint=Endpoint(server, tuple(arguments.parameters), body),
    )


def _schema(name: str, kind: str | dict[str, Any]) -> Schema:
    schema = {"type": kind} if isinstance(kind, str) else kind
    if not jsonschema_rs.meta.is_valid({key: value for key, value in schema.items() if key != "$schema"}):
        raise SourceError(
            f"the argument `{name}` has no valid type; "
            "write string, integer, number, boolean, array, object or a JSON Schema"
        )
    return schema
