"""A program has one clock, and holds no worker while it sleeps."""

import asyncio
import contextlib
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.desk import TOOLS, program
from tests.support.rig import calls_of, until
from tests.support.scripted import say
from treecall.runtime.programs import sandbox
from treecall.runtime.programs.rewriting import rewritten
from treecall.runtime.programs.source import Source

CLOCKS = """
import time
from datetime import UTC, date, datetime
now = datetime.now()
days = [date.today(), now.date(), datetime.today().date(), date.fromtimestamp(time.time())]
print(*{*map(str, days), time.strftime("%Y-%m-%d")}, now.astimezone().strftime("%z"))
print(abs(now.timestamp() - time.time()) < 0.001)
print(datetime.utcnow() == now.astimezone(UTC).replace(tzinfo=None))
"""


class Sleeper:
    now, is_rehearsing = datetime(2024, 3, 5, 0, 30, tzinfo=ZoneInfo("Asia/Tokyo")), False

    def __init__(self, sleep=asyncio.sleep):
        self.sleep = sleep


@pytest.fixture
async def run(monkeypatch):
    async def run(code, host):
        async with opened.session() as session:
            return await session.run(rewritten(Source(code)), {}, "seed", host)

    monkeypatch.setattr(sandbox, "_WORKERS", 1)
    async with contextlib.aclosing(sandbox.Sandbox()) as opened:
        yield run


# At any moment, one of these zones has another day than UTC.
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
async def test_every_clock_shows_the_time_zone(desk, zone):
    before = datetime.now(UTC)
    run = await desk.run(program(CLOCKS), say("Done."), tools=TOOLS, top={"time_zone": zone})

    moments = [one.astimezone(ZoneInfo(zone)) for one in (before, datetime.now(UTC))]
    assert calls_of(run)[0].observation in [f"{one:%Y-%m-%d %z}\nTrue\nTrue" for one in moments]


async def test_a_run_of_an_earlier_release_keeps_the_clock_that_it_had(run):
    ending = await run("from datetime import date, datetime\nprint(date.today(), datetime.now())", Sleeper())

    assert ending.output == "2024-03-05 2024-03-04 15:30:00\n"


async def test_sleepers_leave_their_place_to_others_and_wake_as_they_were(run):
    asleep, morning = [], asyncio.Event()

    async def sleep(seconds):
        asleep.append(seconds)
        await morning.wait()

    code = (
        "import random\nm = re.match('a', 'a')\nprint(1)\n{}\nprint(re.sub('a', 'b', m[0]), random.random())"
    )
    sleepers = [asyncio.create_task(run(code.format("sleep(60)"), Sleeper(sleep))) for _ in range(3)]
    await until(lambda: len(asleep) == 3)
    awake = await run(code.format("pass"), Sleeper())
    morning.set()

    assert awake.output.startswith("1\nb 0.") and await asyncio.gather(*sleepers) == [awake] * 3


async def test_many_short_sleeps_hold_no_place_either(run):
    polling = asyncio.create_task(run("while True: sleep(0.005)", Sleeper()))
    await asyncio.sleep(0.1)

    assert (await asyncio.wait_for(run("print(1)", Sleeper()), 10)).output == "1\n"
    polling.cancel()
    await asyncio.wait([polling])


@pytest.mark.parametrize("work", ["for _ in range(200_000): pass", "re.match('(a+)+$', 'a' * 19 + '!')"])
async def test_sleeping_does_not_renew_the_time_to_compute(run, monkeypatch, work):
    monkeypatch.setitem(sandbox._LIMITS, "max_feed_duration_secs", 0.1)
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 0.2)
    monkeypatch.setattr(sandbox, "_DOZING_SECONDS", 0.001)
    ending = await run(f"for _ in range(100):\n  sleep(0.005)\n  {work}", Sleeper())

    assert "computed for more" in ending.error
