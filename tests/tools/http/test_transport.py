import asyncio
import gzip
import random
import zlib

import brotli
import pytest
from aiohttp import web

from tests.support.servers import free_port, serving
from treecall.tools.http.decompression import zstd

REPLY = {"200": {"content": {"application/json": {"schema": {"properties": {"name": {"type": "string"}}}}}}}
ITEM = {method: {"operationId": method, "responses": REPLY} for method in ("get", "put", "delete", "post")}


@pytest.fixture
def connect(load):
    async def connect(url, **settings):
        catalog = await load({"paths": {"/{name}": ITEM}}, base_url=url, **settings)

        def send(method="get", name="x", seconds=None):
            tool = catalog.tools[method]
            return catalog.send(catalog.prepare(tool, {"name": name}), write=tool.is_write, seconds=seconds)

        return send

    return connect


def answering(**response):
    async def handler(request):
        return web.Response(**response)

    return serving(handler)


async def test_a_reply_that_breaks_its_schema_still_arrives_with_its_useful_headers(connect):
    headers = {"X-Total-Count": "7", "X-Other": "1"}
    async with answering(body=b'{"name":null}', content_type="application/json", headers=headers) as url:
        reply = await (await connect(url))()
    assert reply.ok
    assert (reply.body, reply.headers) == (b'{"name":null}', (("x-total-count", "7"),))


@pytest.mark.parametrize(
    ("auth", "expected"),
    [
        ({"bearer": "secret"}, "Bearer secret"),
        ({"basic": {"username": "a", "password": "secret"}}, "Basic YTpzZWNyZXQ="),
        ({"api_key": {"name": "X-Key", "value": "secret"}}, "('X-Key', 'secret')"),
        ({"api_key": {"name": "key", "value": "secret&", "in": "query"}}, "/x?key=secret%26"),
        ({"api_key": {"name": "key", "value": "secret", "in": "cookie"}}, "('Cookie', 'key=secret')"),
    ],
)
async def test_credentials_join_a_request_only_as_it_leaves(load, auth, expected):
    seen = []

    async def echo(request):
        seen.append(f"{request.raw_path} {list(request.headers.items())}")
        return web.Response()

    async with serving(echo) as url:
        catalog = await load({"paths": {"/x": ITEM}}, base_url=url, auth=auth)
        request = catalog.prepare(catalog.tools["get"], {})
        await catalog.send(request, write=False)
    assert expected in seen[0]
    assert request.credentials
    assert "secret" not in request.model_dump_json()


async def test_no_cookie_is_kept(connect):
    async def handler(request):
        return web.Response(text=request.headers.get("Cookie", ""), headers={"Set-Cookie": "a=b"})

    async with serving(handler) as url:
        send = await connect(url.replace("127.0.0.1", "localhost"))
        assert [(await send()).body, (await send()).body] == [b"", b""]


@pytest.mark.parametrize("method", ["put", "delete", "post"])
async def test_a_write_whose_connection_drops_is_sent_once_and_is_unknown(connect, method):
    seen = []

    async def handler(request):
        seen.append(request.match_info["path"])
        if seen[-1] == "drop":
            request.transport.close()
        return web.Response()

    async with serving(handler) as url:
        send = await connect(url)
        await send(method, "warm")
        reply = await send(method, "drop")
    assert seen == ["warm", "drop"]
    assert (reply.sent, reply.effect) == (True, "unknown")


async def test_a_read_survives_a_dropped_keep_alive_connection(connect):
    seen = []

    async def handler(request):
        seen.append(request)
        if len(seen) == 2:
            request.transport.close()
        return web.Response()

    async with serving(handler) as url:
        send = await connect(url)
        assert [(await send()).ok, (await send()).ok] == [True, True]


async def test_a_refused_connection_certainly_sent_nothing(connect):
    reply = await (await connect(f"http://127.0.0.1:{free_port()}"))("put")
    assert (reply.sent, reply.effect) == (False, "failed")
    assert "Could not connect" in reply.error


async def test_a_write_that_times_out_is_unknown(connect):
    async def hang(request):
        await asyncio.Event().wait()

    async with serving(hang) as url:
        reply = await (await connect(url))("post", seconds=0.3)
    assert (reply.effect, reply.error) == ("unknown", "The request timed out after 0.3 s.")


