"""Reads an attached file as tables: delimited text, a workbook, JSON or JSON Lines."""

from treecall.parsing.sheets.delimited import delimiter_of
from treecall.parsing.sheets.formats import is_table, sheets_in
from treecall.parsing.sheets.sheet import Sheet
from treecall.parsing.sheets.workbooks import is_workbook

__all__ = ["Sheet", "delimiter_of", "is_table", "is_workbook", "sheets_in"]
