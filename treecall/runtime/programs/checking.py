"""Checks a program's names before it runs, so that a wrong one costs no write."""

import ast
import builtins
import difflib
from collections.abc import Collection, Mapping

from treecall.errors import InvalidCall
from treecall.runtime.programs.sandbox import BUILTINS, HELPERS, IMPORTED, MODULES
from treecall.runtime.programs.source import Refused, Source, mentions
from treecall.tools import Tool
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.schema.stubs import bound, parameters_of

_NEAREST = 3


def check(
    source: Source, functions: Mapping[str, Tool], variables: Collection[str], missed: Collection[str]
) -> None:
    """Raises `Refused` if a program has a wrong name or argument.

    `missed` are the functions that earlier programs called, and that do not exist.
    """
    _check_syntax(source)
    for name, line in (source.used | source.bound).items():
        if name.startswith("_tc_"):
            raise Refused(f"The name `{name}` is taken. Choose another.", line)
    for name, line in source.bound.items():
        if name in functions:
            raise Refused(f"`{name}` is a tool, and cannot be redefined. Choose another name.", line)
        if name in missed and not _is_built_on_tools(name, source, functions):
            raise Refused(f"Defining `{name}` would not make it real. {_nearest(name, functions)}", line)
    known = {*functions, *variables, *source.bound, *BUILTINS, *HELPERS, *IMPORTED}
    for name, line in sorted(source.used.items(), key=lambda pair: pair[1]):
        if name not in known:
            raise _unknown(name, line, source, functions, known)
    for name, call in source.calls:
        if name in functions:
            _check_arguments(functions[name], call)


def _check_syntax(source: Source) -> None:
    for node in source.nodes:
        match node:
            case ast.Await() | ast.AsyncFunctionDef() | ast.AsyncFor() | ast.AsyncWith():
                raise Refused("There is no async or await here. Call each function plainly.", node.lineno)
            case ast.Yield() | ast.YieldFrom():
                raise Refused("There is no yield here. Return a list.", node.lineno)
            case ast.Delete(targets) if not all(isinstance(one, ast.Subscript) for one in targets):
                raise Refused("Here, del works only on an item, as in `del row[key]`.", node.lineno)
            case ast.FunctionDef("__bool__" | "__len__" as name):
                raise Refused(f"`{name}` has no effect here. Use a plain method.", node.lineno)
            case ast.alias("*"):
                raise Refused("There is no `import *` here. Import each name.", node.lineno)
            case ast.Import(names):
                _check_modules([alias.name for alias in names], node.lineno)
            case ast.ImportFrom(module):
                _check_modules([module or "."], node.lineno)


def _check_modules(modules: list[str], line: int) -> None:
    for module in modules:
        if module not in (*MODULES, "urllib"):
            advice = f"The tools need no import. The modules are: {', '.join(MODULES)}."
            raise Refused(f"There is no module `{module}` here. {advice}", line)


def _unknown(
    name: str, line: int, source: Source, functions: Collection[str], known: Collection[str]
) -> Refused:
    if name in MODULES:
        return Refused(f"Write `import {name}` first.", line)
    if hasattr(builtins, name):
        return Refused(f"There is no `{name}` here. Do without it.", line)
    if any(name == called for called, _ in source.calls):
        return Refused(f"There is no function `{name}`. {_nearest(name, functions)}", line, missing=name)
    close = difflib.get_close_matches(name, [*known, "True", "False", "None"], n=1)
    return Refused(f"`{name}` is not defined{f'; did you mean `{close[0]}`?' if close else '.'}", line)


def _nearest(name: str, functions: Collection[str]) -> str:
    return f"The nearest are: {', '.join(difflib.get_close_matches(name, functions, _NEAREST, 0))}."


def _is_built_on_tools(name: str, source: Source, functions: Collection[str]) -> bool:
    return any(
        isinstance(node, ast.FunctionDef | ast.Assign)
        and (getattr(node, "name", "") == name or mentions(node, [name]))
        and mentions(node, functions)
        for node in source.nodes
    )


def _check_arguments(tool: Tool, call: ast.Call) -> None:
    keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
    positional = [value for value in call.args if not isinstance(value, ast.Starred)]
    try:
        given = bound(tool, positional, keywords)
    except InvalidCall as error:
        raise Refused(str(error), call.lineno) from None
    if (body := tool.endpoint.body) and body.argument:
        return  # The fields of its body may be given beside its parameters.
    if tool.schema.get("additionalProperties") is False:
        for name in given:
            if name not in tool.schema.get("properties", {}):
                close = difflib.get_close_matches(name, list(parameters_of(tool)), n=1)
                advice = f"; did you mean `{close[0]}`?" if close else ". Leave it out."
                raise Refused(f"{tool.name} has no argument `{name}`{advice}", call.lineno)
    if len(keywords) == len(call.keywords) and len(positional) == len(call.args):
        paging = paging_of(tool)
        for name in tool.schema.get("required", ()):
            if name not in given and not (paging and name in paging.arguments):
                raise Refused(f"{tool.name} needs the argument `{name}`.", call.lineno)
