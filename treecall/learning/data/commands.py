"""Implements the `treecall data` commands that make data. Each returns its report."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from treecall.config import Config, ModelConfig, PlannerConfig
from treecall.config.service import StoreConfig
from treecall.errors import ConfigError
from treecall.evaluation.running import OpenRuntime, each
from treecall.learning.data.examples import Harvest
from treecall.learning.data.from_teacher import TaskAuthor
from treecall.learning.data.from_templates import as_task, as_tree, check_writes, rehearsals
from treecall.learning.data.from_toolbench import toolbench_trees
from treecall.learning.data.model_verification import judged_by
from treecall.learning.data.rows import writing
from treecall.learning.data.trees import evaluated_trees, stored_trees
from treecall.models.model import Model
from treecall.progress import tracked
from treecall.retriever.templates import read_templates
from treecall.runtime.serving.reloading import load_tools

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Order:
    """An order holds what every command that makes data is told."""

    config: Config
    """The config's model is the student."""
    examples: Path | None
    pairs: Path | None
    judge: ModelConfig | None


async def from_trees(
    order: Order, toolbench: list[Path], evaluations: list[Path], *, runs: bool, only_good: bool
) -> str:
    async with harvesting(order) as harvest:
        for tree in (tree for place in toolbench for tree in toolbench_trees(place)):
            if tree is None:
                harvest.rejects["files", "not a ToolBench answer tree"] += 1
            else:
                await harvest.add(tree)
        if runs or evaluations:
            async with aclosing((await load_tools(order.config))[0]) as catalog:
                sources = [evaluated_trees(folder, catalog) for folder in evaluations]
                sources += [stored_trees(order.config, catalog, only_good=only_good)] if runs else []
                for source in sources:
                    async for tree in source:
                        await harvest.add(tree)
    return harvest.report()


async def from_templates(
    order: Order,
    open_runtime: OpenRuntime,
    file: Path,
    count: int,
    seed: int,
    *,
    writes: bool,
    hold_out: float,
    held_out_part: bool = False,
    suite: Path | None = None,
) -> str:
    """Makes training examples from templates or, given `suite`, an evaluation suite."""
    templates = read_templates(file)
    shown = order.config.retrieval.demonstrations
    if hold_out and shown and await asyncio.to_thread(file.samefile, shown):
        raise ConfigError(
            "retrieval.demonstrations is this file, which would give the held-out part away; remove it"
        )
    if hold_out:
        templates = templates.split(hold_out, 0)[held_out_part]
    elif held_out_part:
        logger.warning("Without --hold-out, these are tasks that `treecall data templates` trains on")
    async with open_runtime(order.config, None) as runtime, harvesting(order) as harvest:
        check_writes(templates, runtime, allowed=writes)
        await runtime.retriever.build()
        tasks: list[object] = []
        async for template, made in rehearsals(templates, runtime, count, seed, harvest.rejects):
            tasks.append(as_task(len(tasks) + 1, template, made))
            if suite is None:
                await harvest.add(await as_tree(made, runtime, harvest.dialect))
            if len(tasks) % 200 == 0:
                logger.info("%d of %d tasks", len(tasks), count)
        if suite and tasks:
            with writing(suite) as out:
                json.dump({"tasks": tasks}, out, indent=1)
            harvest.kept["tasks"] = len(tasks)
    if len(tasks) < count:
        logger.warning("There are only %d tasks; add phrasings or values to get more", len(tasks))
    return harvest.report()


async def from_teacher(
    order: Order,
    open_runtime: OpenRuntime,
    teacher: Config,
    planner: PlannerConfig,
    count: int,
    seed: int,
    concurrency: int,
    *,
    writes: bool,
) -> str:
    # The student will have to make do with observations of its own size.
    budget = teacher.budget.model_copy(update={"observation_tokens": order.config.budget.observation_tokens})
    own = {"data_dir": order.config.data_dir / "teaching", "store": StoreConfig(), "budget": budget}
    # A tuned student is not told which records a task names, so its teacher has to look them up too.
    own["model"] = teacher.model.model_copy(update={"grounded_arguments": False})
    async with open_runtime(teacher.model_copy(update=own), None) as runtime, harvesting(order) as harvest:
        lessons = TaskAuthor(runtime, planner, seed, writes=writes)
        await runtime.model.start()
        for run in [] if writes else (await runtime.store.page(status="running"))[0]:
            if (await runtime.get(run)).task.access.write:  # Left over from when writes were allowed.
                await runtime.cancel(run)
        await runtime.recover()
        made = {}

        async def teach(number: int) -> None:
            made[number] = await lessons.lesson(number)

        await each(tracked(range(count), "Teaching"), teach, concurrency)
        for _, tree in sorted(made.items()):
            if isinstance(tree, str):
                harvest.rejects["tasks", tree] += 1
            else:
                await harvest.add(tree)
    return harvest.report()


@asynccontextmanager
async def harvesting(order: Order, *, verifies: bool = True) -> AsyncIterator[Harvest]:
    async with AsyncExitStack() as stack:
        student = await stack.enter_async_context(aclosing(Model(order.config.model)))
        judge = None
        if order.judge:
            model = await stack.enter_async_context(aclosing(Model(order.judge)))
            judge = judged_by(model, order.config.data_dir / "teaching")
        files = [
            stack.enter_context(writing(path)) if path else None for path in (order.examples, order.pairs)
        ]
        dialect, dated = await student.dialect(once_tuned=True), order.config.model.tells_date
        harvest = Harvest(dialect, files[0], files[1], judge, dated=dated, verifies=verifies)
        yield harvest
        if order.examples or order.pairs:
            harvest.advice = _to_pin(order.config, student.dialect_name)
        if not harvest.kept.total():
            raise ConfigError(f"nothing was left to write. {harvest.rejections()}".strip())


def _to_pin(config: Config, dialect: str) -> str:
    """Names the settings that shape a prompt and have to be pinned, since the profiles' defaults differ."""
    model = config.model.model_dump(include={"worked_example", "parallel_calls"})
    model |= config.model.model_dump(mode="json", include={"prompt_template"}, exclude_none=True)
    model["date"] = config.model.tells_date
    # Training leaves no room to think, and a chat template has to be told so.
    model |= {"dialect": dialect, "sampling": {"chat_template_kwargs": {"enable_thinking": False}}}
    sections = {
        "model": model,
        "read_reply": config.read_reply,
        "retrieval": config.retrieval.model_dump(include={"k", "search_tool"}),
        "budget": config.budget.model_dump(include={"observation_tokens"}),
    }
    lines = (f"  {name}: {json.dumps(values)}" for name, values in sections.items())
    return "\n".join(["A model that is tuned on this has to be served with these settings:", *lines])
