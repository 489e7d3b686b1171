"""Implements `treecall data dialogues`, which plots, plays, verifies and writes dialogues."""

import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from treecall.config import Config, parse_config
from treecall.errors import ConfigError
from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.evaluation.running import OpenRuntime, each
from treecall.evaluation.variants import model_settings
from treecall.learning.data.commands import Order, harvesting
from treecall.learning.data.examples import Harvest
from treecall.learning.data.model_verification import judged_by
from treecall.learning.synthesis.blueprints import Blueprint, read_blueprints
from treecall.learning.synthesis.dialogues.assistant import Assistant
from treecall.learning.synthesis.dialogues.complexity import FIRST_LEVEL, Complexity, Student
from treecall.learning.synthesis.dialogues.mistakes import Pupil
from treecall.learning.synthesis.dialogues.openings import Opening
from treecall.learning.synthesis.dialogues.playing import PlayedExchange, Stage
from treecall.learning.synthesis.dialogues.plots import MIX, Plots
from treecall.learning.synthesis.dialogues.remixing import Remixer
from treecall.learning.synthesis.dialogues.simulated_tools import SimulatedTools
from treecall.learning.synthesis.dialogues.verification import Verifier
from treecall.learning.synthesis.teacher import (
    FOLDER,
    Discarded,
    Teacher,
    discards,
    kept_replies,
    start_as,
    ways_out,
)
from treecall.models.engines.embedded.files import adapter_hash
from treecall.models.model import Model

logger = logging.getLogger(__name__)

_ROUND = 64
"""Complexity changes after this many dialogues. The number is fixed, so concurrency changes no outcome."""
_UNGUIDED_ROUND = 2048
_MOST_REQUESTS = 12


@dataclass(frozen=True, slots=True)
class DialogueRecipe:
    tools: Path
    teacher: Config
    count: int
    kinds: Sequence[str]
    """These kinds take turns. If none is given, they are all that the student can be served."""
    seed: int
    agree: int
    samples: int
    finish: float
    verifies: bool
    unverified: Path | None
    student: Student | None
    mistakes: int
    """The config's model tries each step this many times."""
    remix: int
    """This many more rows are made of each first turn."""
    minutes: float | None
    concurrency: int


class _Production:
    def __init__(
        self,
        recipe: DialogueRecipe,
        kinds: Sequence[str],
        plots: Plots,
        stage: Stage,
        verifier: Verifier | None,
    ) -> None:
        self.tried, self.kept, self.discarded = Counter[str](), Counter[str](), Counter[str]()
        self._recipe = recipe
        self._kinds = kinds
        self._plots = plots
        self._stage = stage
        self._verifier = verifier
        self._deadline = time.monotonic() + 60 * (recipe.minutes or float("inf"))
        self._played: dict[int, tuple[list[PlayedExchange], bool]] = {}
        self._openings: list[tuple[Opening, bool]] = []
        self._complexity: Complexity | None = None
        self._pupil: Pupil | None = None

    async def run(
        self, harvest: Harvest, unverified: Harvest | None, complexity: Complexity | None, pupil: Pupil | None
    ) -> None:
        self._complexity, self._pupil, count = complexity, pupil, self._recipe.count
        size = _ROUND if complexity else _UNGUIDED_ROUND
        for start in range(0, count, size):
            await each(range(start, min(start + size, count)), self._play, self._recipe.concurrency)
            for number in sorted(self._played):
                exchanges, passed = self._played.pop(number)
                for exchange in exchanges:
                    for one in filter(None, [unverified, harvest if passed else None]):
                        await one.add(exchange.tree)
                if self._recipe.remix and (opening := Opening.of(exchanges[0], self._plots.named)):
                    self._openings.append((opening, passed))
                first = exchanges[0].path[0]
                # The loss on a question or a refusal is mostly that on its wording.
                row = harvest.example(exchanges[0].tree, first) if passed and first.results else None
                if complexity and row:
                    await complexity.measure(self._kind(number), row)
            if complexity:
                complexity.adjust()

    async def remix(self, remixer: Remixer, harvest: Harvest, unverified: Harvest | None) -> None:
        times, played = self._recipe.remix, self._openings
        trees = remixer.remixes([opening for opening, passed in played if passed], times)
        while some := list(islice(trees, _ROUND)):
            if self._pupil:
                await each(some, self._pupil.branch, self._recipe.concurrency)
            for tree in some:
                await harvest.add(tree)
        if unverified:
            for tree in remixer.remixes([opening for opening, _ in played], times):
                await unverified.add(tree)

    def report(self) -> str:
        kinds = ", ".join(f"{kind} {self.kept[kind]:,} of {tried:,}" for kind, tried in self.tried.items())
        late = " The time was up." if self.tried.total() < self._recipe.count else ""
        kept = f"Kept {self.kept.total():,} of {self.tried.total():,} dialogues: {kinds}.{late}"
        return f"{kept}\n{discards(self.discarded)}"

    def _kind(self, number: int) -> str:
        return self._kinds[number % len(self._kinds)]

    async def _play(self, number: int) -> None:
        if time.monotonic() > self._deadline:
            return
        kind, (rounds, place) = self._kind(number), divmod(number, len(self._kinds))
        nth = rounds * self._kinds.count(kind) + self._kinds[:place].count(kind)
        levels = self._complexity.levels if self._complexity else {}
        level, outcome = levels.get("single" if kind == "no-tool" else kind, FIRST_LEVEL), "kept"
        try:
            plot = self._plots.plot(kind, nth, level)
            exchanges = await self._stage.play(plot)
            self._played[number] = exchanges, False
            if self._verifier:
                await self._verifier.verify(plot, exchanges)
            if self._pupil:
                for exchange in exchanges:
                    await self._pupil.branch(exchange.tree)
            self._played[number] = exchanges, True
            self.kept[kind] += 1
        except Discarded as discarded:
            self.discarded[outcome := str(discarded)] += 1
        self.tried[kind] += 1
        done, count = self.tried.total(), self._recipe.count
        logger.info("%d of %d dialogues, %d kept (%s, %s)", done, count, self.kept.total(), kind, outcome)


