"""Tells when a result already holds what a task asks for, which a small model often fails to notice."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from treecall.compression.focus import Focus
from treecall.compression.relevance.question import Question
from treecall.compression.relevance.vocabulary import IDS
from treecall.planners.records import (
    Record,
    entry,
    has_its_own,
    kind_of,
    outputs_of,
    records_on,
    terms_of,
)
from treecall.planners.trouble import went_wrong
from treecall.retriever.text import singular
from treecall.runtime import Node
from treecall.tools import Tool

_MORE_THAN_A_VALUE = re.compile(
    r" (and|or|then|also|plus|both|each|every|all|than|compare|versus|other"
    r"|if|until|till|wait|poll|once|after|final) "
)
_UNFINISHED = re.compile(r"\w+ing|queued|started|in.progress", re.IGNORECASE)
_MOST_RECORDS = 20
_ASKED_FOR = 0.65
"""A field that the task names, or has another word for. A likeness of spelling scores less."""


@dataclass(frozen=True, slots=True)
class InHand:
    node: Node
    """The step that brought it."""
    hint: str


def in_hand(node: Node, task: str, tools: Mapping[str, Tool]) -> InHand | None:
    """The task asks for one value of a record that it names, and the path's last finding has that."""
    asked = terms_of(task)
    steps = [step for step in node.path if step.results and not went_wrong(step)]
    if not steps or _MORE_THAN_A_VALUE.search(asked) or task.count("?") > 1:
        return None
    question = Question(Focus(task))
    named = [(one, name) for one in records_on(steps, tools) if (name := one.named_in(asked))][:_MOST_RECORDS]
    for record in records_on(steps[-1:], tools):
        if not (name := record.named_in(asked)) or _is_unfinished(record):
            continue
        # In "Graz, Austria", the country has the field too, but the city is meant.
        before = [one for one, other in named if asked.find(terms_of(other)) < asked.find(terms_of(name))]
        rivals = [one for one in before if name not in one.names]
        fields = _asked_of(record, question, asked)
        if any(not any(has_its_own(one, field, tools) for one in rivals) for field in fields):
            if _only_leads_on(record, asked, tools):
                return None
            row = f"{entry(name, record.fields)}\n" if record.among else ""
            return InHand(steps[-1], f"{row}If that result is enough, answer now: {task}")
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


def _is_unfinished(record: Record) -> bool:
    """To read it again is to poll."""
    states = (str(record.fields.get(field)) for field in ("status", "state", "phase"))
    flags = (record.fields.get(field) for field in ("done", "ready", "finished"))
    return any(map(_UNFINISHED.fullmatch, states)) or any(flag is False for flag in flags)


def _only_leads_on(record: Record, asked: str, tools: Mapping[str, Tool]) -> bool:
    """The task speaks of a kind of thing that the API keeps inside this one, as a team does its members."""
    inside = {kind_of(tool) for tool in tools.values() if record.kind in map(singular, tool.path.split("/"))}
    return not (inside - {record.kind}).isdisjoint(map(singular, asked.split()))
