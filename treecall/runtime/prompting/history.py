"""The history that the model is shown at a node, and how it shrinks when the context overflows."""

from treecall.compression import Focus
from treecall.models.dialects.dialect import Step, Transcript
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.log.events import Task, ToolsOffered
from treecall.runtime.prompting.hints import is_slip
from treecall.runtime.tree import Node

_SMALLEST = 24


class History:
    def __init__(self, task: Task, offer: Offer, offered: ToolsOffered, observer: Observer) -> None:
        self._task = task
        self._conversation = task.with_recalled
        self._offer = offer
        self._demonstrations = offered.demonstrations
        self._shapes = offered.shapes
        self._observer = observer
        # Kept for the whole run, so that prompts after an overflow share their prefix again.
        self._shrunk: dict[tuple[int, int], tuple[int, str]] = {}

    def at(self, node: Node) -> Transcript:
        steps, known = [], set(self._offer.first)
        for step in node.path:
            if step.turn is not None and step.turn.kind in ("call", "malformed"):
                new = tuple(tool for tool in self._offer.added_by(step.results) if tool not in known)
                known.update(new)
                texts = tuple(self._text(step, index) for index in range(len(step.results)))
                steps.append(
                    Step(step.turn, texts, new, bool(step.results) and all(map(is_slip, step.results)))
                )
        return Transcript(
            self._conversation,
            self._offer.first,
            tuple(steps),
            self._demonstrations,
            self._offer.late,
            self._offer.retired,
            shapes=self._shapes,
        )

    async def shrink(self, node: Node) -> bool:
        """Drop the examples, then earlier runs' results; or halve old observations, and new ones if bulky.

        False if nothing can shrink.
        """
        if self._demonstrations:
            self._demonstrations = ()
            return True
        if self._conversation != self._task.conversation:
            self._conversation = self._task.conversation
            return True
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
        return bool(sizes)

    def _text(self, node: Node, index: int) -> str:
        shrunk = self._shrunk.get((node.id, index))
        return shrunk[1] if shrunk else node.results[index].observation

    async def _size(self, node: Node, index: int) -> int:
        shrunk = self._shrunk.get((node.id, index))
        return shrunk[0] if shrunk else await self._observer.count(node.results[index].observation)
