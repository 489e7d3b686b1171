"""Turns verified lessons into training rows, in the very prompts that a guided run sends."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from treecall.learning.lessons.classroom import Played
from treecall.learning.lessons.dictation import About, Question
from treecall.models.engines.embedded.chat import template_message
from treecall.runtime.guide.questions import as_shots

_SHARE_TAUGHT: dict[About, float] = {"table": 0.6, "statement": 1}
"""This share of each kind of question is taught. Rows cost by their length, and statements teach the most."""
_SHARE_WITH_AN_EXAMPLE = 0.1


def rows_of(played: Sequence[Played]) -> Iterator[dict[str, Any]]:
    """Yields the rows of one API's lessons. Some statements are shown another as an example, as in a run."""
    verified = [one for one in played if not one.problem]
    for one in verified:
        lesson = one.lesson
        random = Random(lesson.task + lesson.sql)
        for question in taught_in(one):
            if random.random() >= _SHARE_TAUGHT[question.about]:
                continue
            others = [
                (other.lesson.task, other.lesson.reply)
                for other in verified
                if other.lesson.chosen == lesson.chosen
                and other.lesson.task != lesson.task
                and _stands_alone(other)
            ]
            is_shown = others and question.about == "statement" and random.random() < _SHARE_WITH_AN_EXAMPLE
            shots = [random.choice(others)] if is_shown else []
            yield row_of(one, question, shots)


def taught_in(played: Played) -> list[Question]:
    """Gives the questions worth teaching, which the choice of a table unfit for the task is not."""
    adapted = (one for one in played.questions if one.prompt.wants_adapter)
    return [one for one in adapted if not (played.lesson.choice and one.about == "table")]


def row_of(played: Played, question: Question, shots: Sequence[tuple[str, str]] = ()) -> dict[str, Any]:
    return {
        "prompt": _messages(question, shots),
        "completion": _reply(question.reply),
        "task": played.lesson.task,
    }


def pair_of(played: Played, question: Question, failed: str) -> dict[str, Any]:
    sides = {"chosen": _reply(question.reply), "rejected": _reply(failed)}
    return {"prompt": _messages(question), **sides, "task": played.lesson.task}


def _stands_alone(played: Played) -> bool:
    return played.lesson.ending == "result" and not played.lesson.follows


def _messages(question: Question, shots: Sequence[tuple[str, str]] = ()) -> list[dict[str, Any]]:
    *opening, last = question.prompt.messages
    return list(map(template_message, (*opening, *as_shots(shots), last)))


def _reply(text: str) -> list[dict[str, str]]:
    return [{"role": "assistant", "content": text}]
