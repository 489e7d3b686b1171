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
    {"name": "app", "key": "app"},
    {"name": "checker", "key": "checker", "runs_of": "app"},
    {"name": "reviewer", "key": "reviewer", "runs_of": "chat"},
]
ASK = [{"match": "set_lamp", "policy": "ask"}]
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
            return made.outage()
        made.clients.append(base64.b64decode(request.headers["Authorization"].split()[1]).decode())
        if made.only_client not in (None, made.clients[-1]):
            return web.json_response({"error": "invalid_client"}, status=401)
        async with client_for(issuer, Authorization=request.headers["Authorization"]) as http:
            reply = await http.post("/oauth2/token", data=form)
        return web.json_response(reply.json() | made.added, status=reply.status_code)

    async with AsyncExitStack() as stack:
        auth, near = sign_in_settings(issuer), await stack.enter_async_context(serving(relay))
        auth["sign_in"] |= {
            "token_url": f"{near}/token",
            "revocation_url": f"{near}/revoke",
            "client_secret": "a+b%c",
        }
        top = {"api_keys": KEYS, "server": {"public_url": f"http://127.0.0.1:{port}"}}
        url = await stack.enter_async_context(
            rig.service(port, auth=auth, top=top, writes="allow", write_rules=ASK)
        )
        made = SimpleNamespace(forms=forms, outage=None, added={}, clients=[], only_client=None)
        for name in ("alice", "bob", "reviewer", "app", "checker"):
            headers = {
                "Authorization": f"Bearer {'chat' if name in ('alice', 'bob') else name}",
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
    team.added, team.outage = {}, lambda: web.Response(status=502)
    assert "try again" in (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["observation"]
    team.outage = None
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


async def approved_lamp(rig, team):
    rig.model.script += [call("set_lamp", on=True), say("Done.")]
    run = (await team.alice.post("/v1/runs", json=TASK)).json()
    decision = {"id": run["pending"]["id"], "approve": True}
    return (await team.alice.post(f"/v1/runs/{run['id']}/approval", json=decision)).json()


@pytest.mark.parametrize(("rejections", "effect"), [(1, "succeeded"), (5, "failed")])
async def test_a_write_whose_token_is_rejected_goes_once_more_with_a_new_one(rig, team, rejections, effect):
    await sign_in(await link_of(team.alice), "alice")
    rig.shop.faults["/lamp"] = [status(401)] * rejections
    run = await approved_lamp(rig, team)
    assert [one["effect"] for one in run["effects"]] == [effect]
    assert len(rig.shop.writes) == len(set(rig.shop.credentials)) == 2


@pytest.mark.parametrize("added", [{}, {"refresh_token": None}])
async def test_an_approved_write_waits_for_a_sign_in_when_the_grant_is_dead(rig, team, issuer, added):
    team.added = added
    await sign_in(await link_of(team.alice), "alice")
    async with client_for(issuer) as http:
        await http.post("/users/alice/revoke-tokens")
    rig.shop.faults["/lamp"] = [status(401)]
    run = await approved_lamp(rig, team)
    assert run["status"] == "waiting_sign_in"
    assert "unknown" not in [one["effect"] for one in run["effects"]]

    await sign_in(run["sign_in"]["url"], "alice")

    assert await ended(team.alice, run) == "Done."
    run = (await team.alice.get(f"/v1/runs/{run['id']}")).json()
    assert [one["effect"] for one in run["effects"]] == ["succeeded"]
    assert [await whose(issuer, one) for one in rig.shop.credentials] == [None, "alice"]


@pytest.mark.parametrize("code", [404, 429, 500])
async def test_a_provider_in_trouble_costs_no_account_and_is_named(rig, team, code):
    await sign_in(await link_of(team.alice), "alice")
    team.outage = lambda: web.json_response({"error": "too_many"}, status=code)
    rig.shop.faults["/items/1"] = [status(401), status(401)]
    seen = (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["observation"]
    assert f"HTTP {code}" in seen and "try again later" in seen
    team.outage = None
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["ok"]


async def test_a_token_is_used_to_its_end_while_the_provider_wants_a_pause(team, monkeypatch):
    await sign_in(await link_of(team.alice), "alice")
    monkeypatch.setattr("treecall.runtime.accounts.accounts._is_due", lambda token: True)
    team.outage = lambda: web.Response(status=429, headers={"Retry-After": "300"})
    for _ in range(2):
        assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["ok"]
    assert [form["grant_type"] for form in team.forms] == ["authorization_code", "refresh_token"]


@pytest.mark.parametrize(
    ("added", "is_refreshed"),
    [
        ({"expires_at": "2999-01-01T00:00:00Z", "expires_in": None}, False),
        ({"expires_at": "2001-01-01T00:00:00+01:00", "expires_in": None}, True),
        ({"expires_at": 1_000_000_000_000, "expires_in": None}, True),
        ({"expires_at": "never", "expires_in": "3600.0"}, False),
        ({"expires_at": [], "expires_in": 0}, False),
    ],
)
async def test_each_form_of_an_expiry_is_read(team, added, is_refreshed):
    team.added = added
    await sign_in(await link_of(team.alice), "alice")
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["ok"]
    assert (team.forms[-1]["grant_type"] == "refresh_token") == is_refreshed


@pytest.mark.parametrize("tried", [["treecall:a%2Bb%25c"], ["treecall:a%2Bb%25c", "treecall:a+b%c"]])
async def test_a_client_secret_is_encoded_unless_the_provider_wants_it_plain(team, tried):
    team.only_client = tried[-1]
    assert (await sign_in(await link_of(team.alice), "alice")).status_code == 200
    assert team.clients == tried


async def test_keys_that_share_their_runs_share_no_account(rig, team, issuer):
    await sign_in(await link_of(team.checker), "carol")
    rig.model.script += [call("get_item", id=1), say("Done.")]
    run = (await team.app.post("/v1/runs", json=TASK)).json()
    assert run["status"] == "waiting_sign_in"
    assert (await team.checker.get(f"/v1/runs/{run['id']}")).json()["sign_in"]["url"] is None

    await sign_in(run["sign_in"]["url"], "dave")
    await ended(team.app, run)
    await team.app.post(f"/v1/runs/{run['id']}/feedback", json={"rating": "good"})
    rig.model.script += [call("get_item", id=2), say("Done.")]
    await team.checker.post("/v1/runs", json=TASK)
    await team.checker.delete("/v1/accounts/shop")

    assert [await whose(issuer, one) for one in rig.shop.credentials] == ["dave", "carol"]
    assert 'price":10' not in rig.model.prompt(2)
    assert await link_of(team.app) is None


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
    rig.shop.faults["/items/1"] = [status(401), status(401)]
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).status_code == 403
    await sign_in(await link_of(team.alice), "alice")
    assert (await team.alice.post("/v1/tools/get_item/call", json=READ)).json()["status"] == 401
    assert await link_of(team.alice) is None


async def test_a_link_in_a_chats_history_is_not_stored(rig, team):
    link = await link_of(team.alice)
    await team.alice.post("/v1/responses", json={"input": f"I got {link}", "instructions": link})
    assert link[-40:] not in rig.model.prompt(0)
    assert link[-40:].encode() not in b"".join(
        f.read_bytes() for f in (rig.folder / "data").glob("runs.sql*")
    )
