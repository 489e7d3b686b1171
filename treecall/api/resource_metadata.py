"""Tells a client, such as an MCP host, where to get a token for this service (RFC 9728)."""

from typing import Any
from urllib.parse import quote

from fastapi import Request

from treecall.api.oidc import SCOPE_CLAIMS
from treecall.config.service import OidcConfig

PATH = "/.well-known/oauth-protected-resource"


def challenge(request: Request) -> str:
    """Gives the `WWW-Authenticate` header of a 401."""
    return f'Bearer resource_metadata="{_service_url(request)}{PATH}{_resource_path(request)}"'


def metadata(request: Request, oidc: OidcConfig) -> dict[str, Any]:
    found: dict[str, Any] = {
        "resource": _service_url(request) + _resource_path(request),
        "resource_name": "treecall",
        "authorization_servers": [oidc.issuer],
        "bearer_methods_supported": ["header"],
    }
    if scopes := [scope for claim in SCOPE_CLAIMS for scope in oidc.require.get(claim, ())]:
        found["scopes_supported"] = scopes
    return found


def _service_url(request: Request) -> str:
    url = request.app.state.runtime.config.server.public_url or str(request.base_url)
    return quote(url.rstrip("/"), safe=":/[]%")


def _resource_path(request: Request) -> str:
    """Gives the resource's path, since a client checks that it is the very address that it was given."""
    return "/mcp" if request.scope["path"].rstrip("/").endswith("/mcp") else ""
