"""Finds the POSTs that look like reads, to be proposed for a source's `read_only`.

Nothing here is ever applied: a POST that returns a list may hand out work, and only a person can tell.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources.conventions import LIST_ENDINGS
from treecall.tools.resources.inference import repeats_a_read
from treecall.tools.resources.paths import Route, nouns, parse
from treecall.tools.resources.records import rows_path
from treecall.tools.sources.settings import is_named
from treecall.tools.tool import Tool

CAUTION = "Check each one before you add it, since a POST that returns a list may hand out work."


class Proposal(NamedTuple):
    entry: str
    """It is written as `read_only` takes it, and matches no other operation."""
    reason: str


def likely_reads(tools: Sequence[Tool]) -> list[Proposal]:
    """Gives the proposals for the tools of one source. Those that are reads already get none."""
    reads = defaultdict[Route, list[Tool]](list)
    for tool in tools:
        if tool.method == "GET":
            reads[parse(tool.path).route].append(tool)
    proposals = []
    for tool in tools:
        if tool.method == "POST" and tool.is_write:
            reason = next(_reasons(tool, reads[parse(tool.path).route]), None)
            if reason and (entry := _entry(tool, tools)):
                proposals.append(Proposal(entry, reason))
    return proposals


def _reasons(post: Tool, reads: Iterable[Tool]) -> Iterator[str]:
    route = parse(post.path).route
    if route and route[-1] in LIST_ENDINGS:
        yield f"its path ends in `{route[-1]}`"
    if any(repeats_a_read(post, read) for read in reads):
        yield "it takes the same arguments as the GET of its path"
    if rows_path(post.returns, "".join(nouns(route)[-1:])) is not None:
        paging = paging_of(replace(post, read_only=True))  # A write is never taken to page.
        if paging and paging.positions:
            yield "it returns a list in pages"


def _entry(post: Tool, tools: Sequence[Tool]) -> str | None:
    """A path may have a `*` in it, or be that of several operations, and would then let those through too."""
    for entry in (f"POST {post.path}", post.name):
        if [tool for tool in tools if is_named(tool, entry)] == [post]:
            return entry
    return None
