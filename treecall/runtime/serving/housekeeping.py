"""What a serving process does every second, besides serving."""

import asyncio
import logging
import time
from itertools import count

from treecall.errors import StoreError
from treecall.runtime.service import Runtime

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 1
_ROUNDS_BETWEEN_CHORES = 10
_DAY = 86_400


async def keep_house(runtime: Runtime) -> None:
    """Until it is cancelled."""
    complaint = ""
    for rounds in count():
        try:
            await runtime.recover()
            if rounds % _ROUNDS_BETWEEN_CHORES == 0:
                if days := runtime.config.store.retention_days:
                    await runtime.store.expire(time.time() - days * _DAY)
                await runtime.wake()
                await runtime.examples.catch_up(runtime.store)
            complaint = ""
        except StoreError as error:
            if str(error) != complaint:
                logger.error("%s", complaint := str(error))
        except Exception:
            logger.exception("Housekeeping failed")
        await asyncio.sleep(_ROUND_SECONDS)
