"""Takes a reply apart into its rows and the envelope around them."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from treecall.tools.http.paging.scheme import Paging, plain_name
from treecall.tools.resources.conventions import ENVELOPES, Path, id_field, is_about_a_page

ABOUT_PAGES = re.compile(r"pag(e|ing|ination)|pageinfo|links?|atomlink|cursors?|meta(data)?")
DEPTH = 5
_ROWS = re.compile(r"data|items|results|records|rows|value|hits|content")
_COMPLAINTS = ("errors", "warnings")
_DIGIT = re.compile(r"\d")
_SAMPLE = 8


def parts_of(value: Any, rows: Path | None, *, is_page: bool, is_xml: bool) -> dict[Path, Any]:
    """Gives the single values, the lists and the objects of keyed rows, each by its path.

    Nothing is taken from inside a row. `rows` is the path of the rows, if that is known. Only in a reply
    that `is_page` can an object stand for rows.
    """

    def is_rows(one: dict[str, Any], path: Path) -> bool:
        if not is_page or rows is not None:
            return is_page and path == rows
        if is_xml:
            return len(path) > 1 and ("id" in one or "@id" in one)
        return _is_keyed(one, path)

    def parts(one: Any, path: Path) -> Iterator[tuple[Path, Any]]:
        if not isinstance(one, dict):
            yield path, one
        elif is_xml and is_rows(one, path):
            yield path, [one]  # An element that comes once is not parsed as a list.
        elif not is_xml and is_rows(one, path):
            yield path, one
            yield from (((*path, key), member) for key, member in one.items() if _is_beside_rows(key, member))
        elif len(path) < DEPTH:
            for key, member in one.items():
                yield from parts(member, (*path, key))

    return dict(parts(value, ()))


def rows_path(parts: Mapping[Path, Any], paging: Paging) -> Path | None:
    """Picks the list, or the object of keyed rows, that is most likely what the reply is about."""

    def may_be_rows(path: Path) -> bool:
        name = plain_name(path[-1]) if path else ""
        is_aside = name in _COMPLAINTS or (name.endswith(("link", "links")) and _has_relations(parts[path]))
        return not is_aside or name.removesuffix("s") in paging.noun

    def rank(path: Path) -> tuple[bool, bool, bool, int, int]:
        items = parts[path]
        is_list = isinstance(items, list)
        has_records = bool(items) and (not is_list or isinstance(items[0], dict))
        is_named = bool(items and path and _ROWS.fullmatch(plain_name(path[-1])))
        return has_records, is_named, is_list, len(items), -len(path)

    found = (path for path, one in parts.items() if isinstance(one, list | dict) and may_be_rows(path))
    return max(found, key=rank, default=None)


def only_element(value: Any) -> Path | None:
    """Finds the row of a page in XML that has just one, by going down through the wrappers."""
    path: Path = ()
    while isinstance(value, dict):
        inner = [
            key
            for key, member in value.items()
            if isinstance(member, dict) and not (path and ABOUT_PAGES.fullmatch(plain_name(key)))
        ]
        has_fields = any(isinstance(one, str) and not is_about_a_page(key) for key, one in value.items())
        if path[1:] and has_fields:
            return path
        if len(inner) != 1:
            break
        path, value = (*path, inner[0]), value[inner[0]]
    return None


def entries_of(keyed: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Gives the rows of an object, each with its key."""
    return [(key, one) for key, one in keyed.items() if not _is_beside_rows(key, one)]


def as_row(key: str, member: Any) -> dict[str, Any]:
    """Makes a record of an object's entry. The key becomes a field, unless the record has it already."""
    if not isinstance(member, dict):
        return {"key": key, "value": member}
    if "id" in member or id_field(member):
        return member
    return {"key": key, **member}


def replaced(value: Any, path: Path, new: Any) -> Any:
    """Gives a copy of the value that has something else at the path."""
    if not path:
        return new
    fields = value if isinstance(value, dict) else {}
    return {**fields, path[0]: replaced(fields.get(path[0]), path[1:], new)}


def _is_beside_rows(key: str, member: Any) -> bool:
    if isinstance(member, dict):
        return key in ("meta", "paging", "pagination", "links", "_links")
    return is_about_a_page(key) and not _DIGIT.search(key)


def _is_keyed(fields: dict[str, Any], path: Path) -> bool:
    """Says whether an object holds like records under their ids, and not fields under their names."""
    if path and ABOUT_PAGES.fullmatch(plain_name(path[-1])):
        return False
    sample = list(islice((pair for pair in fields.items() if not _is_beside_rows(*pair)), _SAMPLE))
    if not sample or any(plain_name(key) in ENVELOPES for key, _ in sample):
        return False
    if not any(isinstance(one, dict | list) for _, one in sample):
        return all(key.isdecimal() for key, _ in sample)
    if not all(_is_flat_record(one) for _, one in sample):
        return False
    first = sample[0][1]
    if any(2 * len(one.keys() & first.keys()) < min(len(one), len(first)) for _, one in sample):
        return False
    return len(sample) > 2 or all(_DIGIT.search(key) or key in one.values() for key, one in sample)


def _is_flat_record(value: Any) -> bool:
    """Says whether an object is one record. With only lists, or lists and totals, it is a group of rows."""
    if not isinstance(value, dict):
        return False
    plain = [key for key, one in value.items() if not isinstance(one, dict | list)]
    if len(plain) == len(value):
        return bool(plain)
    return not all(map(is_about_a_page, plain))


def _has_relations(items: Any) -> bool:
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, dict) and not first.keys().isdisjoint(("rel", "@rel", "relation"))
