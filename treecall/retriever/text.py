"""Writes the text by which a tool is found."""

import re
from collections.abc import Iterable
from typing import Any

from treecall.tools import Tool
from treecall.tools.resources.paths import nouns, parse
from treecall.tools.resources.words import split_words, words

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|(?<=\])\([^()\s]{0,200}\)|https?://\S+|[*`#\[\]]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
VIEW_WEIGHTS = (2.0, 1.0, 1.0)
"""Each of a tool's `views` counts for this much in its vector."""
VIEWS = len(VIEW_WEIGHTS)
_DESCRIPTION_CHARS = 400
_ARGUMENTS = 12
_ARGUMENT_CHARS = 160
_CHOICES = 16
_DETAIL_CHARS = 2000


def views(tool: Tool) -> tuple[str, str, str]:
    """Gives the texts that the encoder reads. It averages over each, so title and resource stand alone."""
    return describe(tool), title(tool), " ".join(resource_words(tool)) or split_words(tool.name)


def title(tool: Tool) -> str:
    """Gives the first sentence of the description, or else the name."""
    sentence = _SENTENCE_END.split(_prose(tool.description).strip(), 1)[0][:_ARGUMENT_CHARS]
    return split_words(sentence) or split_words(tool.name)


def all_views(tools: Iterable[Tool]) -> list[str]:
    return [text for tool in tools for text in views(tool)]


def resource_words(tool: Tool) -> list[str]:
    """Gives the words of the path, without placeholders and versions."""
    return list(dict.fromkeys(words(" ".join(nouns(parse(tool.path).route)))))


def describe(tool: Tool) -> str:
    # Tags, name and path tend to say the same thing three times.
    heading = split_words(" ".join((tool.source, *tool.tags, tool.name, tool.path))).lower().split()
    parts = (
        " ".join(dict.fromkeys(heading)),
        _prose(tool.description)[:_DESCRIPTION_CHARS],
        ", ".join(list(tool.schema.get("properties", ()))[:_ARGUMENTS]),
    )
    return split_words("; ".join(filter(None, parts)))


def details(tool: Tool) -> str:
    """Gives what else a task may mention: the rest of the description, arguments' values and reply fields."""
    parts = [_prose(tool.description)[_DESCRIPTION_CHARS:]]
    for schema in list(arguments(tool).values())[:_ARGUMENTS]:
        parts += (_prose(str(schema.get("description", ""))[:_ARGUMENT_CHARS]), *choices(schema))
    parts += dict.fromkeys(path.rpartition(".")[2] for path in tool.outputs)
    return split_words(" ".join(parts))


def summary(tool: Tool) -> str:
    return tool.description[:_ARGUMENT_CHARS].partition("\n")[0]


def arguments(tool: Tool) -> dict[str, dict[str, Any]]:
    """Gives each argument's schema, which is empty where the document says only `true`."""
    properties = tool.schema.get("properties", {})
    return {name: schema if isinstance(schema, dict) else {} for name, schema in properties.items()}


def choices(schema: dict[str, Any]) -> list[str]:
    """Gives the words that an argument, or each item of it, may be."""
    items = schema.get("items")
    values = (items if isinstance(items, dict) else schema).get("enum")
    return (
        [value for value in values[:_CHOICES] if isinstance(value, str)] if isinstance(values, list) else []
    )


def _prose(text: str) -> str:
    return _MARKUP.sub(" ", text[:_DETAIL_CHARS])
