"""Finding a chat or a tool, the inbox, and the operator's page."""

import re
from datetime import date, timedelta

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.desk import Desk
from tests.support.scripted import say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

KEYS = [
    {"name": "chat", "key": "chat", "user_header": "X-User"},
    {"name": "reviewer", "key": "reviewer", "runs_of": "chat"},
]


async def test_chats_are_found_by_an_answer_a_date_and_a_rating_and_back_returns(console):
    page, found = console.page, console(".item strong")
    await console.start(say("In Zanzibar."))
    runs = [await console.run(f"Where is item {n}?") for n in range(3)]
    await console.api.post(f"/runs/{runs[1]['id']}/feedback", json={"rating": "bad"})
    await console.open()
    await console.tab_to(console.link("Search"), "Enter")
    await expect(console.box("Search the chats")).to_be_focused()
    await page.keyboard.type("zanzibar")
    await expect(found).to_have_text(["Where is item 0?"])
    await console.tab_to(console("a.item"), "Enter")
    await expect(console(".answer")).to_have_text("In Zanzibar.")

    await page.go_back()
    await expect(console("a.item")).to_be_focused()
    await expect(console.box("Search the chats")).to_have_value("zanzibar")
    await console.box("Search the chats").fill("")
    await console.box("From").fill(str(date.today() + timedelta(2)))
    await expect(console("main")).to_contain_text("No chat matches")
    await console.box("From").fill(str(date.today() - timedelta(1)))
    await console.box("To").fill(str(date.today()))
    await expect(found).to_have_count(3)
    await page.get_by_role("combobox", name="Rating").select_option("bad")
    await expect(found).to_have_text(["Where is item 1?"])
    await console.open("runs?status=nonsense&from=never")
    await expect(found).to_have_count(3)


async def test_a_tool_search_outlasts_a_reload_and_a_tool_is_tried_by_keyboard(console):
    page, query = console.page, "the price of an item"
    await console.start(offered=2)
    await console.open("tools")
    await expect(page.get_by_role("status")).to_have_text("4 tools")
    await page.keyboard.type(f"{query}\n")
    await page.reload()
    await expect(console.box("Search the tools")).to_have_value(query)
    found = (await console.api.post("/tools/search", json={"query": query})).json()["data"]
    await expect(console(".rank")).to_have_text([tool["reason"] for tool in found])
    offered = console(".item:has(.chip:text-is('Offered')) strong")
    await expect(offered).to_have_text([tool["name"] for tool in found[:2]])
    await expect(console(".item").first).to_contain_text(re.compile("get_item.*by words"))

    await console.tab_to(console(".item").first, "Enter")
    await console.tab_to(console("dialog textarea"), "Control+a")
    await page.keyboard.type('{"id": 3}')
    await console.press("Tab", "Enter")
    await expect(console("dialog")).to_contain_text('"price": 30')


async def test_a_reviewer_has_an_inbox_and_the_decision_is_in_the_audit_log(console):
    console.shop = Desk()
    await console.start(top={"api_keys": KEYS})
    await console.open("inbox", key="reviewer")
    await expect(console("main")).to_contain_text("Nothing is waiting")
    console.api.headers["X-User"] = "alice"
    await console.run(None, key="chat", sql="UPDATE tickets SET state = 'closed' WHERE id < 4")
    await expect(console(".item")).to_contain_text(re.compile("Asked by alice.*3 changes"))
    await expect(console.link("Inbox 1")).to_be_visible()

    await console.tab_to(console("a.item"), "Enter")
    await expect(console(".heading")).to_contain_text("Asked by alice")
    await expect(console.box("Message")).to_have_count(0)
    await console.tab_to(console.button("Approve all 3"), "Enter")
    await expect(console(".effects")).to_contain_text(re.compile("3 changes made.*Decided by reviewer"))
    await expect(console.button("Undo")).to_have_count(0)
    await console.tab_to(console.link("Go to the inbox"), "Enter")
    await expect(console("main")).to_contain_text("Nothing is waiting")

    await console.tab_to(console.link("Activity"), "Enter")
    await expect(console.column(2)).to_have_text(["alice"] * 3)
    await expect(console.column(6)).to_have_text(["reviewer"] * 3)
    await console.tab_to(console.page.get_by_role("grid"), "Enter")
    await expect(console("dialog")).to_contain_text("Approved by reviewer")
    await console.press("Escape")
    assert (await console.downloaded("Export"))[1].count(b'"alice"') == 3
    await console.tab_to(console.box("Asked by"), "x")
    await expect(console("main")).to_contain_text("No changes are on record")
    await console.tab_to(console.link("Usage"), "Enter")
    await expect(console(".rows .row")).to_contain_text(re.compile("alicechat100"))
