"""Splits text with commas, semicolons, tabs or bars into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile

from treecall.errors import RequestError
from treecall.parsing.sheets.grids import Grid, sheet_of
from treecall.parsing.sheets.sheet import MAX_CELLS, Sheet, check_size

# Commas are the most common inside values, so they lose a tie.
_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\x1f"
_SAMPLE_CHARS = 100_000
_SAMPLE_ROWS = 100
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_SPLIT_NUMBER = re.compile(r"\W*[\d. ]+(,\d+)+(\.\d+)?\W*")


def delimiter_of(text: str) -> str:
    """Finds the delimiter that splits the first lines most evenly, and none for a single column."""
    samples = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(samples, key=lambda one: _evenness(samples[one]))
    return _NO_DELIMITER if _is_one_column(samples[delimiter], delimiter) else delimiter


def delimited_sheet(text: str, name: str) -> Sheet:
    if declared := _DECLARATION.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = delimiter_of(text)
    if len(text) > MAX_CELLS:
        check_size(name, rows=max(text.count("\n"), text.count("\r")) - 1, cells=text.count(delimiter))
    try:
        rows, lines = _split(text, delimiter, name)
    except RequestError:
        # The csv module allows spaces before a quoted cell, but not after it.
        padding = re.compile(rf'" +(?=[{re.escape(delimiter)}\r\n]|\Z)')
        rows, lines = _split(padding.sub('"', text), delimiter, name)
    if sheet := sheet_of(Grid(name, "", "line", rows, lines)):
        return sheet
    raise RequestError(f"{name} has only empty cells; export it again")


def _split(text: str, delimiter: str, name: str) -> tuple[list[tuple[str, ...]], list[int]]:
    """Splits text into rows, and gives the line on which each of them starts."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
    )
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(tuple(row))  # The garbage collector stops tracking a tuple of texts.
            lines.append(reader.line_num + 1)
    except csv.Error:
        raise RequestError(
            f"{name}, line {lines[-1]} has a quote that does not close at the end of its cell, or a cell of "
            f'over {csv.field_size_limit():,} characters; write a quote inside quotes as ""'
        ) from None
    return rows, lines[:-1]


def _sample(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    start = io.StringIO(text[:_SAMPLE_CHARS], newline="")
    with suppress(csv.Error):
        for row in csv.reader(start, delimiter=delimiter, skipinitialspace=True):
            if any(row):
                rows.append(row)
            if len(rows) == _SAMPLE_ROWS:
                break
    return rows


def _evenness(rows: Sequence[list[str]]) -> float:
    """Scores a delimiter by the rows that it makes.

    A row that it splits counts for it, and counts twice if it has the usual width. An unsplit row below the
    first split one counts against it.
    """
    widths = Counter(len(row) for row in dropwhile(lambda row: len(row) == 1, rows))
    unsplit = widths.pop(1, 0)
    if not widths:
        return float("-inf")
    return widths.total() + max(widths.values()) - unsplit


def _is_one_column(rows: Sequence[list[str]], delimiter: str) -> bool:
    """Says whether the rows are one column whose values hold the delimiter, as in `1,5` or `Doe, Jane`."""
    if rows and len(rows[0]) > 1:
        return False
    table = list(dropwhile(lambda row: len(row) == 1, rows))
    split = sum(len(row) > 1 for row in table)
    if split <= 1 or 2 * (len(table) - split) > split:
        return True
    return all(_SPLIT_NUMBER.fullmatch(delimiter.join(row)) for row in table if len(row) > 1)
