"""A real OpenID Connect provider, and what a person's browser does with it."""

import html
import logging
import re
from contextlib import contextmanager

import httpx
import pytest
from oidc_provider_mock import run_server_in_thread


@contextmanager
def provider(**options):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with run_server_in_thread(**options) as server:
            yield f"http://localhost:{server.server_port}"


def sign_in_settings(issuer):
    urls = {"authorization_url": f"{issuer}/oauth2/authorize", "token_url": f"{issuer}/oauth2/token"}
    return {"sign_in": {**urls, "client_id": "treecall", "client_secret": "its-secret", "scopes": "openid"}}


def client_for(url="", **headers):
    return httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, verify=False, timeout=60)


async def providers_page(browser, link):
    """Opens a link, and gives the address at the provider that it leads to."""
    page = await browser.get(link)
    return page.headers.get("location") or html.unescape(re.search('<a [^>]*href="(.*?)"', page.text)[1])


async def return_address(browser, link, user):
    """Opens a link, goes on to the provider and signs in there."""
    there = await providers_page(browser, link)
    return (await browser.post(there, data={"sub": user})).headers["location"]


async def sign_in(link, user):
    async with client_for() as browser:
        return await browser.get(await return_address(browser, link, user))


async def tokens_of(issuer, user, client="treecall"):
    back = {"client_id": client, "redirect_uri": "http://localhost/"}
    async with client_for(issuer) as http:
        asked = back | {"response_type": "code", "scope": "openid email"}
        there = await http.post("/oauth2/authorize", params=asked, data={"sub": user})
        grant = {
            "grant_type": "authorization_code",
            "code": httpx.URL(there.headers["location"]).params["code"],
        }
        return (await http.post("/oauth2/token", data=back | grant, auth=(client, "any"))).json()


async def whose(issuer, authorization):
    """As an API would check a token."""
    async with client_for(issuer, Authorization=authorization) as http:
        reply = await http.get("/userinfo")
    return reply.json()["sub"] if reply.is_success else None
