"""Turns every error into a reply in OpenAI's shape."""

import math
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from treecall.config import describe_problem
from treecall.errors import Busy, Conflict, Forbidden, NotFound, RequestError, TreecallError, Unauthorized
from treecall.runtime.log.unrecorded import UnrecordedWrites
from treecall.runtime.log.usage import LIMIT_REACHED

_STATUS: dict[type[Exception], int] = {Unauthorized: 401, Forbidden: 403, NotFound: 404, Conflict: 409}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# OpenAI's clients retry a 409 or a 5xx unless told not to, and a second run could repeat a write.
_NO_RETRY = {"x-should-retry": "false"}


def error_body(
    status: int, message: str, param: str | None = None, code: str | None = None
) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else _TYPES.get(status, "invalid_request_error")
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


def error_response(
    status: int,
    message: str,
    param: str | None = None,
    code: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> JSONResponse:
    return JSONResponse(error_body(status, message, param, code), status, {**_NO_RETRY, **(headers or {})})


def refusal(error: RequestError) -> JSONResponse:
    if isinstance(error, Busy):  # Nothing has been started, so here a retry is right.
        headers = {"Retry-After": str(math.ceil(error.seconds)), "x-should-retry": "true"}
        if error.code == LIMIT_REACHED:  # A client would retry within seconds, and hours too early.
            headers |= _NO_RETRY
        return error_response(
            503 if error.code == "shutting_down" else 429, str(error), None, error.code, headers
        )
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthorized) else {}
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)
    return error_response(status, str(error), error.param, error.code, headers)


def outage(error: TreecallError) -> tuple[int, dict[str, Any]]:
    """Gives the status and the body for an error that is not the client's.

    A 503 invites a retry, so a store that fails after a write gives a 500.
    """
    if not isinstance(error, UnrecordedWrites):
        return 503, error_body(503, str(error))
    effects = [one.model_dump(mode="json") for one in error.effects]
    about = {"run_id": error.run, "effects": effects}
    return 500, error_body(500, str(error), code="store_failed_after_write") | {"treecall": about}


def install(app: FastAPI) -> None:
    @app.exception_handler(RequestError)
    async def refused(_: Request, error: RequestError) -> JSONResponse:
        return refusal(error)

    @app.exception_handler(TreecallError)
    async def unavailable(_: Request, error: TreecallError) -> JSONResponse:
        status, body = outage(error)
        return JSONResponse(body, status, _NO_RETRY)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        place = problem["loc"][1:]
        if problem["type"] == "json_invalid" or (not place and problem["type"] != "value_error"):
            return error_response(400, "Send a JSON object as the body, with Content-Type: application/json.")
        param = ".".join(map(str, place)) or None
        return error_response(400, describe_problem({**problem, "loc": place}), param)

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> JSONResponse:
        return error_response(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return error_response(500, "treecall failed unexpectedly; its log has the details.")
