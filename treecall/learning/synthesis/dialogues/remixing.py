"""More first turns from those that the teacher has played, at no cost to it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from treecall.learning.data.trees import Tree
from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.dialogues.playing import Exchange
from treecall.models.dialects.dialect import Call, Turn
from treecall.models.engines.engine import Message
from treecall.runtime import Result
from treecall.tools import Tool

_JOINS = (" ", " ", "\n", " Also: ", " And one more thing. ")
_OTHER_TOOLS = (0, 0, 1, 2, 3)
_ODDS_OF_A_JOIN = 0.5
_MOST_COMPARED = 200


@dataclass(frozen=True, slots=True)
class Opening:
    """A request, and the turn that met it."""

    text: str
    turn: Turn
    meant: tuple[Blueprint, ...]
    """The tool for each thing that it asks for, on offer or not."""
    labels: Mapping[str, str]
    built_in: tuple[Tool, ...]

    @classmethod
    def of(cls, exchange: Exchange) -> "Opening | None":
        """None if its turn needs a result, or asks for a value, which another tool might supply."""
        tree, turn = exchange.tree, exchange.path[0].turn
        if turn is None or tree.labels["kind"] not in ("single", "parallel", "turns", "no-tool"):
            return None
        meant = tuple(wish.tool for wish in exchange.said.wishes)
        built_in = tuple(tool for tool in tree.tools if tool.built_in)
        return cls(exchange.said.text, turn, meant, tree.labels, built_in)

    @property
    def domains(self) -> set[str]:
        return {tool.domain for tool in self.meant}


@dataclass(frozen=True, slots=True)
class Remixer:
    """The tools that it adds are of other domains than the request, so no judge has to see if one fits.

    A request that is refused is joined as often, and gets as many tools, as one that is met. Otherwise a
    student learns to decide by counting them.
    """

    blueprints: Sequence[Blueprint]
    tools: Mapping[str, Tool]
    most_calls: int
    seed: int

    def remixes(self, openings: Sequence[Opening], times: int) -> Iterator[Tree]:
        draw = random.Random(self.seed)
        for opening in [*openings] * times:
            partner = self._partner(opening, openings, draw) if draw.random() < _ODDS_OF_A_JOIN else None
            parts = [opening, partner] if partner else [opening]
            calls = tuple(call for part in parts for call in part.turn.calls)
            if offered := self._offered(calls, parts, draw):
                text = draw.choice(_JOINS).join(part.text for part in parts)
                tree = Tree((Message("user", text),), (*(self.tools[n] for n in offered), *opening.built_in))
                turn = replace(opening.turn, calls=calls)
                tree.ends.append(tree.grow(tree.root, turn, [Result("", ok=True)] * len(calls)))
                kind = "parallel" if partner and calls else opening.labels["kind"]
                tree.labels = {**opening.labels, "kind": f"{kind}, remixed", "offered": " ".join(offered)}
                yield tree

    def _partner(self, opening: Opening, openings: Sequence[Opening], draw: random.Random) -> Opening | None:
        """Half the time of the same domain, if there is one."""
        own = set(map(str, opening.turn.calls))
        fitting = [
            one
            for one in draw.sample(openings, min(len(openings), _MOST_COMPARED))
            if one is not opening and one.turn.kind == opening.turn.kind
            if len(opening.meant + one.meant) <= self.most_calls and own.isdisjoint(map(str, one.turn.calls))
        ]
        near = [one for one in fitting if one.domains & opening.domains] if draw.random() < 0.5 else []
        return next(iter(near or fitting), None)

    def _offered(self, calls: Sequence[Call], parts: Sequence[Opening], draw: random.Random) -> list[str]:
        some = draw.sample(self.blueprints, min(len(self.blueprints), _MOST_COMPARED))
        others = [tool.name for tool in some if not any(tool.domain in part.domains for part in parts)]
        withheld = () if calls else {tool.name for part in parts for tool in part.meant}
        more = draw.choice(_OTHER_TOOLS) + len(withheld)
        offered = list(dict.fromkeys([*(call.name for call in calls), *others[:more]]))
        return draw.sample(offered, len(offered))
