"""Serves a release's store with today's code, sees its runs through, and notes what happened."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from tests.release import dumps
from tests.release.harness import OWNERS, Scripts, client, fetch, new_rig, plugin_installed, settings_for
from tests.release.releases import read_lines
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
    """As the release showed it."""
    also: dict
    """What the release returned at other paths."""

    shown: dict = field(default_factory=dict)
    also_shown: dict = field(default_factory=dict)
    listed_for: list = field(default_factory=list)
    repeated: dict = field(default_factory=dict)
    """The reply to its first request, sent again with the same Idempotency-Key."""
    reply: object = None
    """To the approval, or to the client's result."""
    ended: dict = field(default_factory=dict)
    writes: list = field(default_factory=list)
    """Those that today's code sent for it."""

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
        stores, settings = release / "stores", settings_for(rig, release)
        if postgresql_url:
            dumps.restore_postgresql(stores / "postgresql.sql", postgresql_url, rig.shop_url)
            settings["store"] = {"url": postgresql_url, "failover_seconds": 4}
        else:
            dumps.restore_sqlite(stores / "sqlite.sql", folder / "data", rig.shop_url)
        notes = stores / ("postgresql.jsonl" if postgresql_url else "sqlite.jsonl")
        cases = [Case(**line) for line in read_lines(notes, rig.shop_url)]
        scripts = rig.model.otherwise = Scripts()
        scripts.turns = {case.run["input"]: list(case.afterwards) for case in cases}
        scripts.answers = {case.run["input"]: case.answer for case in cases}
        scripts.may_reply.clear()  # The running ones are picked up at once, and have to be seen unfinished.
        with plugin_installed():
            async with replica(settings, folder) as server:
                for owner in OWNERS:
                    await _look(server.url, owner, cases)
                at_opening = rig.shop.writes
                scripts.may_reply.set()
                await asyncio.gather(*(_see_through(server.url, case) for case in cases))
    for case in cases:
        own = [write for write in rig.shop.writes if f" {write[2].get('item')} " in case.run["input"]]
        case.writes = own
    return Upgrade(cases, at_opening, rig.shop.writes)


async def _look(url, owner, cases):
    async with client(url, owner) as http:
        listed = [run["id"] for run in (await fetch(http, "/v1/runs?limit=200"))["data"]]
        for case in cases:
            case.listed_for += [owner] * listed.count(case.run["id"])
            if case.owner == owner:
                case.shown = await fetch(http, case.path)
                case.also_shown = {path: await fetch(http, path) for path in case.also}


async def _see_through(url, case):
    async with client(url, case.owner) as http:
        with suppress(TimeoutError):  # The tests then name the run that did not end.
            async with asyncio.timeout(PATIENCE_SECONDS):
                if pending := case.run["pending"]:
                    decision = {"id": pending["id"], "approve": True}
                    case.reply = await http.post(f"{case.path}/approval", json=decision)
                    await http.post(f"{case.path}/approval", json=decision)  # As a client that retries.
                elif case.result:
                    case.reply = await http.post(case.start["path"], json=case.result)
                elif case.run["status"] == "completed":
                    once = {"Idempotency-Key": case.start["key"]}
                    again = await http.post(case.start["path"], json=case.start["body"], headers=once)
                    case.repeated = again.json()
                while (await fetch(http, case.path)).get("status") == "running":  # noqa: ASYNC110
                    await asyncio.sleep(0.2)
        case.ended = await fetch(http, case.path)
