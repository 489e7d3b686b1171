"""Simulates the assistant, who is told what kind of turn to take but not the tools or values meant."""

import ast
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.teacher import Discarded, Job, Teacher, list_of
from treecall.models.dialects.dialect import Call, Turn
from treecall.models.dialects.programs import as_call
from treecall.tools.schema.json_schema import closed

_TEXT = {"type": "string", "minLength": 1}
_KILN = "book_kiln(studio: str, hours: int, shelves?: int) - Book a kiln."
_HONEY = "honey_yield(hives: int, flower: str) - Estimate a harvest."


def _honey(hives: int, flower: str) -> dict[str, object]:
    return {"name": "honey_yield", "arguments": {"hives": hives, "flower": flower}}


_CALL = Job(
    "the assistant's calls",
    "Make the calls that the user's last message needs now: one for each thing asked. Take values from the "
    "conversation, as they are written. Give an optional argument (marked ?) only if the user did.",
    (
        (
            f"{_HONEY}\n{_KILN}\n\nUser: I need a kiln at Mudlark for 9 hours.",
            {"calls": [{"name": "book_kiln", "arguments": {"studio": "Mudlark", "hours": 9}}]},
        ),
        (
            f"{_HONEY}\n\nUser: What will 4 hives on heather give, and 15 on clover?",
            {"calls": [_honey(4, "heather"), _honey(15, "clover")]},
        ),
    ),
    300,
)
_PROGRAM = Job(
    "the assistant's programs",
    "Write a short Python program that calls the functions by keyword and prints what the user asks for. "
    "Each function returns a dict.",
    (
        (
            f"{_HONEY} Returns kilos.\n\nUser: Which gives more, 4 hives on heather or 3 on lime?",
            {
                "code": "kilos = {}\nfor hives, flower in [(4, 'heather'), (3, 'lime')]:\n"
                "    kilos[flower] = honey_yield(hives=hives, flower=flower)['kilos']\n"
                "print(max(kilos, key=kilos.get), kilos)"
            },
        ),
    ),
    300,
)
_SAY = Job(
    "the assistant's words",
    "You are the assistant. Write one short sentence to the user, as you are told. Make nothing up.",
    (
        (
            'User: What will 4 hives on lime give?\nhoney_yield(hives=4, flower="lime") -> {"kilos":62}\n'
            "Answer from the results.",
            {"text": "They should give about 62 kilos."},
        ),
        ("User: Reserve a kiln for 6 hours.\nAsk for: studio", {"text": "At which studio?"}),
        (
            "User: Sell my 3 old looms on the market.\nSay what no tool here can do.",
            {"text": "No tool here can sell looms."},
        ),
    ),
    120,
)
_HEAT = 0.7


@dataclass(frozen=True, slots=True)
class Vote:
    turn: Turn
    outvoted: tuple[Turn, ...] = ()


@dataclass(frozen=True, slots=True)
class Assistant:
    teacher: Teacher
    agree: int
    samples: int

    async def calls(
        self, tools: Sequence[Blueprint], history: str, most: int, seed: str, meant: Sequence[Call]
    ) -> Vote:
        """Votes on the next calls. Those that the user `meant` are not shown, and so count as one sample."""
        text = "\n".join([*(tool.line for tool in tools), "", history])
        options = [
            closed(
                name={"const": tool.name},
                arguments=tool.schema_of_arguments | {"additionalProperties": False},
            )
            for tool in tools
        ]
        schema = closed(calls=list_of({"anyOf": options}, 1, most))

        async def sample(number: int) -> Turn:
            reply = await self.teacher.ask(_CALL, text, schema, (seed, number), _HEAT if number else 0)
            return Turn("call", calls=tuple(Call(one["name"], one["arguments"]) for one in reply["calls"]))

        return await self._vote(_CALL, sample, gist_of_calls, [Turn("call", calls=tuple(meant))])

    async def program(self, tools: Sequence[Blueprint], history: str, seed: str) -> Vote:
        text = "\n".join([*(tool.line_with_reply for tool in tools), "", history])

        async def sample(number: int) -> Turn:
            reply = await self.teacher.ask(
                _PROGRAM, text, closed(code=_TEXT), (seed, number), _HEAT if number else 0
            )
            return Turn("call", calls=(as_call(reply["code"].strip()),))

        return await self._vote(_PROGRAM, sample, lambda turn: _gist_of_program(turn, tools, history))

    async def answer(self, history: str) -> Vote:
        return Vote(Turn("answer", text=await self._say(history, "Answer from the results.")))

    async def question(self, history: str, tool: Blueprint, missing: str) -> Vote:
        about = tool.parameters[missing].get("description")
        order = f"Ask for: {missing}" + (f" ({about})" if about else "")
        return Vote(Turn("question", text=await self._say(history, order)))

    async def refusal(self, history: str) -> Vote:
        return Vote(Turn("give_up", text=await self._say(history, "Say what no tool here can do.")))

    async def _say(self, history: str, order: str) -> str:
        """Has the teacher say something, with no vote, since two wordings of one thing never agree."""
        reply = await self.teacher.ask(_SAY, f"{history}\n{order}", closed(text=_TEXT), 0, 0)
        return str(reply["text"]).strip()

    async def _vote(
        self,
        job: Job,
        sample: Callable[[int], Awaitable[Turn]],
        gist: Callable[[Turn], str],
        cast: Sequence[Turn] = (),
    ) -> Vote:
        """Draws samples only until enough agree, or no longer can."""
        votes, turns = Counter(map(gist, cast)), dict[str, Turn]()
        failure = Discarded(job.name, "the samples did not agree")
        for number in range(self.samples):
            if max(votes.values(), default=0) + self.samples - number < self.agree:
                break
            try:
                turn = await sample(number)
                key = gist(turn)
            except Discarded as discarded:
                failure = discarded
                continue
            turns.setdefault(key, turn)
            votes[key] += 1
            if votes[key] >= self.agree:
                return Vote(turns.pop(key), tuple(turns.values()))
        raise failure


def gist_of_calls(turn: Turn) -> str:
    return str(sorted(json.dumps([call.name, _plain(call.arguments)], sort_keys=True) for call in turn.calls))


def _plain(value: Any) -> Any:
    """Normalises a value, so that neither a word's case nor a number's spelling counts as a disagreement."""
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.casefold().strip() if isinstance(value, str) else value


def _gist_of_program(turn: Turn, tools: Sequence[Blueprint], history: str) -> str:
    """Sums a program up by the tools that it uses, and the values that it takes from the conversation."""
    try:
        nodes = list(ast.walk(ast.parse(turn.calls[0].arguments["code"])))
    except (SyntaxError, ValueError, RecursionError):
        raise Discarded(_PROGRAM.name, "it is not Python") from None
    used = {node.id for node in nodes if isinstance(node, ast.Name)} & {tool.name for tool in tools}
    values = set(nodes).difference(*map(_wording_in, nodes))
    constants = {str(_plain(node.value)) for node in values if isinstance(node, ast.Constant)}
    return str((sorted(used), sorted(one for one in constants if one and one in history.casefold())))


def _wording_in(node: ast.AST) -> Sequence[ast.AST]:
    """Gives the parts that label output or pick a field.

    They may echo the request, but are no values of it.
    """
    match node:
        case ast.JoinedStr(values=parts) | ast.Call(func=ast.Name(id="print"), args=parts):
            return parts
        case ast.Subscript(slice=key) | ast.Call(func=ast.Attribute(attr="get"), args=[key, *_]):
            return [key]
    return []
