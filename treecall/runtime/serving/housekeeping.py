"""Does the chores of a serving process, in a round every second."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from itertools import count

from treecall.errors import StoreError
from treecall.runtime.service import Runtime

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 1
_ROUNDS_BETWEEN_CHORES = 10
_DAY = 86_400


async def keep_house(runtime: Runtime) -> None:
    """Does the rounds of housekeeping until it is cancelled."""
    rounds = count()

    async def one_round() -> None:
        has_chores = next(rounds) % _ROUNDS_BETWEEN_CHORES == 0
        await runtime.recover()
        if has_chores:
            if days := runtime.config.store.retention_days:
                await runtime.store.expire(time.time() - days * _DAY)
            if days := runtime.config.store.audit_retention_days:
                await runtime.store.expire_audit(time.time() - days * _DAY)
            await runtime.wake()
            await runtime.examples.catch_up(runtime.store)

    await every_second(one_round, "Housekeeping")


async def every_second(work: Callable[[], Awaitable[None]], name: str) -> None:
    """Repeats some work until it is cancelled, and logs an outage of the store only once."""
    complaint = ""
    while True:
        try:
            await work()
            complaint = ""
        except StoreError as error:
            if str(error) != complaint:
                logger.error("%s", complaint := str(error))
        except Exception:
            logger.exception("%s failed", name)
        await asyncio.sleep(_ROUND_SECONDS)
