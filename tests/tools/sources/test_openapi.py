import json
import re

import pytest
from aiohttp import web

from tests.support.servers import serving
from treecall.errors import InvalidCall, SourceError
from treecall.tools import Tool, signature, slim_schema
from treecall.tools.sources.naming import uniquely_named

POST = {"$ref": "#/components/schemas/Post"}
POST_FIELDS = {
    "id": {"type": "integer", "readOnly": True},
    "title": {"type": "string"},
    "comments": {"type": "array", "items": POST},
}
BLOG = {"components": {"schemas": {"Post": {"required": ["id", "title"], "properties": POST_FIELDS}}}}
PING = {"paths": {"/ping": {"get": {"operationId": "ping"}}}}


async def test_a_cycle_gives_a_finite_schema_that_checks_every_level(operation):
    tool, call = await operation(body=POST, document=BLOG)
    assert list(json.loads(json.dumps(tool.parameters))["$defs"]) == ["Post"]
    assert "$ref" not in json.dumps(slim_schema(tool))
    with pytest.raises(InvalidCall, match=re.escape("comments[0].comments[0].title")):
        call(title="a", comments=[{"title": "b", "comments": [{}]}])


async def test_read_only_fields_are_neither_offered_nor_required(operation):
    tool, _ = await operation(body=POST, document=BLOG)
    assert (list(tool.parameters["properties"]), tool.parameters["required"]) == (
        ["title", "comments"],
        ["title"],
    )


async def test_outputs_are_bounded_paths(operation):
    responses = {"200": {"content": {"application/json": {"schema": {"type": "array", "items": POST}}}}}
    tool, _ = await operation(responses=responses, document=BLOG)
    assert tool.outputs[:4] == ("id", "title", "comments", "comments.id")
    assert tool.outputs[-1] == "comments.comments.comments"


async def test_credentials_are_not_arguments(operation):
    schemes = {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}
    tool, _ = await operation(
        {"name": "x-key", "in": "header", "required": True},
        {"name": "Authorization", "in": "header", "required": True},
        {"name": "token", "in": "query", "description": "Authentication token."},
        {"name": "page", "in": "query"},
        document={"components": {"securitySchemes": schemes}},
    )
    assert list(tool.parameters["properties"]) == ["page"]


async def test_names(load):
    ids = {"/a": "getCity", "/b": "repos/list", "/c": "give_up", "/users/{id}": None}
    catalog = await load({"paths": {path: {"get": {"operationId": name}} for path, name in ids.items()}})
    assert list(catalog.tools) == ["getCity", "repos_list", "api_give_up", "get_users_by_id"]


async def test_long_and_repeated_names_are_valid_unique_and_independent_of_order(load):
    ids = ["x" * 70 + "a", "x" * 70 + "b", "same", "same", "查询"]
    paths = [(f"/{index}", {"get": {"operationId": name}}) for index, name in enumerate(ids)]
    first, second = [(await load({"paths": dict(order)})).tools for order in (paths, paths[::-1])]
    assert len(first) == len(ids)
    assert all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in first)
    assert {name: tool.path for name, tool in first.items()} == {
        name: tool.path for name, tool in second.items()
    }


def test_only_a_clash_between_sources_is_qualified():
    named = [("a", "get"), ("b", "get"), ("b", "own")]
    tools = [Tool(name=name, source=source, method="GET", path=f"/{name}") for source, name in named]
    assert [tool.name for tool in uniquely_named(tools)] == ["a_get", "b_get", "own"]


async def test_writes_are_all_but_reads_and_what_the_source_lists(load):
    paths = {"/search": {"post": {}, "get": {}, "put": {}}, "/find": {"post": {"operationId": "find"}}}
    catalog = await load({"paths": paths}, read_only=["post /search", "find"])
    assert [name for name, tool in catalog.tools.items() if tool.is_write] == ["put_search"]


async def test_a_bad_operation_is_skipped_with_its_reason(load):
    bad = {"/a": {"get": {"parameters": [{"$ref": "#/nowhere"}]}, "put": {"parameters": 3}}, "/b": []}
    catalog = await load({"paths": bad | PING["paths"]})
    assert list(catalog.tools) == ["ping"]
    assert [skip.operation for skip in catalog.skipped] == ["GET /a", "PUT /a", "/b"]
    assert "#/nowhere" in catalog.skipped[0].reason


async def test_sloppy_schemas_still_check_what_they_can(operation):
    properties = {
        "n": {"type": "int", "required": True},
        "level": {"type": "string", "enum": [1, 2], "pattern": "(?<"},
        "lost": {"$ref": "#/nowhere"},
    }
    _, call = await operation(body={"properties": properties})
    assert call(n="1", level="2", lost=[]).body == '{"level":"2","lost":[],"n":1}'


