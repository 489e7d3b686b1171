"""The console in the system's Chromium, over a scripted model. It is a pytest plugin, for `console`.

Set SCREENSHOTS to a folder to see each test's end.

PYTEST_DONT_REWRITE, since the tests import it before pytest loads it.
"""

import os
import shutil
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel
from tests.support.servers import free_port, serving
from tests.support.shop import Shop

IN_A_BROWSER = [pytest.mark.live, pytest.mark.asyncio(loop_scope="module")]
"""A file's tests share one browser, and so one event loop."""
PHONE = {"width": 375, "height": 740}

_MOST_TABS = 60
_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    # The mock OIDC provider's page names a style sheet on the internet.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)

expect.set_options(timeout=60_000)


class Console:
    """A page, and the service that `start` puts behind it."""

    def __init__(self, page, stack, folder):
        self.page, self.model, self.shop = page, ScriptedModel(), Shop()
        self._stack, self._folder = stack, folder

    async def start(self, *script, top=None, offered=10, **source):
        """`top` holds settings for the top level; other keywords are the shop's."""
        enter, port = self._stack.enter_async_context, free_port()
        self.model.script += script
        self.model.clears_runs = True  # With no encoder, the model is asked about every answer.
        self.url, self.shop_url = f"http://127.0.0.1:{port}", await enter(serving(self.shop.__call__))
        model_url = await enter(serving(self.model.__call__))
        # The scripted server has no embeddings, so tools are found by their words and no encoder is loaded.
        retrieval = {"encoder": "none", "encoder_url": f"{model_url}/v1", "k": offered}
        top = {"server": {"public_url": self.url}, "retrieval": retrieval} | (top or {})
        rig = Rig(self.model, self.shop, model_url, self.shop_url, self._folder)
        await enter(rig.service(port, top=top, **source))
        self.api = await enter(httpx.AsyncClient(base_url=f"{self.url}/v1", trust_env=False, timeout=60))

    async def run(self, task="Do the task.", key=None, **fields):
        """Through the API, until it ends or pauses."""
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        reply = await self.api.post("/runs", json={"input": task, **fields}, headers=headers)
        return reply.raise_for_status().json()

    async def open(self, place="", key=None):
        await self.page.goto(f"{self.url}/#/{place}")
        if key:
            await self.enter("API key", key)

    async def ask(self, task="What does item 3 cost?", key=None):
        await self.open(key=key)
        await self.enter("Message", task)

    async def enter(self, label, text):
        await self.box(label).fill(text)
        await self.box(label).press("Enter")

    async def reply(self, text):
        await self.box("Message").fill(text)
        await self.button("Send").click()

    async def sql(self, statement, **fields):
        """Runs a statement through the API, and opens its chat."""
        run = await self.run(None, sql=statement, **fields)
        await self.open(f"runs/{run['id']}")
        return run

    async def tab_to(self, target, *keys):
        """Reaches an element with Tab alone, and presses the keys there."""
        element = await target.element_handle()
        await expect(target).to_be_enabled()
        is_later = "(one) => Boolean(document.activeElement.compareDocumentPosition(one) & 4)"
        for _ in range(_MOST_TABS):
            if await element.evaluate("(one) => one === document.activeElement"):
                break
            await self.page.keyboard.press("Tab" if await element.evaluate(is_later) else "Shift+Tab")
        await expect(target).to_be_focused()
        await self.press(*keys)

    async def press(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)

    async def downloaded(self, name):
        """Presses a button, and gives the name and the bytes of the file that it saves."""
        async with self.page.expect_download() as started:
            await self.button(name).press("Enter")
        download = await started.value
        return download.suggested_filename, (await download.path()).read_bytes()

    def column(self, number, within="main"):
        """Gives a table's cells in one column, counted from 1 and without the ticks."""
        return self(f"{within} .rows .cell:nth-child({number} of .cell)")

    def box(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def __call__(self, selector):
        return self.page.locator(selector)


def once(event, reply):
    """Gives a step of a script that holds the model's reply back until the event is set."""

    async def held(_):
        await event.wait()
        return reply

    return held


@asynccontextmanager
async def launched():
    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise RuntimeError("Chromium is missing; run scripts/live-env.sh, or set CHROMIUM to its path")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    async with launched() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def console(chromium, tmp_path, request):
    """It fails a test in which a script breaks, or the page tries what its security policy forbids."""
    errors = []
    async with (
        AsyncExitStack() as stack,
        await chromium.new_context(
            viewport={"width": 1280, "height": 800}, reduced_motion="reduce"
        ) as context,
    ):
        context.set_default_timeout(60_000)
        context.on("weberror", lambda event: errors.append(event.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
        )
        page = await context.new_page()
        yield Console(page, stack, tmp_path)
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=f"{folder}/{request.node.name}.png")
    assert errors == []
