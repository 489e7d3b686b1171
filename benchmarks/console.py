"""Measures the console in Chromium: how tall a plan is, and how soon a large plan or result can be used.

python -m benchmarks.console [--rounds 5]

The service is real, and reads a generated help desk. No model runs here. Each time is taken in the page, from
the action to the frame that shows its outcome, and is the median of the rounds. Opening includes fetching the
run. The buttons of a plan wait for one more second on purpose, which is not counted.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.async_api import Browser, Page

from tests.support.browser import Console, launched
from tests.support.desk import Desk

SCREEN = {"width": 1280, "height": 800}
CLOSE_ALL = "UPDATE tickets SET state = 'closed' WHERE true"

Step = tuple[str, str]
"""A step is a script that acts, and an expression that is true once the page shows the outcome."""

FILTER: Step = (
    "Object.assign($('.tools input'), { value: 'ticket 998' }).dispatchEvent(new Event('input'))",
    "$('.tools .hint').textContent.includes(' of ')",
)
SORT: Step = ("$$('.head button')[1].click()", "$('[aria-sort]')")
SCROLL: Step = (
    "$('.grid').scrollTop = 1e9",
    "$('.rows .row:last-child').ariaRowIndex === $('.grid').ariaRowCount",
)
UNTICK: Step = ("$('.rows .tick input').click()", "$('.decision .primary').textContent.includes('leave out')")

_TIMED = """async () => {
    const [$, $$] = [document.querySelector.bind(document), document.querySelectorAll.bind(document)];
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const start = performance.now();
    %s;
    while (!(%s)) await frame();
    await frame();
    return performance.now() - start;
}"""


@asynccontextmanager
async def desk(browser: Browser, tickets: int) -> AsyncIterator[Console]:
    """Yields a console over a help desk with this many tickets."""
    with TemporaryDirectory() as folder:
        async with AsyncExitStack() as stack, await browser.new_context(viewport=SCREEN) as context:
            console = Console(await context.new_page(), stack, Path(folder))
            console.shop = Desk(tickets, page=tickets)
            await console.start()
            yield console


async def milliseconds(page: Page, step: Step) -> float:
    return await page.evaluate(_TIMED % step)


async def height(browser: Browser, rows: int) -> None:
    async with desk(browser, rows) as console:
        await console.sql(CLOSE_ALL)
        await console(".rows .row").nth(rows - 1).wait_for()
        pixels = (await console(".approval").bounding_box())["height"]
        window = (await console(".scroller").bounding_box())["height"]
    print(
        f"A plan of {rows} rows is {pixels:,.0f} px tall: {pixels / SCREEN['height']:.1f} screens of "
        f"{SCREEN['width']}x{SCREEN['height']}, or {pixels / window:.1f} times the part that scrolls"
    )


async def times(
    browser: Browser, kind: str, rows: int, sql: str, steps: dict[str, Step], rounds: int
) -> None:
    async with desk(browser, rows) as console:
        run = await console.run(None, sql=sql, budget={"tool_calls": 3000})
        assert len(run["pending"]["batch"] if run["pending"] else run["result"]["rows"]) == rows
        steps = {"open": (f"location.hash = '#/runs/{run['id']}'", "$('.rows .row')")} | steps
        taken: dict[str, list[float]] = {name: [] for name in steps}
        for _ in range(rounds):
            await console.page.goto("about:blank")
            await console.open()
            await console(".suggestions button").first.wait_for()
            for name, step in steps.items():
                taken[name].append(await milliseconds(console.page, step))
            await console.page.evaluate("sessionStorage.clear()")
    print(
        f"A {kind} of {rows:,} rows:", ", ".join(f"{name} {median(ms):,.0f} ms" for name, ms in taken.items())
    )


async def measure(rounds: int) -> None:
    steps = {"sort": SORT, "scroll to the end": SCROLL, "filter": FILTER}
    async with launched() as browser:
        await height(browser, 40)
        await times(browser, "plan", 1000, CLOSE_ALL, {"untick": UNTICK} | steps, rounds)
        await times(browser, "result", 10_000, "SELECT * FROM tickets", steps, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    asyncio.run(measure(parser.parse_args().rounds))


if __name__ == "__main__":
    main()
