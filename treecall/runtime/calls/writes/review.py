"""Decides whether a write has to wait for a person, and works out what that person is told."""

import asyncio
import json
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from treecall.config.policies import Policy, stricter
from treecall.errors import ModelError
from treecall.models.model import Model
from treecall.retriever.text import summary
from treecall.runtime.calls.results import Place
from treecall.runtime.calls.writes.preview import Previewer, Sent
from treecall.runtime.calls.writes.repeats import Kind, Repeat, Repeats
from treecall.runtime.calls.writes.requested import (
    MOST_ARGUMENTS,
    MOST_CHARS,
    YesNoQuestion,
    questions,
    recent,
)
from treecall.runtime.log.conversations import OtherRuns
from treecall.runtime.log.events import (
    Brief,
    Consulted,
    Named,
    Placeholder,
    PlannedWrite,
    Preview,
    SavedTaskMatched,
)
from treecall.runtime.log.journal import Journal
from treecall.tools import Catalog, Request, Tool
from treecall.tools.files import files_in

_UNCHECKED = "It could not be checked whether the user asked for this"


def new_id() -> str:
    return f"write_{secrets.token_hex(12)}"


@dataclass(frozen=True, slots=True)
class Write:
    request: Request
    place: Place
    repeat: Repeat | None = None
    needs: tuple[Placeholder, ...] = ()
    """In a rehearsal, the write takes these values from earlier writes, and its request only names them."""
    planned: PlannedWrite | None = None
    """This is the planned write with placeholders that this write fills in."""
    id: str = field(default_factory=new_id)

    @property
    def tool(self) -> str:
        return self.place.call.name

    @property
    def warning(self) -> str:
        return self.repeat.warning if self.repeat else ""


