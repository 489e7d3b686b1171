"""Verifies a lesson by running it, as the product runs any guided task. No write is ever sent."""

from pydantic import BaseModel

from treecall.config import PlannerConfig
from treecall.config.policies import WriteRule
from treecall.learning.lessons.dictation import Dictation, Question
from treecall.learning.lessons.lesson import Ending, Lesson
from treecall.models.engines.engine import Message
from treecall.runtime.access import Access
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.guide.answers import NONE
from treecall.runtime.log.events import Looked, NodeAdded
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime

_NO_WRITES = Access(write_rules=(WriteRule(match="*", policy="ask"),))
"""Every write waits for an approval that never comes. Its plan shows what it would do."""
_NO_SEARCH = PlannerConfig(name="react")


class Played(BaseModel):
    lesson: Lesson
    questions: list[Question]
    problem: str
    """Why the lesson is not verified. It is empty if it is."""
    doubt: str
    statement: str
    """As the runtime has mended it."""
    outcome: str
    """It is equal for statements that give the same rows, or plan the same writes."""
    answer: str
    tools: list[str]
    """The operations that were read for it."""


class Classroom:
    """The runtime has to be a guided one, with a store of its own."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.student = runtime.model.engine
        self._dictation = Dictation()
        self._last = ""

    async def play(self, lesson: Lesson) -> Played:
        self._dictation.begin(lesson)
        self.runtime.model.engine = self._dictation
        try:
            run = await self.run(lesson, _NO_SEARCH)
        finally:
            self.runtime.model.engine = self.student
        steps = [one.event.turn.guided for one in run.entries if isinstance(one.event, NodeAdded)]
        step = next((one for one in reversed(steps) if one and one.statement), None)
        ending = _ending_of(run, lesson)
        problem = "" if ending == lesson.ending else f"it ends as {ending or 'a dead end'}"
        looks = (one.event.call.name for one in run.entries if isinstance(one.event, Looked))
        reads = (one.name for node in run.nodes for call in node.calls for one in call.calls)
        return Played(
            lesson=lesson,
            questions=self._dictation.asked,
            problem=run.error or problem,
            doubt=step.doubt if step else "",
            statement=step.statement if step else "",
            outcome=outcome_of(run),
            answer=run.answer or next((one.text for one in reversed(run.nodes) if one.text), ""),
            tools=sorted({*looks, *reads} & self.runtime.catalog.tools.keys()),
        )

    async def run(self, lesson: Lesson, planner: PlannerConfig | None = None) -> Run:
        """Gives the run as it stood when it ended, or began to wait."""
        runtime = self.runtime
        if lesson.follows:
            started = await runtime.follow_up(self._last, lesson.task, access=_NO_WRITES, planner=planner)
        else:
            started = await runtime.start([Message("user", lesson.task)], access=_NO_WRITES, planner=planner)
        run, self._last = await runtime.wait(started), started
        if run.status.startswith("waiting"):
            await runtime.cancel(started)
        return run

    async def scene(self) -> Scene:
        """Gives a scene with no task, in which to look at a table."""
        runtime = self.runtime
        run = await runtime.wait(await runtime.start([Message("user", "Look")], sql="SELECT 1"))
        requests = runtime.runner.requests_of(Journal(run.id, runtime.store, run.entries), runtime.catalog)
        return Scene(Said(""), runtime.runner.scenes().looks(requests), lambda _, names: [0] * len(names), (), is_change=False)


def outcome_of(run: Run) -> str:
    if run.pending:
        return "\n".join(sorted(f"{one.request.method} {one.request.url} {one.request.body}" for one in run.pending.batch))
    return repr(run.result.rows) if run.result else ""


def _ending_of(run: Run, lesson: Lesson) -> Ending | None:
    texts = [one.text for one in run.nodes if one.text]
    if run.pending:
        return "result"
    if any(one.kind == "question" for one in run.nodes):
        return "asks"
    if lesson.choice:
        return "cannot"
    if any(NONE in text[:600] for text in texts):
        return "none"
    if (run.status == "completed" and not lesson.is_change) or any(one.startswith("I am not sure") for one in texts):
        return "result"
    if any(text.startswith(("I cannot read", "I cannot change")) for text in texts):
        return "cannot"
    return "missing" if any(text.startswith("I could not find") and "that out" not in text for text in texts) else None
