"""People who come with an OIDC token, or whom a front end names."""

import asyncio
import re

import jwt
import pytest
from mcp.client.auth.utils import extract_resource_metadata_from_www_auth
from mcp.shared.auth import ProtectedResourceMetadata

from tests.support.people import client_for, provider, sign_in, tokens_of
from tests.support.rig import service
from tests.support.scripted import call
from tests.support.servers import free_port
from treecall.config import parse_config

FRONT = {"name": "chat", "key": "chat", "user_header": "X-User"}
TASK = {"input": "Order item 3."}


@pytest.fixture(scope="module")
def issuer():
    with provider() as url:
        yield url


def bearing(url, token, **headers):
    return client_for(url, Authorization=f"Bearer {token}", **headers)


async def status_with(url, token, path="/v1/me", **headers):
    async with bearing(url, token, **headers) as client:
        return (await client.get(path)).status_code


async def test_each_person_has_their_own_runs_and_a_reviewer_sees_all(rig, issuer):
    keys = [{"name": "reviewer", "key": "reviewer", "runs_of": "oidc"}]
    tokens = [(await tokens_of(issuer, user))["id_token"] for user in ("alice", "bob")]
    async with (
        rig.service(top={"oidc": {"issuer": issuer, "audience": "treecall"}, "api_keys": keys}) as url,
        bearing(url, tokens[0]) as alice,
        bearing(url, tokens[1]) as bob,
        bearing(url, "reviewer") as reviewer,
    ):
        run = (await alice.post("/v1/runs", json=TASK)).json()["id"]
        everyone = alice, bob, reviewer

        assert (await alice.get("/v1/me")).json()["person"] == "alice"
        assert [(await one.get(f"/v1/runs/{run}")).status_code for one in everyone] == [200, 404, 200]
        assert [(await one.get("/v1/runs")).json()["total"] for one in everyone] == [1, 0, 1]
        follow_ups = [await one.post("/v1/runs", json=TASK | {"continues": run}) for one in everyone]
        assert [one.status_code for one in follow_ups] == [200, 404, 403]


async def test_tokens_that_are_not_for_us_are_refused(rig, issuer):
    good = (await tokens_of(issuer, "alice"))["id_token"]
    claims = jwt.decode(good, options={"verify_signature": False})
    with provider() as elsewhere:
        foreign = (await tokens_of(elsewhere, "alice"))["id_token"]
    parts, other = good.split("."), (await tokens_of(issuer, "bob"))["id_token"].split(".")
    bad = [
        (await tokens_of(issuer, "alice", client="another-app"))["id_token"],
        foreign,
        ".".join([parts[0], other[1], parts[2]]),
        jwt.encode(claims, None, "none"),
        jwt.encode(claims, "s" * 32, "HS256"),
        "a.b.c",
        "nothing",
    ]
    async with rig.service(top={"oidc": {"issuer": issuer, "audience": "treecall"}}) as url:
        assert [await status_with(url, token) for token in [good, *bad]] == [200] + [401] * len(bad)


async def test_an_expired_token_is_refused(rig, issuer, monkeypatch):
    token = (await tokens_of(issuer, "alice"))["id_token"]
    monkeypatch.setattr("treecall.api.oidc._CLOCK_SKEW_SECONDS", -86_400)
    async with rig.service(top={"oidc": {"issuer": issuer, "audience": "treecall"}}) as url:
        assert await status_with(url, token) == 401


async def test_a_required_claim(rig, issuer):
    oidc = {"issuer": issuer, "audience": "treecall", "require": {"sub": ["alice", "carol"]}}
    tokens = [(await tokens_of(issuer, user))["id_token"] for user in ("alice", "bob")]
    async with rig.service(top={"oidc": oidc}) as url:
        assert [await status_with(url, token) for token in tokens] == [200, 403]


@pytest.mark.parametrize(("is_verified", "person"), [(True, "boss@example.com"), (False, "newcomer")])
async def test_only_a_verified_email_address_names_a_person(rig, issuer, is_verified, person):
    async with client_for(issuer) as http:
        await http.put("/users/newcomer", json={"email": "boss@example.com", "email_verified": is_verified})
    token = (await tokens_of(issuer, "newcomer"))["id_token"]
    async with (
        rig.service(top={"oidc": {"issuer": issuer, "audience": "treecall"}}) as url,
        bearing(url, token) as client,
    ):
        assert (await client.get("/v1/me")).json()["person"] == person


async def test_a_provider_that_is_away_is_named(rig, issuer):
    oidc = {"issuer": f"http://127.0.0.1:{free_port()}", "audience": "treecall"}
    token = (await tokens_of(issuer, "alice"))["id_token"]
    async with rig.service(top={"oidc": oidc}) as url, bearing(url, token) as client:
        reply = await client.get("/v1/me")
    assert (reply.status_code, "oidc.issuer" in reply.text) == (503, True)


