import json

import pytest

from treecall.errors import InvalidCall
from treecall.tools.schema.read_only_fields import note_on_left_out

BODY = {
    "required": ["count"],
    "properties": {
        "count": {"type": "integer", "minimum": 0, "exclusiveMinimum": True},
        "code": {"type": "string"},
        "note": {"type": "string", "nullable": True},
        "flag": {"type": "boolean"},
        "units": {"type": "string", "enum": ["metric", "imperial"]},
        "ids": {"type": "array", "items": {"type": "integer"}},
        "owner": {"oneOf": [{"type": "integer"}, {"type": "object", "required": ["name"]}]},
    },
}


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"count": "5"}, {"count": 5}),
        ({"count": str(2**70 + 1)}, {"count": 2**70 + 1}),
        ({"code": 7}, {"code": "7"}),
        ({"flag": "false"}, {"flag": False}),
        ({"units": "Metric"}, {"units": "metric"}),
        ({"ids": "3"}, {"ids": [3]}),
        ({"ids": '[1, "2"]'}, {"ids": [1, 2]}),
        ({"note": None}, {"note": None}),
        ({"code": None, "note": None}, {"note": None}),
    ],
)
async def test_safe_coercions(operation, given, sent):
    _, call = await operation(body=BODY)
    assert json.loads(call(**{"count": 1} | given).body) == {"count": 1} | sent


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"count": "five"}, '`count` must be integer, not "five".'),
        ({"count": 1.5}, "`count` must be integer, not 1.5."),
        ({"count": True}, "`count` must be integer, not true."),
        ({"count": 0}, "`count`: 0 is less than or equal to the minimum of 0."),
        ({"units": "si"}, '`units` must be one of "metric", "imperial".'),
        ({"ids": [1, "x"]}, '`ids[1]` must be integer, not "x".'),
        ({"owner": {}}, "Missing required argument `owner.name`."),
        ({"unit": "metric"}, "Unknown argument `unit`; did you mean `units`?"),
        ({"code": float("nan")}, "The arguments must be a JSON object, with finite numbers and valid text."),
        ({"ids": json.loads("[" * 99 + "]" * 99)}, "The arguments are nested more than 64 levels deep."),
    ],
)
async def test_a_wrong_call_says_what_to_correct(operation, given, message):
    _, call = await operation(body=BODY)
    with pytest.raises(InvalidCall) as raised:
        call(**{"count": 1} | given)
    assert str(raised.value) == message


async def test_a_tool_without_arguments_says_so(operation):
    _, call = await operation()
    with pytest.raises(InvalidCall, match="takes no arguments"):
        call(city="Oslo")


async def test_a_value_is_put_in_a_list_only_once(operation):
    nested = {"$ref": "#/x-nested"}
    _, call = await operation(body=nested, document={"x-nested": {"type": "array", "items": nested}})
    with pytest.raises(InvalidCall, match="must be array"):
        call(body=1)


async def test_a_union_bodys_fields_may_stand_beside_the_parameters(operation):
    branches = [
        {"type": "object", "required": [name], "properties": {name: {"type": "integer"}}} for name in "ab"
    ]
    _, request = await operation(body={"oneOf": branches})

    assert request(b=1) == request(body={"b": 1})
    with pytest.raises(InvalidCall):
        request(c=1)


TASK = {
    "properties": {
        "due": {"type": "string"},
        "owner": {"properties": {"id": {"type": "integer"}}},
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    }
}


@pytest.mark.parametrize(
    "how",
    [
        {"method": "patch", "media": "application/merge-patch+json"},
        {"method": "patch"},
        {"method": "put"},
        {"path": "/tasks.update"},
    ],
)
@pytest.mark.parametrize("given", [{"due": None}, {"owner": {"id": None}}, {"labels": {"a": None, "b": "c"}}])
async def test_an_update_sends_its_nulls(operation, how, given):
    _, call = await operation(body=TASK, **how)
    assert json.loads(call(**given).body) == given
    with pytest.raises(InvalidCall, match="did you mean `due`"):
        call(dues=None)


async def test_a_null_in_an_updates_form_is_an_empty_value(operation):
    _, call = await operation(body=TASK, path="/tasks/{id}", media="application/x-www-form-urlencoded")
    assert call(id="7", due=None).body == "due="


async def test_a_null_that_an_update_cannot_carry_is_refused(operation):
    _, in_query = await operation({"name": "due", "in": "query"}, method="put")
    _, in_parts = await operation(body=TASK, method="patch", media="multipart/form-data")
    for call in (in_query, in_parts):
        with pytest.raises(InvalidCall, match="`due` cannot be sent as null"):
            call(due=None)


async def test_a_null_that_is_left_out_of_a_new_record_is_named(operation):
    tool, call = await operation(body=TASK)
    assert (call(due=None).body, note_on_left_out(tool, {"due": None})) == ("{}", "Not sent, being null: due")
