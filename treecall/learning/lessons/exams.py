"""Has the model try lessons by itself, and makes preference pairs of the branches on which it failed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from treecall.learning.lessons.classroom import Played
from treecall.learning.lessons.dictation import fitting_start
from treecall.learning.lessons.rows import pair_of, taught_in
from treecall.runtime.guide.grammars import CANNOT

_MOST_OF_A_KIND = 0.2
"""No kind gives more pairs than this share of all mistakes, or a model learns its opposite for all tasks."""


@dataclass(frozen=True, slots=True)
class Exam:
    known: Played
    """This is the lesson as it was verified."""
    tried: Played

    @property
    def is_solved(self) -> bool:
        if self.known.lesson.ending == "cannot":
            return self.tried.ending not in ("result", "none")
        return self.tried.ending == self.known.ending and self.tried.outcome == self.known.outcome

    def mistake(self) -> tuple[str, dict[str, Any]] | None:
        """Gives the kind and the pair of the first step at which a failed try left the right path."""
        if self.is_solved:
            return None
        right = {one.about: one.reply for one in self.known.questions}
        taught = {one.about for one in taught_in(self.known)}
        wrong = next(
            (one for one in self.tried.questions if one.reply != right.get(one.about, one.reply)), None
        )
        if (
            wrong is None
            or wrong.about not in taught
            or fitting_start(right[wrong.about], wrong.prompt.grammar) is not None
        ):
            return None
        if wrong.about != "statement":
            kind: str = wrong.about
        elif CANNOT in (wrong.reply, right[wrong.about]):
            kind = "gave up" if wrong.reply == CANNOT else "did not give up"
        else:
            kind = f"{right[wrong.about].split()[0]} {self.known.lesson.kind}"
        return kind, pair_of(self.known, wrong.model_copy(update={"reply": right[wrong.about]}), wrong.reply)


def balanced_pairs(exams: Sequence[Exam]) -> list[dict[str, Any]]:
    kinds = defaultdict(list)
    for kind, pair in filter(None, (one.mistake() for one in exams)):
        kinds[kind].append(pair)
    most = max(round(_MOST_OF_A_KIND * sum(map(len, kinds.values()))), 1)
    return list(filter(None, chain.from_iterable(zip_longest(*(some[:most] for some in kinds.values())))))
