"""Reads a file's bytes, up to a limit, and decodes them as text."""

import json
import logging
from itertools import islice
from pathlib import Path

from treecall.errors import SourceError, TreecallError

_PIECE_BYTES = 2**24

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of an empty file as of a damaged one.


def read_file(path: Path, limit: int, what: str, error_type: type[TreecallError] = SourceError) -> bytes:
    """Reads a file of at most `limit` bytes. `what` names it in an error, as in "the config"."""
    try:
        with path.open("rb") as file:
            # One read would reserve the whole limit, however small the file.
            pieces = iter(lambda: file.read(min(_PIECE_BYTES, limit + 1)), b"")
            data = b"".join(islice(pieces, limit // _PIECE_BYTES + 1))
    except OSError as error:
        raise error_type(f"cannot read {what} {path}: {error.strerror}; check the path") from error
    if len(data) > limit:
        raise error_type(f"{what} {path} is over the limit of {limit:,} bytes; split it")
    return data


def decoded(data: bytes) -> str:
    """Decodes the text of a file that was saved as UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if data.isascii() and b"\0" not in data:
        return data.decode()
    from bs4 import UnicodeDammit  # It would slow every start.

    return UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"]).unicode_markup or ""
