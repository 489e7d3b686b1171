import asyncio

import pytest
from aiohttp import web

from tests.support.calling import api, calling
from tests.support.rig import forever, until
from tests.support.servers import free_port
from tests.support.shop import hang_up

BRITTLE = {"retries": 0, "breaker": {"failures": 2}}


@pytest.mark.parametrize(("status", "attempts"), [(429, 3), (500, 3), (503, 3), (501, 1), (404, 1)])
async def test_a_read_is_retried_when_that_may_help(status, attempts):
    async with api(lambda _: status) as (url, received), calling(url) as send:
        assert (await send()).status == status
    assert len(received) == attempts


async def test_a_read_outlasts_dropped_connections():
    async with (
        api(lambda request: hang_up(request) if len(received) < 4 else 200) as (url, received),
        calling(url, retries=3) as send,
    ):
        assert (await send()).ok


@pytest.mark.parametrize("answer", [lambda _: 503, lambda _: 429, hang_up])
async def test_a_write_is_never_retried(answer):
    async with api(answer) as (url, received), calling(url) as send:
        await send(method="PUT")
    assert len(received) == 1


@pytest.mark.parametrize(
    ("value", "status"),
    [("0", 200), ("soon", 200), ("nan", 200), ("30", 429), ("Fri, 01 Jan 2100 00:00:00 GMT", 429)],
)
async def test_retry_after_is_obeyed_or_else_the_reply_stands(value, status):
    busy = web.Response(status=429, headers={"Retry-After": value})
    async with api([busy, 200]) as (url, _), calling(url) as send:
        assert (await send(seconds=20)).status == status


async def test_a_call_that_finds_no_free_slot_is_not_sent():
    async with api(forever) as (url, received), calling(url, concurrency=1) as send:
        first = asyncio.create_task(send())
        await until(lambda: received)
        reply = await send(method="POST", seconds=0.05)
        first.cancel()
        assert (reply.effect, len(received)) == ("failed", 1)
        assert "1 requests at once" in reply.error
        assert (await send(seconds=0.3)).sent


async def test_a_call_over_the_rate_limit_is_not_sent_and_frees_its_slot():
    async with api() as (url, _), calling(url, rate_limit=0.01, concurrency=1) as send:
        assert (await send()).ok
        for _ in range(2):
            reply = await send(seconds=0.05)
            assert not reply.sent
            assert "0.01 requests a second" in reply.error


async def test_calls_wait_their_turn():
    async with api() as (url, _), calling(url, rate_limit=100, concurrency=2) as send:
        assert all(reply.ok for reply in await asyncio.gather(*(send() for _ in range(10))))


@pytest.mark.parametrize("status", [500, 503])
async def test_a_broken_operation_is_cut_off_alone(status):
    async with (
        api(lambda request: status if "broken" in request.path else 200) as (url, _),
        calling(url, **BRITTLE) as send,
    ):
        assert [(await send(f"/broken/{n}")).sent for n in range(3)] == [True, True, False]
        assert (await send("/fine")).ok


async def test_a_source_that_is_unavailable_throughout_is_cut_off():
    async with api(lambda _: 503) as (url, _), calling(url, **BRITTLE) as send:
        assert [(await send(path)).sent for path in ("/a", "/b", "/c")] == [True, True, False]


async def test_a_source_that_refuses_connections_is_cut_off():
    async with calling(f"http://127.0.0.1:{free_port()}", **BRITTLE) as send:
        errors = [(await send()).error for _ in range(3)]
    assert "this API failed 2 times in a row" in errors[2]


async def test_one_probe_closes_the_circuit():
    breaker = {"failures": 1, "seconds": 0.1}
    async with api([500, 200, 200, 200]) as (url, _), calling(url, retries=0, breaker=breaker) as send:
        await send()
        await asyncio.sleep(0.11)
        assert [reply.sent for reply in await asyncio.gather(send(), send())] == [True, False]
        assert [reply.ok for reply in await asyncio.gather(send(), send())] == [True, True]


async def test_a_callers_own_deadline_is_not_held_against_the_source():
    async with api(forever) as (url, _), calling(url, **BRITTLE) as send:
        for _ in range(4):
            assert "timed out" in (await send(seconds=0.05)).error
