"""Fills a store through `treecall serve`, notes what it shows of each run, and kills it."""

import asyncio

from aiohttp import web

from tests.release import dumps
from tests.release.harness import Scripts, client, fetch, new_rig, plugin_installed, settings_for
from tests.release.recording.scenarios import killed_twice, scenarios
from tests.release.releases import write_lines
from tests.support import services
from tests.support.replica import replica
from tests.support.rig import forever, until
from tests.support.shop import status

NOTIFY = {"name": "notify", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}
NOTIFIED = "The team has been told."
_STORING_SECONDS = 1
"""Events are stored a moment after they are shown."""


async def record(release, scratch):
    folder = release / "stores"
    folder.mkdir(exist_ok=True)
    async with new_rig(scratch) as rig:
        runs = await _fill(rig, settings_for(rig, release), scenarios(every=True))
        write_lines(folder / "sqlite.jsonl", runs, rig.shop_url)
        dumps.dump_sqlite(scratch / "data", folder / "sqlite.sql", rig.shop_url)
    with services.postgresql() as server:
        url = dumps.new_database(server, "release")
        async with new_rig(scratch) as rig:
            settings = settings_for(rig, release, store={"url": url, "failover_seconds": 20})
            runs = await _fill(rig, settings, scenarios(every=False))
            write_lines(folder / "postgresql.jsonl", runs, rig.shop_url)
            dumps.dump_postgresql(url, folder / "postgresql.sql", rig.shop_url)


async def _fill(rig, settings, wanted):
    scripts = rig.model.otherwise = Scripts()
    # Long timeouts keep the writes in flight until the kill, and a small reply is enough to be cut.
    for source in settings["sources"]:
        source["timeout"] = 600
    settings["budget"] = {"observation_tokens": 96, "seconds": 3600}
    runs, foreground = [], []
    with plugin_installed():
        async with replica(settings, rig.folder) as server:
            runs.append(first := await _play(killed_twice(), rig, server.url, foreground))
            await asyncio.sleep(_STORING_SECONDS)
        scripts.hanging.clear()
        async with replica(settings, rig.folder) as server:
            async with asyncio.timeout(120), client(server.url) as http:
                await until(lambda: scripts.hanging)
                first["run"] = await fetch(http, f"/v1/runs/{first['run']['id']}")
            for scenario in wanted:
                print(" ", scenario.name)
                async with asyncio.timeout(120):
                    runs.append(await _play(scenario, rig, server.url, foreground))
            await asyncio.sleep(_STORING_SECONDS)
    await asyncio.gather(*foreground, return_exceptions=True)
    return runs


async def _play(scenario, rig, url, foreground):
    scripts, sent_before = rig.model.otherwise, len(rig.shop.writes)
    scripts.turns[scenario.task] = list(scenario.script)
    listing = [{"id": n, "name": f"item {n}"} for n in range(scenario.item, scenario.item + 30)]
    rig.shop.faults = {"/items": [lambda _: web.json_response(listing)]}
    rig.shop.faults |= {path: [status(503)] for path in scenario.down}
    rig.shop.faults |= {scenario.in_flight: [forever]}
    start = {"path": scenario.route, "body": _request(scenario), "key": f"once-{scenario.item}"}

    async def post():
        async with client(url, scenario.owner) as http:
            reply = await http.post(
                start["path"], json=start["body"], headers={"Idempotency-Key": start["key"]}
            )
            return reply.raise_for_status().json()

    async with client(url, scenario.owner) as http:
        foreground.append(starting := asyncio.create_task(post()))
        if scenario.supplied:
            (await http.post(start["path"], json=_result(scenario, await starting))).raise_for_status()
        run = await _bring_to_its_state(scenario, rig, http, sent_before)
        path = f"/v1/runs/{run['id']}"
        paths = [f"{path}/events"] if scenario.events else []
        paths += [
            f"{path}/replies/{c['reply']}" for node in run["nodes"] for c in node["calls"] if c["reply"]
        ]
        if scenario.route == "/v1/responses":
            paths.append(f"/v1/responses/{(await starting)['id']}")
        also = {one: await fetch(http, one) for one in paths}

    parents = [node["parent"] for node in run["nodes"]]
    assert (len(set(parents)) < len(parents)) == scenario.branches, run
    assert not scripts.turns[scenario.task], run
    return {
        "name": scenario.name,
        "owner": scenario.owner,
        "start": start,
        "result": _result(scenario, await starting) if run["status"] == "waiting_client" else None,
        "afterwards": scenario.afterwards,
        "answer": scenario.answer,
        "run": run,
        "also": also,
    }


async def _bring_to_its_state(scenario, rig, http, sent_before):
    async def newest():
        return next(iter((await fetch(http, "/v1/runs?limit=1"))["data"]), {})

    async def reaches(wanted):
        while (run := await newest()).get("input") != scenario.task or run["status"] != wanted:
            assert run.get("input") != scenario.task or run["status"] == "running", run
            await asyncio.sleep(0.05)
        return run

    for approve in scenario.decisions:
        run = await reaches("waiting_approval")
        decision = {"id": run["pending"]["id"], "approve": approve, "reason": "" if approve else "Not now."}
        (await http.post(f"/v1/runs/{run['id']}/approval", json=decision)).raise_for_status()
    if scenario.in_flight:
        await until(lambda: len(rig.shop.writes) > sent_before)
    elif scenario.status in ("running", "cancelled"):
        await until(lambda: scenario.task in rig.model.otherwise.hanging)
    if scenario.status == "cancelled":
        await http.post(f"/v1/runs/{(await newest())['id']}/cancel")
    run = await reaches(scenario.status)
    if scenario.rating:
        (
            await http.post(f"/v1/runs/{run['id']}/feedback", json={"rating": scenario.rating})
        ).raise_for_status()
    return await newest()


def _request(scenario):
    model = f"treecall/{scenario.planner}"
    if scenario.route == "/v1/chat/completions":
        messages = [{"role": "user", "content": scenario.task}]
        return {"model": model, "messages": messages, "tools": [{"type": "function", "function": NOTIFY}]}
    if scenario.route == "/v1/responses":
        return {"model": model, "input": scenario.task, "tools": [{"type": "function", **NOTIFY}]}
    return {"input": scenario.task, "planner": scenario.planner, "background": scenario.background}


def _result(scenario, reply):
    """The request with which the client would bring its tool's result."""
    request = _request(scenario)
    if scenario.route == "/v1/responses":
        [asked] = [item for item in reply["output"] if item["type"] == "function_call"]
        result = {"type": "function_call_output", "call_id": asked["call_id"], "output": NOTIFIED}
        return request | {"input": [result], "previous_response_id": reply["id"]}
    message = reply["choices"][0]["message"]
    result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": NOTIFIED}
    return request | {"messages": [*request["messages"], message, result]}
