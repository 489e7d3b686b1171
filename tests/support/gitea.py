"""A real Gitea as an OAuth and OpenID Connect provider, and what a person's browser does with it."""

import html
import re
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.real.development.gitea import _Server
from tests.support.people import client_for, providers_page
from tests.support.servers import free_port
from tests.support.services import ROOT

PROGRAMS = ROOT / ".venv-gitea/bin"
PASSWORD = "for-a-throwaway-server"


class _Unseeded(_Server):
    def start_with(self, users):
        self._data.mkdir()
        self._configure(queue="channel")
        settings = self._home / "app.ini"
        # Each refresh token is then good only once, as with the strictest providers.
        settings.write_text(
            settings.read_text().replace("[oauth2]", "[oauth2]\nINVALIDATE_REFRESH_TOKENS = true")
        )
        self._run("migrate")
        for user in users:
            account = f"--username={user}", f"--email={user}@example.com", f"--password={PASSWORD}"
            self._run("admin", "user", "create", *account, "--must-change-password=false")
        self._start()


@contextmanager
def gitea(*users):
    """Yields the address of a server that has nothing but these users."""
    with (
        TemporaryDirectory(prefix="treecall-") as home,
        closing(_Unseeded(PROGRAMS, Path(home), free_port())) as server,
    ):
        server.start_with(users)
        yield server.url


async def as_user(url, user, method, path, body=None):
    async with client_for(f"{url}/api/v1") as client:
        return (
            (await client.request(method, path, json=body, auth=(user, PASSWORD))).raise_for_status().json()
        )


async def sign_in(url, link, user):
    """Opens one of treecall's links, grants access at Gitea, and returns treecall's last page."""
    async with client_for(url) as browser:
        await _log_in(browser, user)
        page = await browser.get(await providers_page(browser, link))
        if not page.is_redirect:
            page = await browser.post("/login/oauth/grant", data=_hidden_fields(page) | {"granted": "true"})
        return await browser.get(page.headers["location"])


async def revoke_grants(url, user):
    """Does what a person does under Settings, Applications."""
    async with client_for(url) as browser:
        await _log_in(browser, user)
        page = await browser.get("/user/settings/applications")
        grants = re.findall(r'data-url="([^"]*/revoke/\d+)"', page.text)
        assert grants
        for grant in grants:
            (await browser.post(grant, data={"_csrf": _hidden_fields(page)["_csrf"]})).raise_for_status()


async def _log_in(browser, user):
    form = _hidden_fields(await browser.get("/user/login")) | {"user_name": user, "password": PASSWORD}
    assert (await browser.post("/user/login", data=form)).is_redirect


def _hidden_fields(page):
    fields = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in fields}
