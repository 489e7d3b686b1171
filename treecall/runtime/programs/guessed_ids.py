"""Refuses a program with a number in a path that nobody has given it.

A made-up name gets a 404, from which a model learns. A made-up 1 gets somebody's record, and a wrong answer.
"""

import ast
import re
from collections.abc import Iterable, Mapping

from treecall.runtime.programs.checking import written_arguments
from treecall.runtime.programs.source import Refused, Source
from treecall.tools import Tool

_NUMBER = re.compile(r"\d+")


def check_ids(source: Source, functions: Mapping[str, Tool], seen: Iterable[str]) -> None:
    """Raises `Refused`, but only where a function on offer lists the records."""
    known = {digits.lstrip("0") for text in seen for digits in _NUMBER.findall(text)}
    lists = {
        (tool.source, tool.path.rstrip("/")): name for name, tool in functions.items() if not tool.is_write
    }
    for name, call in source.calls:
        if (tool := functions.get(name)) is None:
            continue
        given = written_arguments(tool, call)
        for parameter in (one for one in tool.endpoint.parameters if one.location == "path"):
            value = given.get(parameter.argument)
            text = str(value.value) if isinstance(value, ast.Constant) else ""
            listing = lists.get((tool.source, tool.path.partition(f"/{{{parameter.name}}}")[0]))
            if text.isdecimal() and text.lstrip("0") not in known and listing and listing != name:
                advice = "print the id of each record whose text has the key word of the task"
                raise Refused(
                    f"`{parameter.argument}` is a guess. Look it up with {listing}: {advice}.", call.lineno
                )
