"""Implements `treecall data tools`, which writes families of tools, each after a sample of earlier ones."""

import json
import logging
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path

from treecall.config import Config
from treecall.errors import ConfigError
from treecall.evaluation.running import each
from treecall.learning.data.rows import writing
from treecall.learning.synthesis.blueprints import Blueprint, as_document
from treecall.learning.synthesis.teacher import (
    FOLDER,
    Discarded,
    Teacher,
    discards,
    kept_replies,
    start_as,
    ways_out,
)
from treecall.learning.synthesis.tools.domains import Branch, new_domain, passages_of, subtree
from treecall.learning.synthesis.tools.writing import vary, write_sequel, write_tool
from treecall.models.model import Model
from treecall.runtime.serving.reloading import load_tools
from treecall.tools import Tool, signature

logger = logging.getLogger(__name__)

_FAMILY = 5
"""A domain has five tools.

Three are for its abilities, one follows on another, and one is for narrower abilities.
"""
_GENERATION = 8
"""This many families see the same buffer, so they can be written at once, and in any order."""
_BUFFER = 200
_SAMPLE_CHARS = 200
_MOST_TRIES = 3
"""This many families are tried for each one that would be needed if nothing were discarded."""


class Evolution:
    def __init__(self, teacher: Teacher, documented: Sequence[Tool], seed: int) -> None:
        self.tools: dict[str, Blueprint] = {}
        self.domains: list[Branch] = []
        self.discarded: Counter[str] = Counter()
        self._teacher = teacher
        self._seed = seed
        self._passages = passages_of(documented, seed)
        some = random.Random(seed).sample(documented, min(len(documented), _BUFFER))
        lines = sorted(map(signature, some), key=lambda line: len(line) > _SAMPLE_CHARS or "()" in line)
        self._first_samples = [line[:_SAMPLE_CHARS] for line in lines[: _GENERATION * _FAMILY]]
        self._buffer = self._first_samples
        self._known: list[str] = []

    async def grow(self, count: int, concurrency: int) -> None:
        done, made = 0, dict[int, tuple[Branch, list[Blueprint]]]()

        async def write(number: int) -> None:
            try:
                made[number] = await self._family(number)
            except Discarded as discarded:
                self.discarded[str(discarded)] += 1

        while len(self.tools) < count and done < _MOST_TRIES * -(-count // _FAMILY):
            if done % _GENERATION == 0:
                newest = list(self.tools.values())[-_BUFFER:]
                self._buffer = [*self._first_samples, *(tool.line for tool in newest)]
                self._known = [domain.name for domain in self.domains]
            batch = min(
                -(-(count - len(self.tools)) // _FAMILY), _GENERATION - done % _GENERATION, concurrency
            )
            await each(range(done, done + batch), write, concurrency)
            for number in sorted(made):
                self._admit(*made.pop(number), count)
            done += batch
            logger.info("%d of %d tools", len(self.tools), count)

    def _admit(self, domain: Branch, family: list[Blueprint], count: int) -> None:
        self.domains.append(domain)
        described = {tool.description.lower() for tool in self.tools.values()}
        for tool in family:
            if tool.name in self.tools or tool.description.lower() in described:
                self.discarded["writing tools: a duplicate"] += 1
            elif len(self.tools) < count:
                self.tools[tool.name] = tool
                described.add(tool.description.lower())

    async def _family(self, number: int) -> tuple[Branch, list[Blueprint]]:
        draw, family = random.Random(f"{self._seed} {number}"), list[Blueprint]()
        domain = await new_domain(self._teacher, number, self._passages, self._known, draw)
        for place in range(_FAMILY):
            try:
                if place == 3 and family:
                    family.append(await write_sequel(self._teacher, draw.choice(family), draw))
                    continue
                abilities = await subtree(self._teacher, domain, draw)
                tool = await write_tool(
                    self._teacher, domain.name, abilities, draw.choice(self._buffer), draw
                )
                family.append(await self._varied(tool, draw))
            except Discarded as discarded:
                self.discarded[str(discarded)] += 1
        return domain, family

    async def _varied(self, tool: Blueprint, draw: random.Random) -> Blueprint:
        for _ in range(draw.choice((0, 1, 1, 2))):
            try:
                tool = await vary(self._teacher, tool, draw)
            except Discarded as discarded:
                self.discarded[str(discarded)] += 1
        return tool


async def synthesize_tools(config: Config, out: Path, count: int, seed: int, concurrency: int) -> str:
    """Writes made-up tools to `out`. The sources of `config` are the documents, and its model the teacher."""
    async with aclosing((await load_tools(config))[0]) as catalog:
        documented = list(catalog.tools.values())
    if not documented:
        raise ConfigError("there are no API documents to start from; pass --openapi, or set `sources`")
    async with aclosing(Model(config.model)) as model:
        with writing(out) as file:
            teacher = Teacher(model, config, kept_replies(folder := config.data_dir / FOLDER))
            await start_as("teacher", model)
            evolution = Evolution(teacher, documented, seed)
            await evolution.grow(count, concurrency)
            if not evolution.tools:
                raise ConfigError(f"no tool came of it; {ways_out(folder)}. {discards(evolution.discarded)}")
            domains = [domain.outline() for domain in evolution.domains]
            json.dump(as_document(evolution.tools.values(), domains), file, indent=1)
    tools = evolution.tools.values()
    parameters = [schema for tool in tools for schema in tool.parameters.values()]
    nested = sum(one["type"] in ("array", "object") for one in parameters)
    constrained = sum("enum" in one or "minimum" in one for one in parameters)
    return "\n".join(
        [
            f"Wrote {len(tools):,} tools in {len({tool.domain for tool in tools}):,} domains. Of their "
            f"{len(parameters):,} parameters, {nested:,} are nested and {constrained:,} constrained.",
            discards(evolution.discarded),
            teacher.bill("The teacher"),
        ]
    )
