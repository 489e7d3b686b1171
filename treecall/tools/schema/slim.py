"""Makes the schema that a model and a grammar compiler get, which is small and has only plain keywords."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from treecall.tools.schema.file_fields import HOW_TO_GIVE, file_form
from treecall.tools.schema.json_schema import Schema, alternatives, choices, flatten, types_of
from treecall.tools.tool import Tool, per_tool

MAX_CHOICES = 64
MAX_DESCRIPTION = 600
_SHORTEST_DESCRIPTION = 120
_DESCRIPTIONS_IN_ALL = 6000
_MAX_FACT = 80
# They go into the description, since some servers' grammars refuse them as keywords.
_FACTS = (
    *("format", "default", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "pattern", "example", "deprecated"),
)
_PLAIN: tuple[object, ...] = (None, "", [], {}, "int32", "int64", "float", "double", "string")
_FEW_OPTIONS = 4
_BEYOND_ANY_USE = 2**31 - 1
# (levels below the arguments that keep optional fields, levels that keep required ones, most schemas in all).
# The first that fits wins.
_CUTS = ((4, 6, 120), (3, 6, 120), (2, 6, 120), (1, 6, 120), (0, 6, 400), (0, 2, 400), (0, 0, 4000))
_MARKUP = re.compile(r"</?(?:p|a|b|i|br|em|ul|li|div|span|code|strong)\b[^<>]*>|\]\([^()]*\)|\*\*|`")
_PARAGRAPH = re.compile(r"\s*\n\s*\n\s*")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s|\n\s*\n")


@per_tool
def slim_schema(tool: Tool) -> Schema:
    """Gives a tool's arguments with no references, and their bounds in words.

    Every argument is there, the required ones first. An object whose fields were cut is left open. The result
    is shared, so do not change it.
    """
    definitions = tool.definitions or tool.schema.get("$defs", {})
    for cut in _CUTS:
        with suppress(_TooLarge):
            return _within_room(_Slimmer(definitions, *cut).arguments(tool.schema))
    untyped: Schema = tool.schema | {"properties": {name: {} for name in tool.schema.get("properties", ())}}
    return _Slimmer(definitions, 0, 0, float("inf")).arguments(untyped)


@per_tool
def bare_schema(tool: Tool) -> Schema:
    """Gives the arguments by name and type alone. Of a read with many, it lists the required ones."""
    slim = slim_schema(tool)
    required, fields = slim.get("required", []), slim["properties"]
    if not tool.is_write and len(fields) > len(required) + _FEW_OPTIONS:
        fields = {name: fields[name] for name in required}
    bare = {
        name: {key: part for key, part in one.items() if key != "description"} for name, one in fields.items()
    }
    return {"type": "object", "properties": bare} | ({"required": required} if required else {})


def first_sentence(text: str, limit: int) -> str:
    """Gives the start of a Markdown or HTML description, as one plain line of at most `limit` characters."""
    return _one_line(_SENTENCE_END.split(_plain(text[: limit * 8]), maxsplit=1)[0], limit)


def prose_and_facts(field: Schema) -> tuple[str, str]:
    """Splits a slim field's description into its two lines: the prose, and facts such as its bounds."""
    prose, _, facts = field.get("description", "").partition("\n")
    return prose, facts


def _plain(text: str) -> str:
    return _MARKUP.sub("", re.sub(r"\[(?=[^\[\]]*\]\()", "", text)).strip()


def _one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0] + "…"


def _description(flat: Schema) -> str:
    facts = [
        f"{keyword}: {text}"
        for keyword in _FACTS
        if _is_telling(keyword, value := flat.get(keyword))
        and len(text := str(value) if keyword == "format" else json.dumps(value, ensure_ascii=False))
        <= _MAX_FACT
    ]
    if takes := file_form(flat):
        facts.append(HOW_TO_GIVE[takes])
    paragraphs = _PARAGRAPH.split(_plain(flat.get("description", "")[: MAX_DESCRIPTION * 8]))
    ended = [one if _SENTENCE_END.search(f"{one[-1:]} ") else f"{one}." for one in paragraphs[:-1]]
    prose = _one_line(" ".join([*ended, paragraphs[-1]]), MAX_DESCRIPTION)
    return f"{prose}\n{_one_line('; '.join(facts), MAX_DESCRIPTION)}".rstrip()


