"""Works out the plan that takes a run back: for each record its opposite writes, the last change first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.log.events import Reversal, RowWrite
from treecall.runtime.tables.cells import Row, alike
from treecall.runtime.tables.listing import all_of
from treecall.runtime.undo.deleting import delete, is_writable
from treecall.runtime.undo.finding import Finder
from treecall.runtime.undo.grouping import Grouping, is_under
from treecall.runtime.undo.histories import RecordHistory
from treecall.runtime.undo.opposites import ChangedSince, Opposite, label_of, with_selectors
from treecall.runtime.undo.recreating import keeps_its_key, recreate
from treecall.runtime.undo.restoring import restore
from treecall.runtime.undo.sameness import holds_loosely, is_another
from treecall.runtime.undo.sent import SentWrite
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column

_MOST_URL_CHARS = 200
_NOT_KEPT = "Its old values were not kept."


@dataclass(frozen=True, slots=True)
class PlanPart:
    """A part is a reversal with its rows, which have no place in a plan yet."""

    reversal: Reversal
    rows: Sequence[RowWrite] = ()


async def plan(writes: Sequence[SentWrite], finder: Finder) -> list[PlanPart]:
    await (grouping := Grouping(finder)).take(writes)
    return await _Planner(grouping, writes, finder).parts()


class _Planner:
    def __init__(self, grouping: Grouping, writes: Sequence[SentWrite], finder: Finder) -> None:
        self._grouping = grouping
        self._finder = finder
        self._times = {write: time for time, write in enumerate(writes)}
        self._histories = grouping.histories
        self._inner: dict[RecordHistory, list[RecordHistory]] = {one: [] for one in self._histories}
        self._outer: dict[RecordHistory, list[RecordHistory]] = {one: [] for one in self._histories}
        by_values: dict[tuple[str, ...], list[RecordHistory]] = {}
        for one in self._histories:
            by_values.setdefault(one.address.values, []).append(one)
        for one in self._histories:
            for length in range(len(one.address.values) + 1):
                for other in by_values.get(one.address.values[:length], ()):
                    if is_under(one.address, other.address):
                        self._inner[other].append(one)
                        self._outer[one].append(other)
        self._changed_since: set[RecordHistory] = set()
        self._lost_keys = {
            (one.table.resource.source, conventions.kind_of(one.table.resource.noun), alike(key))
            for one in self._histories
            if one.deletion and one.deletion.is_sure and not keeps_its_key(one)
            if (key := one.latest.get(conventions.id_field(one.latest, one.table.resource.noun) or ""))
        }

    async def parts(self) -> list[PlanPart]:
        await all_of([self._fetch_ahead(one) for one in self._histories])
        parts = {one: await self._part(one) for one in sorted(self._histories, key=self._time, reverse=True)}
        for history in self._histories:
            self._take_along(history, parts)
        timed = [(self._time(history), part) for history, part in parts.items()]
        for write, reason in self._grouping.obstacles.items():
            timed.append(
                (self._times[write], PlanPart(Reversal(_label(write), (write.id,), obstacles=(reason,))))
            )
        for write, reason in self._grouping.idle.items():
            timed.append((self._times[write], PlanPart(Reversal(_label(write), (write.id,), action=reason))))
        return [part for _, part in sorted(timed, key=lambda pair: -pair[0])]

    async def _fetch_ahead(self, history: RecordHistory) -> None:
        """Reads a record early.

        Replies are remembered, so records can be read side by side before their turn.
        """
        if history.table.resource.get and not (history.creation and history.deletion):
            with suppress(InvalidCall):
                await self._finder.record_at(history.address, history.scope)

    def _time(self, history: RecordHistory) -> float:
        """Gives the time by which a record's reversal is ordered.

        A new record goes after what came to refer to it, and a renamed one after what is under it.
        """
        time = self._times[history.creation or history.writes[-1]]
        inner = self._inner[history] if history.has_moved else ()
        return min([time, *(self._time(one) - 0.5 for one in inner)])

    async def _part(self, history: RecordHistory) -> PlanPart:
        try:
            opposite = await self._opposite(history)
            rows = [with_selectors(row, history) for row in opposite.rows]
            for row in rows:
                self._finder.reader.reads.check(row.call)
        except InvalidCall as error:
            opposite, rows = Opposite(obstacles=[str(error)]), []
            if isinstance(error, ChangedSince):
                self._changed_since.add(history)
        reversal = Reversal(
            label_of(history),
            tuple(one.id for one in history.writes),
            opposite.action,
            tuple(opposite.obstacles),
            tuple(opposite.remarks),
            opposite.kind,
            wanted=opposite.wanted,
            unset=tuple(opposite.unset),
        )
        return PlanPart(reversal, rows)

    def _take_along(self, history: RecordHistory, parts: dict[RecordHistory, PlanPart]) -> None:
        """Has the deletion of a new record take back the writes under it that cannot be taken back alone."""
        if (part := parts.get(history)) is None or part.reversal.kind != "delete":
            return
        stuck = [one for one in self._inner[history] if one in parts and not parts[one].rows]
        stuck = [one for one in stuck if parts[one].reversal.obstacles]
        writes = [write for one in stuck for write in parts.pop(one).reversal.writes]
        parts[history] = PlanPart(replace(part.reversal, writes=(*part.reversal.writes, *writes)), part.rows)

    async def _opposite(self, history: RecordHistory) -> Opposite:
        deletion, reader = history.deletion, self._finder.reader
        if history.creation and deletion and deletion.is_sure:
            return Opposite("The run created it and deleted it again.")
        if any(one.creation and one.deletion and one.deletion.is_sure for one in self._outer[history]):
            return Opposite("The run deleted the new record that it was under.")
        if history.lacks_old_values and not history.creation and not history.latest:
            return await self._without_old_values(history)
        now = await self._now(history)
        if history.creation:
            if now is None:
                return Opposite("The record is not there.")
            if not self._changed_since.isdisjoint(self._inner[history]):
                raise ChangedSince("Somebody has changed a record under it since, so it is not deleted.")
            return delete(history, now, reader, has_own_children=self._has_written_under(history))
        if deletion and now is None:
            if any(one.deletion and not keeps_its_key(one) for one in self._outer[history]):
                raise InvalidCall(
                    "The run also deleted the record that it was under, whose key does not come back."
                )
            return await recreate(history, self._finder, lambda *given: self._is_gone(history, *given))
        if now is None:
            raise InvalidCall("The record is no longer there.")
        if deletion and deletion.is_sure:
            if _is_as_it_was(history, now):
                return Opposite("The record is there again.")
            raise InvalidCall("A record is at its address again, with other values, and is left alone.")
        return await restore(history, now, reader, lambda *given: self._is_gone(history, *given))

    async def _without_old_values(self, history: RecordHistory) -> Opposite:
        """Raises `InvalidCall` for lack of old values, unless a delete of unknown outcome never happened."""
        deletion = history.deletion
        if deletion and not deletion.is_sure and not history.changes and await self._now(history):
            return Opposite("The record is still there.")
        raise InvalidCall(_NOT_KEPT)

    async def _now(self, history: RecordHistory) -> Row | None:
        """Reads a record as it is now.

        Another record that has come to have its address is as good as none.
        """
        now = await self._finder.record_at(history.address, history.scope)
        if now is None or not is_another(history.latest, now.record, history.table.resource.noun):
            return now
        return now if history.deletion and keeps_its_key(history) else None

    def _has_written_under(self, history: RecordHistory) -> bool:
        """Says whether the run wrote under a record, and so may itself have raised a count in it."""
        others = (one.call for one in self._grouping.obstacles if one.call)
        is_above = any(history.address in (*call.above, call.own) for call in others)
        children = history.table.resource.children.values()
        return is_above or any(one.creation and one.table.resource in children for one in self._histories)

    def _is_gone(self, history: RecordHistory, column: Column, item: Any) -> bool:
        key = item.get(conventions.id_field(item)) if isinstance(item, dict) else item
        noun = column.reference.resource.noun if column.reference else conventions.without_id(column.name)
        is_reference = column.reference is not None or isinstance(item, dict)
        place = history.table.resource.source, conventions.kind_of(noun or column.name), alike(key)
        return is_reference and place in self._lost_keys


def _is_as_it_was(history: RecordHistory, now: Row) -> bool:
    """Says whether a record is as it was before the run.

    One that is only marked as deleted differs in a flag or a text that no update need take.
    """
    table, is_successor = history.table, is_another(history.latest, now.record, history.table.resource.noun)
    return all(
        holds_loosely(now.record.get(name), value)
        for name, value in history.original.items()
        if is_writable(table, name) or not (is_successor or keeps_its_key(history)) or isinstance(value, bool)
    )


def _label(write: SentWrite) -> str:
    return f"{write.request.method} {write.request.url[:_MOST_URL_CHARS]}"
