"""Keeps the runs' logs. Appends that arrive together share one transaction, and so one disk sync."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypedDict, TypeVar, Unpack

import sqlalchemy as sa

from treecall.config import Config
from treecall.errors import ConfigError, Conflict, NotFound, StoreError
from treecall.runtime.access import OPEN, Access
from treecall.runtime.log import audit, file_rows, histories, usage
from treecall.runtime.log.audit_entries import Audited, RunAudit, via_of
from treecall.runtime.log.database import (
    SEARCHED_IN_ANSWER,
    cause_of,
    claims,
    empty_write_ahead_log,
    events,
    open_database,
    open_postgresql,
    replies,
    runs,
    searchable,
    title_of,
)
from treecall.runtime.log.encoding import decoded, encoded
from treecall.runtime.log.events import (
    UNENDED,
    Entry,
    Event,
    Rating,
    RunFinished,
    RunRated,
    RunResumed,
    RunStarted,
    Status,
    Task,
    status_after,
)
from treecall.runtime.log.liveness import FilePresence, Presence, SessionPresence
from treecall.runtime.log.visibility import open_to, owned_by, starter_columns
from treecall.tools import Reply

T = TypeVar("T")

Enqueue = Callable[[sa.Connection, str], None]
"""Adds a job for a run, within the transaction that stores the reason for it."""

SQLITE_FILE = "runs.sqlite"

_QUEUED = ""
"""A queued run has this in place of the id of a process."""
_DELETED_AT_ONCE = 200
_REST_SECONDS = 1
_INSERT_RUN, _INSERT_EVENT, _INSERT_REPLY = runs.insert(), events.insert(), replies.insert()
_UPDATE_RUN = runs.update().where(runs.c.id == sa.bindparam("run"))
_DELETE_LEFT_CLAIMS = claims.delete().where(
    ~sa.exists().where(runs.c.id == claims.c.conversation),
    ~sa.exists().where(runs.c.conversation == claims.c.conversation),
)
_DELETE_REPLY = replies.delete().where(
    replies.c.run == sa.bindparam("of"), replies.c.handle == sa.bindparam("named")
)


@dataclass(frozen=True, slots=True)
class Kept:
    """Holds a whole reply, of which a model saw a part."""

    handle: str
    reply: Reply
    drop: tuple[str, ...]
    """The model is never shown these fields."""


@dataclass(frozen=True, slots=True)
class Accounting:
    """Holds what is stored with a run's new events and outlives the run: its usage and audit entries."""

    task: Task
    """This task's caller is charged for the events."""
    writes: Sequence[Audited]


@dataclass(frozen=True, slots=True)
class Census:
    """Sorts the runs that are `running` by which process has them."""

    own: frozenset[str]
    orphans: tuple[str, ...]
    """The process that had these runs has ended."""
    queued: int


class Wanted(TypedDict, total=False):
    """Holds the filters by which runs can be listed. None stands for any value."""

    status: Status | None
    rating: Rating | None
    owner: str | None
    with_people: bool
    """The runs of the people whom the owner names are listed too."""
    listed_for: Access
    """This leaves out the runs that were started with credentials which this caller does not pass."""
    conversation: str | None
    words: str | None
    """A run's task has to contain all of these words."""
    input: str | None
    id_starts: str | None


@dataclass(frozen=True, slots=True)
class _Append:
    run: str
    entries: Sequence[Entry]
    kept: Sequence[Kept]
    enqueue: Enqueue | None
    done: asyncio.Future[None]
    passed: str | None = None
    files: Sequence[file_rows.FileUse] = ()
    accounting: Accounting | None = None


