"""Computes the figures of an evaluation, over all its tasks and by tag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.intervals import Estimate, paired_difference, wilson
from treecall.evaluation.judge import Judged
from treecall.evaluation.results import Result
from treecall.evaluation.suite import SuiteTask


@dataclass(frozen=True, slots=True)
class Cost:
    """A cost is all that the scored tasks took, missed ones included, divided by the number solved."""

    tokens: float
    model_calls: float
    tool_calls: float
    seconds: float


@dataclass(frozen=True, slots=True)
class Measure:
    """A measure is something that a benchmark counts beside success."""

    count: int
    of: int
    rate: Estimate


@dataclass(frozen=True, slots=True)
class Summary:
    variant: str
    scored: int
    unscored: int
    solved: int
    success: Estimate | None
    per_solved: Cost | None
    calls: int
    invented_tool_rate: float | None
    invalid_argument_rate: float | None
    duplicated_writes: int
    stray_writes: int | None
    wrongly_completed: int
    measures: Mapping[str, Measure] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Difference:
    variant: str
    baseline: str
    pairs: int
    success: Estimate


@dataclass(frozen=True, slots=True)
class Group:
    variants: tuple[Summary, ...]
    differences: tuple[Difference, ...]


@dataclass(frozen=True, slots=True)
class Report:
    all: Group
    tags: Mapping[str, Group]
    judged: tuple[Judged, ...]


def report_on(
    tasks: Sequence[SuiteTask | Case],
    variants: Sequence[str],
    results: Mapping[tuple[str, str], Result],
    judged: Sequence[Judged] = (),
) -> Report:
    def group(members: Sequence[SuiteTask | Case]) -> Group:
        columns = {variant: [results[task.id, variant] for task in members] for variant in variants}
        differences = []
        for baseline, variant in combinations(variants, 2):
            both = zip(columns[variant], columns[baseline], strict=True)
            if pairs := [(a.solved, b.solved) for a, b in both if a.error is None and b.error is None]:
                differences.append(Difference(variant, baseline, len(pairs), paired_difference(pairs)))
        return Group(tuple(_summary(*column) for column in columns.items()), tuple(differences))

    tags = dict.fromkeys(tag for task in tasks for tag in task.tags)
    by_tag = {tag: group([task for task in tasks if tag in task.tags]) for tag in tags}
    return Report(group(tasks), by_tag, tuple(judged))


def _summary(variant: str, results: Sequence[Result]) -> Summary:
    scored = [result for result in results if result.error is None]
    solved, calls = sum(one.solved for one in scored), sum(len(one.steps) for one in scored)
    costs = ((one.tokens, one.usage.model_calls, one.usage.tool_calls, one.seconds) for one in scored)
    strays = [one.stray_writes for one in scored if one.stray_writes is not None]
    return Summary(
        variant=variant,
        scored=len(scored),
        unscored=len(results) - len(scored),
        solved=solved,
        success=wilson(solved, len(scored)) if scored else None,
        per_solved=Cost(*(sum(kind) / solved for kind in zip(*costs, strict=True))) if solved else None,
        calls=calls,
        invented_tool_rate=sum(one.invented_tools for one in scored) / calls if calls else None,
        invalid_argument_rate=sum(one.invalid_arguments for one in scored) / calls if calls else None,
        duplicated_writes=sum(one.duplicated_writes for one in scored),
        stray_writes=sum(strays) if strays else None,
        wrongly_completed=sum(one.wrongly_completed for one in scored),
        measures=_measures(scored),
    )


def _measures(results: Sequence[Result]) -> dict[str, Measure]:
    values: dict[str, list[bool]] = {}
    for result in results:
        for name, value in result.measures.items():
            values.setdefault(name, []).append(value)
    return {name: Measure(sum(one), len(one), wilson(sum(one), len(one))) for name, one in values.items()}
