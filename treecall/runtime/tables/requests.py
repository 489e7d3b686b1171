"""Defines what a statement needs of the run that it is part of: a way to read, within the run's budget."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.runtime.tree import NOT_THERE
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.table import Table
from treecall.tools.tool import Tool

_MOST_NOTES = 5
_NOT_UNDERSTOOD = (400, 422)


@dataclass(frozen=True, slots=True)
class Pages:
    """Holds the replies to one read, parsed, and without the fields that their source drops."""

    values: Sequence[Any] = ()
    path: Path | None = None
    """The pager took the rows to be at this path."""
    total: int | None = None
    status: int | None = None
    error: str = ""
    """This says why there are no values."""
    shortfall: str = ""
    """This says why the values do not have every row."""
    is_unsent: bool = False
    """The arguments did not fit the operation, so no request was made."""

    @property
    def is_missing(self) -> bool:
        return self.status in NOT_THERE

    @property
    def is_refused(self) -> bool:
        """Says whether the API, or its document, did not take the arguments."""
        return self.status in _NOT_UNDERSTOOD


WantsMore = Callable[[Pages], Awaitable[bool]]
"""This is given each page that is not the last, and says whether to read on."""


class Reads(Protocol):
    @property
    def left(self) -> int:
        """Says how many more requests the run may make."""

    async def read(
        self, tool: Tool, arguments: Mapping[str, Any], wants_more: WantsMore | None = None
    ) -> Pages: ...

    def check(self, call: Call) -> None:
        """Raises `InvalidCall` if a write's arguments do not fit its operation."""

    def dropped(self, table: Table) -> set[Path]:
        """Gives the fields that the source has taken out of the table's records that were read so far."""


class OverBudget(InvalidCall):
    def __init__(self, what: str, needed: int, left: int, fix: str) -> None:
        super().__init__(
            f"{what} would take about {needed:,} requests, and the run has {left:,} left. {fix}, "
            "or raise budget.tool_calls."
        )


class Notes:
    """Holds what the reader of a result has to know beside its rows."""

    def __init__(self) -> None:
        self.remarks: list[str] = []
        self.gaps: list[str] = []
        """Each gap says which rows may be missing, and why."""

    @property
    def said(self) -> tuple[str, ...]:
        gaps = list(dict.fromkeys(self.gaps))
        more = [f"{len(gaps) - _MOST_NOTES:,} more reads failed."] if gaps[_MOST_NOTES:] else []
        return (*gaps[:_MOST_NOTES], *more, *list(dict.fromkeys(self.remarks))[:_MOST_NOTES])
