"""Runs inside the sandbox, before any program. It is read as text, and never imported.

A program shares these globals, and may rebind `len` or `list`. Names that begin with `_tc_` are closed to it.
"""

import json  # noqa: F401
import math  # noqa: F401
import random as _tc_random  # noqa: F401
from collections import Counter, defaultdict  # noqa: F401
from datetime import timedelta  # noqa: F401
from time import sleep  # noqa: F401
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # The host answers these.
    def _tc_call(function: str, calls: list[Any]) -> list[tuple[bool, Any]]: ...
    def _tc_sql(text: str) -> tuple[bool, Any]: ...
    def _tc_read_file(file: str) -> str: ...
    def _tc_new_file(name: str, text: str) -> str: ...
    def _tc_reply_headers() -> dict[str, str]: ...
    def _tc_stop(reason: str) -> None: ...
    def _tc_caught(kind: str, message: str) -> None: ...
    def _tc_type_has(kind: str, attribute: str) -> bool: ...
    def _tc_cpython(module: str, name: str, given: Any, named: Any) -> Any: ...


_tc_len, _tc_iter, _tc_range, _tc_is, _tc_type, _tc_sorted = len, iter, range, isinstance, type, sorted
_tc_dict, _tc_list, _tc_tuple, _tc_print = dict, list, tuple, print
_tc_next, _tc_hasattr, _tc_str, _tc_int = next, hasattr, str, int
_tc_state = {"lazy": 0, "held": 0}
_tc_reads: list[tuple[Any, str]] = []


class _tc_Held:
    """Stands for a part of the result of a write that has not been sent. Its text says which."""

    def __init__(self, path: str) -> None:
        self._tc_path = path

    def __getitem__(self, key: object) -> Any:
        return _tc_Held(f"{self._tc_path}/{key!r}")

    def get(self, key: object, default: object = None) -> Any:
        return self[key]

    def __repr__(self) -> str:
        return f"_tc_Held<{self._tc_path}>"


def _tc_calls(function: str, calls: list[Any]) -> list[Any]:
    if _tc_state["lazy"]:
        _tc_stop(f"{function} was called inside a generator, map or filter. Use a for loop.")
    values = []
    for is_held, value in _tc_call(function, calls):
        _tc_state["held"] += 1 if is_held else 0
        values.append(_tc_Held(value) if is_held else value)
    return values


def _tc_tool(name: str, is_read: bool) -> Any:
    def call(*positional: Any, **keywords: Any) -> Any:
        return _tc_calls(name, [(positional, keywords)])[0]

    if is_read:
        _tc_reads.append((call, name))
    return call


def parallel(function: Any, arguments: Any) -> list[Any]:
    """Calls a function once for each item, and lets only reads overlap.

    Each item is a dict of arguments, a tuple of them, or the first one.
    """
    calls: list[Any] = [
        ((), one) if _tc_is(one, _tc_dict) else (one if _tc_is(one, _tc_tuple) else (one,), {})
        for one in arguments
    ]
    for read, name in _tc_reads:
        if read is function:
            return _tc_calls(name, calls)
    return [function(*positional, **keywords) for positional, keywords in calls]


def sql(text: object) -> Any:
    if _tc_state["lazy"]:
        _tc_stop("sql was called inside a generator, map or filter. Use a for loop.")
    is_held, rows = _tc_sql(f"{_tc_known(text)}")
    _tc_state["held"] += 1 if is_held else 0
    return _tc_Held(rows) if is_held else rows


def read_file(file: Any) -> str:
    return _tc_read_file(f"{_tc_known(file['file'] if _tc_is(file, _tc_dict) else file)}")


def new_file(name: object, text: object) -> str:
    return _tc_new_file(f"{_tc_known(name)}", f"{_tc_known(text)}")


def reply_headers() -> dict[str, str]:
    return _tc_reply_headers()


def exit(message: object = None) -> None:
    if message and not _tc_is(message, _tc_int):
        _tc_print(message)
    raise SystemExit("1" if message else "0")


def give_up(reason: object = None) -> None:
    _tc_exit(reason or 1)


def ask_user(question: object = None) -> None:
    _tc_exit(question or 1)


quit = _tc_exit = exit


def _tc_known(value: Any) -> Any:
    if _tc_state["held"] and _tc_is(value, _tc_Held):
        _tc_stop("The program needs the result of a write.")
    return value


def _tc_raised(error: Exception) -> None:
    if _tc_state["held"] or _tc_is(error, (NotImplementedError, AttributeError, TypeError)):
        _tc_caught(_tc_type(error).__name__, f"{error}")


class _tc_Until:
    """This iterator takes no further item once something is found."""

    def __init__(self, items: Any, found: list[Any]) -> None:
        self.items, self.found = _tc_iter(items), found

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        if self.found:
            raise StopIteration
        return _tc_next(self.items)


class _tc_enumerate:
    def __init__(self, iterable: Any, start: int = 0) -> None:
        self.items, self.at = _tc_iter(iterable), start - 1

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        item = _tc_next(self.items)
        self.at += 1
        return self.at, item


class _tc_zip:
    def __init__(self, *iterables: Any) -> None:
        self.each = [_tc_iter(one) for one in iterables]

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        if not self.each:
            raise StopIteration
        return _tc_tuple([_tc_next(one) for one in self.each])


class _tc_reversed:
    def __init__(self, items: Any) -> None:
        self.items = items if _tc_is(items, _tc_list) else [*items]
        self.at = _tc_len(self.items)

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        self.at -= 1
        if not 0 <= self.at < _tc_len(self.items):
            self.at = 0
            raise StopIteration
        return self.items[self.at]


def _tc_has(value: Any, name: str) -> bool:
    return _tc_hasattr(_tc_known(value), name) or _tc_type_has(_tc_type(value).__name__, name)


def _tc_ask(module: str, name: str, /, *given: Any, **named: Any) -> Any:
    """Has CPython call one of the functions that `cpython_worker` lists."""
    if _tc_state["held"] and "_tc_Held" in f"{given}{named}":
        _tc_stop("The program needs the result of a write.")
    return _tc_cpython(module, name, given, named)


class _tc_Module:
    def __init__(self, **members: Any) -> None:
        for name, member in members.items():
            setattr(self, name, member)


def _tc_first(fill: Any, items: Any) -> Any:
    found: list[Any] = []
    fill(items, found)
    return _tc_iter(found)


def _tc_eager(make: Any, items: Any) -> Any:
    _tc_state["lazy"] += 1
    try:
        return _tc_iter(make(items))
    finally:
        _tc_state["lazy"] -= 1


def _tc_keyed(choose: Any, values: Any, key: Any = None, **options: Any) -> Any:
    items = [*values]
    if key is None or not items:
        return choose(items, **options)
    keys = [key(item) for item in items]
    chosen = choose(_tc_range(_tc_len(items)), key=lambda at: keys[at], **options)
    return [items[at] for at in chosen] if _tc_is(chosen, _tc_list) else items[chosen]


def _tc_sort(items: Any, **options: Any) -> None:
    items[:] = _tc_keyed(_tc_sorted, items, **options)
