"""Tracks the tools on offer: a run's first ones, those that results added, and stand-ins for retired ones."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from treecall.models.dialects.programs import RUN_PROGRAM, RUN_SQL
from treecall.retriever import Retriever
from treecall.retriever.text import summary
from treecall.runtime.calls.built_in_tools import BUILT_IN
from treecall.runtime.calls.client_tools import as_tool
from treecall.runtime.log.events import ToolRetired, ToolsOffered
from treecall.runtime.log.fold import ToolChange
from treecall.runtime.log.journal import Journal
from treecall.runtime.tree import Result
from treecall.tools import Catalog, Tool

_ALTERNATIVES = 2
_CANDIDATES = 30


class Offer:
    """An offer reads the tool names in a run's log as tools of today's catalog."""

    def __init__(self, journal: Journal, catalog: Catalog, retriever: Retriever) -> None:
        self._journal = journal
        self._catalog = catalog
        self._retriever = retriever
        self.client = {one.name: as_tool(one) for one in journal.task.client_tools}
        self.tables = catalog.tables(journal.task.access.allows, journal.task.access.scope)

    @cached_property
    def first(self) -> tuple[Tool, ...]:
        offered = self._journal.recall(ToolsOffered)
        assert offered is not None
        return self._named(offered.tools)

    @property
    def late(self) -> tuple[Tool, ...]:
        return self._brought_by(self._journal.state.tool_changes)

    @property
    def retired(self) -> frozenset[str]:
        return _retired_by(self._journal.state.tool_changes)

    def added_by(self, results: Iterable[Result]) -> tuple[Tool, ...]:
        return self._named({name: None for result in results if result.adds for name in result.adds})

    def after(self, results: Iterable[Result]) -> dict[str, Tool]:
        """Gives the tools on offer after these results, by name.

        Retired tools are among them: they are refused, but stay in the prompt, whose prefix is cached.
        """
        return {tool.name: tool for tool in (*self.first, *self.added_by(results), *self.late)}

    def callable_after(self, changes: Sequence[ToolChange]) -> dict[str, Tool]:
        retired = _retired_by(changes)
        return {t.name: t for t in (*self.first, *self._brought_by(changes)) if t.name not in retired}

    def was_offered(self, name: str) -> bool:
        offered = self._journal.recall(ToolsOffered)
        return offered is not None and name in offered.tools

    def _brought_by(self, changes: Iterable[ToolChange]) -> tuple[Tool, ...]:
        names = dict.fromkeys(name for change in changes for name in change.alternatives)
        return tuple(tool for tool in self._named(names) if tool not in self.first)

    async def similar_to(self, name: str) -> tuple[str, ...]:
        """Names the tools that could replace one: the best few, then those on offer from their APIs."""
        task, failed = self._journal.task, self._catalog.tools.get(name)
        query = task.requests[-1]
        if failed:
            query = f"{query.rstrip('.?! ')} {name} {summary(failed)}"
        hits = await self._retriever.search(query, _CANDIDATES, task.access.limit)
        tools = (hit.tool for hit in hits if task.tools is None or hit.tool.name in task.tools)
        alike = [t for t in tools if t is not failed and t.is_write == bool(failed and failed.is_write)]
        use = self._catalog.resources.use_of(failed) if failed else None
        if use:  # A collection and its items hold the same data.
            kin = {tool.name for _, tool in use.resource.operations}
            alike.sort(key=lambda tool: tool.name not in kin)
        best, known = alike[:_ALTERNATIVES], self.after(())
        sources = {tool.source for tool in best}
        rest = (tool for tool in alike[_ALTERNATIVES:] if tool.name in known and tool.source in sources)
        return tuple(tool.name for tool in (*best, *rest))

    def _named(self, names: Iterable[str]) -> tuple[Tool, ...]:
        """Gives the named tools that still exist. A resumed run may name one that a reload has taken away."""
        return tuple(filter(None, map(self._tool, names)))

    def _tool(self, name: str) -> Tool | None:
        if own := self.client.get(name) or BUILT_IN.get(name):
            return own
        tool = self._catalog.tools.get(name)
        if tool is None or self._journal.task.sql is not None:  # An API's own operation keeps its name.
            return {one.name: one for one in (RUN_PROGRAM, RUN_SQL)}.get(name)
        return tool if self._journal.task.access.allows(tool) else None


def _retired_by(changes: Iterable[ToolChange]) -> frozenset[str]:
    return frozenset(change.tool for change in changes if isinstance(change, ToolRetired))
