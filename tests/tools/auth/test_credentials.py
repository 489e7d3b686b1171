import asyncio
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl

import pytest
from aiohttp import web

from tests.support.calling import api, calling
from tests.support.rig import forever
from treecall.tools.auth.credentials import FORM

BODY_KEY = {"api_key": {"name": "key", "value": "a&b", "in": "body"}}
PART = '--b\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'.format


async def test_several_keys_go_together_and_displace_their_imitations():
    keys = [{"name": "key", "value": f"in-{place}", "in": place} for place in ("header", "query", "cookie")]
    async with api() as (url, received), calling(url, auth={"api_key": keys}) as send:
        await send("/x?k%65y=fake&a=1", headers={"KEY": "fake", "cookie": "key=fake; b=2"})
    target, headers, _ = received[0]
    assert target == "/x?a=1&key=in-query"
    assert (headers["key"], headers["Cookie"]) == ("in-header", "b=2; key=in-cookie")


@pytest.mark.parametrize(
    ("media", "body", "expected"),
    [
        ("application/json", '{"key":0,"n":"é"}', '{"key":"a&b","n":"é"}'),
        ("application/json", "[1]", "[1]"),
        (None, None, '{"key":"a&b"}'),
        (FORM, "n=1", "n=1&key=a%26b"),
        (
            "multipart/form-data; boundary=b",
            PART("n", 1) + "--b--",
            PART("n", 1) + PART("key", "a&b") + "--b--",
        ),
    ],
)
async def test_a_key_joins_the_body(media, body, expected):
    async with api() as (url, received), calling(url, auth=BODY_KEY) as send:
        await send(method="POST", body=body, headers={"Content-Type": media} if media else {})
    assert received[0].body == expected


def tokens(**fields):
    numbers = iter(range(1, 100))
    return lambda _: web.json_response({"access_token": f"token-number-{next(numbers)}", **fields})


@asynccontextmanager
async def oauth(provider, answer=lambda _: 200):
    async with api(provider) as (token_url, fetches), api(answer) as (url, received):
        client = {
            "token_url": token_url,
            "client_id": "me",
            "client_secret": "hush hush",
            "scopes": ["a", "b"],
        }
        async with calling(url, auth={"oauth2": client}) as send:
            yield send, fetches, received


def numbers(received):
    return [int(one.headers["Authorization"].removeprefix("Bearer token-number-")) for one in received]


async def test_many_calls_share_one_token():
    async with oauth(tokens(expires_in="3600")) as (send, fetches, received):
        await asyncio.gather(*(send() for _ in range(5)))
        await send()
    assert numbers(received) == [1] * 6
    [fetch] = fetches
    assert fetch.headers["Authorization"] == "Basic bWU6aHVzaCtodXNo"
    assert fetch.body == "grant_type=client_credentials&scope=a+b"


async def test_a_token_is_renewed_before_it_expires():
    async with oauth(tokens(expires_in=0.2)) as (send, _, received):
        await send()
        await asyncio.sleep(0.17)
        await send()
    assert numbers(received) == [1, 2]


async def test_a_provider_that_refuses_basic_gets_the_secret_in_the_body_from_then_on():
    issue = tokens(expires_in=0)
    async with oauth(lambda r: 401 if "Authorization" in r.headers else issue(r)) as (send, fetches, _):
        assert [(await send()).ok, (await send()).ok] == [True, True]
    assert [dict(parse_qsl(one.body)).get("client_secret") for one in fetches] == [None, *["hush hush"] * 2]


async def test_after_a_401_a_read_is_repeated_once():
    async with oauth(tokens(), lambda _: 401) as (send, _, received):
        assert (await send()).status == 401
    assert numbers(received) == [1, 2]


async def test_after_a_401_a_write_goes_again_with_a_new_token():
    async with oauth(tokens(), [401, 200]) as (send, _, received):
        assert (await send(method="POST")).status == 200
    assert numbers(received) == [1, 2]


@pytest.mark.parametrize(
    ("provider", "cause"),
    [
        (lambda _: web.json_response({"error": "invalid_client"}, status=401), "HTTP 401 (invalid_client)"),
        (lambda _: web.Response(text="<html>"), "HTTP 200 without a token"),
        (lambda _: web.json_response({"access_token": "a\r\nb"}), "HTTP 200 without a token"),
        (forever, "waiting for an OAuth2 token"),
    ],
)
async def test_without_a_token_nothing_is_sent(provider, cause):
    async with oauth(provider) as (send, _, received):
        reply = await send(method="POST", seconds=1 if provider is forever else 60)
    assert (reply.sent, received) == (False, [])
    assert cause in reply.error


async def test_a_fetched_token_is_a_secret():
    async with oauth(tokens(), lambda r: web.Response(text=r.headers["Authorization"])) as (send, _, _):
        assert (await send()).body == b"Bearer [redacted]"
