"""Applies a source's settings to its imported tools: which are kept, and what is decided for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from treecall.config import SourceConfig
from treecall.config.policies import Policy, WriteRule
from treecall.config.sources import FieldLists, PagingConfig, Selection
from treecall.errors import ConfigError
from treecall.tools.tool import Tool

_NO_LISTS = FieldLists()


def shaped(tools: Sequence[Tool], source: SourceConfig) -> list[Tool]:
    """Applies the settings. A tool must meet each kind of condition in `include`, and none in `exclude`."""
    for name in source.fixed:
        if tools and not any(name in _wire_names(tool).values() for tool in tools):
            raise ConfigError(
                f"source `{source.name}`: no tool has the fixed argument `{name}`; check its name"
            )
    return [
        _settled(tool, source)
        for tool in tools
        if all(_meets(tool, source.include)) and not any(_meets(tool, source.exclude))
    ]


def _settled(tool: Tool, source: SourceConfig) -> Tool:
    if any(is_named(tool, entry) for entry in source.read_only):
        tool = replace(tool, read_only=True)
    # Only a write can be held for approval or denied, so a read that a rule binds becomes one.
    is_bound = not tool.is_write and ruled(source.write_rules, tool) not in (None, "allow")
    if is_bound or any(is_named(tool, entry) for entry in source.mutating):
        tool = replace(tool, mutating=True)
    paging = next((one for pattern, one in source.paging.items() if _pages_so(tool, pattern, one)), None)
    return replace(tool, paging=paging) if paging else tool


def _pages_so(tool: Tool, pattern: str, paging: PagingConfig) -> bool:
    known = tool.schema.get("properties", {})
    named = filter(None, (paging.argument, paging.size))
    return is_named(tool, pattern) and all(name in known or name.partition(".")[0] in known for name in named)


def unused_settings(tools: Sequence[Tool], source: SourceConfig) -> Iterator[str]:
    """Warns of each pattern that matches nothing: probably a slip, and in `exclude` a dangerous one."""
    for key, selection in (("include", source.include), ("exclude", source.exclude)):
        for kind, patterns in selection:
            for pattern in patterns if kind != "methods" else ():
                if not any(_matches(tool, kind, pattern) for tool in tools):
                    yield f"{key}.{kind}: `{pattern}` matches no tool"
    for pattern in source.fields:
        if not any(is_named(tool, pattern) for tool in tools):
            yield f"fields: `{pattern}` matches no tool"
    for pattern, paging in source.paging.items():
        if not any(_pages_so(tool, pattern, paging) for tool in tools):
            yield f"paging: `{pattern}` matches no tool that has the arguments named there"
    for key, entries in (("read_only", source.read_only), ("mutating", source.mutating)):
        for entry in entries:
            if not any(is_named(tool, entry) for tool in tools):
                yield f"{key}: `{entry}` matches no tool"
    for rule in source.write_rules:
        if not any(is_named(tool, rule.match) for tool in tools):
            yield f"write_rules: `{rule.match}` matches no tool"


def ruled(rules: Sequence[WriteRule], *forms: Tool) -> Policy | None:
    """Gives the policy of the first rule that matches a tool, under its imported name or its present one."""
    return next((rule.policy for rule in rules if any(is_named(tool, rule.match) for tool in forms)), None)


def is_withheld(tool: Tool, rules: Sequence[WriteRule]) -> bool:
    """Says whether a caller's own rules keep a read from them. A bare `*` stands only for writes."""
    if tool.is_write or tool.built_in or not rules:
        return False
    as_imported = replace(tool, name=tool.name.removeprefix(f"{tool.source}_"))
    return ruled([rule for rule in rules if rule.match != "*"], tool, as_imported) not in (None, "allow")


def missing_servers(tools: Sequence[Tool]) -> Iterator[str]:
    if names := [tool.name for tool in tools if tool.endpoint.server is None]:
        fix = "set `base_url`, or the host's variable in `variables`"
        yield f"no server is known for {len(names):,} of its tools, such as `{names[0]}`; {fix}"


def fixed_arguments(tool: Tool, source: SourceConfig) -> dict[str, Any]:
    """Gives the fixed values by argument.

    A name is fixed wherever the API has it, even if a clash renamed it.
    """
    fields = tool.schema.get("properties", {})
    # What is required and has one possible value is not worth a model's tokens.
    fixed = {
        name: field["const"]
        for name in tool.schema.get("required", ())
        if isinstance(field := fields.get(name), dict) and "const" in field
    }
    if not source.fixed and not source.headers:
        return fixed
    headers = {name.lower(): value for name, value in source.headers.items()}
    fixed |= {
        parameter.argument: headers[parameter.name.lower()]
        for parameter in tool.endpoint.parameters
        if parameter.location == "header" and parameter.name.lower() in headers
    }
    return fixed | {
        argument: source.fixed[name] for argument, name in _wire_names(tool).items() if name in source.fixed
    }


def field_lists(tool: Tool, source: SourceConfig) -> FieldLists:
    """Joins the `fields` entries that match a tool, even if a clash between sources qualified its name."""
    names = (tool.name, tool.name.removeprefix(f"{source.name}_"), f"{source.name}_{tool.name}")
    entries = [
        lists for pattern, lists in source.fields.items() if any(_like(name, pattern) for name in names)
    ]
    if not entries:
        return _NO_LISTS
    return FieldLists(keep=[p for e in entries for p in e.keep], drop=[p for e in entries for p in e.drop])


def without(tool: Tool, hidden: Mapping[str, Any]) -> Tool:
    """Gives the tool without its hidden arguments, as the model sees it."""
    schema = dict(tool.schema)
    schema["properties"] = {name: field for name, field in schema["properties"].items() if name not in hidden}
    if "required" in schema:
        schema["required"] = [name for name in schema["required"] if name not in hidden]
    return replace(tool, schema=schema)


def _wire_names(tool: Tool) -> dict[str, str]:
    renamed = {parameter.argument: parameter.name for parameter in tool.endpoint.parameters}
    renamed |= tool.endpoint.body.renamed if tool.endpoint.body else {}
    return {argument: renamed.get(argument, argument) for argument in tool.schema.get("properties", {})}


def _meets(tool: Tool, selection: Selection) -> Iterator[bool]:
    return (any(_matches(tool, kind, p) for p in patterns) for kind, patterns in selection if patterns)


def _matches(tool: Tool, kind: str, pattern: str) -> bool:
    values = {"tags": tool.tags, "paths": [tool.path], "methods": [tool.method], "names": _names(tool)}[kind]
    return any(_like(value.lower(), pattern.lower()) for value in values)


def is_named(tool: Tool, entry: str) -> bool:
    """Says whether a setting means this tool. It gives a name, or a method and a path."""
    method, _, path = entry.strip().partition(" ")
    if path:
        return method.upper() in (tool.method, "*") and _like(tool.path, path.strip())
    return any(_like(name, method) for name in _names(tool))


def _names(tool: Tool) -> list[str]:
    """Gives a tool's own name, and the one that it gets if another source has the same."""
    return [tool.name, f"{tool.source}_{tool.name}"]


def _like(value: str, pattern: str) -> bool:
    return fnmatchcase(value, pattern.replace("[", "[[]").replace("?", "[?]"))
