"""Takes every write through one gate: policy, repeats, approval, and sending at most once."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from treecall.models.dialects.dialect import Call
from treecall.runtime.calls.results import Outcomes, Place
from treecall.runtime.calls.writes.guard import Guard, Stale
from treecall.runtime.calls.writes.review import Review, Write, new_id
from treecall.runtime.log.conversations import Claim
from treecall.runtime.log.events import (
    Placeholder,
    PlannedWrite,
    WriteIntended,
    WriteSending,
    WritesPlanned,
    WritesRenewed,
    WriteWithheld,
)
from treecall.runtime.log.journal import Journal, Paused
from treecall.runtime.tree import Result
from treecall.tools import Catalog, Reply, Request
from treecall.tools.auth.personal import SignInNeeded
from treecall.tools.http.departure import before_departure
from treecall.tools.schema.read_only_fields import note_on_left_out

MAY_HAVE_HAPPENED = "The outcome is unknown: the change may have been made. Check with a read. "
GONE = "This write is no longer allowed: the configuration has changed."
_TWICE = "This exact write is in the plan more than once."
_PRECONDITION_FAILED = 412
_MOST_TAGS = 3
_Shown = TypeVar("_Shown", WriteIntended, PlannedWrite)


class WriteGate:
    def __init__(self, journal: Journal, catalog: Catalog, outcomes: Outcomes, review: Review) -> None:
        self.policy = review.policy
        self.as_write = review.as_write
        self.was_left_out = journal.state.approvals.was_left_out
        self._journal = journal
        self._catalog = catalog
        self._approvals = journal.state.approvals
        self._outcomes = outcomes
        self._review = review
        self._guard = Guard(journal, catalog)
        self._unsent = partial(outcomes.unsent, is_write=True)

    def joins(self, write: Write, first: Write) -> bool:
        """Says whether a write is part of the plan that begins with `first`, which waits."""
        policy = self.policy(write.tool)
        is_open = policy in ("ask", "requested") or policy == self.policy(first.tool) == "allow"
        return is_open and not self._approvals.was_refused(write.request)

    async def needs_plan(self, write: Write) -> bool:
        """Says whether a write would wait for a person who has not been shown it yet."""
        is_open = self.joins(write, write) and not self._planned(write)
        return is_open and not self._shortage() and await self._review.has_to_wait(write)

    async def plan(self, writes: Sequence[Write], *, is_whole: bool = True, requests: int = 0) -> None:
        """Records the plan of writes that a person is to decide on.

        Writes that were in an earlier plan of the turn keep their ids, and so their decisions.
        """
        planned: dict[str, PlannedWrite] = {}
        ids: dict[str, str] = {}
        seen: set[str] = set()
        earlier = self._approvals.plan.writes if self._approvals.plan else ()
        templates = {_template(one.call, one.needs): one for one in earlier if one.call and one.needs}
        for write, brief in zip(writes, await self._review.briefs(writes, requests), strict=True):
            place, request = write.place, write.request
            needs = tuple(replace(one, write=ids[one.write]) for one in write.needs)
            known = [write.planned, templates.get(_template(place.call, needs)) if needs else None]
            known += self._approvals.planned(place.index, request)
            warning = write.warning or (_TWICE if request.identity in seen else "")
            one = next((one for one in known if one and one.id not in planned), None) or PlannedWrite(
                write.id,
                place.index,
                write.tool,
                request,
                warning,
                brief,
                needs,
                place.call if needs or brief.basis else None,
            )
            planned[one.id], ids[write.id] = one, one.id
            seen.add(request.identity)
        self._journal.record(WritesPlanned(writes[0].place.node, tuple(planned.values()), is_whole, requests))

    async def write(self, write: Write) -> Result:
        request, place, repeat = write.request, write.place, write.repeat
        policy, planned = self.policy(write.tool), self._planned(write)
        # The person decided without knowing that the same write has since been left in doubt.
        if planned and repeat and repeat.is_in_doubt and write.warning not in ("", planned.warning):
            planned = None
        is_decided = planned is not None and planned.id in self._approvals.decisions
        if policy == "deny":
            return await self._unsent("Writes like this are not allowed.", request, fault="denied")
        if not is_decided and self._approvals.was_refused(request):
            return await self._refused("The user has already refused this write.", request)
        if not is_decided and policy == "allow" and repeat and not repeat.is_from_another_run:
            return await self._unsent(
                f"{write.warning} Do not repeat it.", request, is_write=not repeat.is_in_force
            )
        if planned:
            brief, request = planned.brief, planned.request if planned.rebased else request
            waits = not is_decided and (policy != "allow" or bool(brief and brief.why))
        elif shortage := self._shortage():
            return await self._unsent(shortage, request)
        elif await self._review.has_to_wait(write):
            waits, [brief] = True, await self._review.briefs([write])
        else:
            waits, brief = False, None
        intent = WriteIntended(
            place.node,
            place.index,
            planned.id if planned else write.id,
            write.tool,
            request,
            needs_approval=waits,
            warning=write.warning or (planned.warning if planned else ""),
            step=place.step,
            arguments=place.call.arguments if place.step else {},
            brief=brief,
            rebased=planned.rebased if planned else None,
        )
        return await self.carry_out(self._journal.record(intent), place)

    async def carry_out(self, intent: WriteIntended, place: Place) -> Result:
        """Sends the stored request itself, the one that an approver saw, or pauses for a decision."""
        request, decision = intent.request, self._approvals.decisions.get(intent.id)
        if decision is None and intent.needs_approval:
            if self._journal.entries[-1].event is not intent:  # Only later writes of the plan were decided.
                self._journal.record(intent)
            raise Paused
        if decision and not decision.approved:
            return await self._refused(f"The user refused this write. {decision.reason}".strip(), request)
        if self._may_have_left(intent):
            return await self._result(intent, Reply(error="treecall stopped before the reply came."), place)
        if (source := self._catalog.sources.get(request.source)) is None or self.policy(
            intent.tool
        ) == "deny":
            return await self._unsent(GONE, request, fault="denied")
        # What a person has approved gets its full time, however little the search has left.
        return await self._guarded(intent, place, source.timeout if decision else 0)

    async def _guarded(self, intent: WriteIntended, place: Place, least_seconds: float) -> Result:
        """Sends a write after a last look at its record.

        A write that was turned down for our own `If-Match` has had no effect, so it can be tried again.
        """
        tried: list[str] = []
        while True:
            seconds = max(self._journal.seconds_left, least_seconds)
            look = await self._guard.look(intent, place, seconds)
            if look.stale:
                # With nobody asked so far, only a conflict needs a person.
                waits = intent.id in self._approvals.decisions or look.stale.overwrites
                anew = replace(_anew(intent, look.stale), needs_approval=waits)
                if waits:
                    await self._renew_the_rest(place, seconds)
                return await self.carry_out(self._journal.record(anew), place)
            if look.obstacle:
                return await self._unsent(look.obstacle, intent.request)
            # A server that turns down the tag which it still gives does not mean that tag for writes.
            tag = "" if look.etag in tried else look.etag
            if (reply := await self._send(intent, tag, least_seconds)) is None:
                reason = "Another run of this conversation has sent it. Do not repeat it."
                return await self._unsent(reason, intent.request)
            tried.append(tag)
            if reply.status != _PRECONDITION_FAILED or not tag or len(tried) == _MOST_TAGS:
                return await self._result(intent, reply, place)
            self._journal.record(WriteWithheld(intent.id))
            self._journal.requests_left += 1

    async def _renew_the_rest(self, place: Place, seconds: float) -> None:
        """Finds the other approved rows whose records have been edited, so that a person is asked once."""
        rows, renewed = list(self._approvals.approved_to_come), {}
        needed = {need.write for row in (*rows, *self._approvals.undecided) for need in row.needs}
        for row in rows:
            if row.call is None or row.needs or row.id in needed:
                continue
            intent = WriteIntended(
                place.node,
                row.index,
                row.id,
                row.tool,
                row.request,
                True,
                brief=row.brief,
                rebased=row.rebased,
            )
            look = await self._guard.look(intent, replace(place, call=row.call), seconds)
            if look.obstacle:
                break
            if look.stale:
                renewed[row.id] = _anew(row, look.stale)
        if renewed:
            self._journal.record(WritesRenewed(renewed))

    async def _refused(self, reason: str, request: Request) -> Result:
        result = await self._unsent(reason, request, fault="refused")
        return replace(
            result, is_left_out=self.was_left_out(request) or any(self._approvals.approved_to_come)
        )

    async def _result(self, intent: WriteIntended, reply: Reply, place: Place) -> Result:
        tool = self._catalog.tools.get(intent.tool)
        note = note_on_left_out(tool, place.call.arguments) if tool and reply.ok else ""
        observed = await self._outcomes.observed(intent.request, reply, place, note)
        result = replace(observed, effect=reply.effect, is_write=True)
        if reply.effect == "unknown":
            return replace(
                result, observation=await self._outcomes.fitted(MAY_HAVE_HAPPENED + result.observation)
            )
        return result

    async def _send(self, intent: WriteIntended, tag: str, least_seconds: float) -> Reply | None:
        request = intent.request
        claim = Claim(self._journal, request, intent.brief.claim if intent.brief else 0)
        is_free = self.policy(intent.tool) == "allow" and intent.id not in self._approvals.decisions
        if not is_free and not await claim.take():
            return None
        if tag:
            request = request.model_copy(update={"headers": request.headers | {"If-Match": tag}})
        self._journal.requests_left -= 1
        seconds = max(self._journal.seconds_left, least_seconds)
        try:
            with before_departure(partial(self._log_departure, intent)):
                reply = await self._catalog.send(request, write=True, seconds=seconds)
        except SignInNeeded:
            if self._may_have_left(intent):  # It came back with a 401.
                self._journal.record(WriteWithheld(intent.id))
            await claim.give_back()
            raise
        if reply.effect == "failed":
            await claim.give_back()
        return reply

    def _planned(self, write: Write) -> PlannedWrite | None:
        return write.planned or next(self._approvals.planned(write.place.index, write.request), None)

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


def _anew(write: _Shown, stale: Stale) -> _Shown:
    """Renews a write whose record has changed. It gets a new id, as an approval was for the old record."""
    rebased = stale.arguments if stale.request != write.request else write.rebased
    return replace(
        write, id=new_id(), request=stale.request, warning=stale.warning, brief=stale.brief, rebased=rebased
    )


def _template(call: Call, needs: Sequence[Placeholder]) -> str:
    """Gives a call with placeholders as a text that every plan of a turn shares, however it numbers rows."""
    text = json.dumps([call.name, call.arguments], ensure_ascii=False, default=str)
    for one in needs:
        text = text.replace(one.text, f"{one.write}{one.path}")
    return text
