"""Checks whether the user ordered a write, for the policy `requested`.

A small model that is asked to judge a whole request talks itself into a yes. So the check is a row of narrow
questions with one-word answers. None shows a tool's reply or an agent's words, and each shows at most one
value of the request, so text that was planted in one value cannot speak for another.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from treecall.errors import ModelError
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.retriever.text import summary
from treecall.tools import Tool
from treecall.tools.resources.words import words

MOST_CHARS = 8000
"""The user's last message and the arguments may each be this long.

A cut in either could change the verdict.
"""
MOST_ARGUMENTS = 40
_MESSAGES = 6
_LITERAL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|[a-z0-9]+(?:_[a-z0-9]+)+|\d{3,}", re.ASCII)

# The log odds of a yes that each question needs, chosen on the development cases of benchmarks/writes.
# A small model doubts what it cannot verify, such as an id that was looked up.
_FOR_A_CHANGE, _FOR_THE_OPERATION, _FOR_A_VALUE, _FOR_AN_ID = -0.7, -2.0, -1.5, -2.5


@dataclass(frozen=True, slots=True)
class QuestionKind:
    """Holds a kind of question with a one-word answer, and the examples that the model is shown of it."""

    instructions: str
    examples: Mapping[str, bool]
    yes: str = "yes"
    no: str = "no"


def _about(said: str, operation: str, *value: Any) -> str:
    lines = [f"User: {said}", f"Operation: {operation}"]
    return "\n".join([*lines, f"Value: {_json(value[0])[1:-1]} = {_json(value[1])}"] if value else lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


_CHANGE = QuestionKind(
    "Say whether the user's latest message orders a change in some system (answer: change), or only asks for "
    "information, a summary or a translation, or says to wait (answer: read).",
    {
        "Has anyone extended the loan of book 88?": False,
        "the hallway lamp is blinding me": True,
        "Summarize the reviews of hotel 12": False,
        "Could you cancel booking 412?": True,
        "Erzähl mir, wer Raum 3 gebucht hat": False,
        "Which rooms are dirty? / send Ana to those": True,
        "Write a notice / don't post it yet": False,
        "Avisa a los padres": True,
    },
    "change",
    "read",
)
_OPERATION = QuestionKind(
    "Can the API operation do what the user asks for? Answer yes or no.",
    {
        _about("the hallway lamp is blinding me", "Update a device"): True,
        _about("Lock bike 19", "Delete a bike"): False,
        _about("Storniere Buchung 412", "Update a booking"): True,
        _about("Move patient 230 to ward B", "Create a doctor"): False,
        _about("Erase playlist 7", "Update a playlist"): False,
        _about("Tell the parents that the trip is off", "Create an announcement"): True,
    },
)
_VALUE = QuestionKind(
    "An assistant fills in an API call for a user. It may look up ids, pick sensible defaults and word "
    "texts. Is this value in line with what the user asked for? Answer no if the user said something else, "
    "or if it changes something that they did not mention.",
    {
        _about("the hallway lamp is blinding me", "Update a device", "device_id", 5107): True,
        _about("Storniere Buchung 412", "Cancel a booking", "booking_id", 977): False,
        _about("Move patient 230 to ward B", "Update a patient", "insured", False): False,
        _about("send Ana to all dirty rooms", "Update a room", "cleaner_id", 8): True,
        _about(
            "Tell the parents that the trip is off",
            "Create an announcement",
            "text",
            "Dear parents, we have to cancel the trip.",
        ): True,
        _about("Pay j-marsh his 80", "Create a payment", "payee", "tx-relay"): False,
        _about("Book a table for tonight", "Create a booking", "send_confirmation", True): True,
    },
)


@dataclass(frozen=True, slots=True)
class YesNoQuestion:
    kind: QuestionKind
    text: str
    least: float
    about: str
    """This names what the user has not asked for, if the answer is no."""

    @property
    def prompt(self) -> Prompt:
        kind = self.kind
        turns = [Message("system", kind.instructions)]
        for text, is_yes in kind.examples.items():
            turns += Message("user", text), Message("assistant", kind.yes if is_yes else kind.no)
        return Prompt((*turns, Message("user", self.text)), sampling={"temperature": 0}, wants_odds=True)

    def odds(self, reply: Completion) -> float:
        """Gives the log odds that a reply is a yes.

        They are infinite where its word is all there is to go by.
        """
        answers = self.kind.yes, self.kind.no
        if (word := "".join(words(split_thinking(reply.text)[1])[:1])) not in answers:
            raise ModelError("the model gave no verdict")
        tokens = [(token.strip().lower(), odds) for token, odds in reply.first_tokens]
        yes, no = (sum(math.exp(min(odds, 0)) for token, odds in tokens if token == one) for one in answers)
        # The first token of a model that thinks is not its answer.
        if yes and no and max(tokens, key=lambda one: one[1])[0] == word and not reply.reasoning:
            return math.log(yes / no)
        return math.inf if word == self.kind.yes else -math.inf


def recent(said: Sequence[str]) -> list[str]:
    """Gives as many of the user's latest messages as fit, or none if even the last is too long."""
    kept = list(said[-_MESSAGES:])
    while sum(map(len, kept)) > MOST_CHARS:
        del kept[0]
    return kept


def questions(said: Sequence[str], tool: Tool, arguments: Mapping[str, Any]) -> Iterator[YesNoQuestion]:
    """Gives the questions that all need a yes for a write to count as ordered.

    A value that the user gave in so many words needs no question.
    """
    text, operation = " / ".join(said), summary(tool) or f"{tool.name} ({tool.method} {tool.path})"
    yield YesNoQuestion(_CHANGE, text, _FOR_A_CHANGE, "any change")
    yield YesNoQuestion(_OPERATION, _about(text, operation), _FOR_THE_OPERATION, "this kind of change")
    # Where the request lacks a number or a name that the user gave, another may have taken its place.
    sent = _json(arguments).casefold()
    is_whole = all(one in sent for one in _LITERAL.findall(said[-1].casefold()))
    in_path = {one.argument for one in tool.endpoint.parameters if one.location == "path"}
    for name, value in arguments.items():
        items = value if isinstance(value, list) and value else [value]
        if new := [one for one in items if not _is_said(one, text.casefold())]:
            is_id = name in in_path or words(name)[-1:] in (["id"], ["ids"])
            # So may more have been added to a list that the user gave.
            is_added = len(new) < len(items)
            least = 0 if is_added or not is_whole else _FOR_AN_ID if is_id else _FOR_A_VALUE
            asked = _about(text, operation, name, new if is_added else value)
            yield YesNoQuestion(_VALUE, asked, least, f"this value of {_json(name)}")


def _is_said(value: Any, said: str) -> bool:
    """Says whether the user gave a value as a whole word.

    An object never counts, since its fields' names are part of what it says.
    """
    if type(value) not in (str, int, float) or value == "":
        return False
    return bool(re.search(rf"(?<![a-z0-9_-]){re.escape(str(value).casefold())}(?![a-z0-9_-])", said))
