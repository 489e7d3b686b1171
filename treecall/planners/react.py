"""ReAct: one chain of turns, with no going back. With several attempts, ReAct@N."""

from pydantic import Field

from treecall.config import Section
from treecall.runtime import Answer, Moves


class React(Section):
    attempts: int = Field(1, ge=1, le=1000)
    """Each starts afresh, or from the latest write, and knows nothing of the others."""

    async def plan(self, run: Moves) -> Answer:
        for attempt in range(self.attempts):
            node = run.floor
            while run.can_extend(node) and not node.looping:
                node = await run.execute(await run.propose(node, sample=attempt > 0, final=True))
            if node.answered:
                break
        return await run.answer(node if node.answered or self.attempts == 1 else None)
