"""Judges by their requests whether one write does the job of another, which failed or was not sent."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from treecall.tools import Request
from treecall.tools.resources import conventions

PLACEHOLDER = re.compile(r"\{write \d+[^{}]*\}")
"""Stands in a planned request for a value from the reply to an earlier write."""

_CORRECTABLE = (400, 404, 405, 409, 410, 412, 413, 415, 422)
_WRONG_ADDRESS = (404, 405, 410)
_MAY_EXIST = (400, 409, 422)
_CONFLICT = 409
_UPDATES = ("PUT", "PATCH")


def path_of(request: Request) -> str:
    return request.url.partition("?")[0].rstrip("/")


def fields_of(request: Request) -> dict[str, Any]:
    """Gives the values of a request's query and body, out of any envelope."""
    return _fields(request.url.partition("?")[2], request.body or "")


def ids_differ(one: Request, other: Request, *, in_body: bool) -> bool:
    """Says whether two requests to one path are for different records, by the ids that they carry."""
    ours, theirs = (fields_of(r) if in_body else _fields(r.url.partition("?")[2], "") for r in (one, other))
    return any(theirs.get(name, value) != value and conventions.is_id(name) for name, value in ours.items())


def does_the_job(later: Request, failed: Request, status: int | None, complaint: str) -> bool:
    """Says whether a later request does the job of one that got this status and complaint from the API.

    After an error that no correction can mend, only the same request does.
    """
    if later == failed:
        return True
    if later.source != failed.source or (status and status >= 400 and status not in _CORRECTABLE):
        return False
    theirs, ours = fields_of(later), fields_of(failed)
    if _is_at(later, path_of(failed)):
        # A conflict shows that the ids were those of real records, so another id is no correction.
        in_body = failed.method == "POST" and status == _CONFLICT
        is_planned = PLACEHOLDER.search(failed.url)
        if status not in _WRONG_ADDRESS and not is_planned and ids_differ(later, failed, in_body=in_body):
            return False
        is_same_kind = (later.method == "DELETE") == (failed.method == "DELETE")
        return is_same_kind and _is_corrected(theirs, ours, complaint, is_update=failed.method in _UPDATES)
    # The record that was to be created was there already, and has been given those values.
    is_update_of_it = later.method in _UPDATES and path_of(later).rpartition("/")[0] == path_of(failed)
    is_part = bool(theirs) and all(ours.get(name) == value for name, value in theirs.items())
    return failed.method == "POST" and status in _MAY_EXIST and is_update_of_it and is_part


def is_readdressed(later: Request, failed: Request, status: int | None) -> bool:
    """Says whether a change that went to a missing record has since been made at another address."""
    return status in _WRONG_ADDRESS and fields_of(later) == fields_of(failed)


def _is_at(request: Request, path: str) -> bool:
    if "{" not in path:
        return path_of(request) == path
    return bool(re.fullmatch("[^/]+".join(map(re.escape, PLACEHOLDER.split(path))), path_of(request)))


def _is_corrected(later: dict[str, Any], failed: dict[str, Any], complaint: str, *, is_update: bool) -> bool:
    """Says whether the later fields are a correction of the failed ones.

    A field that the API has complained of may go. Of the rest, those that say which record is meant have to
    stay.
    """
    identifying = {conventions.id_field(failed)}
    if not is_update:
        identifying |= {name for name in failed if conventions.is_id(name)}
        identifying.update(conventions.name_fields(failed)[:1])
    new_values = [value for name, value in later.items() if name not in failed]
    words, changed = set(re.findall(r"[\w.@-]*\w", complaint.lower())), 0
    for name, value in failed.items():
        is_kept = later.get(name) == value or value in new_values or PLACEHOLDER.search(str(value))
        is_blamed = name.lower() in words or str(value).lower() in words
        has_a_job_left = bool(later.keys() & failed if is_update else later)
        if is_kept or (is_blamed and has_a_job_left):
            continue
        if name not in later or name in identifying:
            return False
        changed += 1
    return is_update or 2 * changed <= len(failed) + 1


@lru_cache(4096)
def _fields(query: str, body: str) -> dict[str, Any]:
    value: Any = dict(parse_qsl(body)) or body
    with suppress(ValueError, RecursionError):
        value = json.loads(body)
    while (
        isinstance(value, dict) and len(value) == 1 and isinstance(inner := next(iter(value.values())), dict)
    ):
        value = inner
    return dict(parse_qsl(query)) | (value if isinstance(value, dict) else {"": value} if value else {})
