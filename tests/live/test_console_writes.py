"""Deciding writes in the console, and seeing what came of them."""

import re
from unittest.mock import patch

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.desk import CLOSE_AND_NOTE, DOCUMENT, Desk, program
from tests.support.rig import decisions, forever, until
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

CLOSE_ALL = "UPDATE tickets SET state = 'closed' WHERE true"


async def press_again_and_again(console, selector):
    """Double-clicks a button, and then presses it every 250 ms for longer than it takes to become ready.

    The page keeps the time, so that a slow machine leaves no gap in which the button would be ready.
    """
    await console.page.evaluate(
        """(selector) => addEventListener("click", async () => {
            for (let presses = 0; presses < 8; ) {
                await new Promise((done) => setTimeout(done, 250));
                const button = document.querySelector(selector);
                button?.click();
                if (button) presses++;
            }
            document.body.dataset.pressed = "";
        }, { once: true, capture: true })""",
        selector,
    )
    await console(selector).dblclick(delay=120)
    await expect(console("body[data-pressed]")).to_be_attached()


async def test_quick_presses_decide_only_the_write_that_was_read(console):
    await console.start(*(call("create_order", item=n) for n in (1, 2, 3)))
    await console.ask("Order some items.")
    approve = console.button("Approve")
    await press_again_and_again(console, ".decision .primary")
    await expect(console(".approval ins")).to_have_text("2")
    assert console.shop.writes == [("POST", "/orders", {"item": 1})]

    await expect(approve).to_be_enabled()
    await approve.press("Enter")
    await expect(console(".approval ins")).to_have_text("3")
    await expect(approve).not_to_be_focused()
    assert len(console.shop.writes) == 2


async def test_a_write_that_somebody_else_decided_gives_way_to_one_that_has_to_be_read(console):
    await console.start(call("create_order", item=1), call("create_order", item=2))
    run = await console.run()
    await console.open(f"runs/{run['id']}")
    await expect(console.button("Approve")).to_be_enabled()
    await console.api.post(f"/runs/{run['id']}/approval", json={"id": run["pending"]["id"], "approve": True})
    # In the page, so that the click comes at the very moment, however slow the machine is.
    await console.page.wait_for_function(
        """() => document.querySelector(".approval ins")?.textContent === "2"
            && (document.querySelector(".decision .primary").click(), true)"""
    )
    await expect(console.button("Approve")).to_be_enabled()
    assert len(console.shop.writes) == 1


async def test_two_of_forty_are_left_out_by_keyboard_in_one_decision(console):
    console.shop, page = Desk(40, page=40), console.page
    code = 'for one in list_tickets()["tickets"]:\n    edit_ticket(one["id"], "closed")'
    await console.start(program(code), say("I closed them."))
    await console.ask("Close all tickets.")
    await expect(console(".gist")).to_contain_text("Edit ticket: set state to closed · 40 rows")
    await expect(console.column(2)).to_have_text([f"Ticket {n}" for n in range(1, 41)])
    await expect(console.column(3)).to_have_text(["open → closed"] * 40)
    assert (await console(".approval").bounding_box())["height"] < 2 * page.viewport_size["height"]
    await expect(console.button("Approve all 40")).to_be_in_viewport()

    await console.tab_to(console.box("The changes"), "ArrowDown", "ArrowDown", "Space", "Enter")
    await console.tab_to(console("dialog summary"), "Enter")
    await expect(console("dialog")).to_contain_text(f"PATCH {console.shop_url}/tickets/3")
    await console.press("Escape")
    await console.tab_to(console.box("The changes"), "PageDown", "PageDown", "Space")
    await console.tab_to(console.box("Reason"))
    await page.keyboard.type("Still needed.")
    await console.tab_to(console.button("Approve 38, leave out 2"), "Enter")

    await expect(console(".effects .bar").first).to_contain_text(re.compile("38 changes made.*2 left out"))
    await expect(console(".answer")).to_have_text("I closed them.")
    await expect(console(".effects .row").nth(3)).to_contain_text(
        re.compile("Ticket 3.*Left outStill needed")
    )
    await expect(console("main :is(.approval, .bad, .troubled, .callout)")).to_have_count(0)
    assert console.shop.written == [n for n in range(1, 41) if n not in (3, 23)]
    assert [one["reason"] for one in await decisions_in(console)] == ["Still needed."]


