"""The tree of steps beside a chat, on a desktop and on a phone."""

import asyncio
import re

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER, PHONE, once
from tests.support.desk import Desk, program
from tests.support.scripted import GIVE_UP, call, calls, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER


async def test_the_tree_grows_is_walked_by_keyboard_and_marks_what_was_cut(console):
    seen, page = asyncio.Event(), console.page
    looking = calls(("list_items", {}), thought="The list may have it.")
    script = call("get_item", id=999), GIVE_UP, looking, once(seen, say("Item 3 costs 30."))
    await console.start(*script, top={"planner": "dfsdt"})
    await console.ask()
    await console.tab_to(console.link("3 steps"), "Enter")
    steps = page.get_by_role("treeitem")
    await expect(steps.first).to_be_focused()
    seen.set()
    await expect(console(".answer")).to_have_text("Item 3 costs 30.")
    await expect(steps.nth(1)).to_contain_text("Dead end: the model saw no way on")
    await expect(console(".step.path")).to_have_count(2)

    await console.press("End", "ArrowLeft")
    await expect(page).to_have_url(re.compile(r"#/runs/run_\w+/3$"))
    await page.reload()
    step = console.box("The selected step")
    for text in ("The list may have it.", f"GET {console.shop_url}/items", "100 tokens", "item number 499"):
        await expect(step).to_contain_text(text)
    cut = " ".join(await step.locator("pre mark").all_text_contents())
    saw = re.findall(r"item number (\d+)", console.model.prompt(-1))
    assert set(re.findall(r"item number (\d+)", cut)) == set(map(str, range(500))) - set(saw)
    assert saw

    await console.press("Escape")
    await expect(step).to_be_hidden()
    await console.press("Escape")
    await expect(console.link("4 steps")).to_be_focused()


async def test_a_program_shows_its_calls_and_its_output(console):
    console.shop = Desk()
    code = 'for n in (1, 2, 3):\n    print("hours:", get_ticket(n)["hours"])'
    await console.start(program(code), say("Six hours."))
    await console.open(f"runs/{(await console.run('Add up tickets 1, 2 and 3.'))['id']}/1")
    step = console.box("The selected step")
    await expect(step.locator("pre").first).to_have_text(code)
    await expect(step).to_contain_text("hours: 3")
    await step.locator("summary").last.click()
    await expect(step.locator("details").last).to_contain_text('"Ticket 3"')


async def test_a_tree_that_grows_stays_where_it_is_being_read(console):
    read = asyncio.Event()
    script = [call("get_item", id=n) for n in range(30)]
    script[25] = once(read, script[25])
    await console.start(*script, say("Done."), top={"budget": {"model_calls": 40, "depth": 40}})
    await console.ask()
    await console.link("25 steps").click()
    await expect(console(".step")).to_have_count(25)
    await console(".tree-area").evaluate("(area) => area.scrollTop = 200")
    read.set()
    await expect(console(".step")).to_have_count(31)
    assert await console(".tree-area").evaluate("(area) => area.scrollTop") == 200


async def test_on_a_phone_a_change_is_in_view_and_back_goes_one_level_up(console):
    page = console.page
    await page.set_viewport_size(PHONE)
    script = [*(call("get_item", id=n) for n in range(7)), call("create_order", item=1)]
    await console.start(*script)
    await console.ask("Order the cheapest item. " * 200)
    await expect(console.button("Approve")).to_be_in_viewport(ratio=1)
    await expect(console(".approval ins")).to_be_in_viewport()

    await console.link("8 steps").click()
    await page.get_by_role("treeitem").nth(5).click()
    await expect(console.box("The selected step")).to_be_in_viewport()
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    await page.go_back()
    await expect(page.get_by_role("treeitem").nth(5)).to_be_in_viewport()
    await expect(console.button("It needs you")).to_be_visible()
    await page.go_back()
    await expect(console.button("Approve")).to_be_in_viewport(ratio=1)

    await console.button("Menu").click()
    await console.link("Inbox 1").click()
    await expect(console(".item")).to_be_in_viewport()
    await expect(console.box("Sidebar")).to_be_hidden()
