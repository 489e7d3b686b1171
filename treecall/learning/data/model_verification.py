"""In the second layer of verification, a model reads each successful path."""

import logging
from pathlib import Path

from treecall.errors import ContextOverflow
from treecall.evaluation.judge import Judge
from treecall.evaluation.results import Result
from treecall.evaluation.suite import SuiteTask
from treecall.learning.data.examples import Approves
from treecall.learning.data.trees import Tree
from treecall.models.model import Model
from treecall.runtime import Node

logger = logging.getLogger(__name__)


def judged_by(model: Model, folder: Path) -> Approves:
    """Makes a model the judge of paths. Its verdicts are kept in the folder, so remaking the data is free."""
    folder.mkdir(parents=True, exist_ok=True)
    judge = Judge(model, folder, 1)

    async def approves(tree: Tree, end: Node) -> bool:
        assert end.turn is not None
        if end.turn.kind != "answer":  # The judge would fail a right question, or a right refusal.
            return True
        steps = tuple(
            f"{call} -> {result.observation}" for node in end.path for call, result in node.outcomes
        )
        task = SuiteTask(id="data", input="\n".join(message.content for message in tree.conversation))
        result = Result(task=task.id, variant="", answer=end.turn.text, steps=steps)
        try:
            return await judge.passes(task, result) == 1
        except ContextOverflow:
            logger.warning("A path is too long for the judge's context, so it does not pass.")
            return False

    return approves
