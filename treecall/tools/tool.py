"""A tool: one operation of an API, whatever kind of document described it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from treecall.config.sources import PagingConfig
from treecall.tools.http.endpoint import Endpoint
from treecall.tools.schema.json_schema import Schema, self_contained
from treecall.tools.schema.shapes import ANY, Shape

READ_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY"})

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class Tool:
    name: str
    source: str
    method: str
    path: str
    document: str = ""
    """Which of its source's files describes it, when there are several: a relative path."""
    description: str = ""
    """The summary on the first line, then the rest."""
    source_notes: str = field(default="", repr=False)
    """What its source says of all its tools, such as an MCP server's `instructions`. Not the operator's."""
    tags: tuple[str, ...] = ()
    read_only: bool = False
    """The source vouches that this changes nothing, whatever its method."""
    mutating: bool = False
    """The operator says that this changes something, whatever its method and its source say."""
    built_in: bool = False
    """The runtime answers it itself."""
    outputs: tuple[str, ...] = field(default=(), repr=False)
    """Dotted paths to the fields of a successful reply, shallowest first. Arrays add nothing to a path."""
    returns: Shape = field(default=ANY, repr=False)
    """Of a successful reply, as far as the document says."""
    field_notes: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The start of what the document says of its replies' fields, by key. Its tools share them."""
    paging: PagingConfig | None = field(default=None, repr=False)
    """What its source says, in place of what would be inferred."""
    schema: Schema = field(default_factory=lambda: {"type": "object", "properties": {}}, repr=False)
    """The arguments. Its `#/$defs/...` references may point into `definitions`."""
    definitions: Mapping[str, Schema] = field(default_factory=dict, repr=False)
    """Shared by all the tools of a document."""
    endpoint: Endpoint = field(default=Endpoint(), repr=False)

    @property
    def is_write(self) -> bool:
        if self.mutating:
            return True
        return not self.read_only and self.method.upper() not in READ_METHODS

    @cached_property
    def parameters(self) -> Schema:
        """The full, self-contained JSON Schema 2020-12 of the arguments. Shared: do not change it."""
        return self_contained(self.schema, self.definitions)


class Skipped(NamedTuple):
    """An operation that could not be imported."""

    source: str
    operation: str
    reason: str


def per_tool(compute: Callable[[Tool], T]) -> Callable[[Tool], T]:
    """Cache a function's result for as long as the tool lives."""
    results: WeakKeyDictionary[Tool, T] = WeakKeyDictionary()

    @wraps(compute)
    def cached(tool: Tool) -> T:
        if tool not in results:
            results[tool] = compute(tool)
        return results[tool]

    return cached
