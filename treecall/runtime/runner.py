"""Takes one run from wherever its log stands to its end, or to its next wait for a person or its client."""

import asyncio
import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from treecall.compression import READ_REPLY
from treecall.compression.focus import Likeness
from treecall.config import PlannerConfig
from treecall.errors import ConfigError, Conflict, ModelError, PlannerError, StoreError, TreecallError
from treecall.isolation import on_behalf_of
from treecall.models.dialects.dialect import Dialect
from treecall.models.dialects.native import Native
from treecall.models.dialects.programs import RUN_PROGRAM, RUN_SQL
from treecall.models.model import Model
from treecall.retriever import Retriever
from treecall.retriever.guesses import Guess
from treecall.runtime.accounts.accounts import Accounts
from treecall.runtime.accounts.jars import RunJars
from treecall.runtime.calls.built_in_tools import SEARCH_TOOLS, BuiltIn
from treecall.runtime.calls.caller import Caller
from treecall.runtime.calls.client_tools import check_client_tools
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.calls.results import Outcomes
from treecall.runtime.calls.writes.gate import WriteGate
from treecall.runtime.calls.writes.review import Review
from treecall.runtime.context.briefing import Briefing, WhoIsAsking
from treecall.runtime.context.errands import Errands
from treecall.runtime.context.facts import CallerFacts
from treecall.runtime.endings import ending_of, run_statement
from treecall.runtime.grounding.kept import Samples
from treecall.runtime.grounds import Grounds
from treecall.runtime.log.events import (
    Asked,
    Asker,
    Consulted,
    PlannerReplaced,
    RunFinished,
    SavedCall,
    SavedTaskMatched,
    SignInAsked,
    Task,
    ToolsOffered,
)
from treecall.runtime.log.journal import Journal, Paused
from treecall.runtime.moves import Moves, Planner
from treecall.runtime.programs.learned_shapes import LearnedShapes
from treecall.runtime.programs.programs import Programs
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.sandbox import Sandbox
from treecall.runtime.prompting import hints
from treecall.runtime.prompting.answer_schema import AnswerSchema
from treecall.runtime.prompting.examples import Examples
from treecall.runtime.prompting.history import History
from treecall.runtime.prompting.prompter import BudgetSpent, Prompter
from treecall.runtime.prompting.tables import tables_for
from treecall.runtime.replay import Diverged, Replay
from treecall.runtime.run_files import RunFiles
from treecall.runtime.saved.matching import matching_call
from treecall.runtime.saved.running import run_saved, saved_call_in
from treecall.runtime.suiting import names_something, suits_the_guide
from treecall.runtime.tree import Answer
from treecall.tools import Catalog, Tool, slim_schema
from treecall.tools.auth.personal import SignInNeeded

if TYPE_CHECKING:
    from treecall.runtime.guide.guide import Guide
    from treecall.runtime.scenes import Scenes

logger = logging.getLogger(__name__)

# The moves keep to the deadline themselves. This is for a planner that waits on something else.
_GRACE_SECONDS = 1
_SHARE_FOR_A_GUESS = 0.2
_SUBSTITUTE = PlannerConfig(name="react")
"""This planner replaces a lost one.

It needs only the tree, and goes on from the last node that is no dead end.
"""


