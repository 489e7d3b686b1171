"""OpenAI's SDK sends a request again by itself, with no Idempotency-Key."""

import asyncio

import openai
import pytest

from tests.support.people import client_for
from tests.support.rig import forever, until
from tests.support.scripted import call, say
from treecall.runtime import resends

ORDER = call("create_order", item=3)
ASKED = {"model": "treecall", "messages": [{"role": "user", "content": "Order item 3."}]}
AGAIN = {"x-stainless-retry-count": "1"}


def sdk_for(url, key="unused", **options):
    return openai.AsyncOpenAI(base_url=f"{url}/v1", api_key=key, **options)


async def answer(sdk, **options):
    return (await sdk.chat.completions.create(**ASKED, **options)).choices[0].message.content


async def leave_when(condition, sdk):
    asking = asyncio.create_task(answer(sdk))
    await until(condition)
    asking.cancel()
    await asyncio.wait([asking])


async def until_cancelled(url):
    async with client_for(url) as client:

        async def is_cancelled():
            return (await client.get("/v1/runs", params={"status": "cancelled"})).json()["total"]

        await until(is_cancelled)


@pytest.mark.parametrize("route", ["chat", "responses"])
async def test_a_retry_after_a_timeout_gets_the_answer_of_the_run_that_wrote(rig, route):
    is_resent = asyncio.Event()

    async def note(request):
        if request.headers["x-stainless-retry-count"] != "0" and rig.shop.writes:
            is_resent.set()

    async def late(_):
        await is_resent.wait()
        return say("Ordered.")

    http = openai.DefaultAsyncHttpxClient(event_hooks={"request": [note]})
    async with rig.service(writes="allow") as url, sdk_for(url, http_client=http, max_retries=5) as sdk:
        await answer(sdk)  # The first run of a service is slow.
        rig.model.script += [ORDER, late, ORDER]
        if route == "chat":
            text = await answer(sdk, timeout=1)
        else:
            text = (await sdk.responses.create(model="treecall", input="Order.", timeout=1)).output_text
    assert (text, len(rig.shop.writes)) == ("Ordered.", 1)


async def test_a_retry_finds_its_run_on_another_replica_and_a_new_request_does_not(rig):
    rig.model.clears_runs = True
    rig.model.script += [ORDER, say("First."), ORDER, say("Second."), say("Another's.")]
    settings = {"writes": "allow", "top": {"api_keys": [{"name": name, "key": name} for name in "ab"]}}
    async with rig.service(**settings) as one, rig.service(**settings) as two:
        assert await answer(sdk_for(one, "a")) == "First."
        assert await answer(sdk_for(two, "a"), extra_headers=AGAIN) == "First."
        assert await answer(sdk_for(two, "a")) == "Second."
        assert await answer(sdk_for(one, "a"), extra_headers=AGAIN) == "Second."
        assert await answer(sdk_for(one, "b"), extra_headers=AGAIN) == "Another's."
    assert len(rig.shop.writes) == 2


async def test_a_run_that_was_left_before_it_wrote_is_stopped_and_made_anew(rig):
    rig.model.script += [forever, ORDER, say("Ordered.")]
    async with rig.service(writes="allow") as url, sdk_for(url) as sdk:
        await leave_when(lambda: rig.model.requests, sdk)
        await until_cancelled(url)
        assert await answer(sdk, extra_headers=AGAIN) == "Ordered."
    assert len(rig.shop.writes) == 1


async def test_a_run_that_wrote_is_stopped_if_no_retry_comes_and_a_late_one_is_told(rig, monkeypatch):
    monkeypatch.setattr(resends, "GRACE_SECONDS", 0.05)
    rig.model.script += [ORDER, forever, ORDER]
    async with rig.service(writes="allow") as url, sdk_for(url) as sdk:
        await leave_when(lambda: rig.model.requests[1:], sdk)
        await until_cancelled(url)
        with pytest.raises(openai.ConflictError, match=r"create_order.*succeeded"):
            await answer(sdk, extra_headers=AGAIN)
    assert len(rig.shop.writes) == 1
