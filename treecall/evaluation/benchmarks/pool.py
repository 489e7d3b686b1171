"""Searches a benchmark's own APIs with the configured retriever."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from treecall.retriever import Retriever
from treecall.runtime.service import Runtime
from treecall.tools import Tool


class Pool:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tuple(tools)
        self._retrievers: WeakKeyDictionary[Runtime, Retriever] = WeakKeyDictionary()

    async def index(self, runtime: Runtime) -> None:
        if runtime not in self._retrievers:
            config = runtime.config
            self._retrievers[runtime] = Retriever(self.tools, config.retrieval, config.data_dir / "index")
            await self._retrievers[runtime].build()

    async def best(self, query: str, runtime: Runtime) -> Tool | None:
        hits = await self._retrievers[runtime].search(query, 1) if query.strip() else []
        return hits[0].tool if hits else None
