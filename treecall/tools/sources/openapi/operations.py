"""Turns an OpenAPI document's operations into tools."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from treecall.config import SourceConfig
from treecall.errors import SourceError
from treecall.tools.http.endpoint import HTTP_TOKEN, Endpoint, is_json
from treecall.tools.resources.paths import PLACEHOLDER
from treecall.tools.schema.shapes import ShapeReader
from treecall.tools.sources.loading.documents import MISSHAPEN
from treecall.tools.sources.naming import name_for
from treecall.tools.sources.openapi import swagger
from treecall.tools.sources.openapi.inputs import OperationInputs
from treecall.tools.sources.openapi.outputs import base64_paths, output_paths
from treecall.tools.sources.openapi.references import References
from treecall.tools.sources.openapi.security import credential_test
from treecall.tools.sources.openapi.servers import openapi_server, swagger_server
from treecall.tools.sources.openapi.subtypes import Subtypes
from treecall.tools.sources.openapi.translation import Translator
from treecall.tools.tool import Skipped, Tool

Node = dict[str, Any]

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# A placeholder for several segments, as Google (`{+name}`) and AWS (`{name+}`) write it.
_GREEDY = re.compile(r"\{\+([^{}]+)\}|\{([^{}]+)\+\}")


class DocumentImporter:
    def __init__(
        self, source: SourceConfig, references: References, location: str, name: str, version: str
    ) -> None:
        """Sets up the import of one document.

        `name` tells the document from its source's others, and is empty if there are none.
        """
        self._source = source
        self._references = references
        self._location = location
        self._name = name
        self._document = references.root
        self._is_swagger = version.startswith("2")
        ignores_siblings = self._is_swagger or version.split(".")[1:2] in ([], ["0"])
        self._translator = Translator(references, ignores_siblings=ignores_siblings)
        self._subtypes = Subtypes(references, self._translator)
        self._shapes = ShapeReader(lambda node: references.resolved(node, "a schema", merge=True))
        self._field_notes: dict[str, str] = {}
        self._is_credential = credential_test(source, references)

    def tools(self, paths: Node) -> Iterator[Tool | Skipped]:
        for path, node in paths.items():
            if path.startswith("x-") or node is None:
                continue
            try:
                item = self._references.resolved(node, "the path's entry", merge=True)
                operations = {key.upper(): value for key, value in item.items() if key.lower() in _METHODS}
                operations |= item.get("additionalOperations") or {}
            except (SourceError, *MISSHAPEN) as error:
                yield self._skipped(path, error)
                continue
            for method, operation in operations.items():
                try:
                    resolved = self._references.resolved(operation, "the operation", merge=True)
                    yield self._tool(method, path.strip(), item, resolved)
                except (SourceError, *MISSHAPEN) as error:
                    yield self._skipped(f"{method} {path}", error)

    def _skipped(self, operation: str, error: Exception) -> Skipped:
        reason = str(error) if isinstance(error, SourceError) else f"it does not follow OpenAPI ({error})"
        return Skipped(self._source.name, f"{self._name}: {operation}" if self._name else operation, reason)

    def _tool(self, method: str, path: str, item: Node, operation: Node) -> Tool:
        # Without the slash, a path would run on into the server's host name.
        path = path if path.startswith("/") else f"/{path}"
        if not HTTP_TOKEN.fullmatch(method):
            raise SourceError("that is not a valid name for a method")
        greedy = {one or other for one, other in _GREEDY.findall(path)}
        path = _GREEDY.sub(r"{\1\2}", path)
        inputs = self._inputs(method, path, item, operation, greedy)
        if self._is_swagger:
            server = swagger_server(self._source, self._location, self._document, operation)
        else:
            servers = operation.get("servers") or item.get("servers") or self._document.get("servers")
            server = openapi_server(self._source, self._location, servers)
        replies = self._success(operation)
        media_type = next(filter(is_json, replies), next(iter(replies), "application/json"))
        texts = [_text(operation, key) or _text(item, key) for key in ("summary", "description")]
        return Tool(
            name=name_for(str(operation.get("operationId") or ""), method, path),
            source=self._source.name,
            document=self._name,
            method=method,
            path=path,
            description=_description(*texts),
            tags=tuple(_strings(operation.get("tags"))),
            outputs=output_paths(replies.get(media_type), self._references, self._field_notes),
            field_notes=self._field_notes,
            returns=self._shapes.shape(replies.get(media_type)),
            schema=inputs.schema,
            definitions=self._translator.definitions,
            endpoint=Endpoint(
                server,
                tuple(inputs.parameters),
                inputs.body,
                _accept(media_type),
                reply_headers=self._reply_headers(operation),
                base64_outputs=base64_paths(replies.get(media_type), self._references),
            ),
        )

    def _inputs(
        self, method: str, path: str, item: Node, operation: Node, greedy: set[str]
    ) -> OperationInputs:
        parameters = [
            one | {"allowReserved": _spans_segments(one) or one["name"] in greedy}
            if one["in"] == "path"
            else one
            for one in self._parameters(path, item, operation)
        ]
        body = operation.get("requestBody")
        if self._is_swagger or any(one["in"] in ("body", "formData") for one in parameters):
            consumes = _strings(operation.get("consumes", self._document.get("consumes")))
            parameters, legacy_body = swagger.upgraded(parameters, consumes)
            body = legacy_body or body
        inputs = OperationInputs(self._translator, self._subtypes, self._references, self._is_credential)
        for parameter in parameters:
            inputs.add_parameter(parameter)
        if body:
            inputs.add_body(self._references.resolved(body, "the request body"), method)
        return inputs

    def _parameters(self, path: str, item: Node, operation: Node) -> list[Node]:
        """Lists an operation's parameters, starting with the path's placeholders, declared or not.

        An operation's own parameter replaces one that its path declares.
        """
        placeholders = PLACEHOLDER.findall(path.partition("#")[0])
        found: dict[tuple[str, str], Node] = {
            ("path", name): {"name": name, "in": "path"} for name in placeholders
        }
        for node in [*(item.get("parameters") or ()), *(operation.get("parameters") or ())]:
            parameter = self._references.resolved(node, "a parameter")
            location = parameter.get("in")
            name = str(parameter.get("name", "body" if location == "body" else ""))
            if not name or not isinstance(location, str):
                raise SourceError("a parameter has no `name` or no `in`")
            if location != "path" or name in placeholders:
                found[location, name.lower() if location == "header" else name] = parameter | {"name": name}
        return list(found.values())

    def _reply_headers(self, operation: Node) -> tuple[str, ...]:
        with suppress(SourceError, *MISSHAPEN):
            replies = (
                self._references.resolved(one or {}, "a response")
                for code, one in operation["responses"].items()
                if not code.startswith("x-")
            )
            return tuple({name.lower(): None for one in replies for name in one.get("headers") or ()})
        return ()

    def _success(self, operation: Node) -> dict[str, Any]:
        """Gives the schemas of the first successful reply, by media type. A call does not depend on them."""
        with suppress(SourceError, *MISSHAPEN):
            responses = operation["responses"]
            status = min((code for code in responses if code.startswith("2")), default="default")
            response = self._references.resolved(responses.get(status) or {}, "a response")
            if "content" in response:
                return {
                    kind: self._references.resolved(media or {}, "a media type").get("schema")
                    for kind, media in response["content"].items()
                }
            produces = _strings(operation.get("produces", self._document.get("produces")))
            return dict.fromkeys(produces or ["application/json"], response.get("schema"))
        return {}


def _spans_segments(parameter: Node) -> bool:
    return any(parameter.get(key) is True for key in ("allowReserved", "x-ms-skip-url-encoding"))


def _accept(media_type: str) -> str:
    is_specific = "/" in media_type and "*" not in media_type and media_type.isprintable()
    return f"{media_type if is_specific else 'application/json'}, */*;q=0.8"


def _description(summary: str, rest: str) -> str:
    """Joins a summary and a description.

    The first paragraph goes on one line, since its breaks are only wrapping.
    """
    if summary:
        return f"{' '.join(summary.split())}\n{rest if rest != summary else ''}".strip()
    first, _, others = rest.partition("\n\n")
    return f"{' '.join(first.split())}\n{others}".strip()


def _text(node: Node, key: str) -> str:
    value = node.get(key)
    return value.strip() if isinstance(value, str) else ""


def _strings(value: Any) -> list[str]:
    return (
        [str(one) for one in value] if isinstance(value, list) else [value] if isinstance(value, str) else []
    )
