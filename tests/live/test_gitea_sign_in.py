"""Signing in and out, refresh and revocation, with a real Gitea as both the provider and the source."""

import re
from contextlib import AsyncExitStack

import pytest

from tests.support import gitea, services
from tests.support.people import client_for
from tests.support.rig import until
from tests.support.scripted import call, say
from tests.support.servers import free_port

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not gitea.PROGRAMS.exists(), reason="scripts/live-env.sh has not installed Gitea"),
]

USERS = "ann", "ben"


async def application(url, port, name):
    """Gitea keeps one grant for each person and application, so the console and the source need one each."""
    back = [f"http://127.0.0.1:{port}/sign-in/callback"]
    asked = {"name": name, "redirect_uris": back, "confidential_client": True}
    made = await gitea.as_user(url, "ann", "POST", "/user/applications/oauth2", asked)
    return {"client_id": made["client_id"], "client_secret": made["client_secret"]}


@pytest.fixture
async def forge(rig):
    """Yields Gitea's address, and a client for each user, who has signed in to the console through it."""
    async with AsyncExitStack() as stack:
        url, port = stack.enter_context(gitea.gitea(*USERS)), free_port()
        database = stack.enter_context(services.postgresql())
        sign_in = await application(url, port, "source") | {
            "authorization_url": f"{url}/login/oauth/authorize",
            "token_url": f"{url}/login/oauth/access_token",
            "scopes": ["write:user", "write:repository"],
        }
        source = {
            "name": "gitea",
            "openapi": f"{url}/swagger.v1.json",
            "base_url": f"{url}/api/v1",
            "include": {"paths": ["/user", "/user/repos"]},
            "auth": {"sign_in": sign_in},
        }
        top = {
            "sources": [source],
            "oidc": {"issuer": url} | await application(url, port, "console"),
            "server": {"public_url": f"http://127.0.0.1:{port}"},
            "store": {"url": f"{database.url}/postgres", "secret": "s" * 32},
        }
        own, clients = await stack.enter_async_context(rig.service(port, top=top)), []
        for user in USERS:
            page = await gitea.sign_in(url, f"{own}/sign-in/console", user)
            key = re.search('data-token="(.*?)"', page.text)[1]
            clients.append(await stack.enter_async_context(client_for(own, Authorization=f"Bearer {key}")))
        yield url, *clients


async def tool_of(client, method, path):
    tools = (await client.get("/v1/tools")).json()["data"]
    return next(one["name"] for one in tools if (one["method"], one["path"]) == (method, path))


async def who_is(client):
    tool = await tool_of(client, "GET", "/user")
    reply = await client.post(f"/v1/tools/{tool}/call", json={"arguments": {}})
    return re.search(r'"login":\s*"(\w+)"', reply.json()["observation"])[1]


async def test_from_signing_in_to_signing_out(rig, forge, monkeypatch):
    url, ann, ben = forge
    for user, client in zip(USERS, (ann, ben), strict=True):
        me = (await client.get("/v1/me")).json()
        assert me["person"] == f"{user}@example.com"
        await gitea.sign_in(url, me["accounts"][0]["url"], user)
    assert (await who_is(ann), await who_is(ben)) == USERS

    # The second refresh works only if the refresh token of the first was kept.
    with monkeypatch.context() as patch:
        patch.setattr("treecall.runtime.accounts.accounts._seconds_left", lambda token: 0)
        assert [await who_is(ann) for _ in range(2)] == ["ann", "ann"]

    rig.model.script += [call(await tool_of(ann, "POST", "/user/repos"), name="notes"), say("Made.")]
    run = (await ann.post("/v1/runs", json={"input": "Make a repository called notes."})).json()
    place, decision = f"/v1/runs/{run['id']}", {"id": run["pending"]["id"], "approve": True}
    await gitea.revoke_grants(url, "ann")
    run = (await ann.post(f"{place}/approval", json=decision)).json()
    assert run["status"] == "waiting_sign_in"
    assert await gitea.as_user(url, "ann", "GET", "/user/repos") == []
    assert await who_is(ben) == "ben"

    async def has_ended():
        return (await ann.get(place)).json()["status"] not in ("running", "waiting_sign_in")

    await gitea.sign_in(url, run["sign_in"]["url"], "ann")
    await until(has_ended)
    assert [one["effect"] for one in (await ann.get(place)).json()["effects"]] == ["succeeded"]
    assert [one["full_name"] for one in await gitea.as_user(url, "ann", "GET", "/user/repos")] == [
        "ann/notes"
    ]
    assert (await ann.delete(place)).json()["runs"] == 1

    assert (await ben.delete("/v1/accounts/gitea")).json()["connected"] is False
    assert (await ann.post("/v1/sign-out")).json() == {"sessions": 1}
    assert [(await client.get("/v1/me")).status_code for client in (ann, ben)] == [401, 200]
