"""Finds the arguments of a list that send a condition to the API, and those that bring hidden rows out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import Input, inputs_of, keyword_of, kinds_of
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded, snake
from treecall.tools.tool import Tool

_PLAIN_TEXT = re.compile(r"[\w@.-]+(?: [\w@.-]+)*")
"""Only a plain text is sent to a filter, since commas, stars and the like may be its own syntax."""
_ALL_IN_PROSE = re.compile(rf"""(?:, |\band |\bor |["'`])({"|".join(conventions.EVERYTHING)})(?:["'`.,]|$)""")


@dataclass(frozen=True, slots=True)
class Filter:
    column: Column
    argument: str
    choices: tuple[Any, ...]
    is_exact: bool
    """Unless a filter is exact, an empty reply may only mean that it is not what its name suggests."""

    def takes(self, value: Any) -> bool:
        if self.choices:
            return value in self.choices
        return not isinstance(value, str) or self.is_exact or bool(_PLAIN_TEXT.fullmatch(value))


def filters_of(table: Table) -> Iterator[Filter]:
    """Gives each argument of the list that has the name of a column."""
    tool, given = table.resource.listing, table.resource.overrides.filters
    if tool is None:
        return
    for name, argument in given.items():
        if argument and (column := table.column(name)):
            yield Filter(column, argument, (), is_exact=True)
    for one in _optional(table, tool):
        column = table.column(one.name) or table.column(f"is_{one.name}")
        if column and column.kind == "name" and not table.is_nested(column):
            column = table.columns.get(column.key or "")
        if not column or column.name in given or one.name in given or column.slot is not None:
            continue
        kinds, items = kinds_of(one.schema, tool) - {"null"}, keyword_of(one.schema, tool, "items") or {}
        kinds = kinds_of(items, tool) if kinds == {"array"} else kinds
        choices = tuple(keyword_of(one.schema, tool, "enum") or keyword_of(items, tool, "enum") or ())
        is_flag = kinds == {"boolean"}
        if (
            column.kind not in ("value", "key")
            or column.type in ("object", "number")
            or (is_flag != (column.type == "boolean"))
        ):
            continue
        is_exact = (
            (bool(choices) and set(column.choices) <= set(choices) and bool(column.choices))
            or (column.reference is not None and kinds == {"integer"})
            or one.place[0] in table.facts.exact_filters
        )
        yield Filter(column, one.place[0], choices, is_exact)


def lifts(table: Table) -> dict[str, list[Any]]:
    """Gives the values that each argument has to take in turn for every row to be seen. None is no value."""
    tool, found = table.resource.listing, {}
    if tool is None:
        return {}
    for one in _optional(table, tool, with_required=True):
        if values := _lift(one, table, tool):
            found[one.place[0]] = values
    given = table.resource.overrides.arguments
    found |= {name: [value] for name, value in given.items()}
    return {name: values for name, values in found.items() if values != [None]}


def _lift(one: Input, table: Table, tool: Tool) -> list[Any]:
    default, choices = keyword_of(one.schema, tool, "default"), keyword_of(one.schema, tool, "enum") or []
    column = table.column(one.name) or table.column(f"is_{one.name}")
    everything = [value for value in choices if str(value).lower() in conventions.EVERYTHING]
    if not choices and column and column.type == "text":
        everything = _ALL_IN_PROSE.findall(str(keyword_of(one.schema, tool, "description") or ""))
    is_about_rows = column is not None or not table.fields or folded(one.name) in conventions.STATE_FILTERS
    if everything and is_about_rows:
        return everything[:1] if default != everything[0] or one.is_required else []
    if kinds_of(one.schema, tool) - {"null"} == {"boolean"}:
        return _lift_flag(one, table, default)
    is_state = folded(one.name) in conventions.ROW_STATES
    if is_state and not choices and column:
        choices = column.choices
    if default is None and is_state and _has_default_in_prose(one, tool):
        return [value for value in choices if value is not None]
    if default is not None and choices and (column or is_state):
        others = (value for value in choices if value not in (default, None))
        return [default, *(value for value in others if value not in conventions.GONE_STATES)]
    return [default] if one.is_required else []


def _lift_flag(one: Input, table: Table, default: Any) -> list[Any]:
    name = snake(one.name).removeprefix("is_")
    verb, _, state = name.partition("_")
    is_state = state in conventions.HIDDEN_STATES or table.column(f"is_{state}") is not None
    if is_state and state not in conventions.GONE_STATES and verb in conventions.SWITCHES:
        return [conventions.SWITCHES[verb]] if default != conventions.SWITCHES[verb] else []
    if default is True and conventions.narrows_to_a_state(name):
        return [False]
    is_about_rows = table.column(name) or table.column(f"is_{name}") or name in conventions.HIDDEN_STATES
    is_about_rows = is_about_rows or name in conventions.LIVE_STATES
    if default is not None and is_about_rows and name not in conventions.GONE_STATES:
        return [default, not default]
    if default is None and name in conventions.SHELVED_STATES and not one.is_required:
        return [None, True]
    return [default] if one.is_required else []


def unlifted(table: Table) -> dict[str, str]:
    """Gives the defaults that hide rows, for the arguments whose other values nobody lists."""
    tool, found = table.resource.listing, {}
    if tool is None:
        return {}
    for one in _optional(table, tool, with_required=True):
        default = keyword_of(one.schema, tool, "default")
        is_state = folded(one.name) in conventions.ROW_STATES
        is_narrow = isinstance(default, str) and default.lower() not in ("", "*", *conventions.EVERYTHING)
        is_settled = one.place[0] in table.resource.overrides.arguments or keyword_of(
            one.schema, tool, "enum"
        )
        if is_state and is_narrow and not is_settled and _lift(one, table, tool) in ([], [default]):
            found[one.place[0]] = default
    return found


def _has_default_in_prose(one: Input, tool: Tool) -> bool:
    said = str(keyword_of(one.schema, tool, "description") or "").lower()
    return "default" in said and not re.search(r"\ball\b", said)


def _optional(table: Table, tool: Tool, *, with_required: bool = False) -> Iterator[Input]:
    paging = paging_of(tool)
    taken = {
        *table.resource.scope,
        *(paging.arguments if paging else ()),
        *([str(paging.size)] if paging else ()),
    }
    for one in inputs_of(tool).known.values():
        if len(one.place) == 1 and one.place[0] not in taken and (with_required or not one.is_required):
            yield one
