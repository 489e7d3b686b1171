"""The adaptive planner follows ReAct until a dead end, then goes back to before the steps that led there.

It judges by signals and never by words: a 5xx or a timeout, an invalid call, a repeat, and giving up.
"""

from collections import defaultdict

from pydantic import Field

from treecall.config import Section
from treecall.runtime import Answer, Moves, Node, Result

_INVALID = (400, 422)


class Adaptive(Section):
    width: int = Field(2, ge=1, le=64)
    """A node is given up once this many of its children have been."""
    branches: int = Field(4, ge=0, le=1000)
    """A run goes back at most this many times."""

    async def plan(self, run: Moves) -> Answer:
        abandoned: dict[Node, list[Node]] = defaultdict(list)
        node, branches = run.root, self.branches
        broken: list[str] = []
        while True:
            proposal = await run.propose(node, avoid=abandoned[node], without=broken, final=True)
            node, broken = await run.execute(proposal), []
            if node.answered:
                return await run.answer(node)
            for tool in dict.fromkeys(call.name for call, result in node.tool_outcomes if result.is_outage):
                await run.alternatives(tool)
            goes_back = branches and _is_dead_end(node) and not _met_a_refusal(run, node)
            if goes_back and (fork := self._fork(run, node, abandoned)):
                node, branches, broken = fork, branches - 1, _broken_tools(node.path[fork.depth :])
            elif node.looping or not run.can_extend(node):
                return await run.answer(None if branches < self.branches and not node.gave_up else node)

    def _fork(self, run: Moves, dead_end: Node, abandoned: dict[Node, list[Node]]) -> Node | None:
        """Finds the nearest node above the steps to blame that may have another child."""
        blamed = _first_to_blame(dead_end, run.floor)
        while (parent := blamed.parent) is not None and run.can_extend(parent) and not blamed.gave_up:
            abandoned[parent].append(blamed)
            if len(abandoned[parent]) < self.width:
                return parent
            blamed = parent
        return None


def _is_wasted(result: Result) -> bool:
    """Says whether a call was wasted. A 404 or an empty list is not: the task may ask about just that."""
    was_held_back = result.origin == "runtime" and not result.ok
    return was_held_back or result.is_outage or result.status in _INVALID or bool(result.repeats)


def _failed(node: Node | None) -> bool:
    """Says whether a step was unreadable, or each of its calls was wasted."""
    is_step = node is not None and node.turn is not None and node.turn.kind in ("call", "malformed")
    return node is not None and is_step and not node.wrote and all(_is_wasted(r.cause) for r in node.results)


def _is_dead_end(node: Node) -> bool:
    """Says whether the model gave up, loops, or failed twice in a row. It may poll until that is a loop."""
    is_polling = any(result.ok for result in node.results)
    return node.gave_up or node.looping or (_failed(node) and _failed(node.parent) and not is_polling)


def _first_to_blame(dead_end: Node, floor: Node) -> Node:
    """Finds the first of the failed steps before a dead end or, with none, the step before giving up."""
    node = dead_end
    if node.gave_up and node.parent is not None and node.parent is not floor:
        node = node.parent
    while _failed(node) and node.parent is not None and _failed(node.parent):
        node = node.parent
    return node


def _broken_tools(steps: tuple[Node, ...]) -> list[str]:
    """Names the tools that were down or called in a loop. A wrong argument is no reason to bar a tool."""
    outcomes = (outcome for step in steps for outcome in step.tool_outcomes)
    return [call.name for call, result in outcomes if result.is_outage or result.repeats]


def _met_a_refusal(run: Moves, node: Node) -> bool:
    """Says whether a refusal was met. After one, another way to the goal would be a way round it."""
    return run.write_refused or any(result.is_refusal for step in node.path for result in step.results)
