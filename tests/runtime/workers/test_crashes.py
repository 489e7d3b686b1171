"""A run that brings its process down is set aside, and those beside it are not."""

import asyncio
import json
import sys
from dataclasses import replace

import pytest

from tests.support.scripted import say
from treecall.runtime.log.events import RunResumed, RunStarted
from treecall.runtime.workers import resuming

SERVER = """
import asyncio, json, os, signal, sys

from treecall.config import parse_config
from treecall.planners.react import React
from treecall.runtime.workers import resuming
from treecall.server import create_app

async def plan(self, run):
    if run.task == "Wait.":
        await asyncio.Event().wait()
    await asyncio.sleep(0.1)
    if life % 2:
        await asyncio.to_thread(os.kill, os.getpid(), signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)

async def serve():
    app = create_app(parse_config(json.loads(sys.argv[1])))
    async with app.router.lifespan_context(app):
        await app.state.runtime.wait("run_bad")

React.plan, resuming._SECONDS_BETWEEN_SUSPECTS = plan, 0.1
for life in range(10):
    if os.fork() == 0:
        asyncio.run(serve())
        os._exit(0)
    if os.wait()[1] == 0:
        print(life)
        break
"""


async def store_run(runtime, first, name, task, *events):
    message = replace(first.event.task.conversation[0], content=task)
    task = first.event.task.model_copy(update={"conversation": (message,), "background": True})
    log = [replace(first, seq=seq, event=one) for seq, one in enumerate((RunStarted(task), *events), 1)]
    await runtime.store.append(name, log)


async def test_the_run_that_kills_its_process_fails_and_its_neighbour_does_not(rig):
    first = (await rig.run(say("Done."))).entries[0]
    async with rig.runtime() as runtime:
        await store_run(runtime, first, "run_good", "Wait.")
        await store_run(runtime, first, "run_bad", "Crash.")
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", SERVER, json.dumps(rig.settings()), stdout=asyncio.subprocess.PIPE
    )
    crashes = (await process.communicate())[0]
    async with rig.runtime() as runtime:
        await runtime.recover()
        bad, good = await runtime.get("run_bad"), await runtime.wait("run_good")

    assert (int(crashes), bad.status, good.status) == (4, "failed", "completed")
    assert "died 4 times" in bad.error


@pytest.mark.parametrize(
    ("earlier", "is_blamed", "status"),
    [
        ([RunResumed()] * 60, False, "completed"),
        ([RunResumed(1), RunResumed(2), RunResumed(3)], False, "completed"),
        ([RunResumed(1), RunResumed(2), RunResumed(3), RunResumed()], True, "completed"),
        ([RunResumed(7)], True, "failed"),
        ([RunResumed()] * 100, False, "failed"),
    ],
)
async def test_only_crashes_in_a_row_count(rig, monkeypatch, earlier, is_blamed, status):
    monkeypatch.setattr(resuming, "_SECONDS_BETWEEN_SUSPECTS", 0)
    first = (await rig.run(say("Done."))).entries[0]
    async with rig.runtime() as runtime:
        monkeypatch.setattr(runtime.owned.crashes, "was_at_work", lambda _: is_blamed)
        await store_run(runtime, first, "run_old", "Do it.", *earlier)
        await runtime.resume("run_old")
        assert (await runtime.wait("run_old")).status == status
