"""Describes what a reply is wanted for, so that the right parts of it are kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from treecall.compression.formats.tables import ON_THIS_PAGE
from treecall.tools.http.paging.scheme import Paging, paging_of
from treecall.tools.resources.identities import UNKNOWN, Identity, identity_of_rows
from treecall.tools.tool import Tool

if TYPE_CHECKING:
    from treecall.tools.resources.tables import Tables

Likeness = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
"""A likeness scores how like a question, given with its words, each of some names is. It may block."""


@dataclass(frozen=True, slots=True)
class Focus:
    task: str = ""
    thought: str = ""
    arguments: Mapping[str, object] = field(default_factory=dict)
    is_write: bool = False
    notes: Mapping[str, str] = field(default_factory=dict)
    """This is what the API's document says of the reply's fields, by their keys."""
    identity: Identity = UNKNOWN
    """This says which fields are the key and the names of the reply's records."""
    paging: Paging | None = None
    """This says how the call could have chosen a page."""
    is_page: bool = False
    """The reply is known to be from one page of a list, whatever it says itself."""

    def on(self, tool: Tool, tables: "Tables") -> Self:
        """Gives this focus with what is known of a tool's replies."""
        identity = identity_of_rows(tables, tool)
        return replace(self, notes=tool.field_notes, identity=identity, paging=paging_of(tool))

    def for_rest_of(self, observation: str) -> Self:
        """Gives this focus for reading a shortened reply again, which is stored without its headers."""
        return replace(self, paging=None, is_page=f"items{ON_THIS_PAGE}" in observation)
