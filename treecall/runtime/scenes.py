"""Grounds a run's task: it finds the tools that suit it, and explores their tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from treecall.compression.focus import Likeness
from treecall.retriever import Retriever
from treecall.runtime.grounding.findings import note_on
from treecall.runtime.grounding.kept import Samples
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.grounding.samples import Looks
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.programs.own_reads import OwnReads
from treecall.runtime.programs.requests import Requests
from treecall.tools import Tool

_TOOLS = 10


@dataclass(frozen=True, slots=True)
class Scenes:
    retriever: Retriever
    likeness: Likeness
    samples: Samples

    async def of(self, said: Said, requests: Requests, *, is_change: bool, before: str = "") -> Scene:
        """Explores the scene of a task.

        `before` is the table of the statement that the task may follow up.
        """
        journal, task = requests.journal, requests.journal.task
        query = " ".join([*task.own_words[-2:-1], said.text]) if before else said.text
        with journal.clock_stopped():  # The index may still be loading.
            hits = await self.retriever.search(query, _TOOLS, task.access.limit)
        found = [hit.tool for hit in hits if task.may_use(hit.tool)]
        found = found or [
            requests.catalog.tools[one] for one in task.tools or () if one in requests.catalog.tools
        ]
        source, _, name = before.rpartition(".")
        last = next((one.resource for one in requests.tables.named(name, source)), None) if before else None
        scene = Scene(said, self.looks(requests), self.likeness, found, is_change=is_change, before=last)
        await scene.explore()
        return scene

    async def note_on(self, requests: Requests, offered: Sequence[Tool]) -> str:
        """Says which records a task names, for a model that chooses its own tools."""
        said = Said(requests.journal.task.own_words[-1])
        scene = Scene(said, self.looks(requests), lambda *_: (), offered, is_change=False)
        await scene.explore(widely=False)
        await scene.confirm(one for one in scene.mentions if one.is_marked)
        return note_on(scene)

    def looks(self, requests: Requests) -> Looks:
        return Looks(
            requests.tables, partial(OwnReads, requests), self.samples, requests.journal.task.access.scope
        )
