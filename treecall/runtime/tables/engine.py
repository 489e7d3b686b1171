"""Runs one query in a new SQLite database in memory, which can reach no file, network or extension."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import apsw

from treecall.errors import InvalidCall
from treecall.runtime.tables.strict_functions import make_strict
from treecall.tools.schema.numerals import exact_json, read_float

SECONDS = 10
MEMORY_BYTES = 2**30
"""All the queries that run at one time share this much memory."""
MAX_VALUE_BYTES = 32 * 2**20
MAX_RESULT_ROWS = 100_000
MAX_RESULT_BYTES = 64 * 2**20

_AT_ONCE = threading.BoundedSemaphore(4)
_STEPS_BETWEEN_CHECKS = 20_000
_ALLOWED = (apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE)
_BARRED_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_WIDE_DIGITS = 40
"""An integer too large for SQLite is kept as so many digits in a blob, which sorts after every number."""
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_PLAIN = {int, float, str, bool, type(None)}
_BOOLEAN, _JSON = "BOOLEAN", "JSON TEXT"
_DECLARED = {
    frozenset({bool}): _BOOLEAN,
    frozenset({int}): "INTEGER",
    frozenset({float}): "REAL",
    frozenset({int, float}): "NUMERIC",
    frozenset({str}): "TEXT",
}


@dataclass(frozen=True, slots=True)
class Relation:
    name: str
    columns: dict[str, Sequence[Any]]
    indexed: Sequence[str] = ()
    untyped: Sequence[str] = ()
    """The values of these columns are compared as they are, so that 5 is not '5'."""


@dataclass(frozen=True, slots=True)
class Rows:
    columns: list[str]
    rows: list[list[Any]]
    is_cut: bool = False


class UnknownColumn(InvalidCall):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no column `{name}`.")
        self.name = name


def query(sql: str, relations: Iterable[Relation], *, most_rows: int | None = MAX_RESULT_ROWS) -> Rows:
    """Runs a query over the relations, and gives its rows. It blocks, and raises `InvalidCall`."""
    apsw.hard_heap_limit(MEMORY_BYTES)  # The store uses Python's own SQLite, which this does not limit.
    with (
        _AT_ONCE,
        closing(apsw.Connection(":memory:")) as database,
        closing(apsw.Connection(":memory:")) as plain,
    ):
        try:
            make_strict(database, plain)
            database.pragma("temp_store", "memory")
            with database:
                for relation in relations:
                    _load(database, relation)
            _confine(database)
            return _fetch(database, sql, most_rows)
        except apsw.InterruptError:
            raise InvalidCall(f"The statement computed for more than {SECONDS} seconds. Narrow it.") from None
        except (MemoryError, apsw.NoMemError, apsw.TooBigError):
            limits = f"{MEMORY_BYTES >> 20:,} MB of memory, or a value of over {MAX_VALUE_BYTES >> 20} MB"
            raise InvalidCall(f"The statement needs more than {limits}. Narrow it.") from None
        except (apsw.Error, ValueError) as error:
            message = str(error).removeprefix("SQLError: ")
            if message.startswith("no such column: "):
                raise UnknownColumn(message.partition(": ")[2].partition(" - ")[0].strip('"')) from None
            raise InvalidCall(f"SQLite says: {message[:300]}.") from None


def _load(database: apsw.Connection, relation: Relation) -> None:
    kinds = {name: set(map(type, values)) for name, values in relation.columns.items()}
    for name, found in kinds.items():
        # Some APIs give 5 in one record and "5" in the next.
        if {int, str} <= found and all(map(_spells_an_integer, relation.columns[name])):
            found.discard(str)
    declared = (
        f"{_quoted(name)} {'' if name in relation.untyped else _declared(found)}"
        for name, found in kinds.items()
    )
    table = _quoted(relation.name)
    database.execute(f"CREATE TABLE {table} ({', '.join(declared)})")
    insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(kinds))})"
    columns = [
        one if kinds[name] <= _PLAIN else list(map(_storable, one)) for name, one in relation.columns.items()
    ]
    try:
        database.executemany(insert, zip(*columns, strict=True))
    except (OverflowError, UnicodeError):
        database.execute(f"DELETE FROM {table}")
        database.executemany(insert, zip(*(map(_storable, one) for one in columns), strict=True))
    for name in relation.indexed:
        database.execute(f"CREATE INDEX {_quoted(f'{relation.name} {name}')} ON {table} ({_quoted(name)})")


def _spells_an_integer(value: Any) -> bool:
    return not isinstance(value, str) or bool(_INTEGER.fullmatch(value))


def _declared(kinds: set[type]) -> str:
    """Gives a column's type, which lets `id = '5'` find the number and marks truth values and JSON."""
    kinds = {float if issubclass(kind, float) else kind for kind in kinds if kind is not type(None)}
    return _JSON if kinds and kinds <= {list, dict} else _DECLARED.get(frozenset(kinds), "")


