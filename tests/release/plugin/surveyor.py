"""A user's planner and answer check use the documented members of `Moves`, `Node` and `Result`.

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
            "turn": node.turn.text,
            "results": [[one.ok, one.status, bool(one.observation)] for one in node.results],
            "outcomes": [result.status for _, result in node.outcomes],
            "answered": node.answered,
            "gave_up": node.gave_up,
            "looping": node.looping,
            # These came with 0.2.0.
            "effects": [one.effect for one in run.effects],
            "write_refused": run.write_refused,
            "wrote": node.wrote,
            "tool_outcomes": [result.status for _, result in node.tool_outcomes],
            "trouble": [[one.is_outage, one.is_refusal] for one in node.results],
        }
        if self.notes:
            with Path(self.notes).open("a") as file:
                print(json.dumps(seen), file=file)


class Witness:
    """This check objects to nothing, and adds each answer that it sees to the file `notes`."""

    def __init__(self, notes: str) -> None:
        self.notes = notes

    async def objection(self, run: Moves, answer: Node) -> str:
        self.note(run.task, answer.turn.text)
        return ""

    def note(self, *seen: str) -> None:
        with Path(self.notes).open("a") as file:
            print(json.dumps(seen), file=file)
