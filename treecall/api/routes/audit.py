"""Serves /v1/audit and /v1/usage, which say who has written what and used how much. Both only read."""

from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from treecall.api.access import TheClient
from treecall.api.inputs import TheRuntime
from treecall.config.service import DailyLimit
from treecall.errors import RequestError
from treecall.runtime.log import audit, usage
from treecall.runtime.log.audit_entries import AuditEntry
from treecall.runtime.log.audit_export import exported

router = APIRouter(prefix="/v1")

_PAGE, _LARGEST_PAGE = 100, 1000
_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


class AuditQuery(audit.AuditFilter):
    format: Literal["json", "jsonl", "csv"] = "json"
    limit: int | None = Field(None, ge=1, le=2**31, description="By default 100, or all in an export.")
    offset: int = Field(0, ge=0, le=2**31)


class AuditPage(BaseModel):
    data: list[AuditEntry]
    total: int


class UsageQuery(usage.UsageFilter):
    by: Literal["person", "key"] = "person"
    limit: int = Field(_PAGE, ge=1, le=10_000)
    offset: int = Field(0, ge=0, le=2**31)


class UsagePage(BaseModel):
    data: list[usage.DayOfUse]
    total: int
    daily_limit: DailyLimit | None = Field(description="The caller's own limit.")
    daily_key_limit: DailyLimit | None = Field(description="The limit for all who use the caller's key.")


@router.get(
    "/audit",
    response_model=AuditPage,
    responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}},
)
async def list_writes(
    query: Annotated[AuditQuery, Query()], runtime: TheRuntime, client: TheClient
) -> AuditPage | Response:
    """Gives every write that was attempted and that the caller may see, newest first."""
    where = audit.matching(query, client.access, is_auditor=client.is_auditor)
    if query.format != "json":
        parts = exported(runtime.store, where, query.format, query.limit, query.offset)
        headers = {
            "Content-Disposition": f'attachment; filename="audit.{query.format}"',
            "X-Content-Type-Options": "nosniff",
        }
        first = await anext(parts)  # A store that is away then gives an error, and not an empty file.
        return StreamingResponse(_chain(first, parts), headers=headers, media_type=_MEDIA_TYPES[query.format])
    if (limit := query.limit or _PAGE) > _LARGEST_PAGE:
        message = f"A page has at most {_LARGEST_PAGE:,} entries; for more, use `offset` or `format=jsonl`."
        raise RequestError(message, param="limit")
    return await runtime.store.transact(
        lambda db: AuditPage(data=audit.page(db, where, limit, query.offset)[0], total=audit.count(db, where))
    )


@router.get("/usage")
async def list_usage(
    query: Annotated[UsageQuery, Query()], runtime: TheRuntime, client: TheClient
) -> UsagePage:
    """Gives the runs and tokens of each day, for each person and key that the caller may see."""
    access = client.access
    days, total = await runtime.store.transact(
        lambda db: usage.page(
            db,
            query,
            access,
            is_auditor=client.is_auditor,
            by_key=query.by == "key",
            limit=query.limit,
            offset=query.offset,
        )
    )
    return UsagePage(
        data=days, total=total, daily_limit=access.daily_limit, daily_key_limit=access.daily_key_limit
    )


async def _chain(first: str, rest: AsyncIterator[str]) -> AsyncIterator[str]:
    yield first
    async for part in rest:
        yield part
