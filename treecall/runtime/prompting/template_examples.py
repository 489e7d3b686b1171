"""Carries out a template's calls for real, so that its example shows what a model would really see."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from treecall.compression import Focus
from treecall.errors import ConfigError, InvalidCall
from treecall.models.dialects.dialect import Call, Demonstration, Example
from treecall.retriever.templates import Filling, MissingValue, Template, at_path, fill, text_of
from treecall.runtime.calls.observer import Observer
from treecall.tools import Catalog


class Flop(Exception):
    """This filling makes no example. The message is a cause that others may share."""


@dataclass(frozen=True, slots=True)
class Rehearsed:
    demonstration: Demonstration
    values: Mapping[str, Any]
    """These are the values from the pools, and those taken from the replies."""
    shortened: frozenset[int]
    """These are the places of the calls whose replies were cut, and can be read further."""


def writes_in(template: Template, catalog: Catalog) -> list[str]:
    for call in template.calls:
        if call.tool not in catalog.tools:
            raise ConfigError(
                f"a template calls `{call.tool}`, which is no tool; `treecall tools list` names them"
            )
    return [call.tool for call in template.calls if catalog.tools[call.tool].is_write]


async def rehearse(filling: Filling, catalog: Catalog, observer: Observer, limit: int) -> Rehearsed:
    """Makes a filled template's calls for an example.

    The caller has seen to it that its writes may be sent.
    """
    values = dict(filling.values)
    examples: list[Example] = []
    shortened = set()
    for step in filling.template.calls:
        tool, call = catalog.tools[step.tool], Call(step.tool, _filled(step.arguments, values))
        try:
            reply = await catalog.send(catalog.prepare(tool, call.arguments), write=tool.is_write)
        except InvalidCall as error:
            raise Flop(f"invalid arguments for {tool.name}: {error}") from None
        if not reply.ok:
            raise Flop(f"{tool.name} failed: {reply.error or reply.status}")
        try:
            values |= {name: at_path(json.loads(reply.body), path) for name, path in step.take.items()}
        except (MissingValue, ValueError, RecursionError):
            raise Flop(f"the reply of {tool.name} lacks what `take` names") from None
        focus = Focus(filling.task, arguments=call.arguments).on(tool, catalog.tables())
        fields = catalog.field_lists(tool.name)
        handle = f"r{len(examples) + 1}" if observer.may_read else None
        seen = await observer.observe(reply, limit=limit, focus=focus, fields=fields, handle=handle)
        if handle and not seen.whole:
            shortened.add(len(examples))
        examples.append(Example(call, seen.text))
    answer = text_of(_filled(filling.template.answer, values))
    return Rehearsed(Demonstration(filling.task, tuple(examples), answer), values, frozenset(shortened))


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    try:
        return fill(template, values)
    except MissingValue as error:
        raise Flop(str(error)) from None
