"""Serves /v1/files, in the shapes of OpenAI's API. Nobody but its owner can tell that a file exists."""

import asyncio
import base64
import binascii
import string
from typing import Annotated, Any
from urllib.parse import quote, unquote_to_bytes

from fastapi import APIRouter, Form, Query, Response, UploadFile

from treecall.api.access import TheClient
from treecall.api.inputs import TheRuntime
from treecall.compression.formats.files import file_with
from treecall.errors import RequestError
from treecall.runtime.attachments import contents_of, no_such_file
from treecall.runtime.log import file_rows
from treecall.runtime.task_redaction import Cleaner
from treecall.tools.files import BINARY, Contents, File

router = APIRouter(prefix="/v1/files")


def inline_file(data: str, name: str, media_type: str, param: str, charset: str = "") -> Contents:
    """Reads a file that a request gives in base64, or as a `data:` URL."""
    if data.startswith("data:"):
        head, _, data = data.removeprefix("data:").partition(",")
        media_type = media_type or head
        if not head.endswith(";base64"):
            return file_with(unquote_to_bytes(data), name, media_type, charset)
    try:
        digits = data.encode().translate(None, string.whitespace.encode())
        return file_with(base64.b64decode(digits, validate=True), name, media_type, charset)
    except (binascii.Error, ValueError):
        raise RequestError(f"The file {name[:80]!r} is not in base64; encode it.", param=param) from None


@router.post("")
async def upload(
    file: UploadFile,
    runtime: TheRuntime,
    client: TheClient,
    charset: Annotated[str, Form(max_length=40)] = "",
) -> dict[str, Any]:
    name = Cleaner(runtime.catalog, client.access).file_name(file.filename or "")
    found = await asyncio.to_thread(file_with, await file.read(), name, file.content_type or "", charset)
    await runtime.store.transact(
        lambda db: file_rows.save(db, client.access.file_owner, found, is_upload=True)
    )
    return await describe(found.file.id, runtime, client)


@router.get("")
async def list_uploads(
    runtime: TheRuntime,
    client: TheClient,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    after: str | None = None,
) -> dict[str, Any]:
    found = await runtime.store.transact(
        lambda db: file_rows.uploads(db, client.access.file_owner, limit + 1, after)
    )
    return {"object": "list", "data": [_shown(*one) for one in found[:limit]], "has_more": len(found) > limit}


@router.get("/{file}")
async def describe(file: str, runtime: TheRuntime, client: TheClient) -> dict[str, Any]:
    if found := await runtime.store.transact(
        lambda db: file_rows.described(db, client.access.file_owner, [file])
    ):
        return _shown(*found[0])
    raise no_such_file(file)


@router.get("/{file}/content")
async def download(file: str, runtime: TheRuntime, client: TheClient) -> Response:
    found = await contents_of(file, client.access.file_owner, runtime.store)
    # No browser may run an API's page or script as if it were ours.
    is_active = any(word in found.file.media_type for word in ("html", "xml", "script"))
    headers = {
        "Content-Type": BINARY if is_active else found.file.media_type,
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(found.file.name, safe='')}",
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "sandbox",
        "Cache-Control": "private, no-store",
    }
    return Response(found.data, headers=headers)


@router.delete("/{file}")
async def delete(file: str, runtime: TheRuntime, client: TheClient) -> dict[str, Any]:
    if not await runtime.store.transact(lambda db: file_rows.delete(db, client.access.file_owner, file)):
        raise no_such_file(file)
    await runtime.store.scrub()
    return {"id": file, "object": "file", "deleted": True}


def _shown(file: File, at: float) -> dict[str, Any]:
    own = {
        "id": file.id,
        "filename": file.name,
        "media_type": file.media_type,
        "bytes": file.bytes,
        "charset": file.charset,
    }
    return own | {"object": "file", "created_at": int(at), "purpose": "user_data", "status": "processed"}
