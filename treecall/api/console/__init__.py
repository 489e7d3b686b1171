"""Serves the console: plain files, with nothing to build and nothing fetched from elsewhere."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from fastapi import APIRouter, Request, Response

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
async def page(request: Request) -> Response:
    return await asset("index.html", request)


@router.get("/console/{name:path}")
async def asset(name: str, request: Request) -> Response:
    if name not in _assets():
        raise NotFound("The console has no such file.")
    content, tag = _assets()[name]
    headers = HEADERS | {"ETag": tag}
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304, headers=headers)
    return Response(content, media_type=_TYPES[PurePath(name).suffix], headers=headers)


@cache
def _assets() -> dict[str, tuple[bytes, str]]:
    """Gives each file's content and its ETag, by its path."""
    found = _files_in(files(__name__), "")
    return {name: (data, f'"{hashlib.sha256(data).hexdigest()[:32]}"') for name, data in found}


def _files_in(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files_in(entry, f"{prefix}{entry.name}/")
        elif PurePath(entry.name).suffix in _TYPES:
            yield prefix + entry.name, entry.read_bytes()
