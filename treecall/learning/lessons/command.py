"""Implements `treecall learn`, which makes lessons from a source's live records, and keeps those that run."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from pydantic import BaseModel

from treecall.config import Config
from treecall.errors import ConfigError
from treecall.evaluation.lines import Lines, digest
from treecall.learning.data.rows import writing
from treecall.learning.lessons.classroom import Classroom, Played
from treecall.learning.lessons.exams import Exam
from treecall.learning.lessons.lesson import Lesson
from treecall.learning.lessons.sampling import Drawn, draw
from treecall.learning.lessons.wording import worded
from treecall.learning.synthesis.teacher import Discarded, Teacher, discards
from treecall.progress import showing_progress
from treecall.runtime.grounding.samples import is_plain_list
from treecall.runtime.prompting.lessons import SOLVED, Solved, file_for
from treecall.tools.resources.tables import Tables

_MOST_TABLES = 40
_LEAST_ROWS = 2
_SHARE_HELD_OUT, _MOST_HELD_OUT = 0.2, 40


class _Drawings(BaseModel):
    key: str
    drawn: list[Drawn]


class _Verdict(BaseModel):
    key: str
    played: Played | None = None
    cause: str = ""
    """This says why the lesson was discarded, if it was."""


@dataclass(frozen=True, slots=True)
class Learned:
    taught: list[Played]
    held_out: list[Played]
    report: str


class Learning:
    def __init__(self, classroom: Classroom, teacher: Teacher, folder: Path, count: int, seed: int) -> None:
        self._classroom = classroom
        classroom.keep_to_records()
        self._runtime = classroom.runtime
        self._verdicts = Lines(folder / "verdicts.jsonl", _Verdict)
        self._teacher = teacher
        self._drawings = Lines(folder / "drawn.jsonl", _Drawings)
        self._count = count
        self._seed = seed

    async def learn(self, source: str) -> Learned:
        discarded: Counter[str] = Counter()
        lessons = self._runtime.examples.lessons
        lessons.solved = []
        verified = await self._verified(source, await self._drawn(source), discarded)
        if not verified:
            return Learned(
                [], [], f"{source}: no task could be made from its records.\n{discards(discarded)}"
            )
        Random(self._seed).shuffle(verified)
        spared = min(round(_SHARE_HELD_OUT * len(verified)), _MOST_HELD_OUT)
        held_out, taught = verified[:spared], verified[spared:]
        before = await self.examine(held_out, "Trying held-out tasks without examples")
        tables = self._runtime.catalog.tables()
        examples = [_as_example(one, source, tables) for one in verified]
        lessons.solved = examples[spared:]
        after = await self.examine(held_out, "Trying them with examples")
        lines = [
            f"{source}: {len(verified):,} tasks were verified. {discards(discarded)}",
            f"Of {len(held_out)} held-out tasks, {before} were solved before, and {after} with examples.",
        ]
        file = file_for(source, self._runtime.config.data_dir)
        if after < before:
            lines.append("The examples did harm, and are not kept.")
            if file.exists():
                lines.append(f"Those that were kept earlier stay in use, unless you delete {file}.")
        else:
            with writing(file) as stream:
                stream.write(SOLVED.dump_json(examples).decode())
            lines.append(f"They are kept as examples in {file}. Delete that file to do without them.")
        return Learned(taught, held_out, "\n".join(lines))

    async def examine(self, lessons: Sequence[Played], label: str) -> int:
        solved = 0
        with showing_progress(label, len(lessons)) as show:
            for done, known in enumerate(lessons, 1):
                solved += Exam(known, await self._classroom.examine(known.lesson)).is_solved
                show(done)
        return solved

    async def _drawn(self, source: str) -> list[Drawn]:
        """Draws a source's statements, and keeps them, so that a resumed command has the same ones."""
        resources = [one for one in self._runtime.catalog.resources.of_source(source) if is_plain_list(one)]
        key = digest(source, self._count, self._seed, [one.identity for one in resources])
        if known := next((one.drawn for one in self._drawings.found if one.key == key), None):
            return known
        # The tables with most operations are those that an API is mostly about.
        resources.sort(key=lambda one: -len(one.operations) - len(one.children))
        each: list[list[Drawn]] = []
        with showing_progress("Reading tables", len(resources := resources[:_MOST_TABLES])) as show:
            for done, resource in enumerate(resources, 1):
                scene = await self._classroom.scene()
                view = await scene.enter(resource)
                if view.sample.size >= _LEAST_ROWS:
                    random = Random(f"{self._seed} {resource.name}")
                    each.append(await asyncio.to_thread(draw, view, scene, self._count, random))
                show(done)
        drawn = list(filter(None, chain.from_iterable(zip_longest(*each))))[: self._count]
        await self._drawings.add(_Drawings(key=key, drawn=drawn))
        return drawn

    async def _verified(self, source: str, drawn: Sequence[Drawn], discarded: Counter[str]) -> list[Played]:
        """Words and verifies the statements. Verdicts are kept, since records may change before a resume."""
        verified, known = [], {one.key: one for one in self._verdicts.found}
        with showing_progress("Wording and verifying tasks", len(drawn)) as show:
            for done, one in enumerate(drawn, 1):
                if (key := digest(source, one.sql, self._seed, self._teacher.model.name)) not in known:
                    known[key] = await self._verdict(key, one)
                    await self._verdicts.add(known[key])
                if played := known[key].played:
                    verified.append(played)
                else:
                    discarded[known[key].cause] += 1
                show(done)
        return verified

    async def _verdict(self, key: str, drawn: Drawn) -> _Verdict:
        try:
            played = await self._checked(await worded(drawn, self._teacher, self._seed))
        except Discarded as cause:
            return _Verdict(key=key, cause=str(cause))
        # A run is not seen to read what an earlier one has sampled.
        tools = sorted({*played.tools, *drawn.tools})
        return _Verdict(key=key, played=played.model_copy(update={"tools": tools}))

    async def _checked(self, lesson: Lesson) -> Played:
        """Plays a lesson. A statement that is mended or doubted does not fit its words, and is discarded."""
        played = await self._classroom.play(lesson)
        if played.problem:
            raise Discarded("running", played.problem.partition("`")[0][:60].strip())
        if played.doubt or played.statement != lesson.reply:
            raise Discarded("running", "the words do not fit the statement")
        # Words that mean `deactivate` would teach a model to delete, so the teacher has to read them alike.
        if lesson.is_change:
            read_back = await self._classroom.examine(lesson, self._teacher.model.engine)
            if not Exam(played, read_back).is_solved:
                raise Discarded("reading back", "the words lead to another change")
        return played


def _as_example(played: Played, source: str, tables: Tables) -> Solved:
    lesson = played.lesson
    name = lesson.chosen.split()[-1].rpartition(".")[2]
    table = tables.named(name, source)[0].resource.identity
    return Solved(task=lesson.task, sql=lesson.reply, choice=lesson.chosen, table=table, tools=played.tools)


def sources_to_learn(config: Config, names: Sequence[str]) -> list[str]:
    if not (config.model.is_guided and config.sql):
        raise ConfigError(
            "only guided runs use what is learned; set `model.profile: small`, with no `adapter`"
        )
    known = {one.name: one for one in config.sources}
    for name in names:
        if name not in known:
            raise ConfigError(f"there is no source `{name}`; name one of: {', '.join(known)}")
        if known[name].is_personal:
            raise ConfigError(
                f"each caller sees their own records of `{name}`, so none can be an example for all"
            )
    if not (chosen := list(names) or [name for name, one in known.items() if not one.is_personal]):
        raise ConfigError(
            "there is no source with credentials of its own to learn from; add one to the config"
        )
    return chosen
