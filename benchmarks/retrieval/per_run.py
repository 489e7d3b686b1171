"""The CPU time that a catalog of 16,000 tools adds to a run, in a whole server.

python -m benchmarks.retrieval.per_run --data DIR [--runs 1 64] [--repeats N]

The run is that of `benchmarks.service.overhead`. One server has only the shop's tools, and so retrieves
nothing. The two take turns, so that a change in the machine's pace falls on both alike.
"""

import argparse
import asyncio
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.service import fakes
from benchmarks.service.overhead import OUT, WARM_UP, public_sources, treecall

RUNS_A_TURN = 64
"""The system counts CPU time in hundredths of a second, which is too coarse for fewer."""


async def milliseconds_a_run(measure, at_once):
    rounds = max(RUNS_A_TURN // at_once, 1)
    return 1000 * sum([await measure(at_once) for _ in range(rounds)]) / (rounds * at_once)


async def compare(options, folder):
    async with fakes.running() as url:
        few = fakes.settings(url, folder)
        many = few | {
            "sources": few["sources"] + public_sources(options.data, folder, url),
            "data_dir": str(OUT),
        }
        async with (
            treecall(few, folder, fakes.TASK_AMONG_MANY) as small,
            treecall(many, folder, fakes.TASK_AMONG_MANY) as large,
        ):
            await small(WARM_UP)
            await large(WARM_UP)
            print("| CPU ms a run: median (range) | A few tools | 16,000 | Difference |\n|---|---|---|---|")
            for at_once in options.runs:
                rows = []
                for _ in range(options.repeats):
                    less, more = [await milliseconds_a_run(server, at_once) for server in (small, large)]
                    rows.append((less, more, more - less))
                cells = (
                    f"{median(one):.1f} ({min(one):.1f} to {max(one):.1f})" for one in zip(*rows, strict=True)
                )
                print(f"| {at_once} at once | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--runs", type=int, nargs="+", default=[1, 64])
    parser.add_argument("--repeats", type=int, default=7)
    with TemporaryDirectory() as folder:
        asyncio.run(compare(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
