"""Finds the URL that an operation's path is appended to. `location` is where the document came from."""

from typing import Any
from urllib.parse import urljoin, urlsplit

from treecall.config import SourceConfig, is_url
from treecall.tools.resources.paths import PLACEHOLDER

Node = dict[str, Any]


def swagger_server(source: SourceConfig, location: str, document: Node, operation: Node) -> str | None:
    base_path = "/" + str(document.get("basePath") or "").strip("/")
    base_path = _filled(base_path, {}, source)
    if source.base_url:
        return _under(source.base_url, base_path)
    home = urlsplit(location if is_url(location) else "https:")
    host = _filled(str(document.get("host") or home.netloc), {}, source).rpartition("://")[2].rstrip("/")
    schemes = operation.get("schemes") or document.get("schemes") or ()
    offered = [scheme for scheme in ("https", "http") if scheme in schemes]
    served_here = host == home.netloc and home.scheme in offered
    return _usable(f"{offered[0] if offered and not served_here else home.scheme}://{host}{base_path}")


def openapi_server(source: SourceConfig, location: str, servers: list[Node] | None) -> str | None:
    urls = [_filled(one.get("url") or "/", one.get("variables") or {}, source) for one in servers or [{}]]
    if source.base_url:
        is_path = urls[0].startswith("/") and not urls[0].startswith("//")
        return _under(source.base_url, urls[0] if is_path else "")
    for url in urls:
        url = urljoin(location, url) if is_url(location) else url
        if usable := _usable(f"https:{url}" if url.startswith("//") else url):
            return usable
    return None


def _under(base_url: str, path: str) -> str | None:
    """Adds the document's base path to a `base_url` that is only a host."""
    return base_url if urlsplit(base_url).path else _usable(base_url + path)


def _filled(url: str, variables: Node, source: SourceConfig) -> str:
    defaults = {name: one["default"] for name, one in variables.items() if one and "default" in one}
    values = defaults | source.variables
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), url.strip())


def _usable(url: str) -> str | None:
    url = url.partition("#")[0].partition("?")[0]
    return url.rstrip("/") if is_url(url) and "{" not in url and urlsplit(url).hostname else None
