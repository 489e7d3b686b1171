"""Defines the moves that a planner can make. Each is budgeted and logged."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from treecall.errors import ModelError, PlannerError
from treecall.isolation import TooHeavy, Workers
from treecall.runtime.calls.caller import Caller
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.log.effects import WriteEffect, effects_of
from treecall.runtime.log.events import AlternativesFound, Asked, Decided, NodeAdded, ToolRetired
from treecall.runtime.log.fold import ToolChange
from treecall.runtime.log.journal import Journal
from treecall.runtime.prompting import hints
from treecall.runtime.prompting.answer_schema import AnswerSchema
from treecall.runtime.prompting.prompter import BudgetSpent, Prompter
from treecall.runtime.replay import Diverged, Replay
from treecall.runtime.tree import Answer, Node, Proposal, StopReason
from treecall.tools import Tool

if TYPE_CHECKING:
    from treecall.runtime.guide.guide import Guide

_SAMPLING_TEMPERATURE = 0.8
_TRIES_AT_SCHEMA = 2


class Planner(Protocol):
    async def plan(self, run: "Moves") -> Answer:
        """Makes moves, one at a time, and returns `await run.answer(...)`.

        When a run resumes, this is called again, and the moves that are in the log return what they did then.
        If it makes other moves, `react` takes over from the tree.
        """


class Moves:
    def __init__(
        self,
        journal: Journal,
        prompter: Prompter,
        caller: Caller,
        offer: Offer,
        workers: Workers,
        guide: "Guide | None",
        replay: Replay | None,
    ) -> None:
        """Sets up a planner's moves.

        With a `replay`, the planner sees the run grow from its root again. Without, it sees the whole tree.
        """
        state = journal.state
        self.root = state.nodes[0]
        self.task = journal.task.requests[-1]
        self.conversation = tuple(message.content for message in journal.task.conversation)
        self.budget = journal.task.budget
        self.streams_answers = True
        """A planner turns this off if it may take back an answer whose proposal was `final`."""
        self._journal = journal
        self._prompter = prompter
        self._caller = caller
        self._offer = offer
        self._workers = workers
        self._guide = guide
        self._replay = replay or Replay()
        self._nodes = [self.root] if replay else list(state.nodes)
        self._floor = self.root if replay else state.floor
        self._model_calls = 0 if replay else state.model_calls
        self._tool_changes: list[ToolChange] = [] if replay else list(state.tool_changes)
        self._moving = False

    @property
    def floor(self) -> Node:
        """Gives the latest node whose write succeeded or may have, or else the root.

        The search stays below it.
        """
        return self._floor

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Gives the tree's nodes in the order of their ids, the root first."""
        return tuple(self._nodes)

    @property
    def tools(self) -> Mapping[str, Tool]:
        """Gives the tools that are on offer on every branch and not retired, by name."""
        return self._offer.callable_after(self._tool_changes)

    @property
    def effects(self) -> list[WriteEffect]:
        """Says what came of each write that has been attempted."""
        effects = effects_of(entry.event for entry in self._journal.entries)
        return [one for one in effects if one.node < len(self._nodes)]

    @property
    def write_refused(self) -> bool:
        """Says whether a person, a policy or an API has refused a write.

        A search must not look for a way round.
        """
        return any(r.is_write and r.is_refusal for node in self._nodes for _, r in node.tool_outcomes)

    @property
    def model_calls_left(self) -> int:
        return self.budget.model_calls - self._model_calls

    def can_extend(self, node: Node) -> bool:
        """Says whether a node may have another turn.

        It may not after an answer, a question or giving up, at the depth limit, or above or beside a write.
        """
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
        """Asks the model for a turn at a node. It has no side effects.

        The model is shown the siblings to `avoid`, and is kept from the tools in `without`. Given tools in
        `among`, it has to call one of them. With `sample`, it may say something new although it has been
        asked the very same before. `final` is a promise to accept the turn if it is an answer, which can
        then be streamed to the client.
        """
        return (await self._propose(node, avoid, hint, without, among, int(sample), final))[0]

    async def propose_several(self, node: Node, count: int) -> list[Proposal]:
        """Gives up to `count` different turns, sampled in one model call. Some engines give only one."""
        return await self._propose(node, (), "", (), (), count, False)

    async def execute(self, proposal: Proposal) -> Node:
        """Makes a proposal's calls, and adds it to the tree with their results."""
        with self._move():
            parent, turn, node_id = proposal.parent, proposal.turn, len(self._nodes)
            self._check_open(parent)
            if not self._replay.take(NodeAdded, parent=parent.id, turn=turn):
                if len(self._journal.state.nodes) != node_id or self._journal.state.open_turn:
                    raise PlannerError("the planner went on after it broke off a move; let each move finish")
                self._journal.record(NodeAdded(node_id, parent.id, turn))
                await self._caller.finish_turn()
            self._nodes.append(node := self._journal.state.nodes[node_id])
            self._floor = node if node.wrote else self._floor
            return node

    async def ask(self, node: Node, question: str, *, choices: Sequence[str] = ()) -> str:
        """Puts a side question to the model about the history at a node.

        The reply is empty if it will not answer.
        """
        with self._move():
            return await self._ask(node, question, choices)

    async def retire(self, tool: str) -> None:
        """Refuses a tool for the rest of the run, and offers the most similar ones in its place."""
        with self._move():
            await self._change_tools(ToolRetired, tool)

    async def alternatives(self, tool: str = "") -> tuple[str, ...]:
        """Names reads that suit the task, or tools to replace `tool`.

        The best come first, and all are on offer.
        """
        with self._move():
            found = await self._change_tools(AlternativesFound, tool)
            retired = {change.tool for change in self._tool_changes if isinstance(change, ToolRetired)}
            return tuple(name for name in found.alternatives if name not in retired)

    async def answer(self, node: Node | None = None, *, partial: bool = False) -> Answer:
        """Gives the answer at a node or, if it has none or there is no node, the best honest partial answer.

        `partial` says that the node's answer leaves some of the task undone.
        """
        with self._move():
            if node is None or node.turn is None or not node.answered:
                last = node or self._nodes[-1]
                stuck = last.gave_up or last.looping or last.depth < self.budget.depth
                return await self.partial_answer("gave_up" if stuck else "budget", node)
            if not node.descends_from(self._floor):
                raise PlannerError("the planner answered from a node that does not know of the latest write")
            if node.turn.is_cut:
                return Answer(node.turn.text, node, "budget")
            if node.turn.kind == "question" or partial:
                return Answer(
                    node.turn.text, node, "needs_input" if node.turn.kind == "question" else "gave_up"
                )
            return await self._in_schema(Answer(node.turn.text, node, "answered"))

    async def partial_answer(self, stop_reason: StopReason, node: Node | None = None) -> Answer:
        """Gives what the runtime says when the search ends without an answer. Planners call `answer`."""
        if node is None or not node.descends_from(self._floor):
            reachable = (n for n in self._nodes if n.descends_from(self._floor))
            node = max(reachable, key=lambda n: (n.findings, n.id))
        turns = [one.turn for one in self._nodes if one.turn]
        if self._guide and stop_reason == "gave_up" and all(one.guided for one in turns):
            return Answer(self._guide.last_word(turns), self._floor, stop_reason)
        text = ""
        if node.findings and not (node.turn and node.turn.guided):
            with suppress(BudgetSpent, ModelError):
                text = await self._tell_findings(node)
        reason = node.turn.text if node.turn and node.gave_up else ""
        writes = self._journal.state.ledger.writes
        return Answer(
            text or hints.without_model(stop_reason, node, reason, self._nodes, writes), node, stop_reason
        )

    async def _tell_findings(self, node: Node) -> str:
        question = hints.for_partial_answer(self.task)
        asked = (entry.event for entry in self._journal.entries if isinstance(entry.event, Asked))
        logged = next((one for one in asked if (one.node, one.question) == (node.id, question)), None)
        if not logged and not self._replay.is_over:
            raise Diverged
        event = logged or await self._prompter.ask(node, question, (), last=True)
        self._model_calls = max(event.number, self._model_calls)
        return event.text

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
            event = self._replay.take_turn(node.id)
            if event is None and self._guide and not among:
                tried = [one.turn for one in (*self._nodes, *avoid) if one.parent is node and one.turn]
                event = await self._guide.propose(
                    node, list({id(one): one for one in tried}.values()), self._prompter
                )
            if isinstance(event, Decided):
                return [Proposal(node, event.turn)]
            if event is None:
                if node is self.root and self._journal.task.must_call:
                    among = [tool.name for tool in self._journal.task.client_tools]
                writes = self._journal.state.ledger.writes
                tail = hints.for_next_turn(node, avoid, self._nodes, writes, self._tool_changes)
                event = await self._prompter.propose(
                    node,
                    [*tail, hint] if hint else tail,
                    frozenset(without),
                    tuple(among),
                    self._sampling(samples),
                    final and self.streams_answers,
                )
            self._model_calls = event.number
            distinct = {(str(turn), turn.text): turn for turn in (event.turn, *event.others)}
            return [Proposal(node, turn) for turn in distinct.values()]

    def _sampling(self, samples: int) -> dict[str, float]:
        if not samples:
            return {}
        given = self._journal.task.sampling
        return ({"n": samples} if samples > 1 else {}) | {
            "temperature": given.get("temperature") or _SAMPLING_TEMPERATURE,
            "seed": (given.get("seed", 0) + self._model_calls) % 2**31,
        }

    async def _ask(
        self,
        node: Node,
        question: str,
        choices: Sequence[str] = (),
        *,
        schema: Mapping[str, Any] | None = None,
    ) -> str:
        event = self._replay.take(Asked, node=node.id, question=question) or await (
            self._prompter.ask(node, question, choices, last=False)
            if schema is None
            else self._prompter.ask_for_json(node, question, schema)
        )
        self._model_calls = event.number
        return event.text

    async def _change_tools(self, kind: type[ToolChange], tool: str) -> ToolChange:
        for change in self._tool_changes:
            if isinstance(change, kind) and change.tool == tool:
                return change
        change = self._replay.take(kind, tool=tool) or self._journal.record(
            kind(tool, await self._offer.similar_to(tool))
        )
        self._tool_changes.append(change)
        return change

    async def _in_schema(self, answer: Answer) -> Answer:
        """Puts the answer into the run's schema, if it has one.

        If that fails, prose is better than nothing.
        """
        if self._journal.task.answer_schema is None:
            return answer
        wanted, text = AnswerSchema(self._journal.task.answer_schema, self._workers), answer.text
        try:
            for _ in range(_TRIES_AT_SCHEMA):
                if not (problem := await wanted.problem(text)):
                    return replace(answer, text=text)
                question = hints.for_schema(answer.text, wanted.text, "" if text == answer.text else problem)
                text = await self._ask(answer.node, question, schema=wanted.schema)
            problem = await wanted.problem(text)
        except (BudgetSpent, TooHeavy):
            return replace(answer, stop_reason="budget")
        except ModelError:
            return replace(answer, stop_reason="error")
        return replace(answer, stop_reason="gave_up") if problem else replace(answer, text=text)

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
