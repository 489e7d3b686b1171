"""Decides which of a document's parameters are not the model's to fill in."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from treecall.config import SourceConfig
from treecall.config.auth import AuthConfig
from treecall.errors import SourceError
from treecall.tools.sources.openapi.references import References

Node = dict[str, Any]

# OpenAPI says to ignore the first three; the others belong to the connection.
_MANAGED_HEADERS = frozenset(
    {"accept", "content-type", "authorization"}
    | {"accept-encoding", "connection", "content-length", "cookie", "host", "transfer-encoding"}
    | {"expect", "proxy-authorization", "upgrade"}
)
_USUAL_NAMES = frozenset({"token", "access_token", "api_key", "apikey", "x-api-key"})


def credential_test(source: SourceConfig, references: References) -> Callable[[str, str, Node], bool]:
    """Makes a test of whether a parameter is a credential, by its location, name and definition.

    The location of a body's field is `form` or `body`.
    """
    places: set[tuple[str, str]] = {(key.location, key.name.lower()) for key in source.auth.api_key}
    places |= {("form", name) for location, name in places if location == "body"}
    schemes = _schemes(references)
    for scheme in schemes:
        if scheme.get("type") == "apiKey":
            places.add((str(scheme.get("in")), str(scheme.get("name")).lower()))
    has_auth = bool(schemes) or source.auth != AuthConfig()

    def is_credential(location: str, name: str, node: Node) -> bool:
        name = name.lower()
        if (location, name) in places or (location == "header" and name in _MANAGED_HEADERS):
            return True
        # Some documents, such as Slack's, repeat their security scheme as a parameter of each operation.
        repeats_scheme = (
            str(node.get("description", "")).lower().startswith(("auth", "api key", "your api key"))
        )
        return has_auth and location not in ("path", "body") and name in _USUAL_NAMES and repeats_scheme

    return is_credential


def _schemes(references: References) -> list[Node]:
    schemes = []
    with suppress(SourceError):
        components = references.resolved(references.root.get("components") or {}, "`components`")
        declared = components.get("securitySchemes") or references.root.get("securityDefinitions")
        for node in references.resolved(declared, "the security schemes").values():
            with suppress(SourceError):
                schemes.append(references.resolved(node, "a security scheme"))
    return schemes
