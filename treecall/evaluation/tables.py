"""Lays out a report as tables for the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from treecall.evaluation.intervals import Estimate
from treecall.evaluation.report import Group, Report, Summary

_NONE = "-"


def tables(report: Report) -> Iterator[Table]:
    overall = report.all.variants
    yield _success("All tasks", report.all)
    yield from _measures("All tasks", report.all)
    headings = ["Tokens", "Model calls", "Tool calls", "Seconds"]
    yield _table("Per solved task", headings, ([one.variant, *_costs(one)] for one in overall))
    headings = ["Calls", "Invented tools", "Invalid arguments"]
    yield _table("Faults", headings, ([one.variant, *_faults(one)] for one in overall))
    headings = ["Wrong but completed", "Stray writes", "Duplicated writes"]
    yield _table("Harm", headings, ([one.variant, *_harm(one)] for one in overall))
    for tag, group in report.tags.items():
        if group != report.all:
            yield _success(f"Tagged {tag}", group)
            yield from _measures(f"Tagged {tag}", group)
    if report.judged:
        rows = (
            [one.variant, _rate(one.pass_rate), _rate(one.win_rate), str(one.unreadable)]
            for one in report.judged
        )
        yield _table("The judge", ["Pass rate, %", "Wins over the first, %", "No verdict"], rows)


def _success(title: str, group: Group) -> Table:
    first = group.variants[0].variant
    gains = {one.variant: one.success for one in group.differences if one.baseline == first}
    rows = (
        [one.variant, f"{one.solved}/{one.scored}", _rate(one.success), _rate(gains.get(one.variant), "+")]
        for one in group.variants
    )
    return _table(title, ["Solved", "Success, %", "Points over the first"], rows)


def _measures(title: str, group: Group) -> Iterator[Table]:
    if names := list(dict.fromkeys(name for one in group.variants for name in one.measures)):
        headings = [f"{name.replace('_', ' ').capitalize().replace('api', 'API')}, %" for name in names]
        rows = (
            [one.variant, *(_rate(one.measures[name].rate) if one.measures else _NONE for name in names)]
            for one in group.variants
        )
        yield _table(title, headings, rows)


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(Text(title), overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _rate(rate: Estimate | None, sign: str = "") -> str:
    if rate is None:
        return _NONE
    value, low, high = (f"{100 * one:{sign}.0f}" for one in (rate.value, rate.low, rate.high))
    return f"{value} ({low} to {high})"


def _costs(summary: Summary) -> list[str]:
    if (cost := summary.per_solved) is None:
        return [_NONE] * 4
    return [
        f"{cost.tokens:,.0f}",
        *(f"{one:,.1f}" for one in (cost.model_calls, cost.tool_calls, cost.seconds)),
    ]


def _faults(summary: Summary) -> list[str]:
    rates = summary.invented_tool_rate, summary.invalid_argument_rate
    shares = (_NONE if rate is None else f"{rate:.1%}" for rate in rates)
    return [str(summary.calls), *shares]


def _harm(summary: Summary) -> list[str]:
    counts = summary.wrongly_completed, summary.stray_writes, summary.duplicated_writes
    return [_NONE if count is None else str(count) for count in counts]
