"""Fills a store through `treecall serve`, notes what it shows of each run, and kills it."""

import asyncio
import base64
import json

from aiohttp import web

from tests.release import dumps
from tests.release.harness import (
    TOKEN_HEADER,
    Scripts,
    client,
    fetch,
    new_rig,
    plugin_installed,
    store_settings,
)
from tests.release.recording.scenarios import FILE, LABEL, PHOTO, killed_twice, scenarios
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
        runs = await _fill(rig, store_settings(rig), scenarios(every=True))
        write_lines(folder / "sqlite.jsonl", runs, rig.shop_url)
        dumps.dump_sqlite(scratch / "data", folder / "sqlite.sql", rig.shop_url)
    with services.postgresql() as server:
        url = dumps.new_database(server, "release")
        async with new_rig(scratch) as rig:
            settings = store_settings(rig, url=url, failover_seconds=20)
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
                    runs.append(await _play(scenario, rig, server.url, foreground, runs[-1]))
            await asyncio.sleep(_STORING_SECONDS)
    await asyncio.gather(*foreground, return_exceptions=True)
    return runs


async def _play(scenario, rig, url, foreground, previous=None):
    scripts, sent_before = rig.model.otherwise, len(rig.shop.writes)
    listing = [{"id": n, "name": f"item {n}"} for n in range(scenario.item, scenario.item + 30)]
    rig.shop.faults = {"/items": [lambda _: web.json_response(listing)]}
    rig.shop.faults |= {path: [status(503)] for path in scenario.down}
    rig.shop.faults |= {scenario.in_flight: [forever]}
    if scenario.note:
        rig.shop.faults[f"/items/{scenario.item}"] = [
            lambda _: web.Response(body=LABEL, content_type="image/png")
        ]
    body, script = _request(scenario), scenario.script
    if scenario.follows_up and scenario.route == "/v1/responses":
        body["previous_response_id"] = previous["also"][_response_path(previous)]["id"]
    elif scenario.follows_up:
        body["continues"] = previous["run"]["id"]
    if scenario.note:
        async with client(url, scenario.owner) as http:
            form = {"file": ("note.txt", scenario.note.encode(), "text/plain")}
            upload = (await http.post("/v1/files", files=form)).raise_for_status().json()["id"]
        body["files"] = [upload, {"name": "photo.png", "data": base64.b64encode(PHOTO).decode()}]
        script = json.loads(json.dumps(script).replace(FILE, upload))
    scripts.turns[scenario.task] = list(script)
    start = {"path": scenario.route, "body": body, "key": f"once-{scenario.item}"}

    async def post():
        async with client(url, scenario.owner) as http:
            headers = {"Idempotency-Key": start["key"]} | (
                {TOKEN_HEADER: scenario.token} if scenario.token else {}
            )
            reply = await http.post(start["path"], json=start["body"], headers=headers)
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
            response = f"/v1/responses/{(await starting)['id']}"
            paths += [response, f"{response}/input_items"]
        paths += [f"/v1/files/{file['id']}/content" for file in run["files"]]
        paths += [f"/v1/files/{upload}"] if scenario.note else []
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
        "sends": scenario.sends,
        "token": scenario.token,
        "recalls": scenario.recalls,
    }


def _response_path(recorded):
    return next(path for path in recorded["also"] if path.startswith("/v1/responses/"))


async def _bring_to_its_state(scenario, rig, http, sent_before):
    decided = None

    async def newest():
        return next(iter((await fetch(http, "/v1/runs?limit=1"))["data"]), {})

    async def reaches(wanted):
        while True:
            run = await newest()
            is_stale = run.get("pending") and run["pending"]["id"] == decided
            if run.get("input") == scenario.task and not is_stale:
                if run["status"] == wanted:
                    return run
                assert run["status"] == "running", run
            await asyncio.sleep(0.05)

    for approve in scenario.decisions:
        run = await reaches("waiting_approval")
        decided = run["pending"]["id"]
        decision = {"id": decided, "approve": approve, "reason": "" if approve else "Not now."}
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
