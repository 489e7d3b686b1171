"""Gives a table as a CSV or Excel file, in which a text stays a text and never runs as a formula."""

import asyncio
import csv
import io
import json
import math
import re
from collections.abc import Sequence
from typing import Any, Literal, Self

from fastapi import APIRouter, Response
from pydantic import Field, model_validator

from treecall.api.inputs import StrictBody
from treecall.api.routes.runs import OwnRun
from treecall.errors import NotFound, RequestError
from treecall.runtime.log.audit_export import for_spreadsheet

router = APIRouter(prefix="/v1")

Format = Literal["csv", "xlsx"]
Lines = Sequence[Sequence[Any]]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_FILES: dict[int | str, dict[str, Any]] = {200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}}
_MOST_CELLS = 1_000_000
_LONGEST_CELL = 32_767
_LARGEST_EXACT = 10**15
"""A spreadsheet keeps 15 digits of a number."""
_WIDEST_COLUMN = 60
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
"""Excel writes these as `_xHHHH_`, and so also the underscore of a text that looks like that."""


class GivenTable(StrictBody):
    columns: list[str] = Field(min_length=1, max_length=2000)
    rows: list[list[Any]] = Field(max_length=100_000)
    format: Format = "csv"

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("give each row one value for each of `columns`")
        return self


@router.get("/runs/{run}/result", response_class=Response, responses=_FILES)
async def download_result(run: OwnRun, format: Format = "csv") -> Response:
    if run.result is None:
        raise NotFound("That run did not answer with a table.", code="no_result")
    return await _download([run.result.columns, *run.result.rows], format)


@router.post("/spreadsheets", response_class=Response, responses=_FILES)
async def make_spreadsheet(body: GivenTable) -> Response:
    """Makes a file of the rows that it is sent, such as a result that has been filtered. It keeps nothing."""
    return await _download([body.columns, *body.rows], body.format)


async def _download(lines: Lines, format: Format) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="table.{format}"',
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-store",
    }
    data = await asyncio.to_thread(_as_csv if format == "csv" else _as_workbook, lines)
    return Response(data, headers=headers, media_type=_MEDIA_TYPES[format])


def _as_csv(lines: Lines) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for line in lines:
        writer.writerow(for_spreadsheet(one) if isinstance(one, str) else one for one in map(_plain, line))
    # Without the byte order mark, Excel reads the file in the machine's own charset.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _as_workbook(lines: Lines) -> bytes:
    # Its import would slow every start.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(lines) * len(lines[0]) > _MOST_CELLS:
        raise RequestError(f"An Excel file can have {_MOST_CELLS:,} cells; download CSV.", param="format")
    values = [list(map(_for_excel, line)) for line in lines]
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Table")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip(*values[:100], strict=True), 1):
        width = min(max(len(str(one)) for one in column) + 2, _WIDEST_COLUMN)
        sheet.column_dimensions[get_column_letter(number)].width = width

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for line in values:
        sheet.append([as_text(one) if isinstance(one, str) else one for one in line])
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def _for_excel(value: Any) -> Any:
    if not isinstance(value := _plain(value), str):
        return value
    text = _NOT_IN_XML.sub(lambda sign: f"_x{ord(sign[0]):04X}_", value)
    if len(text) > _LONGEST_CELL:
        message = f"A cell in Excel can have {_LONGEST_CELL:,} characters, and one has more; download CSV."
        raise RequestError(message, param="format")
    return text


def _plain(value: Any) -> Any:
    """Gives a text for whatever a spreadsheet's cell would not hold exactly."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    is_too_long = isinstance(value, int) and abs(value) >= _LARGEST_EXACT
    if is_too_long or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value
