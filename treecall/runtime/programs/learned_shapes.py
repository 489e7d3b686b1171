"""The shapes that programs have seen in real replies. Keys can be private, so each owner has their own."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

from treecall.tools import Tool
from treecall.tools.schema.shapes import Shape, field_names, shape_of_example, widened

_MOST = 2000


class LearnedShapes:
    def __init__(self) -> None:
        self._seen: OrderedDict[tuple[str, str, str], Shape] = OrderedDict()

    def learn(self, owner: str, tool: Tool, value: Any) -> None:
        key, seen = (owner, tool.source, tool.name), shape_of_example(value)
        self._seen[key] = widened(self._seen.pop(key, tool.returns), seen)
        if len(self._seen) > _MOST:
            self._seen.popitem(last=False)

    def of(self, owner: str, tool: Tool) -> Shape:
        """What its document says, and what its replies have added."""
        return self._seen.get((owner, tool.source, tool.name), tool.returns)

    def for_prompt(self, owner: str, tools: Iterable[Tool]) -> dict[str, Shape]:
        """A document's own shape stays, since it does not change from run to run."""
        seen = (tool for tool in tools if (owner, tool.source, tool.name) in self._seen)
        return {tool.name: self.of(owner, tool) for tool in seen if not field_names(tool.returns)}
