"""Holds what a person has decided about a plan, in the form in which the runtime takes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from treecall.runtime.access import OPEN, Access
from treecall.runtime.log.waiting import WaitingWrite
from treecall.runtime.service import Runtime


@dataclass(frozen=True, slots=True)
class Decision:
    ids: Sequence[str]
    approve: bool
    refuse_rest: bool = False

    @classmethod
    def refusing(cls, batch: Sequence[WaitingWrite]) -> Self:
        return cls([write.id for write in batch], approve=False)

    @classmethod
    def approving(cls, batch: Sequence[WaitingWrite], leaving_out: Iterable[int] = ()) -> Self:
        """Approves all but the rows with these numbers. Leaving every row out refuses the plan."""
        left_out = set(leaving_out)
        kept = [write.id for row, write in enumerate(batch, 1) if row not in left_out]
        if not kept:
            return cls.refusing(batch)
        return cls(kept, approve=True, refuse_rest=bool(left_out))

    async def give(
        self, runtime: Runtime, run: str, *, reason: str = "", access: Access = OPEN, by: str | None = None
    ) -> None:
        await runtime.decide(
            run,
            *self.ids,
            approve=self.approve,
            refuse_rest=self.refuse_rest,
            reason=reason,
            access=access,
            by=by,
        )
