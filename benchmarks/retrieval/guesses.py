"""Scores the search in real APIs with the model's guess, beside the same requests without it. It resumes.

python -m benchmarks.retrieval.guesses --data DIR [--part held_out] [--model YAML] [--every N]

`--model` is the config's `model`. Without it, the embedded one guesses.
"""

import argparse
import asyncio
from contextlib import aclosing
from pathlib import Path

import yaml

from benchmarks.retrieval.files import OUT, resources_of
from benchmarks.retrieval.real_apis import apis, measures, print_table
from treecall.config import ModelConfig, RetrievalConfig
from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.evaluation.running import each
from treecall.models.engines.choice import engine_for
from treecall.retriever import Retriever
from treecall.retriever.guesses import Guess
from treecall.retriever.indexing import Indexing
from treecall.retriever.saved import SavedIndexes


async def score(name, tools, requests, engine, scores):
    config = RetrievalConfig(ask_model=True)
    retriever = Retriever(tools, config, OUT / name, resources_of(tools))
    await retriever.build()
    await Indexing(
        SavedIndexes(tools, OUT / name, resources_of(tools)), config.encoder_for_other_languages, 0
    ).task

    async def one(request):
        reply = await engine.complete(await retriever.ask_for_guess([request.text]))
        for method, guess in (("Search alone", None), ("With the model's guess", Guess.read(reply.text))):
            ranking = [hit.tool for hit in await retriever.search(request.text, 10, guess=guess)]
            scores.setdefault(method, {}).setdefault(name, []).append(measures(ranking, request))

    await each(requests, one, engine.capabilities.slots or len(requests))


async def compare(documents, model, every, cache):
    scores = {}
    async with aclosing(CachedEngine(engine_for(model), cache, model.sampling)) as engine:
        await engine.start()
        for name, tools, requests in documents:
            await score(name, tools, requests[::every], engine, scores)
    print_table(scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=("development", "held_out"), default="development")
    parser.add_argument("--model", type=yaml.safe_load, default={})
    parser.add_argument("--every", type=int, default=1, help="Take only every Nth request.")
    options = parser.parse_args()
    documents = list(apis(options.part, options.data))
    cache = ModelCache(OUT / "guesses.jsonl")
    asyncio.run(compare(documents, ModelConfig(**options.model), options.every, cache))


if __name__ == "__main__":
    main()