def _is_telling(keyword: str, value: Any) -> bool:
    if isinstance(value, int | float) and keyword != "default":
        return abs(value) < _BEYOND_ANY_USE and (value > 1 or keyword not in ("minLength", "minItems"))
    return value not in _PLAIN


def _within_room(schema: Schema) -> Schema:
    """Shortens the descriptions, longest first, so a tool with a hundred arguments gets less for each."""
    described = sorted(_described(schema), key=lambda field: len(field["description"]))
    room = _DESCRIPTIONS_IN_ALL
    for at, field in enumerate(described):
        prose, facts = prose_and_facts(field)
        prose = _one_line(prose, max(room // (len(described) - at), _SHORTEST_DESCRIPTION))
        field["description"], room = f"{prose}\n{facts}".rstrip(), room - len(prose)
    return schema


def _described(slim: Schema) -> Iterator[Schema]:
    if "description" in slim:
        yield slim
    for part in (*slim.get("properties", {}).values(), *slim.get("anyOf", ()), slim.get("items")):
        yield from _described(part) if part else ()


class _TooLarge(Exception):
    pass


class _Slimmer:
    def __init__(self, definitions: Mapping[str, Schema], optional: int, required: int, nodes: float) -> None:
        self._definitions = definitions
        self._optional_depth = optional
        self._required_depth = required
        self._nodes_left = nodes

    def arguments(self, schema: Schema) -> Schema:
        return {"type": "object", "properties": {}, "additionalProperties": False} | self._fields(
            flatten(schema, self._definitions), 0
        )

    def _slim(self, schema: Schema, depth: int, wrappers: int = 0) -> Schema:
        """Slims a schema.

        `wrappers` counts the arrays and unions since the last object, since those can recur too.
        """
        self._nodes_left -= 1
        if self._nodes_left < 0:
            raise _TooLarge
        if wrappers > 3:
            return {}
        flat = flatten(schema, self._definitions)
        if branches := alternatives(flat):
            shared = {key: flat[key] for key in flat.keys() - {"anyOf", "oneOf", "description"}}
            slim = _union([self._slim({"allOf": [one, shared]}, depth, wrappers + 1) for one in branches])
        else:
            slim = _union([self._typed(flat, kind, depth, wrappers) for kind in types_of(flat)])
        # FastAPI and others write an optional value as a choice between it and null.
        only = [one for one in branches if one.get("type") != "null"]
        said = flatten(only[0], self._definitions) | flat if len(only) == 1 else flat
        if depth <= 4 and (description := _description(said)):
            return slim | {"description": description}
        return slim

    def _typed(self, flat: Schema, kind: str, depth: int, wrappers: int) -> Schema:
        slim: Schema = {"type": kind}
        if kind == "object":
            return slim | self._fields(flat, depth)
        if kind == "array":
            return slim | {"items": self._slim(flat.get("items", {}), depth, wrappers + 1)}
        values = [value for value in choices(flat) if _is_a(value, kind)]
        return slim | {"enum": values} if 0 < len(values) <= MAX_CHOICES else slim

    def _fields(self, flat: Schema, depth: int) -> Schema:
        fields = flat.get("properties", {})
        if not fields or depth > self._required_depth:
            return {}
        required = flat.get("required", [])
        kept = dict.fromkeys([*required, *(fields if depth <= self._optional_depth else ())])
        slim: Schema = {}
        if kept:
            slim["properties"] = {name: self._slim(fields.get(name, {}), depth + 1) for name in kept}
        if required:
            slim["required"] = list(required)
        is_open = flat.get("additionalProperties", False) is not False or "patternProperties" in flat
        slim["additionalProperties"] = is_open or len(kept) < len(fields)
        return slim


def _is_a(value: Any, kind: str) -> bool:
    allowed = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}
    return type(value) in allowed.get(kind, ())


def _union(branches: list[Schema]) -> Schema:
    distinct: list[Schema] = []
    for branch in branches:
        for option in branch.get("anyOf", [branch]):
            bare = {key: value for key, value in option.items() if key != "description"}
            if not bare:
                return {}
            if bare not in distinct:
                distinct.append(bare)
    return {"anyOf": distinct} if len(distinct) > 1 else next(iter(distinct), {})
