"""Calls to real services, through the documents that they publish."""

import json
from contextlib import aclosing, asynccontextmanager

import pytest

from treecall.config import SourceConfig
from treecall.tools import Catalog
from treecall.tools.formats.decoding import decode

pytestmark = pytest.mark.live

TEXT = 'naïve 東京 & "more" +/=?#%20'


@pytest.fixture
def calling(tmp_path):
    @asynccontextmanager
    async def calling(source):
        async with aclosing(await Catalog.load([SourceConfig(**source)], tmp_path / "cache")) as catalog:
            tools = {f"{tool.method} {tool.path}": tool for tool in catalog.tools.values()}

            def call(operation, /, **arguments):
                tool = tools[operation]
                return catalog.send(catalog.prepare(tool, arguments), write=tool.is_write)

            yield call

    return calling


def data(reply):
    assert reply.ok, reply
    return json.loads(reply.body)


async def test_a_record_lives_and_dies_in_kinto(kinto, calling):
    collections = "/buckets/{bucket_id}/collections"
    records = collections + "/{collection_id}/records"
    record = records + "/{id}"
    async with calling(kinto.source) as call:
        place = {"bucket_id": data(await call("POST /buckets", data={}))["data"]["id"]}
        place["collection_id"] = data(await call(f"POST {collections}", **place, data={}))["data"]["id"]
        made = data(await call(f"POST {records}", **place, data={"title": TEXT, "done": False}))["data"]
        assert data(await call(f"GET {records}", **place, _sort=["title", "-done"]))["data"] == [made]

        place["id"] = made["id"]
        assert (await call(f"PATCH {record}", **place, data={"done": True})).effect == "succeeded"
        found = data(await call(f"GET {record}", **place))["data"]
        assert (found["title"], found["done"]) == (TEXT, True)

        assert (await call(f"DELETE {record}", **place)).effect == "succeeded"
        assert (await call(f"GET {record}", **place)).status == 404


async def test_a_file_lives_and_dies_in_jupyter(jupyter, calling):
    contents, name = "/api/contents/{path}", "my nötes #1.txt"
    file = {"path": name, "type": "file", "format": "text"}
    async with calling(jupyter.source) as call:
        assert (await call(f"PUT {contents}", **file, content="first")).status == 201
        assert (await call(f"PUT {contents}", **file, content=TEXT)).status == 200
        assert data(await call(f"GET {contents}", path=name))["content"] == TEXT

        assert (await call(f"PATCH {contents}", path=name, body_path="renamed.txt")).ok
        assert (jupyter.folder / "renamed.txt").read_text("utf-8") == TEXT

        assert (await call(f"DELETE {contents}", path="renamed.txt")).status == 204
        assert not (jupyter.folder / "renamed.txt").exists()


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE"])
async def test_the_method_and_headers_arrive(httpbin, calling, method):
    async with calling(httpbin.source | {"headers": {"X-Team": "blue"}}) as call:
        echo = data(await call(f"{method} /anything"))
    assert (echo["method"], echo["headers"]["X-Team"]) == (method, "blue")


async def test_a_query_arrives(httpbin, calling):
    async with calling(httpbin.source) as call:
        echo = data(await call("GET /redirect-to", url="/get?a=x%26y&b=%C3%A9+z"))
    assert echo["args"] == {"a": "x&y", "b": "é z"}


@pytest.mark.parametrize(
    ("media", "field"),
    [
        ("application/x-www-form-urlencoded", "form"),
        ("multipart/form-data", "form"),
        ("application/json", "json"),
    ],
)
async def test_a_body_arrives_with_its_key(httpbin, calling, tmp_path, media, field):
    # httpbin's own document gives its echoing operations no body.
    body = {"content": {media: {"schema": {"type": "object", "properties": {"note": {"type": "string"}}}}}}
    document = tmp_path / "api.json"
    document.write_text(json.dumps({"openapi": "3.0.3", "paths": {"/post": {"post": {"requestBody": body}}}}))
    auth = {"api_key": {"name": "key", "value": "bödy/key+1", "in": "body"}}
    async with calling(httpbin.source | {"openapi": str(document), "auth": auth}) as call:
        assert data(await call("POST /post", note=TEXT))[field] == {"note": TEXT, "key": "[redacted]"}


async def test_credentials_arrive_and_their_echoes_are_redacted(httpbin, calling):
    keys = [
        {"name": "Key", "value": f"{place}/key+1=", "in": place} for place in ("header", "query", "cookie")
    ]
    auth = {"basic": {"username": "me", "password": "pw"}, "api_key": keys}
    async with calling(httpbin.source | {"auth": auth}) as call:
        assert data(await call("GET /basic-auth/{user}/{passwd}", user="me", passwd="pw"))["authenticated"]
        echo = data(await call("GET /get"))
    assert echo["url"] == f"{httpbin.url}/get?Key=[redacted]"
    echoed = [echo["headers"][name] for name in ("Authorization", "Key", "Cookie")]
    assert echoed == ["Basic [redacted]=", "[redacted]", "Key=[redacted]"]


async def test_a_bearer_token_is_accepted(httpbin, calling):
    async with calling(httpbin.source | {"auth": {"bearer": "the-long-token"}}) as call:
        assert data(await call("GET /bearer")) == {"authenticated": True, "token": "[redacted]"}


@pytest.mark.parametrize(
    ("path", "flag"), [("gzip", "gzipped"), ("deflate", "deflated"), ("brotli", "brotli")]
)
async def test_compressed_replies(httpbin, calling, path, flag):
    async with calling(httpbin.source) as call:
        assert data(await call(f"GET /{path}"))[flag] is True


async def test_text_binary_and_empty_replies(httpbin, calling):
    async with calling(httpbin.source) as call:
        text, image = await call("GET /encoding/utf8"), await call("GET /image/png")
        empty = await call("GET /status/{codes}", codes="204")
    assert "∮" in decode(text.body, text.content_type)
    assert image.body.startswith(b"\x89PNG")
    assert (empty.ok, empty.body) == (True, b"")


async def test_redirects_are_followed_within_the_origin(httpbin, calling):
    async with calling(httpbin.source) as call:
        assert data(await call("GET /redirect/{n}", n=5))["url"] == f"{httpbin.url}/get"
        assert "more than 5" in (await call("GET /redirect/{n}", n=6)).error
        elsewhere = httpbin.url.replace("127.0.0.1", "localhost")
        assert "another origin" in (await call("GET /redirect-to", url=elsewhere)).error
