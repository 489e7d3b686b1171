import json

from treecall.tools import Tool, signature, slim_schema
from treecall.tools.schema.signatures import brief_signature


def tool(properties, required=(), description="Get one city.\nAt length."):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return Tool(name="get_city", source="geo", method="GET", path="/", description=description, schema=schema)


def test_a_signature_is_one_terse_line_with_required_arguments_first():
    properties = {
        "units": {"enum": ["metric", "imperial"]},
        "city_id": {"type": "integer", "description": "The ID of the city."},
    }
    line = 'get_city(city_id: int, units?: "metric"|"imperial") - Get one city.'
    assert signature(tool(properties, ["city_id"])) == line


def test_a_note_that_adds_something_is_kept_as_plain_text():
    code = {"type": "string", "description": "An [ISO](https://a.test)\n`alpha-2` code. More."}
    assert "code?: str (An ISO alpha-2 code))" in signature(tool({"code": code}))


def test_a_huge_signature_is_cut_but_keeps_what_is_required():
    line = signature(tool({f"field_{n}": {"type": "string"} for n in range(999)}, ["field_998"]))
    assert line.startswith("get_city(field_998: str, ")
    assert line.endswith(", ...) - Get one city.")
    assert len(line) <= 1400


def test_a_slim_schema_has_plain_keywords_only():
    name = {"type": ["string", "null"], "maxLength": 65536, "pattern": "^a", "format": "uri"}
    assert slim_schema(tool({"name": name})) == {
        "type": "object",
        "properties": {
            "name": {
                "anyOf": [{"type": "string"}, {"type": "null"}],
                "description": '\nformat: uri; maxLength: 65536; pattern: "^a"',
            }
        },
        "additionalProperties": False,
    }


def test_deep_optional_structure_is_what_gets_cut():
    wide = {"properties": {f"extra_{n}": {"type": "string"} for n in range(200)}}
    nested = {"required": ["id"], "properties": {"id": {"type": "integer"}, "options": wide}}
    slim = slim_schema(tool({"order": nested}))
    assert slim["properties"]["order"]["properties"] == {
        "id": {"type": "integer"},
        "options": {"type": "object", "additionalProperties": True},
    }
    assert "extra_0" not in json.dumps(slim)


async def test_a_schema_that_is_only_itself_ends(operation):
    loop = {"$ref": "#/x-loop"}
    document = {"x-loop": {"anyOf": [loop, {"type": "array", "items": loop}]}}
    looped, call = await operation(body=loop, document=document)
    assert signature(looped) == "op(body?: any)"
    assert call(body=[[]]).body == "[[]]"


def test_a_long_note_keeps_how_the_value_is_written():
    about = "The day on which the parcel should be collected from the sender, in the format DD/MM/YYYY."
    for count in (1, 6):
        fields = {f"day{n}": {"type": "string", "description": about} for n in range(count)}
        tool = Tool(name="collect", source="s", method="GET", path="", schema={"properties": fields})
        assert signature(tool).count("(in the format DD/MM/YYYY)") == count


def test_a_brief_signature_joins_variants_and_drops_what_says_nothing():
    text = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    properties = dict.fromkeys(("zone", "due_gt", "due_gte", "q", "due_lt", "due_lte", "a_b", "a_c"), text)

    assert brief_signature(tool(properties, ["zone"], "Get City")) == (
        "get_city(zone: str|null, due_(gt|gte|lt|lte)?: str, q?: str, a_b?: str, a_c?: str)"
    )
