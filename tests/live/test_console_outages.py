"""The console when the server is away, a reply is lost, or a rate limit is reached."""

import asyncio
import time
from contextlib import suppress

import httpx
from aiohttp import web
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER


class Line:
    """A TCP relay to the service. Cutting it also breaks the connections that are open, as a crash does."""

    def __init__(self, port):
        self.is_up, self._port, self._ends = True, port, []

    async def __call__(self, reader, writer):
        if not self.is_up:
            return writer.transport.abort()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._ends += [writer, far_writer]
        return await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    def cut(self):
        self.is_up = False
        for end in self._ends:
            end.transport.abort()

    async def _copy(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()


def losing_replies(times):
    async def lose(route):
        nonlocal times
        if route.request.method != "POST" or (times := times - 1) < 0:
            return await route.continue_()
        await route.fetch()
        return await route.abort()

    return lose


async def test_an_outage_is_announced_and_the_run_is_picked_up_after_it(console):
    noticed = asyncio.Event()

    async def once_noticed(_):
        await noticed.wait()
        return say("It costs 30.")

    await console.start(once_noticed)
    line = Line(httpx.URL(console.url).port)
    async with await asyncio.start_server(line, "127.0.0.1", 0) as relay:
        console.url = f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"
        await console.ask()
        await expect(console.page.get_by_text("Working…")).to_be_visible()
        line.cut()
        await expect(console("#notices")).to_contain_text("The server cannot be reached.")
        await expect(console.page.get_by_text("Working…")).to_be_hidden()
        noticed.set()
        line.is_up = True
        await expect(console(".answer")).to_have_text("It costs 30.")
        await expect(console(".notice")).to_have_count(0)
        line.cut()


async def test_a_message_whose_reply_is_lost_makes_one_run(console):
    await console.start(say("One."), say("Two."))
    await console.page.route("**/v1/runs", losing_replies(1))
    await console.ask()
    await expect(console(".answer")).to_have_text("One.")

    await console.page.route("**/v1/runs", losing_replies(3))
    await console.reply("And then?")
    await expect(console(".composer")).to_contain_text("will not start it twice")
    await console.page.reload()
    await expect(console(".answer")).to_have_text(["One.", "Two."])
    await expect(console.box("Message")).to_have_value("And then?")
    await console.button("Send").click()
    await expect(console.box("Message")).to_have_value("")
    assert (await console.api.get("/runs")).json()["total"] == 2

    await console.reply("And then?")  # Now it is a new message.
    await expect(console(".turn")).to_have_count(3)


async def test_a_low_rate_limit_is_waited_out(console):
    keys = [
        {"name": "slow", "key": "slow", "rate_limit": 1},
        {"name": "app", "key": "app", "runs_of": "slow"},
    ]
    await console.start(call("create_order", item=1), say("Ordered."), top={"api_keys": keys})
    run, sent, statuses = await console.run(key="app"), [], []
    console.page.on("request", lambda made: made.url.endswith(run["id"]) and sent.append(time.monotonic()))
    console.page.on("response", lambda reply: statuses.append(reply.status))
    await console.open(f"runs/{run['id']}", key="slow")
    await expect(console("#notices")).to_contain_text("slow down. Trying again in 1 s.")
    await console.button("Approve").click()
    await expect(console(".answer")).to_have_text("Ordered.")
    assert 429 in statuses
    assert sent[1] - sent[0] > 0.8
    assert len(console.shop.writes) == 1


async def test_a_decision_whose_reply_is_lost_is_not_sent_again(console):
    await console.start(call("create_order", item=1), say("Ordered."))
    sent = []
    console.page.on("request", lambda made: made.url.endswith("/approval") and sent.append(made))
    await console.page.route("**/approval", losing_replies(1))
    await console.ask("Order item 1.")
    await console.button("Approve").click()
    await expect(console("#notices")).to_contain_text("Your decision may have arrived.")
    await expect(console(".answer")).to_have_text("Ordered.")
    assert (len(sent), len(console.shop.writes)) == (1, 1)


async def test_a_daily_limit_is_said_and_not_waited_out(console):
    await console.start(top={"api_keys": [{"name": "app", "key": "app", "daily_limit": {"runs": 0}}]})
    await console.ask("Hello.", key="app")
    await expect(console(".composer [role=alert]")).to_contain_text("limit")
    await expect(console.box("Message")).to_have_value("Hello.")


async def test_a_model_that_fails_is_explained_and_can_be_asked_again(console):
    await console.start()
    console.model.otherwise = lambda _: web.json_response({}, status=500)
    await console.ask()
    await expect(console(".response")).to_contain_text("The model did not answer.")
    await expect(console(".response")).not_to_contain_text("http://")
    console.model.otherwise = say("It costs 30.")
    await console.button("Try again").click()
    await expect(console(".answer")).to_have_text("It costs 30.")


async def test_a_search_that_fails_says_so_and_can_be_tried_again(console):
    await console.start()
    await console.run("Price of item 1")
    failure = {"status": 500, "json": {"error": {"message": "The index is broken."}}}
    for place, route in (("tools?q=price", "**/tools/search"), ("runs?q=price", "**/conversations?q=*")):
        await console.page.route(route, lambda asked: asked.fulfill(**failure), times=1)
        await console.open(place)
        await expect(console("main [role=alert]")).to_contain_text("The index is broken.")
        await expect(console("main")).not_to_contain_text("Searching…")
        await console.button("Try again").click()
        await expect(console(".item").first).to_be_visible()
