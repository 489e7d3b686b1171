import ssl

import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.support.calling import api, calling
from treecall.tools.http.origins import is_upgrade, origin, proxy_for
from treecall.tools.http.transport import tls_context

AUTH = {"bearer": "the-token", "api_key": {"name": "key", "value": "the-key", "in": "query"}}


def redirect(location):
    return web.Response(status=302, headers={"Location": location})


async def test_an_allowed_origin_gets_no_credentials_and_they_do_not_come_back():
    async with (
        api(lambda _: redirect(f"{url}/back")) as (other, abroad),
        api([redirect("/near"), redirect(f"{other}/far?key=the-key&a=1"), 200]) as (url, home),
        calling(url, auth=AUTH, allow_redirects=other) as send,
    ):
        assert (await send()).ok
    assert [(one.target, "Authorization" in one.headers) for one in home + abroad] == [
        ("/x?key=the-key", True),
        ("/near?key=the-key", True),
        ("/back", False),
        ("/far?a=1", False),
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("http://a.test", "https://a.test", True),
        ("https://a.test", "http://a.test", False),
        ("http://a.test", "https://b.test", False),
        ("http://a.test", "https://a.test:8443", False),
    ],
)
def test_what_counts_as_an_upgrade(old, new, expected):
    assert is_upgrade(origin(old), origin(new)) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.test/x", "http://proxy.test:3128"),
        ("http://a.test/x", None),
        ("https://api.inner.test", None),
        ("https://localhost:8000", None),
        ("https://127.0.0.2", None),
        ("https://[::1]", None),
    ],
)
def test_which_urls_are_proxied(url, expected):
    assert proxy_for(url, {"https": "proxy.test:3128", "no": "other.test, .inner.test"}) == expected


async def test_the_environments_proxy_is_used(monkeypatch):
    async with api() as (proxy, received):
        monkeypatch.setenv("http_proxy", proxy.replace("//", "//me:pw@"))
        monkeypatch.setenv("no_proxy", "")
        async with calling("http://api.invalid") as send:
            assert (await send()).ok
    headers = received[0].headers
    assert (headers["Host"], headers["Proxy-Authorization"]) == ("api.invalid", "Basic bWU6cHc=")


@pytest.mark.parametrize(
    ("trusted", "name", "ok"),
    [(True, "127.0.0.1", True), (False, "127.0.0.1", False), (True, "a.test", False)],
)
async def test_a_certificate_must_be_trusted_and_name_the_host(
    request, monkeypatch, tmp_path, trusted, name, ok
):
    async def handler(_):
        return web.Response()

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    tls_context.cache_clear()
    request.addfinalizer(tls_context.cache_clear)
    server = RawTestServer(handler)
    await server.start_server(ssl=context)
    async with server, calling(f"https://127.0.0.1:{server.port}") as send:
        reply = await send(method="POST")
    assert (reply.ok, reply.sent, "TLS certificate" in str(reply.error)) == (ok, ok, not ok)
