"""Asks the model to guess which operation a task needs.

A user says "who's working on it", and a document "get an issue". The model bridges that better than an
encoder, even when the path that it writes does not exist.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Message, Prompt
from treecall.tools import Tool
from treecall.tools.resources.paths import nouns, parse

_MAP_CHARS = 1800
_MESSAGES, _MESSAGE_CHARS = 3, 1000
_TITLE_CHARS = 200
_OPERATION = re.compile(r"\W*(GET|POST|PUT|PATCH|DELETE) +(\S+?)\W*?(?::? +(.*))?")
_INSTRUCTIONS = (
    "For each task, write the HTTP API operation that does it: "
    "its method, its path, and its title in English."
)
_EXAMPLES = {
    "Which room is Ms. Ortiz's class in?": "GET /classes/{id}: Get a class",
    "Lisa hat gekündigt, bitte austragen.": "DELETE /employees/{id}: Delete an employee",
    "How many bikes are out right now?": "GET /rentals: List rentals",
    "Push my dentist visit to Friday": "PATCH /appointments/{id}: Update an appointment",
    "Pon una reseña de cinco estrellas al libro 88": "POST /books/{id}/reviews: Create a review of a book",
}


@dataclass(frozen=True, slots=True)
class Guess:
    method: str
    title: str

    @classmethod
    def read(cls, reply: str) -> Self | None:
        lines = (line.strip() for line in split_thinking(reply)[1].splitlines())
        found = next(filter(None, (_OPERATION.fullmatch(line[: 2 * _TITLE_CHARS]) for line in lines)), None)
        return cls(found[1], (found[3] or found[2])[:_TITLE_CHARS]) if found else None


def guess_prompt(messages: Sequence[str], resources: str) -> Prompt:
    """Writes the prompt for a guess. Only the task differs by run, so the rest stays in the prefix cache."""
    half = _MESSAGE_CHARS // 2
    recent = (m if len(m) <= 2 * half else f"{m[:half]} ... {m[-half:]}" for m in messages[-_MESSAGES:])
    turns = [Message("system", _INSTRUCTIONS)]
    for task, operation in _EXAMPLES.items():
        turns += Message("user", task), Message("assistant", operation)
    asked = f"The next task is for an API with these resources:\n{resources}\n\nTask: " + "\n".join(recent)
    return Prompt((*turns, Message("user", asked)), sampling={"temperature": 0})


def resource_map(tools: Iterable[Tool]) -> str:
    """Writes a line for each resource, with those below it. Those with the most operations get room first."""
    weights = defaultdict[tuple[str, str], float](float)
    for top, *below in filter(None, (nouns(parse(tool.path).route) for tool in tools)):
        weights[top, ""] += 1
        for depth, segment in enumerate(below, 1):
            weights[top, segment] += 1 / depth
    tree, size = defaultdict[str, list[str]](list), 0
    for top, segment in sorted(weights, key=lambda key: -weights[key]):
        if (size := size + len(segment or top) + 2) > _MAP_CHARS:
            break
        tree[top] += [segment] if segment else []
    return "\n".join(f"/{top}: {', '.join(below)}".removesuffix(": ") for top, below in tree.items())