async def test_references_reach_files_in_the_folder(operation, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/pet.yaml").write_text("properties: {age: {$ref: 'age.yaml#/a~1b'}}")
    (tmp_path / "parts/age.yaml").write_text("a/b: {type: integer}")
    _, call = await operation(body={"$ref": "parts/pet.yaml"})
    assert call(age="3").body == '{"age":3}'


@pytest.mark.parametrize("target", ["../other.yaml", "http://127.0.0.1:1/other.yaml"])
async def test_a_reference_that_leaves_the_folder_skips_each_operation_that_needs_it(load, target):
    operation = {"requestBody": {"content": {"application/json": {"schema": POST}}}}
    components = {"schemas": {"Post": {"items": {"$ref": target}}}}
    catalog = await load({"paths": {"/a": {"put": operation, "post": operation}}, "components": components})
    assert [bool(re.search("refused|leaves", skip.reason)) for skip in catalog.skipped] == [True, True]


@pytest.mark.parametrize(
    ("document", "base_url", "url"),
    [
        ({"swagger": "2.0", "host": "a.test", "basePath": "/v1"}, None, "https://a.test/v1/ping"),
        ({"swagger": "2.0", "host": "a.test", "basePath": "/v1"}, "http://b.test", "http://b.test/v1/ping"),
        ({"swagger": "2.0", "basePath": "/v1"}, "http://b.test/v2", "http://b.test/v2/ping"),
        ({"servers": [{"url": "https://a.test/v1"}]}, "http://b.test", "http://b.test/ping"),
        (
            {"servers": [{"url": "https://{h}/", "variables": {"h": {"default": "a.test"}}}]},
            None,
            "https://a.test/ping",
        ),
    ],
)
async def test_servers(load, document, base_url, url):
    catalog = await load(document | PING, base_url=base_url)
    assert catalog.prepare(catalog.tools["ping"], {}).url == url


async def test_a_call_with_no_server_names_the_fix(load):
    catalog = await load(PING, base_url=None)
    with pytest.raises(InvalidCall, match="base_url"):
        catalog.prepare(catalog.tools["ping"], {})


async def test_yaml_is_read_as_version_1_2_fresh_or_cached(load):
    text = """
        swagger: 2.0
        x-shared: &shared {in: query, name: other}
        paths:
          /x:
            get:
              parameters:
                - {<<: *shared, name: on, enum: [no, 2024-01-01, 12:30, 007, 1_0, =, 1e3, true, '5', ~]}
              responses: {200: {schema: {properties: {404: {}}}}}
    """
    for _ in range(2):
        tool = (await load(text)).tools["get_x"]
        expected = ["no", "2024-01-01", "12:30", "007", "1_0", "=", 1000.0, True, "5", None]
        assert tool.parameters["properties"]["on"]["enum"] == expected
        assert tool.outputs == ("404",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"openapi": ', "line 1 is not valid JSON"),
        ("a: b\n c: d", "line 2 is not valid YAML"),
        ("swagger: '1.2'", "version '1.2'"),
        ("a: " + "[" * 5000, "nested past the limit|nesting depth"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expand",
        ),
    ],
    ids=range(6),
)
async def test_an_unreadable_document_is_one_line(load, text, message):
    with pytest.raises(SourceError, match=rf"\Asource `api`: .*({message}).*\Z"):
        await load(text)


async def test_a_missing_file_is_one_line(load, tmp_path):
    with pytest.raises(SourceError, match=r"cannot read .*gone\.yaml"):
        await load("", openapi=str(tmp_path / "gone.yaml"))


@pytest.mark.parametrize("has_base_url", [True, False])
async def test_a_document_on_the_sources_origin_is_fetched_with_its_auth(load, has_base_url):
    async def handler(request):
        is_known = request.headers.get("Authorization") == "Bearer secret"
        return web.json_response({"openapi": "3.1.0", **PING}, status=200 if is_known else 401)

    async with serving(handler) as url:
        settings = {"openapi": f"{url}/docs/api.json", "base_url": url if has_base_url else None}
        catalog = await load("", auth={"bearer": "secret"}, **settings)
    assert catalog.prepare(catalog.tools["ping"], {}).url == f"{url}/ping"


async def test_a_document_elsewhere_gets_no_credentials(load):
    seen = []

    async def handler(request):
        seen.append(request.headers.get("Authorization"))
        return web.Response(status=401)

    async with serving(handler) as url:
        with pytest.raises(SourceError, match="HTTP 401"):
            await load("", openapi=f"{url}/api.json", auth={"bearer": "secret"})
    assert seen == [None]


