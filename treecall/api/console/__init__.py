"""Serves the console: plain files, with nothing to build and nothing fetched from elsewhere."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Response

from treecall.errors import NotFound

router = APIRouter(include_in_schema=False)

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HEADERS = {
    # No other page may frame it, or a click could be stolen for the button that approves a write.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def page() -> Response:
    return await asset("index.html")


@router.get("/console/{name}")
async def asset(name: str) -> Response:
    if name not in _assets():
        raise NotFound("The console has no such file.")
    return Response(_assets()[name], media_type=_TYPES[PurePath(name).suffix], headers=HEADERS)


@cache
def _assets() -> dict[str, bytes]:
    folder = files(__name__).iterdir()
    return {file.name: file.read_bytes() for file in folder if PurePath(file.name).suffix in _TYPES}
