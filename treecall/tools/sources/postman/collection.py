"""Turns a collection's requests into tools. Scripts are never run, and `auth` blocks are never copied."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from treecall.config.auth import AuthConfig
from treecall.config.sources import SourceConfig
from treecall.errors import SourceError
from treecall.tools.http.endpoint import HTTP_TOKEN, Endpoint
from treecall.tools.schema.inference import example_outputs
from treecall.tools.schema.shapes import ANY, shape_of_text
from treecall.tools.sources.loading.documents import MISSHAPEN, DocumentReader, label_of
from treecall.tools.sources.naming import name_for
from treecall.tools.sources.postman.arguments import Arguments
from treecall.tools.sources.postman.bodies import only_queries, read_body
from treecall.tools.sources.postman.scope import Node, Scope, description_of, entries
from treecall.tools.sources.postman.urls import read_url
from treecall.tools.tool import Skipped, Tool

# These belong to the connection, or to the client that the request was recorded from.
_MANAGED_HEADER = re.compile(
    r"accept(-encoding)?|content-(type|length)|connection|host|transfer-encoding|expect|upgrade"
    r"|sec-.*"
)


def import_postman(source: SourceConfig, reader: DocumentReader) -> list[Tool | Skipped]:
    assert source.postman
    scope = Scope(source.variables, frozenset(key.name.lower() for key in source.auth.api_key))
    found: list[Tool | Skipped] = []
    locations = reader.locations(source.postman)
    for location in locations:
        label = label_of(location)
        try:
            found += _walk(source, _collection(reader.read(location), label), scope, ())
        except SourceError as error:
            if len(locations) == 1:
                raise
            found.append(Skipped(source.name, label, str(error)))
    return list(_numbered(_on_one_origin(source, found)))


def _collection(document: object, label: str) -> Node:
    if isinstance(document, dict):
        collection = document.get("collection", document)
        if isinstance(collection, dict) and isinstance(collection.get("item"), list):
            return collection | {"name": None}
    raise SourceError(f"{label} has no `item` list; export the collection from Postman as v2.1")


def _walk(source: SourceConfig, item: Node, scope: Scope, tags: tuple[str, ...]) -> Iterator[Tool | Skipped]:
    name = " ".join(str(item.get("name") or "").split()) if isinstance(item, dict) else ""
    try:
        scope = scope.within(item)
        if "item" in item:
            for child in item["item"]:
                yield from _walk(source, child, scope, (*tags, name) if name else tags)
        else:
            yield _tool(source, item, name, scope, tags)
    except SourceError as error:
        yield Skipped(source.name, " / ".join((*tags, name)), str(error))
    except MISSHAPEN as error:
        reason = f"it does not follow Postman's format ({type(error).__name__}); export it again as v2.1"
        yield Skipped(source.name, " / ".join((*tags, name)), reason)


def _tool(source: SourceConfig, item: Node, name: str, scope: Scope, tags: tuple[str, ...]) -> Tool:
    request = item.get("request") or {}
    request = {"url": request} if isinstance(request, str) else request
    scope, method = scope.within(request), (request.get("method") or "GET").upper()
    if not HTTP_TOKEN.fullmatch(method):
        raise SourceError(f"{method[:20]!r} is not a method")
    arguments = Arguments()
    server, path = read_url(request.get("url"), scope, source.base_url, arguments)
    headers = _headers(request)
    for key, header in headers.items():
        if key not in map(str.lower, source.headers):
            _add_header(header, scope, arguments)
    accept, media_type = (
        scope.filled(headers.get(key, {}).get("value", "")) for key in ("accept", "content-type")
    )
    if not (accept + media_type).isprintable() or "{{" in accept + media_type:
        raise SourceError("its Accept or Content-Type is not a media type; check `variables`")
    body_node = request.get("body") or {}
    # Postman keeps the body of a request that became a GET, but does not send it.
    if method in ("GET", "HEAD") and not (item.get("protocolProfileBehavior") or {}).get(
        "disableBodyPruning"
    ):
        body_node = {}
    body = read_body(body_node, media_type, scope, arguments)
    endpoint = Endpoint(server, tuple(arguments.parameters), body, generated=arguments.generated)
    saved = [one for one in item.get("response") or () if isinstance(one, dict)]
    examples = [one.get("body") for one in saved if str(one.get("code") or 200)[0] == "2"]
    # A request that was never named has its URL for a name, and that can hold a key.
    name = "" if "://" in name or name.startswith("{{") else name
    return Tool(
        name=name_for(name.lower() if " " in name else name, method, path.partition("?")[0]),
        source=source.name,
        method=method,
        path=path,
        description=f"{name}\n{description_of(request) or description_of(item)}".strip(),
        tags=tags,
        read_only=only_queries(body_node, scope),
        outputs=next(filter(None, map(example_outputs, examples)), ()),
        returns=next((shape for shape in map(shape_of_text, examples) if shape != ANY), ANY),
        schema=arguments.schema,
        endpoint=replace(endpoint, accept=accept) if accept else endpoint,
    )


def _headers(request: Node) -> dict[str, Node]:
    """Gives a request's enabled headers, by their names in lower case."""
    listed = request.get("header")
    if isinstance(listed, str):
        lines = (line.partition(":") for line in listed.splitlines() if not line.startswith("//"))
        listed = [{"key": key, "value": value.strip()} for key, _, value in lines]
    headers: dict[str, Node] = {}
    for entry in (one for one in entries(listed) if not one.get("disabled")):
        key = entry["key"].strip().lower()
        # Several lines of a header mean the same as one with commas (RFC 9110, section 5.3).
        if key in headers and key != "content-type" and headers[key]["value"] != entry["value"]:
            entry["value"] = f"{headers[key]['value']}, {entry['value']}"
        headers[key] = entry
    return headers


