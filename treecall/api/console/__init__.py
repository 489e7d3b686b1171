"""Serves the console: plain files, with nothing to build and nothing fetched from elsewhere."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from fastapi import APIRouter, Request, Response

from treecall.errors import NotFound

router = APIRouter(include_in_schema=False)

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
}
# No other page may frame it, or a click could be stolen for the button that approves a write.
_POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def page(request: Request) -> Response:
    response = await asset("index.html", request)
    response.headers["Content-Security-Policy"] = f"{_POLICY}; script-src 'self' '{_import_map_digest()}'"
    return response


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
def _import_map_digest() -> str:
    """A browser takes an import map only from within the page, so the policy has to name that one script."""
    text = _assets()["index.html"][0].partition(b'<script type="importmap">')[2].partition(b"</script>")[0]
    as_parsed = text.replace(b"\r\n", b"\n")
    return f"sha256-{base64.b64encode(hashlib.sha256(as_parsed).digest()).decode()}"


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
