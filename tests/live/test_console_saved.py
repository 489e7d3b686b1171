"""Saved tasks and their schedules in the console."""

from aiohttp import web
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.desk import Desk
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

HOURS = "SELECT SUM(hours) FROM tickets WHERE owner = 'a'"


async def test_an_answer_is_saved_run_and_scheduled_by_keyboard(console):
    console.shop, page = Desk(), console.page
    await console.start(call("run_sql", sql=HOURS.replace("owner = 'a'", "hours > 10")), say("23 hours."))
    await console.ask("How many hours have the tickets of over 10 hours?")
    await console.tab_to(console.button("Save as task"), "Enter")
    await expect(console.box("Name")).to_be_focused()
    await page.keyboard.type("long ones\n")
    await console.tab_to(console.box("Hours"), "Control+a")
    await page.keyboard.type("11\n")
    await expect(console(".answer")).to_have_text("12")
    await expect(console(".item .chip")).to_have_text(["Done"])
    assert len(console.model.requests) == 2

    await console.tab_to(console.button("Add a schedule"), "Enter")
    await expect(page.get_by_role("combobox", name="Repeat")).to_be_focused()
    await console.press("ArrowDown")
    await console.tab_to(page.get_by_role("combobox", name="Day"), "f")
    await console.tab_to(console.button("Save the schedule"), "Enter")
    await expect(console.box("Schedule")).to_contain_text("Every Friday at 09:00")
    await expect(console.box("Schedule")).to_contain_text("Next run:")
    assert (await console.api.get("/saved/long-ones")).json()["schedule"]["cron"] == "0 9 * * 5"
    assert b"cron" in (await console.downloaded("Export as a file"))[1]

    await console.tab_to(console.link("Saved tasks"), "Enter")
    await expect(console(".item small")).to_contain_text("Next run")
    await console.tab_to(console("a.item"), "Enter")
    await expect(console(".answer")).to_have_text("12")
    await console.tab_to(console.button("Pause"), "Enter")
    await expect(console.box("Schedule")).to_contain_text("It is paused.")
    await console.tab_to(console.button("Delete task"), "Enter")
    await console.tab_to(console.button("Delete"), "Enter")
    await expect(console("main")).to_contain_text("Nothing is saved yet")


async def test_a_task_is_shared_and_its_changes_wait_for_whoever_runs_it(console):
    console.shop = Desk()
    await console.start(top={"api_keys": [{"name": name, "key": name} for name in ("app", "team")]})
    task = {"name": "close", "sql": "UPDATE tickets SET state = 'closed' WHERE id = :ticket"}
    await console.api.post("/saved", json=task, headers={"Authorization": "Bearer app"})
    await console.open("saved/close", key="app")
    await console.button("Rename or share").click()
    await console.enter("Shared with", "team")
    await expect(console("main")).to_contain_text("Shared with team")

    await console.link("Account: app").click()
    await console.button("Sign out").click()
    await console.enter("API key", "team")
    await console.link("Saved tasks").click()
    await console(".item:has-text('Shared by app')").click()
    await console.enter("Ticket", "2")
    await console.button("Approve").click()
    await expect(console(".effects h2")).to_have_text("1 change made")
    await expect(console.box("Schedule")).to_have_count(0)
    assert console.shop.written == [2]


async def test_a_task_that_has_failed_is_repaired_after_a_review(console):
    console.shop = Desk()
    await console.start(call("run_sql", sql="SELECT COUNT(*) FROM tickets"), say("12."))
    await console.api.post("/saved", json={"name": "hours", "sql": HOURS})
    console.shop.faults["/tickets"] = [lambda _: web.json_response({}, status=404)]
    await console.open("saved/hours")
    await console.button("Run now").click()
    await console.button("Propose a repair").click()
    await expect(console.box("Repair")).to_contain_text("+- sql: SELECT COUNT(*)")
    await console.button("Keep the new steps").click()
    await expect(console.box("Repair")).to_have_count(0)
    await console.button("Run now").click()
    await expect(console(".answer")).to_have_text("12")
