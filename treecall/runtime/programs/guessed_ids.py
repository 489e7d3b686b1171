"""Refuses a program with a number in a path that nobody has given it.

A made-up name gets a 404, from which a model learns. A made-up 1 gets somebody's record, and a wrong answer.
"""

import ast
import re
from collections.abc import Iterable, Mapping

from treecall.runtime.programs.checking import written_arguments
from treecall.runtime.programs.source import Refused, Source
from treecall.tools import Tool
from treecall.tools.resources.look_ups import look_ups
from treecall.tools.resources.tables import Tables

_NUMBER = re.compile(r"\d+")


def check_ids(source: Source, functions: Mapping[str, Tool], seen: Iterable[str], tables: Tables) -> None:
    """Raises `Refused`, but only where a function on offer lists the records."""
    known = {digits.lstrip("0") for text in seen for digits in _NUMBER.findall(text)}
    names = {tool: name for name, tool in functions.items()}
    for name, call in source.calls:
        if (tool := functions.get(name)) is None:
            continue
        given = written_arguments(tool, call)
        for argument, look_up in look_ups(tables, tool, names).items():
            value = given.get(argument)
            text = str(value.value) if isinstance(value, ast.Constant) else ""
            if text.isdecimal() and text.lstrip("0") not in known:
                advice = f"Look it up with {names[look_up.listing]}: {look_up.advice}."
                raise Refused(f"`{argument}` is a guess. {advice}", call.lineno, guessed=tool.name)
