"""Tells when an answer gives one record's value as another's, which is how a small model misreads."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from treecall.planners.records import Record, has_its_own, quoted_fields, records_on, terms_of
from treecall.retriever.text import singular
from treecall.runtime import Node
from treecall.tools import Tool

_ABOUT_OTHERS = re.compile(r" (than|apart|except|besides|other|others|after|before|next|previous|same) ")
_MOST_SUSPECTS = 20
_QUOTED_CHARS = 200


@dataclass(frozen=True, slots=True)
class Mixup:
    hint: str
    in_hand: bool
    """A result has the right value, so no further call is needed."""
    field: str


def mixup(node: Node, task: str, tools: Mapping[str, Tool]) -> Mixup | None:
    """The task names a row of a list, and all that the answer quotes is from other records."""
    assert node.turn is not None
    asked, said = terms_of(task), terms_of(node.turn.text)
    records = [record for record in records_on(node.path, tools) if record.names]
    quoted = [(record, field) for record in records for field in quoted_fields(record, said, asked)]
    # An answer that brings in another record by name may be comparing, or following a link.
    if _ABOUT_OTHERS.search(asked) or any(
        one.named_in(said) and not one.named_in(asked) for one, _ in quoted
    ):
        return None
    read = {name for record, _ in quoted for name in record.names}
    subjects = [
        (row, name) for row in records if row.among and (name := row.named_in(asked)) and name not in read
    ]
    for subject, name in subjects[:_MOST_SUSPECTS]:
        known = {field for record in records if name in record.names for field in record.fields}
        for other, field in quoted[:_MOST_SUSPECTS]:
            told = (
                f"{_shown(other.fields[field])} is the {field} of {next(iter(other.names))}, not of {name}."
            )
            if other.among is subject.among and field in subject.fields and not other.named_in(asked):
                return Mixup(f"{told} The {field} of {name} is {_shown(subject.fields[field])}.", True, field)
            unread = field not in known and has_its_own(subject, field, tools)
            if unread and _is_passed_off(other, field, name, said, asked):
                return Mixup(told, False, field)
    return None


def _is_passed_off(other: Record, field: str, name: str, said: str, asked: str) -> bool:
    """A number from another kind of record is said of the subject, and the task never speaks of that kind."""
    before, named, _ = said.partition(terms_of(name))
    return (
        type(other.fields[field]) in (int, float)
        and bool(named)
        and not other.named_in(f"{before} ")
        and other.kind not in map(singular, asked.split())
    )


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:_QUOTED_CHARS]
