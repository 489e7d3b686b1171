"""The gate that every write goes through: policy, repeats, approval, and sending at most once."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from treecall.runtime.calls.results import Outcomes, Place
from treecall.runtime.calls.writes.review import Review, Write
from treecall.runtime.log.conversations import Claim
from treecall.runtime.log.events import (
    PlannedWrite,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WriteWithheld,
)
from treecall.runtime.log.journal import Journal, Paused
from treecall.runtime.tree import Result
from treecall.tools import Catalog, Reply, Request
from treecall.tools.auth.personal import SignInNeeded
from treecall.tools.http.departure import before_departure
from treecall.tools.schema.read_only_fields import note_on_left_out

MAY_HAVE_HAPPENED = "The outcome is unknown: the change may have been made. Check with a read. "
_TWICE = "This exact write is in the plan more than once."


class WriteGate:
    def __init__(self, journal: Journal, catalog: Catalog, outcomes: Outcomes, review: Review) -> None:
        self.policy = review.policy
        self._journal = journal
        self._catalog = catalog
        self._ledger = journal.state.ledger
        self._approvals = journal.state.approvals
        self._outcomes = outcomes
        self._review = review

    def would_ask(self, tool: str, request: Request) -> bool:
        """Behind a write that waits."""
        return self.policy(tool) in ("ask", "requested") and not self._approvals.was_refused(request)

    async def needs_plan(self, write: Write) -> bool:
        """It would wait for a person, who has not been shown it yet."""
        is_open = self.would_ask(write.tool, write.request) and not self._planned(write)
        return is_open and not self._shortage() and await self._review.has_to_wait(write)

    async def plan(self, writes: Sequence[Write], *, is_whole: bool = True, requests: int = 0) -> None:
        """Those that were in an earlier plan of the turn keep their ids, and so their decisions."""
        planned: dict[str, PlannedWrite] = {}
        seen: set[str] = set()
        for write, brief in zip(writes, await self._review.briefs(writes, requests), strict=True):
            place, request = write.place, write.request
            known = (one for one in self._approvals.planned(place.index, request) if one.id not in planned)
            warning = write.warning or (_TWICE if request.identity in seen else "")
            one = next(known, None) or PlannedWrite(
                _new_id(), place.index, write.tool, request, warning, brief
            )
            planned[one.id] = one
            seen.add(request.identity)
        self._journal.record(WritesPlanned(writes[0].place.node, tuple(planned.values()), is_whole, requests))

    async def write(self, write: Write) -> Result:
        request, place, duplicate = write.request, write.place, write.duplicate
        unsent = partial(self._outcomes.unsent, is_write=True)
        policy, planned = self.policy(write.tool), self._planned(write)
        # The person decided without knowing that the same write has since been left in doubt.
        if planned and duplicate and duplicate.effect == "unknown" and planned.warning != write.warning:
            planned = None
        is_decided = planned is not None and planned.id in self._approvals.decisions
        if policy == "deny":
            return await unsent("Writes like this are not allowed.", request, fault="denied")
        if not is_decided and self._approvals.was_refused(request):
            return await unsent("The user has already refused this write.", request, fault="refused")
        if not is_decided and duplicate and policy == "allow":
            # A write that came between may have undone it, and then the change is really missing.
            is_in_force = place.repeated_turn or duplicate is self._ledger.writes[-1]
            return await unsent(f"{write.warning} Do not repeat it.", request, is_write=not is_in_force)
        if planned:
            waits, brief = policy != "allow" and not is_decided, planned.brief
        elif shortage := self._shortage():
            return await unsent(shortage, request)
        elif await self._review.has_to_wait(write):
            waits, [brief] = True, await self._review.briefs([write])
        else:
            waits, brief = False, None
        intent = WriteIntended(
            place.node,
            place.index,
            planned.id if planned else _new_id(),
            write.tool,
            request,
            needs_approval=waits,
            warning=write.warning or (planned.warning if planned else ""),
            step=place.step,
            arguments=place.call.arguments if place.step else {},
            brief=brief,
        )
        return await self.carry_out(self._journal.record(intent), place)

    async def carry_out(self, intent: WriteIntended, place: Place) -> Result:
        """Send the stored request itself, the one that an approver saw."""
        request, unsent = intent.request, partial(self._outcomes.unsent, is_write=True)
        decision = self._approvals.decisions.get(intent.id)
        if decision is None and intent.needs_approval:
            if self._journal.entries[-1].event is not intent:  # Only later writes of the plan were decided.
                self._journal.record(intent)
            raise Paused
        if decision and not decision.approved:
            return await unsent(
                f"The user refused this write. {decision.reason}".strip(), request, fault="refused"
            )
        source = self._catalog.sources.get(request.source)
        if self._may_have_left(intent):
            reply = Reply(error="treecall stopped before the reply came.")
        elif source is None or self.policy(intent.tool) == "deny":
            return await unsent(
                "This write is no longer allowed: the configuration has changed.", request, fault="denied"
            )
        elif (sent := await self._send(intent, source.timeout if decision else 0)) is None:
            return await unsent("Another run of this conversation has sent it. Do not repeat it.", request)
        else:
            reply = sent
        tool = self._catalog.tools.get(intent.tool)
        note = note_on_left_out(tool, place.call.arguments) if tool and reply.ok else ""
        result = replace(
            await self._outcomes.observed(request, reply, place, note), effect=reply.effect, is_write=True
        )
        if reply.effect == "unknown":
            return replace(
                result, observation=await self._outcomes.fitted(MAY_HAVE_HAPPENED + result.observation)
            )
        return result

    async def _send(self, intent: WriteIntended, least_seconds: float) -> Reply | None:
        """What a person has approved gets its full time, however little the search has left."""
        claim = Claim(self._journal, intent.request, intent.brief.claim if intent.brief else 0)
        if (intent.brief or self.policy(intent.tool) != "allow") and not await claim.take():
            return None
        self._journal.requests_left -= 1
        seconds = max(self._journal.seconds_left, least_seconds)
        try:
            with before_departure(partial(self._log_departure, intent)):
                reply = await self._catalog.send(intent.request, write=True, seconds=seconds)
        except SignInNeeded:
            await claim.give_back()
            raise
        if reply.effect == "failed":
            await claim.give_back()
        return reply

    def _planned(self, write: Write) -> PlannedWrite | None:
        return next(self._approvals.planned(write.place.index, write.request), None)

    def _shortage(self) -> str:
        if self._journal.seconds_left <= 0:
            return "The run is out of time."
        return self._outcomes.out_of_requests if self._journal.requests_left <= 0 else ""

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


def _new_id() -> str:
    return f"write_{secrets.token_hex(12)}"
