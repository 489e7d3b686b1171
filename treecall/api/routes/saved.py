"""Serves /v1/saved, where a client saves a task, runs it again with no model, shares and schedules it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from treecall.api.access import TheClient
from treecall.api.inputs import Offset, Once, Storable, StrictBody, TheRuntime
from treecall.api.routes.runs import Deleted, HowToRun, reply_to_start
from treecall.api.saved_tasks import library_of
from treecall.errors import RequestError
from treecall.runtime.log.report import Run
from treecall.runtime.saved.changes import TaskChange
from treecall.runtime.saved.definition import Values
from treecall.runtime.saved.library import Library
from treecall.runtime.saved.repairs import Repair, propose_repair
from treecall.runtime.saved.views import Saved, TickReport

router = APIRouter(prefix="/v1/saved")

Limit = Annotated[int, Query(ge=1, le=200)]

_YAML = {"application/yaml": {"schema": {"type": "string"}}}


class SavedChange(TaskChange, Storable):
    pass


class WithArguments(StrictBody):
    arguments: Values = Field(default_factory=dict)


class SavedRun(HowToRun, WithArguments):
    pass


class SavedPage(BaseModel):
    data: list[Saved]
    total: int


class SavedRuns(BaseModel):
    data: list[Run]


class Ticks(BaseModel):
    data: list[TickReport]


async def _library(runtime: TheRuntime, client: TheClient) -> Library:
    return library_of(runtime, client)


TheLibrary = Annotated[Library, Depends(_library)]


@router.post("")
async def save(body: SavedChange, library: TheLibrary) -> Saved:
    return await library.save(body)


@router.get("")
async def list_saved(library: TheLibrary, limit: Limit = 100, offset: Offset = 0) -> SavedPage:
    tasks, total = await library.page(limit, offset)
    return SavedPage(data=tasks, total=total)


@router.get("/{name}")
async def get_saved(name: str, library: TheLibrary) -> Saved:
    return await library.get(name)


@router.patch("/{name}")
async def change_saved(name: str, body: SavedChange, library: TheLibrary) -> Saved:
    return await library.change(name, body)


@router.delete("/{name}")
async def delete_saved(name: str, library: TheLibrary) -> Deleted:
    return Deleted(id=await library.delete(name))


@router.get("/{name}/file", response_class=Response, responses={200: {"content": _YAML}})
async def export_saved(name: str, library: TheLibrary) -> Response:
    headers = {"X-Content-Type-Options": "nosniff", "Content-Disposition": "attachment"}
    return Response(await library.export(name), headers=headers, media_type="application/yaml")


@router.put("/{name}/file", openapi_extra={"requestBody": {"required": True, "content": _YAML}})
async def import_saved(name: str, library: TheLibrary, request: Request) -> Saved:
    """Saves the file under this name, in place of the caller's task of that name if there is one."""
    try:
        text = (await request.body()).decode()
    except UnicodeDecodeError:
        raise RequestError("Send the file in UTF-8.") from None
    return await library.load(text, name)


@router.post("/{name}/runs", response_model=Run, responses={202: {"model": Run}})
async def run_saved(
    name: str,
    library: TheLibrary,
    client: TheClient,
    once: Once,
    request: Request,
    body: SavedRun | None = None,
) -> Response:
    body = body or SavedRun()
    run = await library.start(await library.find(name), body.arguments, once=once, **body.options(client))
    return await reply_to_start(run, body, library.runtime, client, request)


@router.get("/{name}/runs")
async def list_saved_runs(name: str, library: TheLibrary, limit: Limit = 10) -> SavedRuns:
    """Gives the caller's own runs of a saved task, the latest first."""
    return SavedRuns(data=await library.runs(name, limit))


@router.get("/{name}/ticks")
async def list_ticks(name: str, library: TheLibrary, limit: Limit = 100, offset: Offset = 0) -> Ticks:
    return Ticks(data=await library.ticks(name, limit, offset))


@router.post("/{name}/repair")
async def repair(name: str, library: TheLibrary, body: WithArguments | None = None) -> Repair:
    """Asks the model for new steps. It changes neither the saved task nor anything at the API."""
    return await propose_repair(library, name, body.arguments if body else {})
