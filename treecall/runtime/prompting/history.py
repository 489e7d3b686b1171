"""Builds the history that the model is shown at a node, and shrinks it when the context overflows."""

from collections.abc import Hashable
from typing import Any

from treecall.compression import Focus
from treecall.models.dialects.dialect import Transcript, TranscriptStep
from treecall.models.engines.engine import Message
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.log.events import Task, ToolsOffered
from treecall.runtime.prompting.hints import is_slip
from treecall.runtime.tree import Node
from treecall.tools import Tool

_SMALLEST = 24


class History:
    def __init__(
        self,
        task: Task,
        offer: Offer,
        offered: ToolsOffered,
        observer: Observer,
        today: str,
        instructions: str = "",
        about_the_user: str = "",
    ) -> None:
        self._today = today
        self._instructions = (Message("system", instructions),) if instructions else ()
        self._about_the_user = about_the_user
        self._task = task
        self._conversation = task.with_recalled
        self._forgotten = 0
        """So many of the conversation's first turns have been left out to make room."""
        self._offer = offer
        self._demonstrations = offered.demonstrations
        self._shapes = offered.shapes
        self._records = offered.records
        self._tables, self._brief = offered.tables, frozenset(offered.brief)
        self._observer = observer
        self._rendered: dict[Hashable, Any] = {}
        self._steps: dict[Node, tuple[tuple[TranscriptStep, ...], frozenset[Tool]]] = {}
        # Kept for the whole run, so that prompts after an overflow share their prefix again.
        self._shrunk: dict[tuple[int, int], tuple[int, str]] = {}

    def at(self, node: Node) -> Transcript:
        return Transcript(
            (*self._instructions, *self._remembered),
            self._offer.first,
            self._steps_to(node),
            self._demonstrations,
            self._offer.late,
            self._offer.retired,
            shapes=self._shapes,
            tables=self._tables,
            brief=self._brief,
            today=self._today,
            rendered=self._rendered,
            resources=self._offer.tables,
        )

    def _steps_to(self, node: Node) -> tuple[TranscriptStep, ...]:
        """Gives the steps that lead to a node. Each is made once, so a long run costs no more a step."""
        missing = []
        while node.parent and node not in self._steps:
            missing.append(node)
            node = node.parent
        steps, known = self._steps.get(node, ((), frozenset(self._offer.first)))
        for one in reversed(missing):
            if one.turn is not None and one.turn.kind in ("call", "malformed"):
                new = tuple(tool for tool in self._offer.added_by(one.results) if tool not in known)
                texts = tuple(self._text(one, index) for index in range(len(one.results)))
                slipped = bool(one.results) and all(map(is_slip, one.results))
                steps, known = (*steps, TranscriptStep(one.turn, texts, new, slipped)), known.union(new)
            self._steps[one] = steps, known
        return steps

    async def shrink(self, node: Node) -> bool:
        """Shrinks the history, or gives False if nothing can shrink.

        The system messages and the task never do.
        """
        if self._demonstrations:
            self._demonstrations = ()
            return True
        if self._forget_turns(keep=1):
            return True
        if (plain := self._task.conversation) != self._conversation:
            self._conversation = plain
            return True
        return await self._halve_results(node) or self._forget_turns(keep=0)

    def _forget_turns(self, *, keep: int) -> bool:
        """Leaves out up to half of the earlier turns, and says whether there were any.

        It takes a power of two, so that the next message shares the prefix.
        """
        spare = len(self._task.requests) - 1 - keep - self._forgotten
        if spare > 0:
            self._forgotten += 2 ** (max(spare // 2, 1).bit_length() - 1)
        return spare > 0

    @property
    def _remembered(self) -> tuple[Message, ...]:
        starts = [at for at, message in enumerate(self._conversation) if message.role == "user"]
        first = starts[self._forgotten] if self._forgotten else 0
        messages = list(self._conversation)
        if note := "\n\n".join(filter(None, (self._task.note_on_files, self._about_the_user, self._records))):
            messages[starts[-1]] = Message("user", f"{messages[starts[-1]].content}\n\n{note}")
        return tuple(one for at, one in enumerate(messages) if at >= first or one.role == "system")

    async def _halve_results(self, node: Node) -> bool:
        """Halves the older results, and the newest too if they are the bulk. Says whether there were any."""
        steps = [step for step in node.path if step.results]
        sizes = {
            (step, index): size
            for step in steps
            for index in range(len(step.results))
            if (size := await self._size(step, index)) > _SMALLEST
        }
        old = {place: size for place, size in sizes.items() if place[0] is not steps[-1]}
        for (step, index), size in (old if 3 * sum(old.values()) > sum(sizes.values()) else sizes).items():
            limit = max(size // 2, _SMALLEST)
            original = step.results[index].observation
            text = await self._observer.fit(original, limit=limit, focus=Focus(self._task.requests[-1]))
            self._shrunk[step.id, index] = limit, text
        self._steps.clear()
        return bool(sizes)

    def _text(self, node: Node, index: int) -> str:
        shrunk = self._shrunk.get((node.id, index))
        return shrunk[1] if shrunk else node.results[index].observation

    async def _size(self, node: Node, index: int) -> int:
        shrunk = self._shrunk.get((node.id, index))
        return shrunk[0] if shrunk else await self._observer.count(node.results[index].observation)
