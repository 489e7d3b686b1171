"""Writes a tool as one line of a prompt."""

import json
import re
from collections.abc import Sequence
from itertools import groupby

from treecall.tools.resources.words import stem, words
from treecall.tools.schema.json_schema import Schema
from treecall.tools.schema.slim import first_sentence, prose_and_facts, slim_schema
from treecall.tools.tool import Tool, per_tool

# Sizes are in UTF-8 bytes; names and punctuation take a token for every two or three.
MAX_BYTES = 1400
_MAX_ENUM_BYTES = 160
_MAX_NOTE = 60
_SEARCHED_FOR_A_FORM = 120
_MAX_SUMMARY = 100
_FEWEST_VARIANTS = 4
# (levels of nested fields, which arguments get notes, the size at which that much detail is worth it)
_DETAIL = (
    (3, "all", 260),
    (3, "required", 300),
    (3, "forms", 420),
    (2, "none", 420),
    (1, "none", 600),
    (0, "none", MAX_BYTES),
)
_TERSE = ((3, "whole", 300), *_DETAIL)
_ROOMY = ((3, "whole", 4000), (1, "whole", 4000), *_DETAIL)
# How a value is written is what a model cannot guess from its name.
_FORM = re.compile(
    r"\b(?:e\.g\.|such as|for example|(?:in the )?format\b|(?:as a|in) (?:percent|decimal)).*", re.I
)
_TYPE_NAMES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_FILLER = re.compile(r"\b(?:a|an|the|of|for|to|in|by|this|its|unique|id|identifier|name|optional|required)\b")


@per_tool
def signature(tool: Tool) -> str:
    """Writes a tool's line, such as `get_city(city_id: int, units?: "metric"|"imperial") - Get one city.`"""
    return _line(tool.name, _summary(tool), slim_schema(tool), _DETAIL)


@per_tool
def brief_signature(tool: Tool) -> str:
    """Writes a shorter signature for a small model, which tends to fill in whatever arguments it has read.

    Optional arguments lose their `|null`, and the variants of one share an entry: `due_(gt|gte|lt|lte)`.
    A summary that only repeats the name is left out.
    """
    return brief_line(tool.name, tool, slim_schema(tool), keep_order=False)


@per_tool
def roomy_signature(tool: Tool) -> str:
    """Writes a signature with all that the document says of each argument."""
    return brief_line(tool.name, tool, slim_schema(tool), keep_order=False, terse=False)


def brief_line(name: str, tool: Tool, schema: Schema, *, keep_order: bool, terse: bool = True) -> str:
    """Writes the tool's brief signature under a name, with the arguments of `schema`."""
    summary = _summary(tool)
    required = {
        key: field for key, field in schema["properties"].items() if key in schema.get("required", ())
    }
    optional = {key: _never_null(field) for key, field in schema["properties"].items() if key not in required}
    summary = summary if words_in(summary) - words_in(tool.name) else ""
    return _line(
        name,
        summary,
        schema | {"properties": required | _with_variants_joined(optional, keep_order=keep_order)},
        _TERSE if terse else _ROOMY,
    )


def _with_variants_joined(fields: dict[str, Schema], *, keep_order: bool) -> dict[str, Schema]:
    """Joins an argument's variants, which have one type and names that differ only in their last word."""

    def family(name: str) -> tuple[str, str]:
        return name[: name.rfind("_") + 1] or name, _type(fields[name], 1)

    families = list(dict.fromkeys(map(family, fields)))
    ordered = list(fields) if keep_order else sorted(fields, key=lambda name: families.index(family(name)))
    joined: dict[str, Schema] = {}
    for (front, _), members in groupby(ordered, family):
        names = list(members)
        if len(names) < _FEWEST_VARIANTS:
            joined |= {name: fields[name] for name in names}
        else:
            joined[f"{front}({'|'.join(name.removeprefix(front) for name in names)})"] = fields[names[0]]
    return joined


def _never_null(field: Schema) -> Schema:
    branches = [branch for branch in field.get("anyOf", ()) if branch.get("type") != "null"]
    return field | {"anyOf": branches} if branches else field


def _summary(tool: Tool) -> str:
    return first_sentence(tool.description.partition("\n")[0], _MAX_SUMMARY)


def _line(tool: str, summary: str, schema: Schema, details: Sequence[tuple[int, str, int]]) -> str:
    tail = f" - {summary}" if summary else ""
    for depth, notes, size in details:
        arguments = _fields(schema, depth)
        for index, (name, field) in enumerate(schema["properties"].items()):
            if notes == "whole":
                arguments[index] += _whole_note(field, f"{tool} {name} {summary}")
            elif notes == "all" or (notes == "required" and name in schema.get("required", ())):
                arguments[index] += _note(field, f"{tool} {name} {summary}")
            elif notes != "none" and (form := _form(field)):
                arguments[index] += f" ({form})"
        line = f"{tool}({', '.join(arguments)}){tail}"
        if len(line.encode()) <= size:
            return line
    room = MAX_BYTES - len(f"{tool}(...){tail}".encode())
    kept = [argument for argument in arguments if (room := room - len(argument.encode()) - 2) >= 0]
    return f"{tool}({', '.join([*kept, '...'])}){tail}"


def _fields(schema: Schema, depth: int) -> list[str]:
    required = schema.get("required", ())
    return [
        f"{' '.join(name.split())}{'' if name in required else '?'}: {_type(field, depth)}"
        for name, field in schema.get("properties", {}).items()
    ]


def _type(schema: Schema, depth: int) -> str:
    if "anyOf" in schema:
        return "|".join(dict.fromkeys(_type(branch, depth) for branch in schema["anyOf"]))
    if "enum" in schema:
        values = [json.dumps(value, ensure_ascii=False) for value in schema["enum"]]
        room = _MAX_ENUM_BYTES
        shown = [value for value in values if (room := room - len(value.encode()) - 1) >= 0]
        if shown:
            return "|".join(shown if len(shown) == len(values) else [*shown, "..."])
    kind: str = schema.get("type", "any")
    if kind == "array":
        item = _type(schema["items"], depth)
        return f"[{item}]"
    if kind == "object" and depth and (fields := _fields(schema, depth - 1)):
        return "{" + ", ".join([*fields, "..."] if schema["additionalProperties"] else fields) + "}"
    return _TYPE_NAMES.get(kind, kind)


def _whole_note(field: Schema, context: str) -> str:
    prose, facts = prose_and_facts(field)
    adds_something = words_in(_FILLER.sub("", prose.lower())) - words_in(context)
    note = "; ".join(filter(None, [prose.rstrip(".") if adds_something else "", facts]))
    return f" ({note.replace(') - ', '), ')})" if note else ""


def _note(field: Schema, context: str) -> str:
    """Gives the field's description, unless the rest of the line already says as much."""
    note = first_sentence(prose_and_facts(field)[0], _MAX_NOTE).rstrip(".")
    note = (note.endswith("…") and _form(field)) or note
    adds_something = "enum" not in field and words_in(_FILLER.sub("", note.lower())) - words_in(context)
    return f" ({note})" if adds_something else ""


def _form(field: Schema) -> str:
    start = first_sentence(prose_and_facts(field)[0], _SEARCHED_FOR_A_FORM)
    found = None if "enum" in field else _FORM.search(start)
    return first_sentence(found[0], _MAX_NOTE).rstrip(".") if found else ""


def words_in(text: str) -> set[str]:
    return {stem(word) for word in words(text) if len(word) > 1}
