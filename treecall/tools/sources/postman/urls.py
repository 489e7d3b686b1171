"""Splits a Postman request's URL into a server, a path and arguments."""

import re
from typing import Any
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from treecall.errors import SourceError
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.http.parameter_styles import percent
from treecall.tools.schema.inference import described
from treecall.tools.sources.postman.arguments import Arguments
from treecall.tools.sources.postman.scope import VARIABLE, Node, Scope, description_of, entries, optional
from treecall.tools.tool import Tool

_ADDRESS = re.compile(r"((?:[^/]*://)?[^/]*)(.*)", re.DOTALL)
_PATH_VARIABLE = re.compile(r"(?<=/):([A-Za-z_][\w-]*)")
_PLACEHOLDER = re.compile(r"<[^<>]*>")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SENT_AS_TYPED = "!$%()*+,/:;=?@[]"


def read_url(url: Any, scope: Scope, base_url: str | None, arguments: Arguments) -> tuple[str | None, str]:
    """Gives the server, if it is known, and the path with the part of the query that never changes."""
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
    listed: Any = node.get("query") or [
        {"key": key, "value": value if is_set else None} for key, is_set, value in pairs
    ]
    query = entries([entry | {"is_flag": entry.get("value") is None} for entry in listed])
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
    """Makes `:name` an argument, unless it stands for a variable that the source sets."""
    match = VARIABLE.fullmatch(declared.get(name, {}).get("value", ""))
    return match[0] if match and match[1] in scope.configured else f"{{{{:{name}}}}}"


def _template(text: str, scope: Scope, declared: dict[str, Node], arguments: Arguments) -> str:
    """Puts a placeholder in the text for each variable, and adds an argument for it."""
    pieces = VARIABLE.split(text)
    pieces[::2] = [piece.replace("{", "%7B").replace("}", "%7D") for piece in pieces[::2]]
    for index in range(1, len(pieces), 2):
        variable = pieces[index]
        if scope.is_secret(variable) and (variable in scope.values or variable in scope.configured):
            raise SourceError(f"its path holds the secret `{variable}`, and paths are stored")
        name = re.sub(r"[^\w.-]+", "_", variable).strip("_") or "value"
        entry = declared.get(name, {})
        example = entry.get("value", "")
        if generated := scope.generated(name, example if variable[0] == ":" else f"{{{{{variable}}}}}"):
            name = f"new_{name}" if variable[0] == "$" else name
            arguments.add_parameter(name, "path", optional({"type": "string"}, description_of(entry)), False)
            arguments.generate(name, "path", generated)
            pieces[index] = f"{{{name}}}"
            continue
        is_shown = not (scope.is_credential(name) or example.startswith(("<", "{{")))
        schema = described({"type": "string"}, description_of(entry), example if is_shown else None)
        arguments.add_parameter(name, "path", schema, True)
        pieces[index] = f"{{{name}}}"
    return "".join(pieces)


def _add_query(query: list[Node], scope: Scope, arguments: Arguments) -> list[str]:
    """Adds a query's arguments, and returns the pairs that variables decide."""
    fixed: list[str] = []
    literal: dict[str, list[Node]] = {}
    names = [entry["key"] for entry in query if not entry.get("disabled")]
    for entry in query:
        name, text = unquote(scope.filled(entry["key"])), entry["value"]
        if scope.is_credential(name, text) or (entry.get("disabled") and entry["key"] in names):
            continue
        if VARIABLE.search(name):
            raise SourceError(f"a query parameter is named `{name}`; set that in `variables`")
        schema, required = scope.argument(name, unquote(text), description_of(entry))
        if entry.get("disabled"):
            if scope.generated(name, text):
                schema = described({"type": "string"}, description_of(entry))
            schema.pop("const", None)
            arguments.add_parameter(name, "query", schema, False)
        elif (generated := scope.generated(name, unquote_plus(text))) and names.count(entry["key"]) == 1:
            arguments.add_parameter(name, "query", schema, False)
            arguments.generate(name, "query", generated)
        elif generated or (required and not VARIABLE.fullmatch(scope.filled(text))):
            pieces = VARIABLE.split(scope.filled(text))
            pieces[::2] = [percent(unquote(piece)) for piece in pieces[::2]]
            pieces[1::2] = [_template(f"{{{{{one}}}}}", scope, {}, arguments) for one in pieces[1::2]]
            fixed.append(f"{percent(name)}={''.join(pieces)}")
        else:
            if not required and not _PLACEHOLDER.fullmatch(unquote(text)):
                literal.setdefault(name, []).append(entry)
                schema = described({"type": "string"}, description_of(entry))
            schema = {"type": "array", "items": schema} if names.count(entry["key"]) > 1 else schema
            arguments.add_parameter(name, "query", schema, required)
    _add_presets(literal, arguments)
    return fixed


def _add_presets(literal: dict[str, list[Node]], arguments: Arguments) -> None:
    """Has each literal value of the query sent, unless the call gives another."""
    for name, given in literal.items():
        values = [unquote_plus(entry["value"]) for entry in given]
        if _is_a_later_page(name, values[0]):  # It would hide the pages before it.
            continue
        key = quote(name, safe=_SENT_AS_TYPED.replace("=", "").replace("%", ""))
        pairs = (
            key if one["is_flag"] else f"{key}={quote(one['value'], safe=_SENT_AS_TYPED)}" for one in given
        )
        arguments.preset(name, "&".join(pairs), values if len(values) > 1 else values[0])


def _is_a_later_page(name: str, value: str) -> bool:
    schema: Node = {"properties": {name: {}, "limit": {}}}
    paging = paging_of(Tool(name="", source="", method="GET", path="", schema=schema))
    if not paging or not paging.positions or _DATE.match(value):
        return False
    return value not in ("", "0", "*", "1" if paging.page else "")
