"""Score retrieval on the public sets, beside BM25 and the plain encoder.

python -m benchmarks.retrieval.quality --data DIR [--encoder NAME] [--sets NAME ...]

Vectors are kept under benchmarks/out/, so a run that is interrupted goes on where it stopped.
"""

import argparse
import asyncio
from pathlib import Path

import numpy as np

from benchmarks.retrieval.files import OUT, resources_of
from benchmarks.retrieval.sets import WITH_CROWD
from treecall.config import RetrievalConfig
from treecall.retriever import Retriever
from treecall.retriever.encoder import load_encoder
from treecall.retriever.indexing import Indexing
from treecall.retriever.lexical import LexicalIndex
from treecall.retriever.saved import SavedIndexes
from treecall.retriever.text import describe
from treecall.retriever.vectors import VectorStore
from treecall.tools.resources.words import split_words

K = 10
GAINS = 1 / np.log2(np.arange(2, K + 2))


def measures(ranking, needs):
    """NDCG@1, NDCG@5, and whether every needed tool is among the first ten."""
    found = np.array([tool.name in needs for tool in ranking])
    return found[0], found[:5] @ GAINS[:5] / GAINS[: min(5, len(needs))].sum(), found.sum() == len(needs)


async def searched(tools, queries, config, cache_dir):
    retriever = Retriever(tools, config, cache_dir, resources_of(tools))
    await retriever.build()
    # A search would not wait for a long build, and would do without the multilingual encoder meanwhile.
    if (name := config.encoder_for_other_languages) and not all(query.is_english for query in queries):
        await Indexing(SavedIndexes(tools, cache_dir, resources_of(tools)), name, 0).task
    return [[hit.tool for hit in await retriever.search(query.text, K)] for query in queries]


def rankings(name, tools, queries, config):
    ours = asyncio.run(searched(tools, queries, config, OUT / name))
    texts, asked = [describe(tool) for tool in tools], [split_words(query.text) for query in queries]
    encoder = load_encoder(config.encoder)
    store = VectorStore(OUT / name, encoder.fingerprint)
    assert not store.missing(texts)
    plain = {
        "BM25": LexicalIndex(texts, "en_plus").scores(asked),
        "Encoder": encoder.encode_queries(asked) @ store.matrix(texts).T,
    }
    return {
        method: [[tools[at] for at in np.argsort(-row, kind="stable")[:K]] for row in scores]
        for method, scores in plain.items()
    } | {"treecall": ours}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--encoder", default=RetrievalConfig().encoder)
    parser.add_argument("--sets", nargs="+", choices=WITH_CROWD, default=list(WITH_CROWD))
    options = parser.parse_args()
    print("Each cell: NDCG@1 / NDCG@5 / all needed tools in the top 10.\n")
    print("| Set (tools; dev + held-out queries) | Method | Dev | Held-out | Whole |\n|---|---|---|---|---|")
    for name in options.sets:
        tools, queries = WITH_CROWD[name](options.data)
        dev = np.array([query.part == "dev" for query in queries])
        label = f"{name} ({len(tools):,}; {dev.sum()} + {(~dev).sum()})"
        for method, ranked in rankings(
            name, tools, queries, RetrievalConfig(encoder=options.encoder)
        ).items():
            rows = 100 * np.array([measures(one, q.needs) for one, q in zip(ranked, queries, strict=True)])
            cells = (
                " / ".join(f"{x:.1f}" for x in part.mean(axis=0)) for part in (rows[dev], rows[~dev], rows)
            )
            print(f"| {label} | {method} | {' | '.join(cells)} |", flush=True)
            label = ""


if __name__ == "__main__":
    main()
