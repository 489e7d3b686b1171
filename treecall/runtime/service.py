"""Starts, shows, decides on and stops the runs of one store. Any process can answer for any run."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Unpack
from weakref import WeakValueDictionary

from treecall.config import Budget, Config, PlannerConfig
from treecall.errors import Busy, ConfigError, Conflict, Forbidden, NotFound, RequestError, StoreError
from treecall.models.dialects.dialect import Dialect
from treecall.models.engines.engine import Message
from treecall.retriever import Retriever
from treecall.runtime.access import MAX_NAME, OPEN, Access
from treecall.runtime.attachments import Attached, files_of, with_files
from treecall.runtime.calls.direct import DirectResult
from treecall.runtime.calls.direct_replies import KeptReplies
from treecall.runtime.direct_calls import call_as
from treecall.runtime.follow_ups import MOST_MESSAGES, Earlier, conversation_of, following
from treecall.runtime.grounding.kept import Samples
from treecall.runtime.log.conversations import warn_of_twins
from treecall.runtime.log.events import (
    ApprovalDecided,
    ClientCalled,
    ClientReplied,
    Entry,
    Event,
    Rating,
    RunFinished,
    RunRated,
    RunStarted,
    SignedIn,
    SignInAsked,
    Task,
    has_ended,
    outlives_its_client,
    status_after,
)
from treecall.runtime.log.file_rows import FileUse
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import Run
from treecall.runtime.log.run_ids import id_for, with_same_key
from treecall.runtime.log.store import Enqueue, Store, Wanted, no_such_run
from treecall.runtime.moves import Planner
from treecall.runtime.resends import MARK, run_to_join, stop_unless_awaited
from treecall.runtime.runner import Runner
from treecall.runtime.task_limits import MAX_REASON, check_length, sized
from treecall.runtime.task_redaction import Cleaner
from treecall.runtime.tasks import Options, budget_for, make_task
from treecall.runtime.undo.admission import budget_to_undo, check_undoable
from treecall.runtime.withdrawals import withdraw_twins
from treecall.runtime.workers.crashes import CrashNotes
from treecall.runtime.workers.following import POLL_SECONDS, follow
from treecall.runtime.workers.ownership import Ownership
from treecall.runtime.workers.recovery import Recovery
from treecall.runtime.workers.resuming import Resumer
from treecall.tools import Catalog, Reply, Tool


@dataclass(frozen=True, slots=True)
class Idempotency:
    key: str
    """The key is empty if the client gave none, and only says whether it has sent the request before."""
    fingerprint: str
    """The fingerprint tells one request from another."""
    resent_within: float = 0
    """Without a key, this is how many seconds ago the client may have sent the same request."""


class Runtime:
    def __init__(self, config: Config, runner: Runner, store: Store) -> None:
        self.config = config
        self.model = runner.model
        self.examples = runner.examples
        self.observer = runner.observer
        self.accounts = runner.accounts
        self.store = store
        self.owned = Ownership(store, CrashNotes(config.data_dir / "crashes"))
        self.enqueue: Enqueue | None = None
        """This is set where a job engine hands out the background runs."""
        self.queued = 0
        self.draining = False
        self.runner = runner
        self._resumer = Resumer(store, self.owned, self._advance)
        self._recovery = Recovery(store, self.owned, self.resume, lambda: self.draining)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._direct_calls: set[asyncio.Task[object]] = set()

    @property
    def catalog(self) -> Catalog:
        return self.runner.catalog

    @property
    def retriever(self) -> Retriever:
        return self.runner.retriever

    def use_tools(self, catalog: Catalog, retriever: Retriever) -> Awaitable[object]:
        """Gives new runs these tools.

        Runs under way keep theirs, and the result waits until they have stopped.
        """
        self.runner = replace(self.runner, catalog=catalog, retriever=retriever, samples=Samples())
        users = [*self._direct_calls, *(owned.released for owned in self.owned)]
        return asyncio.gather(*map(asyncio.shield, users), return_exceptions=True)

    def use_planners(self, make_planner: Callable[[PlannerConfig], Planner]) -> None:
        """Replaces the registered planners, for a caller whose planners judge their answers themselves."""
        self.runner = replace(self.runner, make_planner=make_planner, judges_answers=False)

    async def first_tools(self, task: str, dialect: Dialect) -> list[Tool]:
        """Gives the tools that a run of this task would be offered at first."""
        tools = await self.retriever.select([task])
        return tools + self.runner.built_in_beside(len(tools), dialect, retrieved=True)

    async def start(
        self,
        conversation: Sequence[Message],
        *,
        once: Idempotency | None = None,
        earlier: Earlier | None = None,
        files: Sequence[Attached] = (),
        **options: Unpack[Options],
    ) -> str:
        """Starts a run, and gives its id once it is stored."""
        planners, workers = self.runner.make_planner, self.observer.workers
        task = await make_task(conversation, options, self.config, self.catalog, planners, workers)
        access = options.get("access", OPEN)
        if earlier and not access.holder:
            _check_credentials(earlier.run, access)
        # A chat brings its own history, so with other credentials it goes on as a new conversation.
        if earlier and access.has_credentials_of(earlier.run.task.access):
            task = await following(task, earlier, self.store, self.observer)
            files = [*files_of(earlier.run), *files]
        uses: list[FileUse] = []
        if files:
            clean = Cleaner(self.catalog, access)
            task, uses = await with_files(task, files, self.store, self.catalog, self.observer, clean)
        if once and not once.key:
            task = task.model_copy(update={"fingerprint": MARK + once.fingerprint})
            if joined := await run_to_join(task, once.resent_within, self.store):
                self._join(joined)
                return joined
        if once is None or not once.key:
            return await self._start(f"run_{secrets.token_hex(12)}", task, access, uses)
        run = id_for(once.key, access)
        async with self._lock(id_for(once.key, replace(access, holder=""))):
            try:
                first = await self.get(await self.store.transact(lambda db: with_same_key(db, run)))
            except NotFound:
                with suppress(Conflict):
                    return await self._start(
                        run, task.model_copy(update={"fingerprint": once.fingerprint}), access, uses
                    )
                first = await self.get(run)
        is_own = first.task.access.file_owner in access.file_owners
        if first.task.fingerprint != once.fingerprint or not is_own:
            message = "This Idempotency-Key was used for another request; make a new key for each."
            raise Conflict(message, code="idempotency_key_reused")
        self._join(first.id)
        return first.id

    async def follow_up(
        self,
        run: str,
        text: str,
        *,
        once: Idempotency | None = None,
        files: Sequence[Attached] = (),
        **options: Unpack[Options],
    ) -> str:
        earlier = await self.to_continue(run, options.get("access", OPEN), "continues")
        if not text.strip():
            raise RequestError("The task is empty; say what has to be done, as the user.", param="input")
        options["said"] = [*earlier.task.own_words[-MOST_MESSAGES:], text]
        messages = [*conversation_of(earlier), Message("user", text)]
        return await self.start(messages, once=once, earlier=Earlier(earlier), files=files, **options)

    async def undo(self, run_id: str, *, once: Idempotency | None = None, **options: Unpack[Options]) -> str:
        """Starts a run that takes back another's writes, with no model call, and returns its id."""
        access = options.get("access", OPEN)
        check_undoable(earlier := await self.get(run_id, access), access)
        _check_credentials(earlier, access)
        options["budget"] = budget_to_undo(earlier, options.get("budget"), self.config)
        text = f"Undo {run_id}."
        options["undoes"], options["said"] = run_id, [*earlier.task.own_words[-MOST_MESSAGES:], text]
        messages = [*conversation_of(earlier), Message("user", text)]
        return await self.start(messages, once=once, earlier=Earlier(earlier), **options)

    async def to_continue(self, run: str, access: Access, param: str) -> Run:
        found = await self.get(run, access)
        if access.owner is not None and not access.is_owner_of(found.task.access):
            raise Forbidden("Only the person who started a run can follow it up.", param=param)
        _check_credentials(found, access, param)
        if found.status == "running":
            raise Conflict("That run has not ended; wait for it.", param=param, code="run_not_ended")
        return found

    async def get(self, run: str, access: Access = OPEN) -> Run:
        """Gives a run as it stands. Another key's run is as good as missing, so routes call this first."""
        owned = self.owned.get(run)
        found = Run.of(run, owned.journal.entries if owned else await self.store.read(run))
        if not access.sees(found.task.access):
            raise no_such_run(run)
        await warn_of_twins(found, self.store)
        return self._shown(found, access)

    async def wait(self, run: str, access: Access = OPEN) -> Run:
        """Gives a run once it has ended or paused."""
        if owned := self.owned.get(run):
            await asyncio.shield(owned.released)
            with suppress(Conflict):
                await owned.journal.stored()
                return self._shown(Run.of(run, owned.journal.entries), access)
        return self._shown(Run.of(run, [entry async for entry in self.events(run)]), access)

    async def events(self, run: str, after: int = 0) -> AsyncIterator[Entry]:
        """Follows a run's log until the run has ended or paused."""
        async for update in self.follow(run, after):
            if isinstance(update, Entry):
                yield update

    def follow(self, run: str, after: int = 0) -> AsyncIterator[Entry | str]:
        """Gives a run's events and, between them, the answer so far if this process is writing it."""
        return follow(run, after, self.owned, self.store, lambda: self.draining)

    async def reply(self, run: str, handle: str) -> Reply:
        """Gives the whole of a reply that the model saw a part of."""
        if kept := await self.store.kept(run, handle):
            return kept.reply
        raise NotFound(
            f"Run {run!r} has no reply {handle!r}; a call's `reply` names it.", code="reply_not_found"
        )

    async def rate(self, run: str, rating: Rating | None) -> Run:
        """Rates a run that has ended. One that is marked good becomes a worked example for later ones."""
        async with self._lock(run):
            journal = await self._at_rest(run)
            if not has_ended(last := journal.entries[-1].event):
                raise Conflict("The run has not ended; rate it once it has.", code="run_not_ended")
            journal.record(RunRated(rating, status_after(last)))
            await journal.stored()
            self.examples.learn(rated := Run.of(run, journal.entries))
            return rated

    async def page(
        self, *, limit: int, offset: int = 0, access: Access = OPEN, **wanted: Unpack[Wanted]
    ) -> tuple[list[Run], int]:
        wanted |= {"owner": access.owner, "with_people": access.person is None, "listed_for": access}
        ids, total = await self.store.page(limit=limit, offset=offset, **wanted)
        runs = []
        for run in ids:
            with suppress(NotFound):  # It has just been deleted.
                runs.append(await self.get(run, access))
        return runs, total

    async def decide(
        self,
        run: str,
        *writes: str,
        approve: bool,
        refuse_rest: bool = False,
        reason: str = "",
        access: Access = OPEN,
        by: str | None = None,
    ) -> Task:
        """Approves or refuses some of the writes that wait, and sets the run going again.

        `by` names whoever decides, where `access` does not.
        """
        check_length(len(by or ""), "The name", "by", MAX_NAME)
        check_length(len(reason), "The reason", "reason", MAX_REASON)
        named = dict.fromkeys(writes)
        first, *others = named
        async with self._lock(run):
            journal = await self._at_rest(run)
            pending = (shown := Run.of(run, journal.entries)).pending
            waiting = dict.fromkeys(one.id for one in (pending.batch if pending else ()))
            wrong = [write for write in writes if write not in waiting]
            with suppress(Conflict):
                if not wrong:
                    reason = reason and (await self._cleaner(journal, access)).text(reason)
                    rest = tuple(one for one in waiting if refuse_rest and one not in named)
                    decided = ApprovalDecided(first, approve, reason, tuple(others), rest, access.name or by)
                    await self._set_going(journal, decided)
                    if approve:
                        with suppress(StoreError):  # The approval is stored, and stands.
                            await withdraw_twins(shown, self.store)
                    return journal.task
            stale = f"{(wrong or writes)[0]!r} is not waiting for approval; fetch the run to see what is."
            raise Conflict(stale, param="id", code="stale_approval")

    async def supply(self, run: str, node: int, results: Mapping[int, str], access: Access = OPEN) -> int:
        """Gives a run the results of its client's tools, perhaps again. Returns their place in the log."""
        sizes = list(map(len, results.values()))
        check_length(max(sizes, default=0), "A tool's result", "messages")
        async with self._lock(run):
            journal = await self._at_rest(run)
            clean = await self._cleaner(journal, access)
            reply = ClientReplied(node, await sized(sum(sizes), clean.texts_in, results))
            if earlier := [entry.seq for entry in journal.entries if entry.event == reply]:
                self._join(run)
                return earlier[0]
            asked = journal.entries[-1].event
            if not isinstance(asked, ClientCalled) or asked.node != node:
                message = "These tool calls have already had other results, or their run was cancelled."
                raise Conflict(f"{message} Send the task again to start afresh.", code="stale_tool_results")
            if asked.calls.keys() != results.keys():
                raise RequestError(
                    "Send exactly one result for each of the last tool calls.", param="messages"
                )
            await self._set_going(journal, reply)
            return len(journal.entries)

    async def wake(self) -> None:
        """Sets the runs going whose callers have signed in."""
        for run in await self.accounts.runs_to_wake() if self.catalog.personal else ():
            with suppress(Busy, Conflict, NotFound):
                async with self._lock(run):
                    journal = await self._at_rest(run)
                    asked, owner = journal.entries[-1].event, journal.task.access.account
                    source = isinstance(asked, SignInAsked) and self.catalog.personal.get(asked.source)
                    if source and await self.accounts.is_connected(owner, source):
                        await self._set_going(journal, SignedIn(source.name))

    async def cancel(self, run: str) -> Run:
        """Cancels a run, unless it has ended. A process that owns it elsewhere can add nothing after this."""
        async with self._lock(run):
            if owned := self.owned.get(run):
                owned.work.cancel()
                await asyncio.shield(owned.released)
            while True:
                journal = Journal(run, self.store, await self.store.read(run))
                with suppress(Conflict):
                    if not has_ended(journal.entries[-1].event):
                        journal.record(RunFinished("cancelled"))
                        await journal.stored()
                    return Run.of(run, journal.entries)

    async def delete(self, run: str, access: Access = OPEN) -> int:
        """Deletes the run's whole conversation, whose runs quote each other. Returns how many there were."""
        async with self._lock(run):
            first = (await self._at_rest(run)).task.first_run or run
            if access.holder:
                _, own = await self.store.page(conversation=first, listed_for=access, limit=0)
                if own < (await self.store.page(conversation=first, limit=0))[1]:
                    message = "A caller with other credentials has a run in this conversation, so it stays."
                    raise Forbidden(message, code="credentials_required")
            if not (deleted := await self.store.delete(run)):
                message = "A run of this conversation is still running; cancel it first."
                raise Conflict(message, code="run_not_ended")
            for one in deleted:
                self.examples.forget(one)
            return len(deleted)

    def abandon(self, run: str) -> None:
        """Notes that a client has left.

        A foreground run stops with its last one, unless it has been approved.
        """
        owned = self.owned.get(run)
        if owned is None or outlives_its_client(owned.journal.entries):
            return
        owned.clients -= 1
        if owned.clients <= 0:
            stop_unless_awaited(owned, has_replicas=bool(self.config.store.url))

    async def resume(self, run: str) -> None:
        """Takes over a run that is `running` and that nobody else should have."""
        async with self._lock(run):
            await self._resumer.resume(run)

    async def recover(self) -> None:
        """Stops the runs that were ended elsewhere, and sees to those that have lost their process."""
        before = list(self.owned)
        census = await self.store.census()
        self.queued = census.queued
        await self._recovery.reconcile(census, before, has_jobs=self.enqueue is not None)

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        *,
        question: str = "",
        limit: int | None = None,
        access: Access = OPEN,
        kept_replies: KeptReplies | None = None,
    ) -> DirectResult:
        limit = budget_for(
            Budget(observation_tokens=limit) if limit else None, self.config
        ).observation_tokens
        asked, seconds = (name, arguments, question, kept_replies), self.config.server.max_budget.seconds
        calling = asyncio.create_task(
            call_as(access, self.runner, self.store, *asked, limit=limit, seconds=seconds)
        )
        self._direct_calls.add(calling)
        calling.add_done_callback(self._direct_calls.discard)
        return await calling

    async def drain(self, seconds: float) -> None:
        """Takes no more runs, gives those under way time to end, and then stops them."""
        self.draining = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self.owned):  # noqa: ASYNC110
                    await asyncio.sleep(POLL_SECONDS / 5)
        await self.stop_runs()

    async def stop_runs(self) -> None:
        self.draining = True
        await self._resumer.stop()
        await self.owned.stop()

    async def aclose(self) -> None:
        await self.stop_runs()
        await self.catalog.aclose()

    def _advance(self, journal: Journal) -> Awaitable[None]:
        """Advances a run with the tools of the moment at which it begins. A reload then waits for it."""
        return self.runner.advance(journal)

    async def _cleaner(self, journal: Journal, access: Access) -> Cleaner:
        """Gives a cleaner for text added to a run, which may quote any of its callers' credentials."""
        starter = journal.task.access
        with suppress(ConfigError):  # The run itself reports that they cannot be decrypted.
            starter = await self.accounts.access_of(journal.run, starter, self.catalog)
        return Cleaner(self.catalog, starter, access)

    def _shown(self, run: Run, access: Access) -> Run:
        """Adds the sign-in link for the run's starter alone, since its holder chooses the run's account."""
        starter = run.task.access
        if run.sign_in and access.is_owner_of(starter) and access.guest_key == starter.guest_key:
            run.sign_in.url = self.accounts.link(starter, run.sign_in.source)
        return run

    def _join(self, run: str) -> None:
        if owned := self.owned.get(run):
            owned.clients += 1

    def _lock(self, run: str) -> asyncio.Lock:
        """Gives the lock by which the decisions and cancellations of one run take turns."""
        return self._locks.setdefault(run, asyncio.Lock())

    async def _at_rest(self, run: str) -> Journal:
        """Gives a run's stored log.

        If the run has just paused or ended here, it first waits for its release.
        """
        owned = self.owned.get(run)
        if owned and status_after(owned.journal.entries[-1].event) != "running":
            await asyncio.shield(owned.released)
        return Journal(run, self.store, await self.store.read(run))

    async def _start(self, run: str, task: Task, access: Access, uses: Sequence[FileUse]) -> str:
        queues = task.background and self.enqueue is not None
        if (self.queued if queues else len(self.owned)) >= self.config.server.max_runs:
            message = f"The service is full, at {self.config.server.max_runs} runs; try again shortly."
            raise Busy(message, code="server_full")
        journal = Journal(run, self.store)
        journal.passed = self.accounts.sealed_for(run, access)
        for use in uses:
            journal.keep_file(use)
        await self._set_going(journal, RunStarted(task), queues=queues)
        return run

    async def _set_going(self, journal: Journal, event: Event, *, queues: bool = False) -> None:
        if self.draining:
            raise Busy("This server is shutting down; try again.", code="shutting_down")
        if queues or (journal.entries and journal.task.background and self.enqueue):
            journal.enqueue = self.enqueue
            journal.record(event)
            await journal.stored()
            self.queued += 1
        else:
            await self.owned.take_over(journal, event, self._advance)


def _check_credentials(earlier: Run, access: Access, param: str | None = None) -> None:
    """Refuses other credentials than the earlier run's, since its follow-up holds what it read."""
    if not access.has_credentials_of(earlier.task.access):
        message = "That run was started with a caller's own credentials; send the same headers again."
        raise Forbidden(message, param=param, code="credentials_required")