class Store:
    def __init__(self, engine: sa.Engine, presence: Presence) -> None:
        self._presence = presence
        self._engine = engine
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="treecall-store")
        self._waiting: list[_Append] = []
        self._outage: tuple[float, Exception] | None = None
        self._last_write_failed = False
        self._writer: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, path: Path) -> Self:
        return cls(await asyncio.to_thread(open_database, path), FilePresence(path.parent / "processes"))

    @classmethod
    async def connect(cls, url: str) -> Self:
        engine = await asyncio.to_thread(open_postgresql, url)
        return cls(engine, await asyncio.to_thread(SessionPresence, engine))

    @classmethod
    async def of(cls, config: Config) -> Self:
        url = config.store.url
        return await (cls.connect(url.get_secret_value()) if url else cls.open(config.data_dir / SQLITE_FILE))

    @classmethod
    async def existing(cls, config: Config) -> Self:
        """Opens the store for a command that only reads it, and so must not create an empty one."""
        file = config.data_dir / SQLITE_FILE
        if config.store.url is None and not file.exists():
            raise ConfigError(f"there are no stored runs at {file}; check data_dir")
        return await cls.of(config)

    async def append(
        self,
        run: str,
        entries: Sequence[Entry],
        kept: Sequence[Kept] = (),
        enqueue: Enqueue | None = None,
        passed: str | None = None,
        files: Sequence[file_rows.FileUse] = (),
        accounting: Accounting | None = None,
    ) -> None:
        """Returns once the entries are on disk. Raises `Conflict` if someone else has extended the log.

        With `enqueue`, the run is left to whichever process takes the job that this adds. `passed` is
        kept from a run's first entry until its end. Raises `Busy` if a new run is beyond a daily limit.
        """
        done = asyncio.get_running_loop().create_future()
        self._waiting.append(_Append(run, entries, kept, enqueue, done, passed, files, accounting))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_waiting())
        await done

    async def read(self, run: str, after: int = 0) -> list[Entry]:
        def read(db: sa.Connection) -> list[Entry] | None:
            found = _log_of(db, run, after)
            if found and isinstance(first := found[0].event, RunStarted) and first.task.first_run:
                if not (task := histories.restore(db, run, first.task)).requests:
                    return None  # Another process has just deleted the run.
                found[0] = replace(found[0], event=RunStarted(task))
            return found if found or db.scalar(sa.select(runs.c.id).where(runs.c.id == run)) else None

        entries = await self.transact(read) if _is_key(run) else None
        if entries is None:
            raise no_such_run(run)
        return entries

    async def keep(self, run: str, kept: Kept) -> None:
        """Stores a reply in a transaction of its own, so that other runs get their turn between replies."""
        await self.transact(lambda db: _insert_replies(db, [_reply_row(run, kept)]))

    async def kept(self, run: str, handle: str) -> Kept | None:
        query = sa.select(replies).where(replies.c.run == run, replies.c.handle == handle)
        row = await self.transact(lambda db: db.execute(query).first()) if _is_key(handle) else None
        return (
            None
            if row is None
            else Kept(handle, Reply(row.status, row.body, row.content_type), tuple(row.hidden))
        )

    async def page(
        self, *, limit: int | None = None, offset: int = 0, **wanted: Unpack[Wanted]
    ) -> tuple[list[str], int]:
        """Gives the ids of the matching runs, newest first, and how many there are in all."""
        where = sa.and_(sa.true(), *_conditions(wanted))
        ids = sa.select(runs.c.id).where(where).order_by(runs.c.position.desc()).limit(limit).offset(offset)
        total = sa.select(sa.func.count()).select_from(runs).where(where)
        return await self.transact(lambda db: (list(db.scalars(ids)), db.execute(total).scalar_one()))

    async def passed(self, run: str) -> str | None:
        query = sa.select(runs.c.passed).where(runs.c.id == run)
        sealed: str | None = await self.transact(lambda db: db.scalar(query))
        return sealed

    async def census(self) -> Census:
        query = (
            sa.select(runs.c.id, runs.c.process).where(runs.c.status == "running").order_by(runs.c.position)
        )

        def take(db: sa.Connection) -> Census:
            rows, own = db.execute(query).all(), self._presence.id
            others = {row.process for row in rows} - {own, _QUEUED}
            dead = {process for process in others if not self._presence.is_alive(process, db)}
            return Census(
                frozenset(row.id for row in rows if row.process == own),
                tuple(row.id for row in rows if row.process in dead),
                sum(row.process == _QUEUED for row in rows),
            )

        await self._on_thread(self._presence.renew)
        return await self.transact(take)

    async def delete(self, run: str) -> list[str]:
        """Deletes the run's whole conversation, and returns its runs. None goes if one is running."""
        conversation = sa.select(sa.func.coalesce(runs.c.conversation, runs.c.id)).where(runs.c.id == run)

        def delete(db: sa.Connection) -> list[str]:
            if (first := db.scalar(conversation)) is None:
                raise no_such_run(run)
            whole = (runs.c.id == first) | (runs.c.conversation == first)
            ends = histories.used_by(db, sa.select(runs.c.id).where(whole))
            _audit_waiting_writes(db, whole)
            gone = db.execute(runs.delete().where(whole).returning(runs.c.id, runs.c.status)).all()
            has_new_run = db.scalar(sa.select(sa.exists().where(whole)))  # Another replica has just added it.
            if has_new_run or any(row.status == "running" for row in gone):
                db.rollback()
                return []
            db.execute(claims.delete().where(claims.c.conversation == first))
            histories.delete_unused(db, ends)
            file_rows.delete_unused(db)
            return [row.id for row in gone]

        if deleted := await self.transact(delete):
            await self.scrub()
        return deleted

    async def scrub(self) -> None:
        """Empties SQLite's write-ahead log, which still holds the pages of what has been deleted."""
        if self._engine.name == "sqlite":
            await self.transact(empty_write_ahead_log)

    async def expire(self, before: float) -> None:
        """Deletes the runs from before then, unless they are running, await approval or are examples."""
        kept = runs.c.status.in_(["running", "waiting_approval"]) | runs.c.rating.is_not_distinct_from("good")
        some = sa.select(runs.c.id).where(runs.c.created < before, ~kept).limit(_DELETED_AT_ONCE)

        def delete_some(db: sa.Connection) -> int:
            ids = db.scalars(some).all()
            ends = histories.used_by(db, ids)
            _audit_waiting_writes(db, runs.c.id.in_(ids) & ~kept)
            deleted = db.execute(runs.delete().where(runs.c.id.in_(ids), ~kept)).rowcount
            histories.delete_unused(db, ends)
            return deleted

        while await self.transact(delete_some):
            await self.transact(lambda db: db.execute(_DELETE_LEFT_CLAIMS))
            await self.scrub()
        await self.transact(lambda db: file_rows.delete_unused(db, before))

    async def expire_audit(self, before: float) -> None:
        """Deletes the audit entries and the counts of usage from before then."""
        deleted = await self.transact(lambda db: usage.expire(db, before))
        while some := await self.transact(lambda db: audit.expire_some(db, before)):
            deleted += some
        if deleted:
            await self.scrub()

    async def check(self) -> None:
        """Raises `StoreError` if the store does not work.

        A full or read-only disk still answers reads, so after a failed write the check writes too.
        """

        def write_and_take_back(db: sa.Connection) -> None:
            _insert(db, [probe], self._presence.id)
            db.execute(runs.delete().where(runs.c.id == probe.run))

        if self._last_write_failed:
            entry = Entry(1, time.time(), 0, RunResumed())
            probe = _Append(f"probe_{self._presence.id}", [entry], (), None, asyncio.Future())
            await self.transact(write_and_take_back)
            self._last_write_failed = False
        await self.transact(lambda db: db.execute(sa.select(runs.c.id).limit(1)).first())

    async def aclose(self) -> None:
        if self._writer is not None:
            await self._writer
        for close in (self._presence.close, self._engine.dispose):
            await asyncio.get_running_loop().run_in_executor(self._thread, close)
        self._thread.shutdown()

    async def _write_waiting(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            await self._write(batch)

    async def _write(self, batch: Sequence[_Append]) -> None:
        failure: Exception | None = None
        try:
            await self.transact(lambda db: _insert(db, batch, self._presence.id))
        except Exception as error:
            # One run's trouble must not fail the others. A store that is away would fail each, and slowly.
            if len(batch) > 1 and not isinstance(error.__cause__, sa.exc.OperationalError):
                for append in batch:
                    await self._write([append])
                return
            failure = error
        self._last_write_failed = isinstance(failure, StoreError)
        for done in (append.done for append in batch if not append.done.cancelled()):
            if failure is None:
                done.set_result(None)
            else:
                done.set_exception(failure)

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        def transaction() -> T:
            with self._engine.connect() as connection:
                try:
                    result = work(connection)
                except sa.exc.DBAPIError as error:
                    if not error.connection_invalidated:
                        raise
                    # The server has restarted since the connection was last used, and nothing was committed.
                    connection.rollback()
                    result = work(connection)
                connection.commit()
                return result

        return await self._on_thread(transaction)

    async def _on_thread(self, work: Callable[[], T]) -> T:
        def unless_away() -> T:
            # Each attempt to connect may take ten seconds, and a thousand requests may be waiting their turn.
            if self._outage and time.monotonic() < self._outage[0]:
                raise self._outage[1].with_traceback(None)
            started = time.monotonic()
            try:
                return work()
            except sa.exc.OperationalError as error:
                if time.monotonic() - started > _REST_SECONDS:
                    self._outage = time.monotonic() + _REST_SECONDS, error
                raise

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, unless_away)
        except sa.exc.IntegrityError as error:
            raise Conflict("Someone else has just changed this run; fetch it again.") from error
        except sa.exc.DBAPIError as error:
            place = (
                "the disk under data_dir" if self._engine.name == "sqlite" else "the database at store.url"
            )
            raise StoreError(f"the store failed: {cause_of(error)}; check {place}") from error


