"""Serves /v1/tools, where a client browses the catalog, searches it, and tries a call."""

import asyncio
import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from treecall.api.access import TheClient
from treecall.api.inputs import Offset, StrictBody, TheRuntime
from treecall.errors import ConfigError, Forbidden, RequestError, SourceError
from treecall.runtime.calls.direct import DirectResult
from treecall.runtime.task_limits import MAX_TEXT
from treecall.tools import Tool
from treecall.tools.schema.numerals import read_float

router = APIRouter(prefix="/v1/tools")


class ToolReport(BaseModel):
    name: str
    source: str
    method: str
    path: str
    description: str
    parameters: dict[str, Any]
    is_write: bool


class ScoredTool(ToolReport):
    score: float
    reason: str
    offered: bool = Field(
        description="A run would begin with it, unless the model's guess changed the order."
    )


class ToolPage(BaseModel):
    data: list[ToolReport]
    total: int


class Ranking(BaseModel):
    data: list[ScoredTool]


class Reloaded(BaseModel):
    total: int
    skipped: list[dict[str, str]]
    warnings: list[str]


class Search(StrictBody):
    query: str = Field(min_length=1, max_length=MAX_TEXT)
    k: int = Field(10, ge=1, le=1000)


class DirectCall(StrictBody):
    arguments: dict[str, Any] = Field(default_factory=dict)
    question: str = Field("", max_length=MAX_TEXT)
    observation_tokens: int | None = Field(None, ge=16, le=1_000_000)


def _fields(tool: Tool) -> dict[str, Any]:
    return {name: getattr(tool, name) for name in ToolReport.model_fields}


@router.get("")
async def list_tools(
    runtime: TheRuntime,
    client: TheClient,
    limit: Annotated[int, Query(ge=1, le=20_000)] = 100,
    offset: Offset = 0,
) -> ToolPage:
    tools = list(filter(client.access.allows, runtime.catalog.tools.values()))
    page = tools[offset : offset + limit]
    data = await asyncio.to_thread(lambda: [ToolReport(**_fields(tool)) for tool in page])
    return ToolPage(data=data, total=len(tools))


@router.post("/search")
async def search_tools(body: Search, runtime: TheRuntime, client: TheClient) -> Ranking:
    hits = await runtime.retriever.search(body.query, body.k, client.access.limit)
    first = await runtime.retriever.select([body.query], client.access.limit)
    data = (
        ScoredTool(**_fields(h.tool), score=h.score, reason=h.reason, offered=h.tool in first) for h in hits
    )
    return Ranking(data=list(data))


@router.post("/reload")
async def reload_tools(request: Request, client: TheClient) -> Reloaded:
    if not client.is_admin:
        raise Forbidden("Reloading needs an API key with `admin: true`.", code="admin_required")
    try:
        catalog = await asyncio.shield(request.app.state.reloader.reload())
    except (ConfigError, SourceError) as error:
        raise RequestError(f"The old tools stay: {error}", code="reload_failed") from error
    skipped = [entry._asdict() for entry in catalog.skipped]
    return Reloaded(total=len(catalog.tools), skipped=skipped, warnings=catalog.warnings)


@router.post("/{name}/call")
async def call_tool(
    name: str, body: DirectCall, runtime: TheRuntime, client: TheClient, request: Request
) -> DirectResult:
    as_written = json.loads(await request.body(), parse_float=read_float).get("arguments") or {}
    return await runtime.call(
        name, as_written, question=body.question, limit=body.observation_tokens, access=client.access
    )
