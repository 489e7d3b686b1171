"""Writes a tool for some abilities, and varies it. The model gives the words; the schema is built here."""

import keyword
import random
from collections.abc import Iterable, Mapping
from typing import Any

from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.teacher import Discarded, Job, Teacher, list_of
from treecall.models.dialects.programs import RUN_PROGRAM
from treecall.tools.schema.json_schema import Schema, closed
from treecall.tools.sources.naming import RESERVED

_NAME = {"type": "string", "pattern": "^[a-z][a-zA-Z0-9_]{0,47}$"}
_TEXT = {"type": "string", "minLength": 1, "maxLength": 200}
_TYPE = {"type": "string", "enum": ["string", "integer", "number", "boolean"]}
_FIELD = closed(name=_NAME, type=_TYPE)
_PARAMETER = closed(name=_NAME, type=_TYPE, about=_TEXT)

_TYPES = f"A type is one of {', '.join(_TYPE['enum'])}."


def _size(inputs: int) -> str:
    """Says in words what the schema demands, since not every server enforces a schema, and few show it."""
    return f"Inputs: exactly {inputs}. Outputs: 1 or 2."


_WRITE = Job(
    "writing tools",
    "Design one function for the given purpose. Its inputs are plain values that a person would know and "
    "say. Describe each in a few words. The sample shows a style only: take nothing of its subject. "
    f"{_TYPES}",
    (
        (
            "Sample: find_ferry(port: str, day: str) - List the ferries from a port.\n"
            f"Domain: pottery\nPurpose: work out clay shrinkage\n{_size(2)}",
            {
                "name": "estimate_fired_size",
                "about": "Estimate the size of a pot after firing.",
                "inputs": [
                    {"name": "clay", "type": "string", "about": "Kind of clay"},
                    {"name": "wet_height", "type": "number", "about": "Height in cm"},
                ],
                "outputs": [{"name": "fired_height", "type": "number"}],
            },
        ),
        (
            "Sample: tune_piano(pitch: float) - Set the reference pitch.\nDomain: beekeeping\n"
            f"Purpose: find a queen\n{_size(1)}",
            {
                "name": "search_queen_breeders",
                "about": "Find the nearest breeder of queen bees.",
                "inputs": [{"name": "town", "type": "string", "about": "Where to search"}],
                "outputs": [{"name": "breeder_id", "type": "string"}, {"name": "price", "type": "number"}],
            },
        ),
    ),
    260,
)
_SHOWN = "book_kiln(studio: str, hours: int) - Book a kiln.\n"
_VARY = Job(
    "varying tools",
    f"Extend the function as you are told, in a way that suits it. Repeat no input that it has. {_TYPES}",
    (
        (f"{_SHOWN}Add an input.", {"name": "shelves", "type": "integer", "about": "Shelves needed"}),
        (
            f"{_SHOWN}Add an input with 2 to 4 fixed choices.",
            {"name": "firing", "choices": ["bisque", "glaze"], "about": "Kind of firing"},
        ),
    ),
    110,
)
_WITH_FIELDS = "Give only name, fields (a list, each with only name and type) and about."
_VARIATIONS: dict[str, tuple[str, Schema]] = {
    "parameter": ("Add an input.", _PARAMETER),
    "list": ("Add an input that is a list. As `type`, give that of its items.", _PARAMETER),
    "choices": (
        "Add an input with 2 to 4 fixed choices.",
        closed(name=_NAME, choices=list_of({**_TEXT, "maxLength": 30}, 2, 4), about=_TEXT),
    ),
    "range": (
        "Add an input that is a whole number within limits. Give only name, minimum, maximum and about.",
        closed(name=_NAME, minimum={"type": "integer"}, maximum={"type": "integer"}, about=_TEXT),
    ),
    "object": (
        f"Add an input that is an object with 2 or 3 fields. {_WITH_FIELDS}",
        closed(name=_NAME, fields=list_of(_FIELD, 2, 3), about=_TEXT),
    ),
    "objects": (
        f"Add an input that is a list of objects with 2 fields. {_WITH_FIELDS}",
        closed(name=_NAME, fields=list_of(_FIELD, 2, 2), about=_TEXT),
    ),
}
_ODDS = {"parameter": 4, "list": 3, "choices": 3, "range": 1, "object": 1, "objects": 0.5}
_ODDS_OF_REQUIRED = 0.25
_INPUTS = (1, 1, 2, 2, 2, 3)
"""A tool's number of inputs is drawn from these.

Left to choose, a small model gives every tool as many as it may, and no request then states them all.
"""


