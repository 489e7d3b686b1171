"""Finds the saved task that a new task asks for in the very same words. Anything less goes to the model."""

import hashlib
import re
from typing import Any

import sqlalchemy as sa

from treecall.errors import RequestError
from treecall.runtime.log.events import SavedCall, Task
from treecall.runtime.log.journal import Journal
from treecall.runtime.saved import records
from treecall.runtime.saved.definition import MAX_QUESTION, Definition
from treecall.runtime.saved.records import SavedTask
from treecall.runtime.saved.store_tables import saved_tasks
from treecall.tools import Catalog

_VALUE = re.compile(r"[0-9]{1,18}|[^\W_][\w.-]*[/@_][\w./@-]*[^\W_]")
"""Only a whole number, or a name such as acme/billing, cannot be a word that changes the question."""
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|\b[0-9]+\b""")
_UNIT = r"(?:minute|hour|day|week|month|quarter|year)s?\b"
"""A date may have been worked out from the number before one of these, and not show it."""


def wording_of(text: str) -> str:
    """Gives a digest that two questions share if they differ in no more than case, spacing and values."""
    words = (
        re.sub(r"[^/@]+", "\0", one) if _VALUE.fullmatch(one) else one.casefold() for one in _words(text)
    )
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:32]


async def matching_call(journal: Journal, catalog: Catalog) -> SavedCall | None:
    task = journal.task
    if not _stands_alone(task):
        return None
    asked, access = task.requests[-1], task.access

    def find(db: sa.Connection) -> list[tuple[SavedTask, dict[str, Any]]]:
        found = []
        for one in records.visible(db, access, saved_tasks.c.wording == wording_of(asked)):
            is_meant = not one.needs.writes and (one.is_own(access) or one.needs.is_impersonal)
            if is_meant and (given := _arguments_in(asked, one)) is not None:
                found.append((one, given))
        own = [pair for pair in found if pair[0].is_own(access)]
        return [pair for pair in own or found if not _has_just_failed(db, pair[0], task)]

    found = await journal.store.transact(find)
    if len(found) != 1:
        return None
    from treecall.runtime.saved import binding  # The SQL parser is slow to import.

    ((saved, given),) = found
    tools = (catalog.tools.get(name) for name in saved.needs.tools)
    if not all(tool and access.allows(tool) and not tool.is_write for tool in tools):
        return None
    try:
        values = binding.values_for(saved.definition, given, journal.local_time(journal.entries[0].at).date())
        calls = binding.calls_for(saved.definition, values)
    except RequestError:
        return None
    author = "" if saved.is_own(access) else saved.author_name or "the operator"
    return SavedCall(
        saved.id, saved.name, calls, saved.needs.tools, values, always_asks=True, shared_by=author
    )


def _stands_alone(task: Task) -> bool:
    """Says whether a task has no instructions, files or earlier messages that could change its meaning."""
    has_context = len(task.conversation) > 1 or task.files or task.continues or task.repairs
    has_form = task.tools is not None or task.client_tools or task.answer_schema is not None
    return not has_context and not has_form and len(task.requests[-1]) <= MAX_QUESTION


def _has_just_failed(db: sa.Connection, saved: SavedTask, task: Task) -> bool:
    last = records.runs_of(db, saved.id, task.access, 1)
    return bool(last) and last[0].status == "failed" and last[0].created > saved.updated


def _arguments_in(asked: str, saved: SavedTask) -> dict[str, Any] | None:
    """Gives the values in which the task differs from the question, or None if it differs in more."""
    definition, given = saved.definition, {}
    old, new = _words(definition.question), _words(asked)
    if len(old) != len(new):
        return None
    for before, now in zip(old, new, strict=True):
        if before == now:
            continue
        names = [name for name, one in definition.arguments.items() if str(one.default) == before]
        if before.casefold() == now.casefold() and not names and not _VALUE.fullmatch(before):
            continue
        # The value must have done one job in the statement, and have left no other trace in it.
        is_traced = all(step.sql and before not in step.sql for step in definition.steps)
        is_alike = (
            _VALUE.fullmatch(before) and _VALUE.fullmatch(now) and before.isdecimal() == now.isdecimal()
        )
        if not (is_alike and is_traced and len(names) == 1 and old.count(before) == 1):
            return None
        is_a_span = re.search(rf"\b{re.escape(before)}\s+{_UNIT}", definition.question, re.IGNORECASE)
        if is_a_span or _parts(before) & _other_values(definition, names[0]):
            return None
        given[names[0]] = now
    return given


def _other_values(definition: Definition, name: str) -> set[str]:
    """Gives the words and numbers in a task's literals, and in its other arguments' defaults and dates."""
    texts = [found for step in definition.steps for found in _LITERAL.findall(step.text)]
    for other, argument in definition.arguments.items():
        if other != name and argument.relative:
            texts += [argument.relative, re.sub("%.", " ", argument.format)]
        elif other != name:
            texts.append(str(argument.default))
    return _parts(" ".join(texts))


def _parts(text: str) -> set[str]:
    return {one.lstrip("0") for one in re.findall(r"[^\W_]+", text.casefold())}


def _words(text: str) -> list[str]:
    return text.strip().rstrip("?.! ").split()