@pytest.mark.parametrize(
    ("file", "count"), [("slack/slack_web_openapi_v2.json", 174), ("docker/swagger.yaml", 108)]
)
async def test_published_documents_import_whole(load, data_dir, file, count):
    catalog = await load("", openapi=str(data_dir / "openapi" / file))
    assert len({signature(tool) for tool in catalog.tools.values()}) == count


async def test_the_nearest_server_wins_and_takes_the_sources_variables(load):
    def servers(name):
        return {"servers": [{"url": f"https://{name}.test/{{v}}", "variables": {"v": {"default": "v1"}}}]}

    paths = {"/a": {"get": {}}, "/b": {"get": {}, "put": servers("own"), **servers("path")}}
    catalog = await load({"paths": paths, **servers("top")}, base_url=None, variables={"v": "v2"})
    urls = [catalog.prepare(tool, {}).url for tool in catalog.tools.values()]
    assert urls == ["https://top.test/v2/a", "https://path.test/v2/b", "https://own.test/v2/b"]


async def test_a_relative_server_goes_under_a_bare_base_url(load):
    catalog = await load({"servers": [{"url": "/api/v3"}]} | PING)
    assert catalog.prepare(catalog.tools["ping"], {}).url == "http://127.0.0.1:1/api/v3/ping"


async def test_a_read_only_field_is_not_required_by_another_part(operation):
    tool, _ = await operation(body={"allOf": [POST, {"required": ["id"]}]}, document=BLOG)
    assert tool.parameters["required"] == ["title"]


async def test_json_has_the_same_limit_on_nesting_as_yaml(load):
    with pytest.raises(SourceError, match="limit of 128 levels"):
        await load("[" * 200 + "]" * 200)


async def test_json_may_have_comments_and_half_a_surrogate_pair(load):
    text = r"""// Written by hand.
        {"openapi": "3.0.3", /* x */ "paths": {"/x": {"get": {"summary": "a//b \ud83d\ude00 \ud83d"}}}}"""
    assert signature((await load(text)).tools["get_x"]) == "get_x() - a//b 😀 \ufffd"


async def test_limits_written_as_text_or_with_a_point_still_hold(operation):
    tool, _ = await operation(
        body={"properties": {"n": {"minimum": "1.5", "maxLength": 3.0, "maximum": "n/a"}}}
    )
    assert tool.parameters["properties"]["n"] == {"minimum": 1.5, "maxLength": 3}


async def test_a_discriminators_mapping_tells_the_model_its_values(operation):
    mapping = {"propertyName": "title", "mapping": {"post": POST["$ref"]}}
    tool, call = await operation(body={"oneOf": [POST], "discriminator": mapping}, document=BLOG)
    assert 'title: "post"' in signature(tool)
    with pytest.raises(InvalidCall, match='one of "post"'):
        call(title="other")


@pytest.mark.parametrize("written", [lambda value: value, json.dumps])
async def test_a_nested_read_only_field_is_not_sent(operation, written):
    tool, call = await operation(body=POST, document=BLOG)
    comments = [{"id": 1, "title": "b", "comments": [{"id": 2, "title": "c"}]}]
    sent = json.loads(call(title="a", comments=written(comments)).body)
    assert sent["comments"] == [{"title": "b", "comments": [{"title": "c"}]}]
    assert '"id"' not in json.dumps(tool.parameters)


async def test_a_read_only_field_is_not_sent_as_an_additional_one(operation):
    _, call = await operation(body={"allOf": [POST], "additionalProperties": True}, document=BLOG)
    assert json.loads(call(title="a", id=1, mood="b").body) == {"title": "a", "mood": "b"}


async def test_a_field_that_another_branch_takes_is_sent(operation):
    _, call = await operation(body={"oneOf": [POST, {"properties": {"id": {}}}]}, document=BLOG)
    assert json.loads(call(body={"id": 1}).body) == {"id": 1}


async def test_a_discriminator_without_a_mapping_offers_the_schemas_names(operation):
    pet = {"properties": {"kind": {"type": "string"}}}
    branches = [{"$ref": f"#/components/schemas/{name}"} for name in ("Cat", "Dog")]
    tool, call = await operation(
        body={"oneOf": branches, "discriminator": {"propertyName": "kind"}},
        document={"components": {"schemas": {"Cat": pet, "Dog": pet}}},
    )
    assert "Usually Dog." in json.dumps(slim_schema(tool))
    assert call(body={"kind": "dog"}).body == '{"kind":"dog"}'


async def test_tools_without_a_server_get_a_warning(load):
    (warning,) = (await load(PING, base_url=None)).warnings
    assert "no server is known for 1 of its tools, such as `ping`; set `base_url`" in warning
