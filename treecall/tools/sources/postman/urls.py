"""A request's URL as a server, a path and arguments."""

import re
from typing import Any
from urllib.parse import unquote, urlsplit

from treecall.errors import SourceError
from treecall.tools.http.parameter_styles import percent
from treecall.tools.schema.argument_list import ArgumentList
from treecall.tools.schema.inference import described
from treecall.tools.sources.postman.scope import VARIABLE, Node, Scope, description_of, entries

_ADDRESS = re.compile(r"((?:[^/]*://)?[^/]*)(.*)", re.DOTALL)
_PATH_VARIABLE = re.compile(r"(?<=/):([A-Za-z_][\w-]*)")


def read_url(url: Any, scope: Scope, base_url: str | None, arguments: ArgumentList) -> tuple[str | None, str]:
    """The server, if it is known, and the path with the part of the query that never changes."""
    node = url if isinstance(url, dict) else {"raw": url or ""}
    raw, _, raw_query = (node.get("raw") or "").strip().partition("#")[0].partition("?")
    address = _assembled(node) if node.get("host") else raw
    if not address:
        raise SourceError("it has no URL")
    head, path = _ADDRESS.findall(address)[0]
    if not (base_url and VARIABLE.fullmatch(head)):
        # A variable may hold the start of the path as well as the host.
        head, path = _ADDRESS.findall(scope.filled(head) + path)[0]
    declared = {entry["key"]: entry for entry in entries(node.get("variable"))}
    path = _PATH_VARIABLE.sub(lambda match: _path_variable(match[1], declared, scope), path)
    path = _template(scope.filled(re.sub("^/*", "/", path)), scope, declared, arguments)
    pairs = (pair.partition("=") for pair in raw_query.split("&"))
    query = entries(node.get("query") or [{"key": key, "value": value} for key, _, value in pairs])
    fixed = "&".join(_add_query(query, scope, arguments))
    return base_url or _server(head), f"{path}?{fixed}" if fixed else path


def _assembled(node: Node) -> str:
    host, path = node["host"], node.get("path") or ""
    if isinstance(path, list):
        path = "/".join(part.get("value", "") if isinstance(part, dict) else part or "" for part in path)
    scheme = f"{node['protocol']}://" if node.get("protocol") else ""
    port = f":{node['port']}" if node.get("port") else ""
    return f"{scheme}{host if isinstance(host, str) else '.'.join(host)}{port}/{path.lstrip('/')}"


def _server(head: str) -> str | None:
    if not head or "{" in head:
        return None
    url = urlsplit(head if "://" in head else f"http://{head}")
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise SourceError("its URL is not HTTP")
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"


def _path_variable(name: str, declared: dict[str, Node], scope: Scope) -> str:
    """`:name` is an argument, unless it stands for a variable that the source sets."""
    match = VARIABLE.fullmatch(declared.get(name, {}).get("value", ""))
    return match[0] if match and match[1] in scope.configured else f"{{{{:{name}}}}}"


def _template(text: str, scope: Scope, declared: dict[str, Node], arguments: ArgumentList) -> str:
    """The text with a placeholder, and a required argument, for each variable."""
    pieces = VARIABLE.split(text)
    pieces[::2] = [piece.replace("{", "%7B").replace("}", "%7D") for piece in pieces[::2]]
    for index in range(1, len(pieces), 2):
        variable = pieces[index]
        if scope.is_secret(variable) and (variable in scope.values or variable in scope.configured):
            raise SourceError(f"its path holds the secret `{variable}`, and paths are stored")
        name = re.sub(r"[^\w.-]+", "_", variable).strip("_") or "value"
        entry = declared.get(name, {})
        example = entry.get("value", "")
        is_shown = not (scope.is_credential(name) or example.startswith(("<", "{{")))
        schema = described({"type": "string"}, description_of(entry), example if is_shown else None)
        arguments.add_parameter(name, "path", schema, True)
        pieces[index] = f"{{{name}}}"
    return "".join(pieces)


def _add_query(query: list[Node], scope: Scope, arguments: ArgumentList) -> list[str]:
    """Add the arguments, and return the pairs that variables decide."""
    fixed: list[str] = []
    names = [entry["key"] for entry in query if not entry.get("disabled")]
    for entry in query:
        name, text = unquote(scope.filled(entry["key"])), entry["value"]
        if scope.is_credential(name, text) or (entry.get("disabled") and entry["key"] in names):
            continue
        if VARIABLE.search(name):
            raise SourceError(f"a query parameter is named `{name}`; set that in `variables`")
        schema, required = scope.argument(name, unquote(text), description_of(entry))
        if entry.get("disabled"):
            schema.pop("const", None)
            arguments.add_parameter(name, "query", schema, False)
        elif required and not VARIABLE.fullmatch(scope.filled(text)):
            pieces = VARIABLE.split(scope.filled(text))
            pieces[::2] = [percent(unquote(piece)) for piece in pieces[::2]]
            pieces[1::2] = [_template(f"{{{{{one}}}}}", scope, {}, arguments) for one in pieces[1::2]]
            fixed.append(f"{percent(name)}={''.join(pieces)}")
        else:
            schema = {"type": "array", "items": schema} if names.count(entry["key"]) > 1 else schema
            arguments.add_parameter(name, "query", schema, required)
    return fixed
