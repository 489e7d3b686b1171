"""Holds searches as trees to learn from, wherever they were made."""

from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from treecall.compression import READ_REPLY
from treecall.config import Config
from treecall.errors import ConfigError
from treecall.evaluation.lines import Lines
from treecall.evaluation.results import Result as Score
from treecall.learning.stored_runs import stored_runs
from treecall.models.dialects.dialect import Demonstration, Transcript, TranscriptStep, Turn
from treecall.models.dialects.programs import RUN_PROGRAM, RUN_SQL
from treecall.models.engines.engine import Message
from treecall.runtime import Node, Result
from treecall.runtime.calls.built_in_tools import BUILT_IN
from treecall.runtime.calls.client_tools import as_tool
from treecall.runtime.log.events import NodeAdded, ToolsOffered
from treecall.runtime.log.fold import RunState
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import SQLITE_FILE, Store
from treecall.tools import Catalog, Tool
from treecall.tools.resources.tables import Tables

_NO_OFFER = ToolsOffered(())


@dataclass(slots=True)
class Tree:
    conversation: tuple[Message, ...]
    tools: tuple[Tool, ...]
    """These tools are on offer at the start."""
    others: dict[str, Tool] = field(default_factory=dict)
    """These tools could come on offer later."""
    root: Node = field(default_factory=Node)
    nodes: list[Node] = field(default_factory=list)
    ends: list[Node] = field(default_factory=list)
    """The successful paths end at these nodes."""
    began: datetime | None = None
    """If the search was a run, this is when it began, in its user's time zone."""
    labels: dict[str, str] = field(default_factory=dict)
    """These further keys are added to the tree's rows."""
    tables: Tables | None = None
    """These are the tables of the tools' catalog, so that the stubs are the ones that are served."""
    offered: ToolsOffered = _NO_OFFER
    """This is what the model was told of the tables that suit the task."""

    def grow(self, parent: Node, turn: Turn, results: Sequence[Result] = ()) -> Node:
        """Adds a step. Equal steps with equal results are one node, so searches can be overlaid."""
        # A server's ids for calls are noise. Without them, the dialect numbers the calls.
        turn = replace(turn, calls=tuple(replace(call, id="") for call in turn.calls))
        seen = str(turn), turn.text, [result.observation for result in results]
        for node in self.children(parent):
            if node.turn and seen == (str(node.turn), node.turn.text, [r.observation for r in node.results]):
                return node
        self.nodes.append(Node(len(self.nodes) + 1, parent, turn, tuple(results), parent.depth + 1))
        return self.nodes[-1]

    def children(self, parent: Node) -> list[Node]:
        return [node for node in self.nodes if node.parent is parent]

    def transcript(self, node: Node) -> Transcript:
        """Gives what the model is shown at a node, with no hints. A tool that it later calls is on offer."""
        called = (call.name for step in self.nodes for call, _ in (*step.outcomes, *step.tool_outcomes))
        added = {name for step in self.nodes for result in step.results for name in result.adds}
        late = (self.others[name] for name in called if name in self.others and name not in added)
        tools = tuple(dict.fromkeys((*self.tools, *late)))
        steps, known = [], {tool.name for tool in tools}
        for step in node.path:
            assert step.turn is not None
            names = [name for result in step.results for name in result.adds if name in self.others]
            new = tuple(self.others[name] for name in dict.fromkeys(names) if name not in known)
            known.update(names)
            steps.append(TranscriptStep(step.turn, tuple(result.observation for result in step.results), new))
        shown, brief = self.offered.tables, frozenset(self.offered.brief)
        return Transcript(
            self.conversation, tools, tuple(steps), tables=shown, brief=brief, resources=self.tables
        )


def tree_of_runs(runs: Iterable[tuple[Run, bool]], catalog: Catalog) -> Tree:
    """Makes one tree of the runs of a task, each given with whether it succeeded."""
    tree: Tree | None = None
    for run, succeeded in runs:
        events = [entry.event for entry in run.entries]
        done = RunState.of(events).nodes
        results = {(node.id, index): result for node in done for index, result in enumerate(node.results)}
        own = {**BUILT_IN, **{tool.name: as_tool(tool) for tool in run.task.client_tools}}
        own |= {one.name: one for one in (RUN_PROGRAM, RUN_SQL) if one.name not in {*own, *catalog.tools}}
        named = {*run.tools, *(name for result in results.values() for name in result.adds)}
        known = {name: tool for name in named if (tool := own.get(name) or catalog.tools.get(name))}
        first = next((event for event in events if isinstance(event, ToolsOffered)), _NO_OFFER)
        offered = tuple(known[name] for name in first.tools if name in known)
        tree = tree or Tree(run.task.with_recalled, offered, offered=first)
        tree.others |= known
        zone = ZoneInfo(run.task.time_zone) if run.task.time_zone else None
        tree.began = tree.began or datetime.fromtimestamp(run.created, UTC).astimezone(zone)
        nodes = {0: tree.root}
        for event in events:
            if isinstance(event, NodeAdded):
                made = [
                    results.get((event.node, index), Result("")) for index in range(len(event.turn.calls))
                ]
                nodes[event.node] = tree.grow(nodes[event.parent], event.turn, made)
        if succeeded and (end := nodes[run.answer_node or len(nodes) - 1]).turn and not end.results:
            tree.ends.append(end)
    assert tree is not None
    tree.tables = catalog.tables()
    return tree


def tree_of_example(example: Demonstration, tools: Sequence[Tool], shortened: Collection[int]) -> Tree:
    tree = Tree((Message("user", example.task),), tuple(tools), dict(BUILT_IN))
    node = tree.root
    for index, made in enumerate(example.calls):
        adds = (READ_REPLY.name,) if index in shortened else ()
        node = tree.grow(node, Turn("call", calls=(made.call,)), [Result(made.result, ok=True, adds=adds)])
    tree.ends.append(tree.grow(node, Turn("answer", text=example.answer)))
    return tree


async def stored_trees(config: Config, catalog: Catalog, *, only_good: bool) -> AsyncIterator[Tree]:
    async for run in stored_runs(config):
        if not run.is_guided and (run.rating == "good" or (run.rating is None and not only_good)):
            yield tree_of_runs([(run, True)], catalog)


async def evaluated_trees(folder: Path, catalog: Catalog) -> AsyncIterator[Tree]:
    """Yields a tree for each task, of its runs under all variants. Its checks say which paths succeeded."""
    scores: dict[str, list[Score]] = {}
    # A task whose checks were edited has been scored again, and only the last verdict holds.
    found = [score for score in Lines(folder / "results.jsonl", Score).found if score.run]
    latest = {(score.task, score.variant): score for score in found}
    for score in found:
        if latest[score.task, score.variant] is score:
            scores.setdefault(score.task, []).append(score)
    if not scores:
        raise ConfigError(f"{folder} holds no runs; give the --out of a `treecall eval`")
    async with aclosing(await Store.open(folder / "data" / SQLITE_FILE)) as store:
        for same in scores.values():
            runs = [(Run.of(one.run, await store.read(one.run)), one.solved) for one in same if one.run]
            asked = runs[-1][0].task.conversation  # The task may have been edited since the first.
            if usable := [one for one in runs if one[0].task.conversation == asked and not one[0].is_guided]:
                yield tree_of_runs(usable, catalog)
