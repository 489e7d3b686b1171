"""Gives a model one small job at a time, and keeps its replies.

Every prompt follows from the seed and from earlier replies. So a command resumes by starting again: it meets
the same prompts, and pays only for those that are new.
"""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from treecall.config import Config
from treecall.errors import ConfigError, ContextOverflow, ModelError
from treecall.evaluation.lines import digest
from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.evaluation.variants import model_settings
from treecall.models.dialects.call_markup import json_problem, json_values, split_thinking
from treecall.models.engines.engine import Completion, Engine, Message, Prompt
from treecall.models.model import Model
from treecall.tools.schema.json_schema import Schema
from treecall.tools.schema.validators import local_validator

FOLDER = "synthesis"
"""This folder under `data_dir` holds what a command needs to resume."""
_REPLIES = "replies.jsonl"
_MOST_CAUSES = 30
_UNUSED_KEYS = ("threads", "slots", "dialect", "worked_example", "parallel_calls", "prompt_template", "date")
"""These keys set the speed, or word a run's prompts. No job's reply depends on them."""


class Discarded(Exception):
    """One domain, tool or dialogue came to nothing. The work goes on with the next."""

    def __init__(self, stage: str, cause: str) -> None:
        super().__init__(f"{stage}: {cause}")


@dataclass(frozen=True, slots=True)
class Job:
    """A job is one kind of prompt.

    Its instructions and examples never change, so a prefix cache reads them once.
    """

    name: str
    instructions: str
    examples: tuple[tuple[str, object], ...]
    max_tokens: int

    @property
    def opening(self) -> list[Message]:
        messages = [Message("system", f"{self.instructions} Reply in JSON.")]
        for asked, reply in self.examples:
            messages += [Message("user", asked), Message("assistant", json.dumps(reply))]
        return messages


def list_of(item: Schema, least: int, most: int) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


class _Metered(CachedEngine):
    def __init__(self, engine: Engine, cache: ModelCache, settings: object) -> None:
        super().__init__(engine, cache, settings)
        self.spent: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._counted: set[int] = set()

    async def complete(self, prompt: Prompt) -> Completion:
        completion = await super().complete(prompt)
        if id(completion) in self._counted:  # The cache keeps each reply, and gives the same one again.
            return completion
        self._counted.add(id(completion))
        tokens = completion.tokens
        self.spent[prompt.session or "judging answers"].update(
            calls=1, read=tokens.prompt - tokens.cached, written=tokens.completion
        )
        return completion


class Teacher:
    def __init__(self, model: Model, config: Config, cache: ModelCache) -> None:
        """Wraps the model's engine, so that from here on whoever asks `model` goes through the cache too."""
        self.model = model
        settings = {key: value for key, value in model_settings(config).items() if key not in _UNUSED_KEYS}
        self._engine = model.engine = _Metered(model.engine, cache, settings)
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def ask(self, job: Job, text: str, schema: Mapping[str, Any], seed: object, heat: float) -> Any:
        """Asks the model for a value that fits the schema. Raises `Discarded`."""
        opening = job.opening
        prompt = Prompt(
            (*opening, Message("user", text)),
            schema=schema,
            max_tokens=job.max_tokens,
            sampling={"temperature": heat, "top_p": 0.95, "seed": int(digest(seed), 16) % 2**31},
            session=job.name,
            fixed_messages=len(opening),
        )
        try:
            # Two who ask the same at once have to get one reply, or resuming would take another course.
            async with self._asking.setdefault(digest(job.name, text, seed), asyncio.Lock()):
                completion = await self._engine.complete(prompt)
        except ContextOverflow:
            raise Discarded(job.name, "the prompt is too long for the model") from None
        if completion.cut_off:
            raise Discarded(job.name, "the reply was too long")
        reply = next(json_values(split_thinking(completion.text)[1]), None)
        # Not every server holds a model to the schema.
        if not isinstance(reply, dict) or json_problem(reply) or not local_validator(schema).is_valid(reply):
            raise Discarded(job.name, "the reply does not fit its schema")
        return reply

    def bill(self, title: str) -> str:
        lines = [f"{title:28}{'calls':>8}{'tokens read':>14}{'written':>10}"]
        for job, spent in self._engine.spent.items():
            lines.append(f"  {job:26}{spent['calls']:8,}{spent['read']:14,}{spent['written']:10,}")
        return "\n".join(lines)


async def start_as(role: str, model: Model) -> None:
    """Starts a model, and names its role in any error, since the config's keys may come from a flag."""
    try:
        await model.engine.start()
    except ModelError as error:
        raise ModelError(f"the {role}: {error} (or that key of --{role}, if you pass it)") from error


def kept_replies(folder: Path) -> ModelCache:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot make {folder}: {error.strerror}; set another data_dir") from error
    return ModelCache(folder / _REPLIES)


def ways_out(folder: Path) -> str:
    return f"try another --teacher or --seed; if you have mended this teacher, delete {folder / _REPLIES}"


def discards(causes: Counter[str]) -> str:
    lines = [f"{count:8,} {cause}" for cause, count in causes.most_common(_MOST_CAUSES)]
    return "\n".join(["Discarded:", *lines]) if lines else "Nothing was discarded."
