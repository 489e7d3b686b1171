"""Works out what a run is told beside its task, or that it has to ask who the person is."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from treecall.errors import RequestError
from treecall.models.model import Model
from treecall.retriever import Retriever
from treecall.runtime.calls.writes.requested import QuestionKind
from treecall.runtime.context.aliases import aliases_in
from treecall.runtime.context.facts import CallerFacts, Fact, are_shared
from treecall.runtime.context.judging import log_odds
from treecall.runtime.grounding.phrases import Said, roots_in
from treecall.runtime.log.events import Alias, Asker, RunFinished, SelfAsked
from treecall.runtime.programs.requests import Requests
from treecall.runtime.suiting import MOST_CHARS
from treecall.tools import Tool
from treecall.tools.auth.personal import SignInNeeded
from treecall.tools.resources import people

if TYPE_CHECKING:
    from treecall.runtime.context.selves import Self, Selves
    from treecall.runtime.scenes import Scenes

_CHARS_OF_FACTS = 6000
_CHARS_OF_A_NAME = 200
_CHARS_FOR_OTHER_SOURCES = 4000
"""Up to this length, a source's instructions are shown although none of its tools was offered at first."""
_TOOLS, _BEST_TOOLS, _MOST_SOURCES = 10, 5, 3
_CLEARLY_NO = -1.0

_NEEDS_THE_SPEAKER = QuestionKind(
    "To do what the user asks, does an assistant have to know which user of the system they are? Answer no "
    "if the message names the user, or is about the whole organization. Answer yes or no.",
    {
        "Which bookings are mine?": True,
        "How many rooms does my hotel have?": False,
        "Assign room 12 to me": True,
        "I am ana.lopez, list my shifts": False,
        "What do I have to do today?": True,
    },
)


class WhoIsAsking(Exception):
    """The run cannot go on until the person has said who they are at a source."""

    def __init__(self, ending: RunFinished) -> None:
        self.ending = ending


