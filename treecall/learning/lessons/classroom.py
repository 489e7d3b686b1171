"""Verifies a lesson by running it, as the product runs any guided task. No write is ever sent."""

from pydantic import BaseModel

from treecall.config import PlannerConfig
from treecall.config.policies import WriteRule
from treecall.learning.lessons.dictation import Dictation, Examination, Question
from treecall.learning.lessons.lesson import Ending, Lesson
from treecall.models.dialects.dialect import Guided
from treecall.models.engines.engine import Engine, Message
from treecall.runtime.access import Access
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.samples import is_proved
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.guide.answers import NONE, UNSURE
from treecall.runtime.guide.grammars import CANNOT
from treecall.runtime.log.events import Looked, NodeAdded
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime

_NO_WRITES = WriteRule(match="*", policy="ask")
"""Every write waits for an approval that never comes. The plan shows what it would do."""
_NO_SEARCH = PlannerConfig(name="react")


class Played(BaseModel):
    lesson: Lesson
    questions: list[Question]
    problem: str
    """This says why the lesson is not verified, and is empty if it is."""
    ending: Ending | None = None
    doubt: str
    statement: str
    """This is the statement as the runtime has mended it."""
    outcome: str
    """The outcome is equal for statements that give the same rows, or plan the same writes."""
    answer: str
    tools: list[str]
    """These operations were read for the lesson."""


class Classroom:
    """Runs lessons on a runtime, which has to be a guided one with a store of its own."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.student: Engine = runtime.model.engine
        self._last = ""
        self._access = Access(write_rules=(_NO_WRITES,))

    def keep_to_records(self) -> None:
        """Takes away every GET that is not known to list or fetch records, which a model might choose."""
        catalog = self.runtime.catalog
        uses = ((one, catalog.resources.use_of(one)) for one in catalog.tools.values() if not one.is_write)
        others = (
            tool
            for tool, use in uses
            if not (use and use.role in ("list", "get") and is_proved(use.resource))
        )
        self._access = Access(
            write_rules=(*(WriteRule(match=one.name, policy="deny") for one in others), _NO_WRITES)
        )

    async def play(self, lesson: Lesson) -> Played:
        """Runs a lesson with its own replies in place of the model's."""
        return await self._played(lesson, Dictation(lesson), _NO_SEARCH)

    async def examine(self, lesson: Lesson, model: Engine | None = None) -> Played:
        """Runs a lesson's task with the replies of the student, or of another model."""
        return await self._played(lesson, Examination(lesson, model or self.student), None)

    async def practise(self, lesson: Lesson) -> Played:
        """Runs a lesson's task with the student's replies, down the first branch that it takes."""
        return await self._played(lesson, Examination(lesson, self.student), _NO_SEARCH)

    async def _played(self, lesson: Lesson, engine: Dictation, planner: PlannerConfig | None) -> Played:
        model = self.runtime.model
        own, model.engine = model.engine, engine
        try:
            run = await self._run(lesson, planner)
        finally:
            model.engine = own
        steps = [one.event.turn.guided for one in run.entries if isinstance(one.event, NodeAdded)]
        step = next((one for one in reversed(steps) if one and one.statement), None)
        ending = _ending_of(run, step)
        problem = "" if ending == lesson.ending else f"it ends as {ending or 'a dead end'}"
        looks = (one.event.call.name for one in run.entries if isinstance(one.event, Looked))
        reads = (one.name for node in run.nodes for call in node.calls for one in call.calls)
        return Played(
            lesson=lesson,
            questions=engine.asked,
            ending=ending,
            problem=run.error or problem,
            doubt=step.doubt if step else "",
            statement=step.statement if step else "",
            outcome=_outcome_of(run),
            answer=run.answer or next((one.text for one in reversed(run.nodes) if one.text), ""),
            tools=sorted({*looks, *reads} & self.runtime.catalog.tools.keys()),
        )

    async def _run(self, lesson: Lesson, planner: PlannerConfig | None) -> Run:
        """Gives the run as it stood when it ended, or began to wait."""
        runtime = self.runtime
        if lesson.follows:
            started = await runtime.follow_up(self._last, lesson.task, access=self._access, planner=planner)
        else:
            started = await runtime.start(
                [Message("user", lesson.task)], access=self._access, planner=planner
            )
        run, self._last = await runtime.wait(started), started
        if run.status.startswith("waiting"):
            await runtime.cancel(started)
        return run

    async def scene(self) -> Scene:
        """Gives a scene with no task, in which to look at a table."""
        runtime = self.runtime
        run = await runtime.wait(await runtime.start([Message("user", "Look")], sql="SELECT 1"))
        requests = runtime.runner.requests_of(Journal(run.id, runtime.store, run.entries), runtime.catalog)
        return Scene(
            Said(""),
            runtime.runner.scenes().looks(requests),
            lambda _, names: [0] * len(names),
            (),
            is_change=False,
        )


def _outcome_of(run: Run) -> str:
    if run.pending:
        requests = (one.request for one in run.pending.batch)
        return "\n".join(sorted(f"{one.method} {one.url} {one.body}" for one in requests))
    return repr(sorted(map(repr, run.result.rows))) if run.result else ""


def _ending_of(run: Run, last: Guided | None) -> Ending | None:
    """Says how a run ended. A result that is only doubted counts, since its statement has run."""
    texts = [one.text for one in run.nodes if one.text]
    if run.pending:
        return "result"
    if any(one.kind == "question" for one in run.nodes):
        return "asks"
    shown = (
        [run.answer or ""] if run.status == "completed" else [one for one in texts if one.startswith(UNSURE)]
    )
    if shown and last and last.verb == "select":
        return "none" if NONE in shown[0] else "result"
    if (last and last.statement == CANNOT) or any(one.startswith("I cannot") for one in texts):
        return "cannot"
    return (
        "missing"
        if any(one.startswith("I could not find") and "that out" not in one for one in texts)
        else None
    )
