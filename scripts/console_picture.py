"""Makes docs/console.png from the embedded model at work on a real Gitea.

python -m scripts.console_picture [--home FOLDER] [--threads 1]

It needs Chromium and micromamba. Gitea is seeded in `--home`, once. The plan is never approved.
"""

import argparse
import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.real.development import gitea
from tests.support.browser import launched
from tests.support.rig import service
from tests.support.servers import free_port
from treecall.config import Config, parse_config

PICTURE = Path(__file__).parents[1] / "docs/console.png"
QUESTION = "How many open issues in acme/storefront are labelled bug?"
CHANGE = "Close all the open issues in acme/billing that are labelled duplicate."
SCREEN = {"width": 1200, "height": 720}
PATIENCE_MILLISECONDS = 900_000


async def screenshot(config: Config) -> bytes:
    """Asks the question and then for the change, as a person would, and gives the page as a PNG."""
    async with service(config) as url, launched() as browser:
        page = await browser.new_page(viewport=SCREEN, device_scale_factor=1.5, color_scheme="light")
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        await page.goto(url)
        for turn, text in enumerate((QUESTION, CHANGE)):
            await page.get_by_label("Message").fill(text)
            await page.keyboard.press("Enter")
            await page.locator(".turn").nth(turn).locator(".answer, .approval, .callout").first.wait_for()
        if not await page.locator(".approval").count():
            raise SystemExit(f"The model made no plan:\n{await page.locator('.thread').inner_text()}")
        await page.locator(".decision .primary[aria-disabled=false]").wait_for()
        await page.locator(".scroller").evaluate("(thread) => thread.scrollTo(0, 0)")
        return await page.screenshot(animations="disabled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="The folder for Gitea. The default is a temporary one.")
    parser.add_argument("--threads", type=int, help="The threads of the embedded model.")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # Under root, Gitea runs as another user.
        with gitea.serve((options.home or Path(folder, "gitea")).absolute(), free_port()) as served:
            model = {"threads": options.threads} if options.threads else {}
            config = parse_config({"sources": [served.source], "model": model, "data_dir": f"{folder}/data"})
            png = asyncio.run(screenshot(config))
    PICTURE.write_bytes(png)
    print(f"{PICTURE.name} has {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
