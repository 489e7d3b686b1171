"""Many people's own credentials, through whole processes, a real PostgreSQL, provider and API."""

import asyncio
import json
import re
import secrets

import psycopg
import pytest
from aiohttp import web

from tests.support import services
from tests.support.people import client_for, provider, sign_in, sign_in_settings, tokens_of, whose
from tests.support.replica import replica
from tests.support.rig import until
from tests.support.scripted import call, say
from tests.support.servers import free_port, serving
from treecall import Agent

pytestmark = pytest.mark.live

PEOPLE = 50


def as_told(body):
    """Reads from both sources and then writes to both, with the caller's number in each request."""
    number = int(re.search(r"I am (\d+)", json.dumps(body["messages"]))[1])
    names = [tool["function"]["name"] for tool in body["tools"]]
    turns = [call(name, id=number) for name in names if "get_item" in name]
    turns += [call(name, item=number) for name in names if "create_order" in name]
    return [*turns, say("Done.")][sum(message["role"] == "tool" for message in body["messages"])]


def dump_of(url):
    with psycopg.connect(url) as db:
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        return repr([db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables])


async def test_fifty_callers_over_a_restart_and_two_replicas(rig, monkeypatch):
    seen, traces = [], []

    async def api(request):
        number = (await request.json())["item"] if request.can_read_body else int(request.path.split("/")[-1])
        seen.append((request.path.split("/")[1], number, request.headers["Authorization"]))
        return web.json_response({"you sent": request.headers["Authorization"]})

    async def collector(request):
        traces.append(await request.read())
        return web.Response()

    async def start(number, url):
        headers = {"Authorization": f"Bearer {identities[number]}", "X-Token": passed[number]}
        async with client_for(url, **headers) as client:
            task = {"input": f"I am {number}.", "background": number % 2 == 0}
            return (await client.post("/v1/runs", json=task)).json()["id"], headers

    async def when(status, run, url, headers):
        async with client_for(url, **headers) as client:
            while (found := (await client.get(f"/v1/runs/{run}")).json())["status"] == "running":  # noqa: ASYNC110
                await asyncio.sleep(0.5)
        assert found["status"] == status
        return found

    async def approve(run, url):
        headers = {"Authorization": "Bearer reviewer", "X-Token": "the-reviewers-own"}
        async with client_for(url, **headers) as client:
            decision = {
                "id": (await when("waiting_approval", run, url, headers))["pending"]["id"],
                "approve": True,
            }
            (await client.post(f"/v1/runs/{run}/approval", json=decision)).raise_for_status()

    rig.model.otherwise = as_told
    with services.postgresql() as database, provider() as issuer:
        async with serving(api) as api_url, serving(collector) as collector_url:
            monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector_url)
            monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "200")
            identities = [(await tokens_of(issuer, f"user{n}"))["id_token"] for n in range(PEOPLE)]
            passed = [secrets.token_hex(16) for _ in range(PEOPLE)]
            auths = {"passed": {"bearer": {"from_header": "X-Token"}}, "signed": sign_in_settings(issuer)}
            document, port = f"{rig.shop_url}/openapi.json", free_port()
            top = {
                "sources": [
                    {"name": n, "openapi": document, "base_url": f"{api_url}/{n}", "auth": auth}
                    for n, auth in auths.items()
                ],
                "store": {"url": f"{database.url}/postgres", "secret": secrets.token_hex(32)},
                "oidc": {"issuer": issuer, "audience": "treecall"},
                "api_keys": [{"name": "reviewer", "key": "reviewer", "runs_of": "oidc"}],
                "server": {"public_url": f"http://127.0.0.1:{port}"},
                "retrieval": {"k": 8},
            }
            settings = [rig.settings(top=top | {"data_dir": str(rig.folder / name)}) for name in "ab"]
            async with replica(settings[0], rig.folder, port) as one, replica(settings[1], rig.folder) as two:
                urls = [(one, two)[n // 2 % 2].url for n in range(PEOPLE)]
                runs = await asyncio.gather(*map(start, range(PEOPLE), urls))
                paused = await asyncio.gather(
                    *(when("waiting_sign_in", run, two.url, own) for run, own in runs)
                )
                await asyncio.gather(
                    *(sign_in(run["sign_in"]["url"], f"user{n}") for n, run in enumerate(paused))
                )
                await until(lambda: len(seen) == 2 * PEOPLE)
                await asyncio.gather(*(when("waiting_approval", run, two.url, own) for run, own in runs))
                midway = dump_of(top["store"]["url"])

                await asyncio.gather(one.kill(), two.kill())
                await asyncio.gather(one.start(), two.start())
                for order in (urls[::-1], urls):
                    await asyncio.gather(
                        *(approve(run, url) for (run, _), url in zip(runs, order, strict=True))
                    )
                await asyncio.gather(*(when("completed", run, one.url, own) for run, own in runs))
                await until(lambda: traces)

        assert len(seen) == 4 * PEOPLE
        for source, number, sent in seen:
            assert (
                (sent == f"Bearer {passed[number]}")
                if source == "passed"
                else await whose(issuer, sent) == f"user{number}"
            )
        logs = one.log.read_text(), two.log.read_text()
        kept = str([midway, dump_of(top["store"]["url"]), logs, traces, rig.model.requests])
        assert not [
            token for token in {*identities, *(sent.split()[1] for *_, sent in seen)} if token in kept
        ]
        with psycopg.connect(top["store"]["url"]) as db:
            assert db.execute("SELECT count(passed) FROM runs").fetchone() == (0,)


async def test_two_accounts_of_a_real_service_see_only_their_own(rig, kinto):
    people = {name: {"X-Name": name, "X-Password": secrets.token_hex(8)} for name in ("ann", "ben")}
    admin = kinto.source["auth"]["basic"]
    async with client_for(f"{kinto.url}/v1") as http:
        http.auth = admin["username"], admin["password"]
        for name, headers in people.items():
            (
                await http.put(f"/accounts/{name}", json={"data": {"password": headers["X-Password"]}})
            ).raise_for_status()
            (
                await http.put(f"/buckets/of-{name}", json={"permissions": {"read": [f"account:{name}"]}})
            ).raise_for_status()
    basic = {"username": {"from_header": "X-Name"}, "password": {"from_header": "X-Password"}}
    source = kinto.source | {"auth": {"basic": basic}, "include": {"paths": "/buckets", "methods": "GET"}}
    rig.model.otherwise = lambda body: (
        say("Done.") if body["messages"][-1]["role"] == "tool" else call(body["tools"][0]["function"]["name"])
    )
    async with Agent(rig.settings(top={"sources": [source]})) as agent:
        runs = await asyncio.gather(*(agent.run("My buckets?", headers=own) for own in people.values()))
    assert [re.findall(r"of-\w+", run.nodes[0].calls[0].observation) for run in runs] == [
        ["of-ann"],
        ["of-ben"],
    ]
