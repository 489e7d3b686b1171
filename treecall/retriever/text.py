"""The text by which a tool is found."""

import re
from collections.abc import Iterable
from typing import Any

from treecall.tools import Tool

# In order: get|User, HTTP|Server (but not URLs), and the punctuation of names and paths.
_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|[_/{}]|(?<=\w)[.-](?=\w)")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|(?<=\])\([^()\s]{0,200}\)|https?://\S+|[*`#\[\]]")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=..)(?:ies?|(?<=[sxh])es?|(?<![su])s)$")
_IRREGULAR = {"people": "person", "children": "child", "indices": "index"}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_NO_RESOURCE = re.compile(r"\{[^{}]*\}|/(?:apis?|v?\d[\w.-]*)(?=/|$)|\.json$")
VIEWS = 3
_DESCRIPTION_CHARS = 400
_ARGUMENTS = 12
_ARGUMENT_CHARS = 160
_CHOICES = 16
_DETAIL_CHARS = 2000


def split_words(text: str) -> str:
    """`getUser /users/{user_id}` becomes `get User users user id`."""
    text = text.encode(errors="replace").decode()  # JSON can carry lone surrogates, which tokenizers refuse.
    return " ".join(_BOUNDARY.sub(" ", text).split())


def words(text: str) -> list[str]:
    return _WORD.findall(split_words(text).lower())


def singular(word: str) -> str:
    """A form that a noun shares with its plural. It need not be a word: `movy` stands for `movies` too."""
    return _IRREGULAR.get(word) or _ENDING.sub(lambda end: "y" if end[0].startswith("ie") else "", word)


def views(tool: Tool) -> tuple[str, str, str]:
    """What the encoder reads. It averages over a text, so the title and the resource get one each."""
    title = split_words(_SENTENCE_END.split(_prose(tool.description).strip(), 1)[0][:_ARGUMENT_CHARS])
    name = split_words(tool.name)
    return describe(tool), title or name, " ".join(resource_words(tool)) or name


def all_views(tools: Iterable[Tool]) -> list[str]:
    return [text for tool in tools for text in views(tool)]


def path_segments(tool: Tool) -> list[str]:
    """Without placeholders and versions."""
    return [segment for segment in re.split("[/.]", _NO_RESOURCE.sub("", tool.path)) if segment]


def resource_words(tool: Tool) -> list[str]:
    return list(dict.fromkeys(words(_NO_RESOURCE.sub("", tool.path))))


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
    """What else a task may mention: the rest of the description, arguments' values, reply fields."""
    parts = [_prose(tool.description)[_DESCRIPTION_CHARS:]]
    for schema in list(arguments(tool).values())[:_ARGUMENTS]:
        parts += (_prose(str(schema.get("description", ""))[:_ARGUMENT_CHARS]), *choices(schema))
    parts += dict.fromkeys(path.rpartition(".")[2] for path in tool.outputs)
    return split_words(" ".join(parts))


def summary(tool: Tool) -> str:
    return tool.description[:_ARGUMENT_CHARS].partition("\n")[0]


def arguments(tool: Tool) -> dict[str, dict[str, Any]]:
    """Each argument's schema; an empty one where the document says only `true`."""
    properties = tool.schema.get("properties", {})
    return {name: schema if isinstance(schema, dict) else {} for name, schema in properties.items()}


def choices(schema: dict[str, Any]) -> list[str]:
    """The words that an argument, or each item of it, may be."""
    items = schema.get("items")
    values = (items if isinstance(items, dict) else schema).get("enum")
    return (
        [value for value in values[:_CHOICES] if isinstance(value, str)] if isinstance(values, list) else []
    )


def _prose(text: str) -> str:
    return _MARKUP.sub(" ", text[:_DETAIL_CHARS])
