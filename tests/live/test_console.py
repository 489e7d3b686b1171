"""A conversation in the console, and the tree beside it."""

import asyncio
import re

from aiohttp import web
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER, PHONE
from tests.support.desk import Desk, program
from tests.support.scripted import GIVE_UP, call, calls, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'
LONG_ID = 1234567890123456789


def once(event, reply):
    async def held(_):
        await event.wait()
        return reply

    return held


async def test_a_question_is_answered_and_followed_up_and_each_turn_has_its_tree(console):
    typed, page = asyncio.Event(), console.page
    await console.start(call("ask_user", question="Which item?"), call("get_item", id=3))
    console.model.script += [once(typed, say("It costs 30.")), call("get_item", id=4), say("It costs 40.")]
    await console.ask("What does it cost?")
    await expect(console.box("Reply")).to_have_attribute("placeholder", "Answer the question…")
    await console.reply("Item 3.")
    await expect(console(".thinking")).to_contain_text("get_item")
    await console.enter("Reply", "And item 4?")
    await expect(console.button("Send")).to_be_disabled()
    typed.set()
    await console.button("Send").click()
    await expect(console(".answer")).to_have_text(["Which item?", "It costs 30.", "It costs 40."])
    await expect(console(".tree")).to_contain_text("get_item(id=4)")

    await console(".asked").nth(1).click()
    await expect(console(".tree")).to_contain_text("get_item(id=3)")
    await page.reload()  # The address holds the turn.
    await expect(console(".asked")).to_have_text(["What does it cost?", "Item 3.", "And item 4?"])
    await expect(console(".tree")).to_contain_text("get_item(id=3)")
    assert "Which item?" in console.model.prompt(-1)


async def test_a_long_conversation_comes_in_pages_and_a_link_finds_an_early_turn(console):
    await console.start()
    runs = [await console.run("Turn 0")]
    for n in range(1, 22):
        runs.append(await console.run(f"Turn {n}", continues=runs[-1]["id"]))
    branch = await console.run("A branch", continues=runs[5]["id"])
    await console.open(f"runs/{branch['id']}")
    await expect(console(".turn")).to_have_count(20)
    await expect(console.page.get_by_text("In reply to “Turn 5”")).to_be_in_viewport()
    await console.button("3 earlier turns").click()
    await expect(console(".asked")).to_have_text([*(f"Turn {n}" for n in range(22)), "A branch"])

    await console.open(f"runs/{runs[1]['id']}")
    await expect(console(".turn[aria-current] .asked")).to_have_text("Turn 1")
    await expect(console(".turn")).to_have_count(23)
    await expect(console(".turn[aria-current]")).to_be_in_viewport()
    await console.open("runs/run_missing")
    await expect(console("main")).to_contain_text("This cannot be shown")


async def test_the_tree_grows_and_each_step_can_be_read(console):
    seen, page = asyncio.Event(), console.page
    looking = calls(("list_items", {}), thought="The list may have it.")
    script = call("get_item", id=999), GIVE_UP, looking, once(seen, say("Item 3 costs 30."))
    await console.start(*script, top={"planner": "dfsdt"})
    await console.ask()
    steps = page.get_by_role("treeitem")
    await expect(steps).to_have_count(3)
    seen.set()
    await expect(console(".answer")).to_have_text("Item 3 costs 30.")
    await expect(steps.nth(1)).to_contain_text("Dead end: the model saw no way on")
    await expect(console(".step.path")).to_have_count(2)

    await steps.first.click()
    for key in ("End", "ArrowLeft"):
        await page.keyboard.press(key)
    await console.button("Good").click()
    await expect(console.button("Good")).to_have_attribute("aria-pressed", "true")
    assert re.search(r"#/runs/run_\w+/3$", page.url)
    await page.reload()
    request = f"GET {console.shop_url}/items"
    for text in ("The list may have it.", request, "Shortened", "item number 499", "100 tokens"):
        await expect(console.box("The selected step")).to_contain_text(text)


