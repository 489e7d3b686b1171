"""Keeps files that are made once and shared by every treecall on the machine. Everything here blocks."""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import cached_assets_path

from treecall.errors import ModelError

_FORMAT = 1
"""Raise this version when a change to the conversion makes the files that users have wrong."""


def folder(name: str) -> Path:
    """Gives a cache folder beside the downloaded models, so that one volume and HF_HOME serve both."""
    return cached_assets_path("treecall", "llamacpp", name)


def made_once(
    label: str, sources: Iterable[Path], make: Callable[[Path], None], stop: threading.Event
) -> Path:
    """Gives the cached GGUF file that is made from `sources`, and calls `make` if there is none yet.

    A file appears under its name only when it is whole, and a change to a source gives another name.
    """
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(sources)]
    digest = hashlib.sha256(repr((_FORMAT, stamps)).encode()).hexdigest()[:16]
    target = folder("models") / f"{re.sub(r'[^A-Za-z0-9_.-]+', '-', label)[-80:]}-{digest}.gguf"
    lock, partial = FileLock(target.with_suffix(".lock")), target.with_suffix(".partial")
    while not target.exists():
        raise_if_set(stop)
        with suppress(Timeout), lock.acquire(timeout=0.2):
            if target.exists():
                break
            try:
                make(partial)
                with partial.open("r+b") as file:
                    os.fsync(file.fileno())
                partial.replace(target)
            except OSError as error:
                raise ModelError(
                    f"cannot write {target}: {error.strerror or error}; make room there, or set HF_HOME"
                ) from error
            finally:
                partial.unlink(missing_ok=True)
    return target


def raise_if_set(stop: threading.Event) -> None:
    if stop.is_set():
        raise ModelError("the model was stopped while it was being converted")
