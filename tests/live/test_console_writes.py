"""Deciding writes in the console, and seeing what came of them."""

import asyncio
import re

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.desk import CLOSE_AND_NOTE, Desk, program
from tests.support.rig import decisions, forever, until
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER


async def press_again_and_again(console, button):
    """Clicks and Enters 250 ms apart, for longer than a button takes to become ready."""
    for _ in range(3):
        box = await button.bounding_box()
        await console.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        await asyncio.sleep(0.25)
        await button.press("Enter")
        await asyncio.sleep(0.25)


async def test_quick_presses_decide_only_the_write_that_was_read(console):
    await console.start(*(call("create_order", item=n) for n in (1, 2, 3)))
    await console.ask("Order some items.")
    approve = console.button("Approve")
    await approve.dblclick(delay=120)
    await press_again_and_again(console, approve)
    await expect(console(".plan")).to_contain_text('"item": 2')
    assert console.shop.writes == [("POST", "/orders", {"item": 1})]

    await expect(approve).to_be_enabled()
    await approve.press("Enter")
    await expect(console(".plan")).to_contain_text('"item": 3')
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
        """() => document.querySelector(".plan")?.textContent.includes('"item": 2')
            && (document.querySelector(".decision .primary").click(), true)"""
    )
    await expect(console.button("Approve")).to_be_enabled()
    assert len(console.shop.writes) == 1


async def test_a_batch_is_explained_and_trimmed_in_one_decision(console):
    console.shop = Desk()
    code = 'for one in list_tickets()["tickets"][:4]:\n    edit_ticket(one["id"], "closed")'
    await console.start(program(code), say("I closed them."))
    await console.ask("Close the four oldest tickets.")
    writes = console(".plan li")
    await expect(writes).to_have_count(4)
    await expect(writes.nth(1)).to_contain_text(f"PATCH {console.shop_url}/tickets/2")
    await expect(writes.nth(1).locator("dd")).to_have_text(["Ticket 2", '"open" → "closed"'])
    await writes.nth(1).get_by_text("Exact request").click()
    await expect(writes.nth(1)).to_contain_text("Content-Type: application/json")

    await console(".all input").uncheck()
    await expect(console.button("Approve 0")).to_be_disabled()
    await console(".all input").check()
    await expect(console(".row-number")).to_have_text(["1.", "2.", "3.", "4."])
    await writes.last.get_by_role("checkbox").uncheck()
    await console.enter("A reason for refusing", "Four is still needed.")
    await expect(console.button("Refuse all 4")).to_be_visible()
    await console.button("Approve 3, leave out 1").click()
    await expect(console(".effects .chip")).to_have_text(["Refused, not sent", *["Succeeded"] * 3])
    assert console.shop.written == [1, 2, 3]
    assert [one["reason"] for one in await decisions_in(console)] == ["Four is still needed."]
    assert "Four is still needed." in console.model.prompt(-1)


async def decisions_in(console):
    run = (await console.api.get("/runs")).json()["data"][0]["id"]
    return decisions((await console.api.get(f"/runs/{run}/events")).text)


async def test_a_range_of_a_thousand_rows_is_ticked_off(console):
    console.shop = Desk(1000, page=1000)
    await console.start()
    run = await console.run(
        None, sql="UPDATE tickets SET state = 'closed' WHERE true", budget={"tool_calls": 3000}
    )
    await console.open(f"runs/{run['id']}")
    boxes = console(".plan input")
    await expect(boxes).to_have_count(1000)
    await boxes.nth(2).click()
    await boxes.last.click(modifiers=["Shift"])
    # Not by role, and not with `expect` while it waits: both make the browser lay out every row, one by one.
    await console(".decision button:text-is('Approve 2, leave out 998')").click()
    await console(".effects.unsettled").wait_for()
    await expect(console(".effects")).to_contain_text("Only 2 of 1000")
    assert (console.shop.written, len(await decisions_in(console))) == ([1, 2], 1)


async def test_a_write_says_why_it_waits_and_warns_of_a_repeat(console):
    await console.start(call("create_order", item=1), writes="requested")
    console.model.otherwise = say("No.")
    run = await console.run("Look at item 1.")
    console.model.script += [call("create_order", item=1)]
    again = await console.run("Go on.", continues=run["id"])
    await console.open(f"runs/{again['id']}")
    await expect(console(".plan strong")).to_have_text(["Order an item"] * 2)
    await expect(console(".plan .why").first).to_have_text(run["pending"]["why"])
    await expect(console(".plan .warning")).to_have_text(again["pending"]["warning"])


async def test_an_answer_that_claims_a_refused_write_has_the_log_beside_it(console):
    await console.start(call("create_order", item=1), say("It has been ordered."))
    await console.ask("Order item 1.")
    await expect(console.button("Refuse")).to_be_enabled()
    await console.enter("A reason for refusing", "Too dear.")
    await expect(console(".response")).to_contain_text(
        re.compile("It has been ordered.*No change was made.*Refused, not sent.*create_order")
    )
    assert (console.shop.writes, "Too dear." in console.model.prompt(-1)) == ([], True)


async def test_cancelling_after_a_write_has_left_says_that_its_outcome_is_unknown(console):
    console.shop.faults["/orders"] = [forever]
    await console.start(call("create_order", item=1), writes="allow")
    await console.ask("Order item 1.")
    await until(lambda: console.shop.writes)
    await expect(console(".effects")).to_contain_text("Being sent")
    await console.button("Cancel").click()
    await expect(console(".effects")).to_contain_text(
        re.compile("may have been carried out.*Outcome unknown")
    )
    await expect(console(".tree")).to_contain_text("outcome unknown")
    await expect(console(".steps header")).to_contain_text("1 tool call")


async def test_a_key_that_may_not_approve_can_only_refuse(console):
    top = {"api_keys": [{"name": "app", "key": "app", "approve": False}]}
    await console.start(call("create_order", item=1), top=top)
    await console.ask("Order item 1.", key="app")
    await expect(console(".pending")).to_contain_text("somebody else has to approve")
    await expect(console(".pending button")).to_have_text(["Refuse"])


async def test_quick_presses_send_a_tried_write_once(console):
    await console.start(writes="allow")
    await console.open("tools")
    await console(".item:has-text('create_order')").click()
    await console.button("Send the write").click()
    await press_again_and_again(console, console.button("Send the write"))
    await expect(console(".panel .chip")).to_have_text("201")
    assert len(console.shop.writes) == 1


async def test_a_turn_is_undone_after_its_notes_are_read(console):
    console.shop = Desk()
    await console.start(program(CLOSE_AND_NOTE), say("Done."), say("Hello."), writes="allow")
    await console.ask("Close ticket 1, with a note.")
    await expect(console(".answer")).to_have_text("Done.")
    await console.reply("Hello.")
    await expect(console(".answer")).to_have_count(2)
    await console.button("Undo").dblclick()
    await expect(console(".pending .notes")).to_contain_text("Not undone")
    await expect(console(".turn")).to_have_count(3)
    assert console.shop.tickets[0]["state"] == "closed"

    await console.button("Approve").click()
    await expect(console(".turn").last.locator(".effects .chip")).to_have_text("Succeeded")
    assert console.shop.tickets[0]["state"] == "open"
