"""Defines the table that every format is read into, with the limits on its size."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from treecall.errors import RequestError

MAX_ROWS = 1_048_576
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
_QUOTED_CHARS = 60


@dataclass(frozen=True, slots=True)
class Sheet:
    """A sheet is one table of a file."""

    name: str
    """The name is the worksheet's title or the JSON member's name, and is empty for a file's only table."""
    columns: tuple[str, ...]
    """The names are never empty, and are unique without regard to case."""
    rows: list[tuple[Any, ...]]
    """A value is None, a bool, a number, text, or a list or dict from JSON. A date is ISO 8601 text."""
    notes: tuple[str, ...]
    """These sentences tell the user what was passed over, converted or left as text."""
    ambiguous: Mapping[str, str]
    """For each column that must not be computed with, this names a line, its value and the fix."""

    def as_csv(self, most_rows: int | None = None) -> str:
        """Writes the table as plain CSV: one header, commas, decimal points and ISO dates."""
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(self.columns)
        writer.writerows(self.rows[:most_rows])
        return text.getvalue()


def check_size(label: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (max(cells, rows * columns), MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise RequestError(f"{label} is over the limit of {limit:,} {what}; split it, or delete some")


def unique_names(headings: Iterable[str]) -> tuple[str, ...]:
    """Makes a unique name of each heading. A missing one becomes `column_3`, and a repeated one `name_2`."""
    wanted = [" ".join(unicodedata.normalize("NFC", heading).split()) for heading in headings]
    written = {name.casefold() for name in wanted}
    names: dict[str, str] = {}
    for position, heading in enumerate(wanted, 1):
        name = stem = heading or f"column_{position}"
        count = 1
        while name.casefold() in names or (name != heading and name.casefold() in written):
            count += 1
            name = f"{stem}_{count}"
        names[name.casefold()] = name
    return tuple(names.values())


def quoted(value: object) -> str:
    """Quotes a value for a message, on one line, and cuts it if it is long."""
    text = " ".join(str(value).split())
    if len(text) > _QUOTED_CHARS:
        text = text[:_QUOTED_CHARS] + "…"
    return f"`{text}`"
