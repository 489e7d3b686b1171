"""Two engines note a guided run's questions. One answers from a lesson, and the other by a model."""

from typing import Literal

from llguidance import LLMatcher, LLTokenizer
from pydantic import BaseModel

from treecall.errors import ModelError
from treecall.learning.lessons.lesson import Lesson
from treecall.models.engines.embedded.grammar import grammar_of_gbnf
from treecall.models.engines.engine import Capabilities, Completion, Engine, Prompt, TokenCounter
from treecall.models.tokens import estimate_tokens
from treecall.runtime.guide import questions

About = Literal["intent", "table", "statement"]

_FORMS: list[tuple[questions.Form, About]] = [
    (questions.INTENT, "intent"),
    (questions.TABLE, "table"),
    (questions.OPERATION, "table"),
    (questions.SELECT, "statement"),
    (questions.CHANGE, "statement"),
]


class Question(BaseModel):
    about: About
    prompt: Prompt
    reply: str


class Dictation:
    """Answers a run's questions from a lesson. Where no reply fits, the run fails and says why."""

    name = "dictation"

    def __init__(self, lesson: Lesson) -> None:
        self.asked: list[Question] = []
        self._lesson = lesson

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(loads_weights=False, parses_calls=False, slots=1, table_adapter=self.name)

    async def complete(self, prompt: Prompt) -> Completion:
        lesson, about = self._lesson, _about(prompt)
        if any(one.about == about for one in self.asked):
            raise ModelError("the statement led to a dead end")
        replies = {"intent": "change" if lesson.is_change else "question", "table": lesson.chosen}
        reply = replies.get(about, lesson.reply)
        self.asked.append(Question(about=about, prompt=prompt, reply=reply))
        if about == "statement" and f"Table {lesson.chosen.split()[-1]}\n" not in prompt.messages[-1].content:
            raise ModelError("the table was not on offer")
        if (start := fitting_start(reply, prompt.grammar)) is not None:
            raise ModelError(
                "the table was not on offer" if about == "table" else f"the grammar ends at `{start}`"
            )
        return Completion(reply)

    async def token_counter(self) -> TokenCounter:
        return estimate_tokens

    async def start(self) -> None:
        """Does nothing, since there is nothing to load."""

    async def check(self) -> None:
        """Does nothing, since this engine can always serve."""

    async def aclose(self) -> None:
        """Does nothing, since this engine holds nothing."""


class Examination(Dictation):
    """Has a model answer a run's questions. A run that would go on without tables ends there."""

    def __init__(self, lesson: Lesson, student: Engine) -> None:
        super().__init__(lesson)
        self._student = student

    @property
    def capabilities(self) -> Capabilities:
        return self._student.capabilities

    async def complete(self, prompt: Prompt) -> Completion:
        about = _about(prompt)
        completion = await self._student.complete(prompt)
        self.asked.append(Question(about=about, prompt=prompt, reply=questions.text_of(completion)))
        return completion


def _about(prompt: Prompt) -> About:
    for form, about in _FORMS:
        if prompt.messages[0].content == form.instructions:
            return about
    raise ModelError("the task was not guided to its table")


def fitting_start(text: str, grammar: str) -> str | None:
    """Gives as much of a text as the grammar allows, or None if it allows the whole."""
    matcher, data = LLMatcher(LLTokenizer("byte"), grammar_of_gbnf(grammar), log_level=0), text.encode()
    taken = matcher.try_consume_tokens(list(data))
    return None if taken == len(data) and matcher.is_accepting() else data[:taken].decode(errors="ignore")
