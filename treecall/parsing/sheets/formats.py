"""Tells a file's format, and hands the file to that format's reader."""

import re
from collections.abc import Callable
from dataclasses import replace

from treecall.errors import RequestError
from treecall.parsing.sheets.delimited import delimited_sheet
from treecall.parsing.sheets.records import json_sheets
from treecall.parsing.sheets.sheet import Sheet
from treecall.parsing.sheets.workbooks import is_workbook, workbook_sheets

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *_JSON_ENDINGS)
_MEDIA_TYPE = re.compile(r"[/+-](csv|(nd)?jsonl?|jsonlines)$|separated-values|ms-excel|spreadsheet")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_MARKUP_START = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_NO_VALUES = re.compile(r"[\s,;]*")
_FENCED = re.compile(r"\s*```\w*[ \t]*(?=[\r\n])(.*)[\r\n]```\s*", re.DOTALL)


def is_table(name: str, media_type: str) -> bool:
    """Says whether a file's name or type is that of a format that `sheets_in` reads."""
    media = media_type.partition(";")[0].strip().lower()
    return name.lower().endswith(_ENDINGS) or _MEDIA_TYPE.search(media) is not None


def sheets_in(data: bytes, name: str, text: Callable[[], str | None]) -> list[Sheet]:
    """Reads a file's tables, or raises a `RequestError` that names the file, the cause and the fix.

    `text` gives the decoded file, or None if it is binary. The content decides the format, since
    exports are often named `.xls` whatever they hold.
    """
    sheets = workbook_sheets(data, name) if is_workbook(data) else _text_sheets(data, name, text())
    if len(sheets) == 1:
        return [replace(sheets[0], name="")]
    return sheets


def _text_sheets(data: bytes, name: str, text: str | None) -> list[Sheet]:
    if text is None:
        raise RequestError(
            f"{name} has binary bytes, such as NUL, and is no workbook; save it as .xlsx or as CSV in UTF-8"
        )
    if "\ufffd" in text and "\ufffd".encode() not in data:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise RequestError(
            f"{name}, line {line} has a character that does not fit its charset; give the right one"
        )
    text = text.lstrip("\ufeff")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if _NO_VALUES.fullmatch(text):
        raise RequestError(f"{name} is empty; export it again")
    if _MARKUP_START.match(text):
        raise RequestError(f"{name} holds HTML or XML; open it in a spreadsheet, and save it as .xlsx")
    if name.lower().endswith(_JSON_ENDINGS) or _JSON_START.match(text):
        return json_sheets(text, name)
    return [delimited_sheet(text, name)]
