"""Carries out a task that is about treecall itself: remembering, forgetting, recalling, and its changes.

Only the user's last message is read, and a fact is their very words. No model can store one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from treecall.compression.focus import Likeness
from treecall.errors import RequestError
from treecall.models.model import Model
from treecall.retriever.errands import Errand, ErrandKind
from treecall.retriever.wishes import Wishes
from treecall.runtime.calls.writes.requested import QuestionKind
from treecall.runtime.context.aliases import definition_in
from treecall.runtime.context.changes import changes_answer
from treecall.runtime.context.facts import MAX_FACT_CHARS, CallerFacts, Fact, are_shared
from treecall.runtime.context.judging import log_odds
from treecall.runtime.grounding.phrases import key_of, roots_in
from treecall.runtime.log.events import ResultTable, RunFinished
from treecall.runtime.log.journal import Journal
from treecall.runtime.programs.statement_calls import as_markdown

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[^\sa-z])|\n\s*")
_NOT_TYPED = re.compile(r"\A[^\w¿¡]|</\w+>")
"""A quotation begins with a mark, and a chat client puts a file's text between tags."""
_FURTHER_CLAUSE = re.compile(r"[,;:.?!\u2013\u2014-]\s|\b(?:and|then|so|but)\b", re.IGNORECASE)
_NEVER_SURE = re.compile(r"\b(?:remember|forget) to\b|\b(?:did|have) (?:I|we)\b", re.IGNORECASE)
"""The encoder hardly tells "What did I change?" from "What did you change?"."""
_TO_REMEMBER = re.compile(
    r"(?:(?:please|can you|could you|always),? )*"
    r"(?:remember|memori[sz]e|(?:keep|bear) in mind|from now on|(?:don't|do not) forget)\b"
    r"(?: this(?=\s*(?:[:.,]|$))| that\b)?[\s:,.]*",
    re.IGNORECASE,
)
"""This only trims the opening off a fact. A fact that opens in any other way keeps its opening."""
_OF_FORGETTING = (
    "please forget forgot stop remember remove erase delete clear memory fact thing told tell said say "
    "know mean everything anything"
)
_EVERYTHING = re.compile(r"\b(?:about me|you (?:know|remember)|memory|facts)\b", re.IGNORECASE)
"""A bare "forget everything I said" more likely gives up a task, and so erases nothing."""

_WANTS: dict[ErrandKind, tuple[str, str, str]] = {
    "remember": (
        "keep a fact in its own memory, for later conversations",
        "Remember that the hall is room 12",
        "Remember to book room 12",
    ),
    "forget": (
        "forget a fact that it was asked to remember",
        "Forget what I said about the hall",
        "Forget it, just cancel the booking",
    ),
    "recall": (
        "list the facts that it was asked to remember",
        "What have you memorized about me?",
        "What do you know about room 12?",
    ),
    "changes": (
        "list the changes that the assistant itself has made",
        "What did you alter on Monday?",
        "Which bookings were altered on Monday?",
    ),
}
"""Each errand has what it asks of an assistant, a message that asks for that, and one that does not."""

_ASKS_FOR_MORE = QuestionKind(
    "An assistant can remember, forget and list facts, and list its own changes. Does the user's message "
    "also ask it for anything else, such as a look-up or a change? Answer yes or no.",
    {
        "Remember that the hall is room 12 and book it for Monday": True,
        "Remember that I work on Mondays, Tuesdays and Fridays": False,
        "Forget what I said, which rooms are free?": True,
        "Keep in mind that Ana cleans the hall, and Bo locks it": False,
        "List what you changed and mail it to Ana": True,
        "What did you change yesterday and today?": False,
    },
)


@dataclass(frozen=True, slots=True)
class Done:
    ending: RunFinished
    has_more: bool = False
    """The message goes on with a task for the APIs."""


