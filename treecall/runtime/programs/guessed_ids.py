"""Refuses a program with a number in a path that nobody has given it.

A made-up name gets a 404, from which a model learns. A made-up 1 gets somebody's record, and a wrong answer.
"""

import ast
import re
from collections.abc import Iterable, Mapping

from treecall.runtime.programs.checking import written_arguments
from treecall.runtime.programs.source import Refused, Source
from treecall.tools import Tool
from treecall.tools.collections import listing_for

_NUMBER = re.compile(r"\d+")


def check_ids(source: Source, functions: Mapping[str, Tool], seen: Iterable[str]) -> None:
    """Raises `Refused`, but only where a function on offer lists the records."""
    known = {digits.lstrip("0") for text in seen for digits in _NUMBER.findall(text)}
    names = {tool: name for name, tool in functions.items()}
    for name, call in source.calls:
        if (tool := functions.get(name)) is None:
            continue
        given = written_arguments(tool, call)
        for parameter in (one for one in tool.endpoint.parameters if one.location == "path"):
            value = given.get(parameter.argument)
            text = str(value.value) if isinstance(value, ast.Constant) else ""
            listing = listing_for(tool, parameter.name, names)
            if text.isdecimal() and text.lstrip("0") not in known and listing:
                how = "print the id of each record whose text has the key word of the task"
                advice = f"Look it up with {names[listing]}: {how}."
                raise Refused(f"`{parameter.argument}` is a guess. {advice}", call.lineno, guessed=tool.name)
