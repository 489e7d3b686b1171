"""Spells names as ToolBench does, which its relays and benchmarks rely on."""

import hashlib
import re
from collections.abc import Container

from treecall.tools.sources.naming import name_for

_KEYWORDS = ("from", "class", "return", "false", "true", "id", "and")


def standard(name: str) -> str:
    """Spells a service's name as ToolBench does."""
    plain = re.sub(r"[^\u4e00-\u9fa5^a-zA-Z0-9]+", "_", name).strip("_").lower()
    return f"get_{plain}" if plain[:1].isdigit() else plain


def identifier(name: str) -> str:
    """Spells an API's or a parameter's name as ToolBench does."""
    plain = standard(name)
    return f"is_{plain}" if plain in _KEYWORDS else plain


def toolbench_name(tool_name: str, api_name: str, among: Container[str] = ()) -> str:
    """Gives the name of the tool for one API of a service.

    A few APIs differ only in case or punctuation. Give the catalog's names as `among` to tell those apart.
    """
    distinct = distinct_name(tool_name, api_name)
    return distinct if distinct in among else name_for(_joined(tool_name, api_name), "", "")


def distinct_name(tool_name: str, api_name: str) -> str:
    digest = hashlib.sha256(repr((tool_name, api_name)).encode()).hexdigest()[:8]
    return name_for(f"{_joined(tool_name, api_name)}_{digest}", "", "")


def _joined(tool_name: str, api_name: str) -> str:
    return f"{identifier(api_name)}_for_{standard(tool_name)}"
