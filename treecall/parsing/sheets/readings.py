"""Defines what the readers of numbers, dates and text make of one column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Cell: TypeAlias = str | float
"""A cell is text, which is empty if the cell is, or a number that a workbook stored as one."""
Kind: TypeAlias = Literal["text", "number", "date", "bool"]


@dataclass(frozen=True, slots=True)
class Doubt:
    """A doubt says why a column cannot be computed with."""

    cell: Cell
    reason: str
    """The reason continues the sentence "Line 3 has `1.234`, which", and ends with the fix."""


@dataclass(frozen=True, slots=True)
class Parsed:
    """Holds the value of each distinct cell of a column that could be read as a number, or as a date."""

    values: dict[Cell, Any]
    convention: str | None = None
    """This is the decimal mark, or the order of day and month, if the cells prove it."""
    doubt: Doubt | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    """A reading holds a column's values, row by row. With a doubt, they are the cells' text."""

    kind: Kind
    values: Sequence[Any]
    convention: str | None = None
    doubt: Doubt | None = None
    notes: tuple[str, ...] = ()
    """Each note continues the sentence "In the column `price`,"."""
    likely: Sequence[Any] = ()
    """With a doubt, these are the likeliest values, by which a row of totals can still be recognised."""


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")
