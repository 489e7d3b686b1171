"""Finds the numbers that an .xlsx file shows as codes, such as the postcode 02134, which is saved as 2134.

calamine gives no number formats. openpyxl does, and is slower, so it reads only a workbook that needs it.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator

_STYLES, _WORKBOOK = "xl/styles.xml", "xl/workbook.xml"
_CODE = r"0(?:0|\\?[- ])*0"
"""This matches a number format such as `00000` or `000\\-00\\-0000`."""


def has_padded_codes(data: bytes) -> bool:
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not {_STYLES, _WORKBOOK} <= set(archive.namelist()):
            return False
        return re.search(f'formatCode="{_CODE}"'.encode(), archive.read(_STYLES)) is not None


def padded_codes(data: bytes, worksheet: str) -> Iterator[tuple[int, int, str]]:
    """Gives the row and the column of each padded number, counted from 0, and the text that it shows."""
    import openpyxl  # Its import would slow every start.

    with warnings.catch_warnings(action="ignore"):  # They are about parts of the file that are not needed.
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        sheet = workbook[worksheet]
        sheet.reset_dimensions()  # Some programs declare a wrong size.
        for row in sheet.iter_rows():
            for cell in row:
                is_whole = type(cell.value) in (int, float) and cell.value >= 0 and cell.value % 1 == 0
                if is_whole and re.fullmatch(_CODE, cell.number_format):
                    yield cell.row - 1, cell.column - 1, _shown(int(cell.value), cell.number_format)


def _shown(number: int, number_format: str) -> str:
    """Fills the format's zeros from the right. Further digits go before it."""
    places = number_format.count("0")
    digits = str(number).zfill(places)
    return digits[:-places] + number_format.replace("\\", "").replace("0", "{}").format(*digits[-places:])
