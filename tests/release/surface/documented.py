"""Cuts a release's surface down to what its user docs show, which its `documented.yaml` lists.

The list is written from the docs, because a search for words would take `Run.task` for documented wherever
`task` appears. That search only checks the list. The file has these keys:

- `python` has each module's names, and each class's members. A function is written with its parameters, and
  `_` stands for one that the docs pass only by position.
- `commands` has each command's flags. Its arguments count as shown.
- `hidden_fields` has the fields that the docs leave out, by their schema in the OpenAPI document.
- `hidden_replies` has patterns for the facts of `replies.describe` that the docs leave out.

The docs promise OpenAI's formats by name, so the standard fields of those count as shown.
"""

import ast
import copy
import re
from fnmatch import fnmatchcase

from tests.release.surface.schemas import fields_of


def words_in_docs(checkout):
    """Return the names and flags that the release's user docs write as code."""
    pages = [checkout / "README.md", *checkout.glob("docs/*.md")]
    spans = [span for page in pages for span in re.findall(r"(?s)```.*?```|`[^`]+`", page.read_text())]
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*|\w+", " ".join(spans)))


def not_in_docs(surface, words):
    """Return the members, flags and config keys that would be guarded although the docs never name them."""
    tree = ast.parse("\n".join(line for stub in surface["python"].values() for line in stub))
    # The docs may show classes as a group, such as all the exceptions of `treecall.errors`.
    names = {_name(node) for node in ast.walk(tree) if not isinstance(node, ast.ClassDef)} - {None}
    flags = [flag for command in surface["commands"].values() for one in command for flag in one["names"]]
    names |= {flag for flag in flags if flag.startswith("-")}
    names |= set(re.findall(r"\w+", " ".join(fields_of(surface["config"], surface["config"]))))
    return sorted(name for name in names - words if not name.startswith("__"))


def cut_down(surface, listed):
    """Return the surface with only what is listed. Every config key has to be documented, so all stay."""
    return surface | {
        "python": {
            module: _stub(surface["python"][module], names) for module, names in listed["python"].items()
        },
        "commands": {
            command: _parameters(surface["commands"][command], flags.split())
            for command, flags in listed["commands"].items()
        },
        "routes": _routes(surface["routes"], listed["hidden_fields"]),
        "replies": _replies(surface["replies"], listed["hidden_replies"]),
    }


def part_of_run(run, routes):
    """Return a run's JSON with only the fields that a release's recorded routes have."""
    fields = fields_of(routes["components"]["schemas"]["Run"], routes)

    def part(value, path):
        if isinstance(value, list):
            return [part(item, f"{path}[]") for item in value]
        # A program's calls have the fields of any call, so their schema is listed only once.
        path = path.replace(".calls[].calls[]", ".calls[]")
        forms = fields[path].forms if path in fields else ()
        if isinstance(value, dict) and any("properties" in form for form in forms):
            return {
                key: part(item, f"{path}.{key}") for key, item in value.items() if f"{path}.{key}" in fields
            }
        return value

    return part(run, "")


def _name(node):
    match node:
        case ast.AnnAssign(target=ast.Name(name)):
            return name
        case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return node.name
    return None


def _entries(text):
    """Return the parameters of each name in a text such as `root ask(node, question)`."""
    return {name: re.findall(r"\w+", inner) for name, inner in re.findall(r"(\w+)(?:\((.*?)\))?", text)}


def _stub(lines, names):
    defined = {_name(node): node for node in ast.parse("\n".join(lines)).body}
    kept = []
    for heading, members in names.items():
        [(name, parameters)] = _entries(heading).items()
        node = defined[name]
        if not isinstance(node, ast.ClassDef):
            kept.append(_line(node, parameters))
            continue
        # An `except` clause relies on an error's bases. No doc shows those of another class.
        bases = [base.id for base in node.bases]
        inner = {_name(member): member for member in node.body}
        body = [_line(inner[member], given) for member, given in _entries(members or "").items()]
        kept.append(f"class {name}({', '.join(bases) if 'Exception' in bases else ''}):")
        kept += (f"    {line}" for line in body or ["pass"])
    return kept


def _line(node, parameters):
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node)
    old, new = node.args, ast.arguments([], [], node.args.vararg, [], [], None, [])
    defaults = [None] * (len(old.args) - len(old.defaults)) + old.defaults
    wanted = ["_" if "_" in parameters else "self"] if old.args and old.args[0].arg == "self" else []
    wanted += parameters
    by_keyword = {argument.arg for argument in old.kwonlyargs}
    by_position = old.args[: sum(name not in by_keyword for name in wanted)]
    for argument, default in zip(by_position, defaults, strict=False):
        name = wanted.pop(0)
        assert name in ("_", argument.arg), f"{node.name} has {argument.arg} where the list has {name}"
        (new.posonlyargs if name == "_" else new.args).append(argument)
        new.defaults += [default] if default else []
    for argument, default in zip(old.kwonlyargs, old.kw_defaults, strict=True):
        if argument.arg in wanted:
            wanted.remove(argument.arg)
            new.kwonlyargs.append(argument)
            new.kw_defaults.append(default)
    assert not wanted, f"{node.name} has no parameter {wanted[0]}"
    return f"{'async ' * isinstance(node, ast.AsyncFunctionDef)}def {node.name}({ast.unparse(new)}): ..."


def _parameters(parameters, flags):
    unknown = set(flags) - {name for one in parameters for name in one["names"]}
    assert not unknown, f"the command has no flag {min(unknown)}"
    kept = []
    for one in parameters:
        if names := [name for name in one["names"] if name in flags or name.startswith("argument")]:
            kept.append(one | {"names": names})
    return kept


def _routes(document, hidden):
    document = copy.deepcopy(document)
    for name, fields in hidden.items():
        schema = document["components"]["schemas"][name]
        for field in fields.split():
            del schema["properties"][field]
        schema["required"] = [field for field in schema.get("required", ()) if field in schema["properties"]]
    return document


def _replies(replies, hidden):
    def is_shown(request, fact):
        return not any(fnmatchcase(f"{request}: {fact}", pattern) for pattern in hidden)

    return {
        request: [fact for fact in facts if is_shown(request, fact)] for request, facts in replies.items()
    }