def no_such_run(run: str) -> NotFound:
    return NotFound(f"There is no run {run[:80]!r}.", code="run_not_found")


def _is_key(text: str) -> bool:
    """Says whether a text is safe to look up. PostgreSQL answers a NUL with an error."""
    return text.isascii() and text.isprintable()


def _log_of(db: sa.Connection, run: str, after: int = 0) -> list[Entry]:
    query = sa.select(events).where(events.c.run == run, events.c.seq > after).order_by(events.c.seq)
    return [Entry(row.seq, row.at, row.elapsed, decoded(row.data)) for row in db.execute(query)]


def _audit_waiting_writes(db: sa.Connection, doomed: sa.ColumnElement[bool]) -> None:
    """Audits the waiting writes of paused runs, so that deleting the runs does not hide them."""
    is_paused = runs.c.status.in_(UNENDED) & (runs.c.status != "running")
    for run in db.scalars(sa.select(runs.c.id).where(doomed, is_paused)).all():
        audit.note(db, RunAudit(run, _log_of(db, run)).news_at_deletion(time.time()))


def _check_continued(db: sa.Connection, first: Event) -> None:
    """Refuses a follow-up of a run that has just been deleted, since it would quote that run."""
    if isinstance(first, RunStarted) and (earlier := first.task.continues):
        query = sa.select(runs.c.id).where(runs.c.id == earlier)
        if db.scalar(query.with_for_update(read=True, key_share=True)) is None:
            raise no_such_run(earlier)


