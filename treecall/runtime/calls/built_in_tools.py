"""Defines the tools that the runtime answers itself: finding more tools, and reading more of a reply."""

from collections.abc import Collection, Mapping
from typing import Any

from treecall.compression import READ_REPLY, Focus
from treecall.errors import InvalidCall
from treecall.retriever import Retriever
from treecall.runtime.calls.observer import Observer
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.store import Kept
from treecall.runtime.run_files import RunFiles
from treecall.runtime.tree import Result
from treecall.tools import Tool
from treecall.tools.schema.arguments import checked

_FOUND_AT_ONCE = 5

SEARCH_TOOLS = Tool(
    name="search_tools",
    source=READ_REPLY.source,
    method="GET",
    path="/tools",
    built_in=True,
    description="Find more tools, when none of these can do what is needed.",
    schema={
        "type": "object",
        "properties": {"query": {"type": "string", "minLength": 1, "description": "What the tool should do"}},
        "required": ["query"],
        "additionalProperties": False,
    },
)
BUILT_IN = {tool.name: tool for tool in (SEARCH_TOOLS, READ_REPLY)}


class BuiltIn:
    def __init__(self, journal: Journal, retriever: Retriever, observer: Observer, files: RunFiles) -> None:
        self._files = files
        self._journal = journal
        self._retriever = retriever
        self._observer = observer
        self._limit = journal.task.budget.observation_tokens

    async def call(
        self, tool: Tool, arguments: Mapping[str, Any], focus: Focus, known: Collection[str]
    ) -> Result:
        """Answers a call to a built-in tool. Raises `InvalidCall` if the call cannot be answered."""
        arguments = checked(tool, arguments)
        if tool is SEARCH_TOOLS:
            return await self._search(arguments["query"], known)
        return await self._read(arguments, focus)

    async def _search(self, query: str, known: Collection[str]) -> Result:
        hits = await self._retriever.search(
            query, _FOUND_AT_ONCE + len(known), self._journal.task.access.limit
        )
        found = tuple(hit.tool.name for hit in hits if hit.tool.name not in known)[:_FOUND_AT_ONCE]
        text = f"You can now also call: {', '.join(found)}." if found else "There are no other tools."
        return Result(await self._observer.fit(text, limit=self._limit), ok=bool(found), adds=found)

    async def _read(self, arguments: Mapping[str, Any], focus: Focus) -> Result:
        handle = arguments["reply"]
        is_file = handle in self._files.known
        kept = (
            Kept(handle, await self._files.as_reply(handle), ())
            if is_file
            else await self._journal.kept(handle)
        )
        if kept is None:
            raise InvalidCall(
                f"There is no reply {handle[:40]!r}. Use the name that a shortened result gives."
            )
        results = (result for node in self._journal.state.nodes for result in node.results)
        focus = focus.for_rest_of(next((one.observation for one in results if one.reply == handle), ""))
        return Result(await self._observer.read_part(kept, arguments, self._limit, focus), ok=True)
