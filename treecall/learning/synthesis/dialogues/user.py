"""The simulated user picks its values first and then words them, so that a request is concrete."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from treecall.learning.data.rule_verification import leaves, numbers_in
from treecall.learning.synthesis.dialogues.plots import IntendedCall, Plot
from treecall.learning.synthesis.teacher import Discarded, Job, Teacher
from treecall.models.dialects.dialect import Call
from treecall.tools.resources.words import words
from treecall.tools.schema.json_schema import Schema, closed

_KILN = "book_kiln(studio: str, hours: int) - Book a kiln."
_SPEAK = Job(
    "the user",
    "You play a person who wants something from an assistant. First make up realistic values for each "
    "numbered need. Then write the person's message, in everyday words. It covers every need and states "
    "every one of those values, with numbers in digits. It names no function.",
    (
        (
            f"{_KILN}\nNeeds: 1. book_kiln with studio, hours\nWrite it politely.",
            {
                "1": {"studio": "Mudlark", "hours": 9},
                "message": "Could you get me a kiln at Mudlark for 9 hours, please?",
            },
        ),
        (
            "honey_yield(hives: int, flower: str) - Estimate a harvest.\n"
            "Needs: 1. honey_yield with hives, flower 2. honey_yield with hives, flower\n"
            "Write it as a question.",
            {
                "1": {"hives": 4, "flower": "heather"},
                "2": {"hives": 15, "flower": "clover"},
                "message": "How much honey will 4 hives on heather give, and how much 15 on clover?",
            },
        ),
        (
            f"{_KILN}\nNeeds: 1. book_kiln with hours\nSay nothing about studio.\nWrite it as a short order.",
            {"1": {"hours": 6}, "message": "Reserve a kiln for 6 hours."},
        ),
    ),
    320,
)
_REWORD = Job(
    "the user's second try",
    "Write what a person would say to an assistant, in everyday words, to get these calls made. State every "
    "value of every call as it is written. Name no function.",
    (
        (
            '1. book_kiln(studio="Mudlark", hours=9)\n2. book_kiln(studio="Ember", hours=5)\n'
            "Write it politely.",
            {"message": "Could you get me a kiln at Mudlark for 9 hours, and one at Ember for 5?"},
        ),
        (
            '1. honey_yield(hives=4, flower="heather", apiary_id="AP-7")\nWrite it as a question.',
            {"message": "How much honey will my 4 hives on heather give at apiary AP-7?"},
        ),
    ),
    200,
)
_MESSAGE = {"type": "string", "minLength": 1}
_ENOUGH_WORDS = 2 / 3
"""A text value counts as stated with this share of its words, so "15 March 2024" states 2024-03-15."""
_MOST_ITEMS = 3
_HEAT = 0.8


@dataclass(frozen=True, slots=True)
class UserTurn:
    text: str
    wishes: tuple[IntendedCall, ...]
    values: tuple[dict[str, Any], ...]
    """This has the values for each wish."""

    @property
    def calls(self) -> list[Call]:
        return [Call(wish.tool.name, given) for wish, given in zip(self.wishes, self.values, strict=True)]


async def opening(teacher: Teacher, plot: Plot) -> UserTurn:
    first = plot.wishes[0].tool
    note = {
        "missing-value": f"Say nothing about {plot.withheld}.",
        "dependent": f"Need 2 uses the {plot.withheld} that need 1 finds. The person does not know it.",
        "program": _summing_up(plot),
    }.get(plot.kind, "")
    return await _speak(teacher, plot.wishes, [note, f"Write it {plot.style}."], (plot.seed, first.name))


async def going_on(teacher: Teacher, plot: Plot, earlier: UserTurn, reply: str) -> UserTurn:
    assert plot.later is not None
    order = "Write only the answer to that." if plot.withheld else "Write the next request, as a follow-up."
    notes = [f"The person said: {earlier.text}", f"The assistant said: {reply}", order]
    return await _speak(teacher, (plot.later,), notes, plot.seed, f"{earlier.text} {reply}")


def _summing_up(plot: Plot) -> str:
    returns = plot.wishes[0].tool.returns
    numbers = [name for name, schema in returns.items() if schema["type"] in ("integer", "number")]
    if numbers:
        return f"The person wants to know only which has the highest {numbers[0]}."
    return f"The person wants the {next(iter(returns))} of each, in one sorted list."


async def _speak(
    teacher: Teacher, wishes: tuple[IntendedCall, ...], notes: Sequence[str], seed: object, before: str = ""
) -> UserTurn:
    needs = (
        f"{number}. {wish.tool.name} with {', '.join(wish.stated) or 'no values'}"
        for number, wish in enumerate(wishes, 1)
    )
    lines = [*dict.fromkeys(wish.tool.line for wish in wishes), f"Needs: {' '.join(needs)}", *notes]
    values = {
        str(number): closed(**{name: _bounded(wish.tool.parameters[name]) for name in wish.stated})
        for number, wish in enumerate(wishes, 1)
    }
    schema = closed(**values, message=_MESSAGE)
    reply = await teacher.ask(_SPEAK, "\n".join(filter(None, lines)), schema, seed, _HEAT)
    said = UserTurn(reply["message"].strip(), wishes, tuple(reply[number] for number in values))
    if not _states_its_values(said, before):  # The assistant would spend its samples on guessing them.
        lines = [*(f"{number}. {call}" for number, call in enumerate(said.calls, 1)), *filter(None, notes)]
        reply = await teacher.ask(_REWORD, "\n".join(lines), closed(message=_MESSAGE), seed, 0)
        if not _states_its_values(said := replace(said, text=reply["message"].strip()), before):
            raise Discarded(_SPEAK.name, "the message leaves a value out")
    return said


def _states_its_values(said: UserTurn, before: str) -> bool:
    numbers, spoken = numbers_in(text := f"{before} {said.text}"), set(words(text))

    def is_stated(value: object) -> bool:
        if isinstance(value, str):
            return sum(word in spoken for word in words(value)) >= _ENOUGH_WORDS * len(words(value))
        return isinstance(value, bool) or not isinstance(value, int | float) or abs(value) in numbers

    return bool(said.text) and all(map(is_stated, leaves(list(said.values))))


def _bounded(schema: Schema) -> Schema:
    return schema | {"minItems": 1, "maxItems": _MOST_ITEMS} if schema["type"] == "array" else schema
