"""Results as tables and charts, the statements behind them, and the Data page."""

import io

import openpyxl
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.desk import Desk
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

LONG_ID = 1234567890123456789
TEXTS = ["=1+1", "<b>bold</b>", "[a](javascript:alert(1))"]


async def test_ten_thousand_rows_are_scrolled_sorted_and_filtered_by_keyboard(console):
    console.shop = Desk(10_000, page=10_000)
    await console.start()
    await console.sql("SELECT id, title FROM tickets")
    await expect(console(".answer")).to_contain_text("10,000 rows")
    await expect(console(".answer")).not_to_contain_text("more rows")
    await console.tab_to(console.box("Result"), "End")
    await expect(console.column(2).last).to_have_text("Ticket 10000")
    await expect(console.column(2).last).to_be_in_viewport()
    assert await console(".rows .row").count() < 40

    await console.press("Home", "Tab", "ArrowRight", "Enter", "Enter")
    await expect(console.column(2).first).to_have_text("Ticket 10000")
    await console.tab_to(console.box("Filter the rows"))
    await console.page.keyboard.type("ticket 9998")
    await expect(console.column(1)).to_have_text(["9998"])
    await console.tab_to(console.box("Result"), "Enter")
    await expect(console("dialog dd")).to_have_text(["9998", "Ticket 9998"])


async def test_text_stays_text_on_the_page_and_in_downloads(console):
    console.shop = Desk(3)
    for ticket, text in zip(console.shop.tickets, TEXTS, strict=True):
        ticket |= {"title": text, "hours": LONG_ID + ticket["id"]}
    await console.start()
    await console.sql("SELECT title, hours FROM tickets")
    await expect(console.column(1)).to_have_text(TEXTS)
    await expect(console(".answer :is(a, b)")).to_have_count(0)
    name, data = await console.downloaded("Download CSV")
    assert (name, data.decode().splitlines()[1]) == ("result.csv", f'"\'=1+1","{LONG_ID + 1}"')

    await console.button("hours").dblclick()
    await expect(console.column(2)).to_have_text([str(LONG_ID + n) for n in (3, 2, 1)])
    sheet = openpyxl.load_workbook(io.BytesIO((await console.downloaded("Download Excel"))[1])).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(text, "s") for text in TEXTS[::-1]]
    assert sheet["B2"].value == str(LONG_ID + 3)


async def test_a_suggestion_is_asked_charted_and_its_statement_edited_by_keyboard(console):
    console.shop, page = Desk(), console.page
    sql = "SELECT owner, SUM(hours) FROM tickets GROUP BY 1"
    await console.start(call("run_sql", sql=sql), say("Here they are."))
    await console.open()
    await console.tab_to(console(".suggestions button").first, "Enter")
    await expect(console(".asked")).to_have_text("How many tickets are there for each state?")
    await console.tab_to(console.button("Chart"), "Enter")
    await expect(console(".chart b")).to_have_text(["30", "22", "26"])

    await console.tab_to(console.button("How it was found"), "Enter")
    await expect(console(".method pre")).to_have_text(sql)
    await console.tab_to(console.button("Edit and run"), "Enter")
    await expect(console.box("SQL statement")).to_be_focused()
    await console.press("Control+End")
    await page.keyboard.type(" HAVING SUM(hours) < 30")
    await console.press("Control+Enter")
    await expect(console.column(1, ".turn:last-child")).to_have_text(["b", "c"])
    assert len(console.model.requests) == 2


async def test_a_table_is_browsed_and_queried_with_completion_by_keyboard(console):
    console.shop, page = Desk(), console.page
    await console.start()
    await console.open()
    await console.tab_to(console.link("Data"), "Enter")
    await console.tab_to(console.link("tickets"), "Enter")
    await expect(console.column(2, ".answer")).to_have_text([f"Ticket {n}" for n in range(1, 11)])
    await expect(console.box("Its columns")).to_contain_text("hours")

    await console.tab_to(console.box("SQL statement"), "Control+a")
    await page.keyboard.type("SELECT COUNT(*) FROM tic")
    await expect(page.get_by_role("option")).to_have_text(["ticketstable"])
    await console.press("Tab")
    await page.keyboard.type(" WHERE h")
    await console.press("ArrowDown", "ArrowUp", "Enter")
    await page.keyboard.type(" > 9")
    await expect(console.box("SQL statement")).to_have_value("SELECT COUNT(*) FROM tickets WHERE hours > 9")
    await console.press("Control+Enter")
    await expect(console(".answer")).to_have_text("3")
    await page.reload()
    await expect(console(".answer")).to_have_text("3")

    await console.box("SQL statement").fill("SELECT hourz FROM tickets")
    await console.button("Run").click()
    await expect(console(".response")).to_contain_text("That did not work.")
    await expect(console.box("Chats").get_by_role("link")).to_have_count(0)


async def test_a_wide_table_is_sampled_by_its_telling_columns_and_a_list_has_no_brackets(console):
    console.shop = Desk(2)
    for ticket in console.shop.tickets:
        ticket |= {f"allows_{n}": True for n in range(8)} | {"tags": ["late", "red"]}
    await console.start()
    await console.sql("SELECT id, tags FROM tickets")
    await expect(console.column(2)).to_have_text(["late, red"] * 2)
    await console.open("data/tickets")
    await expect(console(".answer .head button")).to_have_text(["id", "title", "state"])
