"""Applies an operator's OpenAPI Overlay 1.0 files, which rename, describe or hide a document's operations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treecall.errors import SourceError
from treecall.tools.sources.loading.documents import DocumentReader

if TYPE_CHECKING:
    from jsonpath import JSONPathMatch

MAX_ACTIONS = 10_000

_KEYS = ("target", "description", "update", "remove")


@dataclass(frozen=True, slots=True)
class _Action:
    label: str
    target: str
    update: Any
    removes: bool


class Overlays:
    """Holds a source's overlays. Any fault is a `SourceError`, since without them nothing is hidden."""

    def __init__(self, files: Sequence[str], reader: DocumentReader) -> None:
        self._actions = [action for file in files for action in _actions_in(reader.read(file), file)]
        self._used: set[int] = set()
        self._has_referred_operations = False

    @property
    def unused(self) -> list[str]:
        """Names the actions whose target has matched nothing so far."""
        return [one.label for at, one in enumerate(self._actions) if at not in self._used]

    def check_removals(self) -> None:
        """Refuses a removal that may be meant for operations behind a `$ref`.

        That may be so if it searches, or if it matched nothing.
        """
        for at, one in enumerate(self._actions if self._has_referred_operations else ()):
            if one.removes and (at not in self._used or not _names_one_node(one.target)):
                raise SourceError(
                    f"{one.label} may be meant for operations behind a `$ref`, which no target can reach; "
                    "hide them with `exclude`, or remove each whole path by its name"
                )

    def applied_to(self, document: dict[str, Any]) -> Any:
        if not self._actions:
            return document
        document = _copied(document)
        for at, action in enumerate(self._actions):
            if matches := _matches(action, document):
                self._used.add(at)
            if action.removes:
                _remove(matches, action)
            elif action.update is not None:
                for match in matches:
                    _update(match.obj, action)
        self._has_referred_operations |= _refers_to_operations(document)
        return document


def _refers_to_operations(document: dict[str, Any]) -> bool:
    paths = document.get("paths")
    items = [one for one in paths.values() if isinstance(one, dict)] if isinstance(paths, dict) else []
    return any(isinstance(one, dict) and "$ref" in one for item in items for one in (item, *item.values()))


def _actions_in(overlay: Any, file: str) -> Iterator[_Action]:
    if not isinstance(overlay, dict) or not re.fullmatch(r"1\.0(\.\d+)?", str(overlay.get("overlay"))):
        raise SourceError(f"{file} is not an overlay of version 1.0; begin it with `overlay: 1.0.0`")
    actions = overlay.get("actions")
    if not isinstance(actions, list) or not 0 < len(actions) <= MAX_ACTIONS:
        raise SourceError(f"{file} needs `actions`: a list of 1 to {MAX_ACTIONS:,} items")
    for number, action in enumerate(actions, 1):
        label = f"action {number} of {Path(file).name}"
        if not isinstance(action, dict) or not str(action.get("target")).startswith("$"):
            raise SourceError(f"{label} needs a `target`: a JSONPath such as $.paths['/orders'].get")
        for key in action:
            if key not in _KEYS and not str(key).startswith("x-"):
                raise SourceError(f"{label} has the unknown key `{key}`; the keys are {', '.join(_KEYS)}")
        if not isinstance(removes := action.get("remove", False), bool):
            raise SourceError(f"`remove` in {label} has to be true or false")
        yield _Action(label, action["target"], action.get("update"), removes)


def _matches(action: _Action, document: dict[str, Any]) -> "list[JSONPathMatch]":
    """Gives each node once, although a target may select it twice."""
    import jsonpath  # Only a source with an overlay pays for the import.

    try:
        return list({one.parts: one for one in jsonpath.finditer(action.target, document)}.values())
    except (jsonpath.JSONPathError, RecursionError, re.error) as error:
        cause = str(getattr(error, "message", error)).partition("\n")[0]
        raise SourceError(f"the target of {action.label} is not valid JSONPath: {cause}") from None


def _names_one_node(target: str) -> bool:
    import jsonpath

    path = jsonpath.compile(target)
    return isinstance(path, jsonpath.JSONPath) and path.singular_query()


def _remove(matches: "list[JSONPathMatch]", action: _Action) -> None:
    places: list[tuple[Any, Any]] = []
    for match in matches:
        if match.parent is None:
            raise SourceError(f"{action.label} would remove the whole document; give a narrower target")
        places.append((match.parent.obj, match.parts[-1]))
    for holder, key in places:
        if isinstance(holder, dict):
            holder.pop(key if key in holder else str(key), None)
    # Removing an item of a list moves those after it, so the last goes first.
    in_lists = {(id(one), key % len(one)): one for one, key in places if isinstance(one, list)}
    for (_, index), holder in sorted(in_lists.items(), reverse=True):
        del holder[index]


def _update(node: Any, action: _Action) -> None:
    update = _copied(action.update)
    if isinstance(node, list):
        node.extend(update if isinstance(update, list) else [update])
    elif isinstance(node, dict) and isinstance(update, dict):
        _merge(node, update)
    else:
        raise SourceError(
            f"{action.label} can update only an object with an object, or add to a list; to set a text, "
            "select the object that holds it, and write `update: {KEY: TEXT}`"
        )


def _merge(node: dict[str, Any], update: dict[str, Any]) -> None:
    for key, value in update.items():
        if isinstance(node.get(key), dict) and isinstance(value, dict):
            _merge(node[key], value)
        elif isinstance(node.get(key), list) and isinstance(value, list):
            node[key] += [one for one in value if one not in node[key]]
        else:
            node[key] = value


def _copied(value: Any) -> Any:
    """Copies a value.

    Unlike `deepcopy`, it parts the nodes that a YAML alias shares, so a change reaches only one.
    """
    if isinstance(value, dict):
        return {key: _copied(one) for key, one in value.items()}
    return list(map(_copied, value)) if isinstance(value, list) else value
