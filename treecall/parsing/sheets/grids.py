"""Takes the table out of a grid of cells, and says what else was there."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, zip_longest
from typing import Any

from treecall.errors import RequestError
from treecall.parsing.sheets.columns import kind_of, read_columns, remarks, trimmed
from treecall.parsing.sheets.headers import SAMPLE_ROWS, Row, filled, find_header, heads_values
from treecall.parsing.sheets.readings import Cell, Reading, text_of
from treecall.parsing.sheets.sheet import Sheet, check_size, quoted, unique_names
from treecall.parsing.sheets.totals import find_totals

_MOST_NAMED = 5
_MOST_FOOTNOTES = 10


@dataclass(frozen=True, slots=True)
class Grid:
    """A grid holds the cells of a text file or a worksheet, as they stand."""

    label: str
    """Errors name the grid by this label."""
    name: str
    unit: str
    """Messages call a row by this word, which is "line" in a text file."""
    rows: Sequence[Row]
    lines: list[int]
    """Each row has this number in an editor or a spreadsheet."""


def sheet_of(grid: Grid) -> Sheet | None:
    """Finds the table in a grid, or returns None if the grid has no values."""
    check_size(grid.label, rows=len(grid.rows) - 1, columns=max(map(len, grid.rows), default=0))
    table = _Table(grid)
    if not table.lines:
        return None
    table.take_header()
    table.drop_footnotes()
    table.check_gaps()
    return table.sheet()


class _Table:
    """Holds a grid by columns, while the rows that are not records are taken out of it."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._columns: list[Sequence[Cell]] = [trimmed(one) for one in zip_longest(*grid.rows, fillvalue="")]
        self._names: list[str] = []
        self._notes: list[str] = []
        self.lines = grid.lines if self._columns else []
        self._lengths = dict(zip(grid.lines, map(len, grid.rows), strict=True))
        empty = set(self._rows_like([""] * len(self._columns)))
        self._after_gap = {grid.lines[row + 1] for row in empty if row + 1 < len(grid.lines)}
        self._drop(empty)

    def take_header(self) -> None:
        rows = [self._row(index) for index in range(min(len(self.lines), SAMPLE_ROWS))]
        header = find_header(rows, [line in self._after_gap for line in self.lines[:SAMPLE_ROWS]])
        self._names = header.names
        self._check_lengths(header.start)
        self._note(range(header.start), "above the header")
        if header.start == header.end:
            self._notes.append("The table has no header, so its columns are numbered.")
            self._drop(set(range(header.start)))
            return
        self._note(range(header.start + 1, header.end), "as part of the header")
        repeats = [row for row in self._rows_like(rows[header.start]) if row >= header.end]
        if filled(rows[header.start]) == 1:
            repeats = []
        self._note(repeats, "as a repeat of the header")
        self._drop({*range(header.end), *repeats})

    def drop_footnotes(self) -> None:
        """Drops the footnotes, which are lone texts at the end of the table, below an empty row."""
        if len(self._names) - self._names.count("") < 2:
            return
        end = first = len(self.lines)
        for index in range(end - 1, max(end - 1 - _MOST_FOOTNOTES, 0), -1):
            if [kind_of(cell) for cell in self._row(index) if cell != ""] != ["text"]:
                break
            if self.lines[index] in self._after_gap:
                first = index
        if first < end and filled(self._row(first - 1)) > 1:
            self._note(range(first, end), "below the table")
            self._drop(set(range(first, end)))

    def check_gaps(self) -> None:
        """Refuses a second table below the first, whose rows would pass for records."""
        for index in compress(range(len(self.lines) - 1), map(self._after_gap.__contains__, self.lines)):
            row = self._row(index)
            if not index or filled(row) < 2:
                continue
            if heads_values(row, self._row(index + 1)) and heads_values(row, self._row(index - 1)):
                raise RequestError(
                    f"{self._grid.label}, {self._place(index)} seems to start a second table; give each "
                    "table a file or a worksheet of its own, or remove the empty row above it"
                )

    def sheet(self) -> Sheet:
        used = [bool(name) or filled(one) > 0 for name, one in zip(self._names, self._columns, strict=True)]
        names = unique_names(compress(self._names, used))
        self._columns = list(compress(self._columns, used))
        readings, doubts = self._without_totals(names)
        notes, ambiguous = remarks(names, readings, self._place)
        rows: list[tuple[Any, ...]] = list(zip(*(reading.values for reading in readings), strict=True))
        return Sheet(self._grid.name, names, rows, (*self._notes, *notes), doubts | ambiguous)

    def _without_totals(self, names: Sequence[str]) -> tuple[list[Reading], dict[str, str]]:
        readings = read_columns(self._columns)
        if not self.lines:
            return readings, {}
        totals = find_totals(readings, is_apart=self.lines[-1] in self._after_gap)
        if totals.rows:
            self._note(totals.rows, "as totals")
            self._drop(set(totals.rows))
            return read_columns(self._columns), {}
        doubts = {
            names[
                column
            ]: f"{self._place(-1).capitalize()} has {quoted(text_of(self._columns[column][-1]))}, "
            "which may be a record's or a total; remove the row if it has totals, or else move it up."
            for column in totals.doubtful
        }
        self._notes += list(doubts.values())[:1]
        return readings, doubts

    def _check_lengths(self, header: int) -> None:
        """Refuses a row that is longer than the header, as when a value holds a delimiter without quotes."""
        width = self._lengths[self.lines[header]]
        for column in self._columns[width:]:
            for index in compress(range(header, len(column)), column[header:]):
                raise RequestError(
                    f"{self._grid.label}, {self._place(index)} has more cells than the header, such as "
                    f"{quoted(column[index])}; put quotes around a value with a delimiter, or name the column"
                )

    def _row(self, index: int) -> Row:
        return [column[index] for column in self._columns]

    def _rows_like(self, row: Row) -> Sequence[int]:
        found: Sequence[int] = range(len(self.lines))
        for column, cell in zip(self._columns, row, strict=True):
            if cell not in column:
                return []
            found = [index for index in found if column[index] == cell]
        return found

    def _place(self, index: int) -> str:
        return f"{self._grid.unit} {self.lines[index]}"

    def _note(self, rows: Sequence[int], why: str) -> None:
        for index in rows[:_MOST_NAMED]:
            cells = ", ".join(text_of(cell) for cell in self._row(index) if cell != "")
            self._notes.append(f"{self._place(index).capitalize()} was passed over {why}: {quoted(cells)}.")
        if more := rows[_MOST_NAMED:]:
            self._notes.append(f"So were {len(more):,} more, up to {self._place(more[-1])}.")

    def _drop(self, rows: set[int]) -> None:
        if rows:
            kept = [True] * len(self.lines)
            for row in rows:
                kept[row] = False
            self._columns = [list(compress(column, kept)) for column in self._columns]
            self.lines = list(compress(self.lines, kept))