async def test_a_program_shows_its_calls_and_its_output(console):
    console.shop = Desk()
    code = 'for n in (1, 2, 3):\n    print("hours:", get_ticket(n)["hours"])'
    await console.start(program(code), say("Six hours."))
    await console.open(f"runs/{(await console.run('Add up tickets 1, 2 and 3.'))['id']}/1")
    step = console.box("The selected step")
    await expect(console(".program")).to_have_text(code)
    await expect(step).to_contain_text("hours: 3")
    await step.locator("summary").last.click()
    await expect(step.locator("details").last).to_contain_text('"Ticket 3"')


async def test_whatever_is_returned_is_text(console):
    record = {"id": 1, "title": MARKUP, "state": MARKUP + "\u202e"}
    console.shop = Desk()
    console.shop.faults["/tickets/1"] = [lambda _: web.json_response(record)] * 2  # The preview reads it too.
    reading = calls(("get_ticket", {"id": 1}), (MARKUP, {MARKUP: MARKUP}), thought=MARKUP)
    writing = calls(("edit_ticket", {"id": 1, "state": "closed"}), ("add_note", {"id": 1, "text": MARKUP}))
    await console.start(reading, say(MARKUP), writing)
    await console.ask(MARKUP)
    await expect(console(".answer")).to_have_text(MARKUP)
    await expect(console(".panel pre").nth(1)).to_contain_text("<script>")
    await expect(console("main :is(img, script)")).to_have_count(0)
    await console.reply("Close ticket 1.")
    await expect(console(".about dd").first).to_have_text(MARKUP)
    await expect(console(".about del")).to_contain_text("\\u{202e}")
    await expect(console("main :is(img, script)")).to_have_count(0)
    await console.link("Runs").click()
    await expect(console(".item strong").last).to_have_text(MARKUP)


async def test_a_long_number_is_exact_wherever_it_is_shown(console):
    console.shop.faults[f"/items/{LONG_ID}"] = [lambda _: web.json_response({"id": LONG_ID})] * 2
    wrong = ("no_such_tool", {"ids": [-LONG_ID, 0.12345678901234568, str(LONG_ID)]})
    await console.start(calls(("get_item", {"id": LONG_ID}), wrong), call("create_order", item=LONG_ID))
    await console.open(f"runs/{(await console.run(f'Order item {LONG_ID}.'))['id']}/1")
    await expect(console(".tree")).to_contain_text(f"get_item(id={LONG_ID})")
    await expect(console(".tree")).to_contain_text(f'ids=[-{LONG_ID},0.12345678901234568,"{LONG_ID}"]')
    await expect(console(".panel")).to_contain_text(f"-{LONG_ID},")
    await expect(console(".plan")).to_contain_text(f'"item": {LONG_ID}')
    await expect(console("main")).not_to_contain_text("1234567890123456800")

    await console.link("Tools").click()
    await console(".item:has-text('get_item')").click()
    await console.box("Arguments").fill(f'{{"id": {LONG_ID}}}')
    await console.button("Call").click()
    await expect(console(".panel")).to_contain_text(f'"id": {LONG_ID}')


async def test_on_a_phone_a_write_after_60_steps_is_in_view_and_the_tree_is_a_tap_away(console):
    page = console.page
    await page.set_viewport_size(PHONE)
    script = [*(call("get_item", id=n) for n in range(60)), call("create_order", item=1)]
    await console.start(*script, top={"budget": {"model_calls": 70, "depth": 70}})
    await console.ask("Order the cheapest item. " * 200)
    await expect(console.button("Approve")).to_be_in_viewport(ratio=1)
    await expect(console(".plan pre")).to_be_in_viewport()
    await expect(console.box("Steps")).to_be_hidden()

    await console.button("61 steps").click()
    await page.get_by_role("treeitem").nth(5).click()
    await expect(console.box("The selected step")).to_be_in_viewport()
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    await console.button("Close").click()
    await expect(console.box("The selected step")).to_be_hidden()
    await console.button("← It needs you").click()
    await expect(console.button("Approve")).to_be_in_viewport(ratio=1)
