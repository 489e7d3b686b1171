"""Steers each kind of dialogue towards what the student finds neither easy nor hopeless."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Self

from pydantic import BaseModel

from treecall.evaluation.lines import Lines, digest
from treecall.learning.data.rows import Row
from treecall.learning.synthesis.dialogues.plots import HARDEST
from treecall.models.engines.embedded.files import adapter_hash

FIRST_LEVEL = 1


@dataclass(frozen=True, slots=True)
class Student:
    name: str
    adapter: Path | None
    easy: float
    hard: float
    """`easy` and `hard` are bounds on the student's mean loss for a token of a reply."""


class _Measured(BaseModel):
    key: str
    loss: float


class Complexity:
    """Sets each kind's level. Losses are kept, since a slight difference could change a resumed command."""

    def __init__(self, student: Student, loss: Callable[[Row], float], folder: Path) -> None:
        self.levels: defaultdict[str, int] = defaultdict(lambda: FIRST_LEVEL)
        self._student = student
        self._weights = adapter_hash(student.adapter)
        self._loss = loss
        self._lines = Lines(folder / "losses.jsonl", _Measured)
        self._known = {one.key: one.loss for one in self._lines.found}
        self._losses: defaultdict[str, list[float]] = defaultdict(list)
        self._recent: defaultdict[str, list[float]] = defaultdict(list)

    @classmethod
    async def of(cls, student: Student, folder: Path) -> Self:
        return cls(student, await asyncio.to_thread(_load, student), folder)

    async def measure(self, kind: str, record: dict[str, Any]) -> None:
        if (key := digest(self._student.name, self._weights, record)) not in self._known:
            self._known[key] = await asyncio.to_thread(self._loss, Row.model_validate(record))
            await self._lines.add(_Measured(key=key, loss=self._known[key]))
        self._losses[kind].append(self._known[key])
        self._recent[kind].append(self._known[key])

    def adjust(self) -> None:
        """Moves each kind by one level, if its median loss since the last time is out of bounds."""
        for kind, losses in self._recent.items():
            step = (median(losses) < self._student.easy) - (median(losses) > self._student.hard)
            self.levels[kind] = min(max(self.levels[kind] + step, 0), HARDEST)
        self._recent.clear()

    def report(self) -> str:
        lines = [
            f"  {kind}: {min(found):.2f} to {max(found):.2f}, median {median(found):.2f}; "
            f"now at level {self.levels[kind]} of {HARDEST}"
            for kind, found in self._losses.items()
        ]
        return "\n".join(["The student's loss:", *lines])


def _load(student: Student) -> Callable[[Row], float]:
    from treecall.learning.model.scoring import loss_under

    return loss_under(student.name, student.adapter)
