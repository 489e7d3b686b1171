"""Runs an evaluation at the terminal. The tables go to standard output, and all else to standard error."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from treecall.config import ModelConfig
from treecall.errors import ConfigError, ModelError
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.harness import Harness
from treecall.evaluation.judge import Judge
from treecall.evaluation.lines import digest
from treecall.evaluation.loading import load_suite
from treecall.evaluation.model_cache import ModelCache
from treecall.evaluation.plot import plot
from treecall.evaluation.recording import Recording
from treecall.evaluation.report import Report, report_on
from treecall.evaluation.results import Result
from treecall.evaluation.running import Evaluation, OpenRuntime
from treecall.evaluation.suite import Expectations, SuiteTask
from treecall.evaluation.tables import tables
from treecall.evaluation.variants import Configure, Variant, model_keys, variants_of
from treecall.models.engines.choice import tasks_at_once
from treecall.models.model import Model

_REASONS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Flags:
    suite: Path
    out: Path
    planners: Sequence[str] = ()
    models: Sequence[str] = ()
    judge: str | None = None
    concurrency: int | None = None
    record: Path | None = None
    replay: Path | None = None
    tags: Sequence[str] = ()
    harness: str | None = None
    model_cache: Path | None = None
    sample: int | None = None
    seed: int | None = None


async def evaluate(flags: Flags, configure: Configure, open_runtime: OpenRuntime) -> Report:
    if flags.seed is not None and flags.sample is None:
        raise ConfigError("--seed only chooses the tasks of a sample; add --sample N")
    tasks = _tagged(await asyncio.to_thread(load_suite, flags.suite), flags.tags)
    tasks = sampled(tasks, flags.sample, flags.seed or 0) if flags.sample else tasks
    if flags.harness and flags.replay:
        raise ConfigError(
            "a replay changes nothing, so a harness has nothing to check; leave one of them out"
        )
    if not flags.harness and (task := next((one for one in _runs(tasks) if one.expect.changes), None)):
        raise ConfigError(
            f"task `{task.id}` expects `changes`, which only a harness shows; pass --harness URL"
        )
    if flags.record and flags.replay:
        raise ConfigError("pass --record or --replay, not both")
    variants = variants_of(configure, flags.planners, flags.models)
    if isinstance(tasks[0], Case):
        variants = _for_benchmark(tasks[0], variants, flags)
    judge = configure(model_keys(flags.judge, "--judge")).model if flags.judge else None
    try:
        flags.out.mkdir(parents=True, exist_ok=True)
        with FileLock(flags.out / ".lock", timeout=0):
            return await _evaluate(flags, tasks, variants, judge, open_runtime)
    except Timeout:
        raise ConfigError(f"another evaluation is using {flags.out}; wait, or change --out") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ConfigError(f"cannot write {error.filename or flags.out}: {error.strerror}") from error


def sampled(tasks: Sequence[SuiteTask | Case], size: int, seed: int) -> Sequence[SuiteTask | Case]:
    """Samples tasks by a hash, so a sample is the same on every Python and is part of any larger one."""
    chosen = set(sorted((task.id for task in tasks), key=lambda name: digest(seed, name))[:size])
    return [task for task in tasks if task.id in chosen]


def _for_benchmark(case: Case, variants: list[Variant], flags: Flags) -> list[Variant]:
    if flags.judge or flags.harness or flags.record or flags.replay:
        raise ConfigError(
            f"{case.benchmark} brings tools and scoring; leave out --judge, --harness, --record, --replay"
        )
    if case.is_one_turn and flags.planners:
        raise ConfigError(f"a case of {case.benchmark} is one turn of a model; leave out --planner")
    if case.settings:
        return [
            replace(one, name=f"{one.name} / {setting}" if len(variants) > 1 else setting, setting=setting)
            for one in variants
            for setting in case.settings
        ]
    return [replace(variants[0], name="first turn")] if case.is_one_turn and len(variants) == 1 else variants


def _tagged(tasks: Sequence[SuiteTask | Case], tags: Sequence[str]) -> Sequence[SuiteTask | Case]:
    known = sorted({tag for task in tasks for tag in task.tags})
    for tag in set(tags).difference(known):
        raise ConfigError(f"no task has the tag `{tag}`; the suite's tags are: {', '.join(known) or 'none'}")
    return [task for task in tasks if not tags or set(tags).intersection(task.tags)]


async def _evaluate(
    flags: Flags,
    tasks: Sequence[SuiteTask | Case],
    variants: Sequence[Variant],
    judge: ModelConfig | None,
    open_runtime: OpenRuntime,
) -> Report:
    path = flags.record or flags.replay
    recording = Recording(path, replay=flags.replay is not None) if path else None
    harness = Harness(flags.harness) if flags.harness else None
    cache = ModelCache(flags.model_cache) if flags.model_cache else None
    evaluation = Evaluation(tasks, variants, flags.out, recording, harness, cache)
    results, total = evaluation.results, len(tasks) * len(variants)
    concurrency = flags.concurrency or min(tasks_at_once(one.config.model) for one in variants)
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    if results:
        console.print(f"{len(results)} of {total} results are already in {flags.out}.")
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Evaluating", total=total, completed=len(results))

        def tell(result: Result) -> None:
            progress.update(bar, completed=len(results))
            console.print(f"[{len(results)}/{total}] {_line(result)}")

        await evaluation.run(open_runtime, concurrency, tell)
    names, judged = [variant.name for variant in variants], []
    _save(report := report_on(tasks, names, results), flags.out)
    if judge:
        try:
            async with aclosing(Model(judge)) as model:
                referee = Judge(
                    model, flags.out, min(concurrency, model.engine.capabilities.slots or concurrency)
                )
                for name in names:
                    console.print(f"Judging {name}...")
                    judged.append(await referee.rates(_runs(tasks), name, names[0], results))
        except ModelError as error:
            raise ModelError(f"--judge: {error} (the report in {flags.out} has all but its rates)") from error
        _save(report := report_on(tasks, names, results, judged), flags.out)
    Console().print(*tables(report))
    for note in _notes(tasks, list(results.values())):
        console.print(_printable(note))
    console.print(f"Intervals are 95%. The results, the report and its plot are in {flags.out}.")
    return report


def _save(report: Report, out: Path) -> None:
    (out / "report.json").write_text(json.dumps(asdict(report), indent=2) + "\n")
    (out / "report.svg").write_text(plot(report.all.variants), encoding="utf-8")


def _runs(tasks: Sequence[SuiteTask | Case]) -> list[SuiteTask]:
    return [task for task in tasks if isinstance(task, SuiteTask)]


def _line(result: Result) -> str:
    outcome = "solved" if result.solved else f"missed: {'; '.join(result.misses)}"
    if result.error is not None:
        outcome = f"not scored: {result.error}"
    return _printable(f"{result.task}, {result.variant}: {outcome}")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _notes(tasks: Sequence[SuiteTask | Case], results: Sequence[Result]) -> Iterator[str]:
    if unchecked := sum(task.expect == Expectations() for task in _runs(tasks)):
        yield f"Tasks with no checks, for which any completed run counts as solved: {unchecked}."
    if waiting := sum(result.status == "waiting_approval" and not result.solved for result in results):
        yield (
            f"Runs that stopped at a write, which nobody is here to approve: {waiting}. "
            "Nothing was sent. To let them write, set `writes: allow` on a source that is safe to change."
        )
    if errors := Counter(result.error for result in results if result.error is not None):
        yield f"Runs not scored, and so in no figure: {errors.total()}. The same command retries them."
        yield from (f"  {count} x {error}" for error, count in errors.most_common(_REASONS_SHOWN))
