"""Collects what an answer's reader has to be told of the results behind it, such as that rows are missing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from treecall.models.dialects.dialect import Call
from treecall.runtime.tree import Node, Result
from treecall.tools.auth.masks import notice_of_masks

_Outcome = tuple[Call, Result]


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    spoils: Literal["any answer", "a list", "nothing"] = "any answer"
    """This says which answers cannot count as `completed` beside the notice."""


def notices_on(path: Sequence[Node]) -> list[Notice]:
    """Gives the notices for an answer at the end of this path, except those that a later read has mended."""
    outcomes = [pair for node in path for pair in node.outcomes if _is_shown(pair[1])]
    found: list[Notice] = []
    for at, (call, result) in enumerate(outcomes):
        later = [read for pair in outcomes[at + 1 :] for read in _whole_reads(pair)]
        if result.is_statement:
            found += _of_statement(result, later)
        elif result.program:
            found += _of_program(call, result, later)
        elif result.notice:
            found.append(Notice(result.notice))
    return [*found, *_of_last_pages(path)]


def _is_shown(result: Result) -> bool:
    """Says whether a result gave the model something that an answer can rest on."""
    if result.is_statement:
        return result.is_finding or bool(result.reply)
    return result.is_finding or any(one.ok for _, one in result.calls)


def _whole_reads(outcome: _Outcome) -> list[Call]:
    """Gives the reads of a program or a statement that lack nothing."""
    result = outcome[1]
    if not result.ok or result.notice:
        return []
    reads = (pair for pair in result.calls if pair[1].ok and not pair[1].is_write)
    return [call for call, one in reads if not one.shortfall and (result.is_statement or not one.notice)]


def _of_statement(result: Result, later: Sequence[Call]) -> Iterator[Notice]:
    """Gives a statement's notice, unless a later, whole one over the same tables has corrected it."""
    tools = {call.name for call, _ in result.calls}
    is_corrected = bool(tools) and tools <= {call.name for call in later}
    if result.notice and not is_corrected:
        yield Notice(result.notice)


def _of_program(program: Call, result: Result, later: Sequence[Call]) -> Iterator[Notice]:
    words = set(re.findall(r"[\w-]+", str(program.arguments.get("code", ""))))
    for call, one in result.calls:
        notices = [Notice(one.notice)] if one.notice and not one.is_statement else []
        if words.intersection(one.masked):
            notices.append(Notice(notice_of_masks(call.name)))
        if one.shortfall and call not in later:
            notices.append(Notice(f"Not every row of {call.name} could be read, since {one.shortfall}."))
        # After a narrower read of the same list, nobody knows which of the two the answer rests on.
        is_read_again = bool(notices) and any(other.name == call.name and other != call for other in later)
        yield from (replace(notice, spoils="nothing") if is_read_again else notice for notice in notices)


def _of_last_pages(path: Sequence[Node]) -> Iterator[Notice]:
    """Tells of each list of which the last turn that found anything stopped at a page with more to come."""
    last = next((node for node in reversed(path) if any(one.is_finding for one in node.results)), None)
    by_tool = {call.name: (call, one) for call, one in (last.outcomes if last else ()) if one.ok}
    for call, result in by_tool.values():
        if result.shortfall:
            yield Notice(f"Not every row of {call.name} was read, since {result.shortfall}.", "a list")
