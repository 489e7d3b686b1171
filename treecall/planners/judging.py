"""What `adaptive` makes of the answers that the model gives in the course of a run."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from treecall.planners import doubts
from treecall.planners.attribution import mixup
from treecall.planners.trouble import follows_an_outage, found_nothing, is_down, leaves_a_write_undone
from treecall.runtime import Moves, Node
from treecall.runtime.evidence import invented_values
from treecall.tools import Tool

_MOST_DOUBTS = 2
_UNDONE = re.compile(r"\b(complete|unable|not able)\b")

_NextTurn = Literal["any", "call", "answer"]


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Literal["whole", "partial", "doubted", "failed"]
    """A doubted answer is asked for again. After one that failed, the search goes back."""
    node: Node
    hint: str = ""
    next_turn: _NextTurn = "any"
    """What the model is held to after a doubt."""


class Judge:
    def __init__(self, run: Moves) -> None:
        self.set_aside: list[Verdict] = []
        """Answers to fall back on, should the search find no better."""
        self.fruitless: set[Node] = set()
        """The search's own reads that missed their aim. They bear nothing out."""
        self.sought: set[str] = set()
        """Fields that an answer needs, and that have yet to be read."""
        self._run = run
        self._doubts = 0
        self._questioned: set[str] = set()
        self._apology: tuple[Node, int] | None = None

    @property
    def nodes(self) -> list[Node]:
        return [node for node in self._run.nodes if node not in self.fruitless]

    @property
    def takes_any(self) -> bool:
        """Whatever the model answers next will be the run's answer: there is nothing else to do or to say."""
        run = self._run
        untried = len(run.nodes) == 1 and not doubts.concerns(run.task, self._reads())
        return untried and not self.set_aside and not self._write_to_make()

    @property
    def only_reads(self) -> bool:
        """The task orders no write, and the model has tried none."""
        run = self._run
        called = (run.tools.get(call.name) for step in run.nodes for call, _ in step.outcomes)
        return (
            run.floor is run.root and not self._write_to_make() and not any(t and t.is_write for t in called)
        )

    def verdict(self, node: Node) -> Verdict:
        assert node.turn is not None
        run = self._run
        if node.turn.kind == "question":
            return Verdict("whole", node)
        results = [result for step in self.nodes for result in step.results]
        findings = sum(result.is_finding for result in results)
        found = [result.observation for result in results if result.ok]
        failures = [result.observation for result in results if not result.ok]
        if apology := self._standing_apology(node, findings, found, failures):
            return self._owned_up(apology)
        admits = doubts.admits_failure(node)
        in_the_dark = bool(results) and not findings
        cut_off = in_the_dark and any(map(is_down, results))
        unreached = cut_off or follows_an_outage(node)
        if doubts.apologises(node, [*run.conversation, *found]) or (admits and unreached):
            self._apology = node, findings
            self.set_aside.append(self._owned_up(node))
            return Verdict("failed", node)
        if leaves_a_write_undone(run.nodes, run.tools):
            return Verdict("partial", node)
        if cut_off:
            return Verdict("failed", node)
        if (
            in_the_dark
            and not admits
            and doubts.has_a_new_number(node, [*run.conversation, *failures, *found])
        ):
            return Verdict("failed", node)
        if (verb := self._write_to_make()) and doubts.claims_to_have(node, verb):
            if self._doubts or run.model_calls_left <= 1:
                return Verdict("partial", node)
            hint = "You were about to say that it is done, but no call has changed anything yet."
            return self._doubted(Verdict("partial", node), hint, "any")
        return self._weighed(node, found, failures)

    def best_account(self) -> Verdict | None:
        """The model's own account of what it could do needs no further call, unless more was found since."""
        reachable = [node for node in self.nodes if node.descends_from(self._run.floor)]
        told = [verdict for verdict in self.set_aside if verdict.node in reachable]
        best = max(told, key=lambda verdict: verdict.node.findings, default=None)
        if best is None:
            return None
        if best.kind == "whole":  # What the model gave up on is no reason to drop what it had to say before.
            dropped = {step for node in reachable if node.gave_up for step in node.path}
            reachable = [node for node in reachable if node not in dropped]
        return best if all(best.node.findings >= node.findings for node in reachable) else None

    def _standing_apology(
        self, node: Node, findings: int, found: list[str], failures: list[str]
    ) -> Node | None:
        """Having learned nothing since it owned up to a gap, the model can only repeat that or hide it.

        Unless every call worked, and it has now read in a result what it overlooked before.
        """
        if not self._apology or self._apology[1] != findings:
            return None
        apology, run = self._apology[0], self._run
        assert apology.turn is not None
        reread = not failures and doubts.quotes_a_result(node, [*run.conversation, apology.turn.text], found)
        mended = reread and not doubts.admits_failure(node)
        return apology if apology.descends_from(run.floor) and not mended else None

    def _write_to_make(self) -> str | None:
        """The verb of a write that the task orders, while nothing has been changed."""
        run = self._run
        if any(result.changed_the_world for step in run.nodes for result in step.results):
            return None
        return doubts.write_ordered(run.task, [tool for tool in run.tools.values() if tool.is_write])

    def _owned_up(self, node: Node) -> Verdict:
        """When every call worked and the last search was empty, "I found none" is the whole answer."""
        searched = node.path[-2].outcomes if node.depth > 1 else ()
        all_worked = all(result.ok for step in self._run.nodes for result in step.results)
        none = all_worked and any(found_nothing(*one) for one in searched)
        return Verdict(
            "whole" if none and node.turn and not _UNDONE.search(node.turn.text) else "partial", node
        )

    def _weighed(self, node: Node, found: list[str], failures: list[str]) -> Verdict:
        assert node.turn is not None
        run = self._run
        calls = [call for step in run.nodes for call, _ in step.outcomes]
        reads = self._reads()
        unused = [tool for tool in reads if all(call.name != tool.name for call in calls)]
        if not calls and not doubts.concerns(run.task, reads):
            return Verdict("whole", node)  # No tool was needed.
        invented = invented_values(node.turn.text, [*run.conversation, *found, *failures])
        fresh = [value for value in invented if value not in self._questioned]
        if fresh and (self._doubts >= _MOST_DOUBTS or run.model_calls_left <= 1):
            return Verdict("partial", node)
        # A value that the model stands by may have been worked out, if there was anything to work from.
        if invented and not fresh and not any(re.search(r"\d", text) for text in found):
            return Verdict("partial", node)
        if fresh:
            self._questioned.update(fresh)
            hint = f"You were about to answer with {', '.join(fresh[:5])}, which no result shows."
            if all(_is_slip(value, found) for value in fresh):
                return self._doubted(Verdict("partial", node), f"{hint} Copy values exactly.", "any")
            return self._doubted(Verdict("partial", node), hint)
        may_doubt = self._doubts < _MOST_DOUBTS and run.model_calls_left > 1 and run.floor is run.root
        wrong = mixup(node, run.task, run.tools) if may_doubt else None
        if wrong and wrong.in_hand and wrong.hint not in self._questioned:
            self._questioned.add(wrong.hint)
            return self._doubted(Verdict("whole", node), wrong.hint, "answer")
        if wrong and not wrong.in_hand and unused:
            self.sought.add(wrong.field)
            return self._doubted(Verdict("whole", node), wrong.hint)
        # These signs are weaker, and count only where there is somewhere else to look.
        if calls and unused and run.floor is run.root and self._doubts < _MOST_DOUBTS < run.model_calls_left:
            seen = "\n".join([*map(str, calls), *found])
            if subject := doubts.not_looked_up(node, run.task, seen, unused):
                return self._doubted(Verdict("whole", node), f"No result mentions {subject} yet.")
            if doubts.says_nothing(node, run.task, found):
                return self._doubted(Verdict("whole", node), "The results do not hold the answer yet.")
        return Verdict("whole", node)

    def _reads(self) -> list[Tool]:
        return [tool for tool in self._run.tools.values() if not tool.is_write and not tool.built_in]

    def _doubted(self, fallback: Verdict, hint: str, next_turn: _NextTurn = "call") -> Verdict:
        self._doubts += 1
        self.set_aside.append(fallback)
        return Verdict("doubted", fallback.node, hint, next_turn)


def _is_slip(value: str, observations: list[str]) -> bool:
    """It is so like a value in a result that it was only copied badly."""
    candidates = {word for text in observations for word in re.findall(r"[\w.]{3,80}", text)}
    return bool(get_close_matches(value, candidates, n=1, cutoff=0.75))
