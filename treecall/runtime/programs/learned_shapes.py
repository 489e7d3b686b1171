"""Remembers the shapes that programs have seen in replies.

Keys can be private, so each owner has their own.
"""

from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

from treecall.tools import Tool
from treecall.tools.schema.shapes import ANY, Shape, field_names, shape_of_example, widened

_MOST = 2000


class LearnedShapes:
    def __init__(self) -> None:
        self._seen: OrderedDict[tuple[str, str, str], Shape] = OrderedDict()
        self._latest: dict[tuple[str, str, str], Shape] = {}

    def learn(self, owner: str, tool: Tool, value: Any) -> None:
        key, seen = (owner, tool.source, tool.name), shape_of_example(value)
        self._seen[key] = widened(self._seen.pop(key, tool.returns), seen)
        self._latest[key] = seen
        if len(self._seen) > _MOST:
            del self._latest[self._seen.popitem(last=False)[0]]

    def latest(self, owner: str, tool: Tool) -> Shape:
        """Gives the shape of a tool's last reply, which lacks the fields that only its document has."""
        return self._latest.get((owner, tool.source, tool.name), ANY)

    def of(self, owner: str, tool: Tool) -> Shape:
        """Gives the shape that a tool's document declares, with what its replies have added."""
        return self._seen.get((owner, tool.source, tool.name), tool.returns)

    def for_prompt(self, owner: str, tools: Iterable[Tool]) -> dict[str, Shape]:
        """Gives learned shapes for the tools whose documents declare no fields.

        A document's own shape stays, since it does not change from run to run.
        """
        seen = (tool for tool in tools if (owner, tool.source, tool.name) in self._seen)
        return {tool.name: self.of(owner, tool) for tool in seen if not field_names(tool.returns)}
