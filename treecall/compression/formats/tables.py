"""Recognises lists of records in their several forms, and writes them as tables."""

import re
from itertools import islice

from treecall.tools.formats.json_values import Path, Value, are_all_same

ON_THIS_PAGE = " on this page"
"""This follows each count that other pages of the list would add to."""

_HEADING = re.compile(rf"…all \d+ items:|…\d+ items{ON_THIS_PAGE}:")
_FEWEST_ENTRIES = 8
_WIDEST_RECORD = 300
_FEWEST_ROWS = 3


def as_items(value: Value) -> list[Value] | None:
    """Gives the items of a list, or of an object that is really one.

    Such an object is keyed by id or date, or is made of parallel lists.
    """
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if len(value) > _WIDEST_RECORD or (len(value) >= _FEWEST_ENTRIES and _holds_like_records(value)):
        return [
            {"key": key, **member}
            if isinstance(member, dict) and "key" not in member
            else {"key": key, "value": member}
            for key, member in value.items()
        ]
    series = [member for member in value.values() if _is_series(member) and isinstance(member, list)]
    if len(series) == len(value) > 1 and len({len(one) for one in series}) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*series, strict=True)]
    return None


def _holds_like_records(value: dict[str, Value]) -> bool:
    first = next(iter(value.values()))
    return isinstance(first, dict) and all(
        isinstance(member, dict) and 2 * len(member.keys() & first.keys()) > len(member)
        for member in islice(value.values(), _WIDEST_RECORD)
    )


def _is_series(value: Value) -> bool:
    return isinstance(value, list) and len(value) >= _FEWEST_ENTRIES and not isinstance(value[0], dict | list)


def tabulated(value: Value, page: Path | None = None) -> Value:
    """Gives the same facts with the keys of uniform records said once. The list at `page` is not whole."""
    if isinstance(value, dict):
        return {
            key: tabulated(member, page[1:] if page and page[0] == key else None)
            for key, member in value.items()
        }
    if not isinstance(value, list):
        return value
    items = [tabulated(item) for item in value]
    records = [item for item in items if isinstance(item, dict) and item]
    if len(records) < max(len(items), _FEWEST_ROWS) or any(
        one.keys() != records[0].keys() for one in records
    ):
        return items
    same = {key: records[0][key] for key in records[0] if are_all_same([one[key] for one in records])}
    keys = [key for key in records[0] if key not in same]
    rows: list[Value] = [[record[key] for key in keys] for record in records]
    heading = f"…{len(rows)} items{ON_THIS_PAGE}:" if page == () else f"…all {len(rows)} items:"
    return [heading, table(keys, rows, same)]


def untabulated(value: Value) -> Value:
    """Gives back the records that `tabulated` has made tables of."""
    match value:
        case [str(lead), {"columns": list(keys), "rows": list(rows), **rest}] if _HEADING.fullmatch(lead):
            same = shared if isinstance(shared := rest.get("in every row"), dict) else {}
            cells = (zip(map(str, keys), row, strict=False) for row in rows if isinstance(row, list))
            return [untabulated(same | dict(one)) for one in cells]
        case list():
            return [untabulated(item) for item in value]
        case dict():
            return {key: untabulated(member) for key, member in value.items()}
    return value


def table(names: list[str], rows: list[Value], same: dict[str, Value]) -> Value:
    shared: dict[str, Value] = {"in every row": same} if same else {}
    return {**shared, "columns": list(names), "rows": rows}
