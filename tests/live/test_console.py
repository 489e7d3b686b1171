"""A chat in the console: asking, following up, attaching, and what an answer looks like."""

import asyncio

from aiohttp import web
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER, once
from tests.support.desk import Desk
from tests.support.office import PDF, Office
from tests.support.scripted import call, calls, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'
LINK = "[Click](javascript:alert(1))"
LONG_ID = 1234567890123456789


async def test_a_question_is_answered_and_followed_up(console):
    typed = asyncio.Event()
    await console.start(call("ask_user", question="Which item?"), call("get_item", id=3))
    console.model.script += [once(typed, say("It costs 30.")), call("get_item", id=4), say("It costs 40.")]
    await console.ask("What does it cost?")
    await expect(console.box("Message")).to_have_attribute("placeholder", "Answer the question…")
    await console.reply("Item 3.")
    await expect(console(".thinking")).to_contain_text("Get item")
    await console.enter("Message", "And item 4?")
    await expect(console.button("Stop")).to_be_visible()
    typed.set()
    await console.button("Send").dblclick()
    await expect(console(".answer")).to_have_text(["Which item?", "It costs 30.", "It costs 40."])

    await console.page.reload()
    await expect(console(".asked")).to_have_text(["What does it cost?", "Item 3.", "And item 4?"])
    await expect(console.box("Chats").get_by_role("link")).to_have_text(["What does it cost?"])
    await expect(console("main")).not_to_contain_text("token")
    assert "Which item?" in console.model.prompt(-1)


async def test_a_long_chat_comes_in_pages_and_a_link_finds_an_early_turn(console):
    await console.start()
    runs = [await console.run("Turn 0")]
    for n in range(1, 22):
        runs.append(await console.run(f"Turn {n}", continues=runs[-1]["id"]))
    branch = await console.run("A branch", continues=runs[5]["id"])
    await console.open(f"runs/{branch['id']}")
    await expect(console(".turn")).to_have_count(20)
    await expect(console.page.get_by_text("In reply to “Turn 5”")).to_be_in_viewport()
    await console.button("3 earlier messages").click()
    await expect(console(".asked")).to_have_text([*(f"Turn {n}" for n in range(22)), "A branch"])

    await console.open("runs/run_missing")
    await expect(console("main")).to_contain_text("This chat cannot be shown")
    await console.open(f"runs/{runs[1]['id']}")
    await expect(console(".turn")).to_have_count(23)
    await expect(console(".turn").nth(1)).to_be_in_viewport()


async def test_markdown_is_rendered_and_is_still_only_text(console):
    rows = "".join(f"| Item {n} | {n} |\n" for n in range(200))
    picture = "![secret](http://127.0.0.1:9/picture.png)"
    text = f"**Bold** and [a page](https://example.com/a).\n\n- One\n- Two\n\n{MARKUP}\n\n{LINK} {picture}"
    await console.start(say(f"{text}\n\n| Name | Price |\n|---|---|\n{rows}"))
    asked = []
    console.page.on("request", lambda made: asked.append(made.url))
    await console.ask()
    await expect(console(".answer strong")).to_have_text("Bold")
    await expect(console(".answer li")).to_have_text(["One", "Two"])
    await expect(console(".answer a")).to_have_text(["a page"])
    for part in (MARKUP, LINK, picture, "200 rows"):
        await expect(console(".answer")).to_contain_text(part)
    await console.button("Price").dblclick()
    await expect(console.column(2).first).to_have_text("199")
    await expect(console(".answer")).not_to_contain_text("|")
    await expect(console("main :is(img, script)")).to_have_count(0)
    assert all(url.startswith(f"{console.url}/") for url in asked)


async def test_markdown_hides_no_part_of_an_answer(console):
    await console.start(say("30.\n\n[note]: late\n\n2. Second"))
    await console.ask()
    await expect(console(".markdown p")).to_have_text(["30.", "[note]: late"])
    await expect(console(".markdown ol[start='2']")).to_have_text("Second")


async def test_whatever_is_returned_is_text(console):
    console.shop = Desk()
    console.shop.tickets[0] |= {"title": MARKUP, "state": MARKUP + "\u202e", "owner": f"**a** {LINK}"}
    reading = calls(("get_ticket", {"id": 1}), (MARKUP, {MARKUP: MARKUP}), thought=MARKUP)
    writing = calls(("edit_ticket", {"id": 1, "state": "closed"}), ("add_note", {"id": 1, "text": MARKUP}))
    await console.start(reading, say(MARKUP), writing)
    await console.ask(MARKUP)
    await expect(console(".answer")).to_have_text(MARKUP)
    await console.reply("Close ticket 1.")
    await expect(console.column(2, ".approval").first).to_contain_text(MARKUP)
    await expect(console(".approval del")).to_contain_text("\\u{202e}")
    await console.link("2 steps").click()
    await console.press("Enter")
    await expect(console.box("The selected step")).to_contain_text("<script>")
    await expect(console.box("Chats").get_by_role("link")).to_have_text(MARKUP)
    await expect(console(":is(main, .list) :is(img, script)")).to_have_count(0)

    await console.sql("SELECT owner FROM tickets WHERE id = 1")
    await expect(console(".answer")).to_have_text(f"**a** {LINK}")


