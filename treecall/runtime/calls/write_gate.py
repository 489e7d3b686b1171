"""The gate that every write goes through: policy, repeats, approval, and sending at most once."""

import asyncio
import secrets
from dataclasses import replace
from functools import partial

from treecall.runtime.calls.results import Outcomes, Place
from treecall.runtime.log.events import ApprovalDecided, WriteIntended, WriteSending, WriteWithheld
from treecall.runtime.log.journal import Journal, Paused
from treecall.runtime.tree import Result
from treecall.tools import Catalog, Reply, Request
from treecall.tools.http.departure import before_departure

MAY_HAVE_HAPPENED = "The outcome is unknown: the change may have been made. Check with a read. "


class WriteGate:
    def __init__(
        self,
        journal: Journal,
        catalog: Catalog,
        outcomes: Outcomes,
    ) -> None:
        self._journal = journal
        self._catalog = catalog
        self._ledger = journal.state.ledger
        self._outcomes = outcomes

    async def write(self, request: Request, place: Place) -> Result:
        unsent = partial(self._outcomes.unsent, is_write=True)
        policy = self._catalog.sources[request.source].writes
        if policy == "deny":
            return await unsent("Writes to this API are not allowed.", request, fault="denied")
        if self._was_refused(request):
            return await unsent("The user has already refused this write.", request, fault="refused")
        warning = ""
        if duplicate := self._ledger.duplicate_of(request, repeated_turn=place.repeated_turn):
            done = "succeeded" if duplicate.effect == "succeeded" else "been sent, and may have succeeded"
            warning = f"This exact write has already {done}."
            if policy == "allow":
                # A write that came between may have undone it, and then the change is really missing.
                is_in_force = place.repeated_turn or duplicate is self._ledger.writes[-1]
                return await unsent(f"{warning} Do not repeat it.", request, is_write=not is_in_force)
        if self._journal.seconds_left <= 0:
            return await unsent("The run is out of time.", request)
        write = f"write_{secrets.token_hex(12)}"
        intent = WriteIntended(
            place.node, place.index, write, place.call.name, request, policy == "ask", warning
        )
        return await self.carry_out(self._journal.record(intent), place)

    async def carry_out(self, intent: WriteIntended, place: Place) -> Result:
        """Send the stored request itself, the one that an approver saw."""
        request, unsent = intent.request, partial(self._outcomes.unsent, is_write=True)
        if intent.needs_approval:
            decision = self._journal.recall(ApprovalDecided, intent.id)
            if decision is None:
                raise Paused
            if not decision.approved:
                return await unsent(
                    f"The user refused this write. {decision.reason}".strip(), request, fault="refused"
                )
        source = self._catalog.sources.get(request.source)
        if self._may_have_left(intent):
            reply = Reply(error="treecall stopped before the reply came.")
        elif source is None or source.writes == "deny" or intent.tool not in self._catalog.tools:
            return await unsent(
                "This write is no longer allowed: the configuration has changed.", request, fault="denied"
            )
        else:
            # What a person has approved gets its full time, however little the search has left.
            seconds = max(self._journal.seconds_left, source.timeout if intent.needs_approval else 0)
            with before_departure(partial(self._log_departure, intent)):
                reply = await self._catalog.send(request, write=True, seconds=seconds)
        result = replace(
            await self._outcomes.observed(request, reply, place), effect=reply.effect, is_write=True
        )
        if reply.effect == "unknown":
            return replace(
                result, observation=await self._outcomes.fitted(MAY_HAVE_HAPPENED + result.observation)
            )
        return result

    async def _log_departure(self, intent: WriteIntended) -> None:
        self._journal.record(WriteSending(intent.id))
        try:
            await self._journal.stored()
        except asyncio.CancelledError:
            self._journal.record(WriteWithheld(intent.id))
            raise

    def _may_have_left(self, intent: WriteIntended) -> bool:
        events = (entry.event for entry in reversed(self._journal.entries))
        latest = next(e for e in events if e in (WriteSending(intent.id), WriteWithheld(intent.id), intent))
        return isinstance(latest, WriteSending)

    def _was_refused(self, request: Request) -> bool:
        events = (entry.event for entry in self._journal.entries)
        asked = (
            event.id for event in events if isinstance(event, WriteIntended) and event.request == request
        )
        decisions = (self._journal.recall(ApprovalDecided, write) for write in asked)
        return any(decision and not decision.approved for decision in decisions)
