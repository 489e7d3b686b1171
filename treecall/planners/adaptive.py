"""ReAct for as long as all goes well. When it does not, back to the step that caused the trouble."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import Field

from treecall.config import Section
from treecall.errors import ModelError
from treecall.models.dialects.dialect import Turn
from treecall.planners.detours import detour_for, reminder
from treecall.planners.in_hand import asked_outputs, in_hand
from treecall.planners.judging import Judge
from treecall.planners.records import outputs_of
from treecall.planners.trouble import (
    culprit,
    failed_twice,
    found_nothing,
    is_down,
    notes,
    repeats_a_failure,
    repeats_a_write,
    went_wrong,
)
from treecall.runtime import Answer, Moves, Node, Proposal

_MOST_LOOPS = 2
"""A model that gets stuck more often than this is out of ideas."""
_CHOICES = 2
"""How many tools the model is left to choose from, when the search steers it."""


class Adaptive(Section):
    width: int = Field(2, ge=1, le=64)
    """A node is given up once this many of its children have been."""
    branches: int = Field(4, ge=0, le=1000)
    """The most times that a run goes back."""

    async def plan(self, run: Moves) -> Answer:
        return await _Search(run, self.width, self.branches).answer()


@dataclass(frozen=True, slots=True)
class _Step:
    """Where the search goes on, and how it leans on the model there."""

    node: Node
    hint: str = ""
    among: Collection[str] = ()
    without: Collection[str] = ()
    must_answer: bool = False


class _Search:
    def __init__(self, run: Moves, width: int, branches: int) -> None:
        self._run = run
        self._width = width
        self._branches_left = branches
        self._abandoned: dict[Node, list[Node]] = defaultdict(list)
        self._loops: set[str] = set()
        self._times_stuck = 0
        self._judge = Judge(run)
        self._has_pointed = False

    async def answer(self) -> Answer:
        run = self._run
        step: _Step | None = _Step(run.root)
        while step is not None:
            try:
                proposal = await self._propose(step)
            except ModelError:
                if not self._judge.set_aside:
                    raise
                break
            child = await run.execute(proposal)
            if not child.answered:
                step = await self._after(child)
                continue
            verdict = self._judge.verdict(child)
            if verdict.kind in ("whole", "partial"):
                return await run.answer(verdict.node, partial=verdict.kind == "partial")
            if run.model_calls_left <= 1:
                break
            if verdict.kind == "doubted":
                among = await self._untried() if verdict.next_turn == "call" else ()
                without = () if among else self._spent_writes()
                step = _Step(step.node, verdict.hint, among, without, verdict.next_turn == "answer")
            else:
                step = await self._after(child)
        told = self._judge.best_account()
        return await (run.answer(told.node, partial=told.kind == "partial") if told else run.answer())

    async def _propose(self, step: _Step) -> Proposal:
        run = self._run
        if step.must_answer and (text := await run.ask(step.node, f"{step.hint}\nAnswer again: {run.task}")):
            return Proposal(step.node, Turn("answer", text=text))
        hint = "\n".join(filter(None, [notes(step.node, run.nodes), step.hint]))
        return await run.propose(
            step.node, hint=hint, among=step.among, without=step.without, final=self._judge.takes_any
        )

    async def _after(self, node: Node) -> _Step | None:
        if self._may_branch(node) and (back := self._overlooked(node)):
            return back
        if self._may_branch(node) and (around := await self._detour(node)):
            return around
        down = [call.name for call, result in node.outcomes if is_down(result)]
        for tool in down:
            if self._is_dead(tool):
                await self._run.retire(tool)
        if (
            node.looping
            or repeats_a_write(node, self._run.tools)
            or repeats_a_failure(node, self._run.nodes[self._run.floor.id :])
        ):
            self._loops.add(str(node.turn))
        self._times_stuck += self._is_stuck(node)
        if self._times_stuck > _MOST_LOOPS:
            return None
        may_go_on = self._run.can_extend(node) and not self._is_stuck(node)
        if may_go_on and not (went_wrong(node) and (down or failed_twice(node))):
            return _Step(node, reminder(node, self._run))
        if self._may_branch(node) and (step := await self._back(node, down)):
            self._branches_left -= 1
            return step
        return _Step(node) if may_go_on and not down else None

    def _may_branch(self, node: Node) -> bool:
        # Looking for another way round a refusal would be looking for a way to overrule it.
        refused = any(result.fault in ("denied", "refused") for step in node.path for result in step.results)
        return bool(self._branches_left) and not refused

    def _overlooked(self, node: Node) -> _Step | None:
        """Back from a wasted step to a result that seems to hold the answer. The model may disagree."""
        run = self._run
        wasted = went_wrong(node) or node.gave_up or node.answered
        if not wasted or self._has_pointed or not self._judge.only_reads:
            return None
        held = in_hand(node, run.task, run.tools)
        if held is None or not run.can_extend(held.node):
            return None
        self._has_pointed = True
        self._branches_left -= 1
        return _Step(held.node, held.hint)

    async def _detour(self, node: Node) -> _Step | None:
        """On from a read that brought what a failed one was after."""
        run = self._run
        if (
            node.parent is None
            or not run.can_extend(node.parent)
            or not (detour := await detour_for(node, run))
        ):
            return None
        self._branches_left -= 1
        step = await run.execute(Proposal(node.parent, Turn("call", calls=(detour.call,))))
        if not went_wrong(step) and (hint := detour.hint(node, step.results[0])) is not None:
            return _Step(step, hint)
        if step.results[0].ok:  # The model may still get further with that tool, by a filter or a page.
            self._judge.fruitless.add(step)
        return None

    async def _back(self, node: Node, down: list[str]) -> _Step | None:
        # The step before an outage was sound, so the same data is sought from there by another route.
        before = node.parent
        if down and before and self._run.can_extend(before) and (others := await self._untried(down[0])):
            return _Step(before, among=others)
        blamed, floor = culprit(node), self._run.floor
        while blamed.depth > floor.depth and (parent := blamed.parent) is not None:
            self._abandoned[parent].append(blamed)
            if len(self._abandoned[parent]) < self._width and not (blamed.answered or blamed.gave_up):
                if not self._is_stuck(node):
                    return _Step(parent)
                looped = [call.name for call, _ in node.outcomes]
                if repeats_a_write(node, self._run.tools):
                    return _Step(
                        parent, f"{node.turn} is done. Now give the answer, if that was all.", (), looped
                    )
                fruitless = not any(
                    result.is_finding and not found_nothing(call, result) for call, result in parent.outcomes
                )
                return _Step(parent, among=await self._untried() if fruitless else (), without=looped)
            blamed = parent
        return None

    async def _untried(self, instead_of: str = "") -> list[str]:
        tried = {call.name for node in self._judge.nodes for call, _ in node.outcomes}
        run, sought = self._run, self._judge.sought
        untried = [tool for tool in await run.alternatives(instead_of) if tool not in tried]
        # Until something is found, the way may lead through a tool that only gives an id.
        if instead_of in run.tools and any(node.findings for node in run.nodes):
            sought = sought | asked_outputs(run.tools[instead_of], run.task)
        direct = [tool for tool in untried if tool in run.tools and sought & outputs_of(run.tools[tool])]
        return (direct or untried)[:_CHOICES]

    def _spent_writes(self) -> list[str]:
        """Told to try again, a model may well order the same thing again."""
        path = self._run.floor.path
        return [call.name for node in path for call, result in node.outcomes if result.changed_the_world]

    def _is_stuck(self, node: Node) -> bool:
        """A step that once led into a loop needs no second hearing."""
        return str(node.turn) in self._loops and went_wrong(node)

    def _is_dead(self, tool: str) -> bool:
        """One call that fails may be one bad record, unless it has no arguments."""
        made = [
            (call, result) for node in self._run.nodes for call, result in node.outcomes if call.name == tool
        ]
        down = {str(call): call for call, result in made if is_down(result)}
        widespread = len(down) > 1 or any(not call.arguments for call in down.values())
        return widespread and not any(result.ok for _, result in made)
