"""Records tools' replies, and plays them back in place of the APIs."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from treecall.errors import ConfigError
from treecall.evaluation.lines import Lines, digest
from treecall.tools import Reply, Request
from treecall.tools.auth.credentials import Credentials
from treecall.tools.http.departure import announce_departure
from treecall.tools.http.transport import Transport
from treecall.tools.http.visit import current_visit


class _Exchange(BaseModel):
    key: str
    """The key is a digest, since a request may hold what was never meant for a file."""
    status: int | None
    body: str
    content_type: str
    headers: tuple[tuple[str, str], ...]
    error: str | None
    sent: bool
    retryable: bool

    @classmethod
    def of(cls, key: str, reply: Reply) -> Self:
        plain = {name: getattr(reply, name) for name in cls.model_fields.keys() - {"key", "body"}}
        return cls(key=key, body=reply.body.decode(errors="surrogateescape"), **plain)

    def reply(self) -> Reply:
        plain = self.model_dump(exclude={"key", "body"})
        return replace(Reply(**plain), body=self.body.encode(errors="surrogateescape"))


class _Take(BaseModel):
    """A take is all that one task asked of the APIs under one variant."""

    task: str
    variant: str
    exchanges: list[_Exchange] = []


@dataclass(slots=True)
class Playhead:
    take: _Take
    missed: list[Request] = field(default_factory=list)
    writes: str = ""
    """This is a digest of the writes so far. A read after other writes is another read."""
    asked: Counter[str] = field(default_factory=Counter)


_playhead: ContextVar[Playhead] = ContextVar("playhead")


class Recording:
    def __init__(self, path: Path, *, replay: bool) -> None:
        self.replays = replay
        self._lines = Lines(path, _Take)
        self._takes: dict[str, dict[str, _Take]] = {}
        for take in self._lines.found:
            self._takes.setdefault(take.task, {})[take.variant] = take
        if replay and not self._takes:
            raise ConfigError(f"there is no recording in {path}; make one with --record")
        if not replay:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()

    def wrap(self, transport: Transport) -> Transport:
        return _Taped(transport, self)

    def lacks(self, task: str, variant: str) -> bool:
        return not self.replays and variant not in self._takes.get(task, {})

    def fingerprint(self, task: str) -> str:
        """Gives a digest of the replies that a task will get in a replay. It is empty while recording."""
        takes = self._takes.get(task, {}).values()
        return digest([take.model_dump() for take in takes]) if self.replays else ""

    @contextmanager
    def of(self, task: str, variant: str) -> Iterator[Playhead]:
        """Assigns to this task the calls that are made within, and those of a run that is started within."""
        token = _playhead.set(head := Playhead(_Take(task=task, variant=variant)))
        try:
            yield head
        finally:
            _playhead.reset(token)

    async def keep(self, head: Playhead) -> None:
        if not self.replays:
            await self._lines.add(head.take)

    def played(self, head: Playhead, key: str) -> Reply | None:
        """Gives the next recorded reply: the variant's own in order, or else another's. The last repeats."""
        takes = self._takes.get(head.take.task, {}).values()
        for take in sorted(takes, key=lambda take: take.variant != head.take.variant):
            if found := [exchange for exchange in take.exchanges if exchange.key == key]:
                head.asked[key] += 1
                return found[min(head.asked[key], len(found)) - 1].reply()
        return None


@dataclass(frozen=True, slots=True)
class _Taped:
    """Stands outside a source's guard, so that it sees replies after retries and without secrets."""

    transport: Transport
    recording: Recording

    @property
    def credentials(self) -> Credentials:
        return self.transport.credentials

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        head = _playhead.get()
        # Without the host, so that a recording outlives a test server's port.
        place = urlsplit(request.url)[2:4]
        key = digest(head.writes, request.source, request.method, place, request.headers, request.body)
        if not self.recording.replays:
            reply = await self.transport.send(request, write=write, seconds=seconds)
            head.take.exchanges.append(_Exchange.of(key, reply))
        elif played := self.recording.played(head, key):
            if write and played.sent:
                await announce_departure()
            reply = played
        else:
            head.missed += [] if current_visit().is_own_read else [request]
            reply = Reply(error="This call is not in the recording.", sent=False)
        if write and reply.effect != "failed":
            head.writes = key
        return reply

    async def aclose(self) -> None:
        await self.transport.aclose()
