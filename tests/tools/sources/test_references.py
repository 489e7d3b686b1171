import json

import pytest
from aiohttp import web

from tests.support.servers import serving
from treecall.errors import InvalidCall, SourceError

AGE = {"type": "integer"}


def api(reference=None, **keys):
    body = {"content": {"application/json": {"schema": {"properties": {"age": {"$ref": reference}}}}}}
    operation = {"operationId": "op", **({"requestBody": body} if reference else {})}
    return {"openapi": "3.2.0", "paths": {"/x": {"post": operation}}} | keys


def checks_age(catalog):
    return catalog.prepare(catalog.tools["op"], {"age": "3"}).body == '{"age":3}'


@pytest.fixture
def folder(load, tmp_path):
    async def folder(files, location="", **settings):
        for name, content in files.items():
            (file := tmp_path / "apis" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else json.dumps(content))
        return await load("", openapi=str(tmp_path / "apis" / location), **settings)

    return folder


async def test_a_folder_passes_over_fragments_and_skips_a_broken_document(folder):
    files = {"v1/api.json": api("../age.json"), "age.json": AGE, "list.yaml": "[1]", "bad.json": "{"}
    catalog = await folder(files)
    assert checks_age(catalog)
    assert [(skip.operation, "not valid JSON" in skip.reason) for skip in catalog.skipped] == [
        ("bad.json", True)
    ]


async def test_a_folder_with_no_api_is_an_error(folder):
    with pytest.raises(SourceError, match=r"no file at .* has an `openapi`"):
        await folder({"age.json": AGE})


async def test_a_clash_between_documents_is_named_by_what_differs(folder):
    catalog = await folder({"pets/openapi.json": api(), "shop/openapi.json": api()})
    assert list(catalog.tools) == ["pets_op", "shop_op"]


@pytest.mark.parametrize(
    ("document", "others"),
    [
        (api("#/x-list/1", **{"x-list": [{}, AGE]}), {}),
        (api("#/x-a~1b/%7Bc%7D", **{"x-a/b": {"{c}": AGE}}), {}),
        (api("my%20age.json"), {"my age.json": AGE}),
        (api("b.json", age=AGE), {"b.json": {"$ref": "api.json#/age"}}),
        (api("#years", age=AGE | {"$anchor": "years"}), {}),
        (api("b.json#years"), {"b.json": {"x": AGE | {"$anchor": "years"}}}),
        (api("urn:x:age", age={"$id": "urn:x:age", "$ref": "#/$defs/n", "$defs": {"n": AGE}}), {}),
        (api("https://a.test/api#/age", age=AGE, **{"$self": "https://a.test/api"}), {}),
        (api("https://a.test/b.json", **{"$self": "https://a.test/api"}), {"b.json": AGE}),
        (
            api("shared#/age", **{"$self": "https://a.test/api"}),
            {"b.json": {"$self": "https://a.test/shared", "age": AGE}},
        ),
    ],
)
async def test_every_way_to_name_a_schema(folder, document, others):
    assert checks_age(await folder({"api.json": document} | others))


async def test_a_cycle_across_files_is_checked_at_every_level(folder):
    files = {"a.json": {"type": "array", "items": {"$ref": "b.json"}}, "b.json": {"$ref": "a.json"}}
    catalog = await folder({"api.json": api("a.json")} | files)
    with pytest.raises(InvalidCall, match=r"age\[0\]\[0\]` must be array"):
        catalog.prepare(catalog.tools["op"], {"age": [[None]]})


async def test_a_path_item_can_be_a_reference(folder):
    paths = {"/x": {"$ref": "x.json", "put": {}}}
    item = {"query": {}, "additionalOperations": {"COPY": {}}}
    catalog = await folder({"api.json": api(paths=paths), "x.json": item})
    writes = {tool.method: tool.is_write for tool in catalog.tools.values()}
    assert writes == {"QUERY": False, "COPY": True, "PUT": True}


@pytest.mark.parametrize(("version", "maximum"), [("3.0.3", None), ("3.1.0", 5)])
async def test_keys_beside_a_reference_count_from_3_1(operation, version, maximum):
    parameter = {"name": "n", "in": "query", "schema": {"$ref": "#/age", "maximum": 5}}
    tool, _ = await operation(parameter, document={"openapi": version, "age": AGE})
    assert tool.parameters["properties"]["n"].get("maximum") == maximum


async def test_a_link_out_of_the_folder_needs_allowing(folder, tmp_path):
    for name in ("apis", "shared"):
        (tmp_path / name).mkdir()
    (tmp_path / "shared/age.json").write_text(json.dumps(AGE))
    (tmp_path / "apis/age.json").symlink_to(tmp_path / "shared/age.json")
    files = {"api.json": api("age.json")}
    assert "allow_references" in (await folder(files)).skipped[0].reason
    assert checks_age(await folder(files, allow_references=str(tmp_path / "shared")))


async def test_a_remote_reference_needs_its_prefix_allowed_and_gets_no_credentials(folder):
    seen = []

    async def handler(request):
        seen.append((request.path, request.headers.get("Authorization")))
        return web.json_response(AGE)

    async with serving(handler) as url:
        settings = {"allow_references": f"{url}/ok", "auth": {"bearer": "secret"}}
        for path in ("okay/age", "ok/%2e%2e/age"):
            assert (
                "refused" in (await folder({"api.json": api(f"{url}/{path}")}, **settings)).skipped[0].reason
            )
        assert checks_age(await folder({"api.json": api(f"{url}/ok/age")}, **settings))
    assert seen == [("/ok/age", None)]


@pytest.mark.parametrize("scheme", ["file://", ""])
async def test_a_fetched_document_never_reads_a_file(load, tmp_path, scheme):
    (tmp_path / "age.json").write_text(json.dumps(AGE))

    async def handler(request):
        return web.json_response(
            api(f"{scheme}{tmp_path}/age.json"), status=200 if request.path == "/api" else 404
        )

    async with serving(handler) as url:
        catalog = await load("", openapi=f"{url}/api", allow_references=str(tmp_path))
    assert (len(catalog.tools), len(catalog.skipped)) == (0, 1)


async def test_a_document_fetched_with_a_key_can_name_itself(load, tmp_path):
    parameter = {"$ref": "api.json#/components/parameters/q"}
    document = {
        "openapi": "3.0.3",
        "paths": {"/x": {"get": {"operationId": "op", "parameters": [parameter]}}},
        "components": {"parameters": {"q": {"name": "q", "in": "query"}}},
    }

    async def publish(request):
        return web.json_response(document, status=200 if "key" in request.query else 401)

    async with serving(publish) as url:
        catalog = await load("", openapi=f"{url}/api.json?key=hunter2hunter2")
    assert list(catalog.tools["op"].parameters["properties"]) == ["q"]
    (cached,) = (tmp_path / "cache" / "tools").iterdir()
    assert b"hunter2" not in cached.read_bytes()