@dataclass(frozen=True)
class Briefing:
    requests: Requests
    retriever: Retriever
    model: Model
    scenes: Callable[[], "Scenes"]
    instructions: str
    facts: Sequence[Fact]
    keeps_facts: bool

    def instructions_beside(self, offered: Collection[str]) -> str:
        """Gives the operator's instructions, with those of the sources that the caller may use."""
        catalog, access = self.requests.catalog, self.requests.journal.task.access
        texts = {
            name: f"About {name}: {source.instructions}"
            for name, source in catalog.sources.items()
            if source.instructions and access.reaches(name)
        }
        if sum(map(len, texts.values())) > _CHARS_FOR_OTHER_SOURCES:
            in_use = {catalog.tools[name].source for name in offered if name in catalog.tools}
            texts = {name: text for name, text in texts.items() if name in in_use}
        return "\n\n".join(filter(None, [self.instructions, *texts.values()]))

    def note(self, asker: Asker) -> str:
        """Says who is asking, for a model that writes its own calls. It is empty if nothing is known."""
        person = self.requests.journal.task.access.person
        lines = [f"The user is {_quoted(person[:_CHARS_OF_A_NAME])}."] if person else []
        for source, fields in asker.records.items():
            record = ", ".join(f"{name} = {_quoted(value)}" for name, value in fields.items())
            lines.append(f'At {source}, "me" is the user with {record}.')
        offered = {tool.source for tool in self.requests.offer.first}
        if shared := [name for name in self._shared_sources if name in offered]:
            lines.append(
                f"Calls to {', '.join(shared)} use a shared account. "
                "What they say of the current user is about that account, and not about this user."
            )
        if facts := self._facts_to_show():
            lines += ["The user has asked you to remember:", *(f"- {one}" for one in facts)]
        return "\n".join(["(About the user:", *lines, ")"]) if lines else ""

    def aliases(self, text: str) -> tuple[Alias, ...]:
        """Gives the phrases of the task that stand for a name. A person's own outrank the operator's."""
        access, sources = self.requests.journal.task.access, self.requests.catalog.sources
        own = [one.instructions for name, one in sources.items() if access.reaches(name)]
        texts = list(filter(None, [self.instructions, *own, *map(str, self.facts)]))
        return aliases_in(text, texts) if texts and len(text) <= MOST_CHARS else ()

    async def asker(self) -> Asker:
        """Looks the person up if the task speaks of them. Raises `WhoIsAsking` and `SignInNeeded`."""
        journal = self.requests.journal
        text, facts, asked = journal.task.in_one_line, self.facts, journal.task.self_asked
        if len(text) > MOST_CHARS:
            return Asker()
        remark = earlier_task = ""
        if asked and (fact := await self._take_reply(text, asked)):
            text = earlier_task = asked.task
            facts = [fact, *facts]
            remark = f"I will remember: {fact.in_an_answer}" if self.keeps_facts else ""
        text = Said(text).text
        with journal.clock_stopped():
            places = await self.retriever.wishes.oneself_in(text)
            tools = await self._tools_for(text) if places else []
        found: dict[str, Self] = {}
        for source in self._sources_with_users(tools)[:_MOST_SOURCES]:
            try:
                if own := await self._selves.at(source, facts):
                    found[source] = own
            except SignInNeeded:
                if source == tools[0].source:  # The task may well do without any other.
                    raise
        if tools and tools[0].source not in found and await self._is_worth_asking(text, tools):
            raise self._question(SelfAsked(tools[0].source, text))
        return Asker(
            task=earlier_task,
            aliases=self.aliases(text),
            places=tuple(places),
            names={source: one.name for source, one in found.items()},
            records={source: one.fields for source, one in found.items()},
            shared=self._shared_sources if places else (),
            remark=remark,
        )

    @property
    def _shared_sources(self) -> tuple[str, ...]:
        """Names the sources that are called with an account that is not the named person's own."""
        access, sources = self.requests.journal.task.access, self.requests.catalog.sources
        shared = (name for name, one in sources.items() if access.reaches(name) and not one.is_personal)
        return () if access.person is None else tuple(shared)

    @cached_property
    def _selves(self) -> "Selves":
        from treecall.runtime.context.selves import Selves  # The SQL parser is slow to import.

        return Selves(self.requests, self.scenes().looks(self.requests))

    async def _take_reply(self, reply: str, asked: SelfAsked) -> Fact | None:
        """Remembers the name that the person has replied with. None means that the reply is a new task."""
        from treecall.runtime.context.selves import name_in

        journal = self.requests.journal
        if not (name := name_in(reply, asked.source)) or asked.source not in self.requests.catalog.sources:
            return None
        if await self._selves.known_as(name, asked.source, is_given=True) is None:
            if len(name.split()) > 1 and (await self.retriever.wishes.of([reply])).needs_apis:
                return None
            raise self._question(asked, "I could not find exactly one user of that name. ")
        if self.keeps_facts:
            try:
                return await CallerFacts(journal.store, journal.task.access).add(name, asked.source)
            except RequestError as error:
                raise WhoIsAsking(RunFinished("incomplete", "gave_up", str(error))) from None
        return Fact(id="", text=name, source=asked.source, created=0)

    async def _tools_for(self, text: str) -> list[Tool]:
        """Gives the tools that suit a task, the best first."""
        task = self.requests.journal.task
        if task.tools is None:
            return [hit.tool for hit in await self.retriever.search(text, _TOOLS, task.access.limit)]
        return list(filter(None, map(self.requests.catalog.tools.get, task.tools)))

    def _sources_with_users(self, tools: Sequence[Tool]) -> list[str]:
        tables = self.requests.tables
        return [
            one
            for one in dict.fromkeys(tool.source for tool in tools)
            if people.users_of(tables, one) or people.current_user_operation(tables, one)
        ]

    async def _is_worth_asking(self, text: str, tools: Sequence[Tool]) -> bool:
        """Says whether to ask who the person is: only if the task may need it and a reply can be found."""
        journal, tables, source = self.requests.journal, self.requests.tables, tools[0].source
        task = journal.task
        if are_shared(task.access):  # One person's reply would become everybody's "me".
            return False
        if task.client_tools or task.answer_schema is not None or people.users_of(tables, source) is None:
            return False
        best = [tool for tool in tools[:_BEST_TOOLS] if tool.source == source]
        if not any(people.has_people(table) for table in map(tables.of_tool, best) if table):
            return False
        return await log_odds(_NEEDS_THE_SPEAKER, text, journal, self.model) > _CLEARLY_NO

    def _question(self, asked: SelfAsked, cause: str = "") -> WhoIsAsking:
        self.requests.journal.record(asked)
        text = f"{cause}Who are you at {asked.source}? Reply with your user name or email address there."
        return WhoIsAsking(RunFinished("incomplete", "needs_input", text))

    def _facts_to_show(self) -> list[Fact]:
        """Gives all of the facts if they fit, and otherwise those that share most words with the task."""
        task = self.requests.journal.task
        facts = [one for one in self.facts if one.source is None or task.access.reaches(one.source)]
        if sum(len(str(one)) for one in facts) <= _CHARS_OF_FACTS:
            return facts
        words = roots_in(" ".join(task.own_words[-2:])[-MOST_CHARS:])
        room, kept = _CHARS_OF_FACTS, set()
        for fact in sorted(facts, key=lambda one: (-len(roots_in(str(one)) & words), -one.created)):
            if (room := room - len(str(fact))) >= 0:
                kept.add(fact.id)
        return [one for one in facts if one.id in kept]


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
