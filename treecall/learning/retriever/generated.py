"""Has the configured model write queries for each tool. Its replies are kept, so a repeat costs nothing."""

import re
from collections.abc import Sequence
from contextlib import aclosing

from treecall.config import Config
from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.evaluation.running import each
from treecall.evaluation.variants import model_settings
from treecall.learning.retriever.pairs import Pair
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.choice import engine_for
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.progress import showing_progress
from treecall.retriever.text import arguments, summary
from treecall.tools import Tool

_QUERIES_A_REPLY = 3
_AT_ONCE = 32
_FIELDS = 10
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d+[.)])\s+")
_INSTRUCTIONS = (
    "For each API operation, write three different things that a user who has never seen the API might "
    "ask for, which this very operation does. Use everyday words, one request a line."
)
_EXAMPLES = (
    Message(
        "user", "PATCH /appointments/{id}: Update an appointment\nArguments: start, doctor, status, note"
    ),
    Message("assistant", "Push my dentist visit to Friday\nCancel booking 311\nHand my 3 pm over to Dr. Lee"),
    Message("user", "GET /classes/{id}: Get a class\nReturns: name, room, teacher, size"),
    Message(
        "assistant", "Which room is Algebra II in?\nWho teaches class 12?\nHow big is my chemistry course?"
    ),
)


async def generated_pairs(config: Config, tools: Sequence[Tool], count: int) -> list[Pair]:
    """Generates up to `count` queries for each tool."""
    written: dict[Tool, list[str]] = {}
    config.data_dir.mkdir(parents=True, exist_ok=True)
    cache = ModelCache(config.data_dir / "generated-queries.jsonl")
    async with aclosing(CachedEngine(engine_for(config.model), cache, model_settings(config))) as engine:
        await engine.start()
        with showing_progress("Writing queries", len(tools)) as report:

            async def write(tool: Tool) -> None:
                attempts = range(-(-count // _QUERIES_A_REPLY))
                replies = [await engine.complete(_prompt(tool, attempt)) for attempt in attempts]
                written[tool] = list(dict.fromkeys(line for one in replies for line in _queries(one)))[:count]
                report(len(written))

            await each(tools, write, engine.capabilities.slots or _AT_ONCE)
    return [Pair(query, frozenset([tool.name]), "generated") for tool in tools for query in written[tool]]


def _prompt(tool: Tool, attempt: int) -> Prompt:
    fields = dict.fromkeys(path.rpartition(".")[2] for path in tool.outputs)
    label, names = (
        ("Returns", list(fields)) if fields and not tool.is_write else ("Arguments", list(arguments(tool)))
    )
    operation = (
        f"{tool.method} {tool.path}: {summary(tool) or tool.name}\n{label}: {', '.join(names[:_FIELDS])}"
    )
    return Prompt(
        (Message("system", _INSTRUCTIONS), *_EXAMPLES, Message("user", operation)),
        sampling={"temperature": 1 if attempt else 0, "seed": attempt},
    )


def _queries(reply: Completion) -> list[str]:
    lines = split_thinking(reply.text)[1].splitlines()[: -1 if reply.cut_off else None]
    # A line that ends in a colon introduces the others.
    return [query for line in lines if (query := _BULLET.sub("", line).strip()) and not query.endswith(":")]
