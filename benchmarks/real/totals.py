"""Prints the totals of runs on real services, for each planner. It shows no task and no failure.

python -m benchmarks.real.totals DIR [DIR ...]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import median

from treecall.evaluation.intervals import wilson
from treecall.evaluation.results import Result

TOKEN_LIMITS = (300, 600)


def share(count, total):
    interval = wilson(count, total)
    return f"{count} of {total} ({count / total:.0%}; {interval.low:.0%} to {interval.high:.0%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    by_variant = defaultdict(dict)
    for folder in parser.parse_args().folders:
        for line in (folder / "results.jsonl").read_text().splitlines():
            result = Result.model_validate_json(line)
            by_variant[result.variant][folder, result.task] = result
    for variant, latest in by_variant.items():
        results = list(latest.values())
        tokens = [one.tokens for one in results]
        solved = [one for one in results if one.solved]
        print(f"{variant}\n  solved: {share(len(solved), len(results))}")
        for limit in TOKEN_LIMITS:
            print(f"  solved within {limit} new tokens: {sum(one.tokens <= limit for one in solved)}")
        print(f"  wrong but completed: {share(sum(one.wrongly_completed for one in results), len(results))}")
        print(f"  tasks with stray writes: {sum(bool(one.stray_writes) for one in results)}")
        print(f"  new tokens: {sum(tokens):,} in all, median {median(tokens)}")
        print(f"  requests: median {median(one.usage.tool_calls for one in results)}")


if __name__ == "__main__":
    main()
