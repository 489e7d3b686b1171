"""Runs programs in pydantic-monty's worker processes, which have no files, network or environment."""

import asyncio
import builtins
import json
import re
import sys
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from importlib.resources import files
from tempfile import SpooledTemporaryFile
from typing import Any, Protocol
from zoneinfo import ZoneInfo

import pydantic_monty as monty

from treecall.runtime.programs.cpython import CPython
from treecall.runtime.programs.rewriting import OWN_MODULES, Rewritten
from treecall.runtime.tree import ProgramEnd

_MODULES = """
json datetime time collections itertools functools math statistics random decimal base64 hashlib csv copy
fnmatch bisect unicodedata dataclasses typing sys
"""
_BUILTINS = """
abs all any bin bool bytes chr complex dict divmod enumerate filter float format frozenset getattr hasattr
hash hex int isinstance issubclass iter len list map max min next object oct ord pow print property range
repr reversed round set setattr slice sorted str sum tuple type zip __name__ ArithmeticError AssertionError
AttributeError BaseException Exception ImportError IndexError KeyError KeyboardInterrupt LookupError
NameError NotImplementedError OSError OverflowError PermissionError RuntimeError StopIteration SystemExit
TimeoutError TypeError UnicodeDecodeError ValueError ZeroDivisionError
"""
MODULES, BUILTINS = sorted([*_MODULES.split(), *OWN_MODULES]), frozenset(_BUILTINS.split())
HELPERS = (
    "parallel",
    "sleep",
    "exit",
    "quit",
    "give_up",
    "ask_user",
    "read_file",
    "new_file",
    "reply_headers",
    "sql",
)
IMPORTED = ("json", "re", "math", "Counter", "defaultdict", "timedelta")
"""Every program has these names, since models often forget to import them."""

CPU_SECONDS = 10
MEMORY_BYTES = 256 * 2**20
OUTPUT_BYTES = 2**20
_WORKERS = 128
_DOZING_SECONDS = 0.05
"""A program that has slept for this long in its worker gives the worker up."""
_PARKED_IN_MEMORY_BYTES = 2**20
_LIMITS: monty.ResourceLimits = {
    "max_feed_duration_secs": CPU_SECONDS,
    "max_memory": MEMORY_BYTES,
    "max_suspensions": 1_000_000,
}
_BEYOND_LIMITS: dict[type, str] = {
    TimeoutError: f"It computed for more than {CPU_SECONDS} seconds.",
    MemoryError: f"It needs more than {MEMORY_BYTES >> 20} MB, or prints more than {OUTPUT_BYTES >> 20} MB.",
}
_NO_ATTRIBUTE = re.compile(r"(?:module |type object )?'([\w.]+)' (?:object )?has no attribute '(\w+)'")
_STANDS_FOR = {
    "_tc_Match": "re.Match",
    "_tc_Pattern": "re.Pattern",
    "_tc_StringIO": "io.StringIO",
}
_GAPS = re.compile(
    r"not yet supported|'datetime.timedelta' and 'float'|instances of 'dict_(items|keys)' and '(dict_|set)"
)
_PRELUDE = "\n".join(
    files(__package__).joinpath(f"{name}.py").read_text(encoding="utf-8")
    for name in ("prelude", "prelude_patterns", "prelude_streams", "prelude_library")
)

