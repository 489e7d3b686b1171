"""Reads a benchmark's files, which are JSON Lines even when they are named *.json."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from treecall.config import explain
from treecall.errors import ConfigError
from treecall.parsing import decoded, parse, read_file

MAX_SUITE_BYTES = 256 * 2**20

M = TypeVar("M", bound=BaseModel)


def read_text(path: Path, what: str = "the suite") -> str:
    return decoded(read_file(path, MAX_SUITE_BYTES, what, ConfigError))


def records(path: Path, what: str = "the suite") -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each record of a file with its place, for an error to name."""
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path, what)), 1):
        if line.strip():
            record = parse(line.encode(), place := f"{path}, line {number}")
            if not isinstance(record, dict):
                raise ConfigError(f"{place}: write each record as one JSON object")
            yield place, record


def validated(kind: type[M], place: str, record: object) -> M:
    try:
        return kind.model_validate(record)
    except ValidationError as error:
        raise ConfigError(f"{place}: {explain(error)}") from None
