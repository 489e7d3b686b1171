"""A person signs in to a source, at a real OAuth provider."""

import asyncio
import base64
import hashlib
import re
from contextlib import AsyncExitStack
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest
from aiohttp import web

from tests.support.desk import program
from tests.support.people import client_for, provider, return_address, sign_in, sign_in_settings, whose
from tests.support.rig import until
from tests.support.scripted import call, say
from tests.support.servers import free_port, serving
from tests.support.shop import status

KEYS = [
    {"name": "chat", "key": "chat", "user_header": "X-User"},
    {"name": "reviewer", "key": "reviewer", "runs_of": "chat"},
]
TASK = {"input": "Do it."}
READ = {"arguments": {"id": 1}}


@pytest.fixture(scope="module")
def issuer():
    with provider(access_token_max_age=timedelta(hours=1)) as url:
        yield url


@pytest.fixture
async def team(rig, issuer):
    """The provider's token and revocation endpoints are reached through a relay, which notes each form."""
    forms, port = [], free_port()

    async def relay(request):
        forms.append(form := dict(await request.post()))
        if request.path == "/revoke":
            return web.Response()
        if made.outage:
            return web.Response(status=502)
        async with client_for(issuer, Authorization=request.headers["Authorization"]) as http:
            reply = await http.post("/oauth2/token", data=form)
        return web.json_response(reply.json() | made.added, status=reply.status_code)

    async with AsyncExitStack() as stack:
        auth, near = sign_in_settings(issuer), await stack.enter_async_context(serving(relay))
        auth["sign_in"] |= {"token_url": f"{near}/token", "revocation_url": f"{near}/revoke"}
        top = {"api_keys": KEYS, "server": {"public_url": f"http://127.0.0.1:{port}"}}
        url = await stack.enter_async_context(rig.service(port, auth=auth, top=top, writes="allow"))
        made = SimpleNamespace(forms=forms, outage=False, added={})
        for name in ("alice", "bob", "reviewer"):
            headers = {
                "Authorization": f"Bearer {'reviewer' if name == 'reviewer' else 'chat'}",
                "X-User": name,
            }
            setattr(made, name, await stack.enter_async_context(client_for(url, **headers)))
        yield made


async def link_of(client):
    return (await client.get("/v1/me")).json()["accounts"][0]["url"]


async def ended(client, run):
    async def answer():
        return (await client.get(f"/v1/runs/{run['id']}")).json()["answer"]

    await until(answer)
    return await answer()


@pytest.mark.parametrize(
    "turn",
    [
        call("get_item", id=1),
        call("create_order", item=1),
        program("print(create_order(1))"),
        program("print([get_item(n) for n in [1]])"),
    ],
)
async def test_a_run_pauses_with_a_link_and_goes_on_as_that_person(rig, team, issuer, turn):
    rig.model.script += [turn, say("Done.")]
    run = (await team.alice.post("/v1/runs", json=TASK)).json()
    assert (run["status"], rig.shop.received, run["effects"]) == ("waiting_sign_in", [], [])
    assert (await team.reviewer.get(f"/v1/runs/{run['id']}")).json()["sign_in"]["url"] is None

    await sign_in(run["sign_in"]["url"], "alice")

    assert await ended(team.alice, run) == "Done."
    assert [await whose(issuer, one) for one in rig.shop.credentials] == ["alice"]
    assert (await team.bob.post("/v1/tools/get_item/call", json=READ)).json()["error"][
        "code"
    ] == "sign_in_needed"
    stored = b"".join(file.read_bytes() for file in (rig.folder / "data").glob("runs.sqlite*"))
    assert rig.shop.credentials[0].removeprefix("Bearer ").encode() not in stored