@dataclass(frozen=True, slots=True)
class Runner:
    model: Model
    catalog: Catalog
    retriever: Retriever
    examples: Examples
    observer: Observer
    may_search: bool
    make_planner: Callable[[PlannerConfig], Planner]
    sandbox: Sandbox
    offers_programs: bool
    offers_sql: bool
    accounts: Accounts
    likeness: Likeness
    samples: Samples = field(default_factory=Samples)
    shapes: LearnedShapes = field(default_factory=LearnedShapes)
    judges_answers: bool = True
    matches_saved: bool = False
    instructions: str = ""
    keeps_facts: bool = True

    async def advance(self, journal: Journal) -> None:
        on_behalf_of.set(journal.run)
        try:
            access = await self.accounts.access_of(journal.run, journal.task.access, self.catalog)
            async with self.accounts.acting(self.catalog, access) as catalog:
                ending = await self._finish(journal, catalog)
            journal.record(ending)
        except Paused:
            return
        except WhoIsAsking as question:
            journal.record(question.ending)
        except SignInNeeded as needed:
            journal.record(SignInAsked(needed.source))
        except (StoreError, Conflict):
            raise  # Nothing more can be recorded.
        except TreecallError as error:
            is_model_error = isinstance(error, ModelError)
            journal.record(RunFinished("failed", "error", error=str(error), is_model_error=is_model_error))
        except Exception as error:
            logger.exception("Run %s failed", journal.run)
            message = f"an unexpected {type(error).__name__}; the log has the details"
            journal.record(RunFinished("failed", "error", error=message))

    def requests_of(self, journal: Journal, catalog: Catalog) -> Requests:
        """Gives the road that every request of a run takes."""
        files = RunFiles(journal, catalog, self.observer.on_reply)
        catalog = catalog.in_run(files, RunJars(journal, self.accounts.vault))
        offer = Offer(journal, catalog, self.retriever)
        outcomes = Outcomes(journal, catalog, self.observer, files)
        gate = WriteGate(journal, catalog, outcomes, Review(journal, catalog, self.model))
        built_in = BuiltIn(journal, self.retriever, self.observer, files)
        return Requests(journal, catalog, offer, gate, outcomes, built_in, self.observer)

    def scenes(self) -> "Scenes":
        from treecall.runtime.scenes import Scenes  # The SQL parser is slow to import.

        return Scenes(self.retriever, self.likeness, self.samples)

    async def _finish(self, journal: Journal, catalog: Catalog) -> RunFinished:
        """Takes the run to its ending.

        `catalog` sends with the caller's credentials. `self.catalog` has none, and makes the examples.
        """
        task, requests = journal.task, self.requests_of(journal, catalog)
        offer = requests.offer
        parts = journal, requests.catalog, offer, requests.gate, requests.outcomes, requests.built_in
        programs = Programs(requests, self.retriever, self.observer, self.sandbox, self.shapes)
        guide = cache(partial(self._guide, requests))
        caller = Caller(*parts, programs, self.observer.workers, lambda call: guide().enter(call))
        if task.undoes is not None:
            from treecall.runtime.undo.running import run_undo  # The SQL parser is slow to import.

            return await run_undo(task.undoes, requests, caller)
        # This comes first, so that an approved write depends on neither the planner nor the model.
        await caller.finish_turn()
        if task.sql is not None:
            return await run_statement(task.sql, journal, caller)
        if saved := await self._saved_call(requests):
            return await run_saved(saved, journal, caller, self.catalog, has_programs=self.offers_programs)
        errands = Errands(journal, self.retriever.wishes, self.likeness, self.model, self.keeps_facts)
        errand = None if journal.recall(ToolsOffered) else await errands.carry_out()
        if errand and not errand.has_more:
            return errand.ending
        await self._check_schemas(task, offer)
        if self.model.engine.capabilities.loads_weights:
            with journal.clock_stopped():  # Loading a model, or an index, is not the run's doing.
                await self.model.start()
        try:
            async with asyncio.timeout(task.budget.seconds):
                dialect = await self.model.start()
        except TimeoutError:
            return RunFinished("incomplete", "budget", "The model server did not answer in time.")
        briefing = await self._briefing(requests)
        if not (offered := journal.recall(ToolsOffered)):
            asker = await briefing.asker()
            if errand:
                asker = replace(asker, remark=errand.ending.answer or "")
            offered = journal.record(await self._grounded_offer(requests, dialect, asker))
        told = briefing.instructions_beside(offered.tools), briefing.note(offered.asker)
        history = History(task, offer, offered, self.observer, self._today(journal), *told)
        prompter = Prompter(journal, self.model.engine, dialect if offer.first else Native(), history)
        own_guide = guide() if offered.is_guided else None
        moves = partial(Moves, journal, prompter, caller, offer, self.observer.workers, own_guide)
        deadline = asyncio.timeout(max(task.budget.seconds - journal.elapsed, 0) + _GRACE_SECONDS)
        try:
            async with deadline:
                answer = await self._plan(journal, moves)
        except (BudgetSpent, TimeoutError) as error:
            if isinstance(error, TimeoutError) and not deadline.expired():
                raise
            answer = await moves(None).partial_answer("budget")
        if not isinstance(answer, Answer):
            raise PlannerError(f"the planner {task.planner.name} has to return `await run.answer(...)`")
        is_judged = self.judges_answers and not (answer.node.turn and answer.node.turn.guided)
        grounds = Grounds(journal, self.retriever.wishes, self.model) if is_judged else None
        return await ending_of(answer, journal, grounds)

    async def _briefing(self, requests: Requests) -> Briefing:
        """Reads the facts anew whenever a run resumes, so that its log need not hold them."""
        journal = requests.journal
        facts = await CallerFacts(journal.store, journal.task.access).all() if self.keeps_facts else []
        return Briefing(
            requests, self.retriever, self.model, self.scenes, self.instructions, facts, self.keeps_facts
        )

    async def _saved_call(self, requests: Requests) -> SavedCall | None:
        journal = requests.journal
        if saved := saved_call_in(journal.entries):
            return saved
        if not self.matches_saved or journal.recall(ToolsOffered):
            return None
        saved = await matching_call(journal, self.catalog)
        if saved and saved.shared_by:
            briefing = replace(await self._briefing(requests), instructions="")
            if briefing.aliases(journal.task.in_one_line):
                return None  # The same words may mean another record to this person than to the author.
        return saved and journal.record(SavedTaskMatched(saved)).call

    def _guide(self, requests: Requests) -> "Guide":
        from treecall.runtime.guide.guide import Guide  # The SQL parser is slow to import.
        from treecall.runtime.guide.setting import RunSetting

        return Guide(RunSetting(requests, self.scenes(), self.model, self.examples))

    async def _grounded_offer(self, requests: Requests, dialect: Dialect, asker: Asker) -> ToolsOffered:
        journal, config = requests.journal, self.model.config
        with journal.clock_stopped():
            is_guided = (
                self.offers_sql and config.is_guided and await suits_the_guide(requests, self.retriever)
            )
        guess = None if is_guided else await self._guess(journal)
        with journal.clock_stopped():
            offered = replace(await self._first_offer(journal.task, dialect, guess, asker), asker=asker)
        tools = [self.catalog.tools[name] for name in offered.tools if name in self.catalog.tools]
        if not is_guided and config.is_grounded and names_something(requests, tools):
            return replace(offered, records=await self.scenes().note_on(requests, tools))
        return replace(offered, is_guided=is_guided)

    async def _check_schemas(self, task: Task, offer: Offer) -> None:
        """Checks a task's schemas again, since an earlier release may have stored one that is now refused."""
        if task.answer_schema is not None:
            await AnswerSchema(task.answer_schema, self.observer.workers).check()
        if offer.client:
            await check_client_tools(task.client_tools, self.observer.workers)
            # Slim schemas are cached, so that no prompt has to make them on the loop.
            await asyncio.to_thread(list, map(slim_schema, offer.client.values()))

    def _today(self, journal: Journal) -> str:
        began = journal.local_time(journal.entries[0].at)
        return hints.for_date(began) if self.model.config.tells_date else ""

    async def _plan(self, journal: Journal, moves: Callable[[Replay | None], Moves]) -> Answer:
        if not journal.recall(PlannerReplaced):
            try:
                return await self._plan_as_before(journal, moves)
            except Diverged as error:
                name = journal.task.planner.name
                why = error.__cause__ or "it no longer makes the logged moves"
                logger.warning("Run %s goes on without the planner %s: %s", journal.run, name, why)
                journal.record(PlannerReplaced(_SUBSTITUTE.name))
        return await self.make_planner(_SUBSTITUTE).plan(moves(None))

    async def _plan_as_before(self, journal: Journal, moves: Callable[[Replay | None], Moves]) -> Answer:
        """Replays the run's own planner over the log, and lets it go on.

        Raises `Diverged` if that planner is gone, or does not get to the end of the log.
        """
        try:
            planner = self.make_planner(journal.task.planner)
        except ConfigError as error:
            raise Diverged from error
        # Asking for a partial answer is the runtime's doing, and no move of the planner's.
        closing = hints.for_partial_answer(journal.task.requests[-1])
        events = (entry.event for entry in journal.entries)
        replay = Replay(one for one in events if not (isinstance(one, Asked) and one.question == closing))
        try:
            answer = await planner.plan(moves(replay))
        except Exception as error:
            if replay.is_over:
                raise
            raise Diverged from error
        if not replay.is_over:
            raise Diverged
        return answer

    async def _guess(self, journal: Journal) -> Guess | None:
        """Asks the model for a guess that helps to find the tools.

        A run can do without the guess, so it gets only a part of the time, and its failure is not the run's.
        """
        task = journal.task
        with journal.clock_stopped():
            prompt = task.tools is None and await self.retriever.ask_for_guess(
                task.requests, task.access.limit
            )
        if not prompt:
            return None
        try:
            async with asyncio.timeout(task.budget.seconds * _SHARE_FOR_A_GUESS):
                reply = await self.model.engine.complete(replace(prompt, session=journal.run))
        except (ModelError, TimeoutError) as error:
            logger.warning(
                "Run %s searches without the model's guess: %s", journal.run, str(error) or "no time"
            )
            return None
        return Guess.read(journal.record(Consulted("tools", reply.text, reply.tokens)).text)

    async def _first_offer(
        self, task: Task, dialect: Dialect, guess: Guess | None, asker: Asker
    ) -> ToolsOffered:
        names = [name for name in task.tools or () if name in self.catalog.tools]
        if task.tools is None:
            found = await self.retriever.select(task.requests, task.access.limit, guess)
            kept = filter(task.access.allows, filter(None, map(self.catalog.tools.get, task.carried_tools)))
            names = [tool.name for tool in (*found, *[one for one in kept if one not in found][: len(found)])]
            names = [name for name in names if not asker.is_misled_by(self.catalog.tools[name])]
        client = [tool.name for tool in task.client_tools]
        built_in = self.built_in_beside(len(names), dialect, retrieved=task.tools is None, client=client)
        if self.observer.may_read and any(file.is_text for file in task.files) and READ_REPLY not in built_in:
            built_in.append(READ_REPLY)
        tools = [self.catalog.tools[name] for name in names]
        tables = await self._tables_for(task, dialect, tools)
        built_in[:0] = [RUN_SQL] if tables else []
        own = [tool.name for tool in built_in]
        demonstrations = await self.examples.for_task(task, [*names, *own], self.catalog, self.observer)
        shapes = self.shapes.for_prompt(task.access.scope, tools) if RUN_PROGRAM in built_in else {}
        names = list(dict.fromkeys([*client, *names]))
        is_large = task.tools is None and len(tools) < len(self.catalog.tools)
        brief = tuple(
            tool.name for tool in tools if tables and is_large and self.catalog.resources.use_of(tool)
        )
        return ToolsOffered((*names, *own) if names or tables else (), demonstrations, shapes, tables, brief)

    async def _tables_for(self, task: Task, dialect: Dialect, found: Sequence[Tool]) -> str:
        """Describes the tables that suit the task. It is empty where `run_sql` is not on offer."""
        client = [tool.name for tool in task.client_tools]
        is_taken = RUN_SQL.name in self.catalog.tools or RUN_SQL.name in client
        if not self.offers_sql or not isinstance(dialect, Native) or is_taken or task.tools == ():
            return ""
        tables = self.catalog.tables(task.may_use, task.access.scope)
        return await asyncio.to_thread(tables_for, task, found, tables)

    def built_in_beside(
        self, offered: int, dialect: Dialect, *, retrieved: bool, client: Collection[str] = ()
    ) -> list[Tool]:
        tools = [SEARCH_TOOLS] if retrieved and self.may_search and offered < len(self.catalog.tools) else []
        # A program cannot call the client's tools.
        suits = dialect.programs == "beside_calls" or (dialect.programs == "only" and not client)
        is_name_free = RUN_PROGRAM.name not in client and RUN_PROGRAM.name not in self.catalog.tools
        tools += [RUN_PROGRAM] if self.offers_programs and suits and offered and is_name_free else []
        # Otherwise `read_reply` is offered when a reply is first cut, which here would cost the prefix cache.
        return tools if dialect.tools_in_history or not self.observer.may_read else [*tools, READ_REPLY]