def _add_header(header: Node, scope: Scope, arguments: Arguments) -> None:
    name, text = scope.filled(header["key"]).strip(), header["value"]
    if _MANAGED_HEADER.fullmatch(name.lower()) or scope.is_credential(name, text, header=True):
        return
    if not HTTP_TOKEN.fullmatch(name):
        raise SourceError(f"`{name}` is not a valid name for a header")
    name = "User-Agent" if name.lower() == "user-agent" else name  # So that it replaces the transport's.
    if generated := scope.generated(name, text):
        arguments.add_generated_header(name, generated)
        return
    schema, required = scope.argument(name, text, description_of(header))
    if text and not required and not text.startswith("<"):
        schema, required = {"type": "string", "const": text}, True
    arguments.add_parameter(name, "header", schema, required)


def _on_one_origin(source: SourceConfig, found: list[Tool | Skipped]) -> Iterator[Tool | Skipped]:
    """Skips the requests that go to other services, which must not get this source's credentials."""
    servers = Counter(one.endpoint.server for one in found if isinstance(one, Tool) and one.endpoint.server)
    home = max(servers, key=servers.__getitem__, default=None)
    for one in found:
        if isinstance(one, Tool) and source.auth != AuthConfig() and one.endpoint.server not in (None, home):
            reason = f"it goes to {one.endpoint.server}, but `auth` is for {home}; give it its own source"
            yield Skipped(source.name, one.name, reason)
        else:
            yield one


def _numbered(found: Iterator[Tool | Skipped]) -> Iterator[Tool | Skipped]:
    """Numbers the requests that share a name, method and path, since only their order tells them apart."""
    uses: Counter[tuple[str, str, str]] = Counter()
    for one in found:
        if isinstance(one, Tool):
            uses[key := (one.name, one.method, one.path)] += 1
            if uses[key] > 1:
                one = replace(one, name=name_for(f"{one.name}_{uses[key]}", one.method, one.path))
        yield one
