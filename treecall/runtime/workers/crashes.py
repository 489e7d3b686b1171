"""Tells which run a process was computing for when it died.

Each thread notes its run in a memory-mapped file, which outlives the process however that ends. A run that
waits for a model or an API is in no slot, so a crash or a `kill -9` is not held against it.
"""

import asyncio
import fcntl
import logging
import mmap
import re
import secrets
import threading
import time
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
logger = logging.getLogger(__name__)

_SLOTS, _SLOT_BYTES = 64, 64
_EMPTY = bytes(_SLOT_BYTES)
_RUN = re.compile(rb"[\w-]+")
_KEPT_SECONDS = 7 * 86_400

_noting: ContextVar[tuple[mmap.mmap, bytes] | None] = ContextVar("noting", default=None)


class CrashNotes:
    """Keeps the notes of which runs a process is computing for. It notes nothing until it is opened."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own = folder / f"{secrets.token_hex(8)}.slots"
        self._slots: mmap.mmap | None = None

    def open(self) -> None:
        """Starts noting. Only a process that has its event loop to itself may call this."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # It gets its name once it is locked, or another process could take it for a dead one's.
            with (new := self._own.with_suffix(".new")).open("w+b", buffering=0) as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.write(_EMPTY * _SLOTS)
                self._slots = mmap.mmap(file.fileno(), 0)  # It keeps the file open, and so locked.
            new.rename(self._own)
        except OSError as error:
            logger.warning("A crash cannot be traced to a run: %s; make data_dir writable", error)
            return
        loop = asyncio.get_running_loop()
        if loop.get_task_factory() is None:
            loop.set_task_factory(_task)
            loop.set_default_executor(_Threads(thread_name_prefix="asyncio"))
        self.collect()

    def close(self) -> None:
        self._slots = None
        with suppress(OSError):
            self._own.unlink()

    def note_work_of(self, run: str) -> None:
        """Notes as this run's work the tasks and threads that the current task starts from now on."""
        name = run.encode()[:_SLOT_BYTES].ljust(_SLOT_BYTES, b"\0")
        _noting.set(None if self._slots is None else (self._slots, name))

    def was_at_work(self, run: str) -> bool:
        """Says whether a process that used this folder has died while it computed for the run."""
        self.collect()
        with suppress(OSError):
            return (self._folder / f"{run}.crashed").exists()
        return False

    def forget(self, run: str) -> None:
        with suppress(OSError):
            (self._folder / f"{run}.crashed").unlink()

    def collect(self) -> None:
        """Turns the slots of dead processes into a note for each run."""
        for path in self._folder.glob("*.slots"):
            with suppress(OSError), path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                runs = _RUN.findall(file.read())
                path.unlink()
                for old in self._folder.glob("*.crashed"):
                    if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        old.unlink()
                for run in map(bytes.decode, runs):
                    logger.warning("A process died while it was working on run %s", run)
                    (self._folder / f"{run}.crashed").touch()


class _Slot(threading.local):
    _numbers = count()

    def __init__(self) -> None:
        start = next(self._numbers) % _SLOTS * _SLOT_BYTES
        self.place = slice(start, start + _SLOT_BYTES)


_slot = _Slot()


def _noted(note: tuple[mmap.mmap, bytes], work: Callable[P, T], /, *given: P.args, **named: P.kwargs) -> T:
    slots, place = note[0], _slot.place
    slots[place] = note[1]
    try:
        return work(*given, **named)
    finally:
        slots[place] = _EMPTY


class _Steps(Coroutine[Any, Any, Any]):
    """Wraps a coroutine, so that its run is in the thread's slot from each of its waits to the next."""

    def __init__(self, inner: Any, note: tuple[mmap.mmap, bytes]) -> None:
        self._inner, self._note = inner, note

    def send(self, value: Any) -> Any:
        return _noted(self._note, self._inner.send, value)

    def throw(self, *error: Any) -> Any:
        return _noted(self._note, self._inner.throw, *error)

    def close(self) -> None:
        self._inner.close()

    def __await__(self) -> Generator[Any, Any, Any]:
        steps: Generator[Any, Any, Any] = self._inner.__await__()
        return steps

    def __getattr__(self, name: str) -> Any:
        """Passes on the coroutine's attributes, since anyio and debuggers look at a task's frame."""
        return getattr(self._inner, name)


def _task(loop: asyncio.AbstractEventLoop, work: Any, /, **options: Any) -> asyncio.Task[Any]:
    note = _noting.get()
    return asyncio.Task(_Steps(work, note) if note else work, loop=loop, **options)


class _Threads(ThreadPoolExecutor):
    def submit(self, work: Callable[P, T], /, *given: P.args, **named: P.kwargs) -> Future[T]:
        if note := _noting.get():
            return super().submit(lambda: _noted(note, work, *given, **named))
        return super().submit(work, *given, **named)
