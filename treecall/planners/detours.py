"""Reads that follow from a failed one by the shape of its path, and so cost no model call."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from treecall.models.dialects.dialect import Call
from treecall.planners.records import entry, is_row_of, rows_of
from treecall.planners.trouble import is_down
from treecall.retriever.literals import with_handles
from treecall.retriever.text import singular
from treecall.runtime import Moves, Node, Result
from treecall.tools import Tool

_KEYED = re.compile(r"/(\w+)/\{([^/{}]+)\}")
_ITEM = re.compile(r"/\{([^/{}]+)\}/?$")
_ONLY_FOR_A_FILE = ("type", "format", "encoding", "raw")
_NOT_THERE = (403, 404)
"""Some APIs answer 403 so as not to tell what exists."""


@dataclass(frozen=True, slots=True)
class Detour:
    call: Call
    item: str = ""
    """What a listing has to show, to be of any use."""
    key: str = ""

    def hint(self, failed: Node, result: Result) -> str | None:
        """What the model has to know of the result. None if that is no substitute."""
        if not self.item:
            return f"That was read in place of {failed.turn}, which failed."
        rows = rows_of(result.observation)
        found = next((row for row in rows if is_row_of(self.item, row, self.key)), None)
        if found is None:
            return None
        return entry(self.item, found) if len(rows) > 1 else ""


async def detour_for(node: Node, run: Moves) -> Detour | None:
    """One that the run has not taken yet."""
    if not (failed := _failed_read(node, run)):
        return None
    call, tool, result = failed
    made = [outcome for step in run.nodes for outcome in step.outcomes]
    seen = " ".join([*run.conversation, *(one.observation for _, one in made if one.ok)])
    # A name that the user or an API gave is never replaced, since it may be the one that is meant.
    mended = {
        argument: handle
        for _, argument, handle in _misnamed(call, tool, run.task)
        if not re.search(rf"(?<!\w){re.escape(call.arguments[argument])}(?!\w)", seen, re.IGNORECASE)
    }
    named = Call(call.name, call.arguments | mended)
    if not is_down(result):
        detour = Detour(named) if result.status in _NOT_THERE else None
    elif not (detour := _another_route(named, tool, run.tools.values(), run.task)):
        await run.alternatives(tool.name)
        detour = _another_route(named, tool, run.tools.values(), run.task)
    return detour if detour and all(str(detour.call) != str(other) for other, _ in made) else None


def reminder(node: Node, run: Moves) -> str:
    """After a read that found nothing there, the task's names for what its path has other names for."""
    failed = _failed_read(node, run)
    if not failed or failed[2].status not in _NOT_THERE:
        return ""
    named = [f"the {thing} {handle}" for thing, _, handle in _misnamed(failed[0], failed[1], run.task)]
    return f"The task speaks of {' and '.join(named)}." if named else ""


def _failed_read(node: Node, run: Moves) -> tuple[Call, Tool, Result] | None:
    if len(node.results) != 1:
        return None
    ((call, result),) = node.outcomes
    tool = run.tools.get(call.name)
    return (
        (call, tool, result)
        if tool and not tool.is_write and not result.ok and result.origin == "api"
        else None
    )


def _misnamed(call: Call, tool: Tool, task: str) -> Iterator[tuple[str, str, str]]:
    """Each thing in the path that the task seems to call otherwise, with its argument and that name."""
    for thing, argument in _keys(tool):
        value, handle = call.arguments.get(argument), _handle(task, thing)
        if (
            handle
            and isinstance(value, str)
            and value != handle
            and f"{value} {thing}".lower() not in task.lower()
        ):
            yield thing, argument, handle


def _another_route(call: Call, tool: Tool, others: Collection[Tool], task: str) -> Detour | None:
    """For an item, the collection or folder that lists it. For a collection, the item that the task names."""
    given = {name: call.arguments.get(argument) for name, argument in _in_path(tool).items()}
    item = _ITEM.search(tool.path)
    if item and isinstance(key := given.get(item[1]), str) and "/" in key.strip("/"):
        folder, _, name = key.rstrip("/").rpartition("/")
        kept = {one: value for one, value in call.arguments.items() if one not in _ONLY_FOR_A_FILE}
        return Detour(Call(tool.name, kept | {_in_path(tool)[item[1]]: folder}), name)
    for other in others:
        if other.is_write or not (_holds(other, tool) if item else _holds(tool, other)):
            continue
        # The two paths may spell their parameters differently, but have them in the same order.
        arguments = dict(zip(_in_path(other).values(), given.values(), strict=False))
        if item:
            filters = (one for one in other.endpoint.parameters if one.location == "query")
            arguments |= {one.argument: given.get(item[1]) for one in filters if one.name == item[1]}
        else:
            named = ((argument, _handle(task, thing)) for thing, argument in _keys(other))
            arguments |= {argument: name for argument, name in named if name and argument not in arguments}
        if None not in arguments.values() and arguments.keys() >= set(other.schema.get("required", ())):
            found = Call(other.name, arguments)
            return Detour(found, str(given.get(item[1])), item[1]) if item else Detour(found)
    return None


def _holds(collection: Tool, item: Tool) -> bool:
    """As /teams/{id}/members does /teams/{team}/members/{login}."""
    outer, inner = (re.sub(r"\{[^/{}]*\}", "{}", tool.path.rstrip("/")) for tool in (collection, item))
    return (collection.source, collection.document, f"{outer}/{{}}") == (item.source, item.document, inner)


def _in_path(tool: Tool) -> dict[str, str]:
    """Each parameter's argument, by its name and in the order of the path."""
    parameters = (one for one in tool.endpoint.parameters if one.location == "path")
    return {
        one.name: one.argument for one in sorted(parameters, key=lambda p: tool.path.find(f"{{{p.name}}}"))
    }


def _keys(tool: Tool) -> Iterator[tuple[str, str]]:
    """For /teams/{name}, the word "team" and the argument, if that takes text."""
    arguments, fields = _in_path(tool), tool.schema.get("properties", {})
    for things, name in _KEYED.findall(tool.path):
        field = fields.get(arguments.get(name))
        if isinstance(field, dict) and field.get("type") == "string":
            yield singular(things.lower()), arguments[name]


def _handle(task: str, thing: str) -> str | None:
    handles = {handle for word, handle in with_handles(task) if word == thing}
    handle = handles.pop() if len(handles) == 1 else None
    is_cut_short = handle and re.search(rf"{handle}[.@/]\w", task)
    return None if is_cut_short else handle
