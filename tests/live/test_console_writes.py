"""Deciding writes in the console, and seeing what came of them."""

import asyncio
import re

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.desk import Desk, program
from tests.support.rig import forever, until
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


async def test_a_batch_is_explained_and_decided_in_parts(console):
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
    await writes.first.get_by_role("checkbox").check()
    await console.button("Approve 1").click()
    await expect(writes).to_have_count(3)
    for kept in (0, 1):
        await writes.nth(kept).get_by_role("checkbox").uncheck()
    await console.box("A reason for refusing").fill("Four is still needed.")
    await console.button("Refuse 1").click()
    await console.button("Approve all 2").click()
    await expect(console(".effects .chip")).to_have_text(["Refused, not sent", *["Succeeded"] * 3])
    assert console.shop.written == [1, 2, 3]
    assert "Four is still needed." in console.model.prompt(-1)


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
