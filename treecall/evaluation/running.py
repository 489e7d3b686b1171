"""Takes every task through every variant, except where the results file already has the outcome."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from treecall.config import Config
from treecall.config.service import StoreConfig
from treecall.errors import ModelError
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.benchmarks.toolbench import Query, write_tree
from treecall.evaluation.harness import Harness
from treecall.evaluation.lines import Lines, digest
from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.evaluation.recording import Recording
from treecall.evaluation.results import Result, Unscorable
from treecall.evaluation.suite import SuiteTask
from treecall.evaluation.trial import attempt, check_tools, needs_the_apis_alone
from treecall.evaluation.variants import Variant, model_settings
from treecall.runtime.prompting.lessons import Lessons
from treecall.runtime.service import Runtime
from treecall.tools.catalog import Wrap

T = TypeVar("T")

OpenRuntime = Callable[[Config, Wrap | None], AbstractAsyncContextManager[Runtime]]
Job = tuple[SuiteTask | Case, Variant]


async def each(items: Iterable[T], work: Callable[[T], Awaitable[None]], concurrency: int) -> None:
    """Works on the items in order, so many at a time. The first failure stops the rest and is re-raised."""
    queue = iter(items)

    async def worker() -> None:
        for item in queue:
            await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(worker())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _asked(task: SuiteTask | Case, harness: Harness | None) -> object:
    """Gives what a task's key covers. Without a harness it omits `changes`, so older results are found."""
    return task.model_dump(exclude={"tags": True} if harness else {"tags": True, "expect": {"changes"}})


class Evaluation:
    def __init__(
        self,
        tasks: Sequence[SuiteTask | Case],
        variants: Sequence[Variant],
        out: Path,
        recording: Recording | None = None,
        harness: Harness | None = None,
        cache: ModelCache | None = None,
    ) -> None:
        self._out = out
        self._recording = recording
        self._harness = harness
        self._cache = cache
        self._lines = Lines(out / "results.jsonl", Result)
        # One model after another. Within one, task by task, so that an interrupted evaluation has pairs.
        self._jobs: list[Job] = []
        for _, group in groupby(variants, lambda variant: variant.config):
            together = list(group)
            self._jobs += [(task, variant) for task in tasks for variant in together]
        by_task = {
            task.id: digest(_asked(task, harness), recording.fingerprint(task.id) if recording else "")
            for task in tasks
        }
        by_variant = {variant.name: variant.fingerprint for variant in variants}
        self._keys = {(t.id, v.name): digest(by_task[t.id], by_variant[v.name]) for t, v in self._jobs}
        scored = {result.key: result for result in self._lines.found if result.error is None}
        self.results: dict[tuple[str, str], Result] = {
            (task, variant): scored[key].model_copy(update={"variant": variant})
            for (task, variant), key in self._keys.items()
            if key in scored and not (recording and recording.lacks(task, variant))
        }
        """The results are kept by task and variant."""

    async def run(self, open_runtime: OpenRuntime, concurrency: int, tell: Callable[[Result], None]) -> None:
        for config, group in groupby(self._jobs, lambda job: job[1].config):
            jobs = list(group)
            earlier = [self.results.get((task.id, variant.name)) for task, variant in jobs]
            if all(result and not result.basis for result in earlier):
                continue
            # With a folder of its own, an evaluation neither adds to the user's runs nor learns from them.
            own: dict[str, object] = {"data_dir": self._out / "data", "store": StoreConfig()}
            if isinstance(jobs[0][0], Case):
                own["sources"] = ()
            wrap = self._recording.wrap if self._recording else None
            async with open_runtime(config.model_copy(update=own), wrap) as runtime:
                if self._cache:
                    runtime.model.engine = CachedEngine(
                        runtime.model.engine, self._cache, model_settings(config)
                    )
                runtime.examples.lessons = Lessons(config.data_dir)
                await runtime.examples.catch_up(runtime.store)
                basis = _basis(runtime)
                if left := self._left(jobs, basis):
                    await self._run_on(runtime, left, basis, concurrency, tell)

    def _left(self, jobs: list[Job], basis: str) -> list[Job]:
        """Forgets the results that had another basis, and gives the jobs that have no result."""
        for task, variant in jobs:
            result = self.results.get((task.id, variant.name))
            if result and result.basis not in ("", basis):
                del self.results[task.id, variant.name]
        return [(task, variant) for task, variant in jobs if (task.id, variant.name) not in self.results]

    async def _run_on(
        self, runtime: Runtime, jobs: list[Job], basis: str, concurrency: int, tell: Callable[[Result], None]
    ) -> None:
        together: list[Job] = []
        alone: list[Job] = []
        retrieves = False
        for task, variant in jobs:
            task = task.among(runtime.catalog.tools) if isinstance(task, Query) else task
            if isinstance(task, SuiteTask):
                check_tools(task, runtime.catalog)
                retrieves |= task.tools is None
            else:
                await task.prepare(runtime)
            exclusive = isinstance(task, SuiteTask) and (
                self._harness or needs_the_apis_alone(task, runtime.catalog)
            )
            (alone if exclusive else together).append((task, variant))
        await runtime.model.start()
        if retrieves:  # Or the first tasks would be searched by words alone.
            await runtime.retriever.build()

        async def work(job: Job) -> None:
            place = job[0].id, job[1].name
            result = (await self._result(*job, runtime)).model_copy(
                update={"key": self._keys[place], "basis": basis}
            )
            await self._lines.add(result)
            self.results[place] = result
            tell(result)

        await each(together, work, concurrency)
        await each(alone, work, 1)

    async def _result(self, task: SuiteTask | Case, variant: Variant, runtime: Runtime) -> Result:
        if isinstance(task, Case):
            try:
                return await task.attempt(variant, runtime)
            except (ModelError, Unscorable) as error:
                return Result(task=task.id, variant=variant.name, error=str(error))
        if self._recording is None:
            result = await attempt(task, variant, runtime, self._harness)
        else:
            with self._recording.of(task.id, variant.name) as head:
                result = await attempt(task, variant, runtime, self._harness)
            if head.missed:
                request = runtime.catalog.redactor.text(f"{head.missed[0].method} {head.missed[0].url}")
                return result.model_copy(update={"error": f"{request} is not in the recording"})
            if result.error is None:
                await self._recording.keep(head)
        if isinstance(task, Query) and result.run:
            run, folder = await runtime.get(result.run), self._out / "trees"
            await asyncio.to_thread(write_tree, folder, variant.name, task, run, runtime.catalog.tools)
        return result


def _basis(runtime: Runtime) -> str:
    """Gives a digest of treecall's version, the tools and the learned examples, or "" with no sources."""
    tools = runtime.catalog.tools.values()
    described = {tool.name: (tool.method, tool.path, tool.description, tool.parameters) for tool in tools}
    learned = (one.model_dump() for one in runtime.examples.lessons.solved)
    return digest(version("treecall"), described, *learned) if described else ""
