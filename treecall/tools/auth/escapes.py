"""Finds bytes in a text that may have escaped them, as JSON, a URL or HTML does, or wrapped their line."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

MAX_LAYERS = 3
"""This many layers of escapes are undone, which is enough for a URL in JSON in a JSON string."""

Span = tuple[int, int]

_ESCAPE = re.compile(
    rb"""(
        \\(?: u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}
            | u[0-9a-fA-F]{4} | x[0-9a-fA-F]{2} | [\\/"'bfnrt] )
        | %[0-9a-fA-F]{2}
        | &(?: \#[0-9]{1,7} | \#[xX][0-9a-fA-F]{1,6} | [A-Za-z][A-Za-z0-9]{1,15} );
        | \r(?<=[\w+/-]{8}\r)\n(?=[\w+/-])
        | \n(?<=[\w+/-]{8}\n)(?=[\w+/-])
    )""",
    re.VERBOSE,
)


def readings(data: bytes) -> Iterator[bytes]:
    """Yields the data, and then what it reads as with each further layer of escapes undone."""
    yield data
    for _ in range(MAX_LAYERS):
        if len(pieces := _ESCAPE.split(data)) == 1:
            return
        yield (data := b"".join(_undone(pieces)))


def spans(data: bytes, find: Callable[[bytes], Iterable[Span]], layers: int = MAX_LAYERS) -> list[Span]:
    """Applies `find` to every reading of the data, and gives what it finds as places in the data itself."""
    found = list(find(data))
    if not layers or len(pieces := _ESCAPE.split(data)) == 1:
        return found
    plain = _undone(pieces)
    if inner := spans(b"".join(plain), find, layers - 1):
        before, after = (list(accumulate(map(len, each), initial=0)) for each in (pieces, plain))

        def source_of(offset: int) -> Span:
            index = bisect_right(after, offset) - 1
            if index % 2:
                return before[index], before[index + 1]
            start = before[index] + offset - after[index]
            return start, start + 1

        found += ((source_of(start)[0], source_of(end - 1)[1]) for start, end in inner)
    return found


def _undone(pieces: list[bytes]) -> list[bytes]:
    """Replaces every second piece, which is an escape, with what it stands for."""
    plain = pieces.copy()
    plain[1::2] = map(_meaning, pieces[1::2])
    return plain


@lru_cache(maxsize=8192)
def _meaning(escape: bytes) -> bytes:
    if escape.startswith((b"%", b"\\x")):
        return bytes([int(escape[-2:], 16)])
    if escape.startswith(b"&"):
        return html.unescape(escape.decode()).encode()
    if escape.startswith(b"\\u"):
        units = bytes.fromhex(escape.replace(b"\\u", b"").decode())
        return units.decode("utf-16-be", errors="replace").encode()
    if escape.startswith(b"\\"):
        return escape[1:].translate(bytes.maketrans(b"bfnrt", b"\b\f\n\r\t"))
    return b""