async def test_only_the_browser_that_began_can_finish_and_it_proves_that_by_pkce(team):
    link = await link_of(team.alice)
    async with client_for() as browser, client_for() as another:
        page = await browser.get(link)
        there = httpx.URL(re.search('<a [^>]*href="(.*?)"', page.text)[1].replace("&amp;", "&"))
        back = (await browser.post(there, data={"sub": "alice"})).headers["location"]
        second = await return_address(another, link, "mallory")

        assert "the tasks of alice" in page.text
        assert (await another.get(back)).status_code == 400
        assert (await browser.get(back)).status_code == 200
        await another.get(second)
        assert "Already connected" in (await another.get(link)).text
        assert (await another.get(link[:-3])).status_code == 400

    [form] = team.forms
    proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
    assert (there.params["code_challenge"], there.params["code_challenge_method"]) == (proof.decode(), "S256")


async def test_an_old_token_is_refreshed_once_for_calls_at_once_and_an_outage_loses_nothing(
    rig, team, issuer
):
    team.added = {"expires_at": 1}
    await sign_in(await link_of(team.alice), "alice")
    team.added, team.outage = {}, True
    assert "try again" in (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["observation"]
    team.outage = False
    team.forms.clear()

    await asyncio.gather(*(team.alice.post("/v1/tools/get_item/call", json=READ) for _ in range(8)))

    assert [form["grant_type"] for form in team.forms] == ["refresh_token"]
    assert [await whose(issuer, one) for one in rig.shop.credentials] == ["alice"] * 8


async def test_a_rejected_token_is_renewed_for_a_read_and_a_dead_grant_asks_again(rig, team, issuer):
    await sign_in(await link_of(team.alice), "alice")
    rig.shop.faults["/items/1"] = [status(401)]
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["ok"]
    assert len(set(rig.shop.credentials)) == 2

    async with client_for(issuer) as http:
        await http.post("/users/alice/revoke-tokens")
    rig.shop.faults["/items/1"] = [status(401)]
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).status_code == 403


async def test_a_rejected_write_is_not_sent_again(rig, team):
    await sign_in(await link_of(team.alice), "alice")
    rig.shop.faults["/orders"] = [status(401)]
    rig.model.script += [call("create_order", item=1), say("It failed.")]
    run = (await team.alice.post("/v1/runs", json=TASK)).json()
    assert (len(rig.shop.writes), run["effects"][0]["effect"]) == (1, "failed")


async def test_disconnecting_revokes_ones_own_tokens_only(team):
    for name in ("alice", "bob"):
        await sign_in(await link_of(getattr(team, name)), name)

    assert (await team.alice.delete("/v1/accounts/shop")).json()["connected"] is False
    assert team.forms[-1]["token_type_hint"] == "refresh_token"
    assert await link_of(team.bob) is None
    assert (await team.alice.delete("/v1/accounts/other")).status_code == 404


async def test_in_a_chat(rig, team):
    rig.model.script += [call("get_item", id=1), say("It costs 10.")]

    async def reply_to(text):
        body = {"messages": [{"role": "user", "content": text}]}
        return (await team.alice.post("/v1/chat/completions", json=body)).json()["choices"][0]["message"][
            "content"
        ]

    asked = await reply_to("The price of item 1?")
    await sign_in(re.search("<(.*?)>", asked)[1], "alice")
    assert await reply_to(re.search("`(continue .*?)`", asked)[1]) == "It costs 10."


async def test_an_operation_that_always_answers_401_does_not_ask_for_ever(rig, team):
    team.added = {"refresh_token": None}
    await sign_in(await link_of(team.alice), "alice")
    rig.shop.faults["/items/1"] = [status(401)]
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["status"] == 401
    assert await link_of(team.alice) is None


async def test_a_link_in_a_chats_history_is_not_stored(rig, team):
    link = await link_of(team.alice)
    await team.alice.post("/v1/responses", json={"input": f"I got {link}", "instructions": link})
    assert link[-40:] not in rig.model.prompt(0)
    assert link[-40:].encode() not in b"".join(
        f.read_bytes() for f in (rig.folder / "data").glob("runs.sql*")
    )
