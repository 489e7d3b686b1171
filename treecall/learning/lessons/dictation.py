"""An engine that answers a guided run's questions from a lesson, and keeps the prompts that it was sent."""

from typing import Literal

from llguidance import LLMatcher, LLTokenizer
from pydantic import BaseModel

from treecall.errors import ModelError
from treecall.learning.lessons.lesson import Lesson
from treecall.models.engines.embedded.grammar import grammar_of_gbnf
from treecall.models.engines.engine import Capabilities, Completion, Prompt, TokenCounter
from treecall.models.tokens import estimate_tokens
from treecall.runtime.guide import questions

About = Literal["intent", "table", "statement"]

_ABOUT: dict[str, About] = {
    questions.INTENT.instructions: "intent",
    questions.TABLE.instructions: "table",
    questions.OPERATION.instructions: "table",
    questions.SELECT.instructions: "statement",
    questions.CHANGE.instructions: "statement",
}


class Question(BaseModel):
    about: About
    prompt: Prompt
    reply: str


class Dictation:
    """It has one lesson at a time. Where that has no reply that fits, the run fails with the reason."""

    name = "dictation"
    capabilities = Capabilities(loads_weights=False, parses_calls=False, slots=1, table_adapter="dictation")

    def __init__(self) -> None:
        self.asked: list[Question] = []
        self._lesson: Lesson | None = None

    def begin(self, lesson: Lesson) -> None:
        self._lesson, self.asked = lesson, []

    async def complete(self, prompt: Prompt) -> Completion:
        lesson, about = self._lesson, _ABOUT.get(prompt.messages[0].content)
        if lesson is None or about is None:
            raise ModelError("the task was not guided to its table")
        if any(one.about == about for one in self.asked):
            raise ModelError("the statement led to a dead end")
        replies = {"intent": "change" if lesson.is_change else "question", "table": lesson.chosen}
        self.asked.append(Question(about=about, prompt=prompt, reply=replies.get(about, lesson.reply)))
        reply = self.asked[-1].reply
        if about == "statement" and f"Table {lesson.chosen.split()[-1]}\n" not in prompt.messages[-1].content:
            raise ModelError("the table was not on offer")
        if (fitting := _fitting(reply, prompt.grammar)) is not None:
            raise ModelError(
                "the table was not on offer" if about == "table" else f"the grammar ends at `{fitting}`"
            )
        return Completion(reply)

    async def token_counter(self) -> TokenCounter:
        return estimate_tokens

    async def start(self) -> None:
        """There is nothing to load."""

    async def check(self) -> None:
        """It can always serve."""

    async def aclose(self) -> None:
        """It holds nothing."""


def _fitting(text: str, grammar: str) -> str | None:
    """Gives as much of a text as the grammar allows, or None if it allows the whole."""
    matcher, data = LLMatcher(LLTokenizer("byte"), grammar_of_gbnf(grammar), log_level=0), text.encode()
    taken = matcher.try_consume_tokens(list(data))
    return None if taken == len(data) and matcher.is_accepting() else data[:taken].decode(errors="ignore")
