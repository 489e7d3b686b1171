"""Plays a plot out.

Each message of the user is a real run, so results, programs and follow-ups are worded as the runtime words
them. Only the turns come from elsewhere: from the assistant, in place of a planner's.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from treecall.config import PlannerConfig
from treecall.errors import ModelError
from treecall.learning.data.trees import Tree, tree_of_runs
from treecall.learning.synthesis.dialogues import user
from treecall.learning.synthesis.dialogues.assistant import Assistant, Vote
from treecall.learning.synthesis.dialogues.plots import Plot
from treecall.learning.synthesis.teacher import Discarded
from treecall.models.engines.engine import Message
from treecall.runtime import Answer, Moves, Node, Proposal, Result
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime

_FIRST_MOVES = {
    "no-tool": ("refusal",),
    "missing-value": ("question",),
    "dependent": ("call", "call", "answer"),
    "program": ("program", "answer"),
}
_SPARE_CALLS = 1
"""The assistant may make this many more calls than the user meant, so that their number is its choice."""


@dataclass(frozen=True, slots=True)
class PlayedExchange:
    """An exchange is a message of the user, and what the assistant did about it."""

    said: user.UserTurn
    tree: Tree
    history: str
    """This is the dialogue up to and with the message, as the teacher reads it."""

    @property
    def path(self) -> tuple[Node, ...]:
        return self.tree.ends[0].path


@dataclass(slots=True)
class _Scene:
    """A scene is the planner of one run."""

    assistant: Assistant
    plot: Plot
    said: user.UserTurn
    history: str
    moves: tuple[str, ...]
    votes: list[Vote] = field(default_factory=list)
    discarded: Discarded | None = None

    async def plan(self, run: Moves) -> Answer:
        node = run.root
        try:
            for move in self.moves:
                self.votes.append(vote := await self._vote(move, with_steps(self.history, node.path)))
                if vote.turn.calls and not self.plot.is_whole:
                    break
                node = await run.execute(Proposal(node, vote.turn))
                if not all(result.ok for result in node.results):
                    raise Discarded(
                        "the tools", "the program failed" if move == "program" else "a call failed"
                    )
        except Discarded as discarded:
            self.discarded = discarded
        return Answer(node.turn.text if node.turn else "", node, "answered" if node.answered else "gave_up")

    async def _vote(self, move: str, history: str) -> Vote:
        plot, assistant = self.plot, self.assistant
        match move:
            case "call":
                most = len(plot.wishes) + _SPARE_CALLS if plot.kind == "parallel" else 1
                return await assistant.calls(plot.offered, history, most, plot.seed, self.said.calls)
            case "program":
                return await assistant.program(plot.offered, history, plot.seed)
            case "question":
                return await assistant.question(history, plot.wishes[0].tool, plot.withheld)
            case "refusal":
                return await assistant.refusal(history)
        return await assistant.answer(history)


class Stage:
    def __init__(self, runtime: Runtime, assistant: Assistant) -> None:
        self.tools = runtime.catalog.tools
        self._runtime = runtime
        self._assistant = assistant
        self._scenes: dict[str, _Scene] = {}
        runtime.use_planners(lambda config: self._scenes[config.name])

    async def play(self, plot: Plot) -> list[PlayedExchange]:
        """Plays a plot's exchanges, or raises `Discarded`."""
        teacher = self._assistant.teacher
        said = await user.opening(teacher, plot)
        moves = _FIRST_MOVES.get(plot.kind, ("call", "answer"))
        run, first = await self._exchange(
            _Scene(self._assistant, plot, said, f"User: {said.text}", moves), None
        )
        if not (plot.later and plot.is_whole):
            return [first]
        said = await user.going_on(teacher, plot, said, run.answer or "")
        history = f"{with_steps(first.history, first.path)}\nUser: {said.text}"
        scene = _Scene(self._assistant, plot, said, history, ("call", "answer"))
        return [first, (await self._exchange(scene, run))[1]]

    async def _exchange(self, scene: _Scene, earlier: Run | None) -> tuple[Run, PlayedExchange]:
        runtime, plot, text = self._runtime, scene.plot, scene.said.text
        planner, tools = PlannerConfig(name=f"{plot.kind} {plot.seed}"), [tool.name for tool in plot.offered]
        self._scenes[planner.name] = scene
        if earlier:
            started = await runtime.follow_up(earlier.id, text, planner=planner, tools=tools)
        else:
            started = await runtime.start([Message("user", text)], planner=planner, tools=tools)
        run = await runtime.wait(started)
        del self._scenes[planner.name]
        if run.status == "failed":
            raise ModelError(f"{run.error}; the same command goes on from here")
        if scene.discarded:
            raise scene.discarded
        labels = {"kind": plot.kind, "domain": plot.wishes[0].tool.domain, "offered": " ".join(tools)}
        # The teacher was told no date, so the day of this run is no part of the dialogue.
        tree = replace(tree_of_runs([(run, False)], runtime.catalog), began=None, labels=labels)
        return run, PlayedExchange(scene.said, _with_votes(tree, scene.votes), scene.history)


def _with_votes(tree: Tree, votes: Iterable[Vote]) -> Tree:
    """Adds the turns that were not carried out. Nothing follows them, so no prompt shows their results."""
    node = tree.root
    for vote in votes:
        played = tree.children(node)
        for turn in vote.outvoted:
            tree.grow(node, turn, [Result("")] * len(turn.calls))
        node = (
            played[0] if played else tree.grow(node, vote.turn, [Result("", ok=True)] * len(vote.turn.calls))
        )
    tree.ends.append(node)
    return tree


def with_steps(history: str, steps: Iterable[Node]) -> str:
    lines = [history]
    for step in steps:
        assert step.turn is not None
        lines += [f"{call} -> {result.observation}" for call, result in step.outcomes]
        lines += [f"Assistant: {step.turn.text}"] if step.turn.text else []
    return "\n".join(lines)
