"""Finds a run's worked examples, in the configured file, in good runs, and in what `treecall learn` kept."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

from treecall.compression import Focus
from treecall.config import RetrievalConfig
from treecall.errors import ConfigError, NotFound
from treecall.models.dialects.dialect import Call, Demonstration, Example
from treecall.retriever.demonstrations import Demonstrations, read_demonstrations
from treecall.retriever.templates import Templates, templates_in
from treecall.runtime.calls.observer import Observer
from treecall.runtime.log.events import Task
from treecall.runtime.log.report import Run
from treecall.runtime.log.store import Store
from treecall.runtime.prompting.lessons import Lessons
from treecall.runtime.prompting.template_examples import Flop, rehearse, writes_in
from treecall.tools import Catalog

logger = logging.getLogger(__name__)

MAX_GOOD_RUNS = 2000
_RESULT_TOKENS = 96
_FILLINGS_EACH = 4
_MOST_FILLINGS = 400
_PATIENCE_SECONDS = 5
_MAX_TASK_CHARS = 2000


class Examples:
    def __init__(
        self,
        written: Sequence[Demonstration],
        count: int,
        lessons: Lessons,
        templates: Templates | None = None,
    ) -> None:
        self.lessons = lessons
        self._written = [(str(at), one) for at, one in enumerate(written)]
        self._count = count
        self._templates = templates
        self._rehearsing: asyncio.Task[None] | None = None
        self._by_owner: dict[str, Demonstrations] = {}
        self._owners: dict[str, str] = {}
        """This has the owner of each run that has been taken in."""

    @classmethod
    async def load(cls, config: RetrievalConfig, store: Store, data_dir: Path) -> Self:
        written, templates = [], None
        if config.demonstrations:
            file = Path(config.demonstrations)
            if not (templates := await asyncio.to_thread(templates_in, file)):
                written = await asyncio.to_thread(read_demonstrations, file)
        examples = cls(written, config.examples, Lessons(data_dir), templates)
        await examples.catch_up(store)
        return examples

    async def catch_up(self, store: Store) -> None:
        """Takes in what other processes have rated, deleted or learned."""
        if self._count:
            await asyncio.to_thread(self.lessons.catch_up)
        good = (await store.page(rating="good", limit=MAX_GOOD_RUNS))[0]
        for run in self._owners.keys() - set(good):
            self.forget(run)
        for run in reversed(good):
            if run not in self._owners:
                with suppress(NotFound):
                    self.learn(Run.of(run, await store.read(run)))

    def learn(self, run: Run) -> None:
        """Takes a run in as an example if it is marked good, and out if not."""
        self.forget(run.id)
        if run.rating == "good" and run.task.sql is None and run.saved is None:
            owner = self._owners[run.id] = run.task.access.scope
            self._of(owner).put(run.id, _demonstration(run))

    def forget(self, run: str) -> None:
        if run in self._owners:
            self._of(self._owners.pop(run)).put(run, None)

    async def for_task(
        self, task: Task, tools: Collection[str], catalog: Catalog, observer: Observer
    ) -> tuple[Demonstration, ...]:
        """Gives the examples closest to a task.

        They are there to show the calls, so their results are cut short.
        """
        if self._templates and self._count:
            self._rehearsing = self._rehearsing or asyncio.create_task(
                self._rehearse(self._templates, catalog, observer)
            )
            await asyncio.wait([self._rehearsing], timeout=_PATIENCE_SECONDS)
        examples = []
        for one in await self._of(task.access.scope).closest(task.requests[-1], tools, self._count):
            focus = Focus(one.task, " ".join([*(str(made.call) for made in one.calls), one.answer]))
            calls = [
                Example(made.call, await observer.fit(made.result, limit=_RESULT_TOKENS, focus=focus))
                for made in one.calls
            ]
            examples.append(replace(one, calls=tuple(calls)))
        return tuple(examples)

    async def statements_on(self, table: str, text: str, task: Task) -> list[tuple[str, str]]:
        """Gives the closest of the caller's good runs that were one statement on this table, if any."""
        found = await self._of(task.access.scope).closest(text, [_on(table)], min(self._count, 1))
        return [(one.task, one.answer) for one in found]

    async def _rehearse(self, templates: Templates, catalog: Catalog, observer: Observer) -> None:
        """Makes a few examples from each template that only reads."""
        wanted = min(_FILLINGS_EACH * len(templates.templates), _MOST_FILLINGS)
        problems = set()
        for filling in islice(templates.fillings(0), wanted):
            try:
                if not writes_in(filling.template, catalog):
                    made = (await rehearse(filling, catalog, observer, _RESULT_TOKENS * 4)).demonstration
                    self._written.append((made.task, made))
                    for known in self._by_owner.values():
                        known.put(made.task, made)
            except (Flop, ConfigError) as problem:
                problems.add(str(problem))
        for cause in problems:
            logger.warning("A template gave no example: %s", cause)

    def _of(self, owner: str) -> Demonstrations:
        if owner not in self._by_owner:
            self._by_owner[owner] = Demonstrations(self._written)
        return self._by_owner[owner]


def _on(table: str) -> str:
    """Gives a tool's name for a guided run's example, so that it is shown only for the same table."""
    return f"table {table}"


def _demonstration(run: Run) -> Demonstration | None:
    if step := run.last_step:
        stands_alone = (
            run.status == "completed" and not run.task.last_step and len(run.input) <= _MAX_TASK_CHARS
        )
        return Demonstration(run.input, (), step.statement, (_on(step.table),)) if stands_alone else None
    useful = run.useful_calls()
    made = [c for c in run.calls_to_answer() if c.program == "finished" or any(c is one for one in useful)]
    calls = tuple(Example(Call(c.name, c.arguments), c.observation or "") for c in made)
    in_programs = tuple({inner.name: None for call in made for inner in call.calls})
    if (
        run.status != "completed"
        or not run.answer
        or not useful
        or not calls
        or len(run.input) > _MAX_TASK_CHARS
    ):
        return None
    return Demonstration(run.input, calls, run.answer[:_MAX_TASK_CHARS], in_programs)
