"""Gives each column one type, judged by all of its cells."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from treecall.parsing.sheets.dates import is_date, parse_dates
from treecall.parsing.sheets.numbers import are_ids, are_versions, is_number, parse_numbers
from treecall.parsing.sheets.readings import Cell, Doubt, Kind, Parsed, Reading, text_of
from treecall.parsing.sheets.sheet import quoted

# Excel saves these in the language that it runs in.
_BOOLEANS = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], True),
    **dict.fromkeys(["false", "falsch", "faux", "falso", "onwaar"], False),
}
_MISSING = re.compile(
    r"n/?a|n\.a\.|nan|null|none|\\N|\W? ?[-\u2013\u2014]+|#(n/a|nv|[a-z/0]+[!?])", re.IGNORECASE
)
_CODE = re.compile(r"[^\W\d][\w-]*\d[\w-]*")
_MEASURE = re.compile(r"-?\d[\d.,]* ?[^\s\d]{1,3}")
_SAMPLE_CELLS = 200
_SEPARATOR = "\0"
_INTEGER = r"-?(?:[1-9][0-9]{0,14}+|0)"
_PLAIN_NUMBERS = re.compile(rf"(?:(?:{_INTEGER}(?:\.[0-9]++)?+)?+\0)*+")
_PROOF_OF_POINT = re.compile(r"\.(?![0-9]{3}\0)|(?:\0-?0|[0-9]{4})\.")
_FRACTION = re.compile(r"\.0*[1-9]")
_PLAIN_DAYS = re.compile(r"(?:(?:[0-9]{4}-[01][0-9]-[0-3][0-9](?:T[0-9:]{8}[-+Z.:0-9]*+)?+)?+\0)*+")


def trimmed(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Strips the padding from cells, and gives spaces, line breaks and accents one spelling."""
    if (whole := _joined(cells)) is None:
        return [_plain(cell).strip() if isinstance(cell, str) else cell for cell in cells]
    return list(map(str.strip, _plain(whole).split(_SEPARATOR)[:-1]))


def kind_of(cell: Cell) -> Kind | None:
    """Judges the kind of a single cell. An empty cell, or a mark such as `n/a`, has no kind."""
    if is_number(cell):
        return "number"
    if not cell or _MISSING.fullmatch(str(cell)):
        return None
    if is_date(cell):
        return "date"
    return "bool" if str(cell).lower() in _BOOLEANS else "text"


def read_columns(columns: Sequence[Sequence[Cell]]) -> list[Reading]:
    """Types each column. One that could be read in two ways follows the others, if they all agree."""
    readings = [_read(column, None) for column in columns]
    for index, reading in enumerate(readings):
        if reading.doubt:
            conventions = {other.convention for other in readings if other.kind == reading.kind} - {None}
            if len(conventions) == 1:
                readings[index] = _read(columns[index], conventions.pop())
    return readings


def remarks(
    names: Sequence[str], readings: Sequence[Reading], place: Callable[[int], str]
) -> tuple[list[str], dict[str, str]]:
    """Writes the columns' notes, and the reasons why some of them are ambiguous."""
    notes, ambiguous = [], {}
    for name, reading in zip(names, readings, strict=True):
        notes += [f"In the column {quoted(name)}, {note}." for note in reading.notes]
        if doubt := reading.doubt:
            text = text_of(doubt.cell)
            reason = f"{place(reading.values.index(text))} has {quoted(text)}, which {doubt.reason}."
            ambiguous[name] = reason[0].upper() + reason[1:]
            notes.append(f"The column {quoted(name)} was left as text: {reason}")
    return notes, ambiguous


def _joined(cells: Sequence[Cell]) -> str | None:
    """Joins a column of text into one string, which is much faster to work on.

    A separator follows each cell. The result is None if a cell is not text, or holds the separator.
    """
    try:
        whole = _SEPARATOR.join(cast(Sequence[str], cells)) + _SEPARATOR
    except TypeError:
        return None
    return whole if whole.count(_SEPARATOR) == len(cells) else None


