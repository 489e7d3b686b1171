"""Time the loading of the indexes, and a search, over all the sets together and over ten copies of them.

python -m benchmarks.retrieval.scale --data DIR [--copies 1 10] [--queries N]

The first run embeds the catalog, and goes on where it stopped if interrupted. The further copies are not
embedded: their vectors are the real ones with noise added. Each size is timed in a new process.
`benchmarks.retrieval.start` times the start of a whole server.
"""

import argparse
import asyncio
import json
import logging
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.retrieval.files import OUT, lines, resources_of
from benchmarks.retrieval.real_apis import REQUESTS
from benchmarks.retrieval.sets import SETS, digest, published, sample
from treecall.config import RetrievalConfig
from treecall.retriever import Retriever
from treecall.retriever.dense import DenseIndex, blended
from treecall.retriever.encoder import fingerprint, load_encoder
from treecall.retriever.intents import read_intents
from treecall.retriever.text import VIEWS, all_views
from treecall.retriever.vectors import VectorStore
from treecall.tools.resources.words import split_words

CONFIG = RetrievalConfig()
NOISE = 0.3
"""The length of what is added to a copy's unit vector."""


def catalog(data, copies, queries=0):
    sets = [load(data) for load in SETS.values()]
    tools = [*published(data), *(tool for tools, _ in sets for tool in tools)]
    more = [replace(tool, source=f"{tool.source} {copy}") for copy in range(1, copies) for tool in tools]
    return tools + more, [query.text for _, asked in sets for query in sample(asked, queries // len(sets))]


def cache_dir(copies):
    return OUT / f"scale-{copies}"


def stored(copies, texts):
    store = VectorStore(cache_dir(copies), fingerprint(CONFIG.encoder))
    return store, store.missing(texts)


def prepare(data, copies):
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    tools, _ = catalog(data, copies)
    texts, size = all_views(tools), VIEWS * len(tools) // copies
    if stored(1, texts[:size])[1]:
        asyncio.run(Retriever(tools[: size // VIEWS], CONFIG, cache_dir(1)).build())
    store, missing = stored(copies, texts)
    if missing:
        vectors = np.tile(stored(1, texts[:size])[0].matrix(texts[:size]), (copies, 1))
        noise = np.random.default_rng(0).standard_normal(vectors[size:].shape, np.float32)
        vectors[size:] += NOISE * noise / np.sqrt(vectors.shape[1])
        store.add(texts, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    asyncio.run(Retriever(tools, CONFIG, cache_dir(copies), resources_of(tools)).build())


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def rounded(seconds, unit=1):
    return dict(zip(("wall", "cpu"), (unit * seconds).round(2).tolist(), strict=True))


def short_requests():
    """The sets' queries are mostly several sentences long. These are mostly one, and in a seeded order."""
    rows = [row for file in sorted((REQUESTS / "development").glob("*.jsonl")) for row in lines(file)]
    return sorted((row["request"] for row in rows if row["language"] == "en"), key=digest)


def in_english(queries):
    """Any other would have the catalog embedded again, by the multilingual encoder, while it is timed."""
    encoder = load_encoder(CONFIG.encoder)
    return [query for query in queries if encoder.reads(read_intents([query])[0].gist)]


async def timed(tools, queries, copies, start):
    retriever = Retriever(tools, CONFIG, cache_dir(copies), resources_of(tools))
    await retriever.build()
    await retriever.search("warm up", 10)
    report = {"tools": len(tools), "warm_start_s": rounded(clocks() - start)}
    encoder, bare, search = load_encoder(CONFIG.encoder), [], []
    for query in in_english(queries):
        before = clocks()
        encoder.encode_queries([query])
        between = clocks()
        await retriever.search(query, 10)
        bare.append(between - before)
        search.append(clocks() - between)
    requests = in_english(short_requests()[: len(queries)])
    before = clocks()
    for request in requests:
        await retriever.select([request])
    return report | {
        "mean_retrieval_for_a_short_task_ms": rounded((clocks() - before) / len(requests), 1000),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "mean_encoding_ms": rounded(np.mean(bare, axis=0), 1000),
        "mean_search_ms": rounded(np.mean(search, axis=0), 1000),
        "ratio": rounded(np.sum(search, axis=0) / np.sum(bare, axis=0)),
    }


def exact_and_approximate(tools, queries, copies):
    """What each kind of index takes for a query's 100 nearest, and the share of its 10 nearest among them."""
    texts, encoder = all_views(tools), load_encoder(CONFIG.encoder)
    vectors = blended(stored(copies, texts)[0].matrix(texts))
    asked = encoder.encode_queries([split_words(query) for query in queries])
    truth = np.argpartition(-asked @ vectors.T, 10)[:, :10]
    report = {}
    for kind, threshold in (("exact", len(texts) + 1), ("approximate", 0)):
        index, start = DenseIndex(encoder, vectors, threshold), time.process_time()
        found = [index.nearest(vector[None], 100) for vector in asked]
        report[kind] = {
            "cpu_ms": round(1000 * (time.process_time() - start) / len(asked), 2),
            "recall": round(np.mean([np.isin(*pair) for pair in zip(truth, found, strict=True)]), 3),
        }
    return report


def measure(data, copies, count):
    """The start counts loading the sources from their cache, the encoder and the indexes."""
    start = clocks()
    tools, queries = catalog(data, copies, count)
    return asyncio.run(timed(tools, queries, copies, start)) | exact_and_approximate(tools, queries, copies)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--queries", type=int, default=100)
    options = parser.parse_args()
    for copies in options.copies:
        in_new_process(prepare, options.data, copies)
        print(json.dumps(in_new_process(measure, options.data, copies, options.queries)), flush=True)


if __name__ == "__main__":
    main()
