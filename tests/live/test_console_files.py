"""Downloading a run's files in the console."""

from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.office import PDF, Office
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER


async def test_a_file_is_downloaded_with_the_key_under_its_own_name(console):
    console.shop = Office()
    await console.start(call("get_invoice"), say("Here."), top={"api_keys": [{"name": "ada", "key": "k3y"}]})
    run = await console.run(key="k3y", tools=["get_invoice"])
    await console.open(f"runs/{run['id']}", key="k3y")
    await expect(console(".answer")).to_have_text("Here. Rechnung März.pdf")
    async with console.page.expect_download() as started:
        await console.button("Download Rechnung März.pdf").click()
    download = await started.value
    assert download.suggested_filename == "Rechnung März.pdf"
    assert (await download.path()).read_bytes() == PDF
