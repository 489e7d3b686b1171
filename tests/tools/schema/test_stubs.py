import keyword
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.errors import InvalidCall
from treecall.tools import Tool
from treecall.tools.schema.reply_types import ReplyTypes
from treecall.tools.schema.shapes import OPEN, shape_of_example, shape_of_schema, widened
from treecall.tools.schema.stubs import bound, functions_of, stub

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def tool(name="list-mail", path="/mails", required=(), **arguments):
    schema = {"type": "object", "properties": arguments, "required": list(required)}
    return Tool(name=name, source="s", method="GET", path=path, schema=schema)


@given(
    st.sets(st.from_regex(r"[a-b0-1_-]{1,3}", fullmatch=True) | st.sampled_from(["list", "import", "list_"]))
)
def test_every_tool_gets_a_python_name_of_its_own(names):
    functions = functions_of(map(tool, sorted(names)))

    assert {one.name for one in functions.values()} == names
    assert all(name.isidentifier() and not keyword.iskeyword(name) and name != "list" for name in functions)


def test_values_go_by_the_stubs_order_or_by_either_name():
    mail = tool(required=["box"], **{"page": NUMBER, "from": TEXT, "filter[to]": TEXT, "box": TEXT})

    assert stub("list_mail", mail, "") == "list_mail(box: str, from_?: str, filter_to?: str)"
    assert bound(mail, ["in", "a"], {"filter_to": "b", "page": 2}) == {
        "box": "in",
        "from": "a",
        "filter[to]": "b",
        "page": 2,
    }
    assert bound(mail, [], {"from": "a"}) == {"from": "a"}
    with pytest.raises(InvalidCall, match="two values"):
        bound(mail, ["in"], {"box": "out"})


def test_a_schema_that_refers_to_itself_has_a_shape():
    definitions = {"Node": {"properties": {"name": TEXT, "kids": {"items": {"$ref": "#/$defs/Node"}}}}}

    assert shape_of_schema({"$ref": "#/$defs/Node"}, definitions)["kids"][0]["name"] == "str"


def test_a_reply_adds_its_fields_and_leaves_a_documented_record_closed():
    shape = widened(
        {"id": "int", "extra": "dict"}, shape_of_example({"id": None, "extra": {"a": 1}, "new": "x"})
    )

    assert shape == {"id": "int", "extra": {"a": "int", OPEN: "Any"}, "new": "str"}


def test_a_large_record_is_named_once_and_cut_to_what_suits_the_task():
    record = {f"some_other_field{n}": "str" for n in range(60)} | {"id": "int", "spam_score_raw": "float"}
    one, many = tool(path="/mails/{id}"), tool()
    plain, asked = (ReplyTypes(task, [one, many]) for task in ("Who wrote?", "Which has the top spam score?"))

    for types in (plain, asked):
        assert (types.of(one, record), types.of(many, [record])) == ("Mail", "[Mail]")
    assert "id: int" in plain.records[0] and len(plain.records[0]) < 400
    assert asked.records == [*plain.records, "Mail also has {spam_score_raw: float, ...}"]


def test_an_update_need_not_repeat_the_id_in_its_path():
    fields = dict.fromkeys(("note_key", "key", "text"), TEXT)
    update = replace(
        tool(), method="PUT", path="/notes/{note_key}", schema={"properties": fields, "required": [*fields]}
    )

    assert bound(update, ["a", "Hi"], {}) == {"note_key": "a", "key": "a", "text": "Hi"}
    assert bound(update, ["a", "Hi"], {"key": "b"})["key"] == "b"
