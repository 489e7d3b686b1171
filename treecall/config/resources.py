"""Defines what a source says of one of its tables, in place of what would be inferred."""

from typing import Literal

from pydantic import Field

from treecall.config.section import Section, Several

Operation = str | Literal[False] | None
"""A tool's name, or a method and a path. False says that there is no such operation."""


class ResourceConfig(Section):
    listing: str | None = Field(None, alias="list")
    """This operation lists the records. If it is another table's, that table is renamed."""
    get: Operation = None
    """This operation fetches one record. `false` means none, here and below."""
    create: Operation = None
    """This operation creates a record."""
    update: Operation = None
    """This operation changes a record."""
    delete: Operation = None
    """This operation deletes a record."""
    actions: dict[str, str | Literal[False]] = Field(default_factory=dict)
    """Map each action's name to an operation."""
    parent: str | Literal[False] | None = None
    """Name the parent's table."""
    parent_argument: str | None = None
    """This argument takes the parent's key, if the path does not."""
    key: Several[str] = ()
    """These fields fill a record's path. They count as proved.

    Nested fields are dotted.
    """
    names: Several[str] = ()
    """People know a record by these fields, the best first."""
    rows: str | None = None
    """This dotted path leads to the list's records."""
    single: bool | None = None
    """The list's reply is one record."""
    references: dict[str, str | Literal[False]] = Field(default_factory=dict)
    """Map a field to the table that it refers to.

    A table of another source is written `source.table`.
    """
    filters: dict[str, str | Literal[False]] = Field(default_factory=dict)
    """Map a column to the argument that filters exactly by it."""
    arguments: dict[str, str | int | bool | None] = Field(default_factory=dict)
    """These go with every listing. Null withholds one."""
    hidden: bool = False
    """The table is left out."""
