"""ReAct follows one chain of turns, and never goes back. With several attempts, it is ReAct@N."""

from pydantic import Field

from treecall.config import Section
from treecall.runtime import Answer, Moves, Node


class React(Section):
    attempts: int = Field(1, ge=1, le=1000)
    """Each attempt starts afresh, or from the latest write, and knows nothing of the others."""

    async def plan(self, run: Moves) -> Answer:
        # There is only the root, unless this takes over from another planner.
        last = run.nodes[-1]
        open_ones = [node for node in run.nodes if run.can_extend(node) and not node.looping]
        node = await follow_chain(run, open_ones[-1] if open_ones and not last.answered else last)
        for _ in range(1, self.attempts):
            if not node.answered and not run.write_refused:
                node = await follow_chain(run, run.floor, sample=True)
        return await run.answer(node if node.answered or self.attempts == 1 else None)


async def follow_chain(run: Moves, node: Node, *, sample: bool = False) -> Node:
    """Takes the model's turns, one after another, up to an ending, a loop or the depth limit."""
    while run.can_extend(node) and not node.looping:
        node = await run.execute(await run.propose(node, sample=sample, final=True))
    return node
