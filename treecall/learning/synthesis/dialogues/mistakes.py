"""Lets the student try each step of a dialogue. Where it goes wrong, its turn becomes a failed branch."""

from dataclasses import dataclass, replace

from treecall.errors import ContextOverflow
from treecall.evaluation.lines import digest
from treecall.learning.data.examples import Harvest
from treecall.learning.data.trees import Tree
from treecall.learning.synthesis.dialogues.assistant import gist_of_calls
from treecall.models.dialects.dialect import Turn
from treecall.models.dialects.programs import RUN_PROGRAM
from treecall.models.engines.engine import Engine
from treecall.runtime import Result

_HEAT = 1.0


@dataclass(frozen=True, slots=True)
class Pupil:
    engine: Engine
    harvest: Harvest
    tries: int
    """The first try is greedy, as the student is served."""

    async def branch(self, tree: Tree) -> None:
        dialect = self.harvest.dialect
        for node in tree.ends[0].path:
            assert node.parent is not None and node.turn is not None
            shown = self.harvest.shown(tree, node)
            prompt = dialect.next_turn(shown, ())
            for number in range(self.tries):
                seed = int(digest(shown.task, number), 16) % 2**31
                sampling = {**prompt.sampling, "temperature": _HEAT if number else 0, "seed": seed}
                try:
                    completion = await self.engine.complete(replace(prompt, sampling=sampling))
                except ContextOverflow:
                    return
                if _is_wrong(turn := dialect.parse(completion, shown), node.turn):
                    tree.grow(node.parent, turn, [Result("")] * len(turn.calls))


def _is_wrong(turn: Turn, right: Turn) -> bool:
    """Says whether a turn is surely wrong. Other words, or another program, may be just as good."""
    if turn.kind != right.kind:
        return True
    has_program = any(call.name == RUN_PROGRAM.name for call in (*turn.calls, *right.calls))
    return not has_program and gist_of_calls(turn) != gist_of_calls(right)