async def test_a_long_number_is_exact_wherever_it_is_shown(console):
    console.shop.faults[f"/items/{LONG_ID}"] = [lambda _: web.json_response({"id": LONG_ID})] * 2
    wrong = ("no_such_tool", {"ids": [-LONG_ID, 0.12345678901234568, str(LONG_ID)]})
    await console.start(calls(("get_item", {"id": LONG_ID}), wrong), call("create_order", item=LONG_ID))
    await console.open(f"runs/{(await console.run(f'Order item {LONG_ID}.'))['id']}/1")
    await expect(console(".tree")).to_contain_text(f"get_item(id={LONG_ID})")
    await expect(console(".tree")).to_contain_text(f'ids=[-{LONG_ID},0.12345678901234568,"{LONG_ID}"]')
    await expect(console(".detail")).to_contain_text(f"-{LONG_ID},")
    await expect(console(".approval ins")).to_have_text(str(LONG_ID))
    await expect(console("main")).not_to_contain_text("1234567890123456800")

    await console.link("Tools").click()
    await console(".item:has-text('get_item')").click()
    await console("dialog textarea").fill(f'{{"id": {LONG_ID}}}')
    await console.button("Call").click()
    await expect(console("dialog [aria-live]")).to_contain_text(f'"id": {LONG_ID}')


async def test_a_file_is_downloaded_with_the_key_under_its_own_name(console):
    console.shop = Office()
    await console.start(call("get_invoice"), say("Here."), top={"api_keys": [{"name": "ada", "key": "k3y"}]})
    run = await console.run(key="k3y", tools=["get_invoice"])
    await console.open(f"runs/{run['id']}", key="k3y")
    await expect(console(".markdown p")).to_have_text(["Here.", "Rechnung März.pdf"])
    await expect(console(".markdown a")).to_have_count(0)
    assert await console.downloaded("Download Rechnung März.pdf") == ("Rechnung März.pdf", PDF)


async def test_a_chat_is_begun_copied_renamed_and_deleted_by_keyboard(console):
    page = console.page
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await console.start(say("It has **two** rows."), say("Still two."))
    await console.open()
    async with page.expect_file_chooser() as choosing:
        await console.tab_to(console.button("Attach files"), "Enter")
    file = {"name": "prices.csv", "mimeType": "text/csv", "buffer": b"item,price\n1,10\n2,20\n"}
    await (await choosing.value).set_files(file)
    await console.tab_to(console.box("Message"))
    await page.keyboard.type("How long is it?\n")
    await expect(console(".turn .attachment")).to_have_text("prices.csv")
    await console.tab_to(console.button("Copy"), "Enter")
    await expect(console.button("Copied")).to_be_visible()
    assert await page.evaluate("navigator.clipboard.readText()") == "It has **two** rows."
    assert "prices" in console.model.prompt(0)

    await console.tab_to(console.button("Good answer"), "Enter")
    await expect(console.button("Good answer")).to_have_attribute("aria-pressed", "true")
    await console.tab_to(console.button("Try again"), "Enter")
    await expect(console(".answer").last).to_have_text("Still two.")
    await expect(console(".turn .attachment")).to_have_count(1)

    await console.tab_to(console.button("Rename chat"), "Enter")
    await expect(console.box("Title")).to_be_focused()
    await page.keyboard.type("Prices\n")
    await expect(console.box("Chats").get_by_role("link")).to_have_text(["Prices"])
    await expect(console.button("Rename chat")).to_be_focused()
    await console.tab_to(console.button("Delete chat"), "Enter")
    await console.tab_to(console.button("Delete"), "Enter")
    await expect(console.box("Chats").get_by_role("link")).to_have_count(0)
    assert (await console.api.get("/runs")).json()["total"] == 0


async def test_the_sidebar_notices_the_end_of_a_chat_that_is_not_open(console):
    left = asyncio.Event()
    await console.start(once(left, say("It costs 30.")))
    await console.ask()
    await expect(console(".thinking")).to_be_visible()
    await console.link("New chat").click()
    await expect(console.box("Chats").get_by_label("Working")).to_be_visible()
    left.set()
    await expect(console.box("Chats").get_by_label("Working")).to_have_count(0)
