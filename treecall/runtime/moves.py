"""The moves that a planner has. Each is budgeted, logged, and replayed from the log on resuming."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Protocol

from treecall.errors import ModelError, PlannerError
from treecall.runtime.calls.caller import Caller
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.log.events import NodeAdded
from treecall.runtime.log.journal import Journal
from treecall.runtime.prompting import hints
from treecall.runtime.prompting.answer_schema import Shape
from treecall.runtime.prompting.prompter import DIVERGED, BudgetSpent, Prompter
from treecall.runtime.tree import Answer, Node, Proposal, StopReason
from treecall.tools import Tool

_SAMPLING_TEMPERATURE = 0.8
_TRIES_AT_SHAPE = 2


class Planner(Protocol):
    async def plan(self, run: "Moves") -> Answer:
        """Make moves, one at a time, and return `await run.answer(...)`.

        A run resumes by calling this again over its log, so the same results must lead to the same moves.
        """


class Moves:
    def __init__(self, journal: Journal, prompter: Prompter, caller: Caller, offer: Offer) -> None:
        self.root = Node()
        self.task = journal.task.requests[-1]
        self.conversation = tuple(message.content for message in journal.task.conversation)
        self.budget = journal.task.budget
        self._journal = journal
        self._prompter = prompter
        self._caller = caller
        self._offer = offer
        self._nodes = [self.root]
        self._floor = self.root
        self._moving = False

    @property
    def floor(self) -> Node:
        """The latest node whose write succeeded or may have, or else the root. The search stays below it."""
        return self._floor

    @property
    def nodes(self) -> tuple[Node, ...]:
        """In the order of their ids, the root first."""
        return tuple(self._nodes)

    @property
    def tools(self) -> Mapping[str, Tool]:
        """By name: those on offer on every branch, and not retired."""
        return {name: tool for name, tool in self._offer.after(()).items() if name not in self._offer.retired}

    @property
    def model_calls_left(self) -> int:
        return self.budget.model_calls - self._prompter.calls

    def can_extend(self, node: Node) -> bool:
        """False after an answer, a question or giving up, at the depth limit, and above or beside a write."""
        ended = node.answered or node.gave_up or node.depth >= self.budget.depth
        return not ended and node.descends_from(self._floor)

    async def propose(
        self,
        node: Node,
        *,
        avoid: Sequence[Node | Proposal] = (),
        hint: str = "",
        without: Collection[str] = (),
        among: Collection[str] = (),
        sample: bool = False,
        final: bool = False,
    ) -> Proposal:
        """Ask the model for a turn at a node. It has no side effects.

        The model is shown the siblings to `avoid`, and is kept from the tools in `without`. Given tools in
        `among`, it has to call one of them. With `sample`, it may say something new although it has been
        asked the very same before. `final` is a promise to accept the turn if it is an answer, which can
        then be streamed to the client.
        """
        return (await self._propose(node, avoid, hint, without, among, int(sample), final))[0]

    async def propose_several(self, node: Node, count: int) -> list[Proposal]:
        """Up to `count` different turns, sampled in one model call. Some engines give only one."""
        return await self._propose(node, (), "", (), (), count, False)

    async def execute(self, proposal: Proposal) -> Node:
        """Make a proposal's calls, and add it to the tree with their results."""
        with self._move():
            parent, turn, node_id = proposal.parent, proposal.turn, len(self._nodes)
            self._check_open(parent)
            added = NodeAdded(node_id, parent.id, turn)
            if (self._journal.recall(NodeAdded, node_id) or self._journal.record(added)) != added:
                raise PlannerError(DIVERGED)
            results = await self._caller.call_all(node_id, parent, turn)
            node = Node(node_id, parent, turn, results, parent.depth + 1)
            self._nodes.append(node)
            self._prompter.keeps_a_call |= any(result.is_finding for result in results)
            if any(result.changed_the_world for result in results):
                self._floor = node
            return node

    async def ask(self, node: Node, question: str, *, choices: Sequence[str] = ()) -> str:
        """Put a side question to the model about the history at a node. Empty if it will not answer."""
        with self._move():
            return await self._prompter.ask(node, question, choices)

    async def retire(self, tool: str) -> None:
        """Refuse a tool for the rest of the run, and offer the most similar ones in its place."""
        with self._move():
            await self._offer.retire(tool)

    async def alternatives(self, tool: str = "") -> tuple[str, ...]:
        """Reads that suit the task, or tools to take the place of one: the best first, and all on offer."""
        with self._move():
            return await self._offer.alternatives(tool)

    async def answer(self, node: Node | None = None, *, partial: bool = False) -> Answer:
        """The answer at a node. At one that has none, or with no node, the best honest partial answer.

        `partial` says that the node's answer leaves some of the task undone.
        """
        with self._move():
            if node is None or node.turn is None or not node.answered:
                last = node or self._nodes[-1]
                stuck = last.gave_up or last.looping or last.depth < self.budget.depth
                return await self.partial_answer("gave_up" if stuck else "budget", node)
            if not node.descends_from(self._floor):
                raise PlannerError("the planner answered from a node that does not know of the latest write")
            if node.turn.kind == "question" or partial:
                return Answer(
                    node.turn.text, node, "needs_input" if node.turn.kind == "question" else "gave_up"
                )
            return await self._shaped(Answer(node.turn.text, node, "answered"))

    async def partial_answer(self, stop_reason: StopReason, node: Node | None = None) -> Answer:
        """What the runtime says when the search ends without an answer. Planners call `answer`."""
        if node is None or not node.descends_from(self._floor):
            reachable = (n for n in self._nodes if n.descends_from(self._floor))
            node = max(reachable, key=lambda n: (n.findings, n.id))
        text = ""
        if node.findings:
            with suppress(BudgetSpent, ModelError):
                text = await self._prompter.ask(node, hints.for_partial_answer(self.task), last=True)
        reason = node.turn.text if node.turn and node.gave_up else ""
        text = text or hints.without_model(stop_reason, node, reason, self._nodes, self._caller.ledger.writes)
        return Answer(text, node, stop_reason)

    async def _propose(
        self,
        node: Node,
        avoid: Sequence[Node | Proposal],
        hint: str,
        without: Collection[str],
        among: Collection[str],
        samples: int,
        final: bool,
    ) -> list[Proposal]:
        with self._move():
            self._check_open(node)
            if node is self.root and self._journal.task.must_call:
                among = [tool.name for tool in self._journal.task.client_tools]
            tail = hints.for_next_turn(node, avoid, self._caller.ledger.writes)
            tail += hints.for_refusals(node, self._nodes) + ([hint] if hint else [])
            sampling: dict[str, float] = {"n": samples} if samples > 1 else {}
            if samples:
                given = self._journal.task.sampling
                sampling["temperature"] = given.get("temperature") or _SAMPLING_TEMPERATURE
                sampling["seed"] = (given.get("seed", 0) + self._prompter.calls) % 2**31
            event = await self._prompter.propose(
                node, tail, frozenset(without), tuple(among), sampling, final
            )
            distinct = {(str(turn), turn.text): turn for turn in (event.turn, *event.others)}
            return [Proposal(node, turn) for turn in distinct.values()]

    async def _shaped(self, answer: Answer) -> Answer:
        """The answer in the run's schema, if it has one. If that fails, prose is better than nothing."""
        if self._journal.task.answer_schema is None:
            return answer
        shape, text = Shape(self._journal.task.answer_schema), answer.text
        for _ in range(_TRIES_AT_SHAPE):
            if problem := shape.problem(text):
                question = hints.for_shape(answer.text, shape.text, "" if text == answer.text else problem)
                try:
                    text = await self._prompter.ask_for_json(answer.node, question, shape.schema)
                except BudgetSpent:
                    return replace(answer, stop_reason="budget")
                except ModelError:
                    return replace(answer, stop_reason="error")
        return replace(answer, stop_reason="gave_up") if shape.problem(text) else replace(answer, text=text)

    def _check_open(self, node: Node) -> None:
        if not self.can_extend(node):
            raise PlannerError(f"the planner tried to go on from node {node.id}; check `can_extend` first")

    @contextmanager
    def _move(self) -> Iterator[None]:
        if self._moving:
            raise PlannerError("the planner made two moves at once, which cannot be replayed; await each")
        self._moving = True
        try:
            yield
        finally:
            self._moving = False
