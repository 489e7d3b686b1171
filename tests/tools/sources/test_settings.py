import json

import pytest

from treecall.config import SourceConfig, parse_config
from treecall.errors import ConfigError, InvalidCall
from treecall.tools import Catalog, signature


def operation(name, tag, *parameters, body=None):
    found = {"operationId": name, "tags": [tag], "responses": {}}
    found["parameters"] = [
        {"name": name, "in": place, "required": True, "schema": {"type": "string"}}
        for name, place in parameters
    ]
    if body:
        schema = {"type": "object", "properties": body, "additionalProperties": True}
        found["requestBody"] = {"content": {"application/json": {"schema": schema}}}
    return found


DOCUMENT = {
    "openapi": "3.0.3",
    "servers": [{"url": "http://127.0.0.1:1"}],
    "paths": {
        "/{tenant}/orders": {
            "get": operation("list_orders", "Orders", ("tenant", "path"), ("X-Version", "header")),
            "post": operation("add_order", "Orders", ("tenant", "path"), body={"tenant": {"type": "string"}}),
        },
        "/admin/users": {"get": operation("list_users", "Admin"), "delete": operation("drop_users", "Admin")},
    },
}


@pytest.fixture
def load(tmp_path):
    (tmp_path / "api.json").write_text(json.dumps(DOCUMENT))

    async def load(**settings):
        source = SourceConfig(name="api", openapi=str(tmp_path / "api.json"), **settings)
        catalog = await Catalog.load([source], tmp_path / "cache")
        await catalog.aclose()
        return catalog

    return load


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"include": {"tags": "orders"}}, {"list_orders", "add_order"}),
        ({"include": {"tags": "Orders", "methods": ["get"]}}, {"list_orders"}),
        ({"include": {"names": ["list_*", "drop_users"]}}, {"list_orders", "list_users", "drop_users"}),
        ({"include": {"paths": "/{tenant}/orders"}, "exclude": {"names": "add_*"}}, {"list_orders"}),
        ({"exclude": {"paths": "/admin/*", "methods": "POST"}}, {"list_orders"}),
    ],
)
async def test_include_and_exclude(load, settings, names):
    catalog = await load(**settings)
    assert (set(catalog.tools), catalog.warnings) == (names, [])


async def test_a_pattern_that_matches_nothing_is_reported(load):
    catalog = await load(exclude={"tags": "Admn"}, read_only="POST /serch")
    assert catalog.warnings == [
        "source `api`: exclude.tags: `Admn` matches no tool",
        "source `api`: read_only: `POST /serch` matches no tool",
    ]


async def test_a_fixed_argument_is_hidden_and_sent_wherever_the_api_has_it(load):
    catalog = await load(fixed={"tenant": "acme"})
    tool = catalog.tools["add_order"]
    request = catalog.prepare(tool, {})

    assert "tenant" not in signature(tool) + json.dumps(tool.parameters)
    assert (request.url, request.body) == ("http://127.0.0.1:1/acme/orders", '{"tenant":"acme"}')


@pytest.mark.parametrize("argument", ["tenant", "body_tenant"])
async def test_a_fixed_argument_cannot_be_overridden(load, argument):
    catalog = await load(fixed={"tenant": "acme"})
    with pytest.raises(InvalidCall, match="cannot be set"):
        catalog.prepare(catalog.tools["add_order"], {argument: "other"})


async def test_a_fixed_argument_that_no_tool_has_is_an_error(load):
    with pytest.raises(ConfigError, match="no tool has the fixed argument `tennant`"):
        await load(fixed={"tennant": "acme"})


async def test_a_sources_headers_go_with_every_call(load):
    catalog = await load(headers={"x-version": "2"})

    for name, arguments in (("list_orders", {"tenant": "a"}), ("list_users", {})):
        headers = catalog.prepare(catalog.tools[name], arguments).headers
        assert [value for key, value in headers.items() if key.lower() == "x-version"] == ["2"]


@pytest.mark.parametrize("settings", [{"fixed": {"apiKey": "k"}}, {"headers": {"Authorization": "Bearer k"}}])
def test_secrets_are_sent_to_auth(settings):
    with pytest.raises(ConfigError, match=r"looks secret.*move it to auth"):
        parse_config({"sources": [{"name": "api", "openapi": "api.json", **settings}]})


async def test_a_stored_request_is_not_sent_once_its_source_has_moved(load):
    before, after = await load(), await load(base_url="http://127.0.0.1:2")
    reply = await after.send(before.prepare(before.tools["drop_users"], {}), write=True)

    assert not reply.sent
    assert "no longer" in reply.error
