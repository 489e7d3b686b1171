"""Reads a reply's body without ever holding much more than its limit, however well it was compressed."""

import asyncio
import sys
import zlib
from collections.abc import AsyncIterator, Callable
from typing import Protocol

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
MAX_CODINGS = 3
_STEP_BYTES = 2**14


class UnreadableBody(Exception):
    """A reply's body cannot be read. The message is written for the model."""


class _Decoder(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


async def read_body(chunks: AsyncIterator[bytes], content_encoding: str, limit: int) -> bytes:
    """Reads all of a body or none of it: a part could end in half a secret, which no redaction would know."""
    raw = bytearray()
    async for chunk in chunks:
        raw += chunk
        _check(raw, limit)
    body = bytes(raw)
    # Servers put all sorts of things in this header, such as `UTF-8` and `none`.
    codings = [name for name in content_encoding.lower().replace(",", " ").split() if name in _CODINGS]
    if len(codings) > MAX_CODINGS:
        raise UnreadableBody(f"The reply is compressed more than {MAX_CODINGS} times over.")
    try:
        for coding in reversed(codings):
            body = body and await asyncio.to_thread(_CODINGS[coding], body, limit)
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise UnreadableBody("The reply's compression is corrupt.") from None
    return body


def _from_zlib(data: bytes, limit: int) -> bytes:
    # Some servers send `deflate` bare, without the zlib header that the standard asks for.
    has_header = data[:2] == b"\x1f\x8b" or (data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0)
    bits = zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS
    return _from_frames(data, limit, lambda: zlib.decompressobj(bits), b"\x1f\x8b")


def _from_zstd(data: bytes, limit: int) -> bytes:
    return _from_frames(data, limit, zstd.ZstdDecompressor, b"")


def _from_frames(data: bytes, limit: int, new_decoder: Callable[[], _Decoder], magic: bytes) -> bytes:
    """Decompresses frame after frame, in small steps, since a decoder copies all that follows its frame."""
    body, position, decoder = bytearray(), 0, new_decoder()
    while step := data[position : position + _STEP_BYTES]:
        body += decoder.decompress(step, limit + 1 - len(body))
        _check(body, limit)
        position += len(step) - len(decoder.unused_data)
        if decoder.eof:
            if position == len(data) or not data.startswith(magic, position):
                return bytes(body)
            decoder = new_decoder()
    raise UnreadableBody("The reply was cut short.")


def _from_brotli(data: bytes, limit: int) -> bytes:
    decoder = brotli.Decompressor()
    body: bytes = decoder.process(data, output_buffer_limit=limit + 1)
    _check(body, limit)
    if not decoder.is_finished():
        raise UnreadableBody("The reply was cut short.")
    return body


def _check(body: bytes | bytearray, limit: int) -> None:
    if len(body) > limit:
        raise UnreadableBody(f"The reply is over the limit of {limit:,} bytes. Ask for less.")


_CODINGS = {
    "gzip": _from_zlib,
    "x-gzip": _from_zlib,
    "deflate": _from_zlib,
    "br": _from_brotli,
    "zstd": _from_zstd,
}
