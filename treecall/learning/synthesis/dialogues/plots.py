"""Makes plots, which say what a dialogue is to be about.

A plot is settled before any model speaks, and verified afterwards.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from treecall.learning.synthesis.blueprints import Blueprint, by_domain
from treecall.learning.synthesis.teacher import Discarded
from treecall.tools.schema.json_schema import Schema

MIX = (
    "single",
    "no-tool",
    "parallel",
    "dependent",
    "missing-value",
    "single",
    "turns",
    "parallel",
    "program",
)
HARDEST = 3

_OTHER_TOOLS = ((0, 0, 1), (0, 0, 1, 2), (0, 1, 2, 3), (1, 2, 3, 4))
_CALLS = ((2,), (2, 2, 3), (2, 3, 3), (2, 3, 4))
_ODDS_OF_AN_OPTION = (0.2, 0.4, 0.6, 0.8)
_STYLES = (
    "as a short order",
    "as a question",
    "politely",
    "casually, with a few words on why",
    "in two sentences, the situation first",
    "without the words of the function's name",
)


@dataclass(frozen=True, slots=True)
class IntendedCall:
    """Holds one call that the user has in mind, which the simulation calls a wish."""

    tool: Blueprint
    stated: tuple[str, ...]
    """The user gives values for these parameters."""


@dataclass(frozen=True, slots=True)
class Plot:
    kind: str
    seed: str
    wishes: tuple[IntendedCall, ...]
    offered: tuple[Blueprint, ...]
    style: str
    withheld: str = ""
    """The user leaves this required parameter out, so it has to be asked for, or found by the first call."""
    later: IntendedCall | None = None
    """This is what the user goes on to ask."""
    is_whole: bool = True
    """If this is false, the dialogue stops at the assistant's first turn."""


class Plots:
    def __init__(self, tools: Sequence[Blueprint], seed: int, most_calls: int, finish: float) -> None:
        self.named = {tool.name: tool for tool in tools}
        self._tools = random.Random(seed).sample(tools, len(tools))
        by_size = sorted(self._tools, key=_size)
        self._simplest = [by_size[: ceil(len(tools) * (n + 1) / (HARDEST + 1))] for n in range(HARDEST + 1)]
        """These are the tools for parallel calls, by level.

        One message seldom states many values for each of several calls.
        """
        self._seed = seed
        self._most_calls = most_calls
        self._finish = finish
        self._families = by_domain(tools)
        self._chains = [
            (first, second, link)
            for first in self._tools
            for second in self._relatives(first)
            if (link := first.link_to(second))
        ]

    def plot(self, kind: str, nth: int, level: int) -> Plot:
        """Gives the nth plot of a kind, at a level of complexity. Raises `Discarded`."""
        # The same request, once with its tool and once without, costs one and shows what the difference is.
        like = "single" if kind == "no-tool" else kind
        draw = random.Random(seed := f"{self._seed} {like} {nth}")
        usable = self._simplest[level] if kind == "parallel" else self._tools
        tool = usable[(nth + MIX.index(like) * len(usable) // len(MIX)) % len(usable)]

        def wish(tool: Blueprint, without: str = "") -> IntendedCall:
            given = (
                n for n in tool.parameters if n in tool.required or draw.random() < _ODDS_OF_AN_OPTION[level]
            )
            return IntendedCall(tool, tuple(name for name in given if name != without))

        plot = Plot(kind, seed, (wish(tool),), (), draw.choice(_STYLES[: 3 + level]))
        if kind == "parallel":
            relatives = (one for one in self._relatives(tool) if _size(one) <= _size(usable[-1]))
            among = [tool, *relatives] if draw.random() < 0.5 else [tool]
            tools = draw.sample(among, len(among)) * 4
            calls = min(draw.choice(_CALLS[level]), self._most_calls)
            wishes = {one.name: wish(one) for one in among}
            plot = replace(plot, wishes=tuple(wishes[one.name] for one in tools[:calls]))
        elif kind == "program":
            plot = replace(plot, wishes=(IntendedCall(tool, tool.required),) * 3)
        elif kind == "dependent":
            if not self._chains:
                raise Discarded("plots", "no tool takes a value that another returns")
            first, second, link = self._chains[nth % len(self._chains)]
            plot = replace(plot, wishes=(wish(first), wish(second, link)), withheld=link)
        elif kind == "missing-value":
            withheld = draw.choice(tool.required)
            plot = replace(
                plot, wishes=(wish(tool, withheld),), withheld=withheld, later=IntendedCall(tool, (withheld,))
            )
        elif kind == "turns":
            plot = replace(plot, later=wish(draw.choice([tool, *self._relatives(tool)])))
        may_stop = kind in ("single", "parallel", "missing-value")
        is_whole = not may_stop or draw.random() < self._finish
        return replace(plot, offered=self._offered(plot, level, draw), is_whole=is_whole)

    def _offered(self, plot: Plot, level: int, draw: random.Random) -> tuple[Blueprint, ...]:
        needed = {one.tool.name: one.tool for one in (*plot.wishes, *filter(None, [plot.later]))}
        first, more = plot.wishes[0].tool, draw.choice(_OTHER_TOOLS[level])
        near = [tool for tool in self._relatives(first) if draw.random() < (level + 1) / 8]
        far = draw.sample(self._tools, min(len(self._tools), 12))
        others = {tool.name: tool for tool in (*near, *far) if tool.name not in needed}
        if plot.kind == "missing-value":  # There would be no need to ask.
            others = {name: tool for name, tool in others.items() if plot.withheld not in tool.returns}
        # As many tools when none fits as when one does, or their number would give the answer away.
        kept = [] if plot.kind == "no-tool" else list(needed.values())
        offered = [*kept, *list(others.values())[: more + (not kept)]]
        if not offered:
            raise Discarded("plots", "there is no other tool to offer")
        return tuple(draw.sample(offered, len(offered)))

    def _relatives(self, tool: Blueprint) -> list[Blueprint]:
        return [one for one in self._families[tool.domain] if one is not tool]


def _size(tool: Blueprint) -> int:
    return sum(_values_in(tool.parameters[name]) for name in tool.required)


def _values_in(schema: Schema) -> int:
    if isinstance(items := schema.get("items"), dict):
        return 2 * _values_in(items)
    return sum(map(_values_in, schema.get("properties", {}).values())) or 1
