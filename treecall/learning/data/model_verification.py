"""The second layer of verification: a model reads each successful path."""

from pathlib import Path

from treecall.evaluation.judge import Judge
from treecall.evaluation.results import Result
from treecall.evaluation.suite import Task
from treecall.learning.data.examples import Approves
from treecall.learning.data.trees import Tree
from treecall.models.model import Model
from treecall.runtime import Node


def judged_by(model: Model, folder: Path) -> Approves:
    """Its verdicts are kept in the folder, so that making the data again costs nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    judge = Judge(model, folder, 1)

    async def approves(tree: Tree, end: Node) -> bool:
        assert end.turn is not None
        if end.turn.kind != "answer":  # The judge would fail a right question, or a right refusal.
            return True
        steps = tuple(
            f"{call} -> {result.observation}" for node in end.path for call, result in node.outcomes
        )
        task = Task(id="data", input="\n".join(message.content for message in tree.conversation))
        return (
            await judge.passes(task, Result(task=task.id, variant="", answer=end.turn.text, steps=steps)) == 1
        )

    return approves
