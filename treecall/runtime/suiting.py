"""Decides whether a task is one to ground in tables, before any is read or the SQL parser is imported."""

import asyncio
from collections.abc import Sequence

from treecall.retriever import Retriever
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.programs.requests import Requests
from treecall.tools import Tool
from treecall.tools.resources.words import stem, words

MOST_CHARS = 1000
"""A longer message is a text to work on, and more than one statement's worth."""


async def suits_the_guide(requests: Requests, retriever: Retriever) -> bool:
    """Says whether to guide a task. Small talk, long texts, files and a client's tools are not guided."""
    task, tables = requests.journal.task, requests.tables
    if task.client_tools or task.files or task.tools == () or len(task.own_words[-1]) > MOST_CHARS:
        return False
    nouns = await asyncio.to_thread(lambda: {one.noun for one in tables.resources if tables.can_read(one)})
    said = set(map(stem, words(task.own_words[-1])))
    is_follow_up = task.last_step or task.self_asked
    if not nouns or is_follow_up or any(stem(noun.rpartition("_")[2]) in said for noun in nouns):
        return bool(nouns)
    return (await retriever.wishes.of(task.own_words)).needs_apis


def names_something(requests: Requests, offered: Sequence[Tool]) -> bool:
    """Says whether a task has what looks like a name, and some of its tools have tables to find that in."""
    text = next(reversed(requests.journal.task.own_words), "")
    has_names = len(text) <= MOST_CHARS and bool(Said(text).literals)
    return has_names and any(map(requests.catalog.resources.use_of, offered))
