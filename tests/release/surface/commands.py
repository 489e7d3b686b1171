"""The `treecall` command's subcommands, arguments and flags."""

from typing import Literal, get_args, get_origin

import typer.main

from tests.release.surface.schemas import fields_of, input_breaks
from treecall import cli


def describe(app=cli.app):
    """For each command, what it takes. An argument is known by its position, and a flag by its spellings."""
    return dict(_commands("treecall", typer.main.get_command(app)))


def breaks(then, now):
    found = [f"{command} is gone" for command in then if command not in now]
    for command in then.keys() & now.keys():
        old, new = (_schema(one[command]) for one in (then, now))
        lines = input_breaks(fields_of(old, old), fields_of(new, new))
        found += (f"{command}: {line.removeprefix('.')}" for line in lines)
        required = {name for one in then[command] if one.get("required") for name in one["names"]}
        for one in now[command]:
            if one.get("required") and required.isdisjoint(one["names"]):
                found.append(f"{command}: {one['names'][0]} is now required")
    return sorted(found)


def _commands(name, command):
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    yield name, [_parameter(one, arguments) for one in command.params]
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _parameter(parameter, arguments):
    names = [*parameter.opts, *parameter.secondary_opts]
    if parameter in arguments:
        names = [f"argument {arguments.index(parameter) + 1}"]
    annotation = parameter.type_descriptor.annotation
    facts = {
        "names": names,
        "required": parameter.required or None,
        "repeats": parameter.multiple or parameter.nargs < 0 or None,
        "switch": getattr(parameter, "is_flag", False) or None,
        "type": {int: "integer", float: "number"}.get(annotation),
        "enum": list(get_args(annotation)) if get_origin(annotation) is Literal else None,
        "minimum": getattr(parameter, "min", None),
        "maximum": getattr(parameter, "max", None),
    }
    return {key: value for key, value in facts.items() if value is not None}


def _schema(parameters):
    """Each way to write a parameter is a property."""
    properties = {}
    for one in parameters:
        value = {key: one[key] for key in ("type", "enum", "minimum", "maximum") if key in one}
        for name in one["names"]:
            written = name if one.get("switch") or name.startswith("argument") else f"{name} VALUE"
            properties[written] = value
            if one.get("repeats"):
                properties[f"{written}, repeated,"] = {}
    return {"properties": properties}
