"""A large catalog's ranker on disk: working it out again takes a second for every 2,000 tools."""

import hashlib
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from treecall.retriever.ranking import Ranker
from treecall.retriever.text import arguments, choices
from treecall.tools import Tool
from treecall.tools.sources.loading import cache

_WORTH_SAVING = 1000
_PARTS = {
    "treecall.retriever.ranking.Ranker",
    "treecall.retriever.lexical.LexicalIndex",
    "treecall.retriever.evidence.Evidence",
    "treecall.retriever.prerequisites.Need",
    "bm25s.BM25",
    "numpy.dtype",
    "numpy._core.numeric._frombuffer",
}


def ranker_for(tools: Sequence[Tool], cache_dir: Path) -> Ranker:
    if len(tools) < _WORTH_SAVING:
        return Ranker(tools)
    import_module("bm25s")  # A cache file may name only what is imported.
    file, key = cache_dir / "ranker" / "latest", _key(tools)
    ranker = cache.load(file, key, lambda module, name, _: f"{module}.{name}" in _PARTS)
    if isinstance(ranker, Ranker):
        ranker.tools = tools
    else:
        cache.save(file, key, ranker := Ranker(tools))
    return ranker


def _key(tools: Sequence[Tool]) -> bytes:
    """Covers the code, and all that it reads of a tool."""
    digest = hashlib.sha256(" ".join(map(version, ("bm25s", "numpy", "PyStemmer"))).encode())
    for module in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(module.read_bytes())
    for tool in tools:
        taken = [(name, one.get("description"), choices(one)) for name, one in arguments(tool).items()]
        place = (tool.source, tool.document, tool.endpoint.server, tool.method, tool.path, tool.is_write)
        about = (tool.name, tool.description, tool.tags, tool.outputs, tool.schema.get("required"))
        digest.update(ascii((place, about, taken)).encode())
    return digest.digest()
