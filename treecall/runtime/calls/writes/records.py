"""Finds the records that a write is about among those that a run has seen, for their names and old values.

A wrong name would mislead an approver more than none, so whatever is in doubt is left out.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from treecall.retriever.text import singular, words
from treecall.runtime.log.events import Change, Named
from treecall.tools import Request, Tool

_ID_KEYS = ("id", "uuid", "uid", "gid", "sid", "iid", "pk", "key", "number")
_NAME_KEYS = (
    "title",
    "full_name",
    "display_name",
    "name",
    "subject",
    "summary",
    "username",
    "login",
    "email",
)
_UNMISTAKABLE = 12
"""An id of this length is not one that another kind of record has too."""
_MOST_CHARS = 200
_MOST_NOTES = 50
_DEEPEST = 6

Path = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Record:
    fields: dict[str, Any]
    ids: Mapping[str, str]
    kind: str
    home: Path
    """Of the request that gave it. Empty for a record inside another."""

    @property
    def name(self) -> str:
        by_key = {_key(key): value for key, value in self.fields.items() if isinstance(value, str)}
        return next((_text(" ".join(by_key[k].split())) for k in _NAME_KEYS if by_key.get(k)), "")


class Records:
    """Of one source."""

    def __init__(self, seen: Iterable[tuple[Request, Any]]) -> None:
        """The replies, oldest first."""
        self._by_id = defaultdict[str, list[_Record]](list)
        self._by_url: dict[tuple[Path, str], _Record] = {}
        """By path and query."""
        for request, value in seen:
            path = _path(request.url)
            if request.method != "GET":  # What was read there before is out of date.
                self._forget(path)
            # What a POST to a collection gives back is not the collection.
            if isinstance(value, dict) and (
                request.method == "GET" or set(path[-1:]) & set(_ids(value).values())
            ):
                self._by_url[path, urlsplit(request.url).query] = _Record(value, _ids(value), "", path)
            self._take(value, "", path, 0)

    def explain(
        self, tool: Tool, request: Request, arguments: Mapping[str, Any]
    ) -> tuple[tuple[Named, ...], tuple[Change, ...]]:
        """For writes in the order in which they would be sent."""
        path, template = _path(request.url), _path(tool.path)
        names, own = (
            [],
            self._by_url.get((path, urlsplit(request.url).query)) if request.method != "POST" else None,
        )
        in_path = [
            (at, part[1:-1]) for at, part in enumerate(template, len(path) - len(template)) if _is_slot(part)
        ]
        for at, argument in (one for one in in_path if one[0] > 0):
            record = self._at(path[: at + 1], argument, has_parent=at != in_path[0][0])
            names.append(Named(argument, _text(path[at]), record.name if record else ""))
            own = record if at == len(path) - 1 else own
        rest = {key: value for key, value in arguments.items() if key not in dict(in_path).values()}
        for field, value in _leaves(rest):
            for one in value if isinstance(value, list) else [value]:
                if type(one) in (int, str) and (record := self._named_by(field, str(one))):
                    names.append(Named(field, str(one), record.name))
        changes = tuple(_changes(own.fields, rest)) if own and request.method != "DELETE" else ()
        self._forget(path)
        names = [one for one in dict.fromkeys(names) if one.name not in ("", one.id)]
        return tuple(names[:_MOST_NOTES]), changes[:_MOST_NOTES]

    def _take(self, value: Any, key: str, home: Path, depth: int) -> None:
        if isinstance(value, list) and depth < _DEEPEST:
            for item in value:
                self._take(item, key, home, depth + 1)
        elif isinstance(value, dict) and depth < _DEEPEST:
            if ids := _ids(value):
                is_item = bool(home) and home[-1] in ids.values()
                kind = home[-2:][0] if is_item else home[-1] if home else key
                record = _Record(value, ids, _noun(kind), home[:-1] if is_item else home)
                for text in set(ids.values()):
                    self._by_id[text].append(record)
            for name, part in value.items():
                self._take(part, name, () if ids else home, depth + 1)

    def _forget(self, path: Path) -> None:
        for key in [key for key in self._by_url if key[0] == path]:
            del self._by_url[key]
        for record in self._by_id.get(path[-1], ()) if path else ():
            if record.kind == _noun(path[-2:][0]):
                for name in [name for name in record.fields if _key(name) not in _NAME_KEYS]:
                    del record.fields[name]

    def _at(self, path: Path, argument: str, *, has_parent: bool) -> _Record | None:
        *collection, wanted = path
        if record := next((one for (at, _), one in reversed(self._by_url.items()) if at == path), None):
            # The record may be in an envelope.
            inner = (one for one in self._by_id.get(wanted, ())[::-1] if one.home == path[:-1])
            return record if record.ids or record.name else next(inner, record)
        link = "/" + "/".join(path[1:] if has_parent else path[-2:])

        def fits(record: _Record) -> bool:
            if any(isinstance(text, str) and text.endswith(link) for text in record.fields.values()):
                return record.kind == _noun(collection[-1])
            # Under another parent, the same number is another record.
            is_here = record.home == tuple(collection) or not (
                has_parent or len(record.home) > len(collection)
            )
            return is_here and record.kind == _noun(collection[-1]) and _is_meant(record, argument, wanted)

        found = self._by_id.get(wanted, [])
        return _agreed(found if len(wanted) >= _UNMISTAKABLE else [*filter(fits, found)])

    def _named_by(self, field: str, wanted: str) -> _Record | None:
        found = self._by_id.get(wanted, [])
        if len(wanted) >= _UNMISTAKABLE:
            return _agreed(found)
        nouns = [singular(word) for word in words(field)]
        kinds = [noun for noun in nouns if noun not in map(singular, _ID_KEYS)][-1:]
        return _agreed([one for one in found if one.kind in kinds and _is_meant(one, f"id {field}", wanted)])


def _is_meant(record: _Record, argument: str, wanted: str) -> bool:
    """A record may have both an `id` and a `number`."""
    keys = [word for word in words(argument) if word in record.ids][-1:] or list(record.ids)
    return all(record.ids[key] == wanted for key in keys)


def _agreed(records: list[_Record]) -> _Record | None:
    named = [one for one in records if one.name] or records
    if len({one.name for one in named}) != 1:
        return None
    return next((one for one in reversed(named) if one.home), named[-1])


def _changes(record: Mapping[str, Any], arguments: Mapping[str, Any]) -> Iterator[Change]:
    before = dict(_leaves(record))
    for field, value in _leaves(arguments):
        # A field may be sent as an id and come back as a record.
        if field in before and before[field] != value and _is_plain(before[field]):
            yield Change(field, _shown(before[field]), _shown(value))


def _leaves(fields: Mapping[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from ((f"{key}.{inner}", leaf) for inner, leaf in _leaves(value, depth + 1))
        else:
            yield key, value


def _ids(fields: Mapping[str, Any]) -> dict[str, str]:
    return {_key(k): str(v) for k, v in fields.items() if type(v) in (int, str) and _key(k) in _ID_KEYS}


def _key(key: str) -> str:
    return {"fullname": "full_name", "displayname": "display_name"}.get(
        lower := key.lower().strip("_"), lower
    )


def _noun(segment: str) -> str:
    return singular("".join(words(segment.partition(".")[0])[-1:]))


def _path(url: str) -> Path:
    return tuple(unquote(part) for part in urlsplit(url).path.split("/") if part)


def _is_slot(part: str) -> bool:
    return part.startswith("{") and part.endswith("}")


def _is_plain(value: Any) -> bool:
    return not any(isinstance(one, dict) for one in (value if isinstance(value, list) else [value]))


def _shown(value: Any) -> str:
    return _text(json.dumps(value, ensure_ascii=False))


def _text(text: str) -> str:
    """An API's text may end in half a surrogate pair, which could not be stored."""
    text = text[: _MOST_CHARS + 1].encode(errors="replace").decode()
    return text if len(text) <= _MOST_CHARS else f"{text[:_MOST_CHARS]}..."
