"""A first look at one API document: what kind it is, what it holds, and how it wants callers to sign in."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from treecall.config import SourceConfig
from treecall.errors import SourceError
from treecall.tools.documents import DocumentReader, label_of
from treecall.tools.openapi import import_openapi
from treecall.tools.postman import import_postman
from treecall.tools.tool import Tool


@dataclass(frozen=True, slots=True)
class Survey:
    kind: Literal["openapi", "postman"]
    title: str
    tools: list[Tool]
    schemes: list[dict[str, Any]]
    """Security schemes, as OpenAPI writes them."""


async def survey(source: SourceConfig) -> Survey:
    return await asyncio.to_thread(_survey, source, DocumentReader(source))


def _survey(source: SourceConfig, reader: DocumentReader) -> Survey:
    locations = reader.locations(reader.home)
    document = _part(reader.read(locations[0])) if len(locations) == 1 else {}
    collection = _part(document, "collection") or document
    if "item" in collection:
        found = import_postman(source.model_copy(update={"openapi": None, "postman": reader.home}), reader)
        title, schemes = _part(collection, "info").get("name"), [_part(collection, "auth")]
    else:
        found = import_openapi(source, reader)
        declared = _part(document, "components", "securitySchemes") or _part(document, "securityDefinitions")
        title, schemes = _part(document, "info").get("title"), [_part(one) for one in declared.values()]
    if not (tools := [one for one in found if isinstance(one, Tool)]):
        raise SourceError(
            f"{label_of(reader.home)} has no operation that can be used; check that it has `paths`"
        )
    kind: Literal["openapi", "postman"] = "postman" if "item" in collection else "openapi"
    return Survey(kind, str(title or Path(reader.home).stem), tools, schemes)


def _part(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
