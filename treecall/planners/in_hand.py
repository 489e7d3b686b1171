"""Tells when a result already holds what a task asks for, which a small model often fails to notice."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from treecall.compression.focus import Focus
from treecall.compression.question import Question
from treecall.compression.vocabulary import IDS
from treecall.planners.records import (
    Record,
    entry,
    has_its_own,
    kind_of,
    outputs_of,
    quoted_fields,
    records_on,
    terms_of,
)
from treecall.retriever.text import singular
from treecall.runtime import Node
from treecall.tools import Tool

_MORE_THAN_A_VALUE = re.compile(
    r" (and|then|also|plus|both|each|every|all|than|compare|versus|if|until|wait|once|after|other) "
)
_UNFINISHED = re.compile(r"pending|queued|running|started|processing|waiting|in.progress", re.IGNORECASE)
_ASKED_FOR = 0.65
"""A field that the task names, or has another word for. A likeness of spelling scores less."""


@dataclass(frozen=True, slots=True)
class InHand:
    node: Node
    """The step that brought it."""
    record: Record
    fields: tuple[str, ...]

    def question(self, task: str) -> str:
        """A row is set apart from its list. Which of its fields is meant is left to the model."""
        name = self.record.named_in(terms_of(task))
        row = f"{entry(name, self.record.fields)}\n" if name and self.record.among else ""
        return f"{row}Answer from that result: {task}"

    def is_given_by(self, answer: str, task: str) -> bool:
        return any(
            field in self.fields for field in quoted_fields(self.record, terms_of(answer), terms_of(task))
        )


def in_hand(node: Node, task: str, tools: Mapping[str, Tool]) -> InHand | None:
    """The task asks for one value of a record that it names, and a step on the node's path brought that."""
    asked = terms_of(task)
    if _MORE_THAN_A_VALUE.search(asked) or task.count("?") > 1:
        return None
    question = Question(Focus(task))
    named = [(step, one) for step in node.path for one in records_on([step], tools) if one.named_in(asked)]
    for step, record in reversed(named):
        others = [one for _, one in named if one.names.keys().isdisjoint(record.names)]
        fields = tuple(
            field
            for field in _asked_of(record, question, asked)
            # In "Graz, Austria", the country has the field too, but the city is meant.
            if not any(_comes_first(one, record, asked) and has_its_own(one, field, tools) for one in others)
        )
        if fields and not _is_unfinished(record) and not _only_leads_on(record, asked, tools):
            return InHand(step, record, fields)
    return None


def asked_outputs(tool: Tool, task: str) -> set[str]:
    """The fields of its reply that the task asks for."""
    question, asked = Question(Focus(task)), terms_of(task)
    return {field for field in outputs_of(tool) - {"name"} if _is_asked_for(field, question, asked)}


def _asked_of(record: Record, question: Question, asked: str) -> Iterator[str]:
    for field, value in record.fields.items():
        is_news = value not in (None, "", []) and terms_of(str(value)) not in asked
        if is_news and not isinstance(value, dict) and _is_asked_for(field, question, asked):
            yield field


def _is_asked_for(field: str, question: Question, asked: str) -> bool:
    """Every record has an id, which "the number of" does not ask for."""
    return terms_of(field) in asked if field in IDS else question.mentions(field) >= _ASKED_FOR


def _comes_first(one: Record, other: Record, asked: str) -> bool:
    first, second = (asked.find(terms_of(record.named_in(asked) or "")) for record in (one, other))
    return first < second


def _is_unfinished(record: Record) -> bool:
    """To read it again is to poll."""
    return any(isinstance(value, str) and _UNFINISHED.fullmatch(value) for value in record.fields.values())


def _only_leads_on(record: Record, asked: str, tools: Mapping[str, Tool]) -> bool:
    """The task speaks of a kind of thing that the API keeps inside this one, as a team does its members."""
    inside = {kind_of(tool) for tool in tools.values() if record.kind in map(singular, tool.path.split("/"))}
    return not (inside - {record.kind}).isdisjoint(map(singular, asked.split()))
