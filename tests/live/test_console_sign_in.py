"""Signing in to the console and to sources, at a real OpenID Connect provider."""

import pytest
from playwright.async_api import expect

from tests.support.browser import IN_A_BROWSER
from tests.support.people import client_for, provider, sign_in_settings, tokens_of, whose
from tests.support.scripted import call, say

pytest_plugins = ["tests.support.browser"]
pytestmark = IN_A_BROWSER

ORGANISATION = "Sign in with your organisation"


@pytest.fixture(scope="module")
def issuer():
    with provider() as url:
        yield url


def oidc(issuer):
    return {"oidc": {"issuer": issuer, "client_id": "treecall", "client_secret": "its-secret"}}


async def authorize(page, user):
    await page.get_by_placeholder("sub").fill(user)
    await page.get_by_role("button", name="Authorize").click()


async def connect(console, link, user):
    async with console.page.context.expect_page() as opened:
        await console.link(link).click()
    tab = await opened.value
    await tab.get_by_role("link", name="Continue to shop").click()
    await authorize(tab, user)
    await expect(tab.locator("main.sign-in")).to_contain_text("Connected to shop")
    await tab.close()


async def test_a_key_is_asked_for_and_signing_out_forgets_everything(console):
    page = console.page
    await console.start(say("A secret."), top={"api_keys": [{"name": "app", "key": "right"}]})
    await console.open(key="wrong")
    await expect(console("main")).to_contain_text("That key was not accepted.")
    await expect(console.link(ORGANISATION)).to_have_count(0)
    await console.enter("API key", "right")
    await console.enter("Message", "A private task.")
    await expect(console(".answer")).to_have_text("A secret.")
    await console.box("Message").fill("Half a thought")
    await console.link("Account: app").click()
    await console.button("Sign out").click()
    await expect(console.box("API key")).to_be_visible()
    await page.go_back()
    await expect(console.box("API key")).to_be_visible()
    assert await page.evaluate("sessionStorage.length") == 0
    assert "private" not in await page.content()


async def test_signing_out_ends_the_session_on_the_server_and_in_other_tabs(console, issuer):
    page = console.page
    await console.start(top=oidc(issuer))
    await console.open("account")
    await console.link(ORGANISATION).click()
    await authorize(page, "alice")
    await expect(console(".who")).to_contain_text("alice")
    key = await page.evaluate("JSON.parse(sessionStorage.getItem('treecall.key'))")
    async with page.context.expect_page() as opened:
        await page.evaluate("void open(location.href)")
    other = await opened.value
    await expect(other.locator(".who")).to_contain_text("alice")

    await console.button("Sign out").click()

    for tab in (page, other):
        await expect(tab.get_by_role("link", name=ORGANISATION)).to_be_visible()
    async with client_for(console.url, Authorization=f"Bearer {key}") as client:
        assert (await client.get("/v1/me")).status_code == 401


async def test_signing_in_comes_back_to_the_same_place_and_keeps_a_typed_reply(console, issuer):
    page = console.page
    await console.start(say("One."), say("Two."), top=oidc(issuer))
    token = (await tokens_of(issuer, "alice"))["id_token"]
    place = f"runs/{(await console.run(key=token))['id']}"
    await console.open(place)
    await console.link(ORGANISATION).click()
    await authorize(page, "alice")
    await expect(console(".answer")).to_have_text("One.")
    await expect(console(".who")).to_contain_text("alice")
    assert page.url == f"{console.url}/#/{place}"

    # To the console, a token with a bad signature is the same as one that has expired.
    await console.box("Message").fill("And then?")
    await page.evaluate("(key) => sessionStorage.setItem('treecall.key', JSON.stringify(key))", token[:-8])
    await console.button("Send").click()
    await console.button("Sign in again").click()
    await expect(console("main")).to_contain_text("Your sign-in has expired")
    await console.link(ORGANISATION).click()
    await authorize(page, "alice")
    await expect(console.box("Message")).to_have_value("And then?")
    await console.button("Send").click()
    await expect(console(".answer")).to_have_text(["One.", "Two."])


async def test_a_run_goes_on_after_a_sign_in_and_a_failed_revocation_is_explained(console, issuer):
    auth = sign_in_settings(issuer)
    auth["sign_in"]["revocation_url"] = f"{issuer}/no-such-page"
    await console.start(call("get_item", id=3), say("It costs 30."), auth=auth)
    await console.ask()
    await connect(console, "Sign in to shop", "alice")
    await expect(console(".answer")).to_have_text("It costs 30.")
    assert await whose(issuer, console.shop.credentials[-1]) == "alice"

    await console.link("Account").click()
    await console.button("Disconnect").click()
    await expect(console("main [role=alert]")).to_contain_text("could not revoke it")
    await expect(console("main [role=alert]")).to_contain_text("remove treecall in the settings")
    await connect(console, "Connect", "bob")
    await expect(console(".items .chip")).to_have_text("Connected")


async def test_a_reviewer_can_neither_sign_in_for_a_person_nor_reply_for_them(console, issuer):
    keys = [
        {"name": "chat", "key": "chat", "user_header": "X-User"},
        {"name": "reviewer", "key": "reviewer", "runs_of": "chat"},
    ]
    await console.start(call("get_item", id=3), auth=sign_in_settings(issuer), top={"api_keys": keys})
    console.api.headers["X-User"] = "alice"
    await console.open(f"runs/{(await console.run(key='chat'))['id']}", key="reviewer")
    await expect(console(".turn .card")).to_contain_text("the person who started it")
    await expect(console(".card a")).to_have_count(0)
    await expect(console("main")).to_contain_text("Only alice can reply")
    await expect(console.box("Message")).to_have_count(0)


async def test_a_persons_own_credentials_are_sent_with_their_runs(console):
    auth = {"api_key": {"name": "Authorization", "value": {"from_header": "Authorization"}}}
    await console.start(call("get_item", id=3), say("30."), auth=auth)
    await console.open()
    await console.link("Add them").click()
    await console.enter("Authorization", "Bearer mine")
    await expect(console("main")).to_contain_text("Saved for this tab.")
    await console.page.reload()
    await console.ask()
    await expect(console(".answer")).to_have_text("30.")
    assert console.shop.credentials == ["Bearer mine"]


async def test_a_sign_in_that_is_declined_says_so_and_leads_back(console, issuer):
    await console.start(top=oidc(issuer))
    await console.open()
    await console.link(ORGANISATION).click()
    await console.page.get_by_role("button", name="Deny").click()
    await expect(console("main.sign-in")).to_contain_text("access was declined")
    await console.link("Go back to the console and try again").click()
    await expect(console.link(ORGANISATION)).to_be_visible()
