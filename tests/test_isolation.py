import asyncio
import operator
import os
import time
from contextlib import aclosing
from functools import partial

import pytest

from treecall.isolation import AtHome, TooHeavy, Workers, on_behalf_of


@pytest.fixture
async def workers():
    async with aclosing(Workers(1)) as workers:
        yield workers


async def test_work_is_done_elsewhere_and_can_call_home(workers):
    assert await workers.run(os.getpid, 5) != os.getpid()
    assert await workers.run(partial(operator.call, AtHome(lambda n: (n, os.getpid())), 7), 5) == (
        7,
        os.getpid(),
    )
    with pytest.raises(ZeroDivisionError):
        await workers.run(partial(divmod, 1, 0), 5)


@pytest.mark.parametrize("work", [partial(time.sleep, 60), partial(os._exit, 1), partial(bytearray, 2**40)])
async def test_work_that_is_too_heavy_is_stopped_and_the_next_is_done(workers, work):
    with pytest.raises(TooHeavy):
        await workers.run(work, 0.3)
    assert await workers.run(partial(abs, -3), 5) == 3


async def test_a_caller_that_leaves_frees_the_worker(workers):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(workers.run(partial(time.sleep, 600), 600), 0.5)
    assert await workers.run(partial(abs, -3), 5) == 3


async def test_owners_take_turns(workers):
    done = []

    async def job(owner):
        on_behalf_of.set(owner)
        done.append(await workers.run(partial(str, owner), 5))

    await asyncio.gather(*map(job, "aaaab"))
    assert "".join(done) == "abaaa"
