"""Shows a plan as numbered text, for the terminal, a chat and an MCP client.

A short plan is shown in full. A long one is shortened, but every row is counted under its operation, and so
is every warning. The interface then has to say how to see the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treecall.api.row_numbers import named
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending, WaitingWrite

MOST_IN_FULL = 25
_MOST_LINES = 100
_MOST_SAMPLES = 5
_MOST_REMARKS = 20
_LINE_CHARS = 240


class PlanSection(NamedTuple):
    heading: str
    """These are our own words."""
    text: str
    """This quotes APIs and the model, so an interface has to keep it from passing for our words."""
    row: int = 0
    """This is the row's number, if the part is one row in full."""


@dataclass(frozen=True, slots=True)
class PlanText:
    pending: Pending

    @property
    def batch(self) -> Sequence[WaitingWrite]:
        return self.pending.batch

    @property
    def is_long(self) -> bool:
        return len(self.batch) > MOST_IN_FULL

    def parts(self, rows: Sequence[int] = ()) -> list[PlanSection]:
        """Shows these rows, or else the whole plan, at a length that a person can read."""
        shown = rows or range(1, len(self.batch) + 1)
        if len(shown) <= MOST_IN_FULL:
            parts = [self.in_full(row) for row in shown]
        else:
            parts = [*map(self.in_full, self._samples(shown)), self._lines(shown)]
        if rows or self.is_long:
            parts.append(self.overview())
        if self.pending.notes:
            parts.append(PlanSection("Before you decide", "\n".join(self.pending.notes)))
        return parts

    def in_full(self, row: int) -> PlanSection:
        write = self.batch[row - 1]
        return PlanSection(f"Write {row}", f"{write.remarks}\n\n{write.text}".strip(), row)

    def overview(self) -> PlanSection:
        """Counts the rows of each operation, and says which rows have each warning."""
        operations, remarks = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for row, write in enumerate(self.batch, 1):
            operations[f"{write.request.method} {write.tool}"].append(row)
            if write.remarks:
                remarks[write.remarks].append(row)
        lines = [f"{len(rows):,} x {name}: {named(rows)}" for name, rows in operations.items()]
        said = list(remarks.items())
        lines += (f"{named(rows).capitalize()}: {_one_line(text)}" for text, rows in said[:_MOST_REMARKS])
        if others := sorted(row for _, rows in said[_MOST_REMARKS:] for row in rows):
            lines.append(f"There are other warnings on {named(others)}.")
        return PlanSection("The whole plan", "\n".join(lines))

    def _samples(self, rows: Sequence[int]) -> list[int]:
        """Picks the first row of each operation."""
        firsts = {self.batch[row - 1].tool: row for row in reversed(rows)}
        return sorted(firsts.values())[:_MOST_SAMPLES]

    def _lines(self, rows: Sequence[int]) -> PlanSection:
        listed, unlisted = rows[:_MOST_LINES], rows[_MOST_LINES:]
        heading = f"{named(listed).capitalize()} in short"
        if unlisted:
            heading += f", with {named(unlisted)} not listed"
        lines = (f"{row}. {_one_line('  '.join(_gist(self.batch[row - 1])))}" for row in listed)
        return PlanSection(heading, "\n".join(lines))


def undo_heading(run: Run) -> str:
    return f"This undoes {run.undoes}." if run.undoes else ""


def indented(text: str) -> str:
    """Indents every line, so that nothing in a request can end its block and pass for our words."""
    return "\n".join(f"    {line}" for line in text.splitlines())


def _gist(write: WaitingWrite) -> Iterator[str]:
    yield f"{write.request.method} {write.request.url}"
    yield from (f"({one.name})" for one in write.names)
    yield from (f"{one.field}: {one.before} -> {one.after}" for one in write.changes)
    if write.request.body and not write.changes:
        yield write.request.body


def _one_line(text: str) -> str:
    line = " ".join(text[:_LINE_CHARS].splitlines())
    return f"{line}..." if text[_LINE_CHARS:] else line
