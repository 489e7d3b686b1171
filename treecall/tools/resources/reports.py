"""Describes a table as clients see it."""

from typing import Self

from pydantic import BaseModel, Field

from treecall.tools.resources.columns import Type
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables


class ColumnReport(BaseModel):
    name: str
    type: Type
    writable: bool
    references: str | None = Field(description="The table whose records it names.")


class TableReport(BaseModel):
    name: str
    source: str
    parent: str | None
    key: list[str] = Field(description="The columns that tell the rows of one parent apart.")
    columns: list[ColumnReport]
    actions: list[str]
    names: list[str] = Field(description="The columns by which people know a row, the best first.")
    operations: dict[str, str] = Field(description="By role, the tool that lists, gets or changes rows.")
    why: list[str]

    @classmethod
    def of(cls, table: Table, tables: Tables) -> Self:
        """Reports on a table, and leaves out the operations that the caller may not use."""
        resource = table.resource
        allowed = [(role, tool) for role, tool in resource.operations if tables.allows(tool)]
        may_write = any(tool.is_write for _, tool in allowed)
        columns = [
            ColumnReport(
                name=one.name,
                type=one.type,
                writable=may_write and table.is_writable(one),
                references=one.reference.resource.name if one.reference else None,
            )
            for one in table.columns.values()
        ]
        return cls(
            name=resource.name,
            source=resource.source,
            parent=resource.parent.name if resource.parent else None,
            key=list(table.key_columns),
            columns=columns,
            actions=[name for name, tool in resource.actions.items() if tables.allows(tool)],
            names=list(table.names),
            operations={role: tool.name for role, tool in reversed(allowed) if role != "action"},
            why=[*resource.reasons, *_on_key(table)],
        )


def _on_key(table: Table) -> list[str]:
    resource, key = table.resource, " and ".join(f"`{one}`" for one in table.key_columns)
    wanted = "/".join(f"{{{one}}}" for one in resource.key_arguments)
    if not wanted or resource.overrides.key:
        return []
    if not key:
        return [f"No field is known to fill {wanted} yet."]
    if table.facts.key:
        return [f"Fetching a record by {key} gave the same one back, which proves the key."]
    return [f"By name and type, {key} should fill {wanted}. That has not been proved yet."]
