"""Keeps a JSON Lines file that grows by one record at a time, and survives being cut off mid-record."""

import asyncio
import hashlib
import json
import os
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from treecall.errors import ConfigError

R = TypeVar("R", bound=BaseModel)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


class Lines(Generic[R]):
    def __init__(self, path: Path, kind: type[R]) -> None:
        self.found: list[R] = []
        """These records were in the file at the start."""
        self._path = path
        self._torn_at: int | None = None
        self._turn = asyncio.Lock()
        try:
            data = path.read_bytes() if path.exists() else b""
        except OSError as error:
            raise ConfigError(f"cannot read {path}: {error.strerror}") from error
        *whole, torn = data.split(b"\n")
        opening = f'{{"{next(iter(kind.model_fields))}": '.encode()
        if torn and opening.startswith(torn[: len(opening)]):
            self._torn_at = len(data) - len(torn)
        elif torn:
            whole.append(torn)  # Somebody else's file, which must not be cut.
        for number, line in enumerate(whole, 1):
            try:
                self.found += [kind.model_validate(json.loads(line))] if line.strip() else []
            except (ValueError, RecursionError):
                raise ConfigError(
                    f"{path}, line {number} is not as `treecall eval` wrote it; remove it, or use another"
                ) from None

    async def add(self, record: R) -> None:
        async with self._turn:
            await asyncio.to_thread(self._append, record)

    def _append(self, record: R) -> None:
        with self._path.open("a", encoding="ascii") as file:
            if self._torn_at is not None:
                os.truncate(self._path, self._torn_at)
                self._torn_at = None
            file.write(json.dumps(record.model_dump()) + "\n")
