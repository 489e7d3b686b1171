"""Fits the default mix of evidence to the development parts of the real APIs and of the public sets.

python -m benchmarks.retrieval.mix --data DIR
"""

import argparse
import asyncio
import math
from pathlib import Path

from benchmarks.retrieval.files import OUT, resources_of
from benchmarks.retrieval.real_apis import apis
from benchmarks.retrieval.sets import WITH_CROWD
from treecall.config import RetrievalConfig
from treecall.learning.retriever.mixing import case_of, fit_mix
from treecall.retriever.indexing import Indexing
from treecall.retriever.mix import Mix
from treecall.retriever.ranking import Ranker
from treecall.retriever.saved import SavedIndexes

CONFIG = RetrievalConfig()
FEWEST = 150
"""The queries of a smaller set are repeated, so that each catalog has its say."""


def labelled(data):
    """The middle steps of RestBench's chains are found as prerequisites, so there any one step counts."""
    for name, tools, requests in apis("development", data):
        for is_english, encoder in ((True, CONFIG.encoder), (False, CONFIG.encoder_for_other_languages)):
            yield (
                name,
                tools,
                encoder,
                [(r.text, [r.answers]) for r in requests if r.is_english == is_english],
            )
    for name in ("Crowd", "TMDB", "Spotify", "Seal-Tools", "APIBench"):
        tools, queries = WITH_CROWD[name](data)
        dev = [one for one in queries if one.part == "dev"]
        if name in ("TMDB", "Spotify"):
            steps = [(one.text, [one.needs]) for one in dev]
        else:
            steps = [(one.text, [[need] for need in sorted(one.needs)]) for one in dev]
        yield name, tools, CONFIG.encoder, steps * math.ceil(FEWEST / len(steps))


async def indexed(name, tools, encoder):
    indexing = Indexing(SavedIndexes(tools, OUT / name, resources_of(tools)), encoder, len(tools))
    await indexing.task
    return await indexing.index()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    cases = []
    for name, tools, encoder, queries in labelled(parser.parse_args().data):
        ranker, dense = Ranker(tools, resources_of(tools)), asyncio.run(indexed(name, tools, encoder))
        cases += (case_of(ranker, dense, *query) for query in queries)
    print(fit_mix(cases, Mix(), caution=0.05))


if __name__ == "__main__":
    main()
