"""Refuses an oversized body as it arrives, before it is held in memory or parsed."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_VALUES = 200_000
"""Values are limited too, because parsing and validating cost far more by the value than by the byte."""


class BodyLimit:
    def __init__(self, app: ASGIApp, most: int) -> None:
        self._most = most
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, values = 0, ValueCounter()
        is_upload = scope.get("path", "").endswith("/v1/files")

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(chunk := message.get("body", b""))
            if size > self._most:
                raise HTTPException(413, f"The body is over the limit of {self._most:,} bytes; send less.")
            if not is_upload and values.add(chunk) > MAX_VALUES:
                raise HTTPException(413, f"The body has over {MAX_VALUES:,} JSON values; send fewer.")
            return message

        await self._app(scope, counted, send)


class ValueCounter:
    """Counts the commas and opening brackets of JSON that comes in pieces, other than those in strings."""

    def __init__(self) -> None:
        self._count = 0
        self._in_string = False
        self._open_escape = b""
        self._is_wide = False

    def add(self, chunk: bytes) -> int:
        # Python's parser also reads UTF-16 and UTF-32, where a byte that looks like a quote need not be one.
        self._is_wide |= b"\0" in chunk
        if not self._is_wide:
            chunk = (self._open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
            self._open_escape = b"\\" if chunk.endswith(b"\\") else b""
            parts = chunk.split(b'"')
            chunk = b"".join(parts[self._in_string :: 2])
            self._in_string ^= len(parts) % 2 == 0
        self._count += sum(map(chunk.count, b",[{"))
        return self._count