async def synthesize_dialogues(order: Order, recipe: DialogueRecipe, open_runtime: OpenRuntime) -> str:
    blueprints, config = read_blueprints(recipe.tools), order.config
    async with aclosing(Model(config.model)) as student:
        dialect = await student.dialect(once_tuned=True)
    most_calls = {"json": config.model.parallel_calls, "toolllama": 1}.get(student.dialect_name, 8)
    kinds = _kinds(
        recipe.kinds, programs=config.programs and dialect.programs != "never", most_calls=most_calls
    )
    plots = Plots(blueprints, recipe.seed, most_calls, recipe.finish)
    folder, unjudged = config.data_dir / FOLDER, replace(order, judge=None)
    async with AsyncExitStack() as stack:
        harvest = await stack.enter_async_context(harvesting(unjudged, verifies=recipe.verifies))
        unverified = None
        if recipe.unverified:
            beside = replace(unjudged, examples=recipe.unverified, pairs=None)
            unverified = await stack.enter_async_context(harvesting(beside, verifies=False))
        complexity = await Complexity.of(recipe.student, folder) if recipe.student else None
        cache, pupil = kept_replies(folder), None
        if recipe.mistakes:
            await stack.enter_async_context(aclosing(learner := Model(config.model)))
            await learner.engine.start()
            known_by = model_settings(config) | {"adapter": adapter_hash(config.model.adapter)}
            pupil = Pupil(CachedEngine(learner.engine, cache, known_by), harvest, recipe.mistakes)
        cast = _cast(order, recipe, student.dialect_name, blueprints, open_runtime, cache)
        stage, verifier, teacher = await stack.enter_async_context(cast)
        production = _Production(recipe, kinds, plots, stage, verifier if recipe.verifies else None)
        await production.run(harvest, unverified, complexity, pupil)
        # The student is tried on other remixes than those that it was tuned on.
        remixer = Remixer(blueprints, stage.tools, most_calls, recipe.seed + bool(pupil))
        await production.remix(remixer, harvest, unverified)
        if not production.kept.total():
            raise ConfigError(f"no dialogue was left to write; {ways_out(folder)}. {production.report()}")
    lines = [production.report(), teacher.bill("The teacher")]
    lines += [verifier.judge.bill("The judge")] if verifier.judge is not teacher else []
    lines += [complexity.report()] if complexity else []
    lines += [f"Without verification, there are {unverified.kept.total():,} examples."] if unverified else []
    return "\n".join([*lines, harvest.report()])


def _kinds(asked: Sequence[str], *, programs: bool, most_calls: int) -> list[str]:
    barred = {} if programs else {"program": "it needs `programs`, and the dialect native or code"}
    if most_calls < 2:
        barred["parallel"] = "it needs model.parallel_calls above 1, and a dialect other than toolllama"
    for kind, fix in barred.items():
        if kind in asked:
            raise ConfigError(f"the student could not be served the kind `{kind}`; {fix}")
        if not asked:
            logger.warning("The kind `%s` is left out: %s", kind, fix)
    return [kind for kind in asked or MIX if kind not in barred]


@asynccontextmanager
async def _cast(
    order: Order,
    recipe: DialogueRecipe,
    dialect: str,
    blueprints: Sequence[Blueprint],
    open_runtime: OpenRuntime,
    cache: ModelCache,
) -> AsyncIterator[tuple[Stage, Verifier, Teacher]]:
    named = {one.name: one for one in blueprints}
    async with AsyncExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="treecall-")))
        settings = _settings(order.config, recipe, dialect, scratch)
        runtime = await stack.enter_async_context(
            open_runtime(settings, lambda real: SimulatedTools(real, named, lambda: teacher))
        )
        teacher: Teacher = Teacher(runtime.model, recipe.teacher, cache)
        await start_as("teacher", runtime.model)
        await runtime.model.start()
        judge = teacher
        if order.judge:
            model = await stack.enter_async_context(aclosing(Model(order.judge)))
            judge = Teacher(model, order.config.model_copy(update={"model": order.judge}), cache)
            await start_as("judge", model)
        stage = Stage(runtime, Assistant(teacher, recipe.agree, recipe.samples))
        yield stage, Verifier(judge, judged_by(judge.model, scratch)), teacher


def _settings(student: Config, recipe: DialogueRecipe, dialect: str, scratch: Path) -> Config:
    """Configures a runtime that offers and shows what the student's would, with the teacher as its model."""
    # The replies are made up, so no call changes anything or needs approval.
    source = {"name": "synthesized", "openapi": str(recipe.tools.absolute()), "read_only": ["POST /*"]}
    budget = {"observation_tokens": student.budget.observation_tokens, "tool_calls": _MOST_REQUESTS}
    own = {"sources": [source], "budget": budget | {"seconds": 86_400}, "retrieval": {"examples": 0}}
    model = recipe.teacher.model.model_copy(update={"dialect": dialect, "prompt_template": None})
    shared = {name: getattr(student, name) for name in ("read_reply", "programs", "compression")}
    return parse_config(own).model_copy(update={"model": model, "data_dir": scratch, **shared})
