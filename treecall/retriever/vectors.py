"""Keeps the tools' vectors on disk by their text, so only new text is embedded. Everything here blocks."""

import hashlib
import io
import logging
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from treecall.retriever.encoder import Floats

logger = logging.getLogger(__name__)

_ENCODERS_KEPT = 3
_MAX_FILES = 16


def folder_for(cache_dir: Path, fingerprint: str) -> Path:
    return cache_dir / "vectors" / fingerprint


def mark_used(folder: Path) -> None:
    """Marks an encoder's folder as used, and deletes the folders that have gone unused the longest."""
    with suppress(OSError):
        os.utime(folder)
        by_last_use = sorted(folder.parent.iterdir(), key=lambda other: -other.stat().st_mtime_ns)
        for other in by_last_use[_ENCODERS_KEPT:]:
            shutil.rmtree(other)


class VectorStore:
    """Stores vectors in a folder for each encoder, with a file for each batch, named by its checksum."""

    def __init__(self, cache_dir: Path, fingerprint: str) -> None:
        self._folder = folder_for(cache_dir, fingerprint)
        self._vectors: dict[bytes, Floats] = {}
        self._files: set[Path] = set()
        self._writable = True

    def missing(self, texts: Sequence[str]) -> list[str]:
        """Gives the texts that have no vector, even in files written since the last call."""
        for file in set(self._folder.glob("*.npz")) - self._files:
            with suppress(OSError):
                self._read(file)
        return [text for text in dict.fromkeys(texts) if _key(text) not in self._vectors]

    def add(self, texts: Sequence[str], vectors: Floats) -> None:
        keys = [_key(text) for text in texts]
        self._vectors.update(zip(keys, vectors, strict=True))
        self._write(keys)

    def matrix(self, texts: Sequence[str]) -> Floats:
        return np.stack([self._vectors[_key(text)] for text in texts])

    def tidy(self, texts: Sequence[str]) -> None:
        """Merges the files.

        Other texts' vectors stay until they are the majority, since a source often comes back.
        """
        live = list(dict.fromkeys(map(_key, texts)))
        mostly_stale = len(self._vectors) > 2 * len(live)
        with suppress(OSError):
            kept = live if mostly_stale else list(self._vectors)
            if (mostly_stale or len(self._files) > _MAX_FILES) and (merged := self._write(kept)):
                for file in self._files - {merged}:
                    file.unlink(missing_ok=True)
        mark_used(self._folder)

    def _read(self, file: Path) -> None:
        data = file.read_bytes()
        if hashlib.sha256(data).hexdigest() != file.stem:
            file.unlink()
            return
        with np.load(io.BytesIO(data)) as stored:
            self._vectors.update(zip(map(bytes, stored["keys"]), stored["vectors"], strict=True))
        self._files.add(file)

    def _write(self, keys: Sequence[bytes]) -> Path | None:
        if not self._writable:
            return None
        data = io.BytesIO()
        rows = np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), -1)
        np.savez(data, keys=rows, vectors=np.stack([self._vectors[key] for key in keys]))
        file = self._folder / f"{hashlib.sha256(data.getbuffer()).hexdigest()}.npz"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as drafts:
                draft = Path(drafts, file.name)
                draft.write_bytes(data.getbuffer())
                draft.replace(file)
        except OSError as error:
            logger.warning("Cannot cache the tool index (%s): make %s writable.", error, self._folder.parent)
            self._writable = False
            return None
        self._files.add(file)
        return file


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
