"""Implements DFSDT, the depth-first search of ToolLLM (Qin et al., 2023), as its reference code does."""

from itertools import combinations

from pydantic import Field

from treecall.config import Section
from treecall.runtime import Answer, Moves, Node, Proposal


class Dfsdt(Section):
    width: int = Field(2, ge=1, le=64)
    """A node gets at most this many children."""
    ranked: bool = False
    """Propose all of a node's children first, and try them in the order in which the model ranks them."""
    batch: bool = False
    """Sample a node's children in one request."""

    async def plan(self, run: Moves) -> Answer:
        return await run.answer(await self._search(run, run.root))

    async def _search(self, run: Moves, node: Node) -> Node | None:
        """Finds the first answer below a node, in pre-order. After a refusal, giving up also ends this."""
        failed: list[Node] = []
        ready = await self._siblings(run, node) if run.can_extend(node) else []
        while len(failed) < self.width and run.can_extend(node):
            child = await run.execute(
                ready.pop(0) if ready else await run.propose(node, avoid=failed, final=True)
            )
            if child.answered or (child.gave_up and run.write_refused):
                return child
            # Giving up abandons the step before it too, unless that step was a write, which cannot be undone.
            if child.gave_up and (node is run.root or node is not run.floor):
                return None
            if found := await self._search(run, child):
                return found
            if run.write_refused:
                return None
            failed.append(child)
        return None

    async def _siblings(self, run: Moves, node: Node) -> list[Proposal]:
        """Proposes a node's children ahead of need. None is executed, so no write is sent just to rank it."""
        proposals = await run.propose_several(node, self.width) if self.batch else []
        if not self.ranked:
            return proposals
        while len(proposals) < self.width:
            proposals.append(await run.propose(node, avoid=proposals))
        wins = [0] * len(proposals)
        for first, second in combinations(range(len(proposals)), 2):
            a, b = (f"{p.turn} {p.turn.text}".strip() for p in (proposals[first], proposals[second]))
            question = f"Which next step is more likely to finish the task?\nA: {a}\nB: {b}\nAnswer A or B."
            wins[
                second if a != b and await run.ask(node, question, choices=["A", "B"]) == "B" else first
            ] += 1
        return [proposals[at] for at in sorted(range(len(proposals)), key=lambda at: -wins[at])]
