"""Lists the files that a path, a folder or a glob stands for."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from treecall.errors import SourceError

MAX_FILES = 50_000
_SUFFIXES = (".json", ".yaml", ".yml")


def files_at(location: str) -> list[str]:
    path, folder = Path(location), folder_of(location)
    if not _is_glob(path) and path != folder:
        return [location]
    try:
        found = _walk(folder) if path == folder else _matches(folder, path.relative_to(folder))
        files = sorted({str(file) for file in islice(found, MAX_FILES + 1)})
    except (OSError, ValueError) as error:
        raise SourceError(f"cannot list {location}: {error}") from error
    if not files:
        raise SourceError(f"no JSON or YAML file is found at {location}; check the path")
    if len(files) > MAX_FILES:
        raise SourceError(f"{location} is over the limit of {MAX_FILES:,} files; give a narrower path")
    return files


def folder_of(location: str) -> Path:
    """Gives a location's folder: the folder itself, the one where a glob starts, or the one with the file."""
    path = Path(location)
    while _is_glob(path):
        path = path.parent
    return path if os.path.isdir(path) else path.parent  # noqa: PTH112 (Path.is_dir can raise)


def _is_glob(path: Path) -> bool:
    """Says whether a path is a glob. A name that exists is taken as it is, whatever its characters."""
    for prefix in (path, *path.parents):
        if os.path.lexists(prefix):
            break
        if set(prefix.name) & set("*?["):
            return True
    return False


def _matches(folder: Path, pattern: Path) -> Iterator[Path]:
    for match in folder.glob(str(pattern)):
        if any(
            _is_incidental(part) and part not in pattern.parts for part in match.relative_to(folder).parts
        ):
            continue
        if match.is_dir():
            yield from _walk(match)
        elif match.is_file() and (match.suffix.lower() in _SUFFIXES or "" != match.suffix == pattern.suffix):
            yield match


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_incidental(name)]
        for name in names:
            file = Path(parent, name)
            if name.lower().endswith(_SUFFIXES) and not _is_incidental(name) and file.is_file():
                yield file


def _is_incidental(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"
