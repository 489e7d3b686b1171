"""Takes a first look at an API document: what kind it is, what it holds, and how callers sign in."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from treecall.config import SourceConfig
from treecall.errors import SourceError
from treecall.tools.sources.loading.documents import DocumentReader, label_of
from treecall.tools.sources.openapi import import_openapi
from treecall.tools.sources.postman import import_postman
from treecall.tools.tool import Skipped, Tool


@dataclass(frozen=True, slots=True)
class Survey:
    kind: Literal["openapi", "postman"]
    title: str
    tools: list[Tool]
    ways_in: list[list[dict[str, Any]]]
    """Each way in lists the security schemes needed together, as OpenAPI writes them. The best is first."""


async def survey(source: SourceConfig) -> Survey:
    return await asyncio.to_thread(_survey, source, DocumentReader(source))


def _survey(source: SourceConfig, reader: DocumentReader) -> Survey:
    locations = reader.locations(reader.home)
    document = _part(reader.read(locations[0])) if len(locations) == 1 else {}
    collection = _part(document, "collection") or document
    if "item" in collection:
        found = import_postman(source.model_copy(update={"openapi": None, "postman": reader.home}), reader)
        title, schemes = _part(collection, "info").get("name"), [[_from_postman(_part(collection, "auth"))]]
    else:
        found = import_openapi(source, reader)
        declared = _part(document, "components", "securitySchemes") or _part(document, "securityDefinitions")
        title, schemes = _part(document, "info").get("title"), _ways_in(declared, document.get("security"))
    if not (tools := [one for one in found if isinstance(one, Tool)]):
        why = next((one.reason for one in found if isinstance(one, Skipped)), "check that it has `paths`")
        raise SourceError(f"{label_of(reader.home)} has no operation that can be used; {why}")
    kind: Literal["openapi", "postman"] = "postman" if "item" in collection else "openapi"
    return Survey(kind, str(title or Path(reader.home).stem), tools, schemes)


def _ways_in(declared: dict[str, Any], required: Any) -> list[list[dict[str, Any]]]:
    named = (
        [list(one) for one in required if isinstance(one, dict) and one] if isinstance(required, list) else []
    )
    ways = [[_part(declared, name) for name in names] for names in named or [[name] for name in declared]]
    # A key in a URL ends up in logs.
    return sorted(ways, key=lambda way: any(scheme.get("in") == "query" for scheme in way))


def _from_postman(auth: dict[str, Any]) -> dict[str, Any]:
    given = auth.get("apikey")
    if isinstance(given, list):
        given = {_part(one).get("key"): _part(one).get("value") for one in given}
    return {
        "type": auth.get("type"),
        "name": _part(given).get("key"),
        "in": _part(given).get("in") or "header",
    }


def _part(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
