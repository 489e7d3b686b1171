"""Tells the model of a program: what it printed, why it failed, and what it changed."""

import ast
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from treecall.compression import Focus
from treecall.models.dialects.dialect import Call
from treecall.runtime.calls.observer import Observer
from treecall.runtime.programs.reply_keys import near_key, real_keys
from treecall.runtime.programs.sandbox import Ending
from treecall.runtime.programs.source import Source
from treecall.runtime.tree import NO_OUTPUT, Result
from treecall.tools import Reply, Tool
from treecall.tools.http.paging.page import Page
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources.tables import Tables
from treecall.tools.schema.reply_types import ReplyTypes
from treecall.tools.schema.shapes import Shape, field_names

_KEY_ERROR = re.compile(r"KeyError: '?(.+?)'?")
_SHORTENED = "[Shortened. Have a program work out the answer from its variables, and print less.]"
_LARGE_LIMIT = 50
"""A model that passes so large a limit, unasked, often means to get everything."""
_MOST_HOLDERS = 2
_MOST_LINE_CHARS = 120
_MOST_LITERAL_CHARS = 200_000


def failure_of(
    ending: Ending,
    source: Source,
    shapes: Mapping[str, tuple[Tool, Shape]],
    replies: Mapping[str, Shape],
    task: str,
    functions: Mapping[str, Tool],
    tables: Tables,
) -> str:
    """Explains to the model why a program failed, or gives an empty text if it finished.

    `shapes` are those of the functions whose replies the program may have misread, as far as known. `replies`
    are the shapes of what functions really returned.
    """
    if ending.kind == "finished":
        return ""
    where = f" at line {ending.line}, `{source.line(ending.line)[:_MOST_LINE_CHARS]}`" if ending.line else ""
    if ending.kind == "stopped":
        return f"The program was stopped{where}, and what it did to variables is undone. {ending.error}"
    if "cannot suspend" in ending.error:
        return f"Error{where}: a tool cannot be called from there. Use a for loop."
    lines = [f"Error{where}: {ending.error}"]
    is_in_prompt = all(field_names(tool.returns) for tool, _ in shapes.values())
    missing = _KEY_ERROR.fullmatch(ending.error)
    if missing and (advice := _for_missing_key(missing[1], source, replies, functions)):
        lines += advice
        if is_in_prompt:  # The document's type may have the very key that the reply lacked.
            return "\n".join(lines)
    if "indices must be" in ending.error or "'str' object has no" in ending.error:
        lines += (_where_rows_are(name, shape) for name, (_, shape) in shapes.items())
    types = ReplyTypes(task, (tool for tool, _ in shapes.values()), tables)
    lines += (f"{name} returns {kind}" for name, one in shapes.items() if (kind := types.of(*one)))
    return "\n".join(filter(None, lines if is_in_prompt else [*lines, *types.records]))


def _for_missing_key(
    key: str, source: Source, replies: Mapping[str, Shape], functions: Mapping[str, Tool]
) -> list[str]:
    """Gives advice for a KeyError. It states only facts, since the dict may be one of the program's own."""
    if not (lines := real_keys(key, source, replies)):
        return []
    keys = {name for shape in replies.values() for name in field_names(shape)}
    if key in keys:
        return lines
    if close := near_key(key, keys):
        return [f"Did you mean {close!r}?", *lines]
    others = (name for name, tool in functions.items() if not tool.is_write and name not in replies)
    if holders := [name for name in others if key in field_names(functions[name].returns)]:
        lines.append(f"There is a {key!r} in the reply of {' and '.join(holders[:_MOST_HOLDERS])}.")
    return lines


def _where_rows_are(function: str, shape: Shape) -> str:
    """Says where the rows are, for a program that looped over an envelope and so over its keys."""
    lists = [key for key, one in shape.items() if isinstance(one, list)] if isinstance(shape, dict) else []
    return f'Loop over {function}(...)["{lists[0]}"], not over the dict.' if len(lists) == 1 else ""


def writes_of(calls: Sequence[tuple[Call, Result]]) -> str:
    """Counts a program's writes by their outcome, for a note that is shown whatever it prints or catches."""
    outcomes = Counter(_outcome(result) for _, result in calls if result.is_write or result.origin == "cache")
    parts = [f"{count} write{'s' if count > 1 else ''} {outcome}" for outcome, count in outcomes.items()]
    return f"[{'; '.join(parts)}.]" if parts else ""


def remark_on_rows(function: str, tool: Tool, arguments: Mapping[str, Any], value: Any, task: str) -> str:
    """Warns of a list that a limit may have cut short, or a guessed filter emptied."""
    paging = paging_of(tool)
    if paging is None or paging.is_one_page(arguments):
        return ""
    page = Page.of_value(value, paging)
    if page.path is None or page.is_record:
        return ""
    limit = paging.size.number_in(arguments) if paging.size else None
    if limit == len(page.rows) >= _LARGE_LIMIT and str(limit) not in task and page.total != limit:
        return f"[{function} stopped at {paging.size}={limit}. Leave that out to get every row.]"
    given = arguments.keys() - paging.arguments - set(tool.schema.get("required", ()))
    guesses = [
        name for name in sorted(given) if isinstance(text := arguments[name], str) and text not in task
    ]
    if page.rows or not guesses:
        return ""
    return f"[{function} found no rows. If {' or '.join(guesses)} was a guess, call it again without.]"


async def fitted(
    output: str, notes: Sequence[str], observer: Observer, limit: int, focus: Focus
) -> tuple[str, bool]:
    """Fits a program's output and its notes into the limit, and says whether all of the output is there.

    The notes get their room first.
    """
    output, tail = output.rstrip(), "\n".join(filter(None, notes))
    text = "\n".join(filter(None, [output, tail])) or NO_OUTPUT
    if len(text.encode()) <= limit or (len(text) <= 16 * limit and await observer.count(text) <= limit):
        return text, True
    if not output:
        return await observer.fit(tail, limit=limit), True
    tail = await observer.fit(f"{_SHORTENED}\n{tail}".strip(), limit=limit * 3 // 4)
    room = max(limit - await observer.count(tail) - 2, 1)
    seen = await observer.observe(Reply(200, _as_json(output).encode()), limit=room, focus=focus)
    return f"{seen.text}\n{tail}", False


def _outcome(result: Result) -> str:
    if result.is_left_out:
        return f"left out, and not to be sent ({result.observation})"
    if result.origin == "cache":
        return "had already been made, and did not go out again"
    return {"succeeded": "succeeded", "failed": "failed", "unknown": "may or may not have been made"}.get(
        result.effect or "", "did not go out"
    )


def _as_json(output: str) -> str:
    """Turns printed records into JSON, so that they are shortened by their structure and not as prose."""
    if output.startswith(("{", "[")) and len(output) <= _MOST_LITERAL_CHARS:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            values = [ast.literal_eval(line) for line in output.split("\n")]
            return json.dumps(values if values[1:] else values[0], ensure_ascii=False)
    return output
