"""Works out whether the masks in the rows that a statement has read can have changed what it comes to."""

import re
from dataclasses import replace

from treecall.errors import InvalidCall
from treecall.runtime.log.events import ResultTable
from treecall.runtime.tables.requests import Pages
from treecall.tools.auth.masks import masked_fields, notice_of_masks
from treecall.tools.resources import records
from treecall.tools.resources.index import Resources
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded
from treecall.tools.tool import Tool

_WORD = re.compile(r"\w+")
_CONDITIONS = re.compile(r"\b(?:select|from|where|using)\b.*", re.IGNORECASE | re.DOTALL)


class MasksRead:
    """Holds the fields in which one statement has met a mask."""

    def __init__(self, tables: Tables, resources: Resources) -> None:
        self._tables = tables
        self._resources = resources
        self._fields: dict[str, str] = {}
        """This has the tool that gave each masked field, by the field's folded name."""
        self._in_identities: list[str] = []
        """These tools gave a mask in a key or a name, which a statement uses without naming them."""

    def add(self, tool: Tool, pages: Pages) -> None:
        use = self._resources.use_of(tool)
        table = self._tables.of(use.resource) if use else None
        identities = [*table.key, *((name,) for name in table.names)] if table else []
        for value in pages.values:
            for path in set(masked_fields(records.at(value, pages.path or ()))):
                self._fields.update((folded(name), tool.name) for name in path)
                if not path or any(path[-len(one) :] == one for one in identities):
                    self._in_identities.append(tool.name)

    def noted(self, statement: str, table: ResultTable) -> ResultTable:
        """Gives a query's table, which is not `complete` if a mask may have changed it."""
        if notice := self._notice(statement):
            return replace(table, complete=False, notes=(notice, *table.notes))
        return table

    def check_write(self, statement: str) -> None:
        """Raises `InvalidCall` if a mask may have chosen the rows. A masked field may still be set."""
        conditions = _CONDITIONS.search(statement)
        if notice := self._notice(conditions[0] if conditions else ""):
            raise InvalidCall(f"Nothing was changed, since the rows are not all known. {notice}")

    def _notice(self, sql: str) -> str:
        named = [self._fields[word] for word in map(folded, _WORD.findall(sql)) if word in self._fields]
        tools = [*named, *self._in_identities]
        return notice_of_masks(tools[0]) if tools else ""
