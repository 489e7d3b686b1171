"""Reads the files that users write: bytes, then text, then plain JSON values."""

from treecall.parsing.documents import parse, parse_records
from treecall.parsing.file_text import decoded, read_file
from treecall.parsing.slips import refuse_fenced
from treecall.parsing.yaml_reader import DecimalText, as_boolean, with_decimals

__all__ = [
    "DecimalText",
    "as_boolean",
    "decoded",
    "parse",
    "parse_records",
    "read_file",
    "refuse_fenced",
    "with_decimals",
]
