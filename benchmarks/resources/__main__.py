"""Scores the resources that treecall infers from published documents against model-labelled samples.

python -m benchmarks.resources --data DIR [--part held_out] [--time]

Only the development part's failures are printed.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.public_data import listed_documents
from treecall.config import SourceConfig
from treecall.evaluation.intervals import wilson
from treecall.tools import Catalog
from treecall.tools.resources.learned import LearnedFacts
from treecall.tools.resources.tables import Tables

ROLES = ("get", "create", "update", "delete")


async def imported(document: Path, cache: Path) -> Catalog:
    source = SourceConfig(name="api", openapi=str(document), base_url="http://127.0.0.1:9")
    catalog = await Catalog.load([source], cache)
    await catalog.aclose()
    return catalog


def operation(tool):
    return tool and f"{tool.method} {tool.path}"


def mistakes(label: dict, catalog: Catalog) -> dict:
    """Gives, for each part that is wrong, what was inferred. A list that became no table is wrong."""
    lists = {
        operation(tool): one for one in catalog.resources for role, tool in one.operations if role == "list"
    }
    if (resource := lists.get(label["list"])) is None:
        return {"list": None}
    parents = label["parent"] if isinstance(label["parent"], list) else [label["parent"]]
    key = [".".join(path) for path in Tables(catalog.resources, LearnedFacts()).of(resource).key]
    found = {
        "parent": (operation(resource.parent and resource.parent.listing), parents),
        "key": (key, label["key"] or [key]),
        **{role: (operation(getattr(resource, role)), label[role] or [None]) for role in ROLES},
    }
    return {part: inferred for part, (inferred, accepted) in found.items() if inferred not in accepted}


async def score(folder: Path, part: str, cache: Path) -> None:
    lines = Path(__file__).with_name(f"{part}.jsonl").read_text().splitlines()
    labels, wrong, right = list(map(json.loads, lines)), Counter(), 0
    catalogs = {file: await imported(folder / file, cache) for file in {label["file"] for label in labels}}
    for label in labels:
        wrong.update(list(found := mistakes(label, catalogs[label["file"]])))
        right += not found
        if found and part == "development":
            print(label["list"], {name: (inferred, label.get(name)) for name, inferred in found.items()})
    share = wilson(right, len(labels))
    print(
        f"{right} of {len(labels)} are right in every part ({share.low:.0%} to {share.high:.0%}). "
        f"Wrong: {dict(wrong)}"
    )


async def timed(folder: Path) -> None:
    files = [row["file"] for row in listed_documents()]
    seconds, count = Counter(), 0
    with tempfile.TemporaryDirectory() as cache:
        for file in files:
            began = time.process_time()
            catalog = await imported(folder / file, Path(cache))
            seconds["import"] += (read := time.process_time()) - began
            count += len(resources := list(catalog.resources))
            seconds["inference"] += (inferred := time.process_time()) - read
            tables = Tables(catalog.resources, LearnedFacts())
            for resource in resources:
                assert tables.of(resource).columns is not None
            seconds["every table's columns"] += time.process_time() - inferred
    print(f"{count:,} resources in {len(files)} documents")
    for name, spent in seconds.items():
        print(f"{name}: {spent:.2f} s of CPU, {spent / seconds['import']:.0%} of the import")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=("development", "held_out"), default="development")
    parser.add_argument("--time", action="store_true", help="Time the inference against a cold import.")
    parser.add_argument("--cache", type=Path, default=Path("benchmarks/out/resources"))
    options = parser.parse_args()
    folder = options.data / "openapi"
    asyncio.run(timed(folder) if options.time else score(folder, options.part, options.cache))


if __name__ == "__main__":
    main()