def _plain(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    for odd, plain in (("\u00a0", " "), ("\u202f", " "), ("\u2007", " "), ("\u200b", ""), ("\ufeff", "")):
        text = text.replace(odd, plain)
    return unicodedata.normalize("NFC", text)


def _read(cells: Sequence[Cell], convention: str | None) -> Reading:
    if plain := _read_plain(cells):
        return plain
    filled = cells if "" not in cells else [cell for cell in cells if cell != ""]
    sample = filled[:: len(filled) // _SAMPLE_CELLS + 1]
    kinds = [kind for kind in map(kind_of, sample) if kind]
    if not kinds:
        kinds = [kind for kind in map(kind_of, dict.fromkeys(filled)) if kind]
    for kind in ("number", "date", "bool"):
        if kinds and 2 * kinds.count(kind) >= len(kinds):
            return _read_as(kind, cells, convention)
    if sample and all(_MEASURE.fullmatch(text_of(cell)) for cell in sample) and " " in text_of(sample[0]):
        doubt = Doubt(sample[0], "is a number with a unit; move the unit to the header")
        return Reading("text", _texts(cells), doubt=doubt)
    return Reading("text", _texts(cells))


def _read_plain(cells: Sequence[Cell]) -> Reading | None:
    """Reads a column of plain numbers or ISO dates in one quick pass. Any other column gives None."""
    whole = _joined(cells)
    if whole is None or len(whole) == len(cells):
        return None
    if _PLAIN_DAYS.fullmatch(whole):
        return Reading("date", _texts(cells))
    mark = "." if "." in whole else ","
    whole = whole.replace(mark, ".")
    if not _PLAIN_NUMBERS.fullmatch(whole):
        return None
    if "." not in whole:
        return Reading("number", [int(cell) if cell else None for cell in cells])
    if not _PROOF_OF_POINT.search(_SEPARATOR + whole) or not _FRACTION.search(whole):
        return None
    if ".10\0" in whole and ".9\0" in whole and are_versions(cells):
        return None
    return Reading("number", [float(text) if text else None for text in whole.split(_SEPARATOR)[:-1]], mark)


def _read_as(kind: Kind, cells: Sequence[Cell], convention: str | None) -> Reading:
    distinct = dict.fromkeys(cells)
    distinct.pop("", None)
    if kind == "number":
        if are_ids(distinct):
            return Reading("text", _texts(cells))
        parsed = parse_numbers(distinct, convention)
    elif kind == "date":
        parsed = parse_dates(distinct, convention)
    else:
        parsed = Parsed(
            {cell: _BOOLEANS[word] for cell in distinct if (word := str(cell).lower()) in _BOOLEANS}
        )
    others = [text_of(cell) for cell in distinct if cell not in parsed.values]
    strays = [text for text in others if not _MISSING.fullmatch(text)]
    if strays and (kind == "bool" or all(map(_CODE.fullmatch, strays))):
        return Reading("text", _texts(cells))
    values = list(map(parsed.values.get, cells))
    doubt = parsed.doubt
    if strays:
        doubt = Doubt(
            strays[0], f"is not a {kind} as others in its column are; correct it, or empty the cell"
        )
    if doubt:
        return Reading(kind, _texts(cells), doubt=doubt, likely=values)
    return Reading(kind, values, parsed.convention, notes=(*parsed.notes, *_notes_of_missing(others)))


def _notes_of_missing(marks: Sequence[str]) -> Iterator[str]:
    if marks:
        yield f"cells with {quoted(', '.join(marks))} were read as empty"


def _texts(cells: Sequence[Cell]) -> Sequence[Any]:
    if set(map(type, cells)) != {str}:
        cells = list(map(text_of, cells))
    return [cell or None for cell in cells] if "" in cells else cells
