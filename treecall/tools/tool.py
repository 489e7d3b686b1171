"""A tool is one operation of an API, whatever kind of document described it."""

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
    """If the source has several files, this is the relative path of the one that describes the tool."""
    description: str = ""
    """The description has the summary on its first line, and then the rest."""
    source_notes: str = field(default="", repr=False)
    """The source itself, not the operator, says this of all its tools, as in MCP's `instructions`."""
    tags: tuple[str, ...] = ()
    read_only: bool = False
    """The source vouches that the tool changes nothing, whatever its method."""
    mutating: bool = False
    """The operator says that the tool changes something, whatever its method and its source say."""
    built_in: bool = False
    """The runtime answers calls to the tool itself."""
    outputs: tuple[str, ...] = field(default=(), repr=False)
    """These dotted paths lead to a successful reply's fields, shallowest first. Arrays add no segment."""
    returns: Shape = field(default=ANY, repr=False)
    """This is the shape of a successful reply, as far as the document says."""
    field_notes: Mapping[str, str] = field(default_factory=dict, repr=False)
    """This has the start of what the document says of each reply field, by key. All its tools share it."""
    paging: PagingConfig | None = field(default=None, repr=False)
    """This is how the source's settings say that the tool pages, in place of what would be inferred."""
    schema: Schema = field(default_factory=lambda: {"type": "object", "properties": {}}, repr=False)
    """This is the schema of the arguments. Its `#/$defs/...` references may point into `definitions`."""
    definitions: Mapping[str, Schema] = field(default_factory=dict, repr=False)
    """All the tools of a document share these definitions."""
    endpoint: Endpoint = field(default=Endpoint(), repr=False)

    @property
    def is_write(self) -> bool:
        if self.mutating:
            return True
        return not self.read_only and self.method.upper() not in READ_METHODS

    @cached_property
    def parameters(self) -> Schema:
        """Gives the arguments' full, self-contained JSON Schema 2020-12. Do not change the shared result."""
        return self_contained(self.schema, self.definitions)


class Skipped(NamedTuple):
    """Describes an operation that could not be imported."""

    source: str
    operation: str
    reason: str


def per_tool(compute: Callable[[Tool], T]) -> Callable[[Tool], T]:
    """Caches a function's result for as long as the tool lives."""
    results: WeakKeyDictionary[Tool, T] = WeakKeyDictionary()

    @wraps(compute)
    def cached(tool: Tool) -> T:
        if tool not in results:
            results[tool] = compute(tool)
        return results[tool]

    return cached
