"""Tells the APIs of a catalog apart. Identifiers, terms and habits mean nothing outside their own API."""

from collections import defaultdict
from collections.abc import Sequence

from treecall.tools import Tool
from treecall.tools.resources.words import words


def api_of(tool: Tool) -> tuple[str | None, ...]:
    """Gives what the tools of one API share. A gateway has many APIs, each under /category/service/."""
    folders = tool.path.split("/")[1:-1]
    behind_gateway = (
        len(folders) == len(tool.tags) == 2 and words(folders[1])[-1:] == words(tool.tags[1])[-1:]
    )
    return tool.source, tool.document, tool.endpoint.server, folders[1] if behind_gateway else ""


def by_api(tools: Sequence[Tool]) -> list[list[int]]:
    """Gives the positions of each API's tools."""
    members = defaultdict[object, list[int]](list)
    for at, tool in enumerate(tools):
        members[api_of(tool)].append(at)
    return list(members.values())
