"""The public Python names, as one stub for each module, which griffe compares.

A stub lists each name where users import it, with its inherited members, so it shows nothing of where things
are defined.
"""

import ast
import inspect
import textwrap
from importlib import import_module
from pathlib import Path

import griffe

_WITH_ALL = "treecall", "treecall.runtime", "treecall.server"
_MADE_BY_THE_RUNTIME = {"Moves"}
"""A planner is handed one. Its constructor takes only internal objects."""
_DUNDERS = "__aenter__", "__aexit__", "__enter__", "__exit__", "__call__", "__iter__", "__aiter__"


def describe():
    names = {module: import_module(module).__all__ for module in _WITH_ALL}
    names["treecall.config"] = ["load_config"]
    names["treecall.tools.toolbench"] = ["toolbench_name"]
    errors = vars(import_module("treecall.errors"))
    names["treecall.errors"] = [name for name in errors if name[0] != "_" and _is_ours(errors[name])]
    return {
        module: [line for name in sorted(names[module]) for line in _stub(name, import_module(module))]
        for module in names
    }


def breaks(then, now):
    found = []
    for module in then:
        old, new = (griffe.visit(module, Path(module), "\n".join(one.get(module, ()))) for one in (then, now))
        _follow_renamed_positions(old, new)
        for breakage in griffe.find_breaking_changes(old, new):
            parameter = breakage.old_value or breakage.new_value
            detail = f"({parameter.name})" if isinstance(parameter, griffe.Parameter) else ""
            found.append(f"{breakage.obj.path}{detail}: {breakage.kind.value}")
        found += _unseen_by_griffe(old, new)
    return sorted(found)


def _follow_renamed_positions(old, new):
    """Give each parameter that was passed only by position its new name, since griffe matches by name."""
    for name in old.members.keys() & new.members.keys():
        before, after = old[name], new[name]
        if before.is_class and after.is_class:
            _follow_renamed_positions(before, after)
        elif before.is_function and after.is_function:
            for one, other in zip(before.parameters, after.parameters, strict=False):
                if one.kind is griffe.ParameterKind.positional_only:
                    one.name = other.name


def _unseen_by_griffe(old, new):
    """It only counts base classes, and does not look at `async`."""
    for name in old.members.keys() & new.members.keys():
        before, after = old[name], new[name]
        if (
            before.is_function
            and after.is_function
            and ("async" in before.labels) != ("async" in after.labels)
        ):
            yield f"{before.path}: Changed between async and plain"
        if before.is_class and after.is_class:
            for base in set(map(str, before.bases)) - set(map(str, after.bases)):
                yield f"{before.path}: No longer a {base}"
            yield from _unseen_by_griffe(before, after)


def _is_ours(value):
    return getattr(value, "__module__", "").partition(".")[0] == "treecall"


def _stub(name, module):
    value = getattr(module, name)
    if not inspect.isclass(value):
        return [_function(name, value) if callable(value) else f"{name}: object"]
    # An `except` clause relies on an error's bases, and `model_dump` on pydantic's.
    bases = [base for base in value.__mro__[1:-1] if issubclass(value, Exception) or not _is_ours(base)]
    names = ", ".join(base.__name__ for base in bases if base.__module__ != "typing")
    return [f"class {name}({names}):", *(f"    {line}" for line in list(_members(name, value)) or ["pass"])]


def _members(name, cls):
    own = [base for base in cls.__mro__ if base is cls or _is_ours(base)]
    if name not in _MADE_BY_THE_RUNTIME and not getattr(cls, "_is_protocol", False):
        yield _function("__init__", cls) if inspect.isfunction(cls.__init__) else "def __init__(*args): ..."
    names = {member for base in own for member in _declared(base)}
    for member in sorted(names - {"model_post_init", "model_config"}):
        if not member.startswith("_") or member in _DUNDERS:
            value = getattr(cls, member, None)
            yield _function(member, value) if inspect.isroutine(value) else f"{member}: object"


def _declared(cls):
    """Its methods and fields, and the attributes that its methods set."""
    yield from (*vars(cls), *inspect.get_annotations(cls))
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                yield name


def _function(name, function):
    """Without types. A default that is no plain value is `...`."""

    def bare(parameter):
        plain = parameter.default is parameter.empty or type(parameter.default) in (str, int, float, bool)
        plain = plain or parameter.default is None or parameter.default == ()
        return parameter.replace(annotation=parameter.empty, default=parameter.default if plain else ...)

    parameters = inspect.signature(function).parameters.values()
    signature = str(inspect.Signature(list(map(bare, parameters)))).replace("=Ellipsis", "=...")
    return f"{'async ' * inspect.iscoroutinefunction(function)}def {name}{signature}: ..."