async def console_key(url, user):
    return re.search('data-token="(.*?)"', (await sign_in(f"{url}/sign-in/console", user)).text)[1]


def with_console(issuer, port):
    oidc = {"issuer": issuer, "client_id": "console", "client_secret": "its-secret"}
    return {"oidc": oidc, "server": {"public_url": f"http://127.0.0.1:{port}"}}


async def test_signing_out_ends_each_of_a_persons_sessions_for_good(rig, issuer):
    top = with_console(issuer, port := free_port())
    async with rig.service(port, top=top) as url:
        keys = [await console_key(url, user) for user in ("alice", "alice", "bob")]
        assert [await status_with(url, key) for key in keys] == [200, 200, 200]
        async with bearing(url, keys[0]) as alice:
            assert (await alice.post("/v1/sign-out")).json() == {"sessions": 2}
    async with rig.service(port, top=top) as url:
        assert [await status_with(url, key) for key in keys] == [401, 401, 200]
    stored = b"".join(file.read_bytes() for file in (rig.folder / "data").glob("runs.sqlite*"))
    assert keys[2].encode() not in stored


async def test_a_session_passes_on_the_providers_token_and_not_its_own_key(rig, issuer):
    top, auth = with_console(issuer, port := free_port()), {"bearer": {"from_header": "Authorization"}}
    async with (
        rig.service(port, top=top, auth=auth) as url,
        bearing(url, await console_key(url, "alice")) as alice,
    ):
        await alice.post("/v1/tools/get_item/call", json={"arguments": {"id": 1}})
    [sent] = rig.shop.credentials
    assert jwt.decode(sent.split()[1], options={"verify_signature": False})["sub"] == "alice"


@pytest.mark.parametrize(("claim", "status"), [("scope", 200), ("scp", 200), ("groups", 403)])
async def test_only_scopes_are_a_string_of_words(rig, issuer, claim, status):
    async with client_for(issuer) as http:
        await http.put(f"/users/with-{claim}", json={claim: "openid agents email"})
    token = (await tokens_of(issuer, f"with-{claim}"))["id_token"]
    oidc = {"issuer": issuer, "audience": "treecall", "require": {claim: "agents"}}
    async with rig.service(top={"oidc": oidc}) as url:
        assert await status_with(url, token) == status


async def test_a_401_leads_an_mcp_client_to_the_provider(rig, issuer):
    oidc = {"issuer": issuer, "audience": "treecall", "require": {"scope": "agents"}}
    async with rig.service(top={"oidc": oidc}) as url, client_for(url) as client:
        for path, resource in (("/mcp", f"{url}/mcp"), ("/v1/runs", url)):
            place = extract_resource_metadata_from_www_auth(await client.post(path, json={}))
            found = ProtectedResourceMetadata.model_validate(fields := (await client.get(place)).json())
            assert (fields["resource"], fields["authorization_servers"]) == (resource, [issuer])
            assert found.scopes_supported == ["agents"]


async def test_with_keys_alone_no_provider_is_published(rig):
    async with rig.service(top={"api_keys": [FRONT]}) as url, client_for(url) as client:
        assert (await client.post("/mcp")).headers["WWW-Authenticate"] == "Bearer"
        assert (await client.get("/.well-known/oauth-protected-resource/mcp")).status_code == 404


async def test_a_front_end_names_its_users_and_no_other_key_can(rig):
    rig.model.script += [call("create_order", item=3)]
    keys = [FRONT | {"rate_limit": 0.01}, {"name": "plain", "key": "plain"}]
    async with (
        rig.service(top={"api_keys": keys}) as url,
        bearing(url, "chat", **{"X-User": "alice"}) as alice,
    ):
        path = f"/v1/runs/{(await alice.post('/v1/runs', json=TASK)).json()['id']}"

        assert await status_with(url, "chat", path, **{"X-User": "alice"}) == 429
        assert await status_with(url, "chat", path, **{"X-User": "bob"}) == 404
        assert await status_with(url, "chat", path) == 401
        assert await status_with(url, "plain", path, **{"X-User": "alice"}) == 404


async def test_keys_are_reloaded_even_if_a_source_is_down_but_never_all_removed(rig):
    admin, old, new = {"name": "admin", "key": "admin", "admin": True}, *({"name": n, "key": n} for n in "ab")
    settings = rig.settings(top={"api_keys": [admin, old]})
    async with (
        service(parse_config(settings), reread=lambda: parse_config(settings)) as url,
        bearing(url, "admin") as client,
    ):
        settings["api_keys"] = [admin, new]
        settings["sources"][0]["openapi"] = str(rig.folder / "gone.json")
        await client.post("/v1/tools/reload")
        assert await asyncio.gather(status_with(url, "a"), status_with(url, "b")) == [401, 200]

        settings["api_keys"] = []
        assert "restart" in (await client.post("/v1/tools/reload")).text
        assert await status_with(url, "nobody") == 401
