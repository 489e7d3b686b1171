"""Gives a saved task's arguments their values for one run, and makes the calls that this comes to."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from treecall.errors import InvalidCall, RequestError
from treecall.models.dialects.dialect import Call
from treecall.models.dialects.programs import as_call, as_statement
from treecall.runtime.saved import program_text, sql_text
from treecall.runtime.saved.dates import day_of
from treecall.runtime.saved.definition import MAX_PROGRAM, Argument, Definition, Step, check_value


def values_for(definition: Definition, given: Mapping[str, Any], today: date) -> dict[str, Any]:
    """Gives each argument's value for a run.

    Raises `RequestError` for one that is unknown, missing or wrong.
    """
    for name in given:
        if name not in definition.arguments:
            known = ", ".join(definition.arguments) or "none"
            message = f"The saved task has no argument {name[:64]!r}. Its arguments are: {known}."
            raise RequestError(message, param="arguments")
    values = {}
    for name, argument in definition.arguments.items():
        try:
            values[name] = _value(argument, given.get(name), today)
        except ValueError as error:
            raise RequestError(f"For the argument `{name}`, {error}.", param=f"arguments.{name}") from None
    return values


def calls_for(definition: Definition, values: Mapping[str, Any]) -> tuple[Call, ...]:
    """Gives the steps as calls, with their values. Raises `RequestError` if those make a step too long."""
    try:
        return tuple(_call(step, values) for step in definition.steps)
    except InvalidCall as error:
        raise RequestError(f"{error} Give fewer values, or shorter ones.", param="arguments") from None


def _call(step: Step, values: Mapping[str, Any]) -> Call:
    if step.sql:
        return as_statement(sql_text.bound(step.sql, values))
    if len(code := program_text.bound(step.text, values)) > MAX_PROGRAM:
        raise InvalidCall(f"With its arguments, a program can have {MAX_PROGRAM:,} characters.")
    return as_call(code)


def _value(argument: Argument, given: Any, today: date) -> Any:
    if argument.relative:
        text = argument.relative if given is None else str(given)
        with suppress(ValueError):
            return argument.written(date.fromisoformat(text))
        try:
            return argument.written(day_of(text, today))
        except (ValueError, OverflowError):
            raise ValueError("give a date such as 2027-01-04, or `start of week -1 week`") from None
    default = argument.default
    if given is None and default is None:
        raise ValueError("give a value, since it has no default")
    if given is None or default is None:
        return default if given is None else check_value(given)
    # The terminal and a chat have only texts.
    if isinstance(given, str) and not isinstance(default, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if isinstance(default, str) and _kind(given) == "a number":
        given = str(given)
    if _kind(given) != _kind(default):
        raise ValueError(f"give {_kind(default)}")
    return check_value(given)


def _kind(value: Any) -> str:
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, int | float):
        return "a number"
    return "a list" if isinstance(value, list) else "a text"
