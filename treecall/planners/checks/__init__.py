"""An answer check takes a second look at an answer, under any planner. None is on by default."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from treecall.errors import ModelError
from treecall.planners.react import follow_chain
from treecall.runtime import Answer, Moves, Node, Planner

_CALLS_KEPT_BACK = 1


class AnswerCheck(Protocol):
    async def objection(self, run: Moves, answer: Node) -> str:
        """Says what is wrong with this node's answer, in words for the model, or gives an empty text."""


@dataclass(frozen=True, slots=True)
class Checked:
    """Wraps a planner with answer checks.

    After an objection, the model gets one more try. If that is objected to, the run is `incomplete`.
    """

    planner: Planner
    checks: Sequence[AnswerCheck]

    async def plan(self, run: Moves) -> Answer:
        if not run.tools:  # A plain chat has no results to hold an answer against.
            return await self.planner.plan(run)
        run.streams_answers = False
        answer, may_retry = await self.planner.plan(run), True
        # After a refusal the run is `incomplete` anyway, and an objection would urge a way round.
        while isinstance(answer, Answer) and answer.stop_reason == "answered" and not run.write_refused:
            if run.model_calls_left <= _CALLS_KEPT_BACK:
                return replace(answer, stop_reason="budget")
            try:
                if not (objection := await self._objection(run, answer.node)):
                    break
            except ModelError:
                return replace(answer, stop_reason="error")
            before = answer.node.parent
            if not may_retry or before is None or run.model_calls_left <= _CALLS_KEPT_BACK:
                return await run.answer(answer.node, partial=True)
            node = await run.execute(await run.propose(before, hint=objection))
            answer, may_retry = await run.answer(await follow_chain(run, node)), False
        return answer

    async def _objection(self, run: Moves, answer: Node) -> str:
        for check in self.checks:
            if objection := await check.objection(run, answer):
                return objection
        return ""