@dataclass(frozen=True, slots=True)
class Errands:
    journal: Journal
    wishes: Wishes
    likeness: Likeness
    model: Model
    keeps_facts: bool

    async def carry_out(self) -> Done | None:
        """Carries out the task if it is an errand, and gives None otherwise.

        Only a first sentence counts, since a later one may be pasted.
        """
        task = self.journal.task
        has_form = task.tools is not None or task.client_tools or task.answer_schema is not None
        if has_form or task.repairs or not task.own_words:
            return None
        said = task.own_words[-1].strip()
        first, *rest = _SENTENCE_END.split(said, maxsplit=1)
        if _NOT_TYPED.search(said) or (kind := await self._kind_of(first[:MAX_FACT_CHARS])) is None:
            return None
        is_mixed = await self._asks_for_more(first[:MAX_FACT_CHARS])
        with self.journal.clock_stopped():
            has_more = is_mixed or (bool(rest) and (await self.wishes.of(rest)).needs_apis)
        if has_more and kind in ("recall", "changes"):
            return None
        # Before a task, "forget that" is mostly about the conversation. A fact in a clause has no clear end.
        if is_mixed or (has_more and kind == "forget"):
            remark = "Your remembered facts are unchanged. To change them, ask in a message of its own."
            return Done(_answer(remark), has_more=True)
        if kind == "changes":
            return Done(await changes_answer(said, self.journal, self.likeness))
        if not self.keeps_facts:
            return Done(_gave_up("This service keeps no facts: its config says `facts: false`."), has_more)
        facts = CallerFacts(self.journal.store, task.access)
        if kind == "recall":
            return Done(_listing(await facts.all()))
        if kind == "forget":
            return Done(await _forget(first, facts))
        return Done(await self._remember(first if has_more else said, facts), has_more)

    async def _kind_of(self, sentence: str) -> ErrandKind | None:
        with self.journal.clock_stopped():
            errand = await self.wishes.errand_in(sentence)
        if errand is None and sentence.lower().startswith("remember that "):  # The encoder may be loading.
            errand = Errand("remember", is_sure=False)
        if errand is None or await self._forgets_no_fact(errand, sentence):
            return None
        if errand.is_sure and not _NEVER_SURE.search(sentence):
            return errand.kind
        wants, yes, no = _WANTS[errand.kind]
        instructions = f"Does the user's message ask the assistant to {wants}? Answer yes or no."
        question = QuestionKind(instructions, {no: False, yes: True, "Which rooms are free?": False})
        return errand.kind if await log_odds(question, sentence, self.journal, self.model) > 0 else None

    async def _forgets_no_fact(self, errand: Errand, sentence: str) -> bool:
        """Says whether a doubtful request to forget, say, a device matches no fact, and so is for an API."""
        if errand.kind != "forget" or errand.is_sure or not (about := _subject_of(sentence)):
            return False
        known = await CallerFacts(self.journal.store, self.journal.task.access).all()
        return not any(one.id in sentence or about & roots_in(str(one)) for one in known)

    async def _asks_for_more(self, sentence: str) -> bool:
        """Says whether a sentence has a task beside its errand. In doubt it has, so that no task is lost."""
        opening = _TO_REMEMBER.match(sentence)
        if not _FURTHER_CLAUSE.search(sentence, opening.end() if opening else 0):
            return False
        return await log_odds(_ASKS_FOR_MORE, sentence, self.journal, self.model) >= 0

    async def _remember(self, said: str, facts: CallerFacts) -> RunFinished:
        opening = _TO_REMEMBER.match(said)
        text = said[opening.end() :].rstrip("?") if opening else said
        if len(key_of(text)) < 2:
            return _question('I remember only your own words. Write the fact out: "Remember that ...".')
        outdated = [one for one in await facts.all() if _defines_the_same(str(one), text)]
        try:
            fact = await facts.add(text)
        except RequestError as error:
            return _gave_up(f"Nothing was remembered. {error}")
        outdated = [one for one in outdated if one.id != fact.id]
        await facts.forget(*(one.id for one in outdated))
        lines = [
            f"I will remember: {fact.in_an_answer}",
            *(f"That replaces: {one.in_an_answer}" for one in outdated),
        ]
        if are_shared(self.journal.task.access):
            lines.append("Your API key names no person, so this holds for everybody who uses that key.")
        return _answer("\n\n".join(lines))


async def _forget(said: str, facts: CallerFacts) -> RunFinished:
    """Forgets a fact only if it is the one that has all the words that were given."""
    if not (known := await facts.all()):
        return _answer("I remember nothing for you, so there is nothing to forget.")
    about = _subject_of(said)
    if not about and _EVERYTHING.search(said):
        await facts.forget(*(one.id for one in known))
        return _answer(f"I have forgotten all of your facts:\n\n{_bullets(known)}")
    fitting = [one for one in known if one.id in said]
    fitting = fitting or [one for one in known if about and about <= roots_in(str(one))]
    fitting = [one for one in fitting if _subject_of(str(one)) == about] or fitting
    if len(fitting) == 1:
        await facts.forget(fitting[0].id)
        return _answer(f"I have forgotten: {fitting[0].in_an_answer}")
    cause = "Several facts have those words" if fitting else "No fact has those words"
    advice = 'Say "Forget" and the words of one of these'
    return _question(f"{cause}, so I have forgotten nothing. {advice}:\n\n{_bullets(fitting or known)}")


def _defines_the_same(one: str, other: str) -> bool:
    first, second = definition_in(one), definition_in(other)
    return first is not None and second is not None and key_of(first.phrase) == key_of(second.phrase)


def _listing(facts: Sequence[Fact]) -> RunFinished:
    table = ResultTable(["id", "fact"], [[one.id, str(one)] for one in facts])
    text = (
        as_markdown(table) if facts else 'I remember nothing for you. Say "Remember that ..." to add a fact.'
    )
    return RunFinished("completed", "answered", text, result=table)


def _bullets(facts: Sequence[Fact]) -> str:
    return "\n".join(f"- {one.in_an_answer}" for one in facts)


def _answer(text: str) -> RunFinished:
    return RunFinished("completed", "answered", text)


def _question(text: str) -> RunFinished:
    return RunFinished("incomplete", "needs_input", text)


def _gave_up(text: str) -> RunFinished:
    return RunFinished("incomplete", "gave_up", text)


def _subject_of(text: str) -> frozenset[str]:
    """Gives the roots of a text's words, without those that only ask to forget."""
    return roots_in(text) - roots_in(_OF_FORGETTING)