async def test_ticks_last_and_enter_in_the_reason_box_never_decides(console):
    console.shop, page = Desk(8, page=8), console.page
    await console.start()
    await console.sql(CLOSE_ALL)
    await expect(console.button("Approve all 8")).to_be_enabled()
    await console.enter("Reason", "Not yet.")
    await console.box("All rows shown").uncheck()
    await expect(console.button("Approve 0")).to_be_disabled()
    await console.box("All rows shown").check()
    await console.box("Row 2").uncheck()
    await console.enter("Reason", "Not that one.")
    await console.box("Filter the rows").fill("ticket 7")
    await console.box("All rows shown").uncheck()

    await page.reload()
    await expect(console.column(2, ".approval").and_(console(".off *"))).to_have_text(
        ["Ticket 2", "Ticket 7"]
    )
    await console.link("Tools").click()
    await page.go_back()
    await expect(console.button("Approve 6, leave out 2")).to_be_enabled()
    assert await decisions_in(console) == []


async def test_a_row_that_fails_names_its_record_and_its_cause(console):
    console.shop = Desk(3)
    console.shop.locked.add(2)
    await console.start(writes="allow")
    await console.sql(CLOSE_ALL)
    await expect(console(".effects .bar").first).to_contain_text(re.compile("2 changes made.*1 failed"))
    cells = ["2", "Ticket 2", "open → closed", "Failed", "The ticket is locked (HTTP 409)"]
    await expect(console(".rows .row").nth(1).locator(".cell")).to_have_text(cells)


async def decisions_in(console):
    run = (await console.api.get("/runs")).json()["data"][0]["id"]
    return decisions((await console.api.get(f"/runs/{run}/events")).text)


async def test_a_range_of_a_thousand_rows_is_ticked_off(console):
    console.shop = Desk(1000, page=1000)
    await console.start()
    await console.sql(CLOSE_ALL, budget={"tool_calls": 3000})
    await console.box("Row 3").click()
    await console.press("End", "Shift+Space")
    await console.button("Approve 2, leave out 998").click()
    await expect(console(".effects")).to_contain_text(re.compile("2 changes made.*998 left out"))
    assert (console.shop.written, len(await decisions_in(console))) == ([1, 2], 1)


async def test_a_write_says_why_it_waits_and_warns_of_a_repeat(console):
    await console.start(call("create_order", item=1), writes="requested")
    console.model.otherwise = say("No.")
    run = await console.run("Look at item 1.")
    console.model.script += [call("create_order", item=1)]
    again = await console.run("Go on.", continues=run["id"])
    await console.open(f"runs/{again['id']}")
    await expect(console(".gist strong")).to_have_text(["Order an item"] * 2)
    await expect(console(".remarks").first).to_contain_text(run["pending"]["why"])
    await expect(console(".remarks").last).to_contain_text(again["pending"]["warning"])


async def test_an_answer_that_claims_a_refused_write_has_the_log_beside_it(console):
    await console.start(call("create_order", item=1), say("It has been ordered."))
    await console.ask("Order item 1.")
    await console.box("Reason").fill("Too dear.")
    await console.tab_to(console.button("Refuse"), "Enter")
    await expect(console(".response")).to_contain_text(
        re.compile("It has been ordered.*No change was made.*Order an item.*Refused.*Too dear")
    )
    assert (console.shop.writes, "Too dear." in console.model.prompt(-1)) == ([], True)


async def test_cancelling_after_a_write_has_left_says_that_its_outcome_is_unknown(console):
    console.shop.faults["/orders"] = [forever]
    await console.start(call("create_order", item=1), writes="allow")
    await console.ask("Order item 1.")
    await until(lambda: console.shop.writes)
    await expect(console(".effects")).to_contain_text("Being sent")
    await console.tab_to(console.button("Stop"), "Enter")
    await expect(console(".effects")).to_contain_text(re.compile("may have been made.*Not confirmed"))
    await console.link("1 step").click()
    await expect(console(".tree")).to_contain_text("not confirmed")
    await expect(console(".tree-area")).to_contain_text("1 request")


