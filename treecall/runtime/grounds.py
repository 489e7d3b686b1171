"""Judges whether a run did what its answer needs: a read behind what it says, an attempt at what was ordered.

The log settles most runs. An encoder picks out the doubtful ones, and the model gets one question on each.
"""

import asyncio
from collections.abc import Iterator, Sequence

from treecall.errors import ModelError
from treecall.models.model import Model
from treecall.retriever.wishes import Wish, Wishes
from treecall.runtime.calls.built_in_tools import BUILT_IN
from treecall.runtime.calls.writes.requested import QuestionKind, YesNoQuestion, recent
from treecall.runtime.log.events import Consulted, StatementPlanned, ToolsOffered
from treecall.runtime.log.journal import Journal
from treecall.runtime.tree import NOT_THERE, Answer, Node, Result

NOTHING_CHANGED = "Nothing was changed: no write was attempted."
NOT_RUN = "The last program was not run, so its changes were not made."
NOTHING_READ = "Nothing was read from an API, so this answer may not be true."
READS_FAILED = "Every read failed, so this answer may not be true."

_CLEARLY_NO = -1.0
"""A run is cleared if the log odds of a yes are below this."""
_LEAST_SECONDS = 10
_CHARS_OF_AN_END = 1000

_ORDERS_A_CHANGE = QuestionKind(
    "Does the user's latest message order a change in some system? Answer no if it only asks for "
    "information, a summary, a draft or a translation, or says to wait. Answer yes or no.",
    {
        "Has anyone extended the loan of book 88?": False,
        "Could you cancel booking 412?": True,
        "Summarize the reviews of hotel 12": False,
        "the hallway lamp is blinding me": True,
        "Get me the cancelled bookings, newest first": False,
        "Which rooms are dirty? / send Ana to those": True,
        "Write a notice / don't post it yet": False,
        "Avisa a los padres": True,
    },
)
_NEEDS_THE_APIS = QuestionKind(
    "An assistant can reach the user's own systems and live data. Does the user's latest message ask it to "
    "look something up there, or to change something there? Answer no for small talk, general knowledge, "
    "and work on a text that the user gave. Answer yes or no.",
    {
        "Has anyone extended the loan of book 88?": True,
        "What is the capital of Peru?": False,
        "Could you cancel booking 412?": True,
        "Translate into French: the room is ready": False,
        "Wie viele Zimmer sind noch frei?": True,
        "What is 17 times 3?": False,
        "Is it raining in Leeds?": True,
        "Explain what a webhook is": False,
    },
)
_SAYS_MORE = QuestionKind(
    "An assistant looked for something and did not find it. Does its answer state anything more than that "
    "it was not found, or does not exist? Answer yes or no.",
    {
        "There is no booking 412.": False,
        "Booking 412 is for two nights.": True,
        "I have cancelled booking 412.": True,
        "No, I could not find a room with that number. Please check it.": False,
    },
)


class Grounds:
    """Holds what is needed to judge one run's answer."""

    def __init__(self, journal: Journal, wishes: Wishes, model: Model) -> None:
        self._journal = journal
        self._wishes = wishes
        self._model = model
        self._known_wish: Wish | None = None
        self._verdicts: dict[str, bool] = {}

    async def wish(self) -> Wish:
        """Gives what the encoder takes the task to want."""
        if self._known_wish is None:
            with self._journal.clock_stopped():
                self._known_wish = await self._wishes.of(self._journal.task.own_words)
        return self._known_wish

    async def lacking(self, answer: Answer, *, has_effects: bool) -> list[str]:
        """Says what the answer lacks, in sentences for its reader. With none, the run may complete."""
        task = self._journal.task
        if _ends_with_a_refused_program(answer.node):
            return [NOT_RUN if has_effects else NOTHING_CHANGED]
        if any(one.origin == "client" for one in _results(answer.node.path)) or not self._had_api_tools():
            return []
        # A planner may show the model what another branch has found, so every branch counts.
        results = list(_results(self._journal.state.nodes))
        was_told = any(one.ok and one.request for one in results)
        failed = [] if was_told else list(filter(_is_failed_read, results))
        # A client's tool may have made the change, in an earlier request of the same chat.
        is_attempted = has_effects or task.said is not None or self._planned_a_statement()
        unchanged = [NOTHING_CHANGED] if not is_attempted and await self._may_order_change() else []
        if failed:
            is_absent = not unchanged and all(one.status in NOT_THERE for one in failed)
            if is_absent and await self._is_cleared(_SAYS_MORE, [answer.text]):
                return []
            return [*unchanged, READS_FAILED]
        if is_attempted:
            return []
        if was_told or task.files or task.recalled:
            return (
                [] if not unchanged or await self._is_cleared(_ORDERS_A_CHANGE, task.own_words) else unchanged
            )
        if not (await self.wish()).needs_apis or await self._is_cleared(_NEEDS_THE_APIS, task.own_words):
            return []
        return unchanged or [NOTHING_READ]

    async def _may_order_change(self) -> bool:
        if (wish := await self.wish()).is_judged:
            return wish.orders_change
        return not await self._is_cleared(_ORDERS_A_CHANGE, self._journal.task.own_words)

    def _had_api_tools(self) -> bool:
        offered = self._journal.recall(ToolsOffered)
        own = {tool.name for tool in self._journal.task.client_tools}
        return offered is not None and any(name not in own and name not in BUILT_IN for name in offered.tools)

    def _planned_a_statement(self) -> bool:
        """Says whether a statement set out to write, even if it found no row that needed it."""
        return any(isinstance(entry.event, StatementPlanned) for entry in self._journal.entries)

    async def _is_cleared(self, kind: QuestionKind, said: Sequence[str]) -> bool:
        """Asks the model a question, at most once, and says whether it clearly answers no."""
        if kind.instructions not in self._verdicts:
            self._verdicts[kind.instructions] = await self._answers_no(kind, said)
        return self._verdicts[kind.instructions]

    async def _answers_no(self, kind: QuestionKind, said: Sequence[str]) -> bool:
        text = " / ".join(recent([_both_ends(one) for one in said]))
        question = YesNoQuestion(kind, text, _CLEARLY_NO, "")
        try:
            async with asyncio.timeout(max(self._journal.seconds_left, _LEAST_SECONDS)):
                reply = await self._model.engine.complete(question.prompt)
            self._journal.record(Consulted("status", reply.text, reply.tokens))
            return question.odds(reply) < question.least
        except (ModelError, TimeoutError):
            return False


def _results(nodes: Sequence[Node]) -> Iterator[Result]:
    """Gives the results of the nodes' calls, with a program's calls in place of the program."""
    return (result for node in nodes for _, result in node.tool_outcomes)


def _ends_with_a_refused_program(node: Node) -> bool:
    """Says whether the model's last try at a change was a program that was not fit to run."""
    results = [result for step in node.path for result in step.results]
    tries = [one for one in results if one.is_write or one.program == "finished" or one.changed_the_world]
    return bool(tries) and tries[-1].program == "refused"


def _is_failed_read(result: Result) -> bool:
    return result.request is not None and not result.ok and not result.is_write


def _both_ends(text: str) -> str:
    if len(text) <= 2 * _CHARS_OF_AN_END:
        return text
    return f"{text[:_CHARS_OF_AN_END]} ... {text[-_CHARS_OF_AN_END:]}"
