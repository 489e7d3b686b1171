"""Gives tools names that are valid for every model server, unique, and independent of operation order."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from treecall.tools.tool import Tool

RESERVED = ("ask_user", "give_up", "Finish", "search_tools", "read_reply")
MAX_NAME = 64


def name_for(operation_id: str, method: str, path: str) -> str:
    """Names a tool by its operation id, as nearly as fits, or else by its path, as in `get_users_by_id`."""
    if re.fullmatch(r"[A-Za-z0-9_-]+", operation_id):
        return _fitted(operation_id)
    words = re.sub(r"\{([^{}]*)\}", r"_by_\1_", path)
    return _fitted(_plain(operation_id) or _plain(f"{method.lower()}_{words}"))


def uniquely_named(tools: Sequence[Tool]) -> list[Tool]:
    """Renames only the tools that clash: by source, by document, by method, and at last by a digest."""
    owners = Counter(name for name, _ in {(tool.name, tool.source) for tool in tools}) + Counter(RESERVED)
    documents: dict[tuple[str, str], set[str]] = defaultdict(set)
    for tool in tools:
        documents[tool.source, tool.name].add(tool.document)
    shared = {key: set.intersection(*(set(_words(one)) for one in all_)) for key, all_ in documents.items()}
    names = []
    for tool in tools:
        source = [_plain(tool.source)] if owners[tool.name] > 1 else []
        document = [word for word in _words(tool.document) if word not in shared[tool.source, tool.name]]
        names.append(_fitted("_".join([*source, *document, tool.name])))
    places = [f"{tool.source} {tool.document} {tool.method} {tool.path}" for tool in tools]
    suffixes: tuple[Callable[[int], object], ...] = (
        lambda index: _plain(tools[index].method.lower()),
        lambda index: _digest(places[index]),
        # Only their order tells apart two entries for one endpoint.
        lambda index: places[: index + 1].count(places[index]),
    )
    for suffix in suffixes:
        uses = Counter(names) + Counter(RESERVED)
        names = [_fitted(f"{name}_{suffix(at)}") if uses[name] > 1 else name for at, name in enumerate(names)]
    return [
        tool if name == tool.name else replace(tool, name=name)
        for tool, name in zip(tools, names, strict=True)
    ]


@lru_cache(maxsize=1024)
def _words(document: str) -> list[str]:
    return [word for word in _plain(document.rpartition(".")[0]).split("_") if word]


def _plain(text: str) -> str:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9-]+", "_", unaccented).strip("_")


def _fitted(name: str) -> str:
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 9]}_{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