async def test_a_key_that_may_not_approve_can_only_refuse(console):
    top = {"api_keys": [{"name": "app", "key": "app", "approve": False}]}
    await console.start(call("create_order", item=1), top=top)
    await console.ask("Order item 1.", key="app")
    await expect(console(".approval")).to_contain_text("somebody else has to approve")
    await expect(console(".approval button")).to_have_text(["Refuse"])


async def test_quick_presses_send_a_tried_write_once(console):
    await console.start(writes="allow")
    await console.open("tools")
    await console(".item:has-text('create_order')").click()
    await press_again_and_again(console, "dialog .primary")
    await expect(console("dialog .chip")).to_have_text("201")
    assert len(console.shop.writes) == 1


async def test_a_turn_is_undone_after_its_notes_are_read(console):
    console.shop = Desk()
    await console.start(program(CLOSE_AND_NOTE), say("Done."), say("Hello."), writes="allow")
    await console.ask("Close ticket 1, with a note.")
    await expect(console(".answer")).to_have_text("Done.")
    await console.reply("Hello.")
    await expect(console(".answer")).to_have_count(2)
    await console.tab_to(console.button("Undo"), "Enter")
    await expect(console(".remarks")).to_contain_text("Not undone")
    await expect(console(".turn")).to_have_count(3)
    assert console.shop.tickets[0]["state"] == "closed"

    await console.button("Approve").click()
    await expect(console(".turn").last.locator(".effects .chip")).to_have_text("Done")
    assert console.shop.tickets[0]["state"] == "open"


async def test_what_an_update_sends_beside_its_changes_is_shown(console):
    console.shop = Desk(2)
    body = DOCUMENT["paths"]["/tickets/{id}"]["patch"]["requestBody"]["content"]["application/json"]
    with patch.dict(body["schema"]["properties"], notify={"type": "boolean"}):
        await console.start(call("edit_ticket", id=1, state="closed", notify=True))
    await console.ask("Close ticket 1.")
    await expect(console(".approval dt")).to_have_text(["Record", "state", "Also sent"])
    await expect(console(".approval dd")).to_have_text(["Ticket 1", "open → closed", "notify: true"])

    code = 'for n in (1, 2):\n    edit_ticket(n, "closed", notify=True)'
    console.model.script += [program(code)]
    await console.ask("Close both.")
    await expect(console.column(4)).to_have_text(["notify: true"] * 2)


async def test_a_plan_says_where_its_records_are(console):
    console.shop = Desk(2)
    await console.start()
    run = await console.run(None, sql=CLOSE_ALL)

    async def show(*repositories):
        """Shows the run as if its writes went to an API with nested records and a wordy document."""
        for write, repository in zip(run["pending"]["batch"], repositories, strict=True):
            number = write["names"][0]["id"]
            write["request"]["url"] = f"{console.shop_url}/api/v1/repos/{repository}/issues/{number}"
            write["summary"], write["names"][0]["name"] = "Edit an issue. Dates are in UTC.", "Slow"
        await console.page.route(f"**/v1/runs/{run['id']}", lambda route: route.fulfill(json=run))
        await console.open(f"runs/{run['id']}")
        await console.page.reload()

    await show("shop", "shop")
    gist = "Edit an issue: set state to closed · 2 rows · shop"
    await expect(console(".gist")).to_have_text(f"{gist} · repos/shop/issues")
    await expect(console.column(2)).to_have_text(["Slow #1", "Slow #2"])
    await show("shop", "docs")
    await expect(console(".gist")).to_have_text(gist)
    await expect(console.column(3)).to_have_text(["repos/shop/issues", "repos/docs/issues"])


async def test_a_plan_whose_rows_are_out_of_sight_cannot_be_approved(console):
    console.shop = Desk(20, page=20)
    await console.start(say("A line.\n\n" * 50))
    await console.sql(CLOSE_ALL, continues=(await console.run())["id"])
    await expect(console(".turn")).to_have_count(2)
    await expect(console.button("Approve all 20")).to_be_enabled()
    await console(".approval").evaluate(
        """(plan) => {
            const scroller = plan.closest(".scroller");
            const edge = scroller.getBoundingClientRect().bottom;
            scroller.scrollTop += plan.getBoundingClientRect().top - edge + 100;
        }"""
    )
    await expect(console.button("Approve all 20")).to_be_in_viewport()
    await expect(console.button("Approve all 20")).to_be_disabled()
