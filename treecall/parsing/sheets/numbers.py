"""Reads numbers as people and spreadsheets write them, and tells them from ids."""

import math
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from treecall.parsing.sheets.readings import Cell, Doubt, Parsed
from treecall.parsing.sheets.sheet import quoted

_CURRENCY = (
    r"[A-Z]{0,2}[$¢-¥\u20a0-\u20c0฿]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|円|元|원|"
    "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|AED"
)
_AMOUNT = re.compile(
    rf"([-+(]?) ?({_CURRENCY})? ?([-(]?)([.,]?[0-9](?:[0-9.,' ]*[0-9])?)([eE][-+]?[0-9]{{1,3}})?"
    rf"(\)?) ?({_CURRENCY}|%)?([-)]?)"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}}"
        rf"|([{other}' ])[0-9]{{3}}(?:\1[0-9]{{3}})*))(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_WITHOUT_GROUPS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")
_ID = re.compile(r"0[0-9]+|[0-9]{16,}|\+[0-9 ]{7,}|[0-9]{2,}[eE][0-9]+")
_SHORTENED_ID = re.compile(r"[1-9][.,][0-9]{3,5}E\+[12][0-9]")
_SPACED_ID = re.compile(r"[0-9]{3}( [0-9]{3}){2,}")
_EXACT_BELOW = 1e15


class _Amount(NamedTuple):
    by_mark: dict[str, float]
    unit: str


def is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or _amount(cell) is not None


def are_ids(cells: Collection[Cell]) -> bool:
    """Says whether cells are ids, whose leading zeros, many digits or dialling plus a number would lose."""
    return any(_ID.fullmatch(cell) for cell in cells if isinstance(cell, str)) or are_versions(cells)


def are_versions(cells: Collection[Cell]) -> bool:
    """Says whether cells are versions, as 3.9 and 3.10 in one column are. Prices are not written so."""
    ninths = {cell[:-1] for cell in cells if isinstance(cell, str) and cell.endswith(".9")}
    return any(isinstance(cell, str) and cell.endswith(".10") and cell[:-2] in ninths for cell in cells)


def parse_numbers(cells: Collection[Cell], mark: str | None) -> Parsed:
    """Reads a column's numbers. If they leave the decimal mark open, the other columns' `mark` decides."""
    amounts = {cell: amount for cell in cells if isinstance(cell, str) and (amount := _amount(cell))}
    proofs: dict[str, str] = {}
    units: dict[str, str] = {}
    for cell, amount in amounts.items():
        units.setdefault(amount.unit, cell)
        if len(amount.by_mark) == 1:
            proofs.setdefault(next(iter(amount.by_mark)), cell)
    proven = next(iter(proofs), None)
    if units.keys() & {"$", "£"}:
        mark = mark or "."
    mark = proven or mark
    values: dict[Cell, float] = {cell: cell for cell in cells if not isinstance(cell, str)}
    for cell, (by_mark, _) in amounts.items():
        values[cell] = by_mark[mark] if mark in by_mark else next(iter(by_mark.values()))
    doubt = _doubt_of_units(units) or _doubt_of_digits(amounts, proofs, mark)
    notes = tuple(_note(unit) for unit in units if unit)
    return Parsed(whole_if_all_are(values), proven if len(proofs) == 1 else None, doubt, notes)


def whole_if_all_are(values: dict[Cell, float]) -> dict[Cell, float]:
    if all(value.is_integer() and abs(value) < _EXACT_BELOW for value in values.values()):
        return {cell: int(value) for cell, value in values.items()}
    return values


def _amount(cell: str) -> _Amount | None:
    """Gives a cell's value under each decimal mark that fits it."""
    if cell.isascii() and cell.isdigit() and len(cell) < 20:
        return _Amount(dict.fromkeys(_DIGITS, float(cell)), "")
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    if not (match := _AMOUNT.fullmatch(cell)):
        return None
    outer, before, inner, digits, exponent, closing, after, trailing = match.groups("")
    sign = _SIGNS.get(outer + inner + closing + trailing)
    if sign is None or (before and after):
        return None
    by_mark = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(digits):
            value = float(sign + digits.translate(_WITHOUT_GROUPS[mark]) + exponent)
            if math.isfinite(value):
                by_mark[mark] = float(f"{value / 100:.15g}") if after == "%" else value
    return _Amount(by_mark, before or after) if by_mark else None


def _doubt_of_units(units: dict[str, str]) -> Doubt | None:
    """Gives a doubt about a column that mixes units.

    A currency may be written on only some amounts, but beside 5% a bare 5 has two meanings.
    """
    cells = [cell for unit, cell in units.items() if unit or "%" in units]
    if len(cells) < 2:
        return None
    return Doubt(cells[1], f"has another unit than {quoted(cells[0])}; put the unit in a column of its own")


def _doubt_of_digits(amounts: dict[str, _Amount], proofs: dict[str, str], mark: str | None) -> Doubt | None:
    if len(proofs) > 1:
        first, second = proofs.values()
        return Doubt(second, f"has another decimal mark than {quoted(first)}; write them all alike")
    if amounts and all(map(_SPACED_ID.fullmatch, amounts)):
        return Doubt(next(iter(amounts)), "may be a number or an id; take the spaces out")
    for cell, (by_mark, _) in amounts.items():
        if "E+" in cell and _SHORTENED_ID.fullmatch(cell):
            return Doubt(
                cell, "has lost digits in a spreadsheet; format the column as text, and export again"
            )
        if mark is None and by_mark["."] != by_mark[","]:
            small, large = sorted(by_mark.values(), key=abs)
            return Doubt(
                cell, f"may have decimals or thousands; write {small:.4f} or {large:.0f}, and the rest alike"
            )
    return None


def _note(unit: str) -> str:
    if unit == "%":
        return "percentages were read as fractions, so 5% is 0.05"
    return f"the currency {unit} was taken off the amounts"
