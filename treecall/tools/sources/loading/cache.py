"""Caches a result on disk. The cache only saves time, so none of its failures is an error."""

import hashlib
import io
import pickle
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_UNUSED_SECONDS = 30 * 86_400
_DIGEST_BYTES = hashlib.sha256().digest_size


Trusted = Callable[[str, str, object], bool]
"""Given a class's module, its name and the class, such a function says whether a cache file may build one."""


def load(file: Path, key: bytes, trusted: Trusted) -> object:
    """Loads an entry, or returns None if it is missing, damaged, or was saved under another key."""
    with suppress(OSError, pickle.UnpicklingError):
        with file.open("rb", buffering=0) as contents:
            digest, payload = contents.read(_DIGEST_BYTES), contents.readall()
        if digest == _digest(key, payload):
            with suppress(OSError):
                file.touch()
            return _Unpickler(payload, trusted).load()
    return None


def save(file: Path, key: bytes, entry: object) -> None:
    """Replaces the entry, and removes the neighbours that nothing has used for a month."""
    with suppress(OSError, RecursionError):
        # Pickle keeps the definitions that thousands of tools share as one object.
        payload = pickle.dumps(entry, pickle.HIGHEST_PROTOCOL)
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.writelines([_digest(key, payload), payload])
        Path(draft.name).replace(file)
        for other in file.parent.iterdir():
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                other.unlink()


def _digest(key: bytes, payload: bytes) -> bytes:
    digest = hashlib.sha256(key)
    digest.update(payload)
    return digest.digest()


class _Unpickler(pickle.Unpickler):
    """Builds the trusted types and nothing else, so that a cache file cannot run code."""

    def __init__(self, payload: bytes, trusted: Trusted) -> None:
        super().__init__(io.BytesIO(payload))
        self._trusted = trusted

    def find_class(self, module: str, name: str) -> Any:
        # Only what is imported already, since importing is running code too.
        found = getattr(sys.modules.get(module), name, None)
        if found is None or not self._trusted(module, name, found):
            raise pickle.UnpicklingError(f"{module}.{name} does not belong in this cache")
        return found
