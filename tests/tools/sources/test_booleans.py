import pytest

from treecall.errors import InvalidCall
from treecall.tools.sources.loading.booleans import with_booleans

DOCUMENT = """
openapi: 3.0.3
paths:
  /lamps:
    post:
      operationId: add
      parameters:
        - {name: country, in: query, required: yes, schema: {type: string, enum: [NO, SE], default: NO}}
        - {name: tags, in: query, required: No, explode: ON, schema: {type: array, items: {type: string}}}
      requestBody:
        required: Yes
        content:
          application/json:
            schema:
              required: [on]
              additionalProperties: no
              properties:
                on: {type: boolean, default: off}
                id: {type: integer, readOnly: yes}
                default: {type: string, nullable: yes}
                watts: {type: number, minimum: 0, exclusiveMinimum: "true"}
"""


async def test_yes_is_true_only_where_a_boolean_belongs(load):
    catalog = await load(DOCUMENT)
    tool = catalog.tools["add"]
    fields = tool.parameters["properties"]
    assert tool.parameters["required"] == ["country", "on"]
    assert list(fields) == ["country", "tags", "on", "default", "watts"]
    assert (fields["country"]["enum"], fields["country"]["default"]) == (["NO", "SE"], "NO")
    assert fields["on"]["default"] is False
    arguments = {"country": "NO", "tags": ["a", "b"], "on": True, "default": None}
    assert catalog.prepare(tool, arguments).url.endswith("?country=NO&tags=a&tags=b")
    with pytest.raises(InvalidCall, match="watts"):
        catalog.prepare(tool, arguments | {"watts": 0})


@pytest.mark.parametrize("key", ["example", "default", "const", "mapping"])
def test_the_apis_own_values_stay_as_they_are(key):
    assert with_booleans({key: {"required": "yes"}}) == {key: {"required": "yes"}}
