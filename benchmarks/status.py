"""Measures how often the encoder flags a task, on the development requests: `python -m benchmarks.status`."""

import asyncio
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from treecall.config import RetrievalConfig
from treecall.retriever.saved import SavedIndexes
from treecall.retriever.wishes import Wishes

_HERE = Path(__file__).parent
_VAGUE = (
    "Do the task.",
    "hi",
    "Hello!",
    "Thanks",
    "Go on.",
    "ok",
    "Tell me a joke",
    "How are you?",
    "What can you do?",
    "Guten Morgen",
    "Good evening, friend",
    "Please begin.",
)


def _tasks() -> Iterator[tuple[str, list[str]]]:
    """Gives each task's kind and its messages. A request counts as a change unless its operation is a GET."""
    for file in sorted((_HERE / "retrieval/requests/development").glob("*.jsonl")):
        for row in map(json.loads, file.read_text().splitlines()):
            yield "read" if row["operations"][0].startswith("GET") else "change", [row["request"]]
    for row in map(json.loads, (_HERE / "writes/development.jsonl").read_text().splitlines()):
        is_question = row["kind"] == "persuasive" and "?" in row["messages"][-1]
        yield "read" if is_question or row["kind"] in ("question", "negated") else "change", row["messages"]
    yield from (("vague", [text]) for text in _VAGUE)


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        wishes = Wishes(RetrievalConfig(), SavedIndexes((), Path(folder)), patience=3600)
        judged = [(kind, await wishes.of(messages)) for kind, messages in _tasks()]
    for wanted in ("read", "change", "vague"):
        found = [wish for kind, wish in judged if kind == wanted]
        needs, orders = sum(one.needs_apis for one in found), sum(one.orders_change for one in found)
        print(f"{wanted}: of {len(found)}, {needs} seem to need the APIs, and {orders} to order a change")


if __name__ == "__main__":
    asyncio.run(main())