async def write_tool(
    teacher: Teacher, domain: str, abilities: tuple[str, ...], sample: str, draw: random.Random
) -> Blueprint:
    text = f"Sample: {sample}\nDomain: {domain}\nPurpose: {', and '.join(abilities)}"
    return await _written(teacher, text, domain, abilities, draw.choice(_INPUTS), draw)


async def write_sequel(teacher: Teacher, first: Blueprint, draw: random.Random) -> Blueprint:
    """Writes a tool that needs a value from another's reply, which is what a dependent call is made of."""
    fresh = [name for name in first.returns if name not in first.parameters]
    links = sorted(fresh, key=lambda name: first.returns[name]["type"] != "string")
    if not links:
        raise Discarded(_WRITE.name, "no value for a second tool to take")
    link, purpose = links[0], f"the next thing to do with the {links[0]} that {first.name} returns"
    text = f"Sample: {first.line}\nDomain: {first.domain}\nPurpose: {purpose}"
    text += f"\nIt has the input {link} already, so list only what else it takes."
    made = await _written(teacher, text, first.domain, first.abilities, 1, draw)
    parameters = made.parameters | {link: made.parameters.get(link, {}) | first.returns[link]}
    return made.model_copy(update={"parameters": parameters, "required": tuple(parameters)})


async def vary(teacher: Teacher, tool: Blueprint, draw: random.Random) -> Blueprint:
    [kind] = draw.choices(list(_ODDS), list(_ODDS.values()))
    order, schema = _VARIATIONS[kind]
    reply = await teacher.ask(_VARY, f"{tool.line}\n{order}", schema, draw.random(), 0.8)
    if (name := _identifier(reply["name"])) in tool.parameters:
        raise Discarded(_VARY.name, "the tool has that parameter")
    added = _varied(kind, reply) | {"description": reply["about"]}
    required = (*tool.required, name) if draw.random() < _ODDS_OF_REQUIRED else tool.required
    return tool.model_copy(update={"parameters": tool.parameters | {name: added}, "required": required})


async def _written(
    teacher: Teacher, text: str, domain: str, abilities: tuple[str, ...], inputs: int, draw: random.Random
) -> Blueprint:
    schema = closed(
        name=_NAME, about=_TEXT, inputs=list_of(_PARAMETER, inputs, inputs), outputs=list_of(_FIELD, 1, 2)
    )
    reply = await teacher.ask(_WRITE, f"{text}\n{_size(inputs)}", schema, draw.random(), 0.8)
    if reply["name"] in (*RESERVED, RUN_PROGRAM.name) or keyword.iskeyword(reply["name"]):
        raise Discarded(_WRITE.name, "the name is reserved")
    parameters = _properties(reply["inputs"])
    return Blueprint(
        name=reply["name"],
        description=" ".join(reply["about"].split()),
        domain=domain,
        abilities=abilities,
        parameters=parameters,
        required=tuple(parameters),
        returns=_properties(reply["outputs"]),
    )


def _varied(kind: str, reply: Mapping[str, Any]) -> Schema:
    match kind:
        case "parameter":
            return {"type": reply["type"]}
        case "list":
            return {"type": "array", "items": {"type": reply["type"]}}
        case "choices" if len(choices := list(dict.fromkeys(reply["choices"]))) > 1:
            return {"type": "string", "enum": choices}
        case "range" if -(2**31) < reply["minimum"] < reply["maximum"] < 2**31:
            return {"type": "integer", "minimum": reply["minimum"], "maximum": reply["maximum"]}
        case "object" | "objects":
            record = closed(**_properties(reply["fields"]))
            return record if kind == "object" else {"type": "array", "items": record}
    raise Discarded(_VARY.name, "the constraint leaves no choice")


def _properties(fields: Iterable[Mapping[str, str]]) -> dict[str, Schema]:
    return {
        _identifier(one["name"]): {"type": one["type"]}
        | ({"description": one["about"]} if "about" in one else {})
        for one in fields
    }


def _identifier(name: str) -> str:
    """Changes a name that is a Python keyword, so that a program can pass the parameter by name."""
    return f"{name}_value" if keyword.iskeyword(name) else name