async def test_the_timeout_covers_a_body_that_trickles(connect):
    async def handler(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b"x")
            await asyncio.sleep(0.01)

    async with serving(handler) as url:
        reply = await (await connect(url, timeout=0.5))(seconds=60)
    assert (reply.status, reply.body, reply.error) == (200, b"", "The request timed out after 0.5 s.")


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(b"hel") + gzip.compress(b"lo")),
        ("deflate", zlib.compress(b"hello")),
        ("deflate", zlib.compress(b"hello", wbits=-15)),
        ("br", brotli.compress(b"hello")),
        ("zstd", zstd.compress(b"hel") + zstd.compress(b"lo")),
        ("gzip, br", brotli.compress(gzip.compress(b"hello"))),
        ("UTF-8", b"hello"),
    ],
    ids=["gzip", "zlib", "bare", "brotli", "zstd", "twice", "mislabelled"],
)
async def test_replies_are_decompressed(connect, coding, body):
    async with answering(body=body, headers={"Content-Encoding": coding}) as url:
        assert (await (await connect(url))()).body == b"hello"


@pytest.mark.parametrize(
    ("coding", "body", "error"),
    [
        ("identity", b"x" * 5001, "over the limit of 5,000 bytes"),
        ("gzip", gzip.compress(b"x" * 10**6), "over the limit of 5,000 bytes"),
        ("gzip", gzip.compress(b"hello")[:-9], "cut short"),
        ("gzip", b"\x1f\x8bnot gzip", "corrupt"),
        ("br", brotli.compress(b"x" * 10**7, quality=4), "over the limit of 5,000 bytes"),
        ("br", brotli.compress(b"hello")[:-2], "cut short"),
        ("zstd", zstd.compress(b"x" * 10**7), "over the limit of 5,000 bytes"),
        ("zstd", b"not zstd", "corrupt"),
        ("br, br, br, br", b"x", "more than 3 times"),
    ],
    ids=["large", "bomb", "short", "corrupt", "br bomb", "br short", "zstd bomb", "zstd corrupt", "layers"],
)
async def test_an_unreadable_body_is_an_error_that_keeps_the_status(connect, coding, body, error):
    async with answering(body=body, headers={"Content-Encoding": coding}) as url:
        reply = await (await connect(url, max_reply_bytes=5000))("post")
    assert error in reply.error
    assert (reply.ok, reply.effect, reply.body) == (False, "succeeded", b"")


async def test_a_redirect_is_followed_only_within_its_origin(connect):
    seen = []

    async def target(request):
        seen.append(request.method)
        return web.Response()

    async def handler(request):
        location = {"/near": "/target", "/far": elsewhere, "/loop": "/loop"}.get(request.path)
        return web.Response(status=307, headers={"Location": location}) if location else await target(request)

    async with serving(target) as elsewhere, serving(handler) as url:
        send = await connect(url)
        assert (await send("get", "near")).ok
        assert (await send("put", "near")).ok
        assert (await send("put", "far")).effect == "failed"
        assert "another origin" in (await send("get", "far")).error
        assert "more than 5 times" in (await send("get", "loop")).error
    assert seen == ["GET", "PUT"]


@pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd.compress)]
)
async def test_a_long_binary_reply_of_exactly_the_limit_arrives_whole(connect, coding, compress):
    body = random.Random(0).randbytes(50_000) + bytes(150_000)
    async with answering(body=compress(body), headers={"Content-Encoding": coding}) as url:
        assert (await (await connect(url, max_reply_bytes=len(body)))()).body == body


async def test_a_body_is_sent_in_the_charset_that_its_type_names(load):
    async def echo(request):
        return web.Response(body=await request.read())

    body = {"content": {"text/plain; charset=iso-8859-1": {}}}
    async with serving(echo) as url:
        catalog = await load(
            {"paths": {"/x": {"post": {"operationId": "op", "requestBody": body}}}}, base_url=url
        )
        fits, does_not = (catalog.prepare(catalog.tools["op"], {"body": text}) for text in "é€")
        assert (await catalog.send(fits, write=True)).body == b"\xe9"
        assert not (await catalog.send(does_not, write=True)).sent
