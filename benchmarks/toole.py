"""What `treecall train retriever` adds on ToolE, with its defaults.

python -m benchmarks.toole --data DIR [--queries N] [--validation] [--learning-rate RATE] [--epochs N]

A seeded sample of the queries goes to the trainer, which holds a fifth out. Settings are chosen with
--validation, whose sample shares no query with that fifth.
"""

import argparse
import asyncio
import json
import logging
import tempfile
import time
from dataclasses import astuple
from itertools import chain
from pathlib import Path

from treecall.config import RetrievalConfig, SourceConfig
from treecall.learning.retriever.pair_files import read_pairs
from treecall.learning.retriever.pairs import split
from treecall.learning.retriever.training import train_retriever
from treecall.tools import Catalog

OUT = Path(__file__).parent / "out" / "toole"
SAMPLE_SEED = 1


async def catalog(descriptions):
    """ToolE gives a tool only a name and a description."""
    paths = {
        f"/{name}": {"get": {"operationId": name, "description": text}} for name, text in descriptions.items()
    }
    document = OUT / "openapi.json"
    document.write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "ToolE"}, "paths": paths}))
    loaded = await Catalog.load([SourceConfig(name="toole", openapi=str(document))], OUT / "catalog")
    await loaded.aclose()
    return loaded.tools


def sample(folder, size, validation):
    pairs = read_pairs(folder / "data/all_clean_data.csv") + read_pairs(
        folder / "data/multi_tool_query_golden.json"
    )
    chosen = list(chain(*split(pairs, SAMPLE_SEED)))[:size]  # Splitting also merges duplicates and shuffles.
    return split(chosen, 0)[0] if validation else chosen


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--queries", type=int, default=5000)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--encoder", default=RetrievalConfig().encoder)
    parser.add_argument("--learning-rate", type=float)
    parser.add_argument("--epochs", type=int)
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("treecall").setLevel(logging.INFO)
    OUT.mkdir(parents=True, exist_ok=True)
    folder, out = options.data / "toole", Path(tempfile.mkdtemp(prefix="encoder-", dir=OUT))
    tools = asyncio.run(catalog(json.loads((folder / "plugin_des.json").read_text())))
    pairs = sample(folder, options.queries, options.validation)
    outcome = train_retriever(
        options.encoder, tools, pairs, out, epochs=options.epochs, learning_rate=options.learning_rate
    )
    print(f"{len(tools)} tools; trained on {outcome.trained_on:,} queries, scored on {outcome.held_out:,}.")
    print(f"{time.process_time():.0f} CPU seconds. The encoder is in {out}.\n")
    print("| Ranking | NDCG@1 | NDCG@5 | All in top 10 |\n|---|---|---|---|")
    rows = zip(("Encoder alone", "treecall"), astuple(outcome.before), astuple(outcome.after), strict=True)
    for label, before, after in rows:
        cells = (f"{old:.1f} → {new:.1f} ({new - old:+.1f})" for old, new in zip(before, after, strict=True))
        print(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
