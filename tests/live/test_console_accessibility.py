"""axe-core on every screen of the console, in light and in dark."""

from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER, PHONE
from tests.support.desk import Desk
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

ANSWER = "## Hours\n\nSee **this** [page](https://example.com).\n\n| a | b |\n|---|---|\n| 1 | `2` |"
COLOURS = {"runOnly": ["color-contrast", "link-in-text-block"]}


class Inspection:
    """Collects what axe-core finds serious or critical. Only colours differ in the dark."""

    def __init__(self, page):
        self.found, self._page, self._script = [], page, Axe().axe_script

    async def __call__(self, screen, ready):
        await expect(ready).to_be_visible()
        if not await self._page.evaluate("'axe' in window"):
            await self._page.evaluate(self._script)
        for scheme, rules in (("dark", COLOURS), ("light", {})):
            await self._page.emulate_media(color_scheme=scheme)
            run = "(options) => axe.run(options).then(({ violations }) => violations)"
            self.found += [
                (screen, scheme, rule["id"], node["html"][:120], node["failureSummary"])
                for rule in await self._page.evaluate(run, rules | {"resultTypes": ["violations"]})
                for node in rule["nodes"]
                if rule["impact"] in ("serious", "critical")
            ]


async def test_no_screen_has_a_serious_fault(console):
    console.shop, page, inspect = Desk(30, page=30), console.page, Inspection(console.page)
    console.shop.locked.add(3)
    grouped = call("run_sql", sql="SELECT owner, SUM(hours) FROM tickets GROUP BY 1")
    closing = call("run_sql", sql="UPDATE tickets SET state = 'closed' WHERE id < 9")
    top = {"api_keys": [{"name": "app", "key": "app"}], "budget": {"observation_tokens": 100}}
    await console.start(call("list_tickets"), grouped, say(ANSWER), closing, say("Closed."), top=top)
    await console.open(key="wrong")
    await inspect("sign-in", page.get_by_text("That key was not accepted."))
    await console.enter("API key", "app")
    await inspect("new chat", console(".suggestions button").first)

    await console.enter("Message", "Who has how many hours?")
    await console.button("How it was found").click()
    await inspect("answer", console(".answer .grid"))
    await console.button("Chart").click()
    await console.link("3 steps").click()
    await console(".step").first.click()
    await inspect("chart and steps", console("pre mark").first)
    await console.button("Close the steps").click()

    await console.reply("Close the first eight.")
    await console.box("Row 2").click()
    await expect(console.button("Approve 7, leave out 1")).to_be_enabled()
    await inspect("plan", console(".approval"))
    await console.column(2, ".approval").first.click()
    await inspect("row", console("dialog"))
    await console.press("Escape")
    await console.link("Inbox 1").click()
    await inspect("inbox", console("a.item"))
    await console("a.item").click()
    await console.button("Approve 7, leave out 1").click()
    await inspect("outcomes", console.button("Undo"))

    await console.open("data/tickets")
    await expect(console(".answer")).to_be_visible()
    await console.box("SQL statement").fill("SELECT * FROM tickets WHERE h")
    await inspect("data", page.get_by_role("listbox"))
    await console.button("Save as task").click()
    await inspect("saving", console("dialog"))
    await console.enter("Name", "some")
    await console.button("Run now").click()
    await inspect("saved task", console("a.item"))
    await console.button("Add a schedule").click()
    await inspect("schedule", console("dialog"))

    pages = {"saved": ".item", "runs": ".item", "activity": ".grid", "activity/usage": ".totals"}
    for place, ready in (pages | {"account": ".item", "tools?q=ticket": ".rank"}).items():
        await console.open(place)
        await inspect(place, console(ready).first)
    await console(".item").first.click()
    await inspect("trying a tool", console("dialog"))
    await console.press("Escape")
    await page.set_viewport_size(PHONE)
    await console.button("Menu").click()
    await inspect("menu on a phone", console.box("Sidebar"))
    await console.press("Escape")
    await page.goto(f"{console.url}/sign-in/too-old")
    await inspect("failed sign-in", console("h1"))

    assert inspect.found == []
