"""Describes a table in words: in one line for a prompt, and in full for a person or for DESCRIBE."""

from collections.abc import Collection, Iterator
from typing import Any

from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import Input, keyword_of, kinds_of
from treecall.tools.resources.resource import path_arguments
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded, stem, words
from treecall.tools.tool import Tool

COLUMNS = ["column", "type", "about"]

_MOST_CHOICES = 8
_BRIEF_COLUMNS, _BRIEF_ACTIONS, _BRIEF_KEYS = 22, 5, 4
_MARKS = {"integer": ":int", "number": ":num", "boolean": ":bool", "list": "[]", "object": "{}"}


def abilities(table: Table) -> str:
    resource = table.resource
    verbs = {"select": True, "insert": resource.create, "update": resource.update, "delete": resource.delete}
    return ", ".join(verb for verb, tool in (verbs | {"call": resource.actions}).items() if tool)


def column_rows(table: Table) -> list[list[Any]]:
    return [[one.name, one.type, "; ".join(_about(one, table))] for one in table.columns.values()]


def summary(table: Table, tables: Tables) -> tuple[str, ...]:
    """Gives whole sentences on what can be done with a table, and on its neighbours."""
    resource, said = table.resource, []
    if resource.is_single:
        said.append("It has one row" + (f" for each {resource.parent.noun}." if resource.parent else "."))
    if needed := needed_columns(table):
        said.append(f"Reading it needs a value for {' and '.join(needed)}.")
    if resource.create:
        is_at_own_path = len(path_arguments(resource.create)) > len(resource.scope)
        required = (*table.scope_columns, *(table.key_columns if is_at_own_path else ()))
        fields = [*(f"{name} (required)" for name in required), _fields(table, resource.create)]
        said.append(f"INSERT takes: {', '.join(filter(None, fields)) or 'no fields'}.")
    if resource.update:
        said.append(f"UPDATE sets: {_fields(table, resource.update, marks_required=False)}.")
    if resource.delete:
        said.append("DELETE removes rows.")
    said += (f"CALL {_action(table, name)}: {_title(tool)}" for name, tool in resource.actions.items())
    if arguments := [one.name for one in other_arguments(table)]:
        said.append(f"A SELECT can give its list these, as name = value: {', '.join(arguments[:20])}.")
    if nested := [one.name for one in tables.nested_in(table)]:
        said.append(f"The lists in its rows are tables too: {', '.join(nested)}.")
    if others := [one.name for one in tables.namesakes(table)]:
        said.append(f"Other tables of such records: {', '.join(others[:12])}.")
    return tuple(said)


def other_arguments(table: Table) -> list[Input]:
    """Gives the optional arguments of a table's list that are neither columns nor about paging."""
    if (tool := table.resource.listing) is None:
        return []
    paging = paging_of(tool)
    taken = {*table.resource.scope, *(paging.arguments if paging else ()), str(paging and paging.size)}
    return [one for one in table.inputs(tool) if one.place[0] not in taken and not table.column(one.name)]


def needed_columns(table: Table) -> list[str]:
    """Gives the columns that a query has to pin down, since nothing lists their values."""
    resource = table.resource
    free = (name for at, name in enumerate(table.scope_columns) if at not in resource.parent_slots)
    key = table.key_columns if not resource.listing and not resource.nested_in else ()
    return [*(name for name in free if not table.columns[name].choices), *key]