def _storable(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = exact_json(value, (",", ":"))
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return wide(value) or str(value)
    return float(value) if isinstance(value, float) else value


def wide(number: int) -> bytes | None:
    """Gives what stands for an integer in a column, if it is above SQLite's largest."""
    return str(number).zfill(_WIDE_DIGITS).encode() if 2**63 <= number < 10**_WIDE_DIGITS else None


def _confine(database: apsw.Connection) -> None:
    deadline = time.thread_time() + SECONDS
    database.set_progress_handler(lambda: time.thread_time() > deadline, _STEPS_BETWEEN_CHECKS)
    database.limit(apsw.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    database.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
    database.limit(apsw.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)
    database.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)
    for name, change in (("lower", str.lower), ("upper", str.upper)):  # SQLite's own know only ASCII.
        database.create_scalar_function(name, _on_text(change), 1, deterministic=True)
    database.authorizer = _authorize


def _on_text(change: Callable[[str], str]) -> Callable[..., str | None]:
    return lambda value: None if value is None else change(str(value))


def _authorize(action: int, _: str | None, name: str | None, *__: str | None) -> int:
    is_barred = action == apsw.SQLITE_FUNCTION and (name or "").lower() in _BARRED_FUNCTIONS
    return apsw.SQLITE_OK if action in _ALLOWED and not is_barred else apsw.SQLITE_DENY


def _fetch(database: apsw.Connection, sql: str, most_rows: int | None) -> Rows:
    described: list[tuple[str, str]] = []

    def describe(cursor: apsw.Cursor, *_: object) -> bool:
        described[:] = cursor.get_description()
        return True

    cursor = database.cursor()
    cursor.exec_trace = describe
    found = cursor.execute(sql)
    shown = [at for at, (name, _) in enumerate(described) if not is_hidden(name) or not at]
    readers = [_READERS.get(described[at][1], _plain) for at in shown]
    rows: list[list[Any]] = []
    room = MAX_RESULT_BYTES
    for row in found:
        room -= sum(len(one) for one in row if isinstance(one, str | bytes))
        if len(rows) == most_rows or (room < 0 and most_rows):
            return Rows([described[at][0] for at in shown], rows, is_cut=True)
        rows.append(
            [None if row[at] is None else read(row[at]) for at, read in zip(shown, readers, strict=True)]
        )
    return Rows([described[at][0] for at in shown], rows)


def is_hidden(name: str) -> bool:
    """Says whether a column is one of those that stand beside a name or a list, which `*` takes along."""
    return name.partition(":")[0].endswith(("#row", "#set", "#key", "#json", "#raw"))


def _plain(value: Any) -> Any:
    """Gives a value of SQLite's as one that JSON can hold, which has neither bytes nor infinity."""
    if isinstance(value, float) and value in (float("inf"), float("-inf")):
        return None
    if isinstance(value, bytes):
        return int(value) if len(value) == _WIDE_DIGITS and value.isdigit() else value.hex()
    return value


def _from_json(value: Any) -> Any:
    """Reads a value of a JSON column. It may be no JSON, since a UNION has only its first part's type."""
    try:
        return json.loads(value, parse_float=read_float) if value[:1] in ("[", "{") else value
    except (ValueError, TypeError):
        return _plain(value)


_READERS: dict[str, Callable[[Any], Any]] = {
    _BOOLEAN: lambda value: bool(value) if value in (0, 1) else _plain(value),
    _JSON: _from_json,
}


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
