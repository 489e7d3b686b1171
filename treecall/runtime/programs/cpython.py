"""Lets CPython answer where the sandbox's own library would differ, as for dates and regular expressions.

The answers come from another process, since a thread that is matching a pattern cannot be stopped.
"""

import asyncio
import pickle
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from treecall.runtime.programs import cpython_worker
from treecall.runtime.programs.cpython_worker import LENGTH_BYTES

_SHORTEST_SECONDS = 0.001


class CPython:
    """Serves one program. It starts a process at the first question, and again after `aclose`."""

    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds_left = seconds
        self._seconds_used = 0.0
        self._memory = memory
        self._process: Process | None = None

    async def answer(self, question: Sequence[Any]) -> dict[str, Any]:
        """Gives what the sandbox resumes with. Raises `TimeoutError` or `MemoryError` beyond a limit."""
        try:
            data = pickle.dumps(tuple(question))
        except (TypeError, pickle.PicklingError):
            return {"exc_type": "TypeError", "message": "expected a text, a number, a date, a list or a dict"}
        if self._process is None:
            self._process = await self._started()
        process = self._process
        assert process.stdin is not None and process.stdout is not None
        try:
            process.stdin.write(len(data).to_bytes(LENGTH_BYTES) + data)
            length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
            error, value, self._seconds_used = pickle.loads(await process.stdout.readexactly(length))
        except (asyncio.IncompleteReadError, ConnectionError):
            if await process.wait() == -signal.SIGPROF:
                raise TimeoutError from None
            raise MemoryError from None
        if error:
            return {"exc_type": error, "message": value}
        return {"return_value": value}

    async def aclose(self) -> None:
        process, self._process = self._process, None
        self._seconds_left -= self._seconds_used
        self._seconds_used = 0.0
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _started(self) -> Process:
        limits = (str(max(self._seconds_left, _SHORTEST_SECONDS)), str(self._memory))
        command = (sys.executable, "-I", "-S", cpython_worker.__file__, *limits)
        return await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
