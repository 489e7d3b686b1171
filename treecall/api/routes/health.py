"""Serves the checks of liveness and readiness."""

import asyncio

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from treecall.api.errors import error_body
from treecall.api.inputs import TheRuntime
from treecall.errors import TreecallError
from treecall.runtime.service import Runtime

router = APIRouter()

_PATIENCE_SECONDS = 2


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
async def readyz(runtime: TheRuntime) -> JSONResponse:
    if problem := await _problem(runtime):
        body = error_body(503, problem[1], code=problem[0])
        return JSONResponse({"status": "unavailable", "index": runtime.retriever.state, **body}, 503)
    return JSONResponse({"status": "ready", "index": runtime.retriever.state})


async def _problem(runtime: Runtime) -> tuple[str, str] | None:
    if runtime.draining:
        return "shutting_down", "This server is shutting down."
    for code, check, silence in (
        ("model_unavailable", runtime.model.start, "The model is still loading."),
        ("model_unavailable", runtime.model.engine.check, "The model server does not answer."),
        ("store_unavailable", runtime.store.check, "The store does not answer."),
    ):
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await check()
        except (TreecallError, TimeoutError) as error:
            return code, str(error) or silence
    return None
