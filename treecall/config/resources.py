"""What a source says of one of its tables, in place of what would be inferred."""

from typing import Literal

from pydantic import Field

from treecall.config.section import Section, Several

Operation = str | Literal[False] | None
"""A tool's name, or a method and a path. False says that there is no such operation."""


class ResourceConfig(Section):
    listing: str | None = Field(None, alias="list")
    """With an operation that no table has, this adds a table. With one that a table has, it renames that."""
    get: Operation = None
    create: Operation = None
    update: Operation = None
    delete: Operation = None
    actions: dict[str, str | Literal[False]] = Field(default_factory=dict)
    parent: str | Literal[False] | None = None
    parent_argument: str | None = None
    """The list's argument that takes the parent's key, if that is not in its path."""
    key: Several[str] = ()
    """The fields that fill the placeholders of a record's path, dotted if they are nested."""
    names: Several[str] = ()
    rows: str | None = None
    """The dotted path of the records in the list's reply."""
    single: bool | None = None
    references: dict[str, str | Literal[False]] = Field(default_factory=dict)
    """By field, the table whose records it names."""
    filters: dict[str, str | Literal[False]] = Field(default_factory=dict)
    """By column, the list's argument that filters exactly by it."""
    arguments: dict[str, str | int | bool | None] = Field(default_factory=dict)
    """Sent whenever the table is listed. Null keeps an argument from being sent."""
    hidden: bool = False
