"""Mends and checks one of the model's statements before it runs, and judges it by its result."""

import asyncio

from treecall.errors import InvalidCall
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.changes import Fields, Settings
from treecall.runtime.guide.conditions import Conditions
from treecall.runtime.guide.evidence import ResultJudge
from treecall.runtime.guide.names import check_names
from treecall.runtime.guide.options import Option
from treecall.runtime.guide.outputs import Outputs
from treecall.runtime.guide.signals import DeadEnd
from treecall.runtime.guide.simple import read
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.targets import Rehearse, Targets
from treecall.runtime.guide.writing import as_sql
from treecall.runtime.log.events import ResultTable


class Attempt:
    """An attempt is one statement on one table. Its methods raise `DeadEnd` and `Several`."""

    def __init__(
        self, text: str, option: Option, view: View, scene: Scene, before: str, *, is_taught: bool = False
    ) -> None:
        """Reads the model's statement. `before` is the earlier one that the task may follow up."""
        try:
            self.simple = read(text, option.table, view.facets)
        except InvalidCall as error:
            raise DeadEnd(str(error)) from None
        if (self.simple.verb, self.simple.action) != (option.verb, option.action):
            raise DeadEnd(f"The statement has to be one {option.verb.upper()} {option.action}".strip() + ".")
        self.doubts: list[str] = []
        """Each doubt says why the statement may not be what the task means."""
        self._option = option
        self._view = view
        self._scene = scene
        self._sources = Sources(scene, before)
        for link in (one for one in view.links if one.value != one.mention.value):
            self._sources.allow(link.value, scene.said.at(link.mention.span))
        self._conditions = Conditions(scene, view, self._sources, is_taught=is_taught)
        self._outputs = Outputs(self.simple, view)
        self._evidence = ResultJudge(self.simple, view, scene, self._sources)

    @property
    def sql(self) -> str:
        return as_sql(self.simple, self._view.facets)

    async def prepare_read(self) -> None:
        await self._conditions.mend(self.simple)
        self.doubts += check_names(self.simple, self._view, self._scene, self._sources)
        self.doubts += self._outputs.mend()

    async def prepare_write(self, rehearse: Rehearse) -> None:
        """Mends and rehearses a write.

        If its rows may not be those that the task names, it gets a doubt, and so waits for a person.
        """
        settings = Settings(Fields(self._option, self._view, self._scene), self._sources)
        targets = Targets(self.simple, self._view, self._scene, self._sources)
        await asyncio.to_thread(settings.mend, self.simple)
        targets.drop_echoes()
        await self._conditions.mend(self.simple)
        self.doubts += settings.doubts + self._conditions.guesses
        self.doubts += check_names(self.simple, self._view, self._scene, self._sources)
        self.doubts += targets.follow_up()
        try:
            writes = await rehearse(self.sql)
        except InvalidCall as error:
            self._evidence.check_there()
            raise DeadEnd(str(error)) from None
        self.doubts += targets.judge(writes)

    def answer(self, table: ResultTable) -> str:
        """Gives the answer of a query, if its result bears one out."""
        is_loosened = self._conditions.is_loosened
        text = self._evidence.answer(table, self._outputs.asked, is_doubted=bool(self.doubts) or is_loosened)
        if is_loosened and (table.rows[1:] or self.simple.is_summary):
            self.doubts.append("The model gave a condition that is not in the task, which was left out.")
        return " ".join([text, *self._conditions.slips])
