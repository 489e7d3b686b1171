"""Fits the default mix of evidence to the development parts of the real APIs and of three public sets.

python -m benchmarks.retrieval.mix --data DIR
"""

import argparse
import asyncio
from pathlib import Path

from benchmarks.retrieval.files import OUT
from benchmarks.retrieval.real_apis import apis
from benchmarks.retrieval.sets import SETS
from treecall.config import RetrievalConfig
from treecall.learning.retriever.mixing import case_of, fit_mix
from treecall.retriever.indexing import Indexing
from treecall.retriever.mix import Mix
from treecall.retriever.ranking import Ranker
from treecall.retriever.saved import SavedIndexes


def labelled(data):
    """The middle steps of RestBench's chains are found as prerequisites, so there any one step counts."""
    for name, tools, requests in apis("development", data):
        yield name, tools, [(one.text, [one.answers]) for one in requests if one.is_english]
    for name in ("ToolBench", "TMDB", "Spotify"):
        tools, queries = SETS[name](data)
        steps = (lambda needs: [[one] for one in needs]) if name == "ToolBench" else (lambda needs: [needs])
        yield name, tools, [(one.text, steps(one.needs)) for one in queries if one.part == "dev"]


async def indexed(name, tools):
    indexing = Indexing(SavedIndexes(tools, OUT / name), RetrievalConfig().encoder, len(tools))
    await indexing.task
    return await indexing.index()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    cases = []
    for name, tools, queries in labelled(parser.parse_args().data):
        ranker, dense = Ranker(tools), asyncio.run(indexed(name, tools))
        cases += (case_of(ranker, dense, *query) for query in queries)
    print(fit_mix(cases, Mix(), caution=0.05))


if __name__ == "__main__":
    main()
