"""The console in real Chromium, over a scripted model. Set SCREENSHOTS to a folder to see each test's end."""

import asyncio
import os
import re

import httpx
import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.support.browser import chromium
from tests.support.rig import forever
from tests.support.scripted import GIVE_UP, call, calls, say

pytestmark = pytest.mark.live

expect.set_options(timeout=30_000)
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'


@pytest.fixture
async def page(request):
    async with chromium() as browser:
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        errors, hosts = [], set()
        page.on("pageerror", errors.append)
        page.on("request", lambda made: hosts.add(httpx.URL(made.url).host))
        yield page
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=f"{folder}/{request.node.name}.png")
        assert (errors, hosts) == ([], {"127.0.0.1"})


async def ask(page, url, task="What does item 3 cost?"):
    await page.goto(url)
    await page.get_by_label("Task").fill(task)
    await page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def test_the_tree_grows_and_each_step_can_be_read(rig, page):
    seen = asyncio.Event()

    async def once_seen(_):
        await seen.wait()
        return say("Item 3 costs 30.")

    looking = calls(("list_items", {}), thought="The list may have it.")
    rig.model.script += [call("get_item", id=999), GIVE_UP, looking, once_seen]
    async with rig.service(top={"planner": "dfsdt"}) as url:
        await ask(page, url)
        steps = page.get_by_role("treeitem")
        await expect(steps).to_have_count(3)
        seen.set()
        await expect(page.locator(".card")).to_contain_text("Item 3 costs 30.")
        await expect(steps.nth(1)).to_contain_text("Dead end: the model saw no way on")
        await expect(page.locator(".step.path")).to_have_count(2)

        await steps.first.click()
        for key in ("End", "ArrowLeft"):
            await page.keyboard.press(key)
        await button(page, "Good").click()
        await expect(button(page, "Good")).to_have_attribute("aria-pressed", "true")
        await page.reload()  # The link holds the step.
        for text in (
            "The list may have it.",
            f"GET {rig.shop_url}/items",
            "Shortened",
            "item number 499",
            "100 tokens",
        ):
            await expect(page.get_by_role("complementary")).to_contain_text(text)


async def test_a_write_is_refused_and_another_approved_and_a_run_cancelled(rig, page):
    rig.model.script += [call("create_order", item=1), call("create_order", item=2), forever]
    async with rig.service() as url:
        await ask(page, url, "Order an item.")
        await page.get_by_label("A reason for refusing").fill("The other one.")
        await button(page, "Refuse").click()
        await expect(page.locator(".pending")).to_contain_text('{"item":2}')
        await button(page, "Approve").click()
        await expect(page.locator(".step.write .chip.good")).to_have_text("201")
        await button(page, "Cancel").click()
        await expect(page.locator(".head .chip")).to_have_text("Cancelled")
        await expect(page.locator(".effects li")).to_contain_text(["refused by a person", "succeeded"])

    assert (rig.shop.writes, "The other one." in rig.model.prompt(1)) == (
        [("POST", "/orders", {"item": 2})],
        True,
    )


async def test_whatever_is_returned_is_text(rig, page):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response([MARKUP] * 500)]
    rig.model.script += [
        calls(("get_item", {"id": 1}), (MARKUP, {MARKUP: MARKUP}), thought=MARKUP),
        say(MARKUP),
    ]
    async with rig.service() as url:
        await ask(page, url, MARKUP)
        await expect(page.locator(".card .prose")).to_have_text(MARKUP)
        await expect(page.locator(".pair pre").last).to_contain_text("<script>")
        await expect(page.locator("main :is(img, script)")).to_have_count(0)
        await page.get_by_role("link", name="Runs").click()
        await expect(page.locator(".item strong")).to_have_text(MARKUP)


async def test_searching_the_catalog_and_trying_a_call_by_keyboard_with_a_key(rig, page):
    top = {"api_keys": [{"name": "app", "key": "right"}], "retrieval": {"encoder": str(rig.folder / "none")}}
    await page.emulate_media(color_scheme="dark")
    async with rig.service(top=top) as url:
        await page.goto(f"{url}/#/tools")
        for key, note in (("wrong", "until you close"), ("right", "not accepted")):
            await expect(page.get_by_role("dialog")).to_contain_text(note)
            await page.keyboard.type(f"{key}\n")
        await expect(page.get_by_role("status")).to_have_text("4 tools")
        await page.keyboard.type("the price of an item\n")
        await expect(page.locator(".item").first).to_contain_text(re.compile("get_item.*by words"))
        while not await page.locator(".item:focus").count():
            await page.keyboard.press("Tab")
        for key in ("Enter", "Control+a"):
            await page.keyboard.press(key)
        await page.keyboard.type('{"id": 3}')
        for key in ("Tab", "Enter"):
            await page.keyboard.press(key)
        await expect(page.get_by_role("complementary")).to_contain_text('"price": 30')


async def test_200_nodes_on_a_phone(rig, page):
    rig.model.otherwise = lambda _: call("get_item", id=len(rig.model.requests) * 3)
    await page.set_viewport_size({"width": 375, "height": 740})
    async with rig.service(top={"planner": "dfsdt", "budget": {"model_calls": 201, "depth": 7}}) as url:
        await ask(page, url)
        await expect(page.locator(".card")).to_contain_text("Out of budget")
        await expect(page.get_by_role("treeitem")).to_have_count(200)
        await page.get_by_role("treeitem").nth(5).click()
        await expect(page.get_by_role("complementary")).to_be_in_viewport()

        assert await page.evaluate("document.documentElement.scrollWidth") == 375
        await button(page, "Close").click()
        await button(page, "Bad").click()
        await expect(button(page, "Bad")).to_have_attribute("aria-pressed", "true")
        await expect(page.get_by_role("complementary")).to_be_hidden()


async def test_a_program_shows_its_plan_its_calls_and_its_output(desk, page):
    code = 'for one in list_tickets()["tickets"][:3]:\n    edit_ticket(one["id"], "closed")\n'
    code += '    print("closed", one["id"])'
    desk.model.script += [call("run_program", code=code), say("I closed three tickets.")]
    async with desk.service() as url:
        await ask(page, url, "Close the three oldest tickets.")
        await expect(page.locator(".program")).to_contain_text("list_tickets()")
        await expect(page.locator(".plan pre")).to_have_count(3)
        await page.get_by_role("checkbox").last.uncheck()
        await button(page, "Approve 2").click()
        await expect(page.locator(".plan pre")).to_have_count(1)
        await button(page, "Approve").click()
        await expect(page.locator(".effects li")).to_have_count(3)
        panel = page.get_by_role("complementary")
        await expect(panel).to_contain_text("closed 3")
        await panel.locator("summary").last.click()
        await expect(panel.locator("details").last).to_contain_text('"Ticket 3"')

    assert desk.shop.written == [1, 2, 3]
