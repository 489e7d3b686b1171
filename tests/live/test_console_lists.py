"""Finding a run, or a tool, in the console."""

import re

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER


async def test_runs_are_found_by_words_and_rating_and_back_leads_to_the_same_place(console):
    page = console.page
    await console.start()
    runs = [await console.run(f"Price of item {n}") for n in range(28)]
    await console.run("Something else")
    await console.api.post(f"/runs/{runs[7]['id']}/feedback", json={"rating": "bad"})
    await console.open("runs")
    await console.box("Status").select_option("completed")
    await console.box("Search the runs").fill("item price")
    await expect(console("main")).to_contain_text("1 to 25 of 28")
    await console.button("Older").click()
    await expect(console("main")).to_contain_text("26 to 28 of 28")
    await console(".item").last.click()
    await expect(console(".asked")).to_have_text("Price of item 0")

    await page.go_back()
    await expect(console(".item").nth(2)).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(console(".asked")).to_be_visible()
    await console.link("Runs").click()
    await expect(console("main")).to_contain_text("26 to 28 of 28")
    await expect(console.box("Search the runs")).to_have_value("item price")
    await expect(console.box("Status")).to_have_value("completed")
    await console.box("Rating").select_option("bad")
    await expect(console(".item strong")).to_have_text(["Price of item 7"])
    await console.open("runs?page=99&status=nonsense")
    await expect(console("main")).to_contain_text("26 to 29 of 29")


async def test_each_tool_has_its_own_reason_and_one_is_tried_by_keyboard(console):
    page, query = console.page, "the price of an item"
    await console.start(offered=2)
    await console.open("tools")
    await expect(page.get_by_role("status")).to_have_text("4 tools")
    await page.keyboard.type(f"{query}\n")
    found = (await console.api.post("/tools/search", json={"query": query})).json()["data"]
    await expect(console(".rank")).to_have_text([tool["reason"] for tool in found])
    offered = console(".item:has(.chip:text-is('Offered')) strong")
    await expect(offered).to_have_text([tool["name"] for tool in found[:2]])
    await expect(console(".item").first).to_contain_text(re.compile("get_item.*by words"))

    while not await console(".item:focus").count():
        await page.keyboard.press("Tab")
    for key in ("Enter", "Control+a"):
        await page.keyboard.press(key)
    await page.keyboard.type('{"id": 3}')
    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("complementary")).to_contain_text('"price": 30')
