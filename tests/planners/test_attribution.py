import json
import random

import pytest

from treecall.models.dialects.dialect import Call, Turn
from treecall.planners.attribution import mixup
from treecall.runtime import Node, Result
from treecall.tools import Request, Tool

PATHS = {"find": "/towns", "town": "/towns/{id}", "region": "/regions/{code}"}
TOOLS = {
    name: Tool(name=name, source="s", method="GET", path=path, outputs=("people",))
    for name, path in PATHS.items()
}
ROWS = "find", {"data": [{"name": "Alby", "people": 5200}, {"name": "Borg", "people": 1340}]}
FOUND = "find", [{"id": 7, "name": "Borg", "region": "NW"}]
REGION = "region", {"code": "NW", "name": "Northwest", "people": 8812345, "language": "Frisian"}
TASK = "How many live in Borg?"


def judged(task, answer, *replies):
    node, request = Node(), Request(source="s", method="GET", url="/")
    for tool, reply in replies:
        result = Result(json.dumps(reply), ok=True, request=request)
        node = Node(node.id + 1, node, Turn("call", calls=(Call(tool),)), (result,))
    return mixup(Node(node.id + 1, node, Turn("answer", text=answer)), task, TOOLS)


@pytest.mark.parametrize("answer", ["Borg has 5,200 people.", "5200"])
def test_a_value_from_another_row_is_put_right(answer):
    wrong = judged(TASK, answer, ROWS)

    assert wrong.in_hand
    assert wrong.hint == "5200 is the people of Alby, not of Borg. The people of Borg is 1340."


@pytest.mark.parametrize("answer", ["Borg has 8812345 people.", "Borg, in the Northwest, has 881,234."])
def test_a_number_from_another_kind_of_record_needs_a_call(answer):
    wrong = judged(f"{TASK} It is in the Northwest.", answer, FOUND, REGION)

    assert (wrong.in_hand, wrong.hint) == (False, "8812345 is the people of Northwest, not of Borg.")


@pytest.mark.parametrize(
    ("task", "answer", "replies"),
    [
        (TASK, "Borg has 1340 people.", [ROWS]),
        ("Which town is larger than Borg?", "Alby, with 5200.", [ROWS]),
        ("Which is larger, Alby or Borg?", "The first, with 5200.", [ROWS]),
        ("How many live in the largest town?", "5200.", [ROWS]),
        ("How many live in the region of Borg?", "Borg's region has 8812345.", [FOUND, REGION]),
        ("What is the most apart from Borg?", "5200.", [ROWS]),
        (
            "How many schools has Borg?",
            "3.",
            [("find", [{"id": 3, "name": "Alby"}, {"id": 7, "name": "Borg"}])],
        ),
        (
            "How much aid went to Borg?",
            "Borg got 250.",
            [FOUND, ("region", {"name": "Northwest", "aid": 250})],
        ),
        ("What do they speak in Borg?", "In Borg they speak Frisian.", [FOUND, REGION]),
        (TASK, "Borg has 1340.", [FOUND, REGION, ("town", {"name": "Borg", "people": 1340})]),
    ],
)
def test_a_sound_answer_is_left_alone(task, answer, replies):
    assert judged(task, answer, *replies) is None


def test_the_named_row_s_own_value_is_never_doubted():
    draw = random.Random(0)
    values = [0, 1, 2.5, -3, "", "x", "on hold", None, True, [], ["a:b"], {"name": "inner"}]
    for _ in range(300):
        rows = [{"id": f"r{n}", "one": draw.choice(values), "two": draw.choice(values)} for n in range(4)]
        row = draw.choice(rows)
        assert judged(f"What is set for {row['id']}?", f"It is {row['one']}.", ("find", rows)) is None
