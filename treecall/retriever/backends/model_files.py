"""Finds an encoder's files, in a folder or on the Hugging Face Hub. Everything here blocks."""

import hashlib
import json
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

_SETTLED_SECONDS = 2
"""Some file systems keep times no finer than this."""


def fingerprint(name: str) -> str:
    """Gives a digest that changes with the contents of a model's folder, or with a download's revision."""
    digest = hashlib.sha256(name.encode())
    folder = Path(name)
    with suppress(OSError, ValueError):  # Loading the model will say what is wrong.
        if folder.is_dir():
            for file in sorted(filter(Path.is_file, (*folder.glob("[!.]*"), *folder.glob("[0-9]*_*/*")))):
                digest.update(_checksum(file))
        elif snapshot := _snapshot(name):
            digest.update(snapshot.name.encode())
    return digest.hexdigest()[:32]


class HubUnreachableError(Exception):
    """The model has not been downloaded, and cannot be now."""


class ModelFiles:
    """Gives a model's files, and asks the network only for one that is not on disk."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.is_download = not Path(name).is_dir()
        self._folder = (_snapshot(name) or _first_download(name)) if self.is_download else Path(name)

    def path(self, file: str) -> Path | None:
        """Gives the path of one of the model's files, or None if it has no such file."""
        if (path := self._folder / file).is_file():
            return path
        return self._download(file) if self.is_download else None

    def json(self, file: str) -> Any:
        """Reads one of the model's JSON files. An absent file gives an empty object."""
        path = self.path(file)
        return json.loads(path.read_bytes()) if path else {}

    def _download(self, file: str) -> Path | None:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import RemoteEntryNotFoundError

        revision = self._folder.name
        is_known_absent = try_to_load_from_cache(self._name, file, revision=revision) is not None
        with suppress(RemoteEntryNotFoundError):
            if not is_known_absent:
                return Path(hf_hub_download(self._name, file, revision=revision))
        return None


def _snapshot(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(name, "config.json")
    return Path(cached).parent if isinstance(cached, str) else None


def _first_download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import LocalEntryNotFoundError

    if "/" not in name:  # sentence-transformers completes such a name, and may have it on disk.
        raise FileNotFoundError("it is no folder, and a model's name on the hub has the form owner/name")
    try:
        return Path(hf_hub_download(name, "config.json")).parent
    except LocalEntryNotFoundError as error:
        if try_to_load_from_cache(name, "modules.json"):  # A model that has no config.json.
            raise
        raise HubUnreachableError("it is not on disk, and the Hugging Face Hub cannot be reached") from error


def _checksum(file: Path) -> bytes:
    status = file.stat()
    # A file that has just been written could change again and keep its time.
    is_settled = time.time() - status.st_mtime > _SETTLED_SECONDS
    read = _read_checksum if is_settled else _read_checksum.__wrapped__
    return read(file, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _read_checksum(file: Path, _version: tuple[int, ...]) -> bytes:
    with file.open("rb") as contents:
        return hashlib.file_digest(contents, "sha256").digest()
