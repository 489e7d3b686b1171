"""Two schedulers on one store, with a clock that the test moves."""

import asyncio
import base64
import hmac
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

import pytest
from aiohttp import web

from tests.support.rig import until
from tests.support.servers import serving
from treecall import Agent
from treecall.config import parse_config
from treecall.config.service import DailyLimit
from treecall.errors import Forbidden, RequestError
from treecall.opening import open_runtime
from treecall.runtime.access import Access
from treecall.runtime.log import audit
from treecall.runtime.saved import ticks
from treecall.runtime.saved.changes import as_change
from treecall.runtime.saved.library import Library
from treecall.runtime.saved.records import Requester
from treecall.runtime.serving import webhooks
from treecall.runtime.serving.schedules import Scheduler

HOUR = 3600
SECRET = base64.b64encode(b"s" * 32).decode()
READ = "SELECT '<!channel>' || login FROM users WHERE id = 1"
CLOSE = "UPDATE issues SET title = 'Seen' WHERE number = 1"


@dataclass
class World:
    config: object
    runtimes: list
    now: float
    messages: list
    statuses: list

    def library(self, key=0, user=None):
        rights = self.config.api_keys[key]
        return Library(self.runtimes[0], Requester(Access.of(rights, user), rights.name, rights.approve))

    async def save(self, sql=READ, library=None, **schedule):
        fields = {"name": "a", "sql": sql, "schedule": {"cron": "0 * * * *", **schedule}}
        return await (library or self.library()).save(as_change(fields))

    async def round(self):
        await asyncio.gather(*(Scheduler(one, lambda: self.config).round() for one in self.runtimes))

    async def after(self, hours, library=None):
        """Gives the outcomes of all ticks, oldest first, once no run is under way."""
        self.now += hours * HOUR

        async def is_settled():
            await self.round()
            self.ticks = (await (library or self.library()).ticks("a", 100))[::-1]
            return all(one.outcome != "running" for one in self.ticks)

        await until(is_settled)
        return [one.outcome for one in self.ticks]

    def with_key(self, **changes):
        first, *others = self.config.api_keys
        self.config = self.config.model_copy(update={"api_keys": (first.model_copy(update=changes), *others)})


@pytest.fixture
def store():
    return {}


