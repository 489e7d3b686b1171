"""Runs an importer, unless nothing that it depends on has changed since it last ran."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import cache
from pathlib import Path

from treecall import parsing
from treecall.config import SourceConfig
from treecall.tools.sources.loading.cache import load, save
from treecall.tools.sources.loading.documents import Dependency, DocumentReader, label_of
from treecall.tools.tool import Skipped, Tool

Importer = Callable[[SourceConfig, DocumentReader], list[Tool | Skipped]]
"""An importer is synchronous and reads only through the reader. Its tools are stored, so hold no secret."""

_LOCATIONS = {"openapi", "postman", "toolbench"}
_APPLIED_AFTER_IMPORT = {
    *("include", "exclude", "writes", "write_rules", "read_only", "mutating", "paging", "allow_redirects"),
    *("timeout", "max_reply_bytes", "retries", "concurrency", "rate_limit", "breaker", "resources"),
    "instructions",
}


@dataclass(frozen=True, slots=True)
class CachedImport:
    dependencies: tuple[Dependency, ...]
    found: list[Tool | Skipped]


async def imported(source: SourceConfig, importer: Importer, cache_dir: Path) -> list[Tool | Skipped]:
    """Gives a source's tools and what was skipped. Raises `SourceError` if it cannot be read at all."""
    return await asyncio.to_thread(_imported, source, importer, DocumentReader(source), cache_dir)


def _imported(
    source: SourceConfig, importer: Importer, reader: DocumentReader, cache_dir: Path
) -> list[Tool | Skipped]:
    # One file for each source, so that a newer result takes the place of a stale one.
    identity = ascii((source.name, label_of(reader.home), importer.__module__, importer.__qualname__))
    file = cache_dir / "tools" / hashlib.sha256(identity.encode()).hexdigest()[:32]
    # A secret's `repr` is the same whatever its value.
    settings = ascii(source.model_dump(exclude=_LOCATIONS | _APPLIED_AFTER_IMPORT))
    key = _code_version() + settings.encode()
    entry = load(file, key, _is_value_type)
    if isinstance(entry, CachedImport) and all(map(reader.still_holds, entry.dependencies)):
        return entry.found
    found = importer(source, reader)
    if reader.dependencies:
        save(file, key, CachedImport(reader.dependencies, found))
    return found


def _is_value_type(module: str, _: str, found: object) -> bool:
    return module.startswith("treecall.tools.") and (found is Skipped or is_dataclass(found))


@cache
def _code_version() -> bytes:
    modules = sorted([*Path(parsing.__file__).parent.glob("*.py"), *Path(__file__).parents[2].rglob("*.py")])
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).digest()