def brief(table: Table, task_words: Collection[str], name: str = "") -> str:
    """Gives a table in one line, with the columns that are always needed and those that suit a task."""
    resource = table.resource
    beside_names = {one.key for one in table.columns.values() if one.kind == "name"}
    columns = [one for one in table.columns.values() if one.kind != "key" or one.name not in beside_names]
    chosen = sorted(columns, key=lambda one: _worth(one, table, task_words), reverse=True)[:_BRIEF_COLUMNS]
    shown = [_brief_column(one, table) for one in columns if one in chosen]
    parts = [f"{name or table.name}({', '.join([*shown, '...'] if columns[_BRIEF_COLUMNS:] else shown)})"]
    parts += ["one row"] if resource.is_single and not resource.scope else []
    parts += [f"needs {', '.join(needed)}"] if (needed := needed_columns(table)) else []
    if resource.create:
        own = [one for one in table.inputs(resource.create) if one.is_required or not table.column_for(one)]
        parts.append(f"insert({', '.join(one.name for one in own[:8])})" if own else "insert")
    parts += [verb for verb, tool in (("update", resource.update), ("delete", resource.delete)) if tool]
    actions = sorted(resource.actions, key=lambda one: (-_shared(one, task_words), len(one)))
    if actions:
        fitting = [f"{one}()" for one in actions[:_BRIEF_ACTIONS]]
        if _shared(actions[0], task_words) == 1:
            fitting[0] = _action(table, actions[0])
        parts.append(f"call {', '.join(fitting)}{', ...' if actions[_BRIEF_ACTIONS:] else ''}")
    return "; ".join(parts)


def _worth(column: Column, table: Table, task_words: Collection[str]) -> float:
    is_needed = column.slot is not None or column.name in (*table.key_columns, *table.names[:1])
    is_link = words(column.name)[-1:] in (["url"], ["href"], ["link"], ["uri"])
    is_rich = column.kind in ("name", "list") or bool(column.choices) or column.type == "object"
    return (
        8 * is_needed
        + 4 * _shared(column.name, task_words)
        + table.is_writable(column)
        + is_rich
        + 2 / max(len(words(column.name)), 1)
        - 2 * is_link
    )


def _shared(name: str, task_words: Collection[str]) -> float:
    """Gives the share of a name's words that the task has."""
    own = [stem(word) for word in words(name)]
    return sum(word in task_words for word in own) / max(len(own), 1)


def _brief_column(column: Column, table: Table) -> str:
    text = column.name if column.name.isidentifier() else f'"{column.name}"'
    if column.choices and len(column.choices) <= _MOST_CHOICES and column.kind == "value":
        return f"{text}:{'|'.join(column.choices)}"
    if column.kind == "name":
        return f"{text}>{column.reference.resource.name}" if column.reference else text
    inner = table.inner_fields(column)
    if inner and (column.type == "object" or not conventions.is_record(inner, column.name)):
        fields = "{" + ",".join(inner[:_BRIEF_KEYS]) + "}"
        return text + (fields if column.type == "object" else f"[{fields}]")
    return text + _MARKS.get(column.type, "")


def _about(column: Column, table: Table) -> Iterator[str]:
    if column.name in table.key_columns:
        yield "key"
    if column.reference:
        other = column.reference.resource.name
        yield f"key of {other}" if column.kind in ("value", "key") else f"name or key of {other}"
    if column.choices:
        yield f"one of {', '.join(column.choices[: 2 * _MOST_CHOICES])}"
    if inner := table.inner_fields(column):
        yield f"has {', '.join(inner[: 2 * _BRIEF_KEYS])}"
    if column.is_detail:
        yield "takes a request for each row"
    if table.is_writable(column):
        yield "writable"


def _action(table: Table, name: str) -> str:
    tool = table.resource.actions[name]
    in_path = path_arguments(tool)[len(table.address_columns) :]
    return f"{name}({', '.join(filter(None, [*in_path, _fields(table, tool)]))})"


def _fields(table: Table, tool: Tool, *, marks_required: bool = True) -> str:
    fields = (
        one
        for one in table.inputs(tool)
        if folded(one.name) not in conventions.UPDATE_MASKS | conventions.DRY_RUNS
    )
    return ", ".join(_field(one, tool, marks_required) for one in fields)


def _field(field: Input, tool: Tool, marks_required: bool) -> str:
    kinds, choices = kinds_of(field.schema, tool), keyword_of(field.schema, tool, "enum") or []
    mark = "[]" if "array" in kinds else "{}" if "object" in kinds else ":bool" if "boolean" in kinds else ""
    mark = f":{'|'.join(map(str, choices))}" if 0 < len(choices) <= _MOST_CHOICES else mark
    is_required = marks_required and field.is_required and "null" not in kinds
    return f"{field.name}{mark}{' (required)' if is_required else ''}"


def _title(tool: Tool) -> str:
    return (tool.description.partition("\n")[0][:120].rstrip(".") or tool.name) + "."
