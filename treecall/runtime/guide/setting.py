"""Holds what a guided run works from: its task, what the task wants, and the scene that was found for it."""

import asyncio
from functools import partial
from typing import Literal

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Guided
from treecall.models.engines.engine import Completion
from treecall.models.model import Model
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.rewording import is_about_people, is_found, reworded
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide import grammars, questions
from treecall.runtime.guide.options import Option
from treecall.runtime.log.events import Asker, Consulted, ToolsOffered
from treecall.runtime.programs.own_reads import OwnReads
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.statements import file_tables
from treecall.runtime.prompting.examples import Examples
from treecall.runtime.prompting.prompter import BudgetSpent
from treecall.runtime.scenes import Scenes
from treecall.runtime.tables.statements import Writes, work_out
from treecall.tools import Tool
from treecall.tools.resources.people import is_about_the_caller

_OTHER_TOOLS = 2
"""A tool that is no table's is an option if it is among so many of the best for the task."""


class RunSetting:
    def __init__(self, requests: Requests, scenes: Scenes, model: Model, examples: Examples) -> None:
        self.journal = requests.journal
        self.other_tools: list[Tool] = []
        self._requests = requests
        self._scenes = scenes
        self._model = model
        self._examples = examples
        self._scene: Scene | None = None
        self._entered: dict[str, View] = {}
        task = self.journal.task
        self._earlier = earlier = task.last_step
        offered = self.journal.recall(ToolsOffered)
        self._asker = offered.asker if offered else Asker()
        self.task = self._asker.task or task.in_one_line
        self.before = earlier.statement if earlier and not earlier.question else ""
        """This is the earlier statement that the task may follow up."""

    @property
    def known_scene(self) -> Scene:
        assert self._scene is not None
        return self._scene

    @property
    def is_taught(self) -> bool:
        """Says whether the model has an adapter that was trained on these questions."""
        return bool(self._model.engine.capabilities.table_adapter)

    async def scene(self) -> Scene:
        if self._scene is None:
            is_change = await self._is_change()
            self._scene = await self._as_the_asker_means_it(is_change)
            best = [one for one in self._scene.found[:_OTHER_TOOLS] if not self._asker.is_misled_by(one)]
            self.other_tools = [
                one for one in best if not self._scene.has_table_for(one) and one.is_write >= is_change
            ]
        return self._scene

    async def entered(self, step: Guided) -> tuple[Option, View]:
        """Gives the option and the view of a step's table.

        Raises `InvalidCall` if a reload has taken it away.
        """
        await self.scene()
        source, _, name = step.table.rpartition(".")
        if not (found := self._requests.tables.named(name, source)):
            raise InvalidCall(f"There is no table `{step.table}` any more.")
        if step.table not in self._entered:
            self._entered[step.table] = await self.known_scene.enter(found[0].resource)
        view = self._entered[step.table]
        return Option(view.resource, step.table, step.verb, step.action), view

    def lines_of_the_task(self, heading: str, view: View | None = None) -> list[str]:
        lines = [f"Before: {self.before}"] if self.before else []
        has_days = (
            view and any(one.is_moment for one in view.facets.values()) and self._model.config.tells_date
        )
        if has_days and self.known_scene.wording.is_about_time:
            lines.append(f"Today is {self.journal.local_time(self.journal.entries[0].at):%A, %Y-%m-%d}")
        return [*lines, f"{heading}: {self.task}"]

    async def examples_on(self, option: Option) -> list[tuple[str, str]]:
        """Gives the closest solved task on this table. One whose run was rated good comes first."""
        task, catalog = self.journal.task, self._requests.catalog
        if rated := await self._examples.statements_on(option.table, self.task, task):
            return rated
        if not (learned := self._examples.lessons.on(option.resource, str(option), task, catalog)):
            return []
        alike = await asyncio.to_thread(self.known_scene.wording.likeness, [one.task for one in learned])
        closest = learned[alike.index(max(alike))]
        return [(closest.task, closest.sql)]

    async def rehearse(self, sql: str) -> Writes:
        requests = self._requests
        outcome = await work_out(sql, requests.tables, file_tables(requests), OwnReads(requests))
        assert isinstance(outcome, Writes)
        return outcome

    def forget(self, step: Guided) -> None:
        source, _, name = step.table.rpartition(".")
        for table in self._requests.tables.named(name, source):
            self._scenes.samples.forget(table.resource)

    def consulted(self, about: Literal["intent", "table"], reply: Completion) -> Consulted:
        return self.journal.record(Consulted(about, reply.text, reply.tokens))

    async def _as_the_asker_means_it(self, is_change: bool) -> Scene:
        """Grounds the task with real names in place of its aliases and its `me`, where those are of use."""
        asker, table = self._asker, self._earlier.table if self._earlier else ""
        ground = partial(self._scenes.of, requests=self._requests, is_change=is_change, before=table)
        reword = partial(reworded, self.task, is_change=is_change)
        scene = await ground(reword(asker.aliases))
        aliases = tuple(one for one in asker.aliases if is_found(one.meant, scene))
        if aliases != asker.aliases:
            scene = await ground(reword(aliases))
        best = next(iter(scene.views), None)
        if best and (name := asker.names.get(best.resource.source)):
            needs_name = is_about_people(best)
            if (reader := best.resource.reader) and is_about_the_caller(reader):
                needs_name = asker.is_misled_by(reader)  # One's own `/me/starred` needs none.
            if needs_name:
                scene = await ground(reword(aliases, asker.places, name))
        readers = {view: view.resource.reader for view in scene.views}
        scene.views = [view for view, tool in readers.items() if not (tool and asker.is_misled_by(tool))]
        if scene.said.text != Said(self.task).text:
            self.task = scene.said.text
        return scene

    async def _is_change(self) -> bool:
        events = (entry.event for entry in self.journal.entries)
        asked = next((one for one in events if isinstance(one, Consulted) and one.about == "intent"), None)
        if asked is None:
            said = " / ".join([*self.journal.task.own_words[-2:-1], self.task]) if self.before else self.task
            prompt = questions.INTENT.prompt(said, grammars.one_of(["question", "change"]))
            try:
                async with asyncio.timeout(self.journal.seconds_left):
                    asked = self.consulted("intent", await self._model.engine.complete(prompt))
            except TimeoutError:
                raise BudgetSpent from None
        return "change" in questions.text_of(Completion(asked.text)).lower()
