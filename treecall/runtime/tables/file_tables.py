"""Lets statements read the files of a run as tables."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from pathlib import PurePath

from sqlglot import exp

from treecall.errors import InvalidCall, RequestError
from treecall.parsing.sheets import Sheet, is_table
from treecall.runtime.tables.cells import Row
from treecall.runtime.tables.requests import Notes
from treecall.runtime.tables.scans import Scan
from treecall.tools.files import File
from treecall.tools.resources.learned import Facts
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded, singular, snake

SOURCE = "files"

ReadSheets = Callable[[File], Awaitable[list[Sheet]]]


def table_name(file: File) -> str:
    return snake(PurePath(file.name).stem) or file.id


def named_sheets(file: File, sheets: list[Sheet]) -> list[tuple[str, Sheet]]:
    """Gives each sheet its table's name, and a note on the file's charset if that is not UTF-8."""
    if file.charset_note:
        sheets = [replace(sheet, notes=(file.charset_note, *sheet.notes)) for sheet in sheets]
    if len(sheets) == 1:
        return [(table_name(file), sheets[0])]
    return [(f"{table_name(file)}_{snake(sheet.name)}", sheet) for sheet in sheets]


class FileTables:
    """Holds the tables of a run's files. Where two files have one name, the later one counts."""

    def __init__(self, files: Mapping[str, File], read: ReadSheets) -> None:
        self._files = {table_name(one): one for one in files.values() if is_table(one.name, one.media_type)}
        self._read = read
        self._sheets: dict[str, tuple[str, Sheet]] = {}

    @property
    def names(self) -> list[str]:
        return list(self._files)

    async def open(self, name: str = "") -> list[str]:
        """Reads the files that a table's name could be from, or all, and gives the names of their tables."""
        found = []
        for stem, file in self._files.items():
            if name and not folded(name).startswith(folded(stem)) and folded(name) != folded(file.id):
                continue
            try:
                sheets = await self._read(file)
            except RequestError as error:
                if folded(name) in (folded(stem), folded(file.id)):
                    raise InvalidCall(str(error)) from None
                continue
            for own, sheet in named_sheets(file, sheets):
                found.append(own)
                aliases = [own, *([] if sheets[1:] else [file.id, file.name, f"{stem}_{sheet.name}"])]
                self._sheets |= {folded(alias): (own, sheet) for alias in aliases}
        return found

    def scan(self, node: exp.Table, tables: Tables, notes: Notes) -> Scan | None:
        """Gives the table that the name means, once its file is open."""
        if node.db.lower() not in ("", SOURCE) or folded(node.name) not in self._sheets:
            return None
        name, sheet = self._sheets[folded(node.name)]
        notes.remarks += (note for note in sheet.notes if note not in notes.remarks)
        records = [dict(zip(sheet.columns, row, strict=True)) for row in sheet.rows]
        resource = Resource(
            name=name, source=SOURCE, noun=singular(name), record=dict.fromkeys(sheet.columns, "Any")
        )
        table = Table(resource, Facts().after(records, are_details=False), lambda *_: None)
        rows = [Row(record, (), is_whole=True) for record in records]
        return Scan(tables, resource, rows, ambiguous=sheet.ambiguous, assumed=table)
