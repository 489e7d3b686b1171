"""Finds the POSTs that look like reads and the GETs that look like writes, for `read_only` and `mutating`.

Nothing here is ever applied: a POST that returns a list may hand out work, and only a person can tell.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources.conventions import LIST_ENDINGS
from treecall.tools.resources.inference import repeats_a_read
from treecall.tools.resources.paths import Route, nouns, parse
from treecall.tools.resources.records import rows_path
from treecall.tools.resources.words import words
from treecall.tools.sources.settings import is_named
from treecall.tools.tool import Tool

CAUTION = "Check each one before you add it, since a POST that returns a list may hand out work."

_CHANGING = frozenset(
    words(
        "activate add approve archive assign cancel clear close create deactivate delete destroy disable "
        "edit enable execute flush insert invite kill logout merge modify move notify pause pay publish "
        "purge reboot refund reject remove rename resend reset restart restore resume revoke save send "
        "set shutdown start stop submit subscribe toggle transfer trigger unlock unsubscribe update "
        "upload"
    )
)
_READING = frozenset({"get", "gets", "list", "lists", "return", "returns", "retrieve", "retrieves", "show"})


class ProposedEntry(NamedTuple):
    entry: str
    """The entry is written as `read_only` and `mutating` take it, and matches no other operation."""
    reason: str


def likely_reads(tools: Sequence[Tool]) -> list[ProposedEntry]:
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
                proposals.append(ProposedEntry(entry, reason))
    return proposals


def likely_writes(tools: Sequence[Tool]) -> list[ProposedEntry]:
    """Gives the proposals for one source's `mutating`: the reads that are named after a change."""
    proposals = []
    for tool in tools:
        if not tool.is_write and not tool.read_only:
            reason = next(_signs_of_a_change(tool), None)
            if reason and (entry := _entry(tool, tools)):
                proposals.append(ProposedEntry(entry, reason))
    return proposals


def _signs_of_a_change(read: Tool) -> Iterator[str]:
    summary = "".join(words(read.description.partition("\n")[0])[:1])
    if summary in _READING:
        return
    fixed = [one for one in read.path.split("/") if one and not one.startswith("{")]
    # The verb may follow a noun, as in `chat.delete`, `jobs:cancel` and `api?action=delete`.
    for part in re.split(r"[.:=]", "".join(fixed[-1:])):
        if (verb := "".join(words(part)[:1])) in _CHANGING:
            yield f"its path has `{verb}`"
    if (verb := "".join(words(read.name)[:1])) in _CHANGING:
        yield f"its name begins with `{verb}`"
    if summary in _CHANGING or summary.removesuffix("s") in _CHANGING:
        yield f"its summary begins with `{summary}`"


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


def _entry(wanted: Tool, tools: Sequence[Tool]) -> str | None:
    """Writes an entry that matches only this tool. A path may hold a `*`, or serve several operations."""
    for entry in (f"{wanted.method} {wanted.path}", wanted.name):
        if [tool for tool in tools if is_named(tool, entry)] == [wanted]:
            return entry
    return None