class Review:
    def __init__(self, journal: Journal, catalog: Catalog, model: Model) -> None:
        self._journal = journal
        self._catalog = catalog
        self._model = model
        self._doubts: dict[str, str] = {}
        """This has the doubt about each checked request, which is empty if the user ordered it."""
        self._answers: dict[str, float] = {}
        self._others: OtherRuns | None = None
        self._repeats: dict[tuple[int, int, int], Repeats] = {}

    def policy(self, tool: str) -> Policy:
        task = self._journal.task
        policy = self._catalog.policy(tool, task.access.write_rules)
        if self._journal.recall(SavedTaskMatched):
            return "deny"
        # A person decides on a saved task's writes wherever a model would have, or nobody is watching.
        is_saved_and_asks = task.saved and (task.saved.always_asks or policy == "requested")
        if task.undoes or task.repairs or is_saved_and_asks:
            return stricter(policy, "ask")
        return policy

    async def as_write(self, request: Request, place: Place) -> Write:
        state = self._journal.state
        if (call := (place.node, place.index, len(state.open_results))) not in self._repeats:
            others = (await self._other_runs()).runs if self._journal.task.first_run else ()
            self._repeats = {call: Repeats(state, place, others)}
        tool = self._catalog.tools[place.call.name]
        repeat = self._repeats[call].of(request, tool, self._kind(tool), is_step=bool(place.step))
        return Write(request, place, repeat)

    async def has_to_wait(self, write: Write) -> bool:
        if (policy := self.policy(write.tool)) in ("ask", "deny"):
            return policy == "ask"
        if self._objection(write):
            return True
        if policy == "allow":
            return False
        if write.repeat or _elsewhere(write, await self._other_runs()):
            return True
        if (identity := write.request.identity) not in self._doubts:
            self._doubts[identity] = await self._doubt(write)
        return bool(self._doubts[identity])

    async def briefs(self, writes: Sequence[Write], reads_to_come: int = 0) -> list[Brief]:
        """Gives what an approver is told of each write.

        Reading records for the previews leaves enough requests for the writes and for `reads_to_come`.
        """
        self._others = None  # The run may have taken minutes to get here.
        others = await self._other_runs()
        previews = await self._previews(writes, others, len(writes) + reads_to_come)

        def brief(write: Write, preview: Preview) -> Brief:
            tool, request = self._catalog.tools[write.tool], write.request
            why = self._doubts.get(request.identity, "")
            if not why and self.policy(write.tool) != "ask":
                behind = "It comes after a write that waits, and has not been checked."
                why = self._objection(write) if write is writes[0] else behind
            names, changes, basis = preview
            files = filter(None, map(self._journal.state.files.get, files_in(request)))
            names += tuple(Named("file", file.id, str(file)) for file in files)
            elsewhere, claim = _elsewhere(write, others), others.next_claim(request)
            return Brief(summary(tool), why, names, changes, elsewhere, claim, basis)

        return await asyncio.to_thread(lambda: list(map(brief, writes, previews)))

    def _kind(self, tool: Tool) -> Kind:
        use = self._catalog.resources.use_of(tool)
        if tool.method in ("PUT", "PATCH") or (use and use.role == "update"):
            return "update"
        return "create" if use and use.role == "create" else "other"

    def _objection(self, write: Write) -> str:
        """Says why a write waits that its policy might let through."""
        if write.repeat and write.repeat.is_from_another_run:
            return "It repeats a write of this conversation."
        added = self._journal.state.open_turn
        if added and added.turn.guided and added.turn.guided.doubt:
            return added.turn.guided.doubt
        most = self._journal.task.budget.unasked_writes
        is_beyond = self._journal.state.approvals.unasked + write.place.rows_after >= most
        if is_beyond and not (write.repeat and self.policy(write.tool) == "allow"):
            return f"The run would make more than {most:,} writes that nobody has approved."
        return ""

    async def _doubt(self, write: Write) -> str:
        tool, arguments = self._catalog.tools[write.tool], write.place.call.arguments
        files = self._journal.state.files  # The user knows a file by its name.
        arguments = {
            key: files[str(one)].name if str(one) in files else one for key, one in arguments.items()
        }
        said = recent(self._journal.task.own_words)
        if not said or len(json.dumps(arguments, ensure_ascii=False)) > MOST_CHARS:
            return f"{_UNCHECKED}: the task or the request is longer than {MOST_CHARS:,} characters."
        if len(arguments) > MOST_ARGUMENTS:
            return f"{_UNCHECKED}: it has more than {MOST_ARGUMENTS} arguments."
        try:
            for question in questions(said, tool, arguments):
                if await self._odds(question) < question.least:
                    return f"The user does not seem to have asked for {question.about}."
        except ModelError as error:
            return f"{_UNCHECKED}: {error}."
        except TimeoutError:
            return f"{_UNCHECKED}: the model gave no verdict."
        return ""

    async def _odds(self, question: YesNoQuestion) -> float:
        """Asks the model a question only once, since the writes of a loop share most of their questions."""
        if question.text not in self._answers:
            async with asyncio.timeout(self._journal.seconds_left):
                await self._model.start()
                reply = await self._model.engine.complete(question.prompt)
            self._journal.record(Consulted("write", reply.text, reply.tokens))
            self._answers[question.text] = question.odds(reply)
        return self._answers[question.text]

    async def _other_runs(self) -> OtherRuns:
        self._others = self._others or await OtherRuns.of(self._journal)
        return self._others

    async def _previews(self, writes: Sequence[Write], others: OtherRuns, spared: int) -> list[Preview]:
        found = {at: one.place.preview for at, one in enumerate(writes) if one.place.preview is not None}
        found |= {at: Preview() for at, write in enumerate(writes) if write.needs}
        by_source = defaultdict[str, dict[int, Sent]](dict)
        for at, write in enumerate(writes):
            if at not in found:
                sent = Sent(self._catalog.tools[write.tool], write.request, write.place.call.arguments)
                by_source[write.request.source][at] = sent
        for source, own in by_source.items():
            previewer = Previewer(self._journal, self._catalog, source, spared)
            found.update(zip(own, await previewer.previews(list(own.values()), others.runs), strict=True))
        return [found[at] for at in range(len(writes))]


def _elsewhere(write: Write, others: OtherRuns) -> str:
    """Warns of a write like this one in another run of the conversation.

    A "yes" that is no approval may bring the waiting write again, changed by a comma.
    """
    like = "A write like it still waits in another run of this conversation; approve only one of them."
    return others.warning(write.request) or (like if write.tool in others.waiting_tools else "")
