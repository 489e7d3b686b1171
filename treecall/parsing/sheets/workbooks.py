"""Reads the worksheets of an Excel or OpenDocument file into cells."""

import io
import zipfile
import zlib
from dataclasses import replace
from datetime import date, time, timedelta
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from treecall.errors import RequestError
from treecall.parsing.sheets.grids import Grid, sheet_of
from treecall.parsing.sheets.padded_codes import has_padded_codes, padded_codes
from treecall.parsing.sheets.readings import Cell
from treecall.parsing.sheets.sheet import Sheet, check_size, quoted

MAX_UNPACKED_BYTES = 512 * 2**20
_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError),
    *(LookupError, SyntaxError, TypeError),  # openpyxl has no errors of its own.
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def workbook_sheets(data: bytes, name: str) -> list[Sheet]:
    """Reads a workbook's tables. If it has any, hidden and unreadable worksheets are skipped with a note."""
    try:
        if data.startswith(_ZIP):
            _check_archive(data, name)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            grids, notes = _grids(workbook, name, data)
    except PasswordError:
        raise RequestError(f"{name} is locked with a password; save a copy without one") from None
    except _DAMAGE as error:
        raise RequestError(f"{name} cannot be read as a workbook ({error}); save it again as .xlsx") from None
    sheets, refusals = [], []
    for grid in grids:
        try:
            if sheet := sheet_of(grid):
                sheets.append(sheet)
        except RequestError as error:
            refusals.append(error)
            notes.append(f"A worksheet was passed over: {error}.")
    if refusals and not sheets:
        raise refusals[0]
    if not sheets:
        raise RequestError(f"{name} has no visible worksheet with values; unhide one, or export it again")
    return [replace(sheet, notes=(*sheet.notes, *notes)) for sheet in sheets]


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise RequestError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 2**20} MiB; split it")
        # A member that is larger than it claims to be fails its checksum.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")


def _grids(workbook: CalamineWorkbook, name: str, data: bytes) -> tuple[list[Grid], list[str]]:
    grids, notes, cells = [], [], 0
    has_codes = has_padded_codes(data)
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        if about.visible != SheetVisibleEnum.Visible:
            notes.append(f"The hidden worksheet {quoted(about.name)} was passed over.")
            continue
        try:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet, merged = workbook.get_sheet_by_name(about.name, load_merged_cells=False), []
        if sheet.start is None:
            continue
        label = f"{name}, worksheet {quoted(about.name)}"
        cells += sheet.height * sheet.width
        check_size(label, rows=sheet.height, columns=sheet.width, cells=cells)
        rows, (top, left) = _rows(sheet), sheet.start
        for row, column, code in padded_codes(data, about.name) if has_codes else ():
            rows[row - top][column - left] = code
        for (first, column), (last, _) in merged:
            _fill_down(rows, first - top, last - top, column - left)
        grids.append(Grid(label, about.name, "row", rows, list(range(top + 1, top + 1 + len(rows)))))
    return grids, notes


def _rows(sheet: CalamineSheet) -> list[list[Cell]]:
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    return [[cell if type(cell) in (str, float) else _cell(cell) for cell in row] for row in rows]


def _cell(value: object) -> Cell:
    """Writes any value but a number as a CSV file would have it, so that both formats are read alike."""
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, CellError):
        return value.value
    return float(value) if type(value) is int else str(value)


def _fill_down(rows: list[list[Cell]], first: int, last: int, column: int) -> None:
    """Copies merged text to each row that it covers. A number is not copied, or sums would grow."""
    if 0 <= first < len(rows) and 0 <= column < len(rows[0]) and isinstance(rows[first][column], str):
        for row in rows[first + 1 : last + 1]:
            if any(row):
                row[column] = rows[first][column]
