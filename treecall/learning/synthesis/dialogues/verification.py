"""Verifies a whole dialogue by rules and by a judge. The rules come first, since they cost nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from treecall.learning.data import rule_verification
from treecall.learning.data.examples import Approves
from treecall.learning.synthesis.dialogues.playing import PlayedExchange
from treecall.learning.synthesis.dialogues.plots import Plot
from treecall.learning.synthesis.teacher import Discarded, Job, Teacher
from treecall.models.dialects.dialect import Call
from treecall.tools.schema.json_schema import closed

_KILN = "book_kiln(studio: str, hours: int) - Book a kiln."
_CAN_DO = "Is one of these functions made for what the user wants?"
_ARE_RIGHT = "Do these calls do what the user asked, with the user's own values?"
_BOOKED = 'Calls: book_kiln(studio="Mudlark", hours=9)'
_CHECK = Job(
    "judging turns",
    "Read the material, and answer the question at its end with yes or no.",
    (
        (f"{_KILN}\nUser: Get me a kiln at Mudlark for 9 hours.\n{_BOOKED}\n{_ARE_RIGHT}", {"answer": "yes"}),
        (f"{_KILN}\nUser: Get me a kiln at Mudlark.\n{_BOOKED}\n{_ARE_RIGHT}", {"answer": "no"}),
        (f"{_KILN}\nUser: How hot does a kiln get in 3 hours?\n{_CAN_DO}", {"answer": "no"}),
        (f"{_KILN}\nUser: I want to fire pots at Ember for 5 hours.\n{_CAN_DO}", {"answer": "yes"}),
        ("User: Reserve a kiln for 6 hours.\nDoes the user say which studio?", {"answer": "no"}),
        ("User: Reserve a kiln at Ember.\nDoes the user say which studio?", {"answer": "yes"}),
    ),
    20,
)
_YES_OR_NO = closed(answer={"type": "string", "enum": ["yes", "no"]})


@dataclass(frozen=True, slots=True)
class Verifier:
    judge: Teacher
    approves_answer: Approves

    async def verify(self, plot: Plot, exchanges: Sequence[PlayedExchange]) -> None:
        """Raises `Discarded` unless the dialogue passes both the rules and the judge."""
        for at, exchange in enumerate(exchanges):
            if problem := _general_problem(exchange) or _plot_problem(plot, exchanges[: at + 1]):
                raise Discarded("rules", problem)
        for exchange in exchanges:
            if problem := await self._judged(plot, exchange):
                raise Discarded("the judge", problem)

    async def _judged(self, plot: Plot, exchange: PlayedExchange) -> str | None:
        end = exchange.path[-1]
        assert end.turn is not None
        if end.turn.kind == "give_up":
            fits = await self._affirms(*(tool.line for tool in plot.offered), exchange.history, _CAN_DO)
            return "a tool on offer fits" if fits else None
        if end.turn.kind == "question":
            is_given = await self._affirms(exchange.history, f"Does the user say which {plot.withheld}?")
            return "the value is not missing" if is_given else None
        if end.turn.kind == "answer" and plot.kind in ("dependent", "program"):
            # Their values come from results too, which only the judge of answers is shown.
            return None if await self.approves_answer(exchange.tree, end) else "the answer did not pass"
        calls = _calls(exchange)
        used = (tool.line for tool in plot.offered if any(call.name == tool.name for call in calls))
        if not await self._affirms(
            *used, exchange.history, f"Calls: {'; '.join(map(str, calls))}", _ARE_RIGHT
        ):
            return "the calls are not what was asked"
        return None if await self.approves_answer(exchange.tree, end) else "the answer did not pass"

    async def _affirms(self, *lines: str) -> bool:
        return bool((await self.judge.ask(_CHECK, "\n".join(lines), _YES_OR_NO, 0, 0))["answer"] == "yes")


def _calls(exchange: PlayedExchange) -> list[Call]:
    return [call for node in exchange.path for call, _ in node.tool_outcomes]


def _general_problem(exchange: PlayedExchange) -> str | None:
    tree = exchange.tree
    for node in exchange.path:
        assert node.parent is not None
        if problem := rule_verification.step_problem(node, tree.transcript(node.parent)):
            return problem
    return rule_verification.path_problem(tree, tree.ends[0])


def _plot_problem(plot: Plot, so_far: Sequence[PlayedExchange]) -> str | None:
    """Holds the last exchange to what the user had in mind, which the assistant never saw."""
    said, calls = so_far[-1].said, _calls(so_far[-1])
    if any("_" in wish.tool.name and wish.tool.name in said.text for wish in said.wishes):
        return "the user names the tool"
    if not any(node.results for node in so_far[-1].path):
        return None
    if Counter(call.name for call in calls) != Counter(wish.tool.name for wish in said.wishes):
        return "the calls are not those that the user meant"
    stated = {(wish.tool.name, name) for one in so_far for wish in one.said.wishes for name in wish.stated}
    if any(
        (call.name, key) not in stated and key != plot.withheld for call in calls for key in call.arguments
    ):
        return "an argument that the user did not give"
    if plot.kind == "dependent":
        taken = calls[-1].arguments.get(plot.withheld)
        if taken is None or str(taken).removesuffix(".0") not in so_far[-1].path[0].results[0].observation:
            return "the second call does not use the first one's result"
    # The general rules let a small number pass, since it may be a count.
    seen = "\n".join([so_far[-1].history, *(r.observation for n in so_far[-1].path[:-2] for r in n.results)])
    known = rule_verification.numbers_in(seen)
    numbers = (
        v for call in calls for v in rule_verification.leaves(call.arguments) if type(v) in (int, float)
    )
    return None if all(abs(v) in known for v in numbers) else "a number that the user did not give"
