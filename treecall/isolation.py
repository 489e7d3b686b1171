"""Does work whose size an outsider controls in other processes, where it can be stopped and stalls nobody.

A thread would not do: it cannot be killed, and it holds the interpreter's lock against the event loop.
"""

import asyncio
import gc
import io
import os
import pickle
import resource
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, ParamSpec, TypeVar
from weakref import WeakValueDictionary

P = ParamSpec("P")
T = TypeVar("T")

MEMORY_BYTES = 4 * 2**30
_MOST_PROCESSES = 8
_IDLE_SECONDS = 60
_START_SECONDS = 60
_ORPHAN_SECONDS = 600
_NICENESS = 5
_STARTED = -1

on_behalf_of: ContextVar[Hashable] = ContextVar("on_behalf_of", default=None)
"""This says whose work a job is. Each owner has one job at a time in the queue, so owners take turns."""


def yielding(fields: T) -> T:
    """Changes nothing, but as a JSON parser's hook it lets other threads run during a long parse."""
    return fields


class TooHeavy(Exception):
    """The work took too long, or too much memory."""


@dataclass(frozen=True, slots=True)
class AtHome(Generic[P, T]):
    """Wraps a function that stays in this process, where the work calls back to it."""

    function: Callable[P, T]

    def __call__(self, *given: P.args, **named: P.kwargs) -> T:
        return self.function(*given, **named)


class Workers:
    """Runs jobs in a pool of processes, none of which is started before the first job."""

    def __init__(self, size: int | None = None) -> None:
        size = size or min(max((os.cpu_count() or 1) // 2, 1), _MOST_PROCESSES)
        self._slots = asyncio.Semaphore(size)
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="treecall-workers")
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._idle: dict[_Worker, asyncio.TimerHandle] = {}

    async def run(self, work: Callable[[], T], seconds: float) -> T:
        """Does the work in another process, so both it and its result have to pickle.

        Raises `TooHeavy`, or whatever the work raises.
        """
        loop = asyncio.get_running_loop()
        async with self._turns.setdefault(on_behalf_of.get(), asyncio.Lock()), self._slots:
            worker, timer = self._idle.popitem() if self._idle else (_Worker(), None)
            if timer:
                timer.cancel()
            try:
                has_failed, result = await loop.run_in_executor(self._threads, worker.do, work, seconds)
            except BaseException:
                worker.stop()
                raise
            self._idle[worker] = loop.call_later(_IDLE_SECONDS, self._retire, worker)
        if has_failed:
            raise TooHeavy if isinstance(result, MemoryError) else result
        done: T = result
        return done

    async def aclose(self) -> None:
        for worker in list(self._idle):
            self._retire(worker)
        await asyncio.to_thread(self._threads.shutdown)

    def _retire(self, worker: "_Worker") -> None:
        self._idle.pop(worker).cancel()
        worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def do(self, work: Callable[[], object], seconds: float) -> tuple[bool, Any]:
        at_home: list[Callable[..., object]] = []
        try:
            if self._process is None or self._process.poll() is not None:
                self._start()
            self._connection.send_bytes(_pickled(work, at_home))
            left: float = _START_SECONDS  # The imports that the work needs are not held against it.
            while not self._is_stopped:
                began = time.monotonic()
                if not self._connection.poll(max(left, 0)):
                    break
                left -= time.monotonic() - began
                place, *message = self._connection.recv()
                if place is None:
                    return message[0], message[1]
                if place == _STARTED:
                    left = seconds
                else:
                    self._connection.send(at_home[place](*message))
        except (EOFError, ConnectionError):
            pass
        self.stop()
        raise TooHeavy

    def stop(self) -> None:
        self._is_stopped = True
        if self._process:
            self._process.kill()
            self._process.wait()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            code = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as own"
            code += f"; own.serve({theirs.fileno()})"
            self._process = subprocess.Popen(
                [sys.executable, "-c", code],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._connection = Connection(ours.detach())


def _pickled(work: object, at_home: list[Callable[..., object]]) -> bytes:
    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if not isinstance(value, AtHome):
                return None
            at_home.append(value)
            return len(at_home) - 1

    Pickler(data := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(work)
    return data.getvalue()


def serve(descriptor: int) -> None:
    """Does jobs in a worker process, until the process that started it ends."""
    connection = Connection(descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(_NICENESS)
    with suppress(ValueError, OSError):  # Not every system lets it be set.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    def call_home(place: int, *given: object) -> object:
        connection.send((place, *given))
        return connection.recv()

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Callable[..., object]:
            return partial(call_home, place)

    gc.disable()  # It would walk a large reply's values again and again while they are parsed.
    with suppress(EOFError, ConnectionError):
        while True:
            work = Unpickler(io.BytesIO(connection.recv_bytes())).load()
            connection.send((_STARTED,))
            signal.alarm(_ORPHAN_SECONDS)  # This ends a job that nobody is left to stop.
            try:
                connection.send((None, False, work()))
            except Exception as error:
                connection.send((None, True, error))
            signal.alarm(0)
            del work
            gc.collect()
