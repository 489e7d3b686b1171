"""Runs inside the sandbox, before any program. It is read as text, and never imported.

A program shares these globals, and may rebind `len` or `list`. Names that begin with `_tc_` are closed to it.
"""

import random as _tc_random  # noqa: F401
from time import sleep  # noqa: F401
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # The host answers these.
    def _tc_call(function: str, calls: list[Any]) -> list[tuple[bool, Any]]: ...
    def _tc_stop(reason: str) -> None: ...
    def _tc_caught(kind: str, message: str) -> None: ...


_tc_len, _tc_iter, _tc_range, _tc_is, _tc_type, _tc_sorted = len, iter, range, isinstance, type, sorted
_tc_dict, _tc_list, _tc_tuple, _tc_print = dict, list, tuple, print
_tc_state = {"lazy": 0, "held": 0}
_tc_reads: list[tuple[Any, str]] = []


class _tc_Held:
    """In a rehearsal, stands for a result that only the real write can give."""

    def __getitem__(self, key: object) -> Any:
        return self

    def get(self, key: object, default: object = None) -> Any:
        return self

    def __repr__(self) -> str:
        return "_tc_Held"


def _tc_calls(function: str, calls: list[Any]) -> list[Any]:
    if _tc_state["lazy"]:
        _tc_stop(f"{function} was called inside a generator, map or filter. Use a for loop.")
    values = []
    for is_held, value in _tc_call(function, calls):
        _tc_state["held"] += 1 if is_held else 0
        values.append(_tc_Held() if is_held else value)
    return values


def _tc_tool(name: str, is_read: bool) -> Any:
    def call(*positional: Any, **keywords: Any) -> Any:
        return _tc_calls(name, [(positional, keywords)])[0]

    if is_read:
        _tc_reads.append((call, name))
    return call


def parallel(function: Any, arguments: Any) -> list[Any]:
    """Each item is a dict of arguments, a tuple of them, or the first one. Only reads overlap."""
    calls: list[Any] = [
        ((), one) if _tc_is(one, _tc_dict) else (one if _tc_is(one, _tc_tuple) else (one,), {})
        for one in arguments
    ]
    for read, name in _tc_reads:
        if read is function:
            return _tc_calls(name, calls)
    return [function(*positional, **keywords) for positional, keywords in calls]


def exit(message: object = None) -> None:
    if message:
        _tc_print(message)
    raise SystemExit


def give_up(reason: object = None) -> None:
    _tc_exit(reason)


def ask_user(question: object = None) -> None:
    _tc_exit(question)


quit = _tc_exit = exit


def _tc_known(value: Any) -> Any:
    if _tc_state["held"] and _tc_is(value, _tc_Held):
        _tc_stop("The program needs the result of a write.")
    return value


def _tc_raised(error: Exception) -> None:
    if _tc_state["held"] or _tc_is(error, (NotImplementedError, AttributeError)):
        _tc_caught(_tc_type(error).__name__, f"{error}")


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