def _insert(db: sa.Connection, batch: Sequence[_Append], process: str) -> None:
    if new := [_run_row(append, process) for append in batch if append.entries[0].seq == 1]:
        db.execute(_INSERT_RUN, new)
        for append in batch:
            _check_continued(db, append.entries[0].event)
    rows = [
        {
            "run": a.run,
            "seq": e.seq,
            "at": e.at,
            "elapsed": e.elapsed,
            "data": encoded(_to_store(db, a.run, e.event)),
        }
        for a in batch
        for e in a.entries
    ]
    db.execute(_INSERT_EVENT, rows)
    changes = [
        {
            "run": a.run,
            "status": status_after(a.entries[-1].event),
            "process": _QUEUED if a.enqueue else process,
        }
        for a in batch
    ]
    db.execute(_UPDATE_RUN, changes)
    for append in batch:
        for use in append.files:
            file_rows.use(db, append.run, use)
        if append.enqueue:
            append.enqueue(db, append.run)
        if isinstance(last := append.entries[-1].event, RunRated):
            db.execute(_UPDATE_RUN, {"run": append.run, "rating": last.rating})
    ended = [
        {"run": a.run, "passed": None, "answer": searchable(end.answer or "", SEARCHED_IN_ANSWER)}
        for a in batch
        if isinstance(end := a.entries[-1].event, RunFinished)
    ]
    if ended:
        db.execute(_UPDATE_RUN, ended)
    if kept := [_reply_row(append.run, one) for append in batch for one in append.kept]:
        _insert_replies(db, kept)
    audit.note(db, [write for a in batch if a.accounting for write in a.accounting.writes])
    usage.charge(db, [(a.accounting.task, a.entries) for a in batch if a.accounting])


def _insert_replies(db: sa.Connection, rows: list[dict[str, object]]) -> None:
    # A read that was under way at a crash is made again, and its first reply may be here already.
    db.execute(_DELETE_REPLY, [{"of": row["run"], "named": row["handle"]} for row in rows])
    db.execute(_INSERT_REPLY, rows)


def _to_store(db: sa.Connection, run: str, event: Event) -> Event:
    if isinstance(event, RunStarted) and event.task.first_run:
        return RunStarted(histories.stow(db, run, event.task))
    return event


def _run_row(append: _Append, process: str) -> dict[str, object]:
    first = append.entries[0]
    task = first.event.task if isinstance(first.event, RunStarted) else None
    said = task.own_words[-1] if task and task.own_words else ""
    return {
        "id": append.run,
        "status": "running",
        "created": first.at,
        "process": process,
        **starter_columns(task.access if task else OPEN),
        "conversation": task and task.first_run,
        "input": searchable(said),
        "title": title_of(said),
        "person": title_of(task.access.name) if task and task.access.name else None,
        "via": task and via_of(task),
        "passed": append.passed,
    }


def _conditions(wanted: Wanted) -> Iterator[sa.ColumnElement[bool]]:
    for name in ("status", "rating"):
        if value := wanted.get(name):
            yield runs.c[name] == value
    if (owner := wanted.get("owner")) is not None:
        yield owned_by(runs, owner, with_people=wanted.get("with_people", False))
    if caller := wanted.get("listed_for"):
        yield open_to(runs, caller)
    if (first := wanted.get("conversation")) is not None:
        yield (runs.c.id == first) | (runs.c.conversation == first) if _is_key(first) else sa.false()
    for word in searchable(wanted.get("words") or "").split():
        yield runs.c.input.contains(word, autoescape=True)
    if (text := wanted.get("input")) is not None:
        yield runs.c.input == searchable(text)
    if start := wanted.get("id_starts"):
        yield runs.c.id.startswith(start, autoescape=True)


def _reply_row(run: str, kept: Kept) -> dict[str, object]:
    reply = kept.reply
    kind = reply.content_type.encode("ascii", "ignore").decode().replace("\0", "")
    place = {"run": run, "handle": kept.handle, "hidden": kept.drop}
    return {**place, "status": reply.status, "content_type": kind, "body": reply.body}
