"""Serves /v1/resources, which lists the tables that statements can use."""

import asyncio

from fastapi import APIRouter
from pydantic import BaseModel

from treecall.api.access import TheClient
from treecall.api.inputs import TheRuntime
from treecall.tools.resources.reports import TableReport

router = APIRouter(prefix="/v1/resources")


class TablePage(BaseModel):
    data: list[TableReport]


@router.get("")
async def list_resources(runtime: TheRuntime, client: TheClient) -> TablePage:
    """Lists the tables, with the columns of their documents and those that replies have shown so far."""
    tables = runtime.catalog.tables(client.access.allows, client.access.scope)
    return TablePage(data=await asyncio.to_thread(lambda: [TableReport.of(one, tables) for one in tables]))
