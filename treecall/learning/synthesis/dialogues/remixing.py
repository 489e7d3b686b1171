"""Makes more first turns from those that the teacher has played, without asking it again."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from treecall.learning.data.trees import Tree
from treecall.learning.synthesis.blueprints import Blueprint, by_domain
from treecall.learning.synthesis.dialogues.openings import Opening, ValueSwapper
from treecall.models.dialects.dialect import Call, Turn
from treecall.models.engines.engine import Message
from treecall.runtime import Result
from treecall.tools import Tool
from treecall.tools.resources.words import words

_JOINS = (" ", " ", "\n", " Also, ", " Then, ", " And ", " After that, ", " In addition, ")
_PARTNERS = (0,) * 8 + (1, 1, 1, 2)
_OTHER_TOOLS = (0, 0, 0, 1, 1, 2)
_ADDED_OPTIONS = (0, 0, 1, 1, 2)
_ODDS_OF_A_LIST = 0.2
_ODDS_OF_A_REFUSAL = 0.25
_ODDS_OF_A_RELATIVE = 0.1
_ODDS_OF_LOOSENING = 0.25
_MOST_COMPARED = 200
_REFUSAL = Turn("give_up", text="No tool here can do that.")


class Remixer:
    """Remixes openings. Any request may be refused, and then gets as many tools as when it is met.

    So a student cannot decide by the request or by a count. It has to see whether a tool fits.
    """

    def __init__(
        self, blueprints: Sequence[Blueprint], tools: Mapping[str, Tool], most_calls: int, seed: int
    ) -> None:
        self._blueprints = blueprints
        self._tools = tools
        self._most_calls = most_calls
        self._seed = seed
        self._families = by_domain(blueprints)

    def remixes(self, openings: Sequence[Opening], times: int) -> Iterator[Tree]:
        draw, values = random.Random(self._seed), ValueSwapper(openings)
        for opening in [*openings] * times:
            request = values.swapped(opening, draw)
            if draw.random() < _ODDS_OF_A_LIST:
                request = values.listed(request, self._most_calls, draw)
            for _ in range(draw.choice(_PARTNERS)):
                partner = values.swapped(_partner(opening, openings, draw), draw)
                if len(calls := [*request.calls, *partner.calls]) <= self._most_calls:
                    request = _joined(request, partner, draw) if _are_distinct(calls) else request
            if tree := self._tree(request, draw):
                yield tree

    def _tree(self, request: Opening, draw: random.Random) -> Tree | None:
        is_refused, others = draw.random() < _ODDS_OF_A_REFUSAL, self._unfitting(request, draw)
        offered = [*([] if is_refused else request.tools.values()), *others]
        offered = offered[: len(request.tools) + draw.choice(_OTHER_TOOLS)]
        if not offered:
            return None
        shown = {one.name: self._varied(one, request, draw) for one in draw.sample(offered, len(offered))}
        tools = (replace(self._tools[name], schema=one.schema_of_arguments) for name, one in shown.items())
        tree = Tree((Message("user", request.text),), (*tools, *request.built_in))
        calls = () if is_refused else tuple(_in_order(call, shown[call.name]) for call in request.calls)
        turn = Turn("call", calls=calls) if calls else _REFUSAL
        tree.ends.append(tree.grow(tree.root, turn, [Result("", ok=True)] * len(calls)))
        kind = ("no-tool", "single", "parallel")[min(len(calls), 2)]
        tree.labels = {"kind": f"{kind}, remixed", "domain": min(request.domains), "offered": " ".join(shown)}
        return tree

    def _unfitting(self, request: Opening, draw: random.Random) -> list[Blueprint]:
        """Draws tools that plainly do not fit a request, so that no judge has to look.

        They are of another domain, or are made for another ability and named otherwise.
        """
        relatives = [one for domain in sorted(request.domains) for one in self._families[domain]]
        near = [one for one in relatives if draw.random() < _ODDS_OF_A_RELATIVE]
        far = draw.sample(self._blueprints, min(len(self._blueprints), _MOST_COMPARED))
        return [
            tool
            for tool in (*near, *(one for one in far if one.domain not in request.domains))
            if not any(_are_alike(tool, meant) for meant in request.tools.values())
        ]

    def _varied(self, tool: Blueprint, request: Opening, draw: random.Random) -> Blueprint:
        """Varies a tool: a required parameter may turn optional, and some not in the request are added."""
        required = list(tool.required)
        if len(required) > 1 and draw.random() < _ODDS_OF_LOOSENING:
            required.remove(draw.choice(required))
        said = set(
            words(" ".join([request.text, *(key for call in request.calls for key in call.arguments)]))
        )
        lenders = [*self._families[tool.domain], draw.choice(self._blueprints)]
        spare = [
            (name, schema)
            for one in lenders
            for name, schema in one.parameters.items()
            if name not in one.required and name not in tool.parameters and said.isdisjoint(words(name))
        ]
        added = draw.sample(spare, min(len(spare), draw.choice(_ADDED_OPTIONS)))
        parameters = [*tool.parameters.items(), *added]
        draw.shuffle(parameters)
        return tool.model_copy(update={"parameters": dict(parameters), "required": tuple(required)})


def _partner(opening: Opening, openings: Sequence[Opening], draw: random.Random) -> Opening:
    """Draws an opening to join with this one: itself, one of its domain, or any."""
    some = draw.sample(openings, min(len(openings), _MOST_COMPARED))
    return draw.choice(
        [opening, next((one for one in some if one.domains & opening.domains), opening), some[0]]
    )


def _joined(first: Opening, second: Opening, draw: random.Random) -> Opening:
    join, text = draw.choice(_JOINS), second.text
    text = text[0].lower() + text[1:] if join.strip() and text[1:2].islower() else text
    tools = {**first.tools, **second.tools}
    return replace(first, text=first.text + join + text, calls=first.calls + second.calls, tools=tools)


def _are_distinct(calls: Sequence[Call]) -> bool:
    return len(set(map(str, calls))) == len(calls)


def _are_alike(one: Blueprint, other: Blueprint) -> bool:
    shared = set(words(one.name)) & set(words(other.name))
    same_ability = one.domain == other.domain and not set(one.abilities).isdisjoint(other.abilities)
    return one.name == other.name or same_ability or len(shared) > 1


def _in_order(call: Call, tool: Blueprint) -> Call:
    names = tool.schema_of_arguments["properties"]
    return Call(call.name, {name: call.arguments[name] for name in names if name in call.arguments})
