"""Plots success against tokens per solved task, as SVG."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from treecall.evaluation.report import Summary

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 640, 64, 604, 44, 344
_LEGEND_TOP, _LEGEND_ROW = 412, 22
# Okabe and Ito's, which the colour-blind can tell apart. Numbers tell the rest.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def plot(variants: Sequence[Summary]) -> str:
    most = max((one.per_solved.tokens for one in variants if one.per_solved), default=0)
    step = _round_step(max(most, 5) / 5)
    limit = step * (int(most * 1.05 / step) + 1)
    height = _LEGEND_TOP + _LEGEND_ROW * len(variants)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{_WIDTH}" height="{height}" fill="white"/>',
        *_axes(step, limit),
    ]
    for index, one in enumerate(variants):
        colour, row = _COLOURS[index % len(_COLOURS)], _LEGEND_TOP + _LEGEND_ROW * index
        label = f"{one.variant}: {one.solved} of {one.scored} solved"
        parts += [_marker(_LEFT, row, index, colour), _text(_LEFT + 16, row + 4, label, "start")]
        if one.success and one.per_solved:
            x = _x(one.per_solved.tokens / limit)
            parts.append(_line(x, _y(one.success.low), x, _y(one.success.high), colour, 2))
            parts.append(_marker(x, _y(one.success.value), index, colour))
    return "\n".join([*parts, "</svg>\n"])


def _round_step(least: float) -> int:
    power: int = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _axes(step: int, limit: int) -> Iterator[str]:
    yield _text(_LEFT, _TOP - 20, "Tasks solved, with 95% intervals", "start")
    for percent in range(0, 101, 20):
        y = _y(percent / 100)
        yield _line(_LEFT, y, _RIGHT, y, "#dddddd" if percent else "#555555")
        yield _text(_LEFT - 8, y + 4, f"{percent}%", "end")
    for tokens in range(0, limit + 1, step):
        x = _x(tokens / limit)
        yield _line(x, _BOTTOM, x, _BOTTOM + 5, "#555555")
        yield _text(x, _BOTTOM + 20, f"{tokens:,}")
    yield _text(_x(0.5), _BOTTOM + 42, "Tokens per solved task (uncached prompt plus completion)")


def _x(share: float) -> float:
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = "#222222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def _marker(x: float, y: float, index: int, colour: str) -> str:
    number = _text(x, y + 4.5, str(index + 1), colour="white")
    return f'<circle cx="{x}" cy="{y}" r="9" fill="{colour}"/>{number}'
