"""A large catalog's indexes on disk: working them out again takes a second for every 2,000 tools."""

import hashlib
import threading
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import orjson

from treecall.retriever.actions import ActionReader
from treecall.retriever.encoder import Floats
from treecall.retriever.ranking import Ranker
from treecall.retriever.text import arguments, choices
from treecall.retriever.vectors import folder_for, mark_used
from treecall.tools import Tool
from treecall.tools.sources.loading import cache

_WORTH_SAVING = 1000
_PARTS = {
    "treecall.retriever.actions.ActionReader",
    "treecall.retriever.ranking.Ranker",
    "treecall.retriever.lexical.LexicalIndex",
    "treecall.retriever.evidence.Evidence",
    "treecall.retriever.prerequisites.Need",
    "numpy.dtype",
    "numpy._core.numeric._frombuffer",
}


class SavedIndexes:
    """Everything here blocks."""

    def __init__(self, tools: Sequence[Tool], cache_dir: Path) -> None:
        self.tools = tools
        self.cache_dir = cache_dir
        self._known_key: bytes | None = None
        self._lock = threading.Lock()

    def ranker(self) -> Ranker:
        """The saved one, or else a new one, which is saved."""
        file = self.cache_dir / "ranker" / "latest"
        if isinstance(ranker := self._load(file), Ranker):
            ranker.tools = self.tools
        else:
            self._save(file, ranker := Ranker(self.tools))
        return ranker

    def dense(self, fingerprint: str) -> tuple[Floats, ActionReader] | None:
        """What `save_dense` was given for these tools and that encoder."""
        if not isinstance(found := self._load(self._dense_file(fingerprint)), tuple):
            return None
        mark_used(folder_for(self.cache_dir, fingerprint))
        return found

    def save_dense(self, fingerprint: str, vectors: Floats, actions: ActionReader) -> None:
        self._save(self._dense_file(fingerprint), (vectors, actions))

    def _dense_file(self, fingerprint: str) -> Path:
        """Among the vectors that it is made from, so that it is deleted with them."""
        return folder_for(self.cache_dir, fingerprint) / "catalog" / "latest"

    def _load(self, file: Path) -> object:
        if len(self.tools) < _WORTH_SAVING:
            return None
        return cache.load(file, self._key(), lambda module, name, _: f"{module}.{name}" in _PARTS)

    def _save(self, file: Path, entry: object) -> None:
        if len(self.tools) >= _WORTH_SAVING:
            cache.save(file, self._key(), entry)

    def _key(self) -> bytes:
        with self._lock:
            self._known_key = self._known_key or _key(self.tools)
            return self._known_key


def _key(tools: Sequence[Tool]) -> bytes:
    """Covers the code, and all that it reads of a tool."""
    digest = hashlib.sha256(" ".join(map(version, ("bm25s", "numpy", "PyStemmer"))).encode())
    for module in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(module.read_bytes())
    for tool in tools:
        taken = [(name, one.get("description"), choices(one)) for name, one in arguments(tool).items()]
        place = (tool.source, tool.document, tool.endpoint.server, tool.method, tool.path, tool.is_write)
        about = (tool.name, tool.description, tool.tags, tool.outputs, tool.schema.get("required"))
        try:
            digest.update(orjson.dumps((place, about, taken)))
        except TypeError:  # A lone surrogate, say.
            digest.update(ascii((place, about, taken)).encode())
    return digest.digest()
