"""Serves a release's store with today's code, sees its runs through, and notes what happened."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from tests.release import dumps
from tests.release.harness import (
    OWNERS,
    TOKEN_HEADER,
    Scripts,
    client,
    fetch,
    new_rig,
    plugin_installed,
    store_settings,
)
from tests.release.releases import read_lines, recorded_surface
from tests.release.surface.documented import part_of_run
from tests.support.replica import replica

PATIENCE_SECONDS = 30


@dataclass
class Case:
    """One stored run. The first fields are the recorder's."""

    name: str
    owner: str
    start: dict
    """The request that started it."""
    result: dict | None
    """The request that brings the result of the client's tool."""
    afterwards: list
    answer: str
    run: dict
    """This is the documented part of what the release showed."""
    also: dict
    """What the release returned at other paths."""
    sends: list | None = None
    """These writes have to go out after the upgrade. None stands for the one that is pending, if any."""
    token: str = ""
    """The caller passed this credential for its writes."""
    recalls: tuple = ()
    """The model has to be shown these texts: in this run, or in a follow-up if it had ended."""

    shown: dict = field(default_factory=dict)
    also_shown: dict = field(default_factory=dict)
    listed_for: list = field(default_factory=list)
    repeated: dict = field(default_factory=dict)
    """The reply to its first request, sent again with the same Idempotency-Key."""
    reply: object = None
    """To the approval, or to the client's result."""
    ended: dict = field(default_factory=dict)
    audited: list = field(default_factory=list)
    """Its entries in the audit log, once it has ended."""
    writes: list = field(default_factory=list)
    """Those that today's code sent for it."""
    credentials: list = field(default_factory=list)
    """Those writes had these Authorization headers."""
    prompt: str = ""
    """The model was last shown this, in the run or in its new follow-up."""

    @property
    def follow_up(self):
        return f"Say more about {self.run['id']}."

    @property
    def path(self):
        return f"/v1/runs/{self.run['id']}"


@dataclass
class Upgrade:
    cases: list
    writes_at_opening: list
    writes: list

    def with_status(self, *statuses):
        found = [case for case in self.cases if case.run["status"] in statuses]
        assert found, f"the fixture has no run that is {statuses}"
        return found


async def upgrade(release, folder, postgresql_url=None):
    async with new_rig(folder) as rig:
        stores, settings = release / "stores", store_settings(rig)
        if postgresql_url:
            dumps.restore_postgresql(stores / "postgresql.sql", postgresql_url, rig.shop_url)
            settings["store"] |= {"url": postgresql_url, "failover_seconds": 4}
        else:
            dumps.restore_sqlite(stores / "sqlite.sql", folder / "data", rig.shop_url)
        notes = stores / ("postgresql.jsonl" if postgresql_url else "sqlite.jsonl")
        cases = [Case(**line) for line in read_lines(notes, rig.shop_url)]
        routes = recorded_surface(release, "routes")
        for case in cases:
            case.run = part_of_run(case.run, routes)
        scripts = rig.model.otherwise = Scripts()
        scripts.turns = {case.run["input"]: list(case.afterwards) for case in cases}
        scripts.answers = {case.run["input"]: case.answer for case in cases}
        for case in cases:
            scripts.turns[case.follow_up], scripts.answers[case.follow_up] = [], "There is no more."
        scripts.may_reply.clear()  # The running ones are picked up at once, and have to be seen unfinished.
        with plugin_installed():
            async with replica(settings, folder) as server:
                for owner in OWNERS:
                    await _look(server.url, owner, cases)
                at_opening = rig.shop.writes
                scripts.may_reply.set()
                await asyncio.gather(*(_see_through(server.url, case) for case in cases))
    for case in cases:
        for (method, path, body), credential in zip(rig.shop.received, rig.shop.credentials, strict=True):
            if method != "GET" and f" {body['item'] % 1000} " in case.run["input"]:
                case.writes.append([method, path, body])
                case.credentials.append(credential)
        case.prompt = scripts.prompts.get(case.follow_up) or scripts.prompts.get(case.run["input"], "")
    return Upgrade(cases, at_opening, rig.shop.writes)


async def _look(url, owner, cases):
    async with client(url, owner) as http:
        listed = [run["id"] for run in (await fetch(http, "/v1/runs?limit=200"))["data"]]
        for case in cases:
            own = listed
            if case.token:  # Such a run is listed only for a caller who passes the same token.
                page = await http.get("/v1/runs?limit=200", headers={TOKEN_HEADER: case.token})
                own = [run["id"] for run in page.json()["data"]]
            case.listed_for += [owner] * own.count(case.run["id"])
            if case.owner == owner:
                case.shown = await fetch(http, case.path)
                case.also_shown = {path: await fetch(http, path) for path in case.also}


async def _see_through(url, case):
    async with client(url, case.owner) as http:
        with suppress(TimeoutError):  # The tests then name the run that did not end.
            async with asyncio.timeout(PATIENCE_SECONDS):
                if pending := case.run["pending"]:
                    case.reply = await _approve(http, case, pending)
                elif case.result:
                    case.reply = await http.post(case.start["path"], json=case.result)
                elif case.run["status"] == "completed":
                    once = {"Idempotency-Key": case.start["key"]}
                    again = await http.post(case.start["path"], json=case.start["body"], headers=once)
                    case.repeated = again.json()
                    if case.recalls:
                        await http.post(
                            "/v1/runs", json={"input": case.follow_up, "continues": case.run["id"]}
                        )
                run = await _stopped(http, case)
                if run.get("pending") and pending and pending.get("may_ask_again"):
                    await _approve(http, case, run["pending"])
                    await _stopped(http, case)
        case.ended = await fetch(http, case.path)
        if (
            case.ended["status"] != "running"
        ):  # A run shows its end before that is stored; its stream does not.
            await http.get(f"{case.path}/events")
        own = {TOKEN_HEADER: case.token} if case.token else {}
        case.audited = (await http.get(f"/v1/audit?run={case.run['id']}", headers=own)).json()["data"]


async def _approve(http, case, pending):
    """Approve all the writes that wait, and do so twice, as a client that retries would."""
    ids = [write["id"] for write in pending.get("batch", ())]
    decision = {"approve": True} | ({"ids": ids} if len(ids) > 1 else {"id": pending["id"]})
    reply = await http.post(f"{case.path}/approval", json=decision)
    await http.post(f"{case.path}/approval", json=decision)
    return reply


async def _stopped(http, case):
    while (run := await fetch(http, case.path)).get("status") == "running":  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    return run