@pytest.fixture
async def world(forge, store, monkeypatch):
    async def hook(request):
        world.messages.append((request.headers, await request.read()))
        return web.Response(status=world.statuses.pop(0) if world.statuses else 204)

    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(serving(hook))
        top = {
            "api_keys": [
                {"name": "app", "key": "key-app"},
                {"name": "junior", "key": "key-junior", "approve": False, "runs_of": "app"},
                {"name": "chat", "key": "key-chat", "user_header": "X-User"},
            ],
            "saved": {"webhooks": [{"name": "team", "url": url, "secret": SECRET, "only_for": "app"}]},
        }
        config = parse_config(forge.settings(writes="allow", top=top | store))
        runtimes = [await stack.enter_async_context(open_runtime(config)) for _ in range(2)]
        world = World(config, runtimes, 1_900_000_000 // HOUR * HOUR + 60, [], [])
        monkeypatch.setattr(ticks, "now", lambda: world.now)
        yield world


async def test_each_tick_runs_once(world):
    saved = await world.save()

    assert saved.next_run.timestamp() == world.now - 60 + HOUR and await world.after(0.5) == []
    assert await world.after(0.5) == ["completed"] and await world.after(1) == ["completed"] * 2
    assert await world.after(-2) == await world.after(2) == ["completed"] * 2
    assert (await world.runtimes[0].store.page())[1] == len(await world.library().runs("a", 10)) == 2


async def test_of_missed_ticks_the_latest_runs_and_the_others_are_recorded(world):
    first = (await world.save()).next_run

    assert await world.after(24 * 40) == ["missed", "completed"]
    assert (world.ticks[0].due, world.ticks[0].until) == (first, world.ticks[1].due)


async def test_a_tick_that_is_too_late_is_not_run(world):
    await world.save(cron="@yearly")

    assert await world.after(24 * 365) == ["missed"]


@pytest.mark.parametrize("step", ["start", "note_start"])
async def test_a_tick_whose_process_dies_still_runs_once(world, monkeypatch, step):
    await world.save()
    with monkeypatch.context() as patch:
        patch.setattr(Library if step == "start" else ticks, step, None)
        assert await world.after(1) == ["due"]
    monkeypatch.setattr(ticks, "_SECONDS_TO_START", -1)

    assert await world.after(0) == ["completed"] and (await world.runtimes[0].store.page())[1] == 1


async def test_writes_wait_whatever_their_policy_and_later_ticks_are_skipped(world, forge):
    await world.save(CLOSE, approved_rows=2)

    assert await world.after(1) == ["waiting_approval"] and not forge.shop.writes
    assert await world.after(1) == ["waiting_approval", "skipped"]
    await world.runtimes[1].cancel(world.ticks[0].run)
    assert await world.after(1) == ["cancelled", "skipped", "waiting_approval"]


async def test_an_approval_in_advance_does_not_reach_back_to_a_run_of_other_steps(world, forge, monkeypatch):
    await world.save(CLOSE)
    with monkeypatch.context() as patch:
        patch.setattr(ticks, "with_news", lambda _: [])
        world.now += HOUR
        await world.round()
    schedule = {"cron": "0 * * * *", "approved_rows": 3}
    await world.library().change(
        "a", as_change({"sql": CLOSE.replace("Seen", "Other"), "schedule": schedule})
    )

    assert await world.after(0) == ["waiting_approval"] and not forge.shop.writes


async def test_writes_that_were_approved_in_advance_are_sent_once(world, forge):
    await world.save(CLOSE, approved_rows=3)

    assert await world.after(1) == ["completed"] and len(forge.shop.writes) == 3
    entries, _ = await world.runtimes[0].store.transact(lambda db: audit.page(db, True, 10))
    assert [(one.via, one.saved, one.person, one.decided_by) for one in entries] == [
        ("schedule", "a", "app", "app")
    ] * 3


async def test_a_tick_beyond_a_daily_limit_fails_and_says_why(world):
    await world.save()
    world.with_key(daily_limit=DailyLimit(runs=0))

    assert await world.after(1) == ["failed"] and "daily limit" in world.ticks[0].note


async def test_an_approval_in_advance_is_one_persons_and_for_those_steps(world, forge):
    junior = Library(world.runtimes[0], Requester(world.library().access, "app", may_approve=False))
    with pytest.raises(Forbidden, match="may not approve"):
        await world.save(CLOSE, junior, approved_rows=3)
    await world.save(CLOSE, approved_rows=3)
    for library, fields, rows in [
        (world.library(), {"description": "Mine"}, 3),
        (world.library(), {"sql": CLOSE.replace("Seen", "Gone")}, 0),
        (world.library(), {"schedule": {"cron": "@hourly", "approved_rows": 3}}, 3),
        (junior, {"description": "Ours"}, 0),
        (world.library(), {"schedule": {"cron": "@hourly", "approved_rows": 3}}, 3),
    ]:
        assert (await library.change("a", as_change(fields))).schedule.approved_rows == rows
    world.with_key(approve=False)

    assert await world.after(1) == ["waiting_approval"] and not forge.shop.writes


@pytest.mark.parametrize(
    "change", [{"name": "other"}, {"sources": ()}, {"write": False}, {"runs_of": "chat"}]
)
async def test_a_schedule_stops_when_its_owner_loses_access(world, forge, change):
    await world.save(CLOSE)
    owner, before = world.library(), world.config
    world.with_key(**change)

    assert await world.after(1, owner) == ["stopped"] and not forge.shop.requests
    world.config = before
    assert await world.after(1) == ["stopped"] and (await owner.get("a")).stopped
    assert (await owner.change("a", as_change({"schedule": "@daily"}))).next_run


async def test_a_persons_schedule_lasts_only_while_they_use_the_service(world, monkeypatch):
    ada = world.library(2, "ada")
    saved = await world.save(library=ada)
    assert await world.after(1, ada) == ["completed"]
    task, store = await ada.find("a"), world.runtimes[0].store

    def has_run():
        return store.transact(lambda db: ticks.has_run_since(db, task, saved.updated))

    assert not await has_run()
    await world.runtimes[0].wait(await ada.start(task, {}))
    assert await has_run()
    monkeypatch.setattr("treecall.runtime.serving.schedules._DAY", 0)
    assert await world.after(1, ada) == ["completed", "stopped"]


async def test_the_operator_stops_a_persons_schedules(world):
    for user in ("ada", "bo"):
        await world.save(library=world.library(2, user))

    assert await world.runtimes[0].store.transact(lambda db: ticks.stop_all_of(db, "ada")) == 1
    assert await world.after(1, world.library(2, "ada")) == ["stopped"]
    assert await world.after(0, world.library(2, "bo")) == ["completed"]


async def test_credentials_from_a_header_cannot_be_scheduled(forge):
    async with Agent(forge.settings(auth={"bearer": {"from_header": "X-Token"}})) as agent:
        with pytest.raises(RequestError, match="which a schedule lacks"):
            await agent.save("a", sql=READ, schedule="@daily")


async def test_a_paused_or_removed_schedule_does_not_run(world):
    assert (await world.save(paused=True)).next_run is None and await world.after(5) == []
    assert (await world.library().change("a", as_change({"schedule": None}))).schedule is None


async def test_a_result_goes_to_the_webhook_signed_and_is_sent_until_it_arrives(world, monkeypatch):
    monkeypatch.setattr(webhooks, "RETRY_SECONDS", (-1,))
    with pytest.raises(RequestError, match="no webhook"):
        await world.save(library=world.library(2, "ada"), webhook="team")
    await world.save(webhook="team")
    world.statuses.append(500)
    await world.after(1)
    for _ in range(3):
        await asyncio.gather(*map(webhooks.deliver, world.runtimes))
    await world.after(0)
    (first, _), (headers, body) = world.messages
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    message = json.loads(body)

    assert (
        headers["webhook-signature"]
        == "v1," + base64.b64encode(hmac.digest(b"s" * 32, signed, "sha256")).decode()
    )
    assert first["webhook-id"] == headers["webhook-id"] and world.ticks[0].delivery == "delivered"
    assert (message["type"], message["text"]) == ("schedule.result", "a: completed\n&lt;!channel&gt;ada")
    assert message["data"]["result"]["rows"] == [["<!channel>ada"]]


async def test_a_waiting_approval_and_a_failure_go_to_the_webhook(world):
    await world.save(CLOSE, webhook="team")
    await world.after(1)
    await webhooks.deliver(world.runtimes[0])
    await world.runtimes[0].cancel(world.ticks[0].run)
    await world.after(0)
    await webhooks.deliver(world.runtimes[0])
    waiting, failure = (json.loads(body) for _, body in world.messages)

    assert (waiting["type"], waiting["data"]["waiting_writes"]) == ("schedule.approval", 3)
    assert failure["type"] == "schedule.failure"


@pytest.mark.parametrize("user", [None, "ada"])
async def test_a_key_that_shares_anothers_runs_cannot_edit_its_tasks(world, user):
    owner, guest = world.library(0, user), world.library(1, user)
    await world.save(library=owner)
    for edit in (
        lambda: guest.change("a", as_change({"sql": CLOSE})),
        lambda: guest.save(as_change({"name": "b", "sql": CLOSE})),
        lambda: guest.load(json.dumps({"name": "a", "steps": [{"sql": CLOSE}]})),
        lambda: guest.delete("a"),
    ):
        with pytest.raises(Forbidden, match="runs_of"):
            await edit()

    assert [one.steps[0].sql for one in (await guest.page())[0]] == [READ]


async def test_only_whoever_last_changed_the_steps_writes_without_approval(world):
    app, runtime = world.library(), world.runtimes[0]
    await Library(runtime, Requester(app.access, "earlier")).save(as_change({"name": "a", "sql": CLOSE}))
    for fields, status in [
        ({"description": "Weekly"}, "waiting_approval"),
        ({"sql": CLOSE.replace("Seen", "Mine")}, "completed"),
    ]:
        await app.change("a", as_change(fields))
        assert (await runtime.wait(await app.start(await app.find("a"), {}))).status == status


async def test_a_holder_of_credentials_has_no_schedule_and_keeps_tasks_under_a_new_secret(world):
    def holding(holder, *former):
        access = replace(world.library().access, holder=holder, former_holders=former)
        return Library(world.runtimes[0], Requester(access, "app"))

    old, new = holding("old"), holding("new", "old")
    with pytest.raises(RequestError, match="Only passed credentials"):
        await world.save(library=old)
    await old.save(as_change({"name": "a", "sql": READ}))
    run = await world.runtimes[0].wait(await old.start(await old.find("a"), {}))

    assert (await new.get("a")).last_run.id == run.id and (await holding("other").page())[1] == 0
    with pytest.raises(RequestError, match="already"):
        await new.save(as_change({"name": "a", "sql": READ}))
    await new.change("a", as_change({"description": "Moved"}))
    assert (await holding("new").get("a")).description == "Moved"


@pytest.mark.parametrize("how", ["stop", "pause"])
@pytest.mark.parametrize(("step", "outcome"), [("start", "skipped"), ("approve", "waiting_approval")])
async def test_a_tick_under_way_writes_nothing_after_a_stop(world, forge, monkeypatch, how, step, outcome):
    await world.save(CLOSE, approved_rows=3)
    with monkeypatch.context() as patch:
        if step == "start":
            patch.setattr(Library, "start", None)
        patch.setattr(ticks, "with_news", lambda _: [])
        world.now += HOUR
        await world.round()
    if how == "stop":
        await world.runtimes[0].store.transact(lambda db: ticks.stop_all_of(db, "app"))
    else:
        schedule = {"cron": "0 * * * *", "approved_rows": 3, "paused": True}
        await world.library().change("a", as_change({"schedule": schedule}))
    monkeypatch.setattr(ticks, "_SECONDS_TO_START", -1)

    assert (await world.after(0))[0] == outcome and not forge.shop.writes


@pytest.mark.parametrize(("approve", "row"), [(False, -1), (False, 0), (True, -1)])
async def test_nothing_is_approved_in_advance_once_a_person_has_decided(world, forge, approve, row):
    await world.save(CLOSE, approved_rows=2)
    await world.after(1)
    runtime = world.runtimes[0]
    run = await runtime.get(world.ticks[0].run)
    await runtime.decide(run.id, run.pending.batch[row].id, approve=approve)
    await runtime.wait(run.id)
    await world.round()

    assert (await runtime.wait(run.id)).status == "waiting_approval" and not forge.shop.writes