Arguments = tuple[Sequence[Any], Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Held:
    """Stands in for a value that only a write which was held back can give."""

    row: int = 0
    """If the value is the write's reply, this is that write's number in the plan, counted from 1."""


HELD = Held()


class CallFailed(Exception):
    """A call has failed. The exception is raised in the program, which may catch it."""


class Stopped(Exception):
    """The program goes no further, not even into a handler. The message is for the model."""


class Host(Protocol):
    """A host is all that a program sees of the world: its clock, its tools and its files."""

    @property
    def now(self) -> datetime: ...

    @property
    def is_rehearsing(self) -> bool: ...

    async def call(self, function: str, calls: Sequence[Arguments]) -> list[Any]: ...

    async def sql(self, text: str) -> Any: ...

    async def sleep(self, seconds: float) -> None: ...

    def reply_headers(self) -> dict[str, str]: ...

    async def read_file(self, file: str) -> str: ...

    async def new_file(self, name: str, text: str) -> str: ...


@dataclass(frozen=True, slots=True)
class Ending:
    kind: ProgramEnd
    output: str = ""
    error: str = ""
    line: int = 0
    gave_up: bool = False
    """The program finished early, and said that something was wrong."""


class SandboxSession:
    """Runs programs that share their variables. After one that was `stopped`, it is of no more use."""

    def __init__(self, checkout: Callable[[], monty.AsyncMontySession], zone: tzinfo) -> None:
        self._checkout = checkout
        self._zone = zone
        self._place = AsyncExitStack()
        self._slept = 0.0

    async def open(self) -> None:
        await self._take_place()
        await self._session.feed_run(_PRELUDE)

    async def aclose(self) -> None:
        await self._place.aclose()

    async def run(self, program: Rewritten, functions: Mapping[str, bool], seed: str, host: Host) -> Ending:
        """Runs one program to its ending. `functions` are the tools, each with whether it only reads."""
        tools = (f"{name} = _tc_tool({name!r}, {is_read})" for name, is_read in functions.items())
        printed = monty.CollectString(OUTPUT_BYTES)
        try:
            await self._session.feed_run("\n".join([*tools, f"_tc_random.seed({seed!r})"]))
            state = await self._session.feed_start(program.text, print_callback=printed)
            async with aclosing(CPython(CPU_SECONDS, MEMORY_BYTES)) as cpython:
                while not isinstance(state, monty.MontyComplete):
                    state = await self._next(state, host, cpython, printed)
            return Ending("finished", printed.output or _as_text(state.output))
        except Stopped as reason:
            return Ending("stopped", printed.output, str(reason))
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            return _ended_by(error, program, printed.output)
        except monty.MontyCrashedError as error:
            cause = _BEYOND_LIMITS[TimeoutError] if error.timed_out else "Its process has died."
            return Ending("stopped", printed.output, cause)
        except (monty.MontyError, ValueError, RecursionError):
            return Ending("stopped", printed.output, "A value is too large, or nested too deeply.")

    async def _next(
        self, state: monty.AsyncSnapshot, host: Host, cpython: CPython, printed: monty.CollectString
    ) -> monty.AsyncSnapshot:
        if not isinstance(state, monty.AsyncFunctionSnapshot):
            return await _answered(state, host, self._zone)
        if state.is_os_function and state.function_name == "time.sleep":
            return await self._sleep(state, host, cpython, printed)
        if state.function_name != "_tc_cpython":
            return await _answered(state, host, self._zone)
        try:
            answer: Any = await cpython.answer(state.args)
        except (TimeoutError, MemoryError) as error:
            raise Stopped(_BEYOND_LIMITS[type(error)]) from None
        return await state.resume(answer)

    async def _sleep(
        self, state: monty.AsyncFunctionSnapshot, host: Host, cpython: CPython, printed: monty.CollectString
    ) -> monty.AsyncSnapshot:
        """Sleeps for a program, which gives its worker up and goes on from a snapshot in a free one."""
        sleeping, began = asyncio.ensure_future(host.sleep(state.args[0])), time.monotonic()
        try:
            await asyncio.wait([sleeping], timeout=max(_DOZING_SECONDS - self._slept, 0.001))
            self._slept += time.monotonic() - began
            if sleeping.done() and (self._slept < _DOZING_SECONDS or state.args[0] >= _DOZING_SECONDS):
                await sleeping  # It was short, or it is only being replayed.
                return await state.resume({"return_value": None})
            with SpooledTemporaryFile(_PARKED_IN_MEMORY_BYTES) as parked:
                await asyncio.to_thread(parked.write, await self._session.dump())
                await cpython.aclose()
                await self._place.aclose()
                await sleeping
                await self._take_place()
                parked.seek(0)
                snapshot = await asyncio.to_thread(parked.read)
        finally:
            sleeping.cancel()
        woken = await self._session.load_snapshot(snapshot, print_callback=printed)
        assert isinstance(woken, monty.AsyncFunctionSnapshot)
        return await woken.resume({"return_value": None})

    async def _take_place(self) -> None:
        self._session = await self._place.enter_async_context(self._checkout())
        self._slept = 0.0


class Sandbox:
    """Holds the pool of sandbox processes, and starts none before the first program."""

    def __init__(self) -> None:
        self._stack = AsyncExitStack()
        self._pool: monty.AsyncMonty | None = None
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def session(self, zone: tzinfo = UTC) -> AsyncIterator[SandboxSession]:
        """Opens a session whose programs have `zone`, a `ZoneInfo` or a fixed offset, as local time."""
        policy: monty.OSPolicy = {"datetime": "call_host", "sleep": "call_host", "random_start": {"seed": 0}}
        if isinstance(zone, ZoneInfo):
            policy["timezone"] = zone.key
        else:
            offset = zone.utcoffset(None) or timedelta()
            policy["timezone"] = {"offset_seconds": int(offset.total_seconds()), "name": str(zone)}
        checkout = partial((await self._workers()).checkout, limits=_LIMITS, os_policy=policy)
        async with aclosing(SandboxSession(checkout, zone)) as session:
            await session.open()
            yield session

    async def type_errors(self, code: str, stubs: str) -> list[tuple[int, str]]:
        """Gives the type checker's errors, each with its line.

        Nothing of the code runs: its first line waits for an answer that never comes.
        """
        checkout = (await self._workers()).checkout(
            limits=_LIMITS, type_check=True, type_check_stubs=stubs, type_check_format="json"
        )
        with suppress(
            monty.MontyError, TimeoutError
        ):  # The check only helps, so the program runs without it.
            async with asyncio.timeout(CPU_SECONDS), checkout as session:
                try:
                    await session.feed_start(f"_tc_stop()\n{code}")
                except monty.MontyTypingError as error:
                    return [
                        (one["location"]["row"] - 1, one["message"]) for one in json.loads(error.display())
                    ]
        return []

    async def aclose(self) -> None:
        self._pool = None
        await self._stack.aclose()

    async def _workers(self) -> monty.AsyncMonty:
        async with self._opening:
            self._pool = self._pool or await self._stack.enter_async_context(
                monty.AsyncMonty(
                    max_processes=_WORKERS, execution_clock="cpu", request_timeout=12 * CPU_SECONDS
                )
            )
            return self._pool


async def _answered(state: monty.AsyncSnapshot, host: Host, zone: tzinfo) -> monty.AsyncSnapshot:
    if isinstance(state, monty.AsyncNameLookupSnapshot):
        return await state.resume()
    if not isinstance(state, monty.AsyncFunctionSnapshot):
        raise Stopped("There is no async or await here.")
    name, value = state.function_name, None
    try:
        if state.is_os_function:
            value = _from_clock(name, state.args, host.now, zone)
        elif name == "_tc_call":
            value = list(map(_for_program, await host.call(*state.args)))
        elif name == "_tc_sql":
            value = _for_program(await host.sql(*state.args))
        elif name == "_tc_reply_headers":
            value = host.reply_headers()
        elif name in ("_tc_read_file", "_tc_new_file"):
            value = await getattr(host, name.removeprefix("_tc_"))(*state.args)
        elif name == "_tc_type_has":
            value = _type_has(*state.args)
        elif name == "_tc_stop":
            raise Stopped(*state.args)
        elif name != "_tc_caught":
            return await state.resume({"exc_type": "NameError", "message": f"name {name!r} is not defined"})
        elif host.is_rehearsing or _is_a_gap(*state.args):
            raise Stopped(f"{state.args[0]}: {state.args[1]}. This Python is a subset; do it another way.")
    except CallFailed as failure:
        return await state.resume({"exc_type": "RuntimeError", "message": str(failure)})
    return await state.resume({"return_value": value})


def _for_program(value: Any) -> tuple[bool, Any]:
    return (True, str(value.row)) if isinstance(value, Held) else (False, value)


def _from_clock(name: str, given: Sequence[Any], now: datetime, zone: tzinfo) -> Any:
    match name:
        case "time.time":
            return now.timestamp()
        case "date.today":
            return now.date()
        case "datetime.now":
            return now.astimezone(given[0]) if given[0] else now.astimezone(zone).replace(tzinfo=None)
    raise Stopped("There are no files, network or environment here. Use the tools.")


def _is_a_gap(kind: str, message: str) -> bool:
    """Says whether only the sandbox raises this exception, whose handler could make stray calls."""
    if kind == "AttributeError" and (missing := _NO_ATTRIBUTE.match(message)):
        return missing[1] == "_tc_Module" or _type_has(missing[1], missing[2])
    return kind == "NotImplementedError" or _GAPS.search(message) is not None


def _type_has(kind: str, attribute: object) -> bool:
    module, _, name = _STANDS_FOR.get(kind, kind).rpartition(".")
    owners = (sys.modules.get(name), getattr(sys.modules.get(module, builtins), name, None))
    return any(owner is not None and hasattr(owner, str(attribute)) for owner in owners)


def _ended_by(
    error: monty.MontyRuntimeError | monty.MontySyntaxError, program: Rewritten, output: str
) -> Ending:
    raised, frames = error.exception(), error.traceback()
    own = [frame.line for frame in frames if frame.filename == frames[0].filename] or [0]
    line = program.lines.get(max((at for at in program.lines if at <= own[-1]), default=0), 0)
    if isinstance(raised, SystemExit):
        gave_up = str(raised) not in ("", "0", "None")
        return Ending("finished", output, line=line if gave_up else 0, gave_up=gave_up)
    if beyond := _BEYOND_LIMITS.get(type(raised)):
        return Ending("stopped", output, beyond, line)
    return Ending("raised", output, error.display("type-msg").replace("'_tc_", "'"), line)


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError):
        return str(value)
