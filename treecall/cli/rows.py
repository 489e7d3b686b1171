"""Prints a statement's rows as a table, as CSV or as JSON. An API's text stays text in each."""

import csv
import json
import sys
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from treecall.cli.drawing import printable
from treecall.runtime.log.audit_export import for_spreadsheet
from treecall.runtime.log.events import ResultTable

_WIDEST_PADDING = 60


def print_rows(table: ResultTable, layout: str) -> None:
    if layout == "json":
        json.dump([dict(zip(table.columns, row, strict=True)) for row in table.rows], sys.stdout, indent=2)
        print()
    elif layout == "csv":
        lines = ([_csv_cell(one) for one in row] for row in (table.columns, *table.rows))
        csv.writer(sys.stdout, lineterminator="\n").writerows(lines)
    elif table.rows:
        print(aligned(table.columns, table.rows))


def aligned(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Lines a table up in columns. A long value is never cut, and pushes the rest of its own line along."""
    lines = [[printable(_text(one)).replace("\n", "\\n") for one in row] for row in (columns, *rows)]
    widths = [min(max(map(cell_len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (
        [text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        for line in lines
    )
    return "\n".join("  ".join(line).rstrip() for line in padded)


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _csv_cell(value: Any) -> str:
    if isinstance(value, str):
        value = for_spreadsheet(value)
    return printable(_text(value)) if sys.stdout.isatty() else _text(value)
