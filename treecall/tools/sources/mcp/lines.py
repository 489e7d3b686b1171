"""Limits a line of an MCP server's output. The SDK has no limit, but lets us name the codec that reads it."""

import codecs
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from encodings import utf_8
from typing import Any


@contextmanager
def bounded_utf8(limit: int, on_excess: Callable[[], None]) -> Iterator[str]:
    """Registers and names a UTF-8 codec whose decoder breaks the connection at a line over `limit` bytes."""

    class Decoder(utf_8.IncrementalDecoder):
        unended = 0

        def decode(self, input: Any, final: bool = False) -> str:
            sizes = [len(line) for line in input.split(b"\n")]
            sizes[0] += self.unended
            self.unended = sizes[-1]
            if max(sizes) > limit:
                on_excess()
                raise ConnectionError(f"a line is over {limit:,} bytes")
            return super().decode(input, final)

    name = f"bounded_utf8_{uuid.uuid4().hex}"
    plain = codecs.lookup("utf-8")
    search = {name: codecs.CodecInfo(plain.encode, plain.decode, incrementaldecoder=Decoder, name=name)}.get
    codecs.register(search)
    try:
        yield name
    finally:
        codecs.unregister(search)
