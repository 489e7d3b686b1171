"""Lays out a statement's result as the answer. No model retypes a value."""

import json
import re
from contextlib import suppress
from typing import Any

from treecall.runtime.guide.simple import Simple
from treecall.runtime.guide.writing import in_words
from treecall.runtime.log.events import ResultTable
from treecall.runtime.programs.statement_calls import as_markdown
from treecall.tools.auth.redaction import is_masked

NONE = "None. There"
"""These words begin the answer that there is no such record or value as the task asks for."""
UNSURE = "I am not sure of this."

_HIDDEN = re.compile(r"[*•]{3,}")
_ACTIVE = re.compile(r"(\\*)(<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])[(\[:])")


def inert(text: str) -> str:
    """Escapes what would make a record's text an image, a link or HTML, and leaves `tmp_1` easy to copy."""
    return _ACTIVE.sub(lambda one: one[0] if len(one[1]) % 2 else f"{one[1]}\\{one[2]}", text)


def is_empty(table: ResultTable, simple: Simple) -> bool:
    """Says whether a query found nothing. A count of 0 says as little as no rows do."""
    nothing = [0 if term.function == "COUNT" else None for term in simple.terms]
    return not table.rows or (simple.is_summary and table.rows == [nothing])


def is_blank(value: Any) -> bool:
    return value in (None, "", "[]", [], "{}", {})


def is_hidden(value: Any) -> bool:
    return is_masked(value) or bool(isinstance(value, str) and _HIDDEN.fullmatch(value))


def of_rows(table: ResultTable, simple: Simple) -> str:
    rows = [list(map(_for_people, row)) for row in table.rows]
    found = as_markdown(ResultTable(table.columns, rows, table.complete, table.notes))
    if simple.is_summary and len(rows) == len(table.columns) == 1:
        measure = "" if table.columns[0] == "count" else f"{table.columns[0]} of "
        return _sentence(f"{measure}{in_words(simple)}: {found}")
    columns = f"{table.columns[0]} of " if len(rows) == len(table.columns) == 1 else ""
    count = f": {len(rows):,}" if rows[1:] else ""
    return f"{found}\n\nFound as {columns}{in_words(simple)}{count}."


def of_none(simple: Simple) -> str:
    return f"{NONE} are no {in_words(simple)}: 0."


def of_writes(table: ResultTable, change: str) -> str:
    """Gives the answer for a write's result.

    `change` says in words what was to be done, and to which rows.
    """
    if not table.rows:
        return f"There was no need to {change}. {' '.join(table.notes)}".strip()
    is_done = all(row[table.columns.index("effect")] == "succeeded" for row in table.rows)
    return f"{'Done' if is_done else 'Done only in part'}: {change}.\n\n{as_markdown(table)}"


def _for_people(value: Any) -> Any:
    """Writes a list of plain values without its brackets and quotes."""
    with suppress(ValueError, RecursionError):
        items = json.loads(value) if isinstance(value, str) and value.startswith("[") else value
        if isinstance(items, list) and not any(isinstance(one, list | dict) for one in items):
            return ", ".join(map(str, items))
    return value


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
