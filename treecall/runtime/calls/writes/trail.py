"""Tracks what a run has done with each record so far: its latest read of it, and its own changes to it."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from treecall.runtime.calls.writes.basis import digest_of, field_for
from treecall.runtime.log.events import (
    ApprovalDecided,
    CallFinished,
    NodeAdded,
    ProgramCalled,
    RecordRead,
    WriteIntended,
)
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.mending import fields_of, path_of
from treecall.runtime.tree import Result
from treecall.tools import Request
from treecall.tools.resources.records import Record


class RecordTrail:
    """A trail follows the run's log, and looks at each event once."""

    def __init__(self, journal: Journal) -> None:
        self._entries = journal.entries
        self._read_to = 0
        self._intent: WriteIntended | None = None
        self._subject = ""
        """This identifies the runtime's own read of the record that the intent is for."""
        self._pauses = 0
        self._reads = defaultdict[str, dict[str, Result]](dict)
        """These are the reads that no write of the run has outdated, by path and request."""
        self._set = defaultdict[str, dict[str, tuple[str, int]]](dict)
        """By record and field, this has the digest that the open turn has sent, and after how many pauses."""
        self._written_below: set[str] = set()

    def last_read(self, read: Request) -> Result | None:
        self._follow()
        return self._reads[path_of(read)].get(read.identity)

    def has_written_below(self, read: Request) -> bool:
        """Says whether the open turn has acted on the record, or has changed what belongs to it."""
        self._follow()
        return path_of(read) in self._written_below

    def own_changes(self, subject: str, record: Record, changed: Collection[str]) -> set[str]:
        """Picks the fields that the open turn has set itself. After a pause, they must still be as set."""
        self._follow()
        return {
            name
            for name, (digest, pauses) in self._set[subject].items()
            if name in changed and (pauses == self._pauses or digest == digest_of(record[name]))
        }

    def _follow(self) -> None:
        for entry in self._entries[self._read_to :]:
            match entry.event:
                case NodeAdded():
                    self._set.clear()
                    self._written_below.clear()
                case ApprovalDecided():
                    self._pauses += 1
                case WriteIntended():
                    self._intent, self._subject = entry.event, ""
                case RecordRead(call=call):
                    self._subject = str(call)
                case ProgramCalled(result=result) | CallFinished(result=result) if result.request:
                    if result.changed_the_world and self._intent:
                        self._note_write(self._intent)
                    elif result.ok and not (result.is_write or result.repeats):
                        self._reads[path_of(result.request)][result.request.identity] = result
        self._read_to = len(self._entries)

    def _note_write(self, intent: WriteIntended) -> None:
        path, sent = path_of(intent.request), fields_of(intent.request)
        names = {one.field.partition(".")[0] for one in intent.brief.changes} if intent.brief else sent
        self._set[self._subject] |= {
            name: (digest_of(sent.get(field_for(name, sent) or "")), self._pauses) for name in names
        }
        self._written_below.update(_above(path))
        for outdated in (path, *_above(path)):
            self._reads.pop(outdated, None)


def _above(path: str) -> Iterator[str]:
    while (path := path.rpartition("/")[0]).count("/") > 2:
        yield path
