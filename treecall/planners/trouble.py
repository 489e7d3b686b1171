"""Tells from the tree alone, with no model call, what went wrong and where."""

import re
from collections.abc import Mapping, Sequence

from treecall.models.dialects.dialect import Call
from treecall.runtime import Node, Result
from treecall.tools import Tool

_NOTHING = re.compile(
    r'\[\]|\{\}|null|""|\{("\w+":(0|null|false|\[\]),)*"\w+":\[\](,"\w+":(0|null|false))*\}'
)
_PASSING = (408, 425, 429)
_NOTES = 4
_NOTE_CHARS = 200


def found_nothing(call: Call, result: Result) -> bool:
    """A search that came back empty. With no arguments to get wrong, an empty list is simply the truth."""
    empty = result.ok and result.effect is None and _NOTHING.fullmatch(result.observation) is not None
    return empty and bool(call.arguments)


def is_down(result: Result) -> bool:
    """A read that failed through no fault of its arguments, although it was retried."""
    return (
        result.origin == "api" and not result.ok and result.effect is None and (result.status or 500) >= 500
    )


def went_wrong(node: Node) -> bool:
    """The step brought nothing: it was malformed, or each call failed, found nothing or repeated itself."""
    if node.turn is None or node.answered or node.gave_up:
        return False
    return all(
        not result.changed_the_world and (not result.ok or result.repeats or found_nothing(call, result))
        for call, result in node.outcomes
    )


def follows_an_outage(node: Node) -> bool:
    """An earlier outage may have been made up for by another route."""
    return node.parent is not None and any(map(is_down, node.parent.results))


def repeats_a_write(node: Node, tools: Mapping[str, Tool]) -> bool:
    """The runtime held back every call of the step, as a write that had been sent before."""
    return bool(node.results) and all(
        call.name in tools
        and tools[call.name].is_write
        and result.request is not None
        and (result.origin, result.status, result.fault) == ("runtime", None, None)
        for call, result in node.outcomes
    )


def repeats_a_failure(node: Node, nodes: Sequence[Node]) -> bool:
    """Every call of the step is a read that fails as it did at one of the other nodes."""
    failed = {
        str(call)
        for step in nodes
        if step is not node
        for call, result in step.outcomes
        if result.origin == "api"
        and not result.ok
        and result.effect is None
        and result.status not in _PASSING
    }
    return bool(node.results) and all(not result.ok and str(call) in failed for call, result in node.outcomes)


def failed_twice(node: Node) -> bool:
    """The model gets one try at mending a failure where it stands. A poll or an empty result is none."""
    return (
        not any(result.ok for result in node.results) and node.parent is not None and went_wrong(node.parent)
    )


def culprit(node: Node) -> Node:
    """The first of the failed steps that lead up to a node; if there are none, the last step with a call."""
    if (node.answered or node.gave_up) and node.parent is not None and node.parent.turn is not None:
        node = node.parent
    while went_wrong(node) and node.parent is not None and went_wrong(node.parent):
        node = node.parent
    return node


def leaves_a_write_undone(nodes: Sequence[Node], tools: Mapping[str, Tool]) -> bool:
    """The last try with some tool that writes came to nothing, or is in doubt with no read since."""
    undone: dict[str, bool] = {}
    doubtful = False
    for node in nodes:
        # Only a later turn can mend a failure, since the calls of one turn were all made before it was known.
        turn: dict[str, bool] = {}
        for call, result in node.outcomes:
            # A repeat that the runtime held back has no fault, and leaves the first write's outcome standing.
            if call.name in tools and tools[call.name].is_write and (result.effect or result.fault):
                turn[call.name] = turn.get(call.name, False) or not result.changed_the_world
                doubtful |= result.effect == "unknown"
            elif result.is_finding:
                doubtful = False
        undone |= turn
    return any(undone.values()) or doubtful


def notes(node: Node, nodes: Sequence[Node]) -> str:
    """What other branches learned. After a step that went well, talk of failures only puts a model off."""
    path = node.path
    here = {str(call) for step in path for call, _ in step.outcomes}
    elsewhere = {
        str(call): (result.ok and not found_nothing(call, result), f"- {call} -> {result.observation}")
        for step in nodes
        if step not in path
        for call, result in step.outcomes
        if str(call) not in here and not result.repeats
    }
    lines = []
    if found := [line for useful, line in elsewhere.values() if useful]:
        lines += ["Found earlier:", *(line[: 2 * _NOTE_CHARS] for line in found[-_NOTES:])]
    failed = [line for useful, line in elsewhere.values() if not useful]
    if failed and (node is not nodes[-1] or went_wrong(node)):
        lines += ["Already tried, so try something else:", *(line[:_NOTE_CHARS] for line in failed[-_NOTES:])]
    return "\n".join(lines)
