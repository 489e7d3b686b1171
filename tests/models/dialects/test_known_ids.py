import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.models.dialects.dialect import Call, Step, Transcript, Turn
from treecall.models.dialects.json_turns import Constrained
from treecall.models.dialects.known_ids import numbers_seen
from treecall.models.engines.engine import Message
from treecall.tools import Tool

NUMBER = {"type": "integer"}


def tool(name, required, **fields):
    schema = {"type": "object", "properties": fields, "required": required}
    return Tool(name=name, source="shop", method="GET", path="/", schema=schema)


TOOLS = (
    tool("get_item", ["itemId"], itemId=NUMBER),
    tool("list_items", [], shelf_id={"anyOf": [NUMBER, {"type": "null"}]}, limit=NUMBER),
)


def transcript(task, *results):
    steps = tuple(Step(Turn("call", calls=(Call("list_items"),)), (text,)) for text in results)
    return Transcript((Message("user", task),), TOOLS, steps)


def allowed(task, *results, grounded=True):
    schema = Constrained(1, grounded).next_turn(transcript(task, *results), ()).schema
    calls = (one["properties"] for one in schema["anyOf"][0]["properties"]["calls"]["items"]["anyOf"])
    return {call["name"]["const"]: call["arguments"]["properties"] for call in calls}


def test_with_no_number_in_sight_no_id_can_be_given():
    assert allowed("Show the lamp.") == {"list_items": {"limit": NUMBER}}
    assert "get_item" in allowed("Show the lamp.", grounded=False)


@pytest.mark.parametrize(
    ("texts", "ids"),
    [
        (["Zeig mir Artikel #7."], [7]),
        (["商品7を見せて"], [7]),
        (["Show the lamp.", '[{"id":41,"at":"2024-01-02T10:30:00","lat":3.25,"code":"A7"}]'], [41]),
        (["Show item 7.", 'HTTP 404: "no item 9"'], [7]),
    ],
)
def test_an_id_is_one_of_the_numbers_seen(texts, ids):
    tools = allowed(*texts)

    assert tools["get_item"]["itemId"]["enum"] == tools["list_items"]["shelf_id"]["enum"] == ids
    assert tools["list_items"]["limit"] == NUMBER


@given(st.lists(st.integers(0, 2**63), unique=True))
def test_every_id_of_a_result_is_seen(ids):
    result = json.dumps([{"id": one, "also": [one, one]} for one in ids], separators=(",", ":"))

    assert numbers_seen(transcript("Show them.", result)) == ids
