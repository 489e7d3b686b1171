"""A user's planner, written against 0.1.0, with every documented member of `Moves` and `Node`.

Do not edit it to make a test pass: its author would not have. Stored runs also replay through it.
"""

import json
from pathlib import Path

from treecall.runtime import Answer, Moves, Node


class Surveyor:
    """Has the model check each step, and starts again from the latest write after a dead end."""

    def __init__(self, question: str = "Did the last call help?", notes: str = "") -> None:
        """`notes` names a file, which gets a line of what the planner saw at each step."""
        self.question = question
        self.notes = notes

    async def plan(self, run: Moves) -> Answer:
        await run.retire("set_lamp")
        reads = [*await run.alternatives(), *await run.alternatives("list_items")]
        proposal, *_ = await run.propose_several(run.root, 2)
        dead_ends: list[Node] = []
        while True:
            node = await run.execute(proposal)
            self.note(run, node, reads)
            if node.answered:
                return await run.answer(node, partial=not any(step.results for step in node.path))
            if run.can_extend(node) and not node.looping:
                helped = await run.ask(node, self.question, choices=["yes", "no"]) == "yes"
                if helped or node is run.floor:
                    proposal = await run.propose(node, final=True)
                    continue
            if len(dead_ends) == 2 or not run.can_extend(run.floor):
                return await run.answer()
            dead_ends.append(node.path[run.floor.depth])
            proposal = await run.propose(
                run.floor,
                avoid=dead_ends,
                hint="Take another way.",
                without=["list_items"],
                among=["get_item"],
                sample=True,
            )

    def note(self, run: Moves, node: Node, reads: list[str]) -> None:
        seen = {
            "root": run.root.id,
            "floor": run.floor.id,
            "nodes": [one.id for one in run.nodes],
            "tools": {name: name in run.tools for name in ("get_item", "create_order", "set_lamp")},
            "alternatives_on_offer": bool(reads) and all(name in run.tools for name in reads),
            "task": run.task,
            "conversation": list(run.conversation),
            "budget": [run.budget.depth, run.budget.model_calls, run.budget.seconds],
            "model_calls_left": run.model_calls_left,
            "can_extend": [run.can_extend(one) for one in run.nodes],
            "id": node.id,
            "parent": node.parent.id,
            "depth": node.depth,
            "path": [one.id for one in node.path],
            "turn": [node.turn.kind, node.turn.text, [call.name for call in node.turn.calls]],
            "results": [[one.ok, one.status, one.effect, bool(one.observation)] for one in node.results],
            "outcomes": [[call.name, call.arguments, result.status] for call, result in node.outcomes],
            "answered": node.answered,
            "gave_up": node.gave_up,
            "looping": node.looping,
        }
        if self.notes:
            with Path(self.notes).open("a") as file:
                print(json.dumps(seen), file=file)
