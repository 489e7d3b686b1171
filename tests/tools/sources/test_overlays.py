import json
from contextlib import aclosing

import pytest

from treecall.config import parse_config
from treecall.errors import ConfigError, SourceError
from treecall.tools.sources.opening import open_source
from treecall.tools.tool import Tool

DOCUMENT = """
openapi: 3.0.0
info: {title: Shop, version: "1"}
servers: [{url: "http://127.0.0.1:9"}]
paths:
  /orders:
    get: &read
      summary: Read
      parameters: [{name: a, in: query}, {name: b, in: query}, {name: c, in: query}]
    delete: {operationId: wipe, x-internal: true}
  /items: {get: *read}
"""


@pytest.fixture
def imported(tmp_path):
    async def run(*actions, version="1.0.0", more=""):
        (tmp_path / "shop.yaml").write_text(DOCUMENT + more)
        (tmp_path / "ours.json").write_text(json.dumps({"overlay": version, "actions": actions}))
        source = {"name": "shop", "openapi": "shop.yaml", "overlays": "ours.json"}
        found, transport = await open_source(
            parse_config({"sources": [source]}, folder=tmp_path).sources[0], tmp_path
        )
        async with aclosing(transport):
            tools = {one.name: one for one in found if isinstance(one, Tool)}
            return tools, [one.operation for one in found if not isinstance(one, Tool)]

    return run


async def test_an_overlay_renames_describes_and_hides(imported):
    orders = "$.paths['/orders'].get"
    tools, skipped = await imported(
        {"target": orders, "update": {"operationId": "list_orders", "summary": "List the orders"}},
        {"target": "$.paths.*[?@['x-internal'] == true]", "remove": True},
        {"target": f"{orders}.parameters[?(@.name != 'b')]", "remove": True},
        {"target": f"{orders}.parameters", "update": {"name": "d", "in": "query"}},
        {"target": "$.paths['/gone']", "remove": True},
    )
    assert {name: (one.description, list(one.schema["properties"])) for name, one in tools.items()} == {
        "list_orders": ("List the orders", ["b", "d"]),
        "get_items": ("Read", ["a", "b", "c"]),
    }
    assert skipped == ["action 5 of ours.json"]


async def test_an_edited_overlay_is_not_hidden_by_the_cache(imported):
    for name in ("first", "second"):
        tools, _ = await imported({"target": "$.paths['/items'].get", "update": {"operationId": name}})
        assert name in tools


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"target": "$.paths[", "remove": True}, "not valid JSONPath"),
        ({"target": "$", "remove": True}, "whole document"),
        ({"target": "$.paths", "remove": "yes"}, "true or false"),
        ({"target": "$.paths", "remvoe": True}, "unknown key"),
        ({"target": "$.info.title", "update": "New"}, "select the object"),
        ({"remove": True}, "needs a `target`"),
    ],
)
async def test_a_faulty_overlay_stops_its_source(imported, action, cause):
    with pytest.raises(SourceError, match=cause):
        await imported(action)


async def test_only_overlays_of_version_1_0_on_openapi_are_taken(imported):
    with pytest.raises(SourceError, match=r"version 1\.0"):
        await imported({"target": "$"}, version="2.0.0")
    with pytest.raises(ConfigError, match="goes with `openapi`"):
        parse_config({"sources": [{"name": "a", "postman": "a.json", "overlays": "b.yaml"}]})


async def test_an_operation_behind_a_reference_is_not_left_on_offer_by_its_removal(imported):
    more = "  /users: {$ref: '#/x-users'}\nx-users: {delete: {operationId: purge}}\n"
    for target in ("$.paths['/users'].delete", "$.paths.*[?@.operationId]"):
        with pytest.raises(SourceError, match="which no target can reach"):
            await imported({"target": target, "remove": True}, more=more)
    tools, _ = await imported({"target": "$.paths['/users']", "remove": True}, more=more)
    assert "purge" not in tools and "wipe" in tools
