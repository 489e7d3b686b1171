"""Results as Markdown tables. There are no times, since most replies come from disk."""

from treecall.evaluation.report import report_on


def as_scored(result):
    """A run that fails is a task that was not solved."""
    return result.model_copy(update={"misses": (result.error,), "error": None}) if result.error else result


def print_summary(tasks, variants, results):
    """Each difference is the last variant's success less the row's, over the same tasks."""
    report = report_on(tasks, variants, results)
    for title, group in {"all": report.all, **report.tags}.items():
        leads = {one.baseline: one.success for one in group.differences if one.variant == variants[-1]}
        print(f"\n| {title} | Solved | % | {variants[-1]} leads by | Tokens per solved | Duplicated writes |")
        print("|---" * 6 + "|")
        for one in group.variants:
            cells = (
                one.variant,
                f"{one.solved} of {one.scored}",
                _interval(one.success, ""),
                _interval(leads.get(one.variant), "+"),
                f"{one.per_solved.tokens:,.0f}" if one.per_solved else "",
                one.duplicated_writes,
            )
            print(f"| {' | '.join(map(str, cells))} |")


def _interval(estimate, sign):
    if estimate is None:
        return ""
    value, low, high = (f"{100 * one:{sign}.0f}" for one in (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})"
