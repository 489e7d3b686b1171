"""Keeps a large catalog's indexes on disk, since working them out takes a second for every 2,000 tools."""

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from treecall.parsing import wire
from treecall.retriever.actions import ActionReader
from treecall.retriever.encoder import Embedder, Floats
from treecall.retriever.ranking import Ranker
from treecall.retriever.text import arguments, choices
from treecall.retriever.vectors import folder_for, mark_used
from treecall.tools import Tool
from treecall.tools import resources as resource_model
from treecall.tools.resources.index import Resources
from treecall.tools.sources.loading import cache

_WORTH_SAVING = 1000
_PARTS = {
    "treecall.retriever.actions.ActionReader",
    "treecall.retriever.errands.ErrandReader",
    "treecall.retriever.ranking.Ranker",
    "treecall.retriever.lexical.LexicalIndex",
    "treecall.retriever.evidence.Evidence",
    "treecall.retriever.links.Links",
    "treecall.retriever.links.Need",
    "treecall.retriever.abbreviations.Abbreviations",
    "numpy.dtype",
    "numpy._core.numeric._frombuffer",
}

_readers: WeakKeyDictionary[Embedder, ActionReader] = WeakKeyDictionary()


class SavedIndexes:
    """Loads and saves the indexes of one catalog. Every method blocks."""

    def __init__(self, tools: Sequence[Tool], cache_dir: Path, resources: Resources | None = None) -> None:
        self._resources = resources or Resources((), {})
        self.tools = tools
        self.cache_dir = cache_dir
        self._known_key: bytes | None = None
        self._lock = threading.Lock()

    def ranker(self) -> Ranker:
        """Loads the saved ranker, or else makes a new one and saves it."""
        file = self.cache_dir / "ranker" / "latest"
        if isinstance(ranker := self._load(file), Ranker):
            ranker.tools = self.tools
        else:
            self._save(file, ranker := Ranker(self.tools, self._resources))
        return ranker

    def dense(self, fingerprint: str) -> Floats | None:
        """Loads the vectors that `save_dense` was given for these tools and that encoder."""
        if not isinstance(found := self._load(self._dense_file(fingerprint)), np.ndarray):
            return None
        mark_used(folder_for(self.cache_dir, fingerprint))
        return found

    def save_dense(self, fingerprint: str, vectors: Floats) -> None:
        self._save(self._dense_file(fingerprint), vectors)

    def actions(self, encoder: Embedder) -> ActionReader:
        """Gives the saved reader, or else a new one. It takes a second to make, so any catalog saves it."""
        file = folder_for(self.cache_dir, encoder.fingerprint) / "actions" / "latest"
        if isinstance(saved := cache.load(file, _code(), _is_part), ActionReader):
            _readers[encoder] = saved
            return saved
        if encoder not in _readers:
            _readers[encoder] = ActionReader(encoder)
        cache.save(file, _code(), _readers[encoder])
        return _readers[encoder]

    def _dense_file(self, fingerprint: str) -> Path:
        """Gives the dense index's file, which lies among its vectors so that it is deleted with them."""
        return folder_for(self.cache_dir, fingerprint) / "catalog" / "latest"

    def _load(self, file: Path) -> object:
        if len(self.tools) < _WORTH_SAVING:
            return None
        return cache.load(file, self._key(), _is_part)

    def _save(self, file: Path, entry: object) -> None:
        if len(self.tools) >= _WORTH_SAVING:
            cache.save(file, self._key(), entry)

    def _key(self) -> bytes:
        with self._lock:
            self._known_key = self._known_key or _key(self.tools, self._resources)
            return self._known_key


def _is_part(module: str, name: str, _: object) -> bool:
    return f"{module}.{name}" in _PARTS


@lru_cache(maxsize=1)
def _code() -> bytes:
    digest = hashlib.sha256(" ".join(map(version, ("bm25s", "numpy", "PyStemmer"))).encode())
    for package in (__file__, resource_model.__file__):
        for module in sorted(Path(package).parent.glob("*.py")):
            digest.update(module.read_bytes())
    return digest.digest()


def _key(tools: Sequence[Tool], resources: Resources) -> bytes:
    """Gives a digest of the code, the settings for resources, and what is read of each tool."""
    digest = hashlib.sha256(_code() + resources.settings.encode())
    for tool in tools:
        taken = [(name, one.get("description"), choices(one)) for name, one in arguments(tool).items()]
        place = (tool.source, tool.document, tool.endpoint.server, tool.method, tool.path, tool.is_write)
        about = (tool.name, tool.description, tool.tags, tool.outputs, tool.schema.get("required"))
        form = (isinstance(tool.returns, list), tool.endpoint.body is None, tool.paging and repr(tool.paging))
        try:
            digest.update(wire.dump((place, about, form, taken)))
        except TypeError:  # A lone surrogate, say.
            digest.update(ascii((place, about, form, taken)).encode())
    return digest.digest()
