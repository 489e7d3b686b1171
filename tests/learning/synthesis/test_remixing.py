import random
import re
from collections import Counter
from dataclasses import replace

import pytest

from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.dialogues.openings import Opening, ValueSwapper
from treecall.learning.synthesis.dialogues.remixing import Remixer
from treecall.models.dialects.dialect import Call
from treecall.tools import Tool, slim_schema

TEXT = {"type": "string"}
TOOLS = [
    Blueprint(
        name=f"tool{n}",
        description="",
        domain=f"{n // 4}",
        abilities=(f"{n // 2}",),
        parameters={"town": TEXT, "days": {"type": "integer", "maximum": 9}, "note": TEXT, f"extra{n}": TEXT},
        required=("town", "days"),
        returns={"c": TEXT},
    )
    for n in range(12)
]


def opening(text, tool=TOOLS[0], **arguments):
    return Opening(text, (Call(tool.name, arguments),), {tool.name: tool})


OPENINGS = [
    opening(f"Do {tool.name} in '{town}' for 4 days.", tool, town=town, days=4)
    for tool, town in zip(TOOLS[::3], ["Oslo", "Lima", "La Paz", "Kyiv"], strict=True)
]


def remixes(most_calls=8):
    tools = {one.name: Tool(name=one.name, source="", method="GET", path="") for one in TOOLS}
    return list(Remixer(TOOLS, tools, most_calls, 0).remixes(OPENINGS, 100))


def asked_for(text):
    return [
        (name, {"town": town, "days": int(count)})
        for name, towns, days in re.findall(r"[Dd]o (\w+) in (.*?) for (.*?) days\.", text)
        for town in re.findall("'(.*?)'", towns)
        for count in re.findall(r"\d+", days)
    ]


def test_a_remix_makes_just_the_calls_that_its_words_ask_for_in_the_order_of_the_grammar():
    met = [tree for tree in remixes() if tree.ends[0].turn.calls]

    assert {1, 2, 3, 4} <= {len(tree.ends[0].turn.calls) for tree in met}
    for tree in met:
        calls, tools = tree.ends[0].turn.calls, {tool.name: slim_schema(tool) for tool in tree.tools}
        assert [(call.name, call.arguments) for call in calls] == asked_for(tree.conversation[0].content)
        for call in calls:
            assert [*call.arguments] == [n for n in tools[call.name]["properties"] if n in call.arguments]
            assert call.arguments["days"] <= 9


def test_only_the_fit_of_a_tool_tells_a_refusal():
    spare = {True: Counter(), False: Counter()}
    for tree in remixes():
        meant = {int(name[4:]) for name, _ in asked_for(tree.conversation[0].content)}
        offered, is_met = {int(tool.name[4:]) for tool in tree.tools}, bool(tree.ends[0].turn.calls)
        spare[is_met][len(offered) - len(meant)] += 1
        assert {n for n in offered if n // 2 in {m // 2 for m in meant}} == (meant if is_met else set())

    assert spare[True].keys() == spare[False].keys()


def test_a_student_of_one_call_a_turn_is_never_taught_more():
    assert {len(tree.ends[0].turn.calls) for tree in remixes(most_calls=1)} == {0, 1}


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("Come on 2024-03-05, at 5:30.", {"days": 5}),
        ("3 rooms for 3 days.", {"days": 3}),
        ("Go to 7 Mill Lane.", {"days": 7, "note": "7 Mill Lane"}),
        ("Go to Rome.", {"town": "Rome", "note": "Rome"}),
        ("Go to Rome.", {"town": "Rome", "note": ["Rome"]}),
        ("Pay $50.00 for order 50.", {"days": 50}),
        ("At -5 degrees.", {"days": -5}),
        ("At -5 degrees.", {"days": 5}),
        ("Within 1e-05.", {"days": 1e-05}),
        ("For March 15, 2024.", {"days": 2024, "note": "2024-03-15"}),
        ("Find us a hotel in America.", {"town": "US"}),
        ("Is it true?", {"note": True}),
        ("Anywhere.", {"town": ""}),
    ],
)
def test_a_value_that_does_not_stand_alone_is_left_as_it_is(text, arguments):
    one, values = opening(text, **arguments), ValueSwapper(OPENINGS)

    for draw in map(random.Random, range(10)):
        assert values.swapped(one, draw) == one == values.listed(one, 8, draw)


def test_a_number_that_two_calls_share_is_left_as_it_is():
    one = opening("Book 2 rooms here, and two there.", days=2)
    one = replace(one, calls=(*one.calls, Call(TOOLS[0].name, {"days": 2, "note": "elsewhere"})))

    assert all(ValueSwapper([]).swapped(one, draw) == one for draw in map(random.Random, range(10)))


def test_a_choice_of_numbers_is_kept_to():
    tool = TOOLS[0].model_copy(update={"parameters": {"days": {"type": "integer", "enum": [1, 7, None]}}})
    listed = ValueSwapper([]).listed(opening("For 7 days.", tool, days=7), 8, random.Random(0))

    assert (listed.text, [call.arguments["days"] for call in listed.calls]) == ("For 7 and 1 days.", [7, 1])
